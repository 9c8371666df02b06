//! Keys, mouse reports and pastes: decoded from the outer terminal, and encoded as each pane asked.

mod decoder;
mod encode;
mod frame;
mod key;
mod key_codes;
mod key_names;
mod key_sequences;
mod kitty;
mod mouse;
mod params;
mod paste;
mod reply;

pub use decoder::{Decoder, Input};
pub use encode::{encode_focus, encode_key};
pub use key::{Key, KeyCode, KeyEvent, KeyKind, Modifiers};
pub use key_names::UnknownKey;
pub use mouse::{MouseButton, MouseEvent, MouseKind, encode_mouse};
pub use paste::encode_paste;
pub use reply::{ModeState, Reply};

const ESC: u8 = 0x1b;
