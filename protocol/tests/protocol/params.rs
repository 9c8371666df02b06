//! Reading params: spellings, nulls, and errors that name their cause.

use serde::de::DeserializeOwned;
use tau_protocol::methods::{surface, workspace};
use tau_protocol::wire::{self, Incoming};
use tau_protocol::{Direction, Placement, Size, SurfaceId, WorkspaceId};

fn read<P: DeserializeOwned>(params: &str) -> Result<P, String> {
    let line = format!(r#"{{"method":"m","params":{params}}}"#);
    let Incoming::Single(Ok(request)) = wire::parse(line.as_bytes()) else { panic!("not a request: {line}") };
    request.parse_params().map_err(|error| error.message)
}

#[test]
fn null_means_absent() {
    for params in ["null", "[]", r#"{"focus":null,"direction":null,"surface":null,"surface_id":null,"unknown":1}"#] {
        let split: surface::Split = read(params).unwrap();
        assert_eq!((split.focus, split.direction, split.surface_id), (true, Direction::Right, None));
    }
}

#[test]
fn tau_mux_spellings_are_accepted() {
    let rename: workspace::Rename = read(r#"{"workspace":"ws:2","title":"x"}"#).unwrap();
    assert_eq!((rename.workspace_id, rename.name.as_str()), (Some(WorkspaceId(2)), "x"));
    let split: surface::Split = read(r#"{"surface":"surface:3","direction":"vertical"}"#).unwrap();
    assert_eq!((split.surface_id, split.direction), (Some(SurfaceId(3)), Direction::Down));
}

#[test]
fn an_error_names_the_member_at_fault() {
    for (params, start) in [
        (r#"{"join":true,"lines":"many","scrollback":true}"#, "lines: invalid type"),
        (r#"{"ansi":true,"lines":-1}"#, "lines: invalid value"),
        (r#"{"ansi":1,"lines":1}"#, "ansi: invalid type"),
        (r#"{"surface_id":""}"#, r#"surface_id: "" is not a surface id"#),
        (r#"{"surface":"ws:1","zebra":1}"#, r#"surface: "ws:1" is not a surface id"#),
        (r#"["surface:1"]"#, "params must be an object"),
    ] {
        let error = read::<surface::ReadText>(params).unwrap_err();
        assert!(error.starts_with(start), "{params} gave: {error}");
    }
    assert!(read::<surface::Split>(r#"{"direction":"in"}"#).unwrap_err().starts_with("direction: "));
    assert_eq!(read::<surface::Focus>(r#"{"other":1}"#).unwrap_err(), "missing field `surface_id`");
}

#[test]
fn a_placement_is_one_word() {
    for (placement, word) in [(Placement::Background, "\"background\""), (Placement::Split(Direction::Up), "\"up\"")] {
        assert_eq!(serde_json::to_string(&placement).unwrap(), word);
        assert_eq!(serde_json::from_str::<Placement>(word).unwrap(), placement);
    }
}

#[test]
fn a_size_has_two_positive_numbers() {
    assert_eq!("80x24".parse(), Ok(Size { cols: 80, rows: 24 }));
    for text in ["80", "0x24", "80x", "80x24x1", "-1x4", "70000x1"] {
        assert!(text.parse::<Size>().is_err(), "{text}");
    }
}

#[test]
fn any_bytes_survive_send_text() {
    for bytes in [&b""[..], "é".as_bytes(), b"\xc3", b"\0\xff"] {
        let json = serde_json::to_string(&surface::SendText::from_bytes(bytes)).unwrap();
        assert_eq!(read::<surface::SendText>(&json).unwrap().bytes().unwrap(), bytes);
    }
}
