//! `[copy]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Copy mode and the clipboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Copying {
    /// The keys of copy mode. With `auto`, vi's if `$VISUAL` or `$EDITOR` names a modal editor, and else Emacs's.
    pub keys: CopyKeys,
    /// A program and its arguments that gets every copy on its standard input, in place of the system's tool.
    pub command: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CopyKeys {
    #[default]
    Auto,
    Vi,
    Emacs,
}
