//! Key names, as the events that a keyboard would send.

use serde_json::{Value, json};
use tau_protocol::RpcError;
use tau_service::Result;

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

/// The page's name for a key, another name, and its virtual key code.
const NAMED: [(&str, &str, u8); 18] = [
    ("Backspace", "bspace", 8),
    ("Tab", "\t", 9),
    ("Enter", "return", 13),
    ("Shift", "shift", 16),
    ("Control", "ctrl", 17),
    ("Alt", "option", 18),
    ("Escape", "esc", 27),
    ("PageUp", "pgup", 33),
    ("PageDown", "pgdn", 34),
    ("End", "end", 35),
    ("Home", "home", 36),
    ("ArrowLeft", "left", 37),
    ("ArrowUp", "up", 38),
    ("ArrowRight", "right", 39),
    ("ArrowDown", "down", 40),
    ("Insert", "ins", 45),
    ("Delete", "del", 46),
    ("Meta", "cmd", 91),
];

fn named(name: &str) -> Option<(&'static str, u8)> {
    let found = NAMED.iter().find(|(key, other, _)| name.eq_ignore_ascii_case(key) || name.eq_ignore_ascii_case(other));
    found.map(|&(key, _, number)| (key, number))
}

/// The params of `Input.dispatchKeyEvent` for a key going down, and up.
pub fn events(chord: &str) -> Result<[Value; 2]> {
    let unknown = || RpcError::invalid_params(format!("{chord:?} is not a key, such as a, Enter or Control+ArrowLeft"));
    let (mut name, mut modifiers) = (chord, 0);
    while let Some((modifier, rest)) = name.split_once('+').filter(|(modifier, _)| !modifier.is_empty()) {
        modifiers |= match named(modifier).ok_or_else(unknown)?.0 {
            "Alt" => ALT,
            "Control" => CONTROL,
            "Meta" => META,
            "Shift" => SHIFT,
            _ => return Err(unknown()),
        };
        name = rest;
    }
    let name = match name {
        "\n" | "\r" => "Enter",
        _ if name.eq_ignore_ascii_case("space") => " ",
        _ => name,
    };
    let function = name.strip_prefix(['f', 'F']).and_then(|digits| digits.parse::<u8>().ok());
    let (key, code, number, text) = match (named(name), function, name.parse::<char>()) {
        (Some((key, number)), ..) => {
            (key.to_owned(), key.to_owned(), number, (key == "Enter").then(|| "\r".to_owned()))
        }
        (_, Some(n @ 1..=12), _) => (format!("F{n}"), format!("F{n}"), 111 + n, None),
        (.., Ok(character)) => {
            let upper = character.to_ascii_uppercase();
            let (code, number) = match upper {
                'A'..='Z' => (format!("Key{upper}"), upper as u8),
                '0'..='9' => (format!("Digit{upper}"), upper as u8),
                ' ' => ("Space".to_owned(), b' '),
                _ => (String::new(), 0),
            };
            let key = if modifiers & SHIFT == 0 { character } else { upper }.to_string();
            (key.clone(), code, number, Some(key))
        }
        _ => return Err(unknown()),
    };
    let up =
        json!({"type": "keyUp", "key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers});
    let mut down = up.clone();
    down["type"] = "rawKeyDown".into();
    if let Some(text) = text.filter(|_| modifiers & !SHIFT == 0) {
        (down["type"], down["text"]) = ("keyDown".into(), text.into());
    }
    Ok([down, up])
}

#[test]
fn only_a_plain_key_types_text() {
    let down = |chord| events(chord).map(|[down, _]| (down["modifiers"].clone(), down["text"].clone()));
    assert_eq!(down("+"), Ok((json!(0), json!("+"))));
    assert_eq!(down("shift+a"), Ok((json!(8), json!("A"))));
    assert_eq!(down("Ctrl++"), Ok((json!(2), Value::Null)));
    assert_eq!(down("return"), Ok((json!(0), json!("\r"))));
    assert!(down("Entr").is_err() && down("Tab+a").is_err() && down("").is_err());
}
