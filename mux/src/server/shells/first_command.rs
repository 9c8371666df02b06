//! Giving a new shell a command. Start-up files may read or discard what is typed ahead, so it waits for the prompt.

use tau_panes::MarkKind;
use tau_protocol::SurfaceId;

use super::dialect::Dialect;
use super::run::last_mark;
use crate::server::Server;
use crate::server::dispatch::Result;

impl Server {
    /// A shell whose prompt cannot be told from other output gets the command at once.
    pub fn give_first_command(&mut self, id: SurfaceId, command: &str) -> Result<()> {
        if Dialect::with_marks(&self.model.surface(id)?.argv[0]).is_none() || !self.settings.config.shell.marks {
            return self.write_to_pane(id, format!("{command}\r").as_bytes());
        }
        self.model.surface_mut(id)?.first_command = Some(command.to_owned());
        Ok(())
    }

    /// Call after the pane has had output.
    pub fn type_first_command(&mut self, id: SurfaceId) {
        let (Ok(surface), Ok(pane)) = (self.model.surface(id), self.pane(id)) else { return };
        let is_marked = || matches!(last_mark(&pane.terminal), Some((MarkKind::CommandStart, ..)));
        if surface.first_command.is_some()
            && (pane.terminal.input_modes().bracketed_paste || is_marked())
            && let Some(command) = self.model.surface_mut(id).ok().and_then(|surface| surface.first_command.take())
        {
            // As a paste, it is text even to a line editor in vi's command mode.
            let _ = self.paste_into(id, command.as_bytes()).and_then(|()| self.press_enter(id));
        }
    }
}
