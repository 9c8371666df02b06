//! The screen: a title, the list or what covers it, and a line of hints.

use ratatui::buffer::Buffer;
use ratatui::text::Line;

use super::style::{self, ACCENT, BOLD, MUTED, PLAIN};
use super::viewer::{Prompt, Viewer};
use super::wrap::{Spans, span, spread};
use crate::present::{Heading, Tone};

pub const HEADER_LINES: usize = 2;
/// For the selection's bar, and at the right edge.
const MARGINS: (u16, u16) = (2, 1);

impl Viewer {
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let area = buffer.area;
        let width = area.width.saturating_sub(MARGINS.0 + MARGINS.1);
        let (room, height) = (usize::from(width), usize::from(area.height).saturating_sub(HEADER_LINES + 2));
        if room == 0 || height == 0 {
            return;
        }
        self.size = (room, height);
        self.list.resize(room, height);
        self.drawn.clear();
        let heading = Heading::of(&self.transcript);
        let (title, body) = match (&self.picker, &mut self.inspector) {
            (Some(picker), _) => (vec![span(picker.title, BOLD)], picker.visible(room, height)),
            (_, Some(inspector)) => (inspector.title(), inspector.visible(room, height)),
            _ => {
                let body;
                (self.drawn, body) = self.list.visible(self.transcript.entries()).into_iter().unzip();
                let parents = span(&"‹ ".repeat(self.parents.len()), ACCENT);
                (vec![parents, span(&heading.title, BOLD)], body)
            }
        };
        let state = style::tone(if heading.state == "running" { Tone::Good } else { Tone::Warning });
        let state = span(heading.state, if heading.state == "idle" { MUTED } else { state });
        let status = vec![state, span(&format!("  {}", heading.usage), MUTED)];

        let rule = Line::from(span(&"─".repeat(room), MUTED));
        let mut put = |y: usize, line: &Line| buffer.set_line(area.x + MARGINS.0, area.y + y as u16, line, width);
        put(0, &spread(title, if self.drawn.is_empty() { Spans::new() } else { status }, room));
        put(1, &rule);
        put(HEADER_LINES + height, &rule);
        if !heading.problems.is_empty() {
            put(1, &span(&format!("{} ", heading.problems), style::tone(Tone::Warning)).into());
        }
        put(HEADER_LINES + height + 1, &self.footer(room));
        for (y, line) in (HEADER_LINES..).zip(body) {
            put(y, &if let Some(search) = &self.search { search.mark(line) } else { line });
        }
        let selected = self.list.selected;
        let first_line = self.transcript.entries().get(selected).map_or(0, |entry| usize::from(entry.tool().is_none()));
        for (y, _) in (HEADER_LINES..).zip(&self.drawn).filter(|(_, at)| at.0 == selected && at.1 >= first_line) {
            buffer.set_string(area.x, area.y + y as u16, "▌", ACCENT);
        }
    }

    fn footer(&self, room: usize) -> Line<'static> {
        let typed = |label, text: &str| vec![span(label, ACCENT), span(text, PLAIN), span(" ", PLAIN.reversed())];
        let hints = |text: &str| vec![span(text, MUTED)];
        let (left, right): (Spans, &str) = match (&self.prompt, &self.notice, &self.picker, &self.inspector) {
            (Some(Prompt::Search(text)), ..) => (typed("/", text), ""),
            (Some(Prompt::Reset(_)), ..) => (vec![span("Reset to here? Later rows stay as a branch. y/n", BOLD)], ""),
            (_, Some((tone, notice)), ..) => (vec![span(notice, style::tone(*tone))], ""),
            (.., Some(picker), _) => (typed("Filter: ", &picker.filter), "Enter show · Esc back"),
            (.., Some(inspector)) => (hints(&inspector.hints()), ""),
            _ => (
                hints("? keys · q quit · Enter open · / search · y copy · b branches"),
                if self.list.is_following() { "" } else { "G end" },
            ),
        };
        spread(left, hints(right), room)
    }
}
