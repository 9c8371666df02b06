//! A structured reply, asked for field by field. The engine judges the whole.

use anyhow::Result;
use serde_json::{Map, Value};
use tau_protocol::methods::question::{AskUser, Choice, Kind};

/// The most that a question can offer.
const MAX_CHOICES: usize = 100;

type Ask<'a> = dyn FnMut(AskUser) -> Result<String> + 'a;

pub fn fill(name: &str, schema: &Value, ask: &mut Ask) -> Result<Value> {
    if let Some(only) = schema.get("const") {
        return Ok(only.clone());
    }
    if let Some(properties) = schema["properties"].as_object() {
        return fill_object(name, schema, properties, ask);
    }
    let title = schema["description"].as_str().map_or(name.to_owned(), |about| format!("{name}: {about}"));
    let default = schema.get("default");
    let booleans = [Value::Bool(true), Value::Bool(false)];
    let listed =
        schema["enum"].as_array().map(Vec::as_slice).filter(|values| (1..=MAX_CHOICES).contains(&values.len()));
    if let Some(values) = listed.or((schema["type"] == "boolean").then_some(&booleans[..])) {
        let choices = values.iter().map(|value| Choice::new(value.to_string(), plain(value))).collect();
        let default = default.filter(|default| values.contains(default)).map(Value::to_string);
        return Ok(serde_json::from_str(&ask(AskUser {
            kind: Kind::Choice,
            title,
            choices,
            default,
            ..AskUser::default()
        })?)?);
    }
    let is_text = schema["type"] == "string";
    let hint = match schema["type"].as_str() {
        Some("string") => "",
        Some("number" | "integer") => " (a number)",
        Some("array") => " (a list in JSON, such as [\"a\", \"b\"])",
        _ => " (text or JSON)",
    };
    let default = default.map(plain).filter(|default| default.len() <= 1000);
    let typed = ask(AskUser { kind: Kind::Text, title: title + hint, default, ..AskUser::default() })?;
    Ok(serde_json::from_str(&typed).ok().filter(|_| !is_text).unwrap_or(Value::String(typed)))
}

fn fill_object(name: &str, schema: &Value, properties: &Map<String, Value>, ask: &mut Ask) -> Result<Value> {
    let required = Vec::from_iter(schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str));
    let optional = properties.keys().map(String::as_str).filter(|field| !required.contains(field));
    let mut object = Map::new();
    for field in required.iter().copied().chain(optional) {
        let label = format!("{name} › {field}");
        if !required.contains(&field) {
            let (title, default) = (format!("{label} is optional. Fill it in?"), Some("no".to_owned()));
            if ask(AskUser { kind: Kind::Yesno, title, default, ..AskUser::default() })? == "no" {
                continue;
            }
        }
        object.insert(field.to_owned(), fill(&label, &schema["properties"][field], ask)?);
    }
    Ok(object.into())
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_field_is_asked_for_in_its_own_way() {
        let schema = json!({"required": ["note", "count", "where", "kind", "tags"], "properties": {
            "note": {"type": "string"}, "count": {"type": "integer"}, "kind": {"const": "ship"},
            "tags": {"type": "array"},
            "where": {"required": ["zone", "now"],
                "properties": {"zone": {"enum": ["eu", 2]}, "now": {"type": "boolean"}}},
            "extra": {"type": "string"},
        }});
        let mut answers = ["42", "42", "\"eu\"", "false", "[\"a\"]", "no"].into_iter();
        let mut ask = |question: AskUser| {
            let answer = answers.next().unwrap();
            question.check().and(question.check_answer(answer)).unwrap();
            Ok(answer.to_owned())
        };
        let filled = fill("SHIP", &schema, &mut ask).unwrap();
        let place = json!({"zone": "eu", "now": false});
        assert_eq!(filled, json!({"note": "42", "count": 42, "where": place, "kind": "ship", "tags": ["a"]}));
    }
}
