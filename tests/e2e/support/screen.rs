//! A screen's text at one moment.

use std::fmt;

#[derive(Clone, PartialEq)]
pub struct Screen {
    /// Each trimmed on the right.
    pub lines: Vec<String>,
}

impl Screen {
    pub fn of_text(text: &str) -> Self {
        Self { lines: text.split('\n').map(|line| line.trim_end().to_owned()).collect() }
    }

    pub fn contains(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// The column and row, from 0, where the text first shows. A wide character counts as one column.
    pub fn find(&self, text: &str) -> Option<(usize, usize)> {
        let mut rows = self.lines.iter().enumerate();
        rows.find_map(|(row, line)| Some((line[..line.find(text)?].chars().count(), row)))
    }

    /// The last line that is not blank.
    pub fn last_line(&self) -> &str {
        self.lines.iter().rfind(|line| !line.is_empty()).map_or("", String::as_str)
    }
}

impl fmt::Debug for Screen {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| write!(formatter, "\n|{line}"))
    }
}
