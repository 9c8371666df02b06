//! The mouse: what tau does with it, and what programs get.

use crate::copying::{lines, wait_for_copy};
use crate::support::*;

type Cell = (usize, usize);

const LEFT: u8 = 0;
const MIDDLE: u8 = 1;
const SHIFT: u8 = 4;
const ALT: u8 = 8;
const MOVED: u8 = 32;
const WHEEL_UP: u8 = 64;
const WHEEL_DOWN: u8 = 65;

fn press(code: u8, (col, row): Cell) -> String {
    format!("\x1b[<{code};{};{}M", col + 1, row + 1)
}

fn release(code: u8, at: Cell) -> String {
    press(code, at).replace('M', "m")
}

fn click(at: Cell) -> String {
    press(LEFT, at) + &release(LEFT, at)
}

fn drag(code: u8, from: Cell, to: Cell) -> String {
    press(code, from) + &press(code | MOVED, to) + &release(code, to)
}

#[track_caller]
fn place(terminal: &Terminal, text: &str) -> Cell {
    terminal.wait_for(text).find(text).unwrap()
}

#[test]
fn the_wheel_scrolls_until_the_bottom_or_a_key() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    terminal.wait_for_mode(TermMode::MOUSE_DRAG, true);
    program.show(lines(100));
    let top_is = |line: &str| drop(terminal.wait_until(|screen| screen.lines[1] == line));
    terminal.send(press(WHEEL_UP, (5, 5)).repeat(2));
    top_is("L74.");
    terminal.send(press(WHEEL_DOWN, (5, 5)).repeat(2));
    terminal.wait_for_no("SCROLL");
    terminal.send(press(WHEEL_UP, (5, 5)) + "\x1b[27u" + &press(WHEEL_UP, (5, 5)) + "typed");
    program.reads("typed");
    top_is("L80.");
    program.show("\x1b[?1049h\x1b[?1h");
    terminal.send(press(WHEEL_DOWN, (5, 5)));
    program.reads("\x1bOB\x1bOB\x1bOB");
}

#[test]
fn history_keeps_the_programs_own_palette() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show(format!("\x1b]4;1;rgb:12/34/56\x07\x1b[31m{}", lines(30)));
    let live = terminal.cell_of("L30.").fg;
    terminal.send(press(WHEEL_UP, (5, 5)).repeat(3));
    assert_eq!(terminal.cell_of("L1.").fg, live);
}

#[test]
fn drags_and_repeated_clicks_copy() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    let long = "-".repeat(100);
    program.show(format!("open (src/main.rs) now\r\n0123456789\r\n{long}"));
    terminal.wait_for("0123");
    for (gesture, copied) in [
        (drag(LEFT, (19, 1), (2, 2)), "now\n012"),
        (drag(ALT, (1, 1), (3, 2)), "pen\n123"),
        (click((5, 4)).repeat(3), &long),
        (click((9, 1)).repeat(2), "src/main.rs"),
    ] {
        terminal.send(gesture);
        wait_for_copy(&terminal, copied);
    }
    terminal.wait_for_no("SCROLL");
    terminal.send(press(MIDDLE, (0, 9)));
    program.reads("src/main.rs");
}

#[test]
fn a_drag_held_above_the_pane_scrolls_it() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show(lines(30));
    terminal.send(press(LEFT, (9, place(&terminal, "L30.").1)) + &press(MOVED, (0, 0)));
    terminal.wait_for("L1.");
    terminal.send(release(LEFT, (0, 0)));
    wait_for_copy(&terminal, lines(30).replace('\r', "").trim_end());
}

#[test]
fn a_click_focuses_and_borders_follow_a_drag() {
    let tau = Sandbox::started();
    let (left, terminal) = (tau.focused(), tau.attach());
    let (upper, lower) = (tau.split("right"), tau.split("down"));
    let ((cols, _), (_, rows)) = (left.size(), upper.size());
    terminal.wait_for(&lower.id);
    terminal.send(click((3, 5)));
    until_eq(|| tau.focused(), left.clone());
    terminal.send(drag(LEFT, (cols.into(), 5), (20, 7)));
    until_eq(|| left.size().0, 20);
    terminal.wait_until(|screen| screen.lines[5].chars().nth(20) == Some('│'));
    terminal.send(drag(LEFT, (50, usize::from(rows) + 1), (50, 5)));
    until_eq(|| upper.size(), (59, 4));
    terminal.send(click((10, 0)).repeat(2));
    terminal.wait_for("zoomed");
}

#[test]
fn a_float_moves_by_its_title_and_grows_by_its_corner() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    let float = tau.puppet("--float --size 20x5");
    let (col, row) = place(&terminal, "╭");
    terminal.send(drag(LEFT, (col + 9, row), (11, 2)));
    terminal.wait_until(|screen| screen.find("╭") == Some((2, 2)));
    terminal.send(drag(LEFT, (23, 8), (33, 11)));
    until_eq(|| float.size(), (30, 8));
    terminal.wait_until(|screen| screen.find("╯") == Some((33, 11)));
    terminal.send(drag(LEFT, (2, 5), (70, 5)));
    terminal.wait_until(|screen| screen.find("╭") > Some((20, 2)) && screen.find("╯") == Some((33, 11)));
}

#[test]
fn tabs_and_the_sidebar_select_workspaces() {
    for cols in [80, 140] {
        let tau = Sandbox::started();
        let wanted = tau.workspace("--name wanted");
        tau.workspace("");
        let terminal = tau.attach_sized(cols, 24);
        terminal.send(click(place(&terminal, "wanted")));
        until_eq(|| tau.focused(), wanted.clone());
    }
}

#[test]
fn a_program_gets_a_whole_drag_in_its_own_encoding_unless_shift_is_held() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    let program = tau.puppet("--split right");
    program.show("\x1b[?1002hhere");
    let (col, row) = place(&terminal, "here");
    terminal.send(press(WHEEL_UP, (col, row)) + &drag(LEFT, (col + 1, row), (0, row + 1)));
    program.reads("\x1b[M`!!\x1b[M \"!\x1b[M@!\"\x1b[M#!\"");
    assert_eq!(tau.focused(), *program);
    terminal.send(drag(SHIFT, (col, row), (col + 3, row)));
    wait_for_copy(&terminal, "here");
    program.reads_nothing_more();
}

#[test]
fn switched_off_it_is_only_for_programs_that_ask() {
    let tau = Sandbox::new();
    tau.write(".config/tau/config.toml", "[mouse]\nenabled = false\n");
    tau.start();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    assert!(!terminal.modes().intersects(TermMode::MOUSE_MODE));
    program.show("\x1b[?1000h\x1b[?1006h");
    terminal.wait_for_mode(TermMode::MOUSE_REPORT_CLICK, true);
    terminal.send(click((0, 1)));
    program.reads(&click((0, 0)));
}
