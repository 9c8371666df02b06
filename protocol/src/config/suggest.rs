//! What the writer of a wrong name or value probably meant.

use serde_json::Value;

/// Jaro-Winkler similarity below which a suggestion would be a guess.
const SIMILAR: f64 = 0.8;
/// A longer list of choices is no help in one line.
const MOST_LISTED: usize = 16;

/// "; did you mean `x`?" for the nearest of `known`, else a list of them if that is short, else nothing.
pub fn suggest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let (wrong, known) = (wrong.to_lowercase(), Vec::from_iter(known));
    let scored = known.iter().map(|name| (strsim::jaro_winkler(&wrong, name), name));
    match scored.max_by(|one, other| one.0.total_cmp(&other.0)) {
        Some((score, name)) if score >= SIMILAR => format!("; did you mean `{name}`?"),
        Some(_) if known.len() <= MOST_LISTED => format!("; use one of {}", known.join(", ")),
        _ => String::new(),
    }
}

/// Rewords the parser's `message` about `line` for the person who wrote it.
pub(super) fn explain(message: &str, line: &str, schema: &Value) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let key = line.split_once('=').map_or(line, |(key, _)| key).trim();
    if message.starts_with("unknown field") {
        let wrong = quoted.next().unwrap_or_default();
        let advice = match home_of(wrong, schema) {
            Some(home) => format!("; it belongs {home}"),
            None => suggest(wrong, quoted),
        };
        return format!("unknown setting `{wrong}`{advice}");
    }
    if message.starts_with("unknown variant") {
        let wrong = quoted.next().unwrap_or_default();
        return format!("`{key}` cannot be {wrong:?}{}", suggest(wrong, quoted));
    }
    // This is all that the parser says of a choice that is not given as text.
    if message.starts_with("wanted string or table") {
        let choices = choices_of(key.rsplit('.').next().unwrap_or(key), schema);
        let listed = choices.map_or(String::new(), |choices| format!(": one of {choices}"));
        return format!("`{key}` must be text in quotes{listed}");
    }
    // The parser takes a bare word for whichever of true, false, nan and inf starts with its letter.
    if ["invalid float", "invalid boolean", "string values must be quoted"].iter().any(|it| message.starts_with(it)) {
        return format!("the value of `{key}` is not a number, true or false; put text in \"straight quotes\"");
    }
    let Some((found, wanted)) = message.strip_prefix("invalid ").and_then(|rest| rest.rsplit_once(", expected "))
    else {
        return message.to_owned();
    };
    let found = found.split_once(": ").map_or(found, |(_, found)| found);
    let wanted = match wanted {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" | "u64" | "usize" => "a whole number of 0 or more, without quotes",
        "f32" | "f64" => "a number, without quotes",
        "a boolean" => "true or false, without quotes",
        "a string" | "path string" => "text in quotes",
        "a sequence" if key.starts_with('[') => return format!("write [{key}], with two brackets"),
        "a sequence" => "a list in [brackets]",
        _ if wanted.starts_with("struct ") && !key.starts_with('[') => {
            let keys = schema["properties"][key]["properties"].as_object().into_iter().flatten();
            let keys: Vec<_> = keys.map(|(name, _)| name.as_str()).collect();
            let listed = if keys.is_empty() { String::new() } else { format!(", and under it {}", keys.join(", ")) };
            return format!("`{key}` is a section: write [{key}]{listed}");
        }
        _ => wanted,
    };
    format!("`{key}` must be {wanted}; found {found}")
}

/// The values that a setting of this name can have, if the schema lists them.
fn choices_of(name: &str, schema: &Value) -> Option<String> {
    let own = schema["properties"].get(name).and_then(|setting| {
        let cases = ["oneOf", "anyOf"].iter().filter_map(|key| setting[key].as_array()).flatten().chain([setting]);
        let values = cases.flat_map(|case| case["enum"].as_array().into_iter().flatten().chain(case.get("const")));
        values.filter(|value| value.is_string()).map(Value::to_string).reduce(|all, value| format!("{all}, {value}"))
    });
    own.or_else(|| schema.as_object()?.values().find_map(|inner| choices_of(name, inner)))
}

/// Where a setting of this name goes, if there is only one.
fn home_of(name: &str, schema: &Value) -> Option<String> {
    let top = schema["properties"].as_object()?;
    let sections = top.iter().filter(|(_, section)| section["properties"].get(name).is_some());
    let mut homes: Vec<_> = sections.map(|(section, _)| format!("under [{section}]")).collect();
    match top.get(name) {
        Some(section) if section.get("properties").is_some() => {
            homes.push(format!("in a section of its own, [{name}]"))
        }
        Some(_) => homes.push("at the top, before any section".to_owned()),
        None => {}
    }
    homes.pop().filter(|_| homes.is_empty())
}
