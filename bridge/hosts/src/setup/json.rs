//! Editing JSON in place, so that the order, spacing and comments of the rest stay.

use std::path::PathBuf;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;
use tau_agent::{Result, anyhow, ensure};
use tau_protocol::surrogates;

use super::Plan;

/// Stands for the backslash of an escape that the parser refuses. Unicode keeps it for such use within a program.
const MASK: &str = "\u{fdd0}";

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Plan {
    /// Gives the settings as they were. A file with nothing left in it goes.
    pub(super) fn edit_json(
        &mut self,
        path: PathBuf,
        change: impl FnOnce(&CstObject, &mut Vec<String>) -> Result<()>,
    ) -> Result<Value> {
        let (mut settings, mut is_plain) = (Value::Null, true);
        self.edit(path.clone(), |text, changes| {
            let can_mask = !text.contains(MASK);
            let mask = |escape: &str| if can_mask { escape.replace('\\', MASK) } else { escape.to_owned() };
            let root = parse(&surrogates::replace_lone(text, mask))?;
            let object = root.object_value_or_create().ok_or_else(|| anyhow!("it does not hold an object"))?;
            settings = object.to_serde_value().unwrap_or_default();
            change(&object, changes)?;
            let after = root.to_string();
            is_plain = serde_json::from_str::<serde::de::IgnoredAny>(&after).is_ok();
            let after = if can_mask { after.replace(MASK, "\\") } else { after };
            Ok(if after.split_whitespace().collect::<String>() == "{}" { String::new() } else { after })
        })?;
        if !is_plain {
            let path = path.display();
            self.notes.push(format!("{path} has comments or trailing commas. The agent may ignore such a file."));
        }
        Ok(settings)
    }
}

pub fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &SYNTAX).map_err(|error| anyhow!("{error}"))
}

/// Of two members with one name, programs differ in which they read.
pub fn member(parent: &CstObject, name: &str) -> Result<Option<CstObjectProp>> {
    let mut named = parent.properties().into_iter().filter(|member| member.decoded_name().as_deref() == Some(name));
    let first = named.next();
    ensure!(named.next().is_none(), "{name:?} is there twice");
    Ok(first)
}

pub fn value(parent: &CstObject, name: &str) -> Option<Value> {
    parent.get(name)?.value()?.to_serde_value()
}

/// The member, made if it is absent or null.
pub fn object(parent: &CstObject, name: &str) -> Result<CstObject> {
    member(parent, name)?;
    ensure!(value(parent, name).is_none_or(|old| old.is_null() || old.is_object()), "{name:?} is not an object");
    Ok(parent.object_value_or_set(name))
}

/// The member, made if it is absent or null.
pub fn array(parent: &CstObject, name: &str) -> Result<CstArray> {
    member(parent, name)?;
    ensure!(value(parent, name).is_none_or(|old| old.is_null() || old.is_array()), "{name:?} is not a list");
    Ok(parent.array_value_or_set(name))
}

/// Says whether that changed anything.
pub fn set(parent: &CstObject, name: &str, wanted: &Value) -> Result<bool> {
    match member(parent, name)? {
        _ if value(parent, name).as_ref() == Some(wanted) => return Ok(false),
        Some(old) => old.set_value(input(wanted)),
        None => drop(parent.append(name, input(wanted))),
    }
    Ok(true)
}

/// A list that the user wrote on one line stays on one.
pub fn insert(list: &CstArray, index: Option<usize>, item: &Value) {
    let length = list.elements().len();
    if length == 0 || list.to_string().contains('\n') {
        list.insert(index.unwrap_or(length), input(item));
    } else if let Some(place) = list.insert(index.unwrap_or(length), "".into()).as_string_lit() {
        place.set_raw_value(item.to_string());
    }
}

/// Removes a member that holds nothing, not even a comment.
pub fn prune(parent: &CstObject, name: &str) {
    let is_bare = |held: CstNode| {
        held.children_exclude_trivia_and_tokens().is_empty() && !held.children().iter().any(CstNode::is_comment)
    };
    if let Some(member) = parent.get(name).filter(|member| member.value().is_some_and(is_bare)) {
        member.remove();
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
