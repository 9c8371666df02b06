//! Real pi with tau's extension, in a pane that a terminal shows.

use super::model::Model;
use super::{Sandbox, Terminal};

impl Terminal {
    /// Gives pi a slash command. It is pasted, since Enter straight after typing can pick a stale completion.
    pub fn slash(&self, line: &str) {
        self.send(format!("\x1b[200~{line}\x1b[201~\r"));
    }
}

impl Sandbox {
    /// Like [`Self::use_pi`], with the extension installed for every pi in the sandbox.
    #[track_caller]
    pub fn use_bridged_pi(&mut self, model: &Model) {
        self.use_pi(model);
        self.write(".pi/agent/extensions/tau.ts", self.ht("bridge --extension"));
    }

    /// Attaches a terminal of 160x45, and runs pi with these arguments in the focused shell.
    #[track_caller]
    pub fn open_pi(&self, arguments: &str) -> Terminal {
        let terminal = self.attach_sized(160, 45);
        self.focused().ready().enter(&format!("pi {arguments}"));
        terminal.wait_for("● τ-mux ws:");
        terminal
    }

    /// A started sandbox whose one pane runs pi, and the terminal that shows it. `terminal.enter` prompts pi. The
    /// model also gets requests for labels, which `Turn::is_aside` tells apart.
    #[track_caller]
    pub fn with_pi(model: &Model) -> (Self, Terminal) {
        let mut tau = Self::new();
        tau.use_bridged_pi(model);
        tau.start();
        let terminal = tau.open_pi("");
        (tau, terminal)
    }
}
