//! The bot's token. It has no `Display` and no `Debug`, so that it is never printed by accident.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::files;

#[derive(Clone, PartialEq)]
pub struct Token {
    pub bot_id: u64,
    secret: String,
}

impl Token {
    /// The error never quotes the text, which may be a token with one wrong character.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = text.trim_start_matches('\u{feff}').trim().split_once(':').and_then(|(id, secret)| {
            let is_plain = secret.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            Some(Self { bot_id: id.parse().ok()?, secret: (is_plain && secret.len() >= 16).then_some(secret)?.into() })
        });
        parts.ok_or("that is not a bot's token, which is a number, a colon and some 35 letters and digits")
    }

    /// Not beside config.toml, since people publish that folder.
    pub fn path(bot_id: u64) -> PathBuf {
        files::shared(&format!("{bot_id}.token"))
    }

    pub fn read(bot_id: u64) -> Result<Self, String> {
        let path = Self::path(bot_id);
        let shown = path.display();
        let unreadable = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => format!("there is no token in {shown}; run `ht telegram setup`"),
            _ => format!("cannot read {shown}: {error}"),
        };
        if fs::metadata(&path).map_err(unreadable)?.permissions().mode() & 0o077 != 0 {
            return Err(format!("others may read the token; run `chmod 600 {shown}` and `ht telegram restart`"));
        }
        let token = Self::parse(&fs::read_to_string(&path).map_err(unreadable)?);
        let token = token.map_err(|why| format!("{shown}: {why}"))?;
        // The user approved a bot by its id, and the file must be no way round that.
        (token.bot_id == bot_id).then_some(token).ok_or_else(|| format!("{shown} holds another bot's token"))
    }

    pub fn save(&self) -> io::Result<()> {
        files::replace(&Self::path(self.bot_id), format!("{}\n", self.expose()).as_bytes())
    }

    pub(crate) fn expose(&self) -> String {
        format!("{}:{}", self.bot_id, self.secret)
    }

    /// Like [`Self::redact`], keeping the length, on which a message's entities depend.
    pub(crate) fn mask(&self, text: &str) -> String {
        text.replace(&self.secret, &"*".repeat(self.secret.len()))
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        text.replace(&self.secret, "<token>")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_the_same_however_it_was_saved() {
        let clean = "12:abcdefgh-ijklmnop_q";
        for saved in ["{}", "{}\n", "\u{feff}{}\r\n", "  {}\u{a0}\n\n"] {
            assert_eq!(Token::parse(&saved.replace("{}", clean)).map(|token| token.expose()), Ok(clean.into()));
        }
        for wrong in ["", "12", "12:short", "a:abcdefghijklmnopq", "12:abcdefghijklmnopq/../x", "12:abcdefgh ijklmnopq"]
        {
            assert!(Token::parse(wrong).is_err(), "{wrong}");
        }
    }
}
