//! Theme files: flat TOML, in which whatever is left out comes from the theme that it extends.

use std::fmt;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

use crate::paint::luminance;
use crate::{Paint, Theme};

const COLOUR_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
/// Jaro-Winkler similarity below which a suggestion would be a guess.
const SIMILAR: f64 = 0.8;
/// The luminance on which white and black text are equally readable.
const MID_LUMINANCE: f32 = 0.18;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThemeError {
    /// Counts from 1.
    pub line: usize,
    pub message: String,
}

impl fmt::Display for ThemeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ThemeError {}

impl Theme {
    /// Reads a user's theme. Without `extends` it starts from `tau`, or from `tau-light` if it is light.
    pub fn parse(text: &str) -> Result<Self, ThemeError> {
        let file = File::read(text)?;
        let base = match file.table.get("extends") {
            Some(value) => value.get_ref().as_str().and_then(Self::builtin).ok_or_else(|| {
                let name = value.get_ref().as_str().unwrap_or(&text[value.span()]);
                file.error(value.span(), format!("{name:?} is not a built-in theme; {}", hint(name, Self::names())))
            })?,
            None if file.apply(Self::colourless("", true))?.dark => Self::default(),
            None => Self::builtin("tau-light").expect("the light theme is built in"),
        };
        file.apply(Self { name: "custom".to_owned(), ..base })
    }

    pub(crate) fn parse_complete(text: &str) -> Result<Self, ThemeError> {
        File::read(text)?.apply(Self::colourless("", true))
    }
}

struct File<'a> {
    text: &'a str,
    table: DeTable<'a>,
}

impl<'a> File<'a> {
    fn read(text: &'a str) -> Result<Self, ThemeError> {
        let mut file = Self { text, table: DeTable::new() };
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let unquoted = text.get(span.start..).is_some_and(|rest| rest.trim_start().starts_with('#'));
            let advice = if unquoted { "; put a colour in quotes, as in \"#f0b35a\"" } else { "" };
            file.error(span, format!("{}{advice}", error.message()))
        })?;
        file.table = table.into_inner();
        Ok(file)
    }

    fn error(&self, span: Range<usize>, message: String) -> ThemeError {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        ThemeError { line, message }
    }

    fn apply(&self, mut theme: Theme) -> Result<Theme, ThemeError> {
        for (key, value) in &self.table {
            set(&mut theme, key.get_ref(), value.get_ref()).map_err(|message| self.error(key.span(), message))?;
        }
        if let (false, Some(background)) = (self.table.contains_key("dark"), theme.background.rgb()) {
            theme.dark = luminance(background) < MID_LUMINANCE;
        }
        Ok(theme)
    }
}

fn set(theme: &mut Theme, key: &str, value: &DeValue) -> Result<(), String> {
    match key {
        "extends" => {}
        "name" => theme.name = value.as_str().ok_or("`name` must be text in quotes")?.to_owned(),
        "dark" => theme.dark = value.as_bool().ok_or("`dark` must be true or false, without quotes")?,
        _ => {
            let keys = theme.roles().map(|(role, _)| role).into_iter().chain(["name", "dark", "extends"]);
            let role = theme.roles().into_iter().find(|(role, _)| *role == key);
            let (_, slot) = role.ok_or_else(|| format!("unknown key {key:?}; {}", hint(key, keys)))?;
            *slot = paint(value).ok_or_else(|| {
                format!(
                    "`{key}` is not a colour; write \"#rrggbb\", a number from 0 to 255, \"default\", \
                     or a name such as \"red\" or \"bright-blue\""
                )
            })?;
        }
    }
    Ok(())
}

fn paint(value: &DeValue) -> Option<Paint> {
    if let Some(number) = value.as_integer() {
        return u8::from_str_radix(number.as_str(), number.radix()).ok().map(Paint::Indexed);
    }
    let text = value.as_str()?.trim().to_ascii_lowercase();
    if text.starts_with('#') {
        return Paint::from_hex(&text);
    }
    if text == "default" {
        return Some(Paint::Default);
    }
    let (name, first) = match text.strip_prefix("bright") {
        Some(rest) => (rest.trim_start_matches(['-', '_', ' ']), 8),
        None => (text.as_str(), 0),
    };
    let named = COLOUR_NAMES.iter().position(|known| *known == name).map(|index| first + index as u8);
    named.or_else(|| text.parse().ok()).map(Paint::Indexed)
}

fn hint<'a>(wrong: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let wrong = wrong.to_lowercase();
    let scored = known.clone().map(|name| (strsim::jaro_winkler(&wrong, name), name));
    match scored.max_by(|one, other| one.0.total_cmp(&other.0)) {
        Some((score, name)) if score >= SIMILAR => format!("did you mean `{name}`?"),
        _ => format!("use one of {}", known.collect::<Vec<_>>().join(", ")),
    }
}

/// The theme as a file that [`Theme::parse`] reads.
impl fmt::Display for Theme {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "dark = {}", self.dark)?;
        self.clone().roles().into_iter().try_for_each(|(role, paint)| match *paint {
            Paint::Default => write!(formatter, "\n{role} = \"default\""),
            Paint::Indexed(index) => write!(formatter, "\n{role} = {index}"),
            Paint::Rgb(red, green, blue) => write!(formatter, "\n{role} = \"#{red:02x}{green:02x}{blue:02x}\""),
        })
    }
}
