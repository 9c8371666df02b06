//! `/btw` without pi or tau.

mod forking;
mod importing;
mod kills;
mod merging;
mod world;

use tempfile::TempDir;
use world::Pi;

/// A main session with one exchange.
fn main_session() -> (Pi, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let main = Pi::new(folder.path());
    main.exchange("first", "one");
    (main, folder)
}
