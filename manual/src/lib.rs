//! Man pages and shell completions, derived from the declarations that parse commands and settings.

mod command_page;
mod install;
mod page;
mod settings;

pub use command_page::command_page;
pub use install::{Completions, Man};
pub use page::Page;
pub use settings::{settings_page, settings_tables};
