//! tmux's default keys.

use crate::support::*;

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";

/// Presses a key that opens a pane, and gives that pane.
#[track_caller]
fn open<'a>(tau: &'a Sandbox, terminal: &Terminal, key: &str) -> Pane<'a> {
    let before = tau.surfaces();
    terminal.prefix(key);
    until(|| tau.focused(), |pane| !before.contains(&pane.id)).ready()
}

#[test]
fn panes_are_split_and_reached_by_key() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let left = tau.focused();
    let top = open(&tau, &terminal, "%");
    let bottom = open(&tau, &terminal, "\"");
    assert_eq!([&left, &top, &bottom].map(Pane::place), [[0, 0, 50, 100], [50, 0, 50, 50], [50, 50, 50, 50]]);

    let moves = [(UP, &top), (LEFT, &left), (RIGHT, &top), (DOWN, &bottom), ("o", &left), (";", &bottom), ("q2", &top)];
    for (step, (key, pane)) in moves.into_iter().enumerate() {
        // In one write: text that follows a key goes where the key led.
        terminal.prefix(&format!("{key}echo step-$(({step}))\r"));
        pane.wait_for_line(&format!("step-{step}"));
        assert_eq!(tau.focused(), *pane);
    }
}

#[test]
fn a_new_pane_starts_in_the_directory_of_the_old_one() {
    let tau = Sandbox::new();
    let (terminal, directory) = (tau.attach(), tau.mkdir("some where"));
    terminal.enter("cd 'some where'; echo $((6 * 7))");
    terminal.wait_for("42");
    for key in ["%", "c"] {
        assert_eq!(open(&tau, &terminal, key).info()["cwd"], directory);
    }
}

#[test]
fn panes_are_zoomed_swapped_and_resized_by_key() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let left = tau.focused().ready();
    left.enter("echo left-$((1))");
    let right = open(&tau, &terminal, "%");
    let (cols, rows) = right.size();

    terminal.prefix("z");
    until_eq(|| right.size(), (80, 22));
    terminal.wait_for_no("left-1");
    terminal.prefix("z");
    terminal.wait_for("left-1");
    assert_eq!(right.size(), (cols, rows));

    terminal.prefix("\x1b[1;5D");
    until_eq(|| right.size(), (cols + 1, rows));
    terminal.prefix("\x1b[1;3D");
    until_eq(|| right.size(), (cols + 6, rows));

    terminal.prefix("{");
    until_eq(|| right.place()[0], 0);
    terminal.prefix("}");
    until_eq(|| left.place()[0], 0);
    terminal.prefix("\x1b2");
    until_eq(|| left.place(), [0, 0, 100, 50]);
    terminal.prefix("!");
    until(|| [left.workspace(), right.workspace()], |[one, other]| one != other);
}

#[test]
fn workspaces_are_opened_named_and_reached_by_key() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let panes = [tau.focused(), open(&tau, &terminal, "c"), open(&tau, &terminal, "c")];
    terminal.prefix(",\x15docs\r");
    terminal.wait_until(|screen| screen.lines[23].contains("3 docs"));
    for (key, expected) in [("n", 0), ("p", 2), ("2", 1), ("l", 2), ("1", 0)] {
        terminal.prefix(key);
        until_eq(|| tau.focused(), panes[expected].clone());
    }
}

#[test]
fn closing_by_key_asks_first() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let first = tau.focused();
    for (opening, closing) in [("%", "x"), ("c", "&")] {
        let pid = open(&tau, &terminal, opening).pid();
        for (answer, left) in [("n", 2), ("y", 1)] {
            terminal.prefix(closing);
            terminal.wait_for("y yes");
            terminal.send(answer);
            terminal.wait_for_no("y yes");
            assert_eq!(tau.surfaces().len(), left);
        }
        process::wait_for_end(pid);
        assert_eq!((tau.focused(), first.size()), (first.clone(), (80, 22)));
    }
}

#[test]
fn help_lists_the_keys_and_types_nothing() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    terminal.prefix("?");
    terminal.wait_until(|screen| screen.contains("╭") && screen.lines.concat().to_lowercase().contains("split"));
    terminal.send("\x1b[27u");
    terminal.wait_for_no("╭");
    terminal.send("a");
    program.reads("a");
}

#[test]
fn the_prefix_works_in_every_encoding_and_twice_goes_through() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    for prefix in ["\x02", "\x1b[98;5u", "\x1b[27;5;98~"] {
        terminal.send(format!("{prefix}{prefix}a"));
        program.reads("\x02a");
    }
    // The terminal reports releases and bare modifiers to a program that asks for them.
    program.show("\x1b[>11u");
    terminal.send("\x1b[98;5u\x1b[98;5:3u\x1b[57442;1:3u\x1b[57441;2u\x1b[53:37;2u");
    until_eq(|| tau.surfaces().len(), 2);
}

#[test]
fn a_split_with_no_room_says_so() {
    let tau = Sandbox::new();
    let terminal = tau.attach_sized(80, 4);
    terminal.prefix("\"");
    terminal.wait_for("no room");
    assert_eq!(tau.surfaces().len(), 1);
}

#[test]
fn actions_run_by_name() {
    let tau = Sandbox::started();
    let actions = tau.get("action.list");
    let is_split = |action: &&Value| action["keys"].as_array().unwrap().iter().any(|key| text(key).ends_with('%'));
    let split = actions.as_array().unwrap().iter().find(is_split).unwrap();
    tau.ht(&format!("action {}", text(&split["name"])));
    assert_eq!(tau.focused().place(), [50, 0, 50, 100]);
    tau.run("ht action levitate").fails_with("levitate");
}
