//! A pi session, through the reader, the projection, the exports and the viewer. Following it gives what opening does.

#![no_main]

use std::fs::{self, File};
use std::io::Write;

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use tau_transcript::library::Library;
use tau_transcript::pane::Viewer;
use tau_transcript::project::Catalog;
use tau_transcript::{Transcript, json, page};

/// None of these starts a program or opens another file.
const KEYS: &str = "gljl]lolrqjlGSlqpq/a\nb\n";

fn json_of(transcript: &Transcript) -> serde_json::Value {
    let mut text = Vec::new();
    json::write(transcript, &mut text).unwrap();
    serde_json::from_slice(&text).unwrap()
}

fn view(transcript: Transcript, area: Rect) {
    let mut viewer = Viewer::new(transcript, Library::default(), "/dev/null/no-server".into());
    for key in KEYS.chars() {
        let mut screen = Buffer::empty(area);
        viewer.draw(&mut screen);
        assert!(screen.content.iter().all(|cell| !cell.symbol().contains(char::is_control)));
        viewer.handle(&Event::Key(if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }.into()));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = std::env::temp_dir().join(format!("tau-fuzz-{}.jsonl", std::process::id()));
    let cut = bytes.iter().skip(bytes.len() / 2).position(|&byte| byte == b'\n').map_or(0, |at| bytes.len() / 2 + at);
    let mut file = File::create(&path).unwrap();
    file.write_all(&bytes[..cut]).unwrap();
    let followed = Transcript::open(&path, None, Catalog::default());
    file.write_all(&bytes[cut..]).unwrap();
    if let Ok(opened) = Transcript::open(&path, None, Catalog::default()) {
        let json = json_of(&opened);
        if let Ok(mut followed) = followed {
            followed.catch_up([]).unwrap();
            assert_eq!(json_of(&followed), json);
        }
        // The page and the viewer are slow, so each gets only some of the inputs.
        match bytes.len() % 4 {
            0 => page::export(&opened, std::io::sink()).unwrap(),
            1 => view(opened, Rect::new(0, 0, (bytes.len() / 4 % 40) as u16, (bytes.len() % 13) as u16)),
            _ => {}
        }
    }
    fs::remove_file(path).unwrap();
});
