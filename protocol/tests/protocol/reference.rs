//! Derives docs/methods.md from the schema, and checks that the file is current.

use std::collections::BTreeSet;
use std::{env, fs};

use serde_json::Value;
use tau_protocol::schema;

const INTRODUCTION: &str = "# Methods

Every method on tau's socket. [protocol.md](protocol.md) has the framing, the errors and the rules for targets. A name
that ends in `?` is optional. *Repeatable* methods change nothing, so a client may send them again after a lost connection.

This page is derived from `protocol/src/methods/`: `TAU_UPDATE=1 cargo test -p tau-protocol` rewrites it.
";

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    list(&schema["anyOf"]).iter().chain(list(&schema["oneOf"]))
}

fn type_name(schema: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/")) {
        return format!("[{name}](#{})", name.to_lowercase());
    }
    let mut choices: Vec<String> = alternatives(schema).map(type_name).collect();
    choices.extend(list(&schema["enum"]).iter().chain(schema.get("const")).map(|value| format!("`{value}`")));
    if choices.is_empty() {
        let types = list(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Value::as_str);
        choices.extend(types.map(|name| match name {
            "array" => format!("list of {}", type_name(&schema["items"])),
            "object" if schema["additionalProperties"].is_object() => {
                format!("map of {}", type_name(&schema["additionalProperties"]))
            }
            other => other.to_owned(),
        }));
    }
    if choices.is_empty() { "any".to_owned() } else { choices.join(" or ") }
}

struct Member {
    name: String,
    kind: String,
    notes: String,
}

fn members(schema: &Value) -> Vec<Member> {
    let member = |(name, property): (&String, &Value)| {
        let required = list(&schema["required"]).iter().any(|required| required == name);
        let kind = type_name(property);
        let mut notes = description(property);
        if property["default"] == true || property["default"].is_string() {
            notes += &format!(" By default `{}`.", property["default"]);
        }
        Member {
            name: format!("`{name}{}`", if required { "" } else { "?" }),
            kind: if required { kind } else { kind.replace(" or null", "") },
            notes: notes.trim().to_owned(),
        }
    };
    schema["properties"].as_object().into_iter().flatten().map(member).collect()
}

fn member_table(schema: &Value) -> Option<String> {
    let rows =
        members(schema).into_iter().map(|Member { name, kind, notes }| format!("\n| {name} | {kind} | {notes} |"));
    let rows: String = rows.collect();
    (!rows.is_empty()).then(|| format!("| Member | Type | Notes |\n|---|---|---|{rows}"))
}

fn variant_table(schema: &Value) -> Option<String> {
    let row = |variant: &Value| {
        let members: Vec<String> = members(variant).iter().map(|it| format!("{}: {}", it.name, it.kind)).collect();
        let shape = if members.is_empty() { type_name(variant) } else { members.join(", ") };
        format!("\n| {shape} | {} |", description(variant))
    };
    let rows: String = alternatives(schema).map(row).collect();
    (!rows.is_empty()).then(|| format!("| One of | Notes |\n|---|---|{rows}"))
}

fn page() -> String {
    let document = schema::document();
    let mut blocks = vec![INTRODUCTION.trim_end().to_owned()];
    for method in list(&document["methods"]) {
        blocks.push(format!("## {}", method["name"].as_str().unwrap()));
        blocks.push(description(&method["params"]));
        blocks.extend(member_table(&method["params"]));
        let repeatable = if method["read_only"] == true { " Repeatable." } else { "" };
        blocks.push(format!("Result: {}.{repeatable}", type_name(&method["result"])));
    }
    blocks.push("## Types".to_owned());
    for (name, schema) in document["$defs"].as_object().unwrap() {
        blocks.push(format!("### {name}"));
        blocks.push(description(schema));
        let table = member_table(schema).or_else(|| variant_table(schema));
        blocks.push(table.unwrap_or_else(|| format!("Value: {}.", type_name(schema))));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

#[test]
fn the_reference_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/methods.md");
    if env::var_os("TAU_UPDATE").is_some() {
        fs::write(path, page()).unwrap();
    }
    let current = fs::read_to_string(path).unwrap() == page();
    assert!(current, "docs/methods.md is out of date: run `TAU_UPDATE=1 cargo test -p tau-protocol`");
}

#[test]
fn every_method_has_a_name_of_its_own_and_a_description() {
    let mut names = BTreeSet::new();
    for method in list(&schema::document()["methods"]) {
        assert!(names.insert(method["name"].to_string()), "{} is declared twice", method["name"]);
        assert_ne!(description(&method["params"]), "", "{} has no doc comment", method["name"]);
    }
}
