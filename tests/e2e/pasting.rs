//! Pastes, from the terminal and from scripts.

use crate::support::*;

/// A megabyte of numbered lines, with bytes that would be keys outside a paste.
fn big_paste() -> String {
    (0..40_000).map(|line| format!("line {line:08} \x02d \x1b[A é\r\n")).collect()
}

/// Reads in small pieces, and echoes each before the next, while another pane must stay live.
fn echo_slowly(tau: &Sandbox, program: &Puppet, paste: &str) {
    let expected = format!("\x1b[200~{paste}\x1b[201~");
    let mut read = program.read_some(512);
    let other = tau.spawn("--background", "read word; echo got $word; read word");
    other.enter("through");
    other.wait_for_line("got through");
    while read.len() < expected.len() {
        let piece = program.read_some(512);
        program.print(piece.iter().copied().filter(|&byte| byte != 0x1b).collect::<Vec<_>>());
        read.extend(piece);
    }
    assert_eq!(read.iter().zip(expected.bytes()).position(|(read, sent)| *read != sent), None);
    program.reads_nothing_more();
}

#[test]
fn a_big_paste_from_the_terminal_arrives_whole() {
    for command in ["tau", "env TAU_RELAY=1 tau"] {
        let tau = Sandbox::started();
        let (program, paste) = (tau.focused_puppet(), big_paste());
        let terminal = tau.attach_with(TerminalOptions { command, ..Default::default() });
        program.show("\x1b[?2004h\x1b[>1u");
        terminal.send("a");
        program.reads("a");
        std::thread::scope(|scope| {
            scope.spawn(|| terminal.send(format!("\x1b[200~{paste}\x1b[201~")));
            echo_slowly(&tau, &program, &paste);
        });
    }
}

#[test]
fn a_big_paste_from_a_script_arrives_whole() {
    let tau = Sandbox::started();
    let (program, paste) = (tau.hidden_puppet(), big_paste().repeat(2));
    program.show("\x1b[?2004h\x1b[>1u");
    tau.write("paste", &paste);
    let sender = tau.launch(&format!("sh -c 'ht send --paste --surface {} - <paste'", program.id));
    echo_slowly(&tau, &program, &paste);
    sender.finish().ok();
}

#[test]
fn a_program_that_did_not_ask_gets_no_brackets() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    terminal.send("\x1b[200~one\r\x02dtwo\x1b[201~.");
    program.reads("one\r\x02dtwo.");
    program.ht("send --paste three");
    program.reads("three");
    program.reads_nothing_more();
}

#[test]
fn pasted_text_cannot_end_its_own_paste() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.show("\x1b[?2004h");
    program.ht(r"send --paste 'safe\x1b[201~typed'");
    assert!(program.read_through("\x1b[201~").ends_with("typed\x1b[201~"));
}

#[test]
fn nothing_lands_between_the_brackets_of_a_slow_paste() {
    let tau = Sandbox::started();
    let (program, terminal) = (tau.focused_puppet(), tau.attach());
    program.show("\x1b[?2004h");
    terminal.send("\x1b[200~first ");
    program.ht("send script");
    program.reads("script");
    terminal.send("second\x1b[201~typed");
    program.reads("\x1b[200~first second\x1b[201~typed");
}

#[test]
fn a_program_that_never_reads_blocks_no_key() {
    let tau = Sandbox::started();
    let (_deaf, mut terminal) = (tau.focused_puppet(), tau.attach());
    terminal.send(format!("\x1b[200~{}\x1b[201~", "x".repeat(200_000)));
    terminal.detach();
}
