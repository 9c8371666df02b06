//! Running out of descriptors, terminals and disk, each within the test's own limits.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::*;

/// Mounts of a test's own, for the commands that it runs through here.
struct Mounts<'a> {
    tau: &'a Sandbox,
    holder: Running,
}

impl<'a> Mounts<'a> {
    fn new(tau: &'a Sandbox, mounting: &str) -> Self {
        let script = format!("{mounting} && echo mounted && exec sleep 600");
        let mut holder = Running::start(tau.command("unshare --map-root-user --mount sh -c").arg(script));
        let (is_running, _) = until(|| (holder.is_running(), holder.stdout()), |seen| !seen.0 || !seen.1.is_empty());
        assert!(is_running, "{:?}", holder.finish());
        Self { tau, holder }
    }

    fn launch(&self, script: &str) -> Running {
        let enter = format!("nsenter --target {} --user --mount --preserve-credentials sh -c", self.holder.pid());
        Running::start(self.tau.command(&enter).arg(format!("cd; {script}")))
    }

    #[track_caller]
    fn sh(&self, script: &str) -> Outcome {
        self.launch(script).finish()
    }
}

#[track_caller]
fn still_works(shell: &Pane, mark: u32) {
    shell.enter(&format!("echo alive-$(({mark}))"));
    shell.wait_for_line(&format!("alive-{mark}"));
}

#[test]
fn without_descriptors_new_things_are_refused_and_no_old_one_is_harmed() {
    let tau = Sandbox::new();
    tau.sh("ulimit -n 80; tau start").ok();
    let (shell, program, mut wire) = (tau.focused().ready(), tau.hidden_puppet(), tau.connect());
    let state = tau.state_dir().join("state.json");
    let refused = (0..80).map(|_| tau.run("ht spawn --background cat")).find(|spawn| spawn.status != Some(0));
    refused.unwrap().fails_with("(ulimit -n) is 80");
    tau.attach().detach();
    let surfaces = wire.call("surface.list", json!({}));

    let hoard: Vec<Connection> = (0..64).map(|_| tau.connect()).collect();
    tau.run("ht ping").fails_with("(ulimit -n) is 80");
    wire.call("surface.send_text", json!({"surface_id": program.id, "text": "x".repeat(100_000)}));
    wire.call("workspace.rename", json!({"workspace_id": "ws:1", "name": "short of files"}));
    until(|| std::fs::read_to_string(&state).unwrap_or_default(), |saved| saved.contains("short of files"));
    drop(hoard);
    until(|| tau.run("ht ping"), |ping| ping.status == Some(0));
    tau.crash();
    assert_eq!(column(&tau.get("surface.list"), "pid"), column(&surfaces, "pid"));
    still_works(&shell, 1);
}

#[test]
fn an_upgrade_that_lacks_descriptors_keeps_none_and_works_later() {
    let tau = Sandbox::started();
    let (keeper, shell, _idle) = (tau.keeper_pid(), tau.focused().ready(), [(); 20].map(|()| tau.connect()));
    // The watch on the configuration is the last file that a new server gives it.
    let held = until(|| process::descriptors(keeper), |files| files.len() > 10).len();
    process::limit_descriptors(keeper, held as u64 + 8);
    tau.run("tau upgrade").fails_with("open files");
    assert!(process::descriptors(keeper).len() <= held + 2);
    process::limit_descriptors(keeper, 200);
    tau.upgrade();
    still_works(&shell, 1);
}

#[test]
fn a_start_without_descriptors_says_so_and_leaves_the_saved_layout() {
    let tau = Sandbox::started();
    tau.split("right");
    tau.stop();
    for limit in [12, 14, 20, 40] {
        tau.sh(&format!("ulimit -n {limit}; tau start")).fails_with("open files");
        tau.wait_until_stopped();
    }
    tau.start();
    assert_eq!(tau.surfaces(), numbered("surface:", 2));
}

#[test]
fn the_transcripts_page_outlasts_a_shortage_of_descriptors() {
    let tau = Sandbox::new();
    tau.write("talk.jsonl", "{\"type\":\"session\"}\n");
    let server = tau.launch("sh -c 'ulimit -n 16; exec ht transcript serve talk.jsonl'");
    let url = until(|| server.stdout(), |url| url.ends_with('\n'));
    let (address, path) = url.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
    let hoard = [(); 20].map(|()| TcpStream::connect(address).unwrap());
    until(|| process::descriptors(server.pid()).len(), |&open| open >= 15);
    drop(hoard);
    let (mut page, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    write!(page, "GET /{path} HTTP/1.1\r\n\r\n").and_then(|()| page.read_to_string(&mut answer)).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
}

#[test]
#[ignore = "needs a mount namespace"]
fn without_terminals_new_panes_are_refused_and_the_saved_layout_waits() {
    const CAUSE: &str = "limit on terminals";
    let tau = Sandbox::new();
    let few = "mount -t devpts -o newinstance,max=3,ptmxmode=666 none /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx";
    let mounts = Mounts::new(&tau, few);
    mounts.sh("tau start").ok();
    let (shell, _, last) = (tau.focused().ready(), tau.split("right"), tau.split("down"));
    for opening in ["new-split down", "new-workspace", "spawn --float cat", "shell start -- cat"] {
        tau.run(&format!("ht {opening}")).fails_with(CAUSE);
    }
    still_works(&shell, 1);
    last.ht("close-surface");
    until(|| tau.run("ht new-split down"), |split| split.status == Some(0));
    let surfaces = tau.surfaces();
    tau.stop();

    until(|| mounts.sh("ls /dev/pts").ok(), |terminals| terminals == "ptmx");
    let hoard = mounts.launch("exec 3<>/dev/ptmx 4<>/dev/ptmx 5<>/dev/ptmx; echo held; exec sleep 600");
    until_eq(|| hoard.stdout(), "held\n");
    mounts.sh("tau start").fails_with(CAUSE);
    tau.wait_until_stopped();
    drop(hoard);
    mounts.sh("tau start").ok();
    assert_eq!(tau.surfaces(), surfaces);
}

#[test]
#[ignore = "needs a mount namespace"]
fn a_full_disk_is_reported_damages_no_file_and_is_caught_up_with() {
    const CAUSE: &str = "No space left";
    const FILL: &str = "cat /dev/zero >>state/fill";
    let tau = Sandbox::new();
    tau.mkdir("state");
    tau.write("short.jsonl", "{\"type\":\"session\"}\n");
    let prompt = json!({"type": "message", "message": {"role": "user", "content": "word ".repeat(5000)}});
    tau.write("long.jsonl", format!("{}{prompt}\n", tau.read("short.jsonl")));
    let mounts = Mounts::new(&tau, "mount -t tmpfs -o size=1m none state");
    let saved = || mounts.sh("cat state/tau/*/state.json").stdout;
    let files = || mounts.sh("cksum state/*.* state/tau/*/state.json*").ok();
    mounts.sh("tau start; ht rename-workspace before; ht save-layout state/layout.toml").ok();
    mounts.sh("ht transcript export short.jsonl --output state/page.html; ht screenshot --output state/a.png").ok();
    let shell = tau.focused().ready();
    until(saved, |state| state.contains("before"));

    mounts.sh(FILL).fails_with(CAUSE);
    let before = files();
    tau.ht("rename-workspace after");
    until(|| tau.ht("health"), |health| health.contains(CAUSE));
    for writing in [
        "ht save-layout --force state/layout.toml",
        "ht save-layout state/new.toml",
        "ht transcript export long.jsonl --output state/page.html",
        "ht screenshot --output state/a.png",
        "ht trust",
        "tau status >state/status",
    ] {
        mounts.sh(writing).fails_with(CAUSE);
    }
    tau.upgrade();
    tau.crash();
    still_works(&shell, 1);
    until(|| tau.ht("health"), |health| health.contains(CAUSE));
    until_eq(files, before);
    mounts.sh("rm state/fill").ok();
    until(saved, |state| state.contains("after"));
    until_eq(|| tau.get("system.health")["ok"].take(), true);

    mounts.sh(FILL).fails_with(CAUSE);
    tau.ht("rename-workspace lost");
    tau.run("tau stop").fails_with(CAUSE);
    mounts.sh("tau start").ok();
    assert_eq!(column(&tau.get("workspace.list"), "name"), ["after"]);
}
