//! Reading OSC 7501, the Program Status Protocol.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use tau_protocol::methods::agent::{BlockedOn, Source};

use super::state::Claim;

/// The body of an OSC 7501 about the program itself. Its claim is `None` if it withdraws what it said.
pub struct StatusReport<'a> {
    pub app: Option<&'a str>,
    pub claim: Option<Claim>,
}

impl<'a> StatusReport<'a> {
    pub fn parse(payload: &'a str) -> Option<Self> {
        let field = |name: &str| payload.split(':').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        // A report with an id is about a subtask.
        if field("id").is_some_and(|id| !id.is_empty()) {
            return None;
        }
        let decode =
            |encoded: &str| String::from_utf8(STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?).ok();
        let claim = match field("state")? {
            "clear" => None,
            state => Some(Claim {
                source: Source::Osc,
                state: state.parse().ok()?,
                blocked_on: match field("kind") {
                    Some("question" | "auth") => BlockedOn::Question,
                    _ => BlockedOn::Permission,
                },
                message: field("msg").and_then(decode),
            }),
        };
        Some(Self { app: field("app"), claim })
    }
}
