//! Previews of the files that a served page links to, as they are now.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::entry::Image;
use crate::present::{self, Block, Language, Row};
use crate::text::Text;

const MAX_BYTES: u64 = 4 << 20;

/// `main.rs:12:4` as `main.rs`.
fn without_line(mut link: &str) -> &str {
    while let Some((rest, _)) = link.rsplit_once(':').filter(|(_, line)| line.bytes().all(|it| it.is_ascii_digit())) {
        link = rest;
    }
    link
}

/// `link` is relative to `base`, and must lead to a file under `root` once every symbolic link is followed.
pub fn preview(root: &Path, base: &Path, link: &str) -> Result<Row, String> {
    let path = link.strip_prefix("file://").unwrap_or(link).split('#').next().unwrap_or_default();
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    // One answer for a file that is missing and one that is outside, so the page learns nothing of the outside.
    let refusal = || format!("{path} is not a file under {}", root.display());
    let real_root = root.canonicalize().ok().filter(|_| root.is_absolute()).ok_or_else(refusal)?;
    let file = [&*path, without_line(&path)]
        .into_iter()
        .filter_map(|path| root.join(base).join(path).canonicalize().ok())
        .find(|file| file.starts_with(&real_root) && file.is_file())
        .ok_or_else(refusal)?;
    let mut bytes = Vec::new();
    let read = File::open(&file).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("cannot read {path}: {error}"))? as u64 > MAX_BYTES {
        return Err(format!("{path} is larger than {} MiB", MAX_BYTES >> 20));
    }
    let name = file.strip_prefix(&real_root).unwrap_or(&file).to_string_lossy();
    let mut row =
        Row { key: "file".into(), title: Text::from(&*name), detail: "as it is now".into(), ..Row::default() };
    match file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
        kind @ ("png" | "jpg" | "jpeg" | "gif" | "webp") => {
            let mime_type = format!("image/{}", kind.replace("jpg", "jpeg")).into();
            row.blocks.push(Block::Image(Image { mime_type, data: BASE64_STANDARD.encode(bytes).into() }));
        }
        _ if bytes.contains(&0) => return Err(format!("{path} is not text")),
        _ => {
            row.copy = Text::from(&*String::from_utf8_lossy(&bytes));
            let language = Language::of_path(&name);
            row.blocks.push(Block::Code { text: row.copy.clone(), language, first_line: Some(1) });
            row.tabs = present::file_tabs(&name, &row.copy, &row.blocks);
        }
    }
    Ok(row)
}
