//! A TOML file that a person wrote, and errors that point into it.

use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rustix::fs::OFlags;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

/// Far above what anyone writes by hand, and little enough to parse between two frames.
const MAX_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    pub path: PathBuf,
    /// Counts from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}", self.path.display(), self.message)
    }
}

impl std::error::Error for FileError {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TomlFile {
    pub path: PathBuf,
    pub text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::from_read(path, read_text(path))
    }

    /// A file that does not exist is empty.
    pub fn read_optional(path: &Path) -> Result<Self, FileError> {
        match read_text(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::from_read(path, Ok(String::new())),
            read => Self::from_read(path, read),
        }
    }

    fn from_read(path: &Path, read: io::Result<String>) -> Result<Self, FileError> {
        let failed = |error: io::Error| FileError { path: path.into(), line: None, message: error.to_string() };
        Ok(Self { path: path.into(), text: read.map_err(failed)? })
    }

    pub fn parse<T: DeserializeOwned + JsonSchema>(&self) -> Result<T, FileError> {
        toml::from_str(&self.text).map_err(|error: toml::de::Error| {
            let offset = error.span().map(|span| span.start);
            let schema = schema_of::<T>();
            let line = offset.and_then(|offset| self.text.lines().nth(self.line_at(offset) - 1)).unwrap_or_default();
            self.error(offset, super::suggest::explain(error.message(), line, &schema))
        })
    }

    /// An error in a value that parsed, at the line of `keys`. An element of an array goes by its index.
    pub fn error_at(&self, keys: &[&str], message: impl Into<String>) -> FileError {
        let root = DeTable::parse(&self.text).ok().map(|table| DeValue::Table(table.into_inner()));
        let (mut value, mut offset) = (root.as_ref(), None);
        for &key in keys {
            let child = match value {
                Some(DeValue::Array(items)) => key.parse().ok().and_then(|index: usize| items.get(index)),
                Some(DeValue::Table(table)) => table.get(key),
                _ => None,
            };
            offset = child.map(|child| child.span().start).or(offset);
            value = child.map(|child| child.get_ref());
        }
        self.error(offset, message.into())
    }

    fn error(&self, offset: Option<usize>, message: String) -> FileError {
        self.error_on(offset.map(|offset| self.line_at(offset)), message)
    }

    /// An error on a line, which counts from 1.
    pub fn error_on(&self, line: Option<usize>, mut message: String) -> FileError {
        // Text that was pasted from a page has such characters, and they look like the right ones.
        let is_lookalike = |c: &char| !c.is_ascii() && (c.is_whitespace() || "\u{200b}“”‘’".contains(*c));
        let text = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
        if let Some(odd) = text.chars().find(is_lookalike) {
            message += &format!("; the line has an unusual space or quote (U+{:04X}), so retype it", u32::from(odd));
        }
        FileError { path: self.path.clone(), line, message }
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }
}

/// The names of the TOML files in a folder, without `.toml`, in order.
pub fn names_in(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names =
        Vec::from_iter(files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())));
    names.sort();
    names
}

fn read_text(path: &Path) -> io::Result<String> {
    // Opening a named pipe would otherwise wait for a writer.
    let file = fs::File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)?;
    let mut bytes = Vec::new();
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("the file is larger than {} KiB", MAX_BYTES >> 10)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("the file is not UTF-8 text; save it as UTF-8"))
}

pub(super) fn schema_of<T: JsonSchema>() -> Value {
    // Editors' TOML support knows this draft best.
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
