//! Actions on the client's own terminal.

use super::palette::{self, Scope};
use super::{Group, Target, action};
use crate::attach::notice::Notice;
use crate::chrome::dialog::{Confirm, Pager};
use crate::server::Server;
use crate::server::dispatch::Result;
use crate::server::lifetime::Stop;

pub const GROUP: Group = Group {
    title: "Session",
    actions: &[
        action("palette", ": f", "Find an action or a pane", |server, at| palette::open(server, at, Scope::Everything)),
        action("show-keys", "?", "Show the keys", show_keys),
        action("toggle-sidebar", "b", "Show or hide the sidebar", toggle_sidebar),
        action("show-log", "~", "Show tau's log", show_log),
        action("redraw", "r", "Redraw the screen", redraw),
        action("reload-config", "", "Read the configuration again", |server, _| server.reload_on_request()),
        action("send-prefix", "", "Send the prefix to the pane", send_prefix),
        action("detach", "d", "Detach", |server, at| release(server, at, &Notice::Exit { message: "detached".into() })),
        action("detach-others", "D", "Detach other terminals", detach_others),
        action("suspend", "C-z", "Suspend", |server, at| release(server, at, &Notice::Suspend {})),
        action("stop-server", "", "Stop tau and end every program", stop_server),
    ],
};

fn release(server: &mut Server, at: Target, notice: &Notice) -> Result<()> {
    // The palette that ran this is no dialog that was cut short.
    server.note_dialogs();
    server.release_client(at.client()?, notice);
    Ok(())
}

fn detach_others(server: &mut Server, at: Target) -> Result<()> {
    let own = at.client()?;
    for client in server.client_ids().into_iter().filter(|&client| client != own) {
        server.release_client(client, &Notice::Exit { message: "detached from another terminal".into() });
    }
    Ok(())
}

fn stop_server(server: &mut Server, at: Target) -> Result<()> {
    let question = Confirm::new("Stop tau", "End every pane's program? The layout is saved.");
    server.ask(at.client()?, question, |server, ()| {
        server.stop(Stop::Asked);
        Ok(())
    });
    Ok(())
}

fn redraw(server: &mut Server, at: Target) -> Result<()> {
    server.clients.entry(at.client()?).and_modify(|client| client.frames.start_over());
    Ok(())
}

fn toggle_sidebar(server: &mut Server, at: Target) -> Result<()> {
    let client = at.client()?;
    let is_shown = server.regions(client).is_some_and(|regions| regions.sidebar.is_some());
    if let Some(view) = server.view_mut(client) {
        view.sidebar = Some(!is_shown);
    }
    server.claim(client);
    Ok(())
}

fn send_prefix(server: &mut Server, at: Target) -> Result<()> {
    server.press_keys(at.surface, [&server.settings.keymap.prefix.into()])
}

fn show_keys(server: &mut Server, at: Target) -> Result<()> {
    server.ask(at.client()?, server.settings.keymap.help(), |_, ()| Ok(()));
    Ok(())
}

fn show_log(server: &mut Server, at: Target) -> Result<()> {
    let (client, path) = (at.client()?, crate::log::path(&server.estate.socket));
    let read = move || {
        std::fs::read_to_string(&path).unwrap_or_else(|error| format!("cannot read {}: {error}", path.display()))
    };
    let show = move |server: &mut Server, log: String| {
        let newest_first = log.lines().rev().take(500).collect::<Vec<_>>().join("\n");
        server.ask(client, Pager::new("Log, newest first", newest_first), |_, ()| Ok(()));
    };
    server.reactor.offload(read, show).detach();
    Ok(())
}
