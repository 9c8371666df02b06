//! Several terminals on one server.

use crate::support::*;

#[test]
fn clients_share_panes_and_choose_workspaces_for_themselves() {
    let tau = Sandbox::new();
    let (mut one, mut other) = (tau.attach(), tau.attach());
    let first = tau.focused().ready();
    one.enter("echo shared-$((1))");
    other.wait_for("shared-1");

    other.prefix("c");
    other.wait_for_no("shared-1");
    other.enter("echo private-$((2))");
    other.wait_for("private-2");
    assert_ne!(tau.focused(), first);
    one.enter("echo shared-$((3))");
    assert!(!one.wait_for("shared-3").contains("private"));
    assert_eq!(tau.focused(), first);

    one.detach();
    other.detach();
    tau.attach().wait_for("private-2");
}

#[test]
fn panes_have_the_size_of_the_client_that_last_used_them() {
    let tau = Sandbox::started();
    let unseen = tau.focused_puppet();
    let big = tau.attach_sized(160, 50);
    tau.workspace("");
    let shared = tau.focused_puppet();
    assert_eq!([unseen.tty_size(), shared.tty_size()], [(134, 48); 2]);

    let mut events = tau.connect();
    events.call("events.subscribe", json!({"surface_id": unseen.id}));
    let mut small = tau.attach_sized(40, 20);
    for (terminal, size) in [(&small, (40, 18)), (&big, (134, 48)), (&small, (40, 18))] {
        terminal.send("a");
        shared.reads("a");
        until_eq(|| shared.tty_size(), size);
    }
    small.detach();
    until_eq(|| shared.tty_size(), (134, 48));

    unseen.show("\x07");
    assert_eq!(events.receive()["params"]["type"], "bell");
}

#[test]
fn a_terminals_own_reports_do_not_count_as_use() {
    let tau = Sandbox::started();
    let program = tau.focused_puppet();
    let (small, big) = (tau.attach_sized(40, 20), tau.attach_sized(100, 50));
    big.send("a");
    program.reads("a");
    small.send("\x1b[O\x1b[?62;22c");
    program.show("\x1b[Htop");
    small.wait_for("top");
    assert_eq!(program.tty_size(), (100, 48));
}

#[test]
fn a_stalled_client_holds_up_nobody_and_gets_no_backlog() {
    for command in ["tau", "env TAU_RELAY=1 tau"] {
        let tau = Sandbox::started();
        let program = tau.focused_puppet();
        let mut stalled = tau.attach_with(TerminalOptions { command, ..Default::default() });
        let lively = tau.attach();
        stalled.stall();
        let (memory, received) = (process::megabytes(tau.server_pid()), stalled.received().len());

        let mut random = Random(25);
        for frame in 0..60 {
            let mut cell = |_| format!("\x1b[38;2;{};{};7m{}", random.below(256), random.below(256), random.below(10));
            program
                .show(format!("\x1b[H{}\x1b[m\x1b[22Hframe {frame}.", (0..80 * 21).map(&mut cell).collect::<String>()));
            lively.wait_for(&format!("frame {frame}."));
        }
        tau.attach().wait_for("frame 59.");
        assert_eq!(tau.ht("ping"), "PONG");
        assert!(process::megabytes(tau.server_pid()) < memory + 16);

        stalled.resume();
        stalled.wait_until(|screen| screen.lines[1..23] == lively.screen().lines[1..23]);
        let (caught_up, everything) = (stalled.received().len() - received, lively.received().len());
        assert!(caught_up < everything / 4, "{command} got {caught_up} of {everything} bytes");
    }
}

#[test]
fn a_stalled_client_can_still_be_detached_and_the_server_stopped() {
    let tau = Sandbox::started();
    tau.spawn("--focus", "cat /dev/urandom | od");
    let mut stalled = tau.attach();
    stalled.stall();
    let lively = tau.attach();
    until(|| lively.received().len(), |&bytes| bytes > 30_000);
    stalled.prefix("d");
    until_eq(|| tau.status()["clients"].clone(), 1);
    tau.stop();
    stalled.resume();
    stalled.wait_for_exit();
    assert_eq!(stalled.modes(), TermMode::default());
}
