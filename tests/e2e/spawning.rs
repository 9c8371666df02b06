//! `ht spawn` and `ht resize`.

use crate::support::*;

#[test]
fn arguments_reach_the_program_untouched() {
    let tau = Sandbox::started();
    tau.script("show", r#"printf '[%s]\n' "$@" "$PWD" "$FROM_CALLER""#);
    let directory = tau.mkdir("sub");
    let id = tau.sh("cd sub; FROM_CALLER=yes ht spawn --background --keep -- show 'a b' '$HOME;*' '' --keep").ok();
    let pane = tau.pane(id);
    assert_eq!(pane.ht("wait --exit"), "0");
    assert_eq!(pane.history(), ["[a b]", "[$HOME;*]", "[]", "[--keep]", &format!("[{directory}]"), "[yes]"]);
}

#[test]
fn a_long_command_runs_once_whatever_the_shell_does() {
    let mut tau = Sandbox::new();
    tau.set_env("SHELL", tau.script("greedy-shell", "cat >/dev/null"));
    tau.start();
    for (placement, length) in [("--split down", 5_000), ("--background", 100_000)] {
        let word = "x".repeat(length);
        let pane = tau.spawn(&format!("{placement} --keep"), &format!("echo {word} >>ran{length}"));
        assert_eq!(pane.ht("wait --exit"), "0");
        assert!(tau.read(&format!("ran{length}")) == word + "\n");
    }
}

#[test]
fn spawn_moves_the_focus_only_when_asked() {
    let tau = Sandbox::started();
    let first = tau.focused();
    assert_eq!(tau.spawn("--split up --title helper", "cat").info()["title"], "helper");
    assert_eq!((tau.focused(), first.place()), (first.clone(), [0, 50, 100, 50]));
    assert_eq!(tau.spawn("--focus", "cat"), tau.focused());
}

#[test]
fn a_background_surface_has_its_own_size_and_no_place() {
    let tau = Sandbox::started();
    let terminal = tau.attach();
    let pane = tau.spawn("--background --size 132x43", "trap 'stty size' WINCH; stty size; while :; do read x; done");
    pane.wait_for_line("43 132");
    terminal.resize(60, 20);
    until_eq(|| tau.focused().size(), (60, 18));
    assert_eq!((pane.size(), column(&tau.get("pane.list"), "surface_id")), ((132, 43), vec![tau.focused().id]));
    pane.ht("resize --size 50x10");
    pane.wait_for_line("10 50");
}

#[test]
fn a_kept_surface_outlives_its_program() {
    let tau = Sandbox::started();
    let (kept, unkept) = (tau.spawn("--keep", "echo last words; exit 5"), tau.spawn("--background", "true"));
    assert_eq!([kept.ht("wait --exit"), kept.ht("wait --exit")], ["5", "5"]);
    assert_eq!((kept.history(), &kept.info()["exit"]["code"]), (vec!["last words".to_owned()], &json!(5)));
    tau.attach().wait_for("exited 5");
    kept.try_ht("send more").fails_with(&kept.id);
    until(|| tau.surfaces(), |ids| !ids.contains(&unkept.id));
    kept.ht("close-surface");
    assert_eq!(tau.surfaces().len(), 1);
}

#[test]
fn what_cannot_start_is_named_and_leaves_nothing() {
    let tau = Sandbox::started();
    tau.focused().ready();
    let file = tau.write("plain-file", "text");
    tau.install(&tau.write("orphan", "#!/no/such/interpreter\n"), "orphan");
    let before = (tau.get("pane.list"), tau.surfaces(), process::children(tau.keeper_pid()));
    let cases = [
        ("spawn -- no-such-program", "no-such-program"),
        ("spawn --background -- ./plain-file", "plain-file"),
        (&format!("spawn -- {}", tau.path("bin/orphan")), "interpreter"),
        ("spawn --cwd /no/such/directory -- cat", "/no/such/directory"),
        (&format!("spawn --cwd {file} -- cat"), "not a directory"),
        ("new-split --shell no-such-shell", "no-such-shell"),
        ("new-split --cwd /no/such/directory", "/no/such/directory"),
        ("new-workspace --cwd /no/such/directory", "/no/such/directory"),
    ];
    for (command, cause) in cases {
        tau.run(&format!("ht {command}")).fails_with(cause);
    }
    assert_eq!((tau.get("pane.list"), tau.surfaces(), process::children(tau.keeper_pid())), before);
    assert_eq!(tau.status()["workspaces"], 1);
}

#[test]
fn a_split_still_opens_when_its_neighbours_directory_is_gone() {
    let tau = Sandbox::started();
    let directory = tau.mkdir("doomed");
    tau.workspace("--cwd doomed");
    std::fs::remove_dir(directory).unwrap();
    tau.split("right");
}

#[test]
fn a_program_inherits_nothing_but_its_terminal() {
    let tau = Sandbox::new();
    tau.sh("trap '' INT PIPE HUP; ulimit -S -n 700; tau start 7</dev/null").ok();
    let program = tau.hidden_puppet();
    until(|| process::descriptors(program.pid()), |open| open.len() == 3);
    let pane = tau.spawn("--background --keep", "ulimit -n; kill -INT $$; echo survived");
    assert_eq!((pane.ht("wait --exit"), pane.history()), ("130".to_owned(), vec!["700".to_owned()]));
}
