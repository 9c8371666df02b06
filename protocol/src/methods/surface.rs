//! Methods that open, arrange, type into and read surfaces.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Direction, Done, Method, Placement, RpcError, Size, SurfaceId, WorkspaceId};

/// How a program ended. Both members are absent if that is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Exit {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
}

impl Exit {
    /// The status as a shell reports it: 128 plus the number for a signal.
    pub fn status(self) -> Option<i32> {
        self.code.or(self.signal.map(|signal| 128 + signal))
    }
}

/// Lists the surfaces of all workspaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {}
method!(List, "surface.list", reads -> Vec<SurfaceInfo>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SurfaceInfo {
    pub id: SurfaceId,
    pub pid: u32,
    pub title: String,
    pub cwd: String,
    pub workspace_id: WorkspaceId,
    pub size: Size,
    pub background: bool,
    #[serde(default)]
    pub floating: bool,
    /// An attached terminal shows it.
    #[serde(default)]
    pub visible: bool,
    /// The terminal gathers whole lines, so what is typed waits for whichever program reads next.
    #[serde(default)]
    pub line_mode: bool,
    /// Null while the program runs.
    pub exit: Option<Exit>,
}

/// Opens a shell beside a pane.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Split {
    /// The pane to split; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The side that the new pane takes.
    pub direction: Direction,
    /// An absolute path; by default the split pane's directory.
    pub cwd: Option<String>,
    /// By default `$SHELL`.
    pub shell: Option<String>,
    /// The new pane's share of the room, between 0 and 1; by default half.
    pub ratio: Option<f64>,
    /// Give the new pane the focus.
    pub focus: bool,
}
method!(Split, "surface.split", changes -> NewSurface);

impl Default for Split {
    fn default() -> Self {
        Self { surface_id: None, direction: Direction::default(), cwd: None, shell: None, ratio: None, focus: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewSurface {
    pub id: SurfaceId,
}

/// Starts a program in a new surface, with no shell and no typing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Spawn {
    /// The program and its arguments.
    pub argv: Vec<String>,
    /// An absolute path.
    pub cwd: Option<String>,
    /// The whole environment, which the server filters; by default that of a new shell.
    pub env: Option<BTreeMap<String, String>>,
    #[serde(default)]
    pub placement: Placement,
    /// The pane to split, or whose workspace gets the float or the background surface; by default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The new pane's share of the room, between 0 and 1; by default half.
    pub ratio: Option<f64>,
    /// The size of a background surface, or inside a float's frame.
    pub size: Option<Size>,
    /// Leave the surface readable after the program ends.
    #[serde(default)]
    pub keep: bool,
    /// Give the new pane the focus.
    #[serde(default)]
    pub focus: bool,
    pub title: Option<String>,
    /// Subscribe this connection to its text from the first byte, and raise `surface.gesture` events for it.
    #[serde(default)]
    pub supervise: bool,
    /// The caller takes the results of the agent in it, so a turn's end calls for no attention. Its questions still do.
    #[serde(default)]
    pub attended: bool,
}
method!(Spawn, "surface.spawn", changes -> Spawned);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spawned {
    pub id: SurfaceId,
    pub pid: u32,
}

/// Closes a surface and hangs up on its program.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Close {
    /// By default the focused surface of the caller's workspace.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(Close, "surface.close", changes -> Done);

/// Focuses a surface and selects its workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Focus {
    #[serde(alias = "surface")]
    pub surface_id: SurfaceId,
}
method!(Focus, "surface.focus", changes -> Done);

/// Gives a surface a title that its program cannot change.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Rename {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Also accepted as `title`.
    #[serde(alias = "title")]
    pub name: String,
}
method!(Rename, "surface.rename", changes -> Done);

/// Sizes a floating pane or a background surface.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Resize {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub cols: u16,
    pub rows: u16,
}
method!(Resize, "surface.resize", changes -> Done);

/// Moves the border of a tiled pane, or a float's right or lower edge.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ResizeSplit {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The way that the border moves.
    pub direction: Direction,
    pub cells: u16,
}
method!(ResizeSplit, "surface.resize_split", changes -> Done);

/// Lets a pane fill its workspace, or puts it back.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Zoom {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// By default the opposite of what holds now.
    pub zoomed: Option<bool>,
}
method!(Zoom, "surface.zoom", changes -> Done);

/// Exchanges the places of two panes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Swap {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub other: SurfaceId,
}
method!(Swap, "surface.swap", changes -> Done);

/// Writes to a surface's program. Nothing is unescaped, and no Enter is added.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SendText {
    /// By default the focused surface of the caller's workspace.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    pub text: Option<String>,
    /// Instead of `text`, for bytes that are not UTF-8.
    pub base64: Option<String>,
    /// Send it as a paste: bracketed, if the program asked for that.
    pub paste: bool,
    /// The next `surface.send_text` on this connection continues this one.
    pub more: bool,
}
method!(SendText, "surface.send_text", changes -> Done);

impl SendText {
    /// Carries `bytes` as text where they are UTF-8.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self { text: Some(text.to_owned()), ..Self::default() },
            Err(_) => Self { base64: Some(BASE64_STANDARD.encode(bytes)), ..Self::default() },
        }
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, RpcError> {
        match (&self.text, &self.base64) {
            (Some(text), None) => Ok(text.as_bytes().into()),
            (None, Some(encoded)) => BASE64_STANDARD
                .decode(encoded)
                .map(Cow::Owned)
                .map_err(|error| RpcError::invalid_params(format!("base64: {error}"))),
            _ => Err(RpcError::invalid_params("give either text or base64")),
        }
    }
}

/// Presses keys, encoded for the program's current keyboard mode. If one name is unknown, none is sent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SendKey {
    /// By default the focused surface of the caller's workspace.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// A name such as `enter`, `ctrl+c`, `F5` or `M-Left`.
    pub key: Option<String>,
    /// Several names, pressed in order after `key`.
    pub keys: Vec<String>,
}
method!(SendKey, "surface.send_key", changes -> Done);

impl SendKey {
    /// The names in order, at least one.
    pub fn names(&self) -> Result<impl Iterator<Item = &str>, RpcError> {
        if self.key.is_none() && self.keys.is_empty() {
            return Err(RpcError::invalid_params("give key or keys"));
        }
        Ok(self.key.iter().chain(&self.keys).map(String::as_str))
    }
}

/// Reads a surface's text: by default the whole screen, each row trimmed on the right.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadText {
    /// By default the focused surface of the caller's workspace.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Only this many lines from the end, reaching into history.
    pub lines: Option<usize>,
    /// Begin with the history.
    pub scrollback: bool,
    /// Join rows that were wrapped.
    pub join: bool,
    /// Keep colours and styles as escape sequences.
    pub ansi: bool,
}
method!(ReadText, "surface.read_text", reads -> String);

/// Waits for exactly one of `exit`, `text`, `regex` and `quiet_ms`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Wait {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// Until the program has ended and all its output is parsed.
    pub exit: bool,
    /// Until the screen or later output has this text.
    pub text: Option<String>,
    /// Until a line matches this regular expression.
    pub regex: Option<String>,
    /// Until there has been no output for this long.
    pub quiet_ms: Option<u64>,
    /// Match later output only.
    pub new: bool,
    /// Fail with the timeout code after this long; by default never.
    pub timeout_ms: Option<u64>,
    /// The call is repeated after a lost connection, so output from just after a crash matches too.
    pub resumed: bool,
}

impl Method for Wait {
    const NAME: &'static str = "surface.wait";
    const READ_ONLY: bool = true;
    type Output = Waited;

    fn resumed(&self, elapsed: Duration) -> Option<Self> {
        let timeout_ms = self.timeout_ms.map(|ms| ms.saturating_sub(elapsed.as_millis() as u64).max(1));
        Some(Self { timeout_ms, resumed: true, ..self.clone() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitCondition<'a> {
    Exit,
    Text(&'a str),
    Regex(&'a str),
    Quiet(Duration),
}

impl Wait {
    pub fn condition(&self) -> Result<WaitCondition<'_>, RpcError> {
        match (self.exit, &self.text, &self.regex, self.quiet_ms) {
            (true, None, None, None) => Ok(WaitCondition::Exit),
            (false, Some(text), None, None) => Ok(WaitCondition::Text(text)),
            (false, None, Some(regex), None) => Ok(WaitCondition::Regex(regex)),
            (false, None, None, Some(ms)) => Ok(WaitCondition::Quiet(Duration::from_millis(ms))),
            _ => Err(RpcError::invalid_params("give exactly one of exit, text, regex and quiet_ms")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waited {
    /// The line that matched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<Exit>,
}
