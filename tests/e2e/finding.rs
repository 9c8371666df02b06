//! Finding your way: the first hint, the keys after a pause, the help and the palette.

use crate::support::*;

const GREETING: &str = "Ctrl+B then % splits, : finds, d detaches";

#[test]
fn only_the_first_start_shows_a_hint() {
    let tau = Sandbox::new();
    let mut terminal = tau.attach();
    terminal.wait_for(GREETING);
    terminal.prefix("r");
    terminal.wait_for_no(GREETING);
    terminal.detach();
    tau.stop();
    assert!(!tau.attach().wait_for(PROMPT).contains(GREETING));
}

#[test]
fn a_pause_after_the_prefix_shows_the_keys_and_the_next_key_still_works() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    terminal.send("\x02");
    let screen = terminal.wait_for("Detach");
    assert!(["Keys after Ctrl+B", "Split right", "New workspace"].iter().all(|row| screen.contains(row)), "{screen:?}");
    terminal.send("%");
    terminal.wait_for_no("Keys after");
    assert_eq!(tau.surfaces().len(), 2);
}

#[test]
fn the_help_gives_a_family_of_keys_one_row() {
    let tau = Sandbox::new();
    let terminal = tau.attach_sized(160, 70);
    terminal.prefix("?");
    let screen = terminal.wait_for("Workspace by number");
    assert!(screen.contains("0-9") && screen.contains("Ctrl+Arrows") && !screen.contains("Workspace 3"), "{screen:?}");
}

#[test]
fn the_palette_knows_tmuxs_commands_panes_by_their_workspace_and_layouts() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let first = tau.focused();
    tau.ht("rename-workspace billing");
    terminal.prefix(":new-window");
    terminal.wait_for("ht action new-workspace");
    terminal.send("\r");
    until(|| tau.focused(), |pane| *pane != first);

    first.enter("echo seen-$((6 * 7))");
    first.wait_for_line("seen-42");
    terminal.prefix(":billing sh");
    terminal.wait_for("seen-42");
    terminal.send("\r");
    until(|| tau.focused(), |pane| *pane == first);

    tau.write(".config/tau/layouts/review.toml", "[[pane]]\ncommand = 'echo opened-$((1 + 1))'");
    terminal.prefix(":layout review");
    terminal.wait_for("~ $ echo opened");
    terminal.send("\r");
    terminal.wait_for("opened-2");
}

#[test]
fn kill_server_in_the_palette_asks_and_then_stops() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    terminal.prefix(":kill-server");
    terminal.wait_for("ht action stop-server");
    terminal.send("\r");
    terminal.wait_for("End every pane's program?");
    terminal.send("y");
    tau.wait_until_stopped();
}
