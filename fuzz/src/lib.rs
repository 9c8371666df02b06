//! What the targets that drive a terminal share: a script of output and events, and every way to read the result.

use tau_panes::history::{BlockStore, History, HistoryLimits, LineId};
use tau_panes::scrollback::{Motion, Pattern, Seek, Unit, Viewer, Way, WordEdge};
use tau_panes::{Host, ReadOptions, Size, Terminal};

/// No UTF-8 has this byte. In a script it starts an event: a letter, then two numbers.
const EVENT: u8 = 0xff;
/// Enough to seal blocks of history and to fill the tables of styles.
const MAX_REPEATED_BYTES: usize = 100_000;

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Output(&'a [u8]),
    Event(u8, u8, u8),
}

/// The event `*` repeats the output before it, so that a short script can be a long session.
pub fn steps(mut script: &[u8]) -> Vec<Step<'_>> {
    let (mut steps, mut repeated) = (Vec::new(), 0);
    loop {
        let (output, rest) = script.split_at(script.iter().position(|&byte| byte == EVENT).unwrap_or(script.len()));
        steps.push(Step::Output(output));
        let [_, letter, a, b, rest @ ..] = rest else { return steps };
        if *letter == b'*' {
            let times = (usize::from(*a) * 4).min((MAX_REPEATED_BYTES - repeated) / output.len().max(1));
            repeated += times * output.len();
            steps.extend(std::iter::repeat_n(Step::Output(output), times));
        } else {
            steps.push(Step::Event(*letter, *a, *b));
        }
        script = rest;
    }
}

pub fn terminal(store: impl BlockStore + 'static) -> Terminal {
    let mut terminal = Terminal::new(Size::new(20, 6), History::new(HistoryLimits::default(), Box::new(store)));
    terminal.set_host(Host { shows_images: true, ..Host::default() });
    terminal
}

/// Does what the server does to a terminal.
pub fn apply(terminal: &mut Terminal, step: Step) {
    match step {
        Step::Output(bytes) => terminal.feed(bytes),
        Step::Event(b'r', cols, rows) => terminal.resize(Size::new((cols % 64).into(), (rows % 16).into())),
        Step::Event(b'l', lines, bytes) => {
            terminal.history_mut().set_limits(HistoryLimits { lines: lines.into(), bytes: usize::from(bytes) << 9 });
        }
        Step::Event(b'h', width, height) => {
            let (cell_pixels, dark) = ((width.into(), height.into()), width % 2 == 0);
            terminal.set_host(Host { cell_pixels, dark, shows_images: height % 2 == 0, ..Host::default() });
        }
        Step::Event(b'c', ..) => {
            terminal.history_mut().clear();
            terminal.erase_unseen_images();
        }
        Step::Event(b'u', ..) => drop(terminal.history_mut().recover_erased()),
        Step::Event(b'i', bytes, _) => terminal.trim_images(bytes.into()),
        Step::Event(b't', on, _) => terminal.set_tap(on % 2 == 1),
        Step::Event(b's', ..) => terminal.end_synchronized(),
        Step::Event(b'z', ..) => terminal.reset(),
        Step::Event(..) => {}
    }
}

pub fn snapshot(terminal: &Terminal) -> Vec<u8> {
    let mut bytes = Vec::new();
    terminal.snapshot(&mut bytes);
    bytes
}

/// All that a script or a user could be shown.
pub fn observe(terminal: &Terminal) -> impl PartialEq + std::fmt::Debug + use<> {
    let rows = (0..terminal.size().rows).map(|y| terminal.row(y));
    let strips = rows.clone().flat_map(|row| terminal.graphics().strips(row, terminal.tables()));
    let images: Vec<_> = strips.map(|strip| (strip.cols, strip.from)).collect();
    let rows: Vec<_> = rows.map(|row| (row.wrapped(), row.marks().to_vec())).collect();
    let history: Vec<_> = terminal.history().lines(LineId(0)..LineId(u64::MAX)).collect();
    let screen = terminal.read_text(ReadOptions { ansi: true, ..ReadOptions::default() });
    let text = terminal.read_text(ReadOptions { scrollback: true, lines: Some(50), ..ReadOptions::default() });
    let state = (terminal.cursor(), terminal.input_modes(), terminal.title().to_owned(), terminal.synchronized());
    (screen, text, rows, images, history, state)
}

/// Moves about in copy mode, as `keys` say.
pub fn browse(terminal: &Terminal, keys: &[u8]) {
    thread_local!(static WORD: Pattern = Pattern::regex(r"\S$|b*", false).unwrap());
    let mut viewer = Viewer::new(terminal.capture(), terminal.size());
    viewer.pattern = Some(WORD.with(Pattern::clone));
    for &key in keys {
        let (way, count) = (if key & 1 == 0 { Way::Back } else { Way::Forward }, usize::from(key >> 5));
        let edge = [WordEdge::NextStart, WordEdge::PreviousStart, WordEdge::NextLast, WordEdge::NextEnd][count % 4];
        match key >> 1 & 15 {
            0 => viewer.apply(Motion::Glyph(way), count),
            1 => viewer.apply(Motion::Row(way), count),
            2 => viewer.apply(Motion::Word(edge), count),
            3 => viewer.apply(Motion::Field(edge), count),
            4 => viewer.apply([Motion::LineStart, Motion::Indent, Motion::LastGlyph, Motion::LineEnd][count % 4], 1),
            5 => viewer.apply(Motion::Bracket, 1),
            6 => viewer.apply(Motion::Line(count), 1),
            7 => viewer.page(way.signed(count * 3)),
            8 => viewer.resize(Size::new(count as u16 + 1, 3)),
            9 | 10 => viewer.select([Unit::Character, Unit::Between, Unit::Word, Unit::Line, Unit::Block][count % 5]),
            11 => viewer.hints = Some(viewer.find_hints()),
            _ => {
                let seek = &[Seek::Text(WORD.with(Pattern::clone)), Seek::Prompt, Seek::Paragraph][count % 3];
                if let Some(found) = viewer.sheet().seek(seek, viewer.cursor(), way, &|| true) {
                    viewer.show(&found);
                }
            }
        }
    }
    viewer.picture();
    if let Some(selection) = &viewer.selection {
        selection.text(viewer.sheet(), viewer.cursor());
    }
}
