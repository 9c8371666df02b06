//! A page's readable text: wrapped, scrolled, and with one link or control chosen.

use tau_protocol::methods::browser::PageSpan;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

#[derive(Default)]
pub struct Text {
    lines: Vec<Vec<PageSpan>>,
    pub rows: Vec<Vec<PageSpan>>,
    pub top: usize,
    /// The selector of the chosen link or control.
    pub chosen: Option<String>,
    /// The row of the last match.
    pub found: Option<usize>,
}

impl Text {
    pub fn set(&mut self, mut lines: Vec<Vec<PageSpan>>, cols: usize) {
        lines.iter_mut().flatten().for_each(|span| span.text = span.text.replace(char::is_control, " "));
        self.lines = lines;
        self.wrap(cols);
    }

    pub fn wrap(&mut self, cols: usize) {
        self.rows.clear();
        for line in &self.lines {
            let (mut row, mut used) = (Vec::<PageSpan>::new(), 0);
            for span in line {
                let mut is_begun = false;
                // A word that is longer than a row breaks anywhere.
                let pieces = span.text.split_inclusive(' ').flat_map(|word| match word.trim_end().width() > cols {
                    true => word.graphemes(true).collect(),
                    false => vec![word],
                });
                for piece in pieces {
                    if used > 0 && used + piece.trim_end().width() > cols {
                        self.rows.push(std::mem::take(&mut row));
                        (used, is_begun) = (0, false);
                    }
                    match row.last_mut().filter(|_| is_begun) {
                        Some(last) => last.text += piece,
                        None => row.push(PageSpan { text: piece.to_owned(), target: span.target.clone(), ..*span }),
                    }
                    (used, is_begun) = (used + piece.width(), true);
                }
            }
            self.rows.push(row);
        }
    }

    pub fn scroll(&mut self, by: isize, height: usize) {
        self.top = self.top.saturating_add_signed(by).min(self.rows.len().saturating_sub(height));
    }

    fn reveal(&mut self, row: usize, height: usize) {
        self.top = self.top.clamp((row + 1).saturating_sub(height.max(1)), row);
    }

    /// Chooses the next or the previous target. With none chosen on the screen, it starts from the top row.
    pub fn choose(&mut self, forward: bool, height: usize) {
        let rows = self.rows.iter().enumerate();
        let mut targets: Vec<(usize, &String)> =
            rows.flat_map(|(at, row)| row.iter().filter_map(move |span| Some((at, span.target.as_ref()?)))).collect();
        targets.dedup_by_key(|(_, target)| *target);
        let shown = self.top..self.top + height;
        let current = targets.iter().position(|(row, it)| Some(*it) == self.chosen.as_ref() && shown.contains(row));
        let next = match current {
            Some(at) if forward => at + 1,
            Some(at) => at + targets.len() - 1,
            None => targets.iter().position(|(row, _)| *row >= self.top).unwrap_or(0),
        };
        if let Some(&(row, target)) = targets.get(next % targets.len().max(1)) {
            self.chosen = Some(target.clone());
            self.reveal(row, height);
        }
    }

    pub fn chosen_span(&self) -> Option<&PageSpan> {
        self.rows.iter().flatten().find(|span| span.target.is_some() && span.target == self.chosen)
    }

    pub fn target_at(&self, col: usize, row: usize) -> Option<String> {
        let mut end = 0;
        let under = self.rows.get(self.top + row)?.iter().find(|span| {
            end += span.text.width();
            col < end
        });
        under?.target.clone()
    }

    pub fn find(&mut self, query: &str, height: usize) {
        let (query, start) = (query.to_lowercase(), self.found.map_or(self.top, |row| row + 1).min(self.rows.len()));
        let holds = |row: &usize| {
            self.rows[*row].iter().map(|span| span.text.to_lowercase()).collect::<String>().contains(&query)
        };
        self.found = (start..self.rows.len()).chain(0..start).find(holds).filter(|_| !query.is_empty());
        if let Some(row) = self.found {
            self.reveal(row, height);
        }
    }
}

#[test]
fn text_wraps_at_words_and_keeps_its_links() {
    let span = |text: &str, target: Option<&str>| PageSpan {
        text: text.to_owned(),
        target: target.map(str::to_owned),
        ..PageSpan::default()
    };
    let mut text = Text::default();
    text.set(vec![vec![span("a\x1bb ", None), span("long link", Some("1"))], vec![span("界界界界界", Some("2"))]], 8);
    let rows: Vec<String> = text.rows.iter().map(|row| row.iter().map(|span| &*span.text).collect()).collect();
    assert_eq!(rows, ["a b long ", "link", "界界界界", "界"]);
    assert_eq!((text.target_at(3, 0), text.target_at(0, 1)), (None, Some("1".to_owned())));
    text.choose(true, 2);
    text.choose(true, 2);
    assert_eq!((text.chosen.as_deref(), text.top), (Some("2"), 1));
}
