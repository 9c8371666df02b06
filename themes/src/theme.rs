//! A theme: the colour of each role in the chrome, and the themes that are built in.

use crate::Paint;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Theme {
    pub name: String,
    pub dark: bool,
    /// Behind the sidebar and the bars.
    pub background: Paint,
    /// Behind dialogs.
    pub panel: Paint,
    /// Behind the chosen row, and selected text.
    pub selection: Paint,
    pub text: Paint,
    /// Text of second rank.
    pub muted: Paint,
    /// Hints and ornaments. Not for use on `selection`.
    pub faint: Paint,
    pub border: Paint,
    /// The focus.
    pub accent: Paint,
    /// Text on `accent`.
    pub on_accent: Paint,
    /// A second accent, for what must stand apart from both the focus and the states.
    pub secondary: Paint,
    pub ok: Paint,
    pub warn: Paint,
    pub error: Paint,
    pub info: Paint,
}

macro_rules! palettes {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../palettes/", $name, ".toml")))),*] };
}

const PALETTES: &[(&str, &str)] = palettes! {
    "tau" "tau-light" "terminal" "graphite" "obsidian" "catppuccin-mocha" "tokyo-night" "dracula" "nord"
    "rose-pine" "gruvbox" "solarized" "synthwave" "everforest"
};

impl Theme {
    /// The built-in themes, the default first.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        PALETTES.iter().map(|(name, _)| *name)
    }

    /// Parses that one palette, and no other.
    pub fn builtin(name: &str) -> Option<Self> {
        let (_, text) = PALETTES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self::parse_complete(text).expect("built-in palettes are valid"))
    }

    /// The terminal's default colour in every role.
    pub(crate) fn colourless(name: &str, dark: bool) -> Self {
        let none = Paint::Default;
        Self {
            name: name.to_owned(),
            dark,
            background: none,
            panel: none,
            selection: none,
            text: none,
            muted: none,
            faint: none,
            border: none,
            accent: none,
            on_accent: none,
            secondary: none,
            ok: none,
            warn: none,
            error: none,
            info: none,
        }
    }

    /// Every colour, by its key in a theme file.
    pub(crate) fn roles(&mut self) -> [(&'static str, &mut Paint); 14] {
        [
            ("background", &mut self.background),
            ("panel", &mut self.panel),
            ("selection", &mut self.selection),
            ("text", &mut self.text),
            ("muted", &mut self.muted),
            ("faint", &mut self.faint),
            ("border", &mut self.border),
            ("accent", &mut self.accent),
            ("on_accent", &mut self.on_accent),
            ("secondary", &mut self.secondary),
            ("ok", &mut self.ok),
            ("warn", &mut self.warn),
            ("error", &mut self.error),
            ("info", &mut self.info),
        ]
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self::builtin("tau").expect("the default theme is built in")
    }
}
