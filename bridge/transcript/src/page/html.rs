//! Markdown as HTML in which the session's text is only ever text.

use pulldown_cmark::{CowStr, Event};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::markdown::{self, Piece, Target};
use crate::present::Markdown;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn link(target: Target, address: &str) -> String {
    let address = escaped(address);
    match target {
        Target::Web => format!(r#"<a href="{address}" title="{address}" target="_blank" rel="noopener noreferrer">"#),
        Target::File => format!(r#"<a data-file="{address}" title="{address}">"#),
        Target::Inert => format!(r#"<a title="{address}">"#),
    }
}

fn event(piece: Piece) -> Event {
    Event::InlineHtml(CowStr::from(match piece {
        Piece::Event(event) => return event,
        Piece::Code(language, code) => {
            let language = language.map_or("", |language| language.name());
            format!(r#"<pre class="code" data-language="{language}">{}</pre>"#, escaped(&code))
        }
        Piece::Link(target, address) => link(target, &address),
        Piece::LinkEnd => "</a>".to_owned(),
        Piece::Citation { source_id, valid: true, .. } => {
            format!(r#"<button class="citation" data-source="{source_id}">{source_id}</button>"#)
        }
        Piece::Citation { source_id, target, valid: false } => {
            format!(r#"<span class="unverified">{}[{source_id}?]</a></span>"#, link(Target::of(&target), &target))
        }
    }))
}

impl Serialize for Markdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut html = String::with_capacity(self.text.len() * 3 / 2);
        let pieces = markdown::parse(&self.text, self.citations.as_deref());
        pulldown_cmark::html::push_html(&mut html, pieces.into_iter().map(event));
        let mut block = serializer.serialize_struct("Markdown", 1)?;
        block.serialize_field("html", &html)?;
        block.end()
    }
}
