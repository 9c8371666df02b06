//! The keys as they are shown: in the help, after a pause, and in the manual.

use tau_panes::input::{Key, KeyCode};

use super::{Action, GROUPS, Group, Keymap};
use crate::chrome::KeyHint;
use crate::chrome::dialog::{KeyGroup, KeyHelp};
use crate::chrome::text;

/// Actions that share one row, and its label.
const FAMILIES: [(&str, &str); 7] = [
    ("focus-left focus-right focus-up focus-down", "Go to the pane there"),
    ("resize-left resize-right resize-up resize-down", "Move the border"),
    ("resize-left-5 resize-right-5 resize-up-5 resize-down-5", "Move the border by 5"),
    ("swap-previous swap-next", "Swap with a neighbour"),
    ("next-workspace previous-workspace", "Next, previous workspace"),
    (
        "layout-even-horizontal layout-even-vertical layout-main-horizontal layout-main-vertical layout-tiled",
        "Preset layouts",
    ),
    (
        "workspace-1 workspace-2 workspace-3 workspace-4 workspace-5 workspace-6 workspace-7 workspace-8 \
         workspace-9 workspace-10",
        "Workspace by number",
    ),
];
/// A small terminal's panel has room for about this many rows, so they come first.
const EVERYDAY: &str = "split-right split-down focus-left zoom close-pane copy-mode new-workspace next-workspace \
                        workspace-1 choose-workspace rename-workspace palette toggle-sidebar detach show-keys";
/// Keys that take more cells than this keep a row each.
const FOLDED_KEY_COLS: u16 = 12;

/// One row for each action that has a key, or for each family. A row comes with the name of its first action.
fn rows<'a>(
    actions: impl Iterator<Item = &'a Action>,
    key_of: impl Fn(&str) -> Option<Key>,
) -> impl Iterator<Item = (&'static str, KeyHint)> {
    actions.filter_map(move |action| {
        let key = key_of(action.name)?;
        let family = FAMILIES.iter().find(|(names, _)| names.split(' ').any(|name| name == action.name));
        let folded = family.and_then(|&(names, label)| {
            let keys: Vec<Key> = names.split(' ').filter_map(&key_of).collect();
            let is_whole = keys.len() == names.split(' ').count();
            Some((keys[0] == key, KeyHint::new(fold(&keys).filter(|_| is_whole)?, label)))
        });
        let (is_first, hint) = folded.unwrap_or_else(|| (true, KeyHint::new(key.to_string(), action.summary)));
        is_first.then_some((action.name, hint))
    })
}

/// Several keys in the room of one, such as `Ctrl+Arrows` and `Alt+1-5`.
fn fold(keys: &[Key]) -> Option<String> {
    let modifiers = Some(keys[0].modifiers).filter(|first| keys.iter().all(|key| key.modifiers == *first))?;
    let held = Key { code: KeyCode::Up, modifiers }.to_string();
    let held = held.trim_end_matches("Up");
    let names: Vec<String> = keys.iter().map(|key| key.to_string().split_off(held.len())).collect();
    let joined = match names.concat().as_str() {
        "LeftRightUpDown" => "Arrows".to_owned(),
        "1234567890" => "0-9".to_owned(),
        digits if digits.len() > 2 && "123456789".starts_with(digits) => format!("1-{}", digits.len()),
        _ => names.join(" "),
    };
    (text::width(&joined) <= FOLDED_KEY_COLS).then(|| format!("{held}{joined}"))
}

impl Keymap {
    pub fn help(&self) -> KeyHelp {
        let prefixed = GROUPS.iter().map(|group| {
            (group.title, Vec::from_iter(rows(group.actions.iter(), |name| self.prefixed_keys(name).next())))
        });
        let direct = Vec::from_iter(rows(Action::all(), |name| self.direct_keys(name).next()));
        let groups = prefixed.chain([("Without the prefix", direct)]).filter(|(_, rows)| !rows.is_empty());
        self.titled(groups)
    }

    /// What a pause after the prefix shows.
    pub fn panel(&self) -> KeyHelp {
        let mut rows = Vec::from_iter(rows(Action::all(), |name| self.prefixed_keys(name).next()));
        rows.sort_by_key(|(name, _)| EVERYDAY.split(' ').position(|first| first == *name).unwrap_or(usize::MAX));
        self.titled([("", rows)].into_iter())
    }

    fn titled<'a>(&self, groups: impl Iterator<Item = (&'a str, Vec<(&'a str, KeyHint)>)>) -> KeyHelp {
        let groups = groups.map(|(title, rows)| KeyGroup {
            title: title.to_owned(),
            keys: rows.into_iter().map(|(_, hint)| hint).collect(),
        });
        KeyHelp::new(format!("Keys after {}", self.prefix), groups.collect())
    }

    /// The one line that a first start shows.
    pub fn greeting(&self) -> String {
        let uses = [("split-right", "splits"), ("palette", "finds"), ("detach", "detaches")];
        let uses = uses.iter().filter_map(|(name, verb)| Some(format!("{} {verb}", self.key_after_prefix(name)?)));
        format!("{} then {}", self.prefix, Vec::from_iter(uses).join(", "))
    }
}

/// Every action with its default keys, as Markdown tables.
pub fn reference() -> String {
    let keymap = Keymap::with_alt_keys();
    let cell = |keys: &mut dyn Iterator<Item = Key>| {
        Vec::from_iter(keys.map(|key| format!("`{}`", key.to_string().replace('|', "\\|")))).join(" ")
    };
    let mut text = String::new();
    for Group { title, actions } in GROUPS {
        text +=
            &format!("\n### {title}\n\n| Action | Does | After the prefix | With `alt = true` |\n|---|---|---|---|\n");
        for Action { name, summary, .. } in *actions {
            let (prefixed, direct) = (cell(&mut keymap.prefixed_keys(name)), cell(&mut keymap.direct_keys(name)));
            text += &format!("| `{name}` | {summary} | {prefixed} | {direct} |\n");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(keys: &str) -> Option<String> {
        fold(&Vec::from_iter(keys.split(' ').map(|key| key.parse().unwrap())))
    }

    #[test]
    fn keys_fold_when_they_share_their_modifiers() {
        assert_eq!(folded("C-Left C-Right C-Up C-Down").unwrap(), "Ctrl+Arrows");
        assert_eq!(folded("M-1 M-2 M-3 M-4 M-5").unwrap(), "Alt+1-5");
        assert_eq!(folded("h l k j").unwrap(), "h l k j");
        assert_eq!(folded("C-Left Right"), None);
        assert_eq!(folded("Home End PageUp PageDown"), None);
    }

    #[test]
    fn families_name_real_actions() {
        for name in FAMILIES.iter().flat_map(|(names, _)| names.split(' ')) {
            assert!(Action::named(name).is_ok(), "{name}");
        }
    }
}
