//! Drawing the pane. Whatever came from the page passes through [`fit`], so that it stays text.

use std::fmt::Write;

use tau_protocol::methods::browser::PageSpan;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::text::Text;
use super::{Prompt, Viewer};

/// Back, forward and reload, three columns each.
pub const BUTTONS: &str = " ←  →  ↻ ";
/// The most that one message takes of the console.
const ENTRY_ROWS: usize = 3;
/// The kitty graphics protocol's limit on a piece of an image.
const CHUNK_BYTES: usize = 4096;

/// As much of `text` as fits in `cols`, with no control characters.
pub fn fit(text: &str, cols: usize) -> String {
    let mut used = 0;
    let shown = text.graphemes(true).map(|it| if it.contains(char::is_control) { " " } else { it });
    shown
        .take_while(|grapheme| {
            used += grapheme.width();
            used <= cols
        })
        .collect()
}

impl Viewer {
    pub(super) fn error_label(&self) -> String {
        let errors = self.view.page.errors;
        format!(" {errors} error{} ", if errors == 1 { "" } else { "s" })
    }

    /// Also gives the cursor's column, during a prompt.
    fn bar(&self) -> (String, Option<usize>) {
        let (page, errors) = (&self.view.page, self.error_label());
        let room = self.cols.saturating_sub(BUTTONS.width() + errors.width() + 1);
        let (text, style) = match &self.prompt {
            Some((prompt, typed)) => {
                let end = fit(&typed.graphemes(true).rev().collect::<String>(), room.saturating_sub(7));
                let (label, end) = (if *prompt == Prompt::Find { "Find: " } else { "" }, end.graphemes(true).rev());
                (format!("{label}{}", end.collect::<String>()), if self.is_selected { "0;4" } else { "0" })
            }
            None => (format!("{}{}", if page.loading { "… " } else { "" }, page.url), "7"),
        };
        let text = fit(&text, room);
        let (gap, alarm) = (" ".repeat(room.saturating_sub(text.width())), if page.errors > 0 { ";1;31" } else { "" });
        let cursor = self.prompt.as_ref().map(|_| BUTTONS.width() + 1 + text.width());
        (format!("\x1b[7m{BUTTONS}\x1b[{style}m {text}\x1b[24m{gap}\x1b[7{alarm}m{errors}"), cursor)
    }

    fn text_row(&self, index: usize) -> String {
        let (mut row, mut room) = (String::new(), self.cols);
        for PageSpan { text, bold, target, .. } in self.text.rows.get(index).into_iter().flatten() {
            let is_marked = target.is_some() && *target == self.text.chosen || self.text.found == Some(index);
            let styles = [(*bold, ";1"), (target.is_some(), ";4;34"), (is_marked, ";7")];
            let (style, text) = (styles.map(|(on, style)| if on { style } else { "" }).concat(), fit(text, room));
            room = room.saturating_sub(text.width());
            let _ = write!(row, "\x1b[0{style}m{text}");
        }
        row
    }

    fn console(&self) -> Vec<String> {
        let (entries, height) = (self.view.console.as_deref().unwrap_or_default(), self.console_rows());
        let mut rows = vec![format!("\x1b[2m{}", fit(&format!("─ Console {}", "─".repeat(self.cols)), self.cols))];
        let room = height.saturating_sub(1);
        let mut newest_first = Vec::new();
        for entry in entries.iter().rev().take(room) {
            let colour = match &*entry.level {
                "error" => 31,
                "warn" => 33,
                _ => 39,
            };
            let text = format!("{}  {}", entry.text.lines().next().unwrap_or_default(), entry.source);
            let mut wrapped = Text::default();
            wrapped.set(vec![vec![PageSpan { text, ..PageSpan::default() }]], self.cols);
            let shown = wrapped.rows.iter().take(ENTRY_ROWS.min(room)).flatten().rev();
            newest_first.extend(shown.map(|span| format!("\x1b[{colour}m{}", fit(&span.text, self.cols))));
        }
        rows.extend(newest_first.into_iter().take(room).rev());
        rows.resize(height, String::new());
        rows
    }

    fn hints(&self) -> String {
        let hints = match () {
            () if !self.notice.is_empty() => return format!("\x1b[33m{}", fit(&self.notice, self.cols)),
            () if self.prompt.is_some() => "Enter go  Esc cancel",
            () if self.viewport.is_some() => "^L address  ^T text  ^E console  ^Q close  ^R reload  Alt+← back",
            () if self.is_typing => "Keys go to the page.  Esc stop  Tab next",
            () => "^L address  Tab links  ^E console  ^Q close  ^R reload  Alt+← back",
        };
        let ends = hints.match_indices("  ").map(|(end, _)| end).chain([hints.len()]);
        let whole = ends.map(|end| &hints[..end]).take_while(|whole| whole.width() <= self.cols).last();
        format!("\x1b[2m{}", whole.unwrap_or_default())
    }

    pub(super) fn draw(&mut self) {
        self.text.scroll(0, self.page_rows());
        let (bar, cursor) = self.bar();
        let mut rows = vec![bar];
        rows.extend((0..self.page_rows()).map(|row| match self.view.page.crashed {
            true if row == 0 => fit("The page has crashed. ^R reloads it.", self.cols),
            false if self.viewport.is_none() => self.text_row(self.text.top + row),
            _ => String::new(),
        }));
        rows.extend(self.console());
        rows.push(self.hints());
        self.output += "\x1b[?2026h\x1b[?25l";
        for (index, row) in rows.iter().enumerate().filter(|(index, row)| self.drawn.get(*index) != Some(*row)) {
            let _ = write!(self.output, "\x1b[{}H\x1b[2K{row}\x1b[m", index + 1);
        }
        if let Some(col) = cursor {
            let _ = write!(self.output, "\x1b[1;{}H\x1b[?25h", col + 1);
        }
        self.output += "\x1b[?2026l";
        self.drawn = rows;
    }

    pub(super) fn draw_picture(&mut self, png: &str) {
        let mut keys = format!("a=T,f=100,i=1,p=1,q=2,C=1,c={},r={},", self.cols, self.page_rows());
        self.output += "\x1b[?2026h\x1b[2H";
        let mut rest = png;
        while let Some((chunk, after)) = rest.split_at_checked(rest.len().min(CHUNK_BYTES)).filter(|_| !rest.is_empty())
        {
            let _ = write!(self.output, "\x1b_G{keys}m={};{chunk}\x1b\\", u8::from(!after.is_empty()));
            (keys, rest) = (String::new(), after);
        }
    }

    pub(super) fn remove_picture(&mut self) {
        self.output += "\x1b_Ga=d,d=I,i=1,q=2\x1b\\";
    }
}
