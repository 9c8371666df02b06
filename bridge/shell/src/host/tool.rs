//! The tool, for every host.

use anyhow::Result;
use tau_agent::{Context, NoParams, Output, Registry, Tool};

use super::settings::Settings;
use super::{Caller, TOOL, commands, listener};
use crate::request::{Action, Request};

const DESCRIPTION: &str = "Runs an interactive program or another coding agent in a pane that the user can watch and \
    take over, or monitors a command or files. start returns a sessionId at once, which the other actions take. send \
    only types: add submit to press Enter. query gives the rendered screen, and by default waits until 60 s after \
    your last query of that session. wait blocks until the session has news. Leave out the fields that you do not use.";
const PRIMER: &str = "Use interactive_shell for what needs a terminal (an editor, a REPL, ssh), to hand a task to another \
    agent (spawn, in the mode dispatch), and to hear of a line in a log or a changed file (the mode monitor). Do not \
    poll it: you are woken for its news, or its action wait blocks until there is some.";

pub fn feature(registry: &mut Registry) {
    if !registry.agent.config.interactive_shell.enabled {
        return;
    }
    // A mistake in the settings is reported by the first launch.
    let loaded = (registry.agent.host == tau_agent::Host::Pi).then(|| Settings::load(&registry.agent).ok());
    let settings = loaded.flatten().map(|settings| settings.values).unwrap_or_default();
    let defers = settings.defer;
    registry.tool(Tool::new(TOOL, DESCRIPTION, run).primer(PRIMER).deferred(defers).strict().migration(crate::migrate));
    if defers {
        let description =
            "Makes interactive_shell available, which runs interactive programs, other agents and monitors.";
        registry.tool(Tool::new("enable_interactive_shell", description, |context, NoParams {}| {
            context.pi()?.activate_tool(TOOL)?;
            Ok(Output::text("interactive_shell is available now."))
        }));
    }
    commands::register(registry, &settings);
    listener::register(registry);
}

fn run(context: &Context, request: Request) -> Result<Output> {
    let mut reply = Caller::model(context).run(&request)?;
    if matches!(request.action, Action::Start | Action::Attach | Action::Send) {
        let is_woken = listener::listen(context);
        reply.text += match (request.action, is_woken) {
            (Action::Start, true) => " You will be woken when it has news, so you may end your turn.",
            (Action::Start, false) => " Use the action wait to hear its news.",
            _ => "",
        };
    }
    Ok(Output::text(reply.text).details(reply.details))
}
