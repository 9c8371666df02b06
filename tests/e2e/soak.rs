//! Kills and upgrades at random moments, while panes print numbered lines and others run editors.
//!
//! `TAU_SOAK=full` gives 100 kills and 20 upgrades, and `TAU_SEED` another order and other moments.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use crate::support::*;

const PRINTERS: usize = 20;
const LINES_A_BURST: u64 = 4;
/// A PTY gives at most this much in one read, which is all that a kill may cost.
const READ_BYTES: usize = 4096;

/// The number is there twice, so that two lines joined by a lost read cannot pass for one.
fn line(number: u64) -> String {
    format!("{number} \x1b[3{}mof\x1b[m {number}\r\n", number % 8)
}

fn number_of(line: &str) -> Option<u64> {
    line.split_once(" of ").filter(|(first, second)| first == second)?.0.parse().ok()
}

/// Sets its flag even after a panic, so that the printing thread ends.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

/// `editors` echo what is typed, and otherwise keep their screens.
fn soak(tau: &Sandbox, editors: &[Pane]) {
    let full = std::env::var("TAU_SOAK").is_ok_and(|length| length == "full");
    let (kills, upgrades) = if full { (100, 20) } else { (12, 4) };
    let seed = std::env::var("TAU_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Random(seed);
    let mut is_upgrade = vec![false; kills];
    for _ in 0..upgrades {
        is_upgrade.insert(random.below(is_upgrade.len() as u64) as usize, true);
    }

    tau.workspace("");
    let mut printers = vec![tau.focused_puppet()];
    printers.extend((1..PRINTERS).map(|_| tau.hidden_puppet()));
    let terminal = tau.attach();
    let pids = || column(&tau.get("surface.list"), "pid");
    let owners = || [tau.server_pid(), tau.keeper_pid()];
    let open_files = |owners: [u32; 2]| owners.map(|pid| process::descriptors(pid).len());
    let (pids_before, files_before) = (pids(), open_files(owners()));

    // Every printer has printed the lines below `printed`, and none has begun the burst after those.
    let (printed, done) = (AtomicU64::new(0), AtomicBool::new(false));
    let wait_until_parsed = |count: u64| {
        for printer in &printers {
            printer.wait_until(|screen| {
                screen.lines.iter().filter_map(|line| number_of(line)).any(|seen| seen + 1 >= count)
            });
        }
    };
    let mut across_upgrades: Vec<Range<u64>> = Vec::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(SeqCst) {
                let first = printed.load(SeqCst);
                let burst: String = (first..first + LINES_A_BURST).map(line).collect();
                printers.iter().for_each(|printer| printer.print(&burst));
                printed.fetch_add(LINES_A_BURST, SeqCst);
                input_gap(5);
            }
        });
        let _stop_printing = SetOnDrop(&done);
        for (round, &is_upgrade) in is_upgrade.iter().enumerate() {
            input_gap(random.below(60));
            let (name, first) = (format!("round {round}"), printed.load(SeqCst) + LINES_A_BURST);
            let editor = &editors[round % editors.len()];
            editor.call("surface.send_text", json!({"text": format!("{round},")}));
            editor.call("surface.rename", json!({"name": name}));
            if is_upgrade {
                tau.upgrade();
                let end = printed.load(SeqCst) + LINES_A_BURST;
                wait_until_parsed(end);
                across_upgrades.push(first..end);
            } else {
                tau.crash();
            }
            assert_eq!((text(&editor.info()["title"]), pids()), (name, pids_before.clone()), "seed {seed}");
        }
    });

    let total = printed.load(SeqCst) + 2;
    printers.iter().for_each(|printer| printer.show(line(total - 2) + &line(total - 1)));
    terminal.wait_for(&format!("of {}", total - 1));
    let mut lost = 0;
    for printer in &printers {
        let numbers: Vec<u64> = printer.history().iter().filter_map(|line| number_of(line)).collect();
        assert!(numbers.is_sorted_by(|one, next| one < next), "seed {seed}: a line is repeated or out of order");
        let missing =
            across_upgrades.iter().flat_map(Range::clone).find(|number| numbers.binary_search(number).is_err());
        assert_eq!(missing, None, "seed {seed}: an upgrade lost a line");
        lost += total as usize - numbers.len();
    }
    assert!(lost <= kills * READ_BYTES / line(0).len(), "seed {seed}: {lost} lines lost");
    for (index, editor) in editors.iter().enumerate() {
        let typed: String = (index..is_upgrade.len()).step_by(editors.len()).map(|round| format!("{round},")).collect();
        editor.wait_until(|screen| screen.lines.concat().contains(&typed));
    }
    assert!(pids_before.iter().all(|pid| process::is_alive(pid.parse().unwrap())));
    let owners = owners();
    until(|| open_files(owners), |now| now[0] <= files_before[0] && now[1] <= files_before[1]);
    println!("{kills} kills, {upgrades} upgrades: {lost} of {} lines lost in flight", total as usize * PRINTERS);
}

#[test]
fn kills_and_upgrades_lose_no_process_descriptor_or_line() {
    let tau = Sandbox::started();
    let editors =
        [(); 2].map(|()| tau.spawn("--background", r"stty raw -echo; printf '\033[?1049hediting\r\n'; exec cat"));
    editors.iter().for_each(|editor| drop(editor.wait_for("editing")));
    soak(&tau, &editors);
}

#[test]
#[ignore = "second tier"]
fn kills_and_upgrades_leave_vim_editing() {
    let tau = Sandbox::started();
    tau.use_program("vim");
    let editors = [(); 2].map(|()| tau.spawn("--background", "exec vim --clean -n +startinsert"));
    editors.iter().for_each(|editor| drop(editor.wait_for("INSERT")));
    soak(&tau, &editors);
}
