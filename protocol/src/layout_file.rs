//! A workspace as a TOML file: its panes, with their commands and directories.

use std::path::{self, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{self, FileError, TomlFile, suggest};
use crate::paths::expand_home;

/// More than any screen shows.
const MAX_PANES: usize = 64;
/// The server's trees are at most 32 splits deep, and it takes several to divide one list.
const MAX_NESTING: usize = 8;
/// A command is typed before its shell reads, and a terminal holds no longer a line on macOS.
const MAX_COMMAND_BYTES: usize = 1000;
const PROJECT_FOLDER: &str = ".tau";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    /// The workspace's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The directory of its panes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    pub pane: Vec<Pane>,
}

/// One pane or, if it has panes of its own, a part of the workspace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pane {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Relative to that of the part around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// A line that is typed into the pane's shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Its share of the room, in percent. Panes without one divide what is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub focus: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub float: bool,
    /// A float's corner, counted from 0, and its size: `[x, y, columns, rows]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<[u16; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<Split>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pane: Vec<Pane>,
}

/// By default columns at the top, and below that the opposite of the part around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Columns,
    Rows,
}

/// Whether a shell can be given the line as typed text.
pub fn is_typable(command: &str) -> bool {
    command.len() <= MAX_COMMAND_BYTES && !command.contains(char::is_control)
}

/// Where a layout file is, and what follows from that.
pub struct Location {
    pub path: PathBuf,
    /// What its directories are relative to.
    pub base: PathBuf,
    /// It is among the user's own layouts. Any other runs only if `base` is trusted.
    pub is_users: bool,
}

fn users_folder() -> PathBuf {
    crate::config_dir().join("layouts")
}

/// The names of the user's own layouts.
pub fn names() -> Vec<String> {
    config::names_in(&users_folder())
}

impl Location {
    /// `given` is a path, or with no slash and no `.toml` one of the user's names. Without it, this is the nearest
    /// project's file, else where that of `cwd` would be.
    pub fn of(given: Option<&str>, cwd: &Path) -> Self {
        let in_project = |project: &Path| project.join(PROJECT_FOLDER).join("layout.toml");
        let path = match given {
            Some(name) if !name.contains('/') && !name.ends_with(".toml") => {
                return Self { path: users_folder().join(format!("{name}.toml")), base: cwd.into(), is_users: true };
            }
            Some(path) => cwd.join(path),
            None => cwd.ancestors().map(in_project).find(|path| path.exists()).unwrap_or_else(|| in_project(cwd)),
        };
        // A link to someone else's file is still someone else's file.
        let path = path.canonicalize().or_else(|_| path::absolute(&path)).unwrap_or(path);
        let folder = path.parent().unwrap_or(&path);
        if users_folder().canonicalize().is_ok_and(|users| users == folder) {
            return Self { path, base: cwd.into(), is_users: true };
        }
        let base = folder.parent().filter(|_| folder.ends_with(PROJECT_FOLDER)).unwrap_or(folder).to_owned();
        Self { path, base, is_users: false }
    }

    /// The layout, checked, with every split given and every directory absolute.
    pub fn read(&self) -> Result<Layout, FileError> {
        let file = TomlFile::read(&self.path).map_err(|mut error| {
            let name = self.path.file_stem().filter(|_| self.is_users && !self.path.exists());
            let advice = name.map(|name| suggest(&name.to_string_lossy(), names().iter().map(String::as_str)));
            error.message += &advice.unwrap_or_default();
            error
        })?;
        let Layout { name, cwd, split, pane } = file.parse()?;
        let mut root = Pane { cwd, split: split.or(Some(Split::Columns)), pane, ..Pane::default() };
        if root.pane.iter().all(|pane| pane.float) {
            return Err(file.error_at(&["pane"], "a layout needs a [[pane]] that does not float"));
        }
        Check { file: &file, keys: Vec::new(), panes: 0, has_focus: false }.part(
            &mut root,
            &self.base,
            Split::Columns,
        )?;
        Ok(Layout { name, cwd: root.cwd, split: root.split, pane: root.pane })
    }
}

impl Layout {
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a layout holds only what TOML can")
    }
}

struct Check<'a> {
    file: &'a TomlFile,
    /// The way to the part that is being checked.
    keys: Vec<String>,
    panes: usize,
    has_focus: bool,
}

impl Check<'_> {
    fn require(&self, holds: bool, key: &str, message: impl Into<String>) -> Result<(), FileError> {
        let keys = Vec::from_iter(self.keys.iter().map(String::as_str).chain([key]));
        if holds { Ok(()) } else { Err(self.file.error_at(&keys, message)) }
    }

    fn part(&mut self, part: &mut Pane, around: &Path, usual: Split) -> Result<(), FileError> {
        let cwd = PathBuf::from_iter(around.join(expand_home(part.cwd.as_deref().unwrap_or_default())).components());
        self.require(cwd.is_dir(), "cwd", format!("{} is not a directory", cwd.display()))?;
        part.cwd = Some(cwd.to_string_lossy().into_owned());
        let is_share = part.size.is_none_or(|size| (1.0..=100.0).contains(&size));
        self.require(is_share, "size", "`size` is a percentage from 1 to 100, such as 30")?;
        let may_float = self.keys.len() == 2 && part.pane.is_empty() && part.size.is_none();
        self.require(may_float || !part.float, "float", "only a [[pane]] with no size and no panes in it can float")?;
        self.require(part.float || part.place.is_none(), "place", "only a pane with `float = true` has a `place`")?;
        if part.pane.is_empty() {
            return self.pane(part);
        }
        for (key, is_set) in [("command", part.command.is_some()), ("name", part.name.is_some()), ("focus", part.focus)]
        {
            self.require(!is_set, key, format!("this part has panes in it, so `{key}` belongs in one of them"))?;
        }
        let nesting = self.keys.len() / 2;
        self.require(nesting < MAX_NESTING, "pane", format!("panes nest at most {MAX_NESTING} deep"))?;
        let inner = if *part.split.get_or_insert(usual) == Split::Columns { Split::Rows } else { Split::Columns };
        for (index, pane) in part.pane.iter_mut().enumerate() {
            self.keys.extend(["pane".to_owned(), index.to_string()]);
            self.part(pane, &cwd, inner)?;
            self.keys.truncate(nesting * 2);
        }
        let has_room = shares(&part.pane).iter().all(|&(_, share)| share > 0.0);
        self.require(has_room, "pane", "the sizes add up to 100 or more, which leaves nothing for a pane without one")
    }

    fn pane(&mut self, pane: &mut Pane) -> Result<(), FileError> {
        self.panes += 1;
        self.require(self.panes <= MAX_PANES, "", format!("a layout has at most {MAX_PANES} panes"))?;
        let nested = ".pane".repeat(self.keys.len() / 2);
        self.require(pane.split.is_none(), "split", format!("there is nothing to split; add [[pane{nested}]] below"))?;
        self.require(!(pane.focus && self.has_focus), "focus", "only one pane can have the focus")?;
        self.has_focus |= pane.focus;
        pane.command = pane.command.as_deref().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned);
        let rule = format!("`command` is one line of at most {MAX_COMMAND_BYTES} bytes, with no tabs; join with &&");
        self.require(pane.command.as_deref().is_none_or(is_typable), "command", rule)
    }
}

/// The panes that do not float, each with its share of the room relative to the others.
pub fn shares(panes: &[Pane]) -> Vec<(&Pane, f64)> {
    let tiled = panes.iter().filter(|pane| !pane.float);
    let left = 100.0 - tiled.clone().filter_map(|pane| pane.size).sum::<f64>();
    let each = left / tiled.clone().filter(|pane| pane.size.is_none()).count() as f64;
    tiled.map(|pane| (pane, pane.size.unwrap_or(each))).collect()
}
