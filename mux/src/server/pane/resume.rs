//! OSC 7577, by which an agent says how to resume it after a reboot.
//!
//! The command will be run unasked, so it must be signed with a token that only the pane's own processes have.
//! Otherwise printing a file could plant one.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use tau_protocol::SurfaceId;

use crate::platform;
use crate::server::Server;
use crate::server::model::Resume;

pub const OSC: u32 = 7577;
pub const TOKEN_VARIABLE: &str = "OSC7577_TOKEN";

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Empty if the system has no randomness, and then nothing verifies.
pub fn new_token() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_or(String::new(), |()| hex(&bytes))
}

/// The announcing pid, and its command unless it withdraws that.
fn parse(payload: &str, token: &str) -> Option<(u32, Option<Resume>)> {
    let (signed, mac) = payload.rsplit_once(":mac=")?;
    if token.is_empty() || !hex(&Sha256::digest(format!("{signed}:{token}"))).eq_ignore_ascii_case(mac) {
        return None;
    }
    let field = |name: &str| signed.split(':').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
    let decode = |encoded: &str| String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok();
    let pid = field("pid")?.parse().ok()?;
    if field("clear").is_some() {
        return Some((pid, None));
    }
    let argv = field("argv")?.split(',').map(decode).collect::<Option<_>>()?;
    Some((pid, Some(Resume { pid, argv, cwd: decode(field("cwd")?)? })))
}

impl Server {
    pub(super) fn note_resume(&mut self, id: SurfaceId, payload: &str) {
        let Ok(surface) = self.model.surface(id) else { return };
        let Some((pid, resume)) = parse(payload, &surface.resume_token) else { return };
        self.set_resume(id, pid, resume);
    }

    /// Records how to resume the agent with this pid, or with `None` that it has quit.
    pub fn set_resume(&mut self, id: SurfaceId, pid: u32, resume: Option<Resume>) {
        let Ok(surface) = self.model.surface(id) else { return };
        let current = surface.resume.as_ref().map(|current| current.pid);
        // An agent that the pane's agent has started is not the one to resume.
        let is_nested = current.is_some_and(|outer| platform::ancestry(pid).skip(1).any(|parent| parent == outer));
        if is_nested || surface.resume == resume || (resume.is_none() && current != Some(pid)) {
            return;
        }
        if resume.is_none() {
            self.about_to_lose()
        } else {
            self.forget_losses()
        }
        let _ = self.model.surface_mut(id).map(|surface| surface.resume = resume);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(text: &str, token: &str) -> String {
        format!("{text}:mac={}", hex(&Sha256::digest(format!("{text}:{token}"))))
    }

    #[test]
    fn only_an_announcement_signed_with_the_panes_token_counts() {
        let text = "pid=7:time=1:argv=cGk=,LS1zZXNzaW9u:cwd=L3RtcA==";
        let resume = Resume { pid: 7, argv: vec!["pi".into(), "--session".into()], cwd: "/tmp".into() };
        assert_eq!(parse(&signed(text, "secret"), "secret"), Some((7, Some(resume))));
        assert_eq!(parse(&signed("pid=7:time=2:clear=1", "secret"), "secret"), Some((7, None)));
        assert_eq!(parse(&signed(text, "other"), "secret"), None);
        assert_eq!(parse(&signed(text, ""), ""), None);
        assert_eq!(parse(text, "secret"), None);
    }
}
