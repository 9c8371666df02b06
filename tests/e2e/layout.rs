//! Workspaces and splits, driven by `ht` with nobody attached.

use crate::support::*;

#[test]
fn a_split_goes_to_the_side_named_and_takes_the_focus() {
    let tau = Sandbox::started();
    let first = tau.focused();
    let sides = [
        ("right", [50, 0, 50, 100]),
        ("left", [0, 0, 50, 100]),
        ("down", [0, 50, 100, 50]),
        ("up", [0, 0, 100, 50]),
        ("vertical", [0, 50, 100, 50]),
        ("left --ratio 0.2", [0, 0, 20, 100]),
    ];
    for (side, place) in sides {
        let pane = tau.split(side);
        assert_eq!((pane.place(), tau.focused()), (place, pane.clone()), "{side}");
        tau.ht("close-surface");
        assert_eq!((first.place(), tau.focused()), ([0, 0, 100, 100], first.clone()));
    }
    tau.split("--no-focus");
    assert_eq!(tau.focused(), first);
}

#[test]
fn programs_learn_each_new_size() {
    let tau = Sandbox::started();
    let left = tau.focused_puppet();
    let whole = left.tty_size();
    let right = tau.puppet("--split right --focus");
    let (half, rows) = left.tty_size();
    assert_eq!((half + 1 + right.tty_size().0, rows), whole);

    left.ht("resize-split right 7");
    assert_eq!([left.tty_size(), right.tty_size()], [(half + 7, rows), (whole.0 - half - 8, rows)]);
    left.ht(&format!("swap {}", right.id));
    assert_eq!((right.tty_size().0, right.place()[0]), (half + 7, 0));
    left.ht("zoom");
    assert_eq!([left.tty_size(), left.size()], [whole; 2]);
    left.ht("zoom --off");
    assert_eq!(left.tty_size().0, whole.0 - half - 8);
    right.ht("close-surface");
    assert_eq!(left.tty_size(), whole);
}

#[test]
fn a_split_with_no_room_fails_and_starts_nothing() {
    for side in ["right", "down"] {
        let tau = Sandbox::started();
        let refused = (0..12).map(|_| tau.run(&format!("ht new-split {side}"))).find(|split| split.status != Some(0));
        refused.unwrap().fails_with("no room");
        let before = (tau.get("pane.list"), process::children(tau.keeper_pid()));
        tau.run(&format!("ht spawn --split {side} -- sleep 60")).fails_with("no room");
        assert_eq!(tau.connect().error("surface.split", json!({"direction": side}))["code"], -32002);
        assert_eq!((tau.get("pane.list"), process::children(tau.keeper_pid())), before);
    }
}

#[test]
fn a_pane_closes_with_its_program_and_a_workspace_with_its_last_pane() {
    let tau = Sandbox::started();
    let first = tau.focused();
    let (second, third) = (tau.workspace(""), tau.split("down"));
    third.enter("exit");
    until_eq(|| tau.focused(), second.clone());
    second.enter("exit 3");
    until_eq(|| tau.surfaces(), [first.id.clone()]);
    assert_eq!(column(&tau.get("workspace.list"), "id"), [first.workspace()]);
}

#[test]
fn closing_hangs_up_on_the_shell_and_its_job() {
    let tau = Sandbox::started();
    let (shell, hidden) = (tau.workspace(""), tau.hidden_puppet());
    shell.enter("sleep 3600");
    let job = until(|| process::children(shell.pid()), |jobs| !jobs.is_empty())[0];
    let pids = [shell.pid(), job, hidden.pid()];
    tau.ht(&format!("close-workspace --workspace {}", shell.workspace()));
    pids.into_iter().for_each(process::wait_for_end);
    assert_eq!(tau.surfaces().len(), 1);
}

#[test]
fn workspaces_are_listed_named_and_selected() {
    let tau = Sandbox::started();
    let (first, directory) = (tau.focused(), tau.mkdir("api"));
    let second = tau.workspace("--name api --cwd api");
    let third = tau.workspace("--no-focus --name web");
    assert_eq!((tau.focused(), text(&second.info()["cwd"])), (second.clone(), directory));

    tau.ht(&format!("rename-workspace --workspace {} 'first 日本'", first.workspace()));
    assert_eq!(column(&tau.get("workspace.list"), "name"), ["first 日本", "api", "web"]);
    let steps = [
        ("next-workspace".to_owned(), &third),
        ("next-workspace".to_owned(), &first),
        ("previous-workspace".to_owned(), &third),
        (format!("select-workspace --workspace {}", second.workspace()), &second),
        (format!("focus-surface --surface {first}"), &first),
    ];
    for (verb, expected) in steps {
        tau.ht(&verb);
        assert_eq!(tau.get("workspace.current")["id"], expected.workspace(), "{verb}");
    }
    assert_eq!(column(&tau.get("system.tree"), "active"), ["true", "false", "false"]);
}

#[test]
fn ids_are_never_reused() {
    let tau = Sandbox::started();
    let pane = tau.workspace("");
    let workspace = pane.workspace();
    pane.ht("close-surface");
    tau.crash();
    let next = tau.workspace("");
    assert!(next != pane && next.workspace() != workspace);
}

#[test]
fn a_given_title_outranks_the_programs() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    program.show("\x1b]2;from the program\x07");
    assert_eq!(program.info()["title"], "from the program");
    program.ht("rename-surface mine");
    program.show("\x1b]0;again\x07");
    assert_eq!(program.info()["title"], "mine");
}

#[test]
fn every_listing_verb_prints_text_and_json() {
    let tau = Sandbox::started();
    let verbs = [
        ("tree", "surface:1"),
        ("list-workspaces", "ws:1"),
        ("current-workspace", "ws:1"),
        ("list-surfaces", "surface:1"),
        ("list-panes", "surface:1"),
        ("identify", "surface:1"),
        ("version", env!("CARGO_PKG_VERSION")),
        ("capabilities", "surface.send_text"),
        ("health", "ok"),
        ("doctor", tau.socket.to_str().unwrap()),
    ];
    for (verb, expected) in verbs {
        assert!(tau.ht(verb).to_lowercase().contains(&expected.to_lowercase()), "{verb}");
        assert!(tau.run(&format!("ht {verb} --json")).json().to_string().contains(expected), "{verb}");
    }
}
