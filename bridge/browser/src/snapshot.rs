//! The accessibility tree as indented text.

use std::collections::HashMap;
use std::fmt::Write;

use serde_json::Value;

use crate::{list, string};

/// Roles that only group or lay out. Their children take their place.
const SILENT: [&str; 7] = ["generic", "none", "RootWebArea", "LabelText", "MenuListPopup", "LineBreak", "ListMarker"];
const STATES: [&str; 8] = ["level", "checked", "pressed", "selected", "expanded", "disabled", "required", "focused"];
/// Indentation stops growing here, so that the text grows no faster than the tree.
const MAX_DEPTH: usize = 40;

/// `refer` gives the number of the reference to a DOM node.
pub fn render(nodes: &[Value], mut refer: impl FnMut(u64) -> u64) -> String {
    let by_id: HashMap<&str, &Value> = nodes.iter().map(|node| (string(&node["nodeId"]), node)).collect();
    let mut text = String::new();
    let mut stack: Vec<(&Value, usize, &str)> = nodes.first().map(|root| (root, 0, "")).into_iter().collect();
    while let Some((node, mut depth, mut said)) = stack.pop() {
        let (role, name) = (string(&node["role"]["value"]), string(&node["name"]["value"]).trim());
        let indent = "  ".repeat(depth.min(MAX_DEPTH));
        let property = |name: &str| {
            let found = list(&node["properties"]).iter().find(|property| property["name"] == name);
            found.map_or(&Value::Null, |property| &property["value"]["value"])
        };
        if role == "StaticText" {
            if node["ignored"] != true && !said.contains(name) {
                let _ = writeln!(text, "{indent}- text {name:?}");
            }
            continue;
        }
        if node["ignored"] != true && (!SILENT.contains(&role) || role == "generic" && *property("focusable") == true) {
            let _ = write!(text, "{indent}- {role}");
            if !name.is_empty() {
                let _ = write!(text, " {name:?}");
            }
            for state in STATES {
                let _ = match property(state).to_string().trim_matches('"') {
                    "null" | "false" => Ok(()),
                    "true" => write!(text, " [{state}]"),
                    value => write!(text, " [{state}={value}]"),
                };
            }
            let value = &node["value"]["value"];
            if !value.is_null() && value != "" {
                let _ = write!(text, " value={value}");
            }
            if let Some(id) = node["backendDOMNodeId"].as_u64() {
                let _ = write!(text, " @e{}", refer(id));
            }
            text.push('\n');
            (depth, said) = (depth + 1, value.as_str().unwrap_or(name));
        }
        let children = list(&node["childIds"]).iter().rev().filter_map(|id| by_id.get(string(id)));
        stack.extend(children.map(|child| (*child, depth, said)));
    }
    text.trim_end().to_owned()
}
