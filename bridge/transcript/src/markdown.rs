//! Markdown as events in which nothing is active: raw HTML is text, an image is a link, and links are sorted.

use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::entry::Citation;
use crate::highlight::Language;
use crate::text::Text;

pub enum Piece<'a> {
    Event(Event<'a>),
    Code(Option<&'static Language>, String),
    /// The events up to [`Piece::LinkEnd`] are its label.
    Link(Target, CowStr<'a>),
    LinkEnd,
    /// A link labelled with a number, in a report.
    Citation {
        source_id: Text,
        target: CowStr<'a>,
        valid: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Web,
    File,
    /// Any other scheme, such as `javascript:`, and fragments.
    Inert,
}

impl Target {
    pub fn of(address: &str) -> Self {
        let lower = address.to_ascii_lowercase();
        // `main.rs:12` is a file and a line.
        let before_line = lower.trim_end_matches(|it: char| it.is_ascii_digit() || it == ':');
        let has_scheme = before_line.split(['/', '#']).next().is_some_and(|start| start.contains(':'));
        match lower.as_str() {
            it if ["http://", "https://", "mailto:"].iter().any(|scheme| it.starts_with(scheme)) => Self::Web,
            it if it.starts_with("file:///") => Self::File,
            it if has_scheme || it.is_empty() || it.starts_with(['#', '\\']) || it.starts_with("//") => Self::Inert,
            _ => Self::File,
        }
    }
}

/// `citations` is `None` outside a report, where a numbered link is only a link.
pub fn parse<'a>(text: &'a str, citations: Option<&[Citation]>) -> Vec<Piece<'a>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut events = Parser::new_ext(text, options);
    let (mut pieces, mut links) = (Vec::new(), Vec::new());
    while let Some(event) = events.next() {
        let piece = match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let mut code = String::new();
                while let Some(Event::Text(part)) = events.next() {
                    code += &part;
                }
                let name = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',', ':']).next().unwrap_or_default(),
                    CodeBlockKind::Indented => "",
                };
                Piece::Code(if name.is_empty() { Language::detect(&code) } else { Language::named(name) }, code)
            }
            Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                links.push(pieces.len());
                Piece::Link(Target::Web, format!("mailto:{dest_url}").into())
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                links.push(pieces.len());
                Piece::Link(Target::of(&dest_url), dest_url)
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                links.push(pieces.len());
                pieces.push(Piece::Link(Target::of(&dest_url), dest_url));
                Piece::Event(Event::Text("Image: ".into()))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let start = links.pop().unwrap_or_default();
                let citation = citations.and_then(|citations| citation(&pieces[start..], citations));
                citation.inspect(|_| pieces.truncate(start)).unwrap_or(Piece::LinkEnd)
            }
            Event::Start(Tag::HtmlBlock) => Piece::Event(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Piece::Event(Event::End(TagEnd::Paragraph)),
            Event::Html(html) => {
                pieces.push(Piece::Event(Event::Text(html.trim_end().to_owned().into())));
                Piece::Event(Event::HardBreak)
            }
            Event::InlineHtml(html) => Piece::Event(Event::Text(html)),
            // People and models both mean a new line by a new line.
            Event::SoftBreak => Piece::Event(Event::HardBreak),
            event => Piece::Event(event),
        };
        pieces.push(piece);
    }
    pieces
}

fn citation<'a>(link: &[Piece<'a>], citations: &[Citation]) -> Option<Piece<'a>> {
    let [Piece::Link(_, target), label @ ..] = link else { return None };
    let text = |piece: &Piece| match piece {
        Piece::Event(Event::Text(text)) => Some(text.to_string()),
        _ => None,
    };
    let label: String = label.iter().map(text).collect::<Option<_>>()?;
    let number = label.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&label);
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then(|| {
        let valid = citations.iter().any(|it| it.valid && &*it.source_id == number && *it.target == **target);
        Piece::Citation { source_id: number.into(), target: target.clone(), valid }
    })
}

/// The number and target of each link labelled `3` or `[3]`.
pub fn numbered_links(text: &str) -> Vec<(Text, Text)> {
    let link = |piece| match piece {
        Piece::Citation { source_id, target, .. } => Some((source_id, Text::from(&*target))),
        _ => None,
    };
    parse(text, Some(&[])).into_iter().filter_map(link).collect()
}
