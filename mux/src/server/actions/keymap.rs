//! Which key runs which action.

use std::collections::{BTreeMap, BTreeSet};

use tau_panes::input::{Key, KeyCode};
use tau_protocol::config::{FileError, Keys, TomlFile};

use super::Action;

/// What `alt = true` adds. It leaves alone the Alt keys that shells and agents need most: b, d, f, `.` and Enter.
const ALT_KEYS: &[(&str, &str)] = &[
    ("focus-left", "M-Left M-h"),
    ("focus-right", "M-Right M-l"),
    ("focus-up", "M-Up M-k"),
    ("focus-down", "M-Down M-j"),
    ("resize-left", "M-S-Left M-H"),
    ("resize-right", "M-S-Right M-L"),
    ("resize-up", "M-S-Up M-K"),
    ("resize-down", "M-S-Down M-J"),
    ("split-right", "M-n"),
    ("split-down", "M--"),
    ("zoom", "M-z"),
    ("close-pane", "M-x"),
    ("new-workspace", "M-t"),
    ("next-workspace", "M-}"),
    ("previous-workspace", "M-{"),
    ("choose-workspace", "M-w"),
    ("workspace-1", "M-1"),
    ("workspace-2", "M-2"),
    ("workspace-3", "M-3"),
    ("workspace-4", "M-4"),
    ("workspace-5", "M-5"),
    ("workspace-6", "M-6"),
    ("workspace-7", "M-7"),
    ("workspace-8", "M-8"),
    ("workspace-9", "M-9"),
    ("workspace-10", "M-0"),
    ("palette", "M-p"),
    ("show-keys", "M-?"),
];

/// An action's first key is its usual one: the user's own, else the first in its table.
type Bindings = Vec<(Key, &'static Action)>;

pub struct Keymap {
    pub prefix: Key,
    prefixed: Bindings,
    direct: Bindings,
}

fn bind(action: &'static Action, keys: &'static str) -> impl Iterator<Item = (Key, &'static Action)> {
    keys.split_whitespace().map(move |name| (name.parse().expect("the tables name real keys"), action))
}

impl Default for Keymap {
    fn default() -> Self {
        let prefixed = Action::all().flat_map(|action| bind(action, action.keys)).collect();
        Self { prefix: Key::ctrl('b'), prefixed, direct: Vec::new() }
    }
}

fn parse_key(name: &str) -> Result<Key, String> {
    name.parse().map_err(|_| format!("{name:?} is not a key; write one key, as in C-a, M-Left, F5 or Space"))
}

/// Lays the user's table over `bindings`. `objection` says what is wrong with binding a key there.
fn rebind(
    bindings: &mut Bindings,
    (file, title, table): (&TomlFile, &str, &BTreeMap<String, String>),
    objection: impl Fn(Key) -> Option<&'static str>,
) -> Result<(), FileError> {
    let mut seen = BTreeSet::new();
    for (name, action) in table.iter().rev() {
        let wrong = |message: String| file.error_at(&["keys", title, name], message);
        if Action::named(name).is_ok() {
            return Err(wrong(format!("the key comes first: {action:?} = {name:?}")));
        }
        let key = parse_key(name).map_err(wrong)?;
        if !seen.insert(key) {
            return Err(wrong(format!("{key} is bound twice, under two spellings")));
        }
        bindings.retain(|(bound, _)| *bound != key);
        match objection(key) {
            _ if action == "none" => {}
            Some(objection) => return Err(wrong(format!("{key} {objection}"))),
            None => bindings.insert(0, (key, Action::named(action).map_err(|error| wrong(error.message))?)),
        }
    }
    Ok(())
}

fn action_of(bindings: &[(Key, &'static Action)], key: Key) -> Option<&'static Action> {
    bindings.iter().find(|(bound, _)| *bound == key).map(|&(_, action)| action)
}

fn keys_of<'a>(bindings: &'a [(Key, &'static Action)], name: &'a str) -> impl Iterator<Item = Key> + 'a {
    bindings.iter().filter(move |(_, action)| action.name == name).map(|&(key, _)| key)
}

impl Keymap {
    pub fn with_alt_keys() -> Self {
        let named = |name| Action::named(name).expect("the preset names real actions");
        Self { direct: ALT_KEYS.iter().flat_map(|&(name, keys)| bind(named(name), keys)).collect(), ..Self::default() }
    }

    pub fn new(keys: &Keys, file: &TomlFile) -> Result<Self, FileError> {
        let prefix = parse_key(&keys.prefix).map_err(|message| file.error_at(&["keys", "prefix"], message))?;
        // tmux users do choose a backquote.
        if prefix.typed().is_some_and(|typed| typed.is_alphanumeric() || typed == ' ') {
            return Err(file.error_at(&["keys", "prefix"], format!("{prefix} could no longer be typed; add C- or M-")));
        }
        let Self { mut prefixed, mut direct, .. } = if keys.alt { Self::with_alt_keys() } else { Self::default() };
        prefixed.retain(|(key, _)| *key != prefix);
        direct.retain(|(key, _)| *key != prefix);
        rebind(&mut prefixed, (file, "prefixed", &keys.prefixed), |_| None)?;
        rebind(&mut direct, (file, "direct", &keys.direct), |key| match key.code {
            _ if key == prefix => Some("is the prefix already"),
            KeyCode::Char(_) if !key.modifiers.is_chord() => {
                Some("could no longer be typed; add C- or M-, or move it under [keys.prefixed]")
            }
            _ => None,
        })?;
        Ok(Self { prefix, prefixed, direct })
    }

    pub fn prefixed_keys<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Key> + 'a {
        keys_of(&self.prefixed, name)
    }

    pub fn direct_keys<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Key> + 'a {
        keys_of(&self.direct, name)
    }

    pub fn after_prefix(&self, key: Key) -> Option<&'static Action> {
        action_of(&self.prefixed, key)
    }

    pub fn without_prefix(&self, key: Key) -> Option<&'static Action> {
        action_of(&self.direct, key)
    }

    /// The action's usual key, as pressed after the prefix.
    pub fn key_after_prefix(&self, name: &str) -> Option<String> {
        keys_of(&self.prefixed, name).next().map(|key| key.to_string())
    }

    /// The action's usual keys, in full.
    pub fn usual_keys(&self, name: &str) -> Option<String> {
        self.keys_for(name).next()
    }

    /// Every way to run the action, in full.
    pub fn keys_for<'a>(&'a self, name: &'a str) -> impl Iterator<Item = String> + 'a {
        let prefixed = keys_of(&self.prefixed, name).map(|key| format!("{} {key}", self.prefix));
        prefixed.chain(keys_of(&self.direct, name).map(|key| key.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_actions_share_a_name_or_a_key() {
        let Keymap { prefixed, direct, .. } = Keymap::with_alt_keys();
        for bindings in [prefixed, direct] {
            assert_eq!(bindings.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len(), bindings.len());
        }
        assert_eq!(Action::all().map(|action| action.name).collect::<BTreeSet<_>>().len(), Action::all().count());
    }
}
