//! A project's `package.json` and `Cargo.toml`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;
use tau_protocol::methods::process::Manifest;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// Only a regular file: opening a pipe would block the worker.
pub fn read_small(path: &Path) -> Option<String> {
    let file = File::open(path.is_file().then_some(path)?).ok()?;
    Some(io::read_to_string(file.take(MAX_FILE_BYTES)).ok()?.trim_start_matches('\u{feff}').to_owned())
}

pub fn package_json(cwd: &Path) -> Option<Manifest> {
    nearest(cwd, "package.json", |text| serde_json::from_str(text).ok())
}

pub fn cargo_toml(cwd: &Path) -> Option<Manifest> {
    nearest(cwd, "Cargo.toml", |text| toml::from_str::<Value>(text).ok().map(|table| table["package"].clone()))
}

fn nearest(cwd: &Path, name: &str, parse: impl Fn(&str) -> Option<Value>) -> Option<Manifest> {
    let (directory, text) =
        cwd.ancestors().find_map(|directory| Some((directory, read_small(&directory.join(name))?)))?;
    let members = parse(&text)?;
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let scripts = members["scripts"].as_object().into_iter().flatten();
    Some(Manifest {
        path: directory.join(name).display().to_string(),
        directory: directory.display().to_string(),
        name: text(&members["name"]),
        version: text(&members["version"]),
        description: text(&members["description"]),
        scripts: scripts.filter_map(|(name, command)| Some((name.clone(), text(command)?))).collect(),
    })
}
