//! History gives back what was pushed, within its limits, whatever happens to its store.

use std::cell::Cell as Shared;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use proptest::prelude::*;
use tau_panes::history::*;
use tau_panes::{Cell, CellFlags, Color, Link, Mark, MarkKind, Rgb, Row, Style, StyleId, Tables};

const ALL: Range<LineId> = LineId(0)..LineId(u64::MAX);

fn limited(lines: usize, bytes: usize) -> (History, MemoryStore) {
    let store = MemoryStore::default();
    (History::new(HistoryLimits { lines, bytes }, Box::new(store.clone())), store)
}

fn row(text: &str, wrapped: bool) -> Row {
    Row::from_cells(text.chars().map(|c| Cell::new(c, StyleId::DEFAULT)).collect(), wrapped)
}

fn push_numbers(history: &mut History, numbers: Range<u32>) {
    let tables = Tables::new();
    numbers.for_each(|number| history.push(&row(&number.to_string(), false), &tables));
}

fn numbers(history: &History) -> Vec<u32> {
    history.lines(ALL).map(|line| line.text.parse().unwrap()).collect()
}

fn saved(history: &History) -> Vec<u8> {
    let mut bytes = Vec::new();
    history.save(&mut bytes);
    bytes
}

/// Style 0 is the default, and every third has a link.
fn cells(glyphs: &[(&str, u8)], tables: &mut Tables) -> Vec<Cell> {
    let mut cells = Vec::new();
    for &(glyph, look) in glyphs {
        let foreground = if look == 0 { Color::Default } else { Color::Indexed(look / 2) };
        let link = (look % 3 == 1).then(|| Link { id: String::new(), uri: format!("file:///{}", look % 4) });
        let style = tables.intern_style(Style { foreground, ..Style::default() }, link.as_ref());
        let cell = tables.intern_cell(glyph, style);
        cells.push(cell);
        cells.extend(cell.is_wide().then(|| cell.spacer()));
    }
    cells
}

fn shown(rows: &[Row], tables: &Tables) -> Vec<String> {
    let text = |row: &Row| row.cells().iter().map(|cell| tables.text(cell, &mut [0; 4]).to_owned()).collect();
    rows.iter().map(text).collect()
}

#[test]
fn the_line_limit_is_exact_and_frees_old_blocks() {
    let (mut history, store) = limited(100_000, usize::MAX);
    push_numbers(&mut history, 0..250_000);
    assert!(numbers(&history).into_iter().eq(150_000..250_000));
    assert_eq!(history.line(LineId(149_999)), None);
    assert_eq!(history.line(LineId(150_000)).unwrap().text, "150000");
    assert!(store.held_bytes() < 110_000 * 7);
    history.set_limits(HistoryLimits { lines: 2, ..history.limits() });
    history.set_limits(HistoryLimits::default());
    assert_eq!((numbers(&history), store.held_bytes()), (vec![249_998, 249_999], 0));
}

#[test]
fn wrapped_rows_make_one_line_that_wraps_at_any_width() {
    let (mut history, mut tables) = (History::in_memory(), Tables::new());
    let mut first = cells(&[("a", 0), ("b", 0)], &mut tables);
    first.push(Cell::BLANK.with_flags(CellFlags::WRAP_SPACER));
    history.push(&Row::from_cells(first, true), &tables);
    assert!(history.is_open() && history.line(LineId(0)).unwrap().continued);
    let mut second = Row::from_cells(cells(&[("界", 2), ("c", 0), ("", 0)], &mut tables), false);
    second.add_mark(Mark { kind: MarkKind::CommandStart, col: 2 });
    history.push(&second, &tables);

    let line = history.lines_back(5).next().unwrap();
    assert_eq!(line.spans().map(|span| span.0).collect::<Vec<_>>(), ["ab", "界", "c"]);
    assert_eq!((line.marks[0].col, line.continued, history.len()), (4, false, 1));
    for (cols, expected) in [(9, "ab界c"), (4, "ab界|c"), (3, "ab|界c"), (1, "a|b|界|c")] {
        let rows = line.rows(cols, &mut tables);
        assert_eq!((shown(&rows, &tables).join("|"), line.row_count(cols)), (expected.into(), rows.len()));
    }
    assert_eq!(line.rows(3, &mut tables)[1].marks(), second.marks());
}

#[test]
fn erased_lines_can_be_recovered_and_cleared_ones_cannot() {
    let (mut history, store) = limited(15_000, usize::MAX);
    push_numbers(&mut history, 0..20_000);
    history.erase_saved();
    assert_eq!(history.pop_line(&mut Tables::new()), None);
    assert_eq!(history.blocks(ALL).count(), 0);
    push_numbers(&mut history, 20_000..20_002);
    assert_eq!(numbers(&history), [20_000, 20_001]);
    assert_eq!(history.recover_erased(), 14_998);
    assert!(numbers(&history).into_iter().eq(5002..20_002));

    history.erase_saved();
    history.clear();
    assert_eq!((history.recover_erased(), history.stored_bytes(), store.held_bytes()), (0, 0, 0));
    assert_eq!(history.first_line_id(), LineId(20_002));
}

#[test]
fn a_giant_line_is_kept_in_bounded_pieces() {
    let (mut history, store) = limited(100_000, 150_000);
    let (piece, mut tables) = (row(&"0123456789".repeat(20), true), Tables::new());
    (0..250_000).for_each(|_| history.push(&piece, &tables));
    assert!(store.held_bytes() <= history.stored_bytes() && history.stored_bytes() <= 150_000);
    assert!(history.len() > 10);
    assert!(history.lines(ALL).all(|line| line.continued && line.text.len() < 70_000));
    let before = history.lines_back(2).map(|line| line.text.len()).sum::<usize>();
    let popped = [(); 2].map(|()| history.pop_line(&mut tables).unwrap().0.len());
    assert_eq!((popped.iter().sum::<usize>(), history.is_open()), (before, true));
}

#[test]
fn ever_changing_colours_stay_within_the_byte_limit() {
    let (mut history, store) = limited(100_000, 400_000);
    let colour = |n: u32| Color::Rgb(Rgb((n >> 16) as u8, (n >> 8) as u8, n as u8));
    for line in 0..3000 {
        // New tables give the same ids new meanings.
        let mut tables = Tables::new();
        let style = |col: u32| Style { foreground: colour(line * 80 + col), ..Style::default() };
        let cells = (0..80).map(|col| Cell::new('x', tables.intern_style(style(col), None))).collect();
        history.push(&Row::from_cells(cells, false), &tables);
        assert!(history.stored_bytes() <= 400_000 && store.held_bytes() <= history.stored_bytes());
    }
    assert!((100..3000).contains(&history.len()));
    for line in history.lines(ALL) {
        let first = line.id.0 as u32 * 80;
        assert!(line.runs.iter().map(|run| run.style.foreground).eq((first..first + 80).map(colour)));
    }
}

#[test]
fn a_long_reading_equals_a_direct_one() {
    let mut terminal = tau_panes::Terminal::new(tau_panes::Size::new(20, 5), History::in_memory());
    let kinds = ["", "short  ", "\x1b[41mred  \x1b[m", "exactly twenty cols!", "wraps at a space    and on", "é漢"];
    let plain = (0..30_000).map(|number| format!("{}\r\n", kinds[number % kinds.len()]));
    let awkward = ["漢".repeat(25) + "\r\n", "x".repeat(300_000) + "\r\n"];
    plain.clone().chain(awkward).chain(plain).for_each(|line| terminal.feed(line.as_bytes()));
    terminal.feed("unfinished ".repeat(30).as_bytes());
    for (join, lines) in [(false, None), (true, None), (false, Some(20_001)), (true, Some(40_003))] {
        let options = tau_panes::ReadOptions { lines, scrollback: true, join, ansi: false };
        assert!(terminal.long_reading(options, 10).unwrap().text() == terminal.read_text(options), "{options:?}");
    }
}

#[test]
fn blocks_can_be_searched_on_another_thread() {
    let (mut history, _) = limited(30_000, usize::MAX);
    push_numbers(&mut history, 0..50_000);
    let blocks: Vec<_> = history.blocks(ALL).collect();
    let search = move || {
        let (mut buffer, mut found) = (Vec::new(), Vec::new());
        for block in blocks {
            let lines = (block.range().start.0..).zip(block.text(&mut buffer).unwrap().text.lines());
            found.extend(lines.filter(|(_, line)| line.ends_with("9999")).map(|(id, line)| format!("{id}={line}")));
        }
        found
    };
    assert_eq!(std::thread::spawn(search).join().unwrap(), ["29999=29999", "39999=39999", "49999=49999"]);
}

/// Fails while `fault` is 0, and flips a bit of that byte of each block read while it is more.
#[derive(Clone, Default)]
struct FaultyStore {
    blocks: MemoryStore,
    fault: Rc<Shared<Option<usize>>>,
}

impl BlockStore for FaultyStore {
    fn append(&mut self, block: &[u8]) -> io::Result<u64> {
        if self.fault.get() == Some(0) { Err(io::ErrorKind::StorageFull.into()) } else { self.blocks.append(block) }
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.blocks.read(offset, into)?;
        match self.fault.get() {
            Some(0) => return Err(io::ErrorKind::Other.into()),
            Some(at) => into[at % into.len()] ^= 1 << (at % 8),
            None => {}
        }
        Ok(())
    }

    fn release(&mut self, range: Range<u64>) {
        self.blocks.release(range);
    }
}

#[test]
fn a_failing_store_costs_only_the_blocks_that_it_refused() {
    let store = FaultyStore::default();
    let mut history = History::new(HistoryLimits::default(), Box::new(store.clone()));
    for (numbers, fault) in [(0..10_000, None), (10_000..20_000, Some(0)), (20_000..30_000, None)] {
        store.fault.set(fault);
        push_numbers(&mut history, numbers);
    }
    let kept = numbers(&history);
    assert!(kept.starts_with(&[0, 1]) && kept.ends_with(&[29_999]) && kept.len() < 30_000);
    assert!(history.lines(ALL).all(|line| line.text == line.id.0.to_string()));
    let mut tables = Tables::new();
    assert_eq!(std::iter::from_fn(|| history.pop_line(&mut tables)).count(), kept.len());

    push_numbers(&mut history, 0..20_000);
    store.fault.set(Some(0));
    let in_memory = numbers(&history).len();
    assert_eq!(std::iter::from_fn(|| history.pop_line(&mut tables)).count(), in_memory);
    assert_eq!((history.len(), store.blocks.held_bytes()), (0, 0));
}

#[test]
fn damage_is_refused_or_read_without_a_panic() {
    let (store, mut tables) = (FaultyStore::default(), Tables::new());
    let mut history = History::new(HistoryLimits { lines: 100, bytes: 1200 }, Box::new(store.clone()));
    let mut row = Row::from_cells(cells(&[("界", 1), ("e\u{301}", 2), ("a", 0), ("👍🏽", 4)], &mut tables), false);
    row.add_mark(Mark { kind: MarkKind::CommandEnd(Some(1)), col: 2 });
    (0..12).for_each(|_| history.push(&row, &tables));
    assert!(store.blocks.held_bytes() > 0);
    let bytes = saved(&history);
    let mut read = |history: &History| {
        history.lines(ALL).for_each(|line| assert_eq!(line.rows(3, &mut tables).len(), line.row_count(3)));
        history.blocks(ALL).for_each(|block| _ = block.text(&mut Vec::new()));
    };
    for at in 1..2000 {
        store.fault.set(Some(at));
        read(&history);
    }
    for at in 0..bytes.len() {
        assert!(History::restore(&bytes[..at], Box::new(store.clone())).is_err());
        for bit in 0..8 {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << bit;
            if let Ok(mut history) = History::restore(&damaged, Box::new(MemoryStore::default())) {
                read(&history);
                history.pop_line(&mut Tables::new());
                push_numbers(&mut history, 0..3);
            }
        }
    }
}

#[derive(Clone, Debug)]
enum Step {
    Push { glyphs: Vec<(&'static str, u8)>, wrapped: bool, marked: bool },
    Pop,
    Restore,
    Limit(usize),
}

fn step() -> impl Strategy<Value = Step> {
    // Some of these would join their neighbours if the text were segmented again.
    let any =
        prop::sample::select(&["a", " ", "é", "界", "e\u{301}", "👩\u{200d}💻", "🇩", "🇩🇪", "👍", "🏽", "❤\u{fe0f}"]);
    let look = || prop_oneof![Just(0u8), 0..6u8, 0..=255u8];
    let glyphs = prop_oneof![
        prop::collection::vec((any, look()), 0..12),
        prop::collection::vec((Just("x"), look()), 0..20),
        prop::collection::vec((Just("y"), Just(0)), 0..200),
    ];
    let push = (glyphs, prop::bool::weighted(0.4), prop::bool::weighted(0.2));
    prop_oneof![
        20 => push.prop_map(|(glyphs, wrapped, marked)| Step::Push { glyphs, wrapped, marked }),
        5 => Just(Step::Pop),
        1 => Just(Step::Restore),
        1 => (0..200usize).prop_map(Step::Limit),
    ]
}

proptest! {
    #![proptest_config(crate::streams::seeded(150))]

    #[test]
    fn what_was_pushed_comes_back(
        steps in prop::collection::vec(step(), 1..150),
        bytes in prop_oneof![0..8000usize, Just(usize::MAX)],
        cols in 2..30u16,
    ) {
        let (mut history, store) = limited(1000, bytes);
        let mut tables = Tables::new();
        // By line id. History alone decides where a long line is cut, and must mark the piece as continued.
        let mut model: Vec<(Vec<Cell>, Vec<Mark>, bool)> = Vec::new();
        for step in steps {
            let first = history.first_line_id();
            match step {
                Step::Push { glyphs, wrapped, marked } => {
                    let wrapped = wrapped && !glyphs.is_empty();
                    let mut row = Row::from_cells(cells(&glyphs, &mut tables), wrapped);
                    if marked {
                        row.add_mark(Mark { kind: MarkKind::PromptStart, col: 0 });
                    }
                    history.push(&row, &tables);
                    let is_open = model.last().is_some_and(|line| line.2);
                    if !is_open || bytes < usize::MAX && history.next_line_id().0 > model.len() as u64 {
                        model.push(Default::default());
                    }
                    let line = model.last_mut().unwrap();
                    line.1.extend(row.marks().iter().map(|mark| Mark { col: line.0.len() as u32, ..*mark }));
                    line.0.extend(row.cells());
                    line.2 = wrapped;
                }
                Step::Pop => {
                    let expected = (!history.is_empty()).then(|| model.pop().map(|line| (line.0, line.1))).flatten();
                    prop_assert_eq!(history.pop_line(&mut tables), expected);
                }
                Step::Restore => history = History::restore(&saved(&history), Box::new(store.clone())).unwrap(),
                Step::Limit(lines) => history.set_limits(HistoryLimits { lines, bytes }),
            }
            prop_assert_eq!(history.next_line_id().0, model.len() as u64);
            prop_assert!(history.len() <= history.limits().lines && history.first_line_id() >= first);
            if bytes == usize::MAX {
                prop_assert_eq!(
                    history.first_line_id().0,
                    first.0.max(model.len().saturating_sub(history.limits().lines) as u64)
                );
            }
            prop_assert_eq!(history.is_open(), !history.is_empty() && model.last().unwrap().2);
        }
        let lines: Vec<_> = history.lines(ALL).collect();
        let read: Vec<_> =
            lines.iter().map(|line| (line.cells(&mut tables), line.marks.clone(), line.continued)).collect();
        prop_assert_eq!(&read[..], &model[history.first_line_id().0 as usize..]);
        prop_assert!(history.lines(ALL).rev().eq(lines.iter().rev().cloned()));
        let text: String =
            history.blocks(ALL).map(|block| block.text(&mut Vec::new()).unwrap().text.to_owned()).collect();
        prop_assert!(text.lines().eq(lines.iter().map(|line| &line.text)));
        for line in lines.iter().filter(|line| !line.continued) {
            let (rows, mut again) = (line.rows(cols, &mut tables), History::in_memory());
            prop_assert_eq!(rows.len(), line.row_count(cols));
            rows.iter().for_each(|row| again.push(row, &tables));
            prop_assert_eq!(
                again.line(LineId(0)),
                Some(Line::clone(line)).map(|mut line| {
                    line.id = LineId(0);
                    line
                })
            );
        }
    }
}
