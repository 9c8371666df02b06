//! The transcript as a page: rows as JSON, and a script that draws them. [`serve`] keeps the same page up to date.

mod files;
mod html;
pub mod serve;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::highlight::LANGUAGES;
use crate::json::write_inert;
use crate::present::{self, Block, Heading, INLINE_LINES, Row};
use crate::text::Text;
use crate::{Transcript, parallel};

const MODULES: [&str; 3] =
    [include_str!("../../page/blocks.js"), include_str!("../../page/inspector.js"), include_str!("../../page/rows.js")];
const STYLE: &str = include_str!("../../page/page.css");
const BODY: &str = include_str!("../../page/body.html");

#[derive(Serialize)]
struct PageRow<'a> {
    index: usize,
    #[serde(flatten)]
    row: &'a Row,
    copy: Copy<'a>,
}

/// Most of a session is tool output, which the page should not hold twice.
#[derive(Serialize)]
#[serde(untagged)]
enum Copy<'a> {
    OfBlock(usize),
    Text(&'a Text),
}

impl<'a> PageRow<'a> {
    fn new(index: usize, row: &'a Row) -> Self {
        let same = |block: &Block| matches!(block, Block::Code { text, .. } if *text == row.copy);
        Self { index, row, copy: row.blocks.iter().position(same).map_or(Copy::Text(&row.copy), Copy::OfBlock) }
    }
}

/// One line of JSON that brings the page up to date, given the entries that have changed.
fn write_update(transcript: &Transcript, changed: &[usize], output: &mut impl Write) -> io::Result<()> {
    let entries = transcript.entries();
    output.write_all(b"{\"heading\":")?;
    write_inert(&mut *output, &Heading::of(transcript))?;
    output.write_all(b",\"research\":")?;
    write_inert(&mut *output, &present::research(transcript).as_ref().map(|row| PageRow::new(0, row)))?;
    write!(output, ",\"length\":{},\"rows\":[", entries.len())?;
    let rows = |indices: &[usize]| {
        let mut json = Vec::new();
        for &index in indices {
            json.extend((index != changed[0]).then_some(b','));
            write_inert(&mut json, &PageRow::new(index, &Row::of(entries, index)))?;
        }
        io::Result::Ok(json)
    };
    parallel::in_parts(changed, rows, |json| output.write_all(&json?))?;
    output.write_all(b"]}")
}

/// Without a transcript, the page asks its server for one.
fn write_page(transcript: Option<&Transcript>, output: &mut impl Write) -> io::Result<()> {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let connect = if transcript.is_some() { "'none'" } else { "'self'" };
    let grammars: Value = LANGUAGES.iter().map(|language| (language.name(), json!(language.grammar()))).collect();
    write!(
        output,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; \
         style-src 'unsafe-inline'; script-src 'sha256-{hash}'; connect-src {connect}; base-uri 'none'; \
         form-action 'none'\">\n<style>\n{STYLE}</style>\n{BODY}<script type=\"application/json\" id=\"data\">"
    )?;
    write!(output, "{{\"inlineLines\":{INLINE_LINES},\"grammars\":")?;
    write_inert(&mut *output, &grammars)?;
    if let Some(transcript) = transcript {
        output.write_all(b",\"update\":")?;
        write_update(transcript, &(0..transcript.entries().len()).collect::<Vec<_>>(), output)?;
    }
    write!(output, "}}</script>\n<script type=\"module\">{script}</script>\n</html>\n")?;
    output.flush()
}

/// One file that needs nothing else, and whose policy forbids every request.
pub fn export(transcript: &Transcript, mut output: impl Write) -> io::Result<()> {
    write_page(Some(transcript), &mut output)
}
