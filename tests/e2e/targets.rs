//! Which surface a call means.

use crate::support::*;

#[test]
fn an_unknown_or_closed_id_is_an_error_and_no_other_pane_is_used() {
    let tau = Sandbox::started();
    let (focused, closed) = (tau.focused_puppet(), tau.workspace("--no-focus"));
    let workspace = closed.workspace();
    closed.ht("close-surface");
    let before = tau.get("system.tree");
    let verbs = [
        "send text",
        "send-key enter",
        "read-screen",
        "close-surface",
        "focus-surface",
        "rename-surface name",
        "new-split",
        "spawn cat",
        "spawn --background cat",
        "zoom",
        "resize --size 9x9",
        "resize-split left",
        "wait --text x",
        "events",
    ];
    for missing in [closed, tau.pane("surface:999"), tau.pane("nonsense")] {
        verbs.iter().for_each(|verb| missing.try_ht(verb).fails_with(&missing.id));
        tau.run(&format!("ht swap {missing}")).fails_with(&missing.id);
    }
    for verb in ["select-workspace", "close-workspace", "rename-workspace name", "list-panes"] {
        tau.run(&format!("ht {verb} --workspace {workspace}")).fails_with(&workspace);
    }
    tau.run("ht send --surface '' text").fails_with("surface");
    assert_eq!(tau.connect().error("surface.close", json!({"surface_id": "surface:999"}))["code"], -32001);
    focused.reads_nothing_more();
    assert_eq!(tau.get("system.tree"), before);
}

#[test]
fn a_new_pane_in_an_unseen_workspace_gets_text_sent_at_once() {
    let tau = Sandbox::started();
    let (focused, terminal) = (tau.focused_puppet(), tau.attach());
    let mut wire = tau.connect();
    let first = wire.call("workspace.create", json!({"focus": false}))["surface_id"].take();
    let second = wire.call("surface.split", json!({"surface_id": first}))["id"].take();
    for id in [&second, &first] {
        wire.call("surface.send_text", json!({"surface_id": id, "text": "echo in $HT_SURFACE\r"}));
    }
    for id in [text(&first), text(&second)] {
        tau.pane(&id).wait_for(&format!("in {id}"));
    }
    terminal.send("a");
    focused.reads("a");
    assert_eq!(tau.focused(), *focused);
}

#[test]
fn inside_a_pane_calls_mean_that_pane_and_its_workspace() {
    for ht in ["ht", "env -u HT_SURFACE ht"] {
        let tau = Sandbox::started();
        let caller = tau.focused().ready();
        let neighbour = tau.puppet("--focus");
        let elsewhere = tau.workspace("--name elsewhere");
        caller
            .enter(&format!("{ht} rename-surface me; {ht} rename-workspace mine; {ht} identify -j >who; {ht} send hi"));
        neighbour.reads("hi");

        assert_eq!(caller.info()["title"], "me");
        assert_eq!(column(&tau.get("workspace.list"), "name"), ["mine", "elsewhere"]);
        let who: Value = serde_json::from_str(&tau.read("who")).unwrap();
        assert_eq!([&who["surfaceId"], &who["focused_surface"]], [&caller.id, &elsewhere.id]);
        assert_eq!(who["metadata"]["cwd"], tau.path(""));
    }
}

#[test]
fn a_caller_whose_pane_has_closed_gets_an_error() {
    let tau = Sandbox::started();
    let focused = tau.focused_puppet();
    tau.run("env HT_SURFACE=surface:1 ht send text").fails_with("surface:1");
    focused.reads_nothing_more();
}

#[test]
fn a_workspace_goes_by_its_number_or_its_name_unless_that_is_ambiguous() {
    let tau = Sandbox::started();
    let [gone, api, two] = ["gone", "api", "2"].map(|name| tau.workspace(&format!("--name {name}")).workspace());
    tau.ht("close-workspace --workspace gone");
    tau.run(&format!("ht list-panes --workspace {gone}")).fails_with(&gone);
    for (given, id) in [("api", &api), ("3", &two)] {
        tau.ht(&format!("select-workspace --workspace {given}"));
        assert_eq!(tau.get("workspace.current")["id"], **id);
    }
    tau.run("ht close-workspace --workspace 2").fails_with(&format!("could be {api} or {two}"));
    tau.run("ht set-status --workspace 4 key value").fails_with("no workspace \"4\"");
    tau.run("ht split-window -h").fails_with("ht new-split right");
}
