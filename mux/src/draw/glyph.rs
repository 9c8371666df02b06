//! What is special about drawing particular characters: widths that terminals disagree on, and ASCII stand-ins.

use unicode_width::UnicodeWidthChar;

pub(super) const REPLACEMENT: &str = "\u{fffd}";

/// Whether terminals disagree on the width of this character: emoji and the symbols that became emoji, which depend
/// on the terminal's Unicode version, and the few whose width was redefined.
#[inline]
pub(super) fn is_doubtful(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{600}'..='\u{605}'
            | '\u{17a4}'
            | '\u{17d8}'
            | '\u{231a}'..='\u{231b}'
            | '\u{23e9}'..='\u{23fa}'
            | '\u{25fd}'..='\u{25fe}'
            | '\u{2600}'..='\u{27bf}'
            | '\u{2b1b}'..='\u{2b55}'
            | '\u{2e3a}'..='\u{2e3b}'
            | '\u{4dc0}'..='\u{4dff}'
            | '\u{10000}'..='\u{1ffff}'
    )
}

/// The most columns that a terminal may give this grapheme, or `None` if all agree on `width`.
pub(super) fn widest(grapheme: &str, width: usize) -> Option<usize> {
    let by_character: usize = grapheme.chars().map(|character| character.width().unwrap_or(0)).sum();
    let by_script = |character| matches!(character, '\u{900}'..='\u{dff}' | '\u{fe0e}' | '\u{fe0f}' | '\u{200d}');
    let doubtful = by_character != width || grapheme.chars().any(|one| is_doubtful(one) || by_script(one));
    doubtful.then_some(by_character.max(2))
}

/// What stands for a character on a terminal without UTF-8.
pub(super) fn ascii(character: char) -> char {
    match character {
        ' '..='~' => character,
        tau_panes::graphics::PLACEHOLDER | '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{3000}' => ' ',
        '─' | '━' | '┄' | '┅' | '┈' | '┉' | '╌' | '╍' | '╴' | '╶' | '╸' | '╺' | '‐'..='―' | '−' => {
            '-'
        }
        '═' => '=',
        '│' | '┃' | '┆' | '┇' | '┊' | '┋' | '╎' | '╏' | '║' | '╵' | '╷' | '╹' | '╻' | '▌'..='▐' | '▕' => {
            '|'
        }
        '\u{2500}'..='\u{257f}' => '+',
        '░' | '·' | '…' | '⋯' => '.',
        '\u{2580}'..='\u{259f}' | '■' | '▰' => '#',
        '•' | '●' | '◆' | '★' | '◉' | '◐'..='◓' | '✢'..='❋' | '\u{2801}'..='\u{28ff}' => '*',
        '○' | '◇' | '◌' | '◦' | '□' => 'o',
        '→' | '▶' | '▸' | '›' | '»' | '❯' => '>',
        '←' | '◀' | '◂' | '‹' | '«' | '❮' => '<',
        '↑' | '▲' | '▴' => '^',
        '↓' | '▼' | '▾' | '✓' | '✔' => 'v',
        '×' | '✕'..='✘' => 'x',
        '⚠' => '!',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        'τ' => 't',
        _ => '?',
    }
}
