//! A structured reply, asked for field by field in one dialog. Each field is checked, and the engine judges the whole.

use anyhow::Result;
use serde_json::{Map, Value};
use tau_agent::text::one_line;
use tau_protocol::methods::question::{AskUser, Choice, Kind};

/// The most that a question can offer.
const MAX_CHOICES: usize = 100;
const MAX_DEFAULT_BYTES: usize = 4096;
const SHOWN_CHARS: usize = 4000;

type Ask<'a> = dyn FnMut(AskUser) -> Result<String> + 'a;

/// `before` is what the user gave the last time, which is offered again.
pub fn fill(name: &str, schema: &Value, before: Option<&Value>, ask: &mut Ask) -> Result<Value> {
    if let Some(only) = schema.get("const").or((schema["type"] == "null").then_some(&Value::Null)) {
        return Ok(only.clone());
    }
    let default = before.or(schema.get("default"));
    if let Some(properties) = schema["properties"].as_object() {
        return fill_object(name, schema, properties, default, ask);
    }
    let title = schema["description"].as_str().map_or(name.to_owned(), |about| format!("{name}: {about}"));
    if let Some(shapes) = few(&schema["anyOf"]).or(few(&schema["oneOf"])) {
        let shape = &shapes[choose(title, shapes.iter().map(describe), None, ask)?];
        return fill(name, shape, default.filter(|default| !default.is_null()), ask);
    }
    let booleans = [Value::Bool(true), Value::Bool(false)];
    if let Some(values) = few(&schema["enum"]).or((schema["type"] == "boolean").then_some(&booleans[..])) {
        let first = values.iter().position(|value| Some(value) == default);
        return Ok(values[choose(title, values.iter().map(plain), first, ask)?].clone());
    }
    let title = if schema["type"] == "string" { title } else { format!("{title} ({})", describe(schema)) };
    let (mut default, mut body) = (default.map(plain), None);
    loop {
        default = default.filter(|default| default.len() <= MAX_DEFAULT_BYTES);
        let typed = ask(AskUser { body, default, ..field(Kind::Text, title.clone()) })?;
        match read(schema, &typed) {
            Ok(value) => return Ok(value),
            Err(need) => (default, body) = (Some(typed), Some(format!("That does not fit: it must be {need}."))),
        }
    }
}

/// Shows the whole reply, and says whether to send it.
pub fn confirm(event: &str, reply: &Value, ask: &mut Ask) -> Result<bool> {
    let body = Some(format!("{reply:#}").chars().take(SHOWN_CHARS).collect());
    let choices = vec![Choice::new("send", "Send"), Choice::new("change", "Change it")];
    let title = format!("Answer {event} with this?");
    Ok(ask(AskUser { kind: Kind::Choice, title, body, choices, ..AskUser::default() })? == "send")
}

fn field(kind: Kind, title: String) -> AskUser {
    AskUser { kind, title, continues: true, ..AskUser::default() }
}

fn few(list: &Value) -> Option<&[Value]> {
    list.as_array().map(Vec::as_slice).filter(|items| (1..=MAX_CHOICES).contains(&items.len()))
}

fn choose(title: String, labels: impl Iterator<Item = String>, first: Option<usize>, ask: &mut Ask) -> Result<usize> {
    let choices = labels.enumerate().map(|(index, label)| Choice::new(index.to_string(), one_line(&label, 200)));
    let default = first.map(|index| index.to_string());
    Ok(ask(AskUser { choices: choices.collect(), default, ..field(Kind::Choice, title) })?.parse()?)
}

fn fill_object(
    name: &str,
    schema: &Value,
    properties: &Map<String, Value>,
    before: Option<&Value>,
    ask: &mut Ask,
) -> Result<Value> {
    let required = Vec::from_iter(schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str));
    let optional = properties.keys().map(String::as_str).filter(|key| !required.contains(key));
    let mut object = Map::new();
    for key in required.iter().copied().chain(optional) {
        let (label, before) = (format!("{name} › {key}"), before.and_then(|before| before.get(key)));
        if !required.contains(&key) {
            let default = Some(if before.is_some() { "yes" } else { "no" }.to_owned());
            if ask(AskUser { default, ..field(Kind::Yesno, format!("{label} is optional. Fill it in?")) })? == "no" {
                continue;
            }
        }
        object.insert(key.to_owned(), fill(&label, &schema["properties"][key], before, ask)?);
    }
    Ok(object.into())
}

fn describe(schema: &Value) -> String {
    if let Some(only) = schema.get("const") {
        return plain(only);
    }
    if let Some(properties) = schema["properties"].as_object() {
        let named = properties.iter().map(|(key, field)| match field.get("const") {
            Some(only) => format!("{key}: {}", plain(only)),
            None => key.clone(),
        });
        return Vec::from_iter(named).join(", ");
    }
    let words = match schema["type"].as_str() {
        Some("string") => "text",
        Some("number") => "a number",
        Some("integer") => "a whole number",
        Some("boolean") => "true or false",
        Some("null") => "nothing",
        Some("array") if schema["items"]["type"] == "string" => "a list, with commas or in JSON",
        Some("array") => "a list in JSON",
        Some("object") => "an object in JSON",
        _ => "text or JSON",
    };
    words.to_owned()
}

/// The value that was typed, or what it must be.
fn read(schema: &Value, typed: &str) -> Result<Value, String> {
    let json = serde_json::from_str::<Value>(typed).ok();
    let is_words = schema["items"]["type"] == "string" && !typed.trim_start().starts_with('[');
    let value = match schema["type"].as_str() {
        // A question takes no empty answer.
        Some("string") => Some(if typed == "\"\"" { "" } else { typed }.into()),
        Some("number") => json.filter(Value::is_number),
        Some("integer") => json.filter(|number| number.as_f64().is_some_and(|number| number.fract() == 0.0)),
        Some("array") if is_words => Some(typed.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()),
        Some("array") => json.filter(Value::is_array),
        Some("object") => json.filter(Value::is_object),
        _ => json.or(Some(typed.into())),
    };
    let value = value.ok_or_else(|| describe(schema))?;
    let (size, least, most, unit) = match &value {
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength", " characters long"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items long"),
        Value::Number(number) => (number.as_f64().unwrap_or_default(), "minimum", "maximum", ""),
        _ => return Ok(value),
    };
    match (schema[least].as_f64().filter(|&least| size < least), schema[most].as_f64().filter(|&most| size > most)) {
        (Some(1.0), _) if !value.is_number() => Err("filled in".to_owned()),
        (Some(least), _) => Err(format!("at least {least}{unit}")),
        (_, Some(most)) => Err(format!("at most {most}{unit}")),
        _ => Ok(value),
    }
}

fn plain(value: &Value) -> String {
    value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), Into::into)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The reply, and the questions that it took. An empty answer stands for Enter.
    fn filled(schema: &Value, before: Option<&Value>, answers: &[&str]) -> (Value, Vec<AskUser>) {
        let mut asked = Vec::new();
        let mut ask = |question: AskUser| {
            let typed = Some(answers[asked.len()].to_owned()).filter(|typed| !typed.is_empty());
            let answer = typed.or(question.default.clone()).unwrap();
            question.check().and(question.check_answer(&answer)).unwrap();
            asked.push(question);
            Ok(answer)
        };
        (fill("SHIP", schema, before, &mut ask).unwrap(), asked)
    }

    #[test]
    fn each_field_is_asked_for_in_its_own_way_and_offered_again() {
        let schema = json!({"required": ["note", "count", "where", "kind", "tags", "why"], "properties": {
            "note": {"type": "string"}, "count": {"type": "integer"}, "kind": {"const": "ship"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "where": {"required": ["zone", "now"],
                "properties": {"zone": {"enum": ["eu", 2]}, "now": {"type": "boolean"}}},
            "why": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "extra": {"type": "string"},
        }});
        let (reply, _) = filled(&schema, None, &["42", "42", "0", "1", "a, b", "0", "7", "no"]);
        let place = json!({"zone": "eu", "now": false});
        let whole = json!({"note": "42", "count": 42, "where": place, "kind": "ship", "tags": ["a", "b"], "why": "7"});
        assert_eq!(reply, whole);
        assert_eq!(filled(&schema, Some(&reply), &["", "", "", "", "", "0", "", ""]).0, whole);
    }

    #[test]
    fn a_field_that_does_not_fit_is_asked_for_again_with_the_reason() {
        let (reply, asked) = filled(&json!({"type": "integer", "maximum": 5}), None, &["many", "2.5", "6", "5"]);
        let needs = Vec::from_iter(asked.iter().filter_map(|question| question.body.as_ref()?.split_once("must be ")));
        assert_eq!(
            Vec::from_iter(needs.iter().map(|need| need.1)),
            ["a whole number.", "a whole number.", "at most 5."]
        );
        assert_eq!(reply, 5);
        assert_eq!(filled(&json!({"type": "string", "minLength": 2}), None, &["é", "ok"]).0, "ok");
    }
}
