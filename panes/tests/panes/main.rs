//! The emulator, its history and its input, through the public interface.

mod editing;
mod graphics;
mod history;
mod input_decode;
mod input_encode;
mod limits;
mod oracle;
mod properties;
mod recordings;
mod reports;
mod resizing;
mod scrollback;
mod stored;
mod streams;
mod strings;
mod term;
mod text;
