//! One command of the kitty graphics protocol, and why one can fail.

use serde::{Deserialize, Serialize};

/// Keys that were left out are zero. The comments give each key's letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Command {
    /// `a`
    pub action: u8,
    /// `q`: 1 keeps `OK` back, and 2 errors too.
    pub quiet: u32,
    /// `f`
    pub format: u32,
    /// `t`
    pub medium: u8,
    /// `o`
    pub compression: u8,
    /// `s` and `v`
    pub pixels: (u32, u32),
    /// `S`
    pub inflated_bytes: u32,
    /// `i`
    pub id: u32,
    /// `I`
    pub number: u32,
    /// `p`
    pub placement: u32,
    /// `m`
    pub more: bool,
    /// `x` and `y`: in the image or, for a delete, on the screen.
    pub corner: (u32, u32),
    /// `w` and `h`
    pub extent: (u32, u32),
    /// `X` and `Y`
    pub offset: (u32, u32),
    /// `c` and `r`
    pub cells: (u32, u32),
    /// `C`
    pub keeps_cursor: bool,
    /// `U`
    pub is_virtual: bool,
    /// `P`
    pub parent: u32,
    pub z: i32,
    /// `d`
    pub deletes: u8,
}

/// The text of an error reply.
pub(crate) type Failure = &'static str;

pub(crate) const NOT_FOUND: Failure = "ENOENT:there is no such image";
pub(crate) const NOT_DIRECT: Failure = "EBADF:only direct transmission is supported";
pub(crate) const TWO_NAMES: Failure = "EINVAL:an image has an id or a number, not both";
pub(crate) const TOO_LARGE: Failure = "EFBIG:the image is too large";

impl Command {
    /// Takes what follows the `G`, and gives the payload too. `None` if a value is malformed.
    pub fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
        let (keys, payload) = memchr::memchr(b';', text).map_or((text, &[][..]), |at| (&text[..at], &text[at + 1..]));
        let mut command = Self::default();
        for pair in keys.split(|&byte| byte == b',').filter(|pair| !pair.is_empty()) {
            let [key, b'=', value @ ..] = pair else { return None };
            let number = || str::from_utf8(value).ok()?.parse::<u32>().ok();
            let letter = || value.first().copied().filter(|_| value.len() == 1);
            match key {
                b'a' => command.action = letter()?,
                b't' => command.medium = letter()?,
                b'o' => command.compression = letter()?,
                b'd' => command.deletes = letter()?,
                b'q' => command.quiet = number()?,
                b'f' => command.format = number()?,
                b's' => command.pixels.0 = number()?,
                b'v' => command.pixels.1 = number()?,
                b'S' => command.inflated_bytes = number()?,
                b'i' => command.id = number()?,
                b'I' => command.number = number()?,
                b'p' => command.placement = number()?,
                b'm' => command.more = number()? == 1,
                b'x' => command.corner.0 = number()?,
                b'y' => command.corner.1 = number()?,
                b'w' => command.extent.0 = number()?,
                b'h' => command.extent.1 = number()?,
                b'X' => command.offset.0 = number()?,
                b'Y' => command.offset.1 = number()?,
                b'c' => command.cells.0 = number()?,
                b'r' => command.cells.1 = number()?,
                b'C' => command.keeps_cursor = number()? == 1,
                b'U' => command.is_virtual = number()? == 1,
                b'P' => command.parent = number()?,
                b'z' => command.z = str::from_utf8(value).ok()?.parse().ok()?,
                _ => {}
            }
        }
        // Only direct data comes in chunks. mpv sets `m=1` on shared memory, and sends no more.
        command.more &= matches!(command.medium, 0 | b'd');
        Some((command, payload))
    }

    pub fn carries_data(&self) -> bool {
        matches!(self.action, 0 | b't' | b'T' | b'q')
    }

    /// Whether the program will be told of a failure.
    pub fn hears_errors(&self) -> bool {
        self.quiet < 2 && (self.id, self.number) != (0, 0)
    }
}
