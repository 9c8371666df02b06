//! Images, on a model of kitty. Its screen shows each pixel as the letter that the pixel was made from.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::model::{Model, Reply};
use crate::support::*;

const LETTERS: [&str; 3] = ["ABCDEF", "GHIJKL", "MNOPQR"];
/// One red pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";

/// Transmits and shows an image in which each letter is a block of `scale` pixels.
fn image(keys: &str, rows: &[&str], (across, down): (usize, usize)) -> String {
    let row =
        |letters: &&str| letters.bytes().flat_map(|letter| vec![letter; 3 * across]).collect::<Vec<_>>().repeat(down);
    let pixels: Vec<u8> = rows.iter().flat_map(row).collect();
    let chunks: Vec<_> = pixels.chunks(3072).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
    let (width, height, data) = (rows[0].len() * across, rows.len() * down, chunks.join("\x1b\\\x1b_Gm=1;"));
    format!("\x1b_Ga=T,q=2,f=24,s={width},v={height},{keys},m=1;{data}\x1b\\\x1b_Gm=0\x1b\\")
}

fn letters() -> String {
    image("i=1,c=6,r=3", &LETTERS, (1, 1))
}

fn kitty(tau: &Sandbox) -> Terminal {
    let terminal = tau.attach_with(TerminalOptions { kitty_graphics: true, ..Default::default() });
    until(|| terminal.has_received("\x1b_Ga=d"), |&is_known| is_known);
    terminal
}

/// Waits until the rows from `top` on begin so.
#[track_caller]
fn shows(terminal: &Terminal, top: usize, rows: &[&str]) {
    terminal.wait_until(|screen| screen.lines[top..].iter().zip(rows).all(|(line, row)| line.starts_with(row)));
}

#[test]
fn an_image_is_cut_by_splits_floats_dialogs_and_scrolling() {
    for (keys, scale) in [("c=6,r=3", (1, 1)), ("z=0", (10, 20))] {
        let tau = Sandbox::new();
        let terminal = kitty(&tau);
        let pane = tau.focused_puppet();
        pane.show(format!("\n  {}", image(keys, &LETTERS, scale)));
        shows(&terminal, 2, &["  ABCDEF", "  GHIJKL", "  MNOPQR"]);

        let float = tau.spawn("--float --size 2x1", "sleep 60");
        float.ht("set-float --x 3 --y 3");
        shows(&terminal, 2, &["  ABCDEF", "  G╭", "  M│  │R"]);
        float.ht("close-surface");
        let right = tau.spawn("--split right --ratio 0.93", "sleep 60");
        shows(&terminal, 2, &["  ABC│", "  GHI│", "  MNO│"]);
        right.ht("close-surface");

        terminal.prefix("?");
        terminal.wait_until(|screen| screen.contains("Keys after") && !screen.contains("GHIJKL"));
        terminal.send("q");
        shows(&terminal, 2, &["  ABCDEF", "  GHIJKL", "  MNOPQR"]);
        pane.show(format!("\r\n{}", numbered("a line that is long enough to be worth scrolling ", 18).join("\r\n")));
        terminal.wait_for("scrolling 18");
        pane.show("\n\n");
        shows(&terminal, 0, &["─", "  GHIJKL", "  MNOPQR", "a line"]);
        assert_eq!(String::from_utf8_lossy(&terminal.received()).matches("a=t").count(), 1);
    }
}

#[test]
fn panes_and_workspaces_keep_their_own_images() {
    let tau = Sandbox::new();
    let mut terminal = kitty(&tau);
    let (upper, lower) = (tau.focused_puppet(), tau.puppet("--split down"));
    upper.show(letters());
    lower.show(image("i=1,c=3,r=1", &["XYZ"], (1, 1)));
    terminal.wait_until(|screen| screen.contains("MNOPQR") && screen.contains("XYZ"));
    tau.workspace("");
    terminal.wait_until(|screen| !screen.contains("MNOPQR") && !screen.contains("XYZ"));
    terminal.prefix("l");
    terminal.wait_for("XYZ");
    lower.show("\x1b_Ga=d,d=A\x1b\\");
    terminal.wait_until(|screen| screen.contains("MNOPQR") && !screen.contains("XYZ"));
    until_eq(|| terminal.images_held(), 1);
    terminal.detach();
    assert_eq!(terminal.images_held(), 0);
}

#[test]
fn an_image_is_in_the_history_until_that_is_cleared() {
    let tau = Sandbox::new();
    let terminal = kitty(&tau);
    let pane = tau.focused_puppet();
    pane.show(format!("\n{}\r\n{}", letters(), numbered("line ", 60).join("\r\n")));
    terminal.wait_until(|screen| screen.contains("line 60") && !screen.contains("MNOPQR"));
    terminal.prefix("[\x1b[5~\x1b[5~\x1b[5~");
    shows(&terminal, 2, &["ABCDEF", "GHIJKL", "MNOPQR", "line 1"]);
    terminal.send("\x1b[1;5B\x1b[1;5B");
    shows(&terminal, 1, &["GHIJKL", "MNOPQR", "line 1"]);
    terminal.send("q");
    terminal.wait_until(|screen| screen.contains("line 60") && !screen.contains("MNOPQR"));

    pane.ht("clear-history");
    pane.show("\x1b_Ga=p,q=2,i=1,c=40,r=1\x1b\\");
    terminal.wait_for("image 6×3: no longer held");
    until_eq(|| terminal.images_held(), 0);
}

#[test]
fn placeholders_become_the_image_and_never_reach_the_terminal() {
    let tau = Sandbox::new();
    let terminal = kitty(&tau);
    let pane = tau.focused_puppet();
    pane.show(image("i=7,U=1,c=6,r=3", &LETTERS, (10, 20)));
    pane.show("\x1b[38;5;7m#\u{30e}\u{30d}##x#\u{305}\u{305}\x1b[38;5;8m##y".replace('#', "\u{10eeee}"));
    shows(&terminal, 1, &["NOPxA  y"]);
    assert!(!terminal.has_received("\u{10eeee}"));
}

#[test]
fn images_outlive_a_crash_an_upgrade_and_a_resize() {
    let tau = Sandbox::new();
    let terminal = kitty(&tau);
    let pane = tau.focused_puppet();
    // More than the log of output holds, so that part of it is behind a checkpoint.
    pane.show(image("c=6,r=3", &LETTERS, (200, 100)));
    for (mishap, count) in [Sandbox::crash, Sandbox::upgrade, Sandbox::crash].into_iter().zip(1..) {
        mishap(&tau);
        pane.show(format!("{count}"));
        shows(&terminal, 1, &["ABCDEF", "GHIJKL", &format!("MNOPQR{}", &"123"[..count])]);
    }
    terminal.resize(60, 20);
    until_eq(|| pane.size(), (60, 18));
    pane.show("4");
    shows(&terminal, 1, &["ABCDEF", "GHIJKL", "MNOPQR1234"]);
}

#[test]
fn a_terminal_without_images_gets_a_labelled_box() {
    let tau = Sandbox::new();
    let plain = tau.attach();
    let pane = tau.focused_puppet();
    let query = "\x1b_Gi=2,a=q,f=24,s=1,v=1;AAAA\x1b\\";
    pane.print(query);
    assert!(pane.read_through("\x1b\\").contains("ENOTSUP"));
    pane.show(image("c=18,r=3", &LETTERS, (1, 1)));
    let boxed = ["┌ image 6×3 ─────┐", "│                │", "└────────────────┘"];
    shows(&plain, 1, &boxed);

    shows(&kitty(&tau), 1, &["AAABBBCCC"]);
    pane.show("\x1b[S");
    shows(&plain, 1, &["│ image 6×3      │", boxed[2]]);
    pane.show("\x1b_Ga=d\x1b\\");
    plain.wait_for_no("image");
    assert!(!plain.has_received("\x1b_G"));
}

#[test]
fn an_image_that_cannot_be_shown_is_a_box_and_no_file_is_touched() {
    let tau = Sandbox::new();
    let terminal = kitty(&tau);
    let pane = tau.focused_puppet();
    pane.print("\x1b_Gi=2,a=q,f=24,s=1,v=1;AAAA\x1b\\");
    pane.reads("\x1b_Gi=2;OK\x1b\\");
    let path = BASE64_STANDARD.encode(tau.write("tty-graphics-protocol", "SSS"));
    pane.show(format!("\x1b_Ga=T,t=t,f=24,s=1,v=1,c=30,r=1;{path}\x1b\\\r\n"));
    pane.show(format!("\x1b_Ga=T,f=100,c=30,r=1;{}\x1b\\\r\n\x1b_Ga=T,f=100,c=2,r=1;{PNG}\x1b\\", &PNG[..40]));
    shows(&terminal, 1, &["[ image 1×1: sent as a file  ]", "[ image 1×1  ", "▒▒"]);
    assert_eq!((tau.read("tty-graphics-protocol"), terminal.has_received(&path)), ("SSS".into(), false));
}

#[test]
fn a_pty_always_has_a_size_in_pixels_and_a_replay_uses_it() {
    let tau = Sandbox::started();
    let early = tau.hidden_puppet();
    assert_eq!(early.cell_pixels(), (8, 16));
    let _terminal = kitty(&tau);
    until_eq(|| early.cell_pixels(), (10, 20));
    assert_eq!(tau.hidden_puppet().cell_pixels(), (10, 20));
    early.show(image("z=0", &["AB"], (10, 20)));
    tau.crash();
    assert_eq!(early.cursor(), (1, 3));
}

#[test]
#[ignore = "second tier"]
fn all_panes_share_one_limit() {
    let tau = Sandbox::started();
    let chunk = format!("\x1b_Gm=1;{}\x1b\\", "A".repeat(1 << 19));
    let thirty_megabytes = format!("\x1b_Ga=T,f=24,s=1,v=1,m=1\x1b\\{}\x1b_Gm=0\x1b\\", chunk.repeat(80));
    tau.write("image", thirty_megabytes);
    for _ in 0..5 {
        tau.spawn("--background --keep", "cat image image; echo sent").wait_for("sent");
    }
    until(|| process::memory_files(tau.keeper_pid()), |megabytes| (150..=260).contains(megabytes));
}

#[test]
fn pi_is_told_of_kitty_images_unless_they_are_off() {
    let tau = Sandbox::started();
    for (given, told) in [("", "kitty"), ("iterm2", "kitty"), ("none", "none")] {
        let spawn = format!("env PI_IMAGE_PROTOCOL={given} ht spawn --background --keep -- printenv PI_IMAGE_PROTOCOL");
        tau.pane(tau.run(&spawn).ok()).wait_for_line(told);
    }
}

#[test]
#[ignore = "second tier"]
fn pi_shows_an_image_that_it_read() {
    for mode in ["pi", "pi --tui-mode regular"] {
        let model = Model::start(|turn| match turn.tool_results.first() {
            None => Reply::Call("read", json!({"path": "dot.png"})),
            Some(_) => Reply::Text("a red dot".into()),
        });
        let mut tau = Sandbox::new();
        tau.use_pi(&model);
        tau.write("dot.png", BASE64_STANDARD.decode(PNG).unwrap());
        let terminal = kitty(&tau);
        terminal.wait_for(PROMPT);
        terminal.enter(mode);
        terminal.wait_for("m1");
        terminal.send("look");
        terminal.wait_for("look");
        until(|| (terminal.send("\r"), terminal.screen()).1, |screen| screen.contains("a red dot"));
        terminal.wait_until(|screen| {
            screen.find("▒").zip(screen.find("a red dot")).is_some_and(|(image, text)| image.1 < text.1)
        });
        tau.attach().wait_until(|screen| screen.contains("image 1×1") && screen.contains("a red dot"));
    }
}
