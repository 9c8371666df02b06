//! A pill as rows: what its key asks for, its icon and its colour.

use tau_protocol::WorkspaceId;
use tau_protocol::methods::sidebar::Pill;
use tau_themes::Paint;

use super::row::INDENT;
use super::value::{self, Clock, Renderer, Shown};
use super::{Detail, Row, Rows, Target};
use crate::chrome::{Badge, Tone, text};

/// `[_]label[_renderer…][_ok|_warn|_err|_info]`, read from the right.
pub(super) struct Key<'a> {
    pub hidden: bool,
    pub label: String,
    /// The leftmost, with its name.
    renderer: Option<(&'a str, Renderer)>,
    pub tone: Option<Tone>,
}

impl<'a> Key<'a> {
    pub fn parse(key: &'a str) -> Self {
        let mut parts: Vec<&str> = key.split('_').filter(|part| !part.is_empty()).collect();
        let is_tone = |part: &str| matches!(part, "ok" | "warn" | "err" | "info");
        // The first part is always the label's.
        let mut take =
            |is_wanted: &dyn Fn(&str) -> bool| (parts.len() > 1).then(|| parts.pop_if(|last| is_wanted(last)))?;
        let tone = take(&is_tone).and_then(value::tone_of_word);
        let leftmost = std::iter::from_fn(|| take(&|part| value::renderer(part).is_some())).last();
        let renderer = leftmost.and_then(|name| Some((name, value::renderer(name)?)));
        Self { hidden: key.starts_with('_'), label: parts.join(" "), renderer, tone }
    }

    pub fn show(&self, value: &str, clock: Clock) -> Shown {
        let shown = self.renderer.and_then(|(_, render)| render(value, clock));
        let mut shown = shown.or_else(|| value::plain(value)).unwrap_or_default();
        shown.text = Row::detail(&shown.text, Tone::Plain).text;
        shown
    }

    fn is(&self, renderer: &str) -> bool {
        self.renderer.is_some_and(|(name, _)| name == renderer)
    }
}

/// Only glyphs that every terminal draws in one cell.
fn icon(name: Option<&str>) -> &str {
    match name.unwrap_or_default() {
        "bolt" | "zap" | "lightning" => "↯",
        "chart" | "graph" | "gauge" => "◔",
        "tool" | "wrench" | "hammer" | "gear" => "◈",
        "spinner" | "sync" | "refresh" => "↻",
        "check" | "ok" | "success" => "✓",
        "x" | "cross" | "error" => "✗",
        "warn" | "warning" | "alert" | "bell" => "!",
        "info" => "i",
        "clock" | "timer" | "hourglass" => "◷",
        "star" | "sparkles" => "★",
        "flag" => "⚑",
        "branch" | "git" => "⎇",
        "play" | "rocket" => "▶",
        "pause" => "‖",
        "terminal" => "$",
        "dot" | "circle" => "●",
        own if text::cells(own).count() == 1 && (1..=2).contains(&text::width(own)) => own,
        _ => "◦",
    }
}

impl Rows {
    /// A pane's pill stands under the pane's title if `is_nested`.
    pub fn pill(&mut self, workspace: WorkspaceId, pill: &Pill, is_nested: bool) {
        let key = Key::parse(&pill.key);
        if key.hidden {
            return;
        }
        let shown = key.show(&pill.value, self.clock);
        self.is_counting |= shown.counts;
        let color = pill.color.as_deref().or(key.is("color").then_some(&pill.value));
        let tone = color.and_then(value::tone_of_word).or(key.tone).or(shown.tone);
        let (ink, indent) = (tone.unwrap_or(Tone::Plain), if is_nested { 2 * INDENT } else { INDENT });
        let blank = Row {
            indent,
            paint: color.and_then(Paint::from_hex),
            target: Some(Target::Pill(workspace, pill.surface_id, pill.key.clone())),
            ..Row::default()
        };
        let glyph = icon(pill.icon.as_deref());
        let head = Row { text: key.label.clone(), tone: Tone::Muted, ..blank.clone() }
            .with_glyph(glyph, tone.unwrap_or(Tone::Accent));
        let room = self.width.saturating_sub(indent);
        let needed = [glyph, &key.label, &shown.text].map(|part| u32::from(text::width(part))).iter().sum::<u32>() + 2;
        let meter = shown.meter.map(|meter| (meter, tone.unwrap_or(Tone::Accent)));
        let right = Some(Badge::new(&*shown.text, ink));
        match meter {
            None if needed <= room.into() => self.rows.push(Row { right, ..head }),
            Some(_) if needed + 7 <= room.into() => self.rows.push(Row { right, meter, ..head }),
            Some(_) => self.rows.extend([Row { right, ..head }, Row { meter, indent: indent + 2, ..blank }]),
            None => {
                let limit = if self.detail == Detail::Whole || key.is("longtext") { 3 } else { 1 };
                let mut lines = text::wrap(&shown.text, room);
                // What is left goes in the last line, to be cut there.
                let rest = lines.split_off(lines.len().min(limit - 1)).concat();
                self.rows.push(head);
                let lines = lines.into_iter().chain(Some(rest).filter(|rest| !rest.is_empty()));
                self.rows.extend(lines.map(|text| Row { text, tone: ink, ..blank.clone() }));
            }
        }
    }

    /// The pill in a few words, for the bar.
    pub fn pill_badge(pill: &Pill, clock: Clock) -> Option<Badge> {
        let key = Some(Key::parse(&pill.key)).filter(|key| !key.hidden)?;
        // Nothing redraws the bar for a countdown.
        let shown = Some(key.show(&pill.value, clock)).filter(|shown| !shown.counts)?;
        let tone = pill.color.as_deref().and_then(value::tone_of_word).or(key.tone).or(shown.tone);
        Some(Badge::new(format!("{} {}", key.label, shown.text), tone.unwrap_or(Tone::Muted)))
    }
}
