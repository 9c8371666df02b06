//! Methods that read what is on screen, with its styles or as a picture.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Size, SurfaceId, WorkspaceId};

/// Gives a surface's screen as styled cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadSurface {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
}
method!(ReadSurface, "surface.read_cells", reads -> Cells);

/// Gives a client's whole screen as styled cells: panes, borders, bar, sidebar and dialogs.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadScreen {
    /// By default the active one. If no client shows it, the screen is what one would show.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
}
method!(ReadScreen, "client.read_cells", reads -> Cells);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cells {
    /// Null for a whole screen.
    pub surface_id: Option<SurfaceId>,
    pub size: Size,
    /// A list for each row. Cells that no run covers are blank, in the default colours.
    pub rows: Vec<Vec<Run>>,
    pub styles: Vec<CellStyle>,
    /// Null if it is hidden.
    pub cursor: Option<CellCursor>,
    pub colors: TerminalColors,
    /// A program is in the middle of a synchronized frame, so part of the picture is old.
    pub mid_frame: bool,
}

/// Neighbouring cells of one style.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// From 0.
    pub col: u16,
    /// An index into `styles`.
    pub style: usize,
    pub text: String,
    /// If present, `text` is one grapheme that takes this many columns. Otherwise each code point takes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<u16>,
}

/// A member that is absent has its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CellStyle {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreground: Option<CellColor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<CellColor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<CellAttribute>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub underline: Option<UnderlineShape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub underline_color: Option<CellColor>,
    /// The target of a hyperlink.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum CellColor {
    /// An index into the palette.
    Indexed(u8),
    /// A colour of its own.
    Exact(HexColor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CellAttribute {
    Bold,
    Dim,
    Italic,
    Blink,
    Inverse,
    Hidden,
    Strike,
    Overline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UnderlineShape {
    Single,
    Double,
    Curly,
    Dotted,
    Dashed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CellCursor {
    pub col: u16,
    pub row: u16,
    pub shape: CursorShape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CursorShape {
    Block,
    Underline,
    Bar,
}

/// The colours of the terminal that was used last, as far as it told them; otherwise xterm's, on black.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TerminalColors {
    pub foreground: HexColor,
    pub background: HexColor,
    pub cursor: HexColor,
    /// All 256.
    pub palette: Vec<HexColor>,
}

/// Red, green and blue, written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HexColor(pub [u8; 3]);

impl Serialize for HexColor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [red, green, blue] = self.0;
        serializer.collect_str(&format_args!("#{:06x}", u32::from_be_bytes([0, red, green, blue])))
    }
}

impl<'de> Deserialize<'de> for HexColor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = value.ok_or_else(|| de::Error::custom("a colour looks like #rrggbb"))?.to_be_bytes();
        Ok(Self(rgb))
    }
}

impl JsonSchema for HexColor {
    fn schema_name() -> Cow<'static, str> {
        "HexColor".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^#[0-9a-f]{6}$", "description": "A colour, as `#rrggbb`." })
    }
}

/// Draws a surface, or the whole screen, as a PNG file that only you can read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Screenshot {
    /// By default the caller's.
    #[serde(alias = "surface")]
    pub surface_id: Option<SurfaceId>,
    /// The whole screen, instead of a surface.
    pub full_window: bool,
    /// With `full_window`, the workspace to show; by default the active one.
    #[serde(alias = "workspace")]
    pub workspace_id: Option<WorkspaceId>,
    /// A file or a folder, relative to the caller's directory; by default the temporary folder. Only a PNG is replaced.
    pub output: Option<String>,
    /// From 0.5 to 4. At 1, the default, a cell is 10 by 22 pixels.
    pub scale: Option<f64>,
}
method!(Screenshot, "surface.screenshot", changes -> Picture, by "screenshot");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Picture {
    /// Absolute.
    pub path: String,
    /// In pixels.
    pub width: u32,
    pub height: u32,
    /// Null for the whole screen.
    pub surface_id: Option<SurfaceId>,
    /// Whether it shows one surface.
    pub cropped: bool,
    /// Always 0: τ-mux's clients expect one.
    pub window_id: u32,
}
