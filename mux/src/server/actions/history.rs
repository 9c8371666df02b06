//! Actions on a pane's history and on what was copied.

use super::{Group, Target, action};
use crate::chrome::Tone;
use crate::chrome::dialog::Confirm;
use crate::server::Server;
use crate::server::dispatch::Result;

pub const GROUP: Group = Group {
    title: "History",
    actions: &[
        action("copy-mode", "[", "Scroll, search and copy", |server, at| server.enter_copy_mode(at.surface)),
        action("page-up", "PageUp", "Scroll a page up", |server, at| server.page_up(at.client()?, at.surface)),
        action("paste", "]", "Paste the last copy", |server, at| server.paste_last_copy(at.surface)),
        action("choose-copy", "= #", "Paste an earlier copy", |server, at| {
            server.choose_copy(at.client()?, at.surface)
        }),
        action("quick-select", "u", "Pick a URL, path or hash", |server, at| {
            server.quick_select(at.client()?, at.surface)
        }),
        action("copy-output", "y", "Copy the last output", |server, at| {
            server.copy_last_output(at.client()?, at.surface)
        }),
        action("edit-history", "e", "Edit the history", |server, at| server.edit_history(at.client()?, at.surface)),
        action("search-all", "/", "Search all panes", |server, at| at.client().map(|id| server.search_everywhere(id))),
        action("recover-history", "", "Recover history that a program erased", recover),
        action("clear-history", "", "Erase the history for good", clear),
    ],
};

fn recover(server: &mut Server, at: Target) -> Result<()> {
    let lines = server.recover_history(at.surface)?;
    at.client.inspect(|&client| server.show_message(client, Tone::Info, &format!("lines recovered: {lines}")));
    Ok(())
}

fn clear(server: &mut Server, at: Target) -> Result<()> {
    let question = Confirm::new("Clear history", format!("Erase the history of {} for good?", at.surface));
    server.ask(at.client()?, question, move |server, ()| server.clear_history(at.surface));
    Ok(())
}
