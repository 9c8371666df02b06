//! Model selections, coalesced to the net change between two messages.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::entries::{Entries, Origin};
use crate::entry::{Body, Model, System};
use crate::text::{Text, items};

/// The names of models.
#[derive(Clone, Debug, Default)]
pub struct Catalog(HashMap<Model, Text>);

impl Catalog {
    /// From `models.json` in pi's folder. Without one, names come from the session alone.
    pub fn load(agent_dir: &Path) -> Self {
        let text = std::fs::read_to_string(agent_dir.join("models.json")).unwrap_or_default();
        let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let mut names = HashMap::new();
        for (provider, settings) in file["providers"].as_object().into_iter().flatten() {
            for model in items(&settings["models"]) {
                let id = Text::from(&model["id"]);
                names.insert(Model { provider: provider.as_str().into(), id }, Text::from(&model["name"]));
            }
        }
        Self(names)
    }

    fn describe(&self, from: Option<&Model>, to: &Model) -> Text {
        let with_provider = from.is_some_and(|from| from.provider != to.provider);
        let name = |model: &Model| {
            let name = self.0.get(model).cloned().unwrap_or_default().or(model.id.clone());
            if with_provider { format!("{name} ({})", model.provider) } else { name.to_string() }
        };
        from.map_or_else(|| name(to), |from| format!("{} → {}", name(from), name(to))).into()
    }
}

#[derive(Default)]
pub struct Selections {
    catalog: Catalog,
    conversation_began: bool,
    /// The model at the last message, and the one selected now.
    settled: Option<Model>,
    selected: Option<Model>,
    /// The first selection since that message, and the divider if there is a net change.
    first: Option<Origin>,
    divider: Option<usize>,
}

impl Selections {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, ..Self::default() }
    }

    pub fn select(&mut self, entries: &mut Entries, origin: Origin, provider: Text, id: Text) {
        let to = Model { provider, id };
        self.selected = Some(to.clone());
        if !self.conversation_began {
            return;
        }
        let selection_id = origin.id.clone().unwrap_or_default();
        let first = self.first.get_or_insert(origin).clone();
        if self.selected == self.settled {
            return self.divider.take().into_iter().for_each(|divider| entries.remove(divider));
        }
        let text = self.catalog.describe(self.settled.as_ref(), &to);
        let body = Body::ModelChange { from: self.settled.clone(), to, selection_id, text };
        match self.divider {
            Some(divider) => entries.edit(divider).body = body,
            None => self.divider = Some(entries.push(first, body)),
        }
    }

    /// A message of the conversation ends the group.
    pub fn settle(&mut self) {
        self.conversation_began = true;
        (self.settled, self.first, self.divider) = (self.selected.clone(), None, None);
    }

    /// The prompt's `model` section has the name from pi's own catalog. It follows the selection.
    pub fn learn_name(&mut self, entries: &mut Entries, system: &System) {
        let named = || {
            let section = system.sections.iter().find(|section| &*section.name == "model")?;
            let (name, rest) = section.text.split_once("powered by the model ")?.1.split_once(" (id: ")?;
            let (id, rest) = rest.split_once(", provider: ")?;
            Some((Model { provider: rest.split_once(')')?.0.into(), id: id.into() }, name))
        };
        let Some((model, name)) = named() else { return };
        self.catalog.0.insert(model, name.into());
        if let Some(divider) = self.divider
            && let Body::ModelChange { from, to, text, .. } = &mut entries.edit(divider).body
        {
            *text = self.catalog.describe(from.as_ref(), to);
        }
    }
}
