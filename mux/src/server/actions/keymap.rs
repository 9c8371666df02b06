//! Which key runs which action.

use tau_panes::input::Key;

use super::Action;

pub struct Keymap {
    pub prefix: Key,
    /// In the order of the tables, so that an action's first key is its usual one.
    prefixed: Vec<(Key, &'static Action)>,
    direct: Vec<(Key, &'static Action)>,
}

impl Default for Keymap {
    fn default() -> Self {
        let bind = |action: &'static Action| {
            action.keys.split_whitespace().map(move |name| (name.parse().expect("the tables name real keys"), action))
        };
        Self { prefix: Key::ctrl('b'), prefixed: Action::all().flat_map(bind).collect(), direct: Vec::new() }
    }
}

fn action_of(bindings: &[(Key, &'static Action)], key: Key) -> Option<&'static Action> {
    bindings.iter().find(|(bound, _)| *bound == key).map(|&(_, action)| action)
}

fn keys_of<'a>(bindings: &'a [(Key, &'static Action)], name: &'a str) -> impl Iterator<Item = Key> + 'a {
    bindings.iter().filter(move |(_, action)| action.name == name).map(|&(key, _)| key)
}

impl Keymap {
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

    /// Every way to run the action, in full.
    pub fn keys_for<'a>(&'a self, name: &'a str) -> impl Iterator<Item = String> + 'a {
        let prefixed = keys_of(&self.prefixed, name).map(|key| format!("{} {key}", self.prefix));
        prefixed.chain(keys_of(&self.direct, name).map(|key| key.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_two_actions_share_a_name_or_a_key() {
        let keymap = Keymap::default();
        assert_eq!(keymap.prefixed.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len(), keymap.prefixed.len());
        assert_eq!(Action::all().map(|action| action.name).collect::<BTreeSet<_>>().len(), Action::all().count());
    }
}
