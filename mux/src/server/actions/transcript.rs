//! The key that opens a pi pane's conversation beside it.

use tau_protocol::RpcError;

use super::{Group, Target, action};
use crate::server::Server;
use crate::server::dispatch::Result;
use crate::server::surfaces::Program;

pub const GROUP: Group =
    Group { title: "Transcripts", actions: &[action("transcript", "v", "Read pi's conversation", view)] };

/// pi's resume command names the session, and its folders where they are not the usual ones.
fn view(server: &mut Server, at: Target) -> Result<()> {
    let none = || RpcError::not_found("this pane has no pi session yet");
    let resume = server.model.surface(at.surface)?.resume.as_ref().ok_or_else(none)?;
    let value = |option: &str| resume.argv.iter().skip_while(|argument| *argument != option).nth(1);
    let mut argv = vec![server.ht_path().to_string_lossy().into_owned(), "transcript".into(), "view".into()];
    for option in ["--agent-dir", "--session-dir"] {
        argv.extend(value(option).map(|folder| format!("{option}={folder}")));
    }
    argv.extend(["--".to_owned(), value("--session").ok_or_else(none)?.clone()]);
    let program =
        Program { argv, cwd: resume.cwd.as_str().into(), name: Some("transcript".into()), ..Program::default() };
    let side = server.model.workspace(at.workspace)?.roomiest_side(at.surface);
    let id = server.split(at.surface, side, None, program)?;
    server.focus_surface(id)
}
