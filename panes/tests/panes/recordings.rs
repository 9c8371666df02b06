//! What real programs wrote gives the screen that other terminals agree on.

use std::fs;
use std::path::PathBuf;

use tau_panes::ReadOptions;

use crate::term::term;

#[test]
#[ignore = "second tier: needs $TAU_SAMPLES"]
fn every_recording_gives_its_screen() {
    let samples = PathBuf::from(std::env::var_os("TAU_SAMPLES").expect("TAU_SAMPLES names the samples folder"));
    let files = fs::read_dir(samples.join("recordings")).unwrap().map(|entry| entry.unwrap().path());
    let recordings: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "bytes")).collect();
    assert!(!recordings.is_empty());
    for path in recordings {
        let (cols, rows) = path.to_str().unwrap().rsplit('.').nth(1).unwrap().split_once('x').unwrap();
        let expected = fs::read_to_string(path.with_extension("txt")).unwrap();
        for piece in [1, 4096] {
            let mut term = term(cols.parse().unwrap(), rows.parse().unwrap());
            fs::read(&path).unwrap().chunks(piece).for_each(|bytes| term.0.feed(bytes));
            assert_eq!(term.read_text(ReadOptions::default()), expected.trim_end(), "{}", path.display());
        }
    }
}
