//! The keys of copy mode: tmux's two tables, and a few that its users add.

use tau_panes::input::Key;
use tau_panes::scrollback::Way::{self, Back, Forward};
use tau_panes::scrollback::WordEdge::{NextEnd, NextLast, NextStart, PreviousStart};
use tau_panes::scrollback::{Motion, Unit};

use Command::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Move(Motion),
    /// To the first or the last line; with a count, to that line.
    End(Way),
    AskLine,
    Scroll(Way),
    Page(Way),
    HalfPage(Way),
    Centre,
    /// To the character that is typed next, or just short of it.
    JumpTo(Way),
    JumpBefore(Way),
    /// `Forward` is the way that the last one went, here and in `SearchAgain`.
    JumpAgain(Way),
    Search(Way),
    SearchAgain(Way),
    SearchName(Way),
    Prompt(Way),
    Paragraph(Way),
    SetMark,
    GoToMark,
    Select(Unit),
    /// Starts this kind of selection, or else switches between characters and a block.
    SelectOrToggle(Unit),
    SwapEnds,
    Deselect,
    /// Drops the selection, or else leaves.
    Dismiss,
    Yank,
    YankMore,
    YankRest,
    Edit,
    Refresh,
    Leave,
}

/// Key names, separated by spaces, and what they do.
type Table = &'static [(&'static str, Command)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    Vi,
    Emacs,
}

const BOTH: Table = &[
    ("Left", Move(Motion::Glyph(Back))),
    ("Right", Move(Motion::Glyph(Forward))),
    ("Up", Move(Motion::Row(Back))),
    ("Down", Move(Motion::Row(Forward))),
    ("Home", Move(Motion::LineStart)),
    ("C-Up", Scroll(Back)),
    ("C-Down", Scroll(Forward)),
    ("PageUp", Page(Back)),
    ("PageDown", Page(Forward)),
    ("f", JumpTo(Forward)),
    ("F", JumpTo(Back)),
    ("t", JumpBefore(Forward)),
    ("T", JumpBefore(Back)),
    (";", JumpAgain(Forward)),
    (",", JumpAgain(Back)),
    ("/", Search(Forward)),
    ("?", Search(Back)),
    ("n", SearchAgain(Forward)),
    ("N", SearchAgain(Back)),
    ("[", Prompt(Back)),
    ("]", Prompt(Forward)),
    ("X", SetMark),
    ("M-x", GoToMark),
    ("V", Select(Unit::Line)),
    ("o", SwapEnds),
    ("Enter y", Yank),
    ("M-e", Edit),
    ("r", Refresh),
    ("q C-c", Leave),
];

const VI: Table = &[
    ("h C-h BSpace", Move(Motion::Glyph(Back))),
    ("l", Move(Motion::Glyph(Forward))),
    ("k", Move(Motion::Row(Back))),
    ("j", Move(Motion::Row(Forward))),
    ("0", Move(Motion::LineStart)),
    ("^", Move(Motion::Indent)),
    ("$ End", Move(Motion::LastGlyph)),
    ("w", Move(Motion::Word(NextStart))),
    ("b", Move(Motion::Word(PreviousStart))),
    ("e", Move(Motion::Word(NextLast))),
    ("W", Move(Motion::Field(NextStart))),
    ("B", Move(Motion::Field(PreviousStart))),
    ("E", Move(Motion::Field(NextLast))),
    ("%", Move(Motion::Bracket)),
    ("H", Move(Motion::View(0))),
    ("M", Move(Motion::View(1))),
    ("L", Move(Motion::View(2))),
    ("g", End(Back)),
    ("G", End(Forward)),
    (":", AskLine),
    ("C-y K", Scroll(Back)),
    ("C-e J", Scroll(Forward)),
    ("C-b", Page(Back)),
    ("C-f", Page(Forward)),
    ("C-u", HalfPage(Back)),
    ("C-d", HalfPage(Forward)),
    ("z", Centre),
    ("#", SearchName(Back)),
    ("*", SearchName(Forward)),
    ("{", Paragraph(Back)),
    ("}", Paragraph(Forward)),
    ("Space", Select(Unit::Character)),
    ("v", SelectOrToggle(Unit::Character)),
    ("C-v", SelectOrToggle(Unit::Block)),
    ("Escape C-[", Dismiss),
    ("C-j", Yank),
    ("A", YankMore),
    ("D", YankRest),
];

const EMACS: Table = &[
    ("C-b", Move(Motion::Glyph(Back))),
    ("C-f", Move(Motion::Glyph(Forward))),
    ("C-p", Move(Motion::Row(Back))),
    ("C-n", Move(Motion::Row(Forward))),
    ("C-a", Move(Motion::LineStart)),
    ("M-m", Move(Motion::Indent)),
    ("C-e End", Move(Motion::LineEnd)),
    ("M-f", Move(Motion::Word(NextEnd))),
    ("M-b", Move(Motion::Word(PreviousStart))),
    ("C-M-f C-M-b", Move(Motion::Bracket)),
    ("M-R", Move(Motion::View(0))),
    ("M-r", Move(Motion::View(1))),
    ("M-<", End(Back)),
    ("M->", End(Forward)),
    ("g", AskLine),
    ("M-v", Page(Back)),
    ("C-v Space", Page(Forward)),
    ("M-Up", HalfPage(Back)),
    ("M-Down", HalfPage(Forward)),
    ("C-l", Centre),
    ("C-r", Search(Back)),
    ("C-s", Search(Forward)),
    ("M-{", Paragraph(Back)),
    ("M-}", Paragraph(Forward)),
    ("C-Space", Select(Unit::Between)),
    ("R", SelectOrToggle(Unit::Block)),
    ("C-g", Deselect),
    ("M-w C-w", Yank),
    ("C-k", YankRest),
    ("Escape C-[", Leave),
];

impl Keys {
    fn bindings(self) -> impl Iterator<Item = (Key, Command)> {
        let own = if self == Self::Vi { VI } else { EMACS };
        own.iter().chain(BOTH).flat_map(|&(names, command)| {
            names.split(' ').map(move |name| (name.parse().expect("the tables name real keys"), command))
        })
    }

    pub fn command(self, key: Key) -> Option<Command> {
        self.bindings().find(|(bound, _)| *bound == key).map(|(_, command)| command)
    }

    /// The digit of a count that this key types.
    pub fn digit(self, key: Key, has_begun: bool) -> Option<usize> {
        let is_key_of =
            |digit: &char| (key == Key::from(*digit) && (has_begun || self == Self::Vi)) || key == Key::alt(*digit);
        ('0'..='9').position(|digit| is_key_of(&digit)).filter(|&digit| has_begun || digit > 0)
    }

    /// How characters are selected.
    pub fn unit(self) -> Unit {
        if self == Self::Vi { Unit::Character } else { Unit::Between }
    }

    /// For the bar.
    pub fn hints(self) -> [(&'static str, &'static str); 5] {
        let (select, copy, search) = if self == Self::Vi { ("v", "y", "? /") } else { ("C-Space", "M-w", "C-r") };
        [("q", "leave"), (select, "select"), (copy, "copy"), (search, "search"), ("[ ]", "prompts")]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_key_is_bound_twice() {
        for keys in [Keys::Vi, Keys::Emacs] {
            assert_eq!(keys.bindings().map(|(key, _)| key).collect::<BTreeSet<_>>().len(), keys.bindings().count());
        }
    }
}
