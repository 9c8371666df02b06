//! Output that would crash, freeze or swell a multiplexer.

use crate::support::*;

/// Prints a file over and over, while the pane shrinks to one cell and back and another pane is used.
fn survives(contents: &[u8], times: usize) {
    let tau = Sandbox::started();
    let (shell, terminal, server) = (tau.focused().ready(), tau.attach(), tau.server_pid());
    tau.write("output", contents);
    let script = format!(
        r"stty raw -echo; for n in $(seq {times}); do cat output; echo >>progress; done; printf '\030\033\\\033cusable'"
    );
    let pane = tau.spawn("--background --keep", &script);
    for (round, size) in ["1x1", "200x50", "1x50", "2x1", "80x24"].into_iter().enumerate() {
        pane.ht(&format!("resize --size {size}"));
        terminal.enter(&format!("echo round-$(({round}))"));
        shell.wait_for_line(&format!("round-{round}"));
    }
    (1..=times).for_each(|done| drop(until(|| tau.read("progress"), |marks| marks.len() >= done)));
    assert_eq!(pane.ht("wait --exit"), "0");
    assert_eq!(pane.screen().lines.concat(), "usable");
    assert!(process::megabytes(server) < 200);
    assert_eq!(tau.server_pid(), server);
}

#[test]
fn random_bytes_harm_nothing() {
    survives(&Random(23).bytes(5_000_000), 20);
}

#[test]
fn one_giant_line_harms_nothing() {
    survives("0123456789".repeat(500_000).as_bytes(), 10);
}

#[test]
fn an_endless_control_string_is_not_held() {
    let tau = Sandbox::started();
    let (program, megabyte) = (tau.hidden_puppet(), "x".repeat(1 << 20));
    for opening in ["\x1b]2;", "\x1bP", "\x1b_"] {
        let memory = process::megabytes(tau.server_pid());
        program.print(opening);
        (0..40).for_each(|_| program.print(&megabyte));
        assert!(process::megabytes(tau.server_pid()) < memory + 24, "{opening:?}");
        program.show("\x1b\\");
    }
}

#[test]
fn control_c_stops_a_flood_on_the_screen() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    tau.write("garbage", Random(3).bytes(1_000_000));
    for flood in ["yes", "sh -c 'while :; do cat garbage; done'"] {
        let shell = tau.workspace("");
        let start = terminal.received().len();
        shell.enter(flood);
        until(
            || (process::children(shell.pid()), terminal.received().len()),
            |seen| !seen.0.is_empty() && seen.1 > start,
        );
        shell.wait_until(|screen| !screen.contains(PROMPT));
        terminal.send("\x03");
        until(|| process::children(shell.pid()), Vec::is_empty);
        // The line may hold answers to queries that the garbage made.
        let reset = || {
            terminal.enter("\x15printf '\\033c%s-%s\\n' usable again");
            terminal.screen()
        };
        until(reset, |screen| screen.contains("usable-again"));
    }
}

#[test]
fn queries_that_nobody_reads_do_not_pile_up() {
    let tau = Sandbox::started();
    let memory = process::megabytes(tau.server_pid());
    let program = tau.hidden_puppet();
    program.print("\x1b]11;?\x07".repeat(1_500_000) + "done");
    program.wait_for("done");
    assert!(process::megabytes(tau.server_pid()) < memory + 24);
}

#[test]
fn repainting_in_place_keeps_memory_flat() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    let repaint = |colours: std::ops::Range<u32>| {
        let frame = |n: u32| format!("\r\x1b[K\x1b[38;2;{};{};{}mframe {n}", n >> 16, n >> 8 & 255, n & 255);
        program.show(colours.map(frame).collect::<String>());
        process::megabytes(tau.server_pid())
    };
    let (early, late) = (repaint(0..200_000), repaint(200_000..1_000_000));
    assert!(late <= early + 4, "{early} MB grew to {late} MB");
    terminal.wait_for("frame 999999");
}

#[test]
fn history_is_bounded_in_bytes_and_closing_frees_it() {
    let tau = Sandbox::started();
    let server = tau.server_pid();
    let held =
        || [server, tau.keeper_pid()].map(process::megabytes).iter().sum::<u64>() + process::memory_files(server);
    let before = held();
    let pane = tau.spawn("--background --keep --size 200x50", "head -c 120000000 /dev/urandom | base64 -w 4000");
    pane.ht("wait --exit");
    assert!((before + 8..before + 150).contains(&held()), "{before} MB grew to {} MB", held());
    pane.ht("close-surface");
    until(held, |&megabytes| megabytes < before + 8);
}
