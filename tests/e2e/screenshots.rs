//! Styled cells, and pictures of them.

use std::fs;
use std::io::Cursor;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const CELL: (usize, usize) = (10, 22);
const BLACK: [u8; 3] = [0; 3];
const TEXT: [u8; 3] = [0xe5; 3];

struct Picture {
    size: (usize, usize),
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn open(path: &str) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        Self { size: (info.width as usize, info.height as usize), pixels: bytes.as_chunks().0.to_vec() }
    }

    fn of(tau: &Sandbox, pane: &Pane) -> Self {
        pane.ht("screenshot -o shot.png");
        Self::open(&tau.path("shot.png"))
    }

    fn cell(&self, col: usize, row: usize) -> Vec<[u8; 3]> {
        let lines = self.pixels.chunks(self.size.0).skip(row * CELL.1).take(CELL.1);
        lines.flat_map(|line| &line[col * CELL.0..][..CELL.0]).copied().collect()
    }

    fn count(&self, col: usize, row: usize, color: [u8; 3]) -> usize {
        self.cell(col, row).into_iter().filter(|&pixel| pixel == color).count()
    }
}

fn lines(cells: &Value) -> Vec<String> {
    let line = |runs: &Value| column(runs, "text").concat().trim_end().to_owned();
    cells["rows"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn cells_carry_styles_widths_and_the_cursor() {
    let tau = Sandbox::started();
    let pane = tau.hidden_puppet();
    pane.show("\x1b]4;2;#010203\x07a \x1b[1;4:3;31;42mb\x1b[m界e\u{301}\x1b]8;;http://x/\x07l\x1b]8;;\x07\x1b[6 q");
    let cells = pane.call("surface.read_cells", json!({}));
    let runs = json!([
        {"col": 0, "style": 0, "text": "a "},
        {"col": 2, "style": 1, "text": "b"},
        {"col": 3, "style": 0, "text": "界", "width": 2},
        {"col": 5, "style": 0, "text": "e\u{301}", "width": 1},
        {"col": 6, "style": 2, "text": "l"},
    ]);
    assert_eq!((&cells["rows"][0], &cells["rows"][23]), (&runs, &json!([])));
    let bold = json!({"foreground": 1, "background": "#010203", "attributes": ["bold"], "underline": "curly"});
    assert_eq!(cells["styles"], json!([{}, bold, {"link": "http://x/"}]));
    assert_eq!(cells["cursor"], json!({"col": 7, "row": 0, "shape": "bar"}));
    assert_eq!((&cells["colors"]["palette"][196], &cells["mid_frame"]), (&json!("#ff0000"), &json!(false)));
    pane.show("\x1b[?25l\x1b[?2026h");
    let cells = pane.call("surface.read_cells", json!({}));
    assert_eq!((&cells["cursor"], &cells["mid_frame"]), (&json!(null), &json!(true)));
}

#[test]
fn the_whole_screen_is_the_one_shown_and_is_there_without_a_client() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    tau.split("right").enter("echo right-$((6*7))");
    terminal.wait_for("right-42");
    let trimmed = |screen: Screen| Vec::from_iter(screen.lines.iter().map(|line| line.trim_end().to_owned()));
    let (attached, _) =
        until(|| (lines(&tau.get("client.read_cells")), trimmed(terminal.screen())), |(ours, shown)| ours == shown);
    drop(terminal);
    until_eq(|| tau.status()["clients"].clone(), 0);
    let detached = lines(&tau.get("client.read_cells"));
    assert_eq!((detached.len(), &detached[..2]), (attached.len(), &attached[..2]));
    assert_eq!(tau.status()["clients"], 0);

    tau.workspace("");
    assert!(!lines(&tau.get("client.read_cells")).concat().contains("right-42"));
    assert!(lines(&tau.run("ht read-cells --workspace ws:1").json()).concat().contains("right-42"));
    tau.run("ht screenshot --workspace ws:9").fails_with("there is no workspace ws:9");
    assert_eq!(Picture::open(&tau.ht("screenshot window -o .")).size.1, attached.len() * CELL.1);
}

#[test]
fn a_picture_has_each_colour_and_attribute_in_its_cell() {
    let tau = Sandbox::started();
    let pane = tau.hidden_puppet();
    pane.show("\x1b[41m \x1b[m\x1b[38;2;1;2;3m█\x1b[m\x1b[7m \x1b[m\x1b[4m \x1b[m\x1b[8mx\x1b[m\x1b[44m界\x1b[m\r\n");
    pane.show("H \x1b[1mH\x1b[m \x1b[3mH\x1b[m \x1b[2mH\x1b[m \x1b[9mH\x1b[m H\r\n");
    let picture = Picture::of(&tau, &pane);
    let (all, ink) = (CELL.0 * CELL.1, |col| picture.cell(col, 1).iter().map(|it| u32::from(it[0])).sum::<u32>());
    assert_eq!(picture.size, (80 * CELL.0, 24 * CELL.1));
    let filled = [(0, [0xcd, 0, 0], all), (1, [1, 2, 3], all), (2, TEXT, all), (3, TEXT, CELL.0), (4, BLACK, all)];
    for (col, color, count) in filled {
        assert_eq!(picture.count(col, 0, color), count, "column {col}");
    }
    assert!(picture.count(6, 0, [0, 0, 0xee]) > all / 3 && picture.count(7, 0, BLACK) == all);
    assert!(ink(2) > ink(0) && ink(0) > ink(6) && ink(6) > 0 && ink(8) > ink(0), "bold, dim and strike");
    assert_ne!(picture.cell(4, 1), picture.cell(0, 1), "italic");
    assert_eq!(picture.cell(10, 1), picture.cell(0, 1));
    assert_eq!(picture.count(0, 2, TEXT), all, "the cursor");
}

#[test]
fn a_file_is_private_and_relative_to_the_caller_and_replaces_only_a_picture() {
    let mut tau = Sandbox::new();
    tau.set_env("TMPDIR", tau.mkdir("tmp"));
    tau.start();
    let mode = |path: &str| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let printed = tau.ht("screenshot");
    let path = printed.strip_suffix("  (cropped to surface:1)").unwrap();
    assert!(path.starts_with(&tau.path("tmp/ht-screenshot-surface-1-")) && mode(path) == 0o600, "{path}");

    tau.mkdir("project");
    let own = tau.spawn("--background --keep --size 7x3", "cd project; ht screenshot -o own.png --scale 2");
    assert_eq!(own.ht("wait --exit"), "0");
    assert_eq!(Picture::open(&tau.path("project/own.png")).size, (140, 132));
    tau.sh("chmod 644 project/own.png; ht screenshot -o project/own.png; ht screenshot -o - > piped").ok();
    assert_eq!(mode(&tau.path("project/own.png")), 0o600);
    assert_eq!(Picture::open(&tau.path("piped")).size, Picture::open(&tau.path("project/own.png")).size);

    tau.write("notes", "mine");
    tau.run("ht screenshot -o notes").fails_with("it exists, and is not a PNG");
    assert_eq!(tau.read("notes"), "mine");
    tau.run("ht screenshot -o absent/x.png").fails_with("there is no such folder");
    tau.run("ht screenshot --scale 9").fails_with("scale: it lies between");
    tau.run("ht screenshot --surface surface:99").fails_with("there is no surface surface:99");
    tau.spawn("--background --size 1000x1000", "cat").try_ht("screenshot").fails_with("million pixels");
    assert_eq!(fs::read_dir(tau.path("tmp")).unwrap().count(), 1);
}

#[test]
fn the_service_starts_after_its_files_are_replaced_and_sleeps_when_idle() {
    let tau = Sandbox::new();
    let install = || ["tau", "ht"].map(|name| tau.install(&built(name), name));
    install();
    tau.start();
    tau.sh("mkdir old; mv bin/tau bin/ht old").ok();
    let [_, ht] = install();
    tau.crash();
    tau.ht("screenshot -o .");
    let pid = tau.service_pid("screenshot");
    assert_eq!(process::executable(pid), ht);
    let before = process::wake_ups(pid);
    tau.split("right").enter("seq 1000");
    tau.focused().wait_for_line("1000");
    assert!(process::wake_ups(pid) <= before + 1);
    tau.run("ht service screenshot").fails_with("a service is started by the server");
}

#[test]
fn the_service_keeps_no_picture_in_memory() {
    let tau = Sandbox::started();
    // Eight megabytes of pixels, twice: the allocator returns the first block of such a size by itself.
    let pane = tau.spawn("--background --size 200x60", "exec cat");
    (0..2).for_each(|_| drop(pane.ht("screenshot -o .")));
    assert!(process::megabytes(tau.service_pid("screenshot")) < 5);
}
