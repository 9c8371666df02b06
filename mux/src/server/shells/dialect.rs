//! The shells that tau can speak to, and the line that it types.

use std::fmt::Write;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    Zsh,
    Fish,
}

impl Dialect {
    pub fn of(program: &str) -> Option<Self> {
        match Path::new(program).file_name()?.to_str()? {
            "bash" => Some(Self::Bash),
            "zsh" => Some(Self::Zsh),
            "fish" => Some(Self::Fish),
            _ => None,
        }
    }

    /// As [`Dialect::of`], for a shell that can be given prompt marks. Apple's bash ignores `ENV`.
    pub fn with_marks(program: &str) -> Option<Self> {
        Self::of(program).filter(|_| !(cfg!(target_os = "macos") && program == "/bin/bash"))
    }

    /// One line of printable ASCII, so that no key binding, history expansion or locale can change the command.
    /// Through `eval`, a syntax error or an open quote ends with a status like any other failure.
    pub fn line(self, command: &str, token: &str) -> String {
        let is_fish = self == Self::Fish;
        let mut quoted = String::from(if is_fish { "'" } else { "$'" });
        for byte in command.bytes() {
            let _ = match byte {
                b' '..=b'~' if !b"'\\!".contains(&byte) => quoted.write_char(byte.into()),
                _ if is_fish => write!(quoted, "'\\X{byte:02x}'"),
                _ => write!(quoted, "\\x{byte:02x}"),
            };
        }
        let status = if is_fish { "$status" } else { "$?" };
        format!(r" printf '\e]133;{token}\a'; eval {quoted}'; printf '\e]133;{token};%d\a' {status}")
    }
}
