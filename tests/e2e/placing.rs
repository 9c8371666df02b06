//! Floats, moving panes about, and typing into several at once.

use crate::support::*;

fn corner(terminal: &Terminal) -> Option<(usize, usize)> {
    terminal.screen().find("╭")
}

#[test]
fn a_float_covers_the_tiles_and_its_keys_move_size_and_hide_it() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let tile = tau.focused_puppet();
    tile.show("#".repeat(80 * 22));
    let float = tau.puppet("--float --size 20x4 --focus");
    float.show("afloat");
    let screen = terminal.wait_for("afloat");
    assert_eq!((float.tty_size(), tile.tty_size()), ((20, 4), (80, 22)));
    assert_eq!(screen.lines[9], format!("{0}│afloat{1}│{0}", "#".repeat(29), " ".repeat(14)));

    terminal.prefix("\x1b[1;2D");
    terminal.prefix("\x1b[1;2B");
    until_eq(|| corner(&terminal), Some((25, 10)));
    terminal.prefix("\x1b[1;3C");
    until_eq(|| float.tty_size(), (25, 4));
    float.ht("resize --size 500x2");
    assert_eq!(float.tty_size(), (78, 2));

    terminal.prefix("t");
    terminal.wait_until(|screen| !screen.contains("afloat") && screen.contains("1 hidden"));
    terminal.send("a");
    tile.reads("a");
    terminal.prefix("t");
    terminal.send("b");
    float.reads("b");
}

#[test]
fn the_focused_float_is_on_top_and_a_covered_cursor_is_hidden() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let tile = tau.focused_puppet();
    let floats = ["lower", "upper"].map(|word| {
        let float = tau.puppet("--float --size 20x4");
        float.ht("set-float --x 0 --y 0");
        float.show(word);
        float
    });
    terminal.wait_until(|screen| screen.contains("upper") && !screen.contains("lower"));
    until_eq(|| terminal.cursor(), None);
    tile.show("\x1b[10;1H");
    until_eq(|| terminal.cursor(), Some((0, 10)));
    floats[0].ht("focus-surface");
    terminal.wait_until(|screen| screen.contains("lower") && !screen.contains("upper"));
    until_eq(|| terminal.cursor(), Some((6, 1)));
}

#[test]
fn a_float_docks_and_floats_again_and_takes_the_last_tiles_place() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let first = tau.focused().ready();
    terminal.prefix("@");
    terminal.wait_for("only tile");
    terminal.prefix("t");
    until_eq(|| tau.surfaces().len(), 2);
    let float = tau.focused();
    terminal.prefix("@");
    until_eq(|| float.place(), [50, 0, 50, 100]);
    terminal.prefix("@");
    until_eq(|| float.info()["floating"].clone(), true);
    float.ht(&format!("swap {first}"));
    assert_eq!((first.info()["floating"].clone(), float.place()), (json!(true), [0, 0, 100, 100]));
    first.ht("set-float --hide");
    float.ht("close-surface");
    assert_eq!((first.place(), tau.focused()), ([0, 0, 100, 100], first.clone()));
}

#[test]
fn floats_survive_a_crash_an_upgrade_and_a_reboot() {
    let tau = Sandbox::started();
    let (seen, hidden) = (tau.split("right"), tau.split("down"));
    hidden.ht("attach-surface --float");
    hidden.ht("set-float --hide");
    seen.ht("attach-surface --float --size 30x5 --focus");
    seen.ht("set-float --x 3 --y 2");
    let before = tau.get("pane.list");
    for mishap in [Sandbox::crash, Sandbox::upgrade, |tau: &Sandbox| (tau.stop(), tau.start()).1] {
        mishap(&tau);
        assert_eq!((tau.get("pane.list"), seen.size()), (before.clone(), (30, 5)));
    }
}

#[test]
fn a_surface_goes_to_and_from_the_background_with_its_program() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let first = tau.focused();
    first.try_ht("background-surface").fails_with("only pane");
    let job = tau.hidden_puppet();
    job.show("working");
    job.ht("attach-surface --split down --ratio 0.3");
    assert_eq!((job.place(), tau.focused()), ([0, 70, 100, 30], first.clone()));
    job.ht("note-surface 'q quits'");
    terminal.wait_until(|screen| screen.contains("working") && screen.contains(" q quits "));
    job.ht("note-surface");
    terminal.wait_for_no("q quits");

    job.ht("focus-surface");
    terminal.prefix("_");
    terminal.wait_for_no("working");
    terminal.prefix("+");
    terminal.wait_for("Bring from the background");
    terminal.send("\r");
    terminal.wait_for("│working");
    terminal.send("x");
    job.reads("x");
}

#[test]
fn a_pane_moves_between_workspaces() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let first = tau.focused();
    let second = tau.workspace("--name other");
    terminal.prefix("m");
    terminal.wait_for("Move pane to");
    terminal.send("\r");
    until_eq(|| second.workspace(), first.workspace());
    assert_eq!((column(&tau.get("workspace.list"), "id"), tau.focused()), (vec![first.workspace()], second.clone()));

    let fresh = second.ht("move-surface");
    assert_eq!((second.workspace(), tau.focused()), (fresh.clone(), first.clone()));
    let float = tau.spawn("--float --size 10x3", "sleep 60");
    float.ht(&format!("move-surface --workspace {fresh} --focus"));
    assert_eq!((float.workspace(), float.size(), tau.focused()), (fresh, (10, 3), float.clone()));
}

#[test]
fn a_refused_move_changes_nothing() {
    let tau = Sandbox::started();
    let first = tau.focused();
    let narrow = tau.spawn("--split right --ratio 0.01", "sleep 60");
    let float = tau.spawn("--float", "sleep 60");
    let before = tau.get("system.tree");
    float.try_ht(&format!("attach-surface --split right --beside {narrow}")).fails_with("no room");
    first.try_ht(&format!("attach-surface --beside {first}")).fails_with("beside itself");
    first.try_ht("move-surface --workspace ws:9").fails_with("no workspace");
    first.try_ht("set-float --hide").fails_with("not a floating pane");
    tau.run("ht lay-out diagonal").fails_with("even-horizontal");
    assert_eq!(column(&tau.get("system.tree"), "layout"), column(&before, "layout"));
    tau.ht("lay-out even-vertical");
    assert_eq!((narrow.place(), float.info()["floating"].clone()), ([0, 50, 100, 50], json!(true)));
}

#[test]
fn synchronized_typing_is_encoded_for_each_pane_that_shows() {
    let tau = Sandbox::new();
    let terminal = tau.attach_sized(90, 24);
    let plain = tau.focused_puppet();
    let (modern, left_out) = (tau.puppet("--split right"), tau.puppet("--split down"));
    modern.show("\x1b[>1u\x1b[?2004h");
    terminal.prefix("S");
    terminal.wait_for("typing into 3 panes");
    tau.ht(&format!("synchronize --off {}", left_out.id));
    terminal
        .wait_until(|screen| screen.contains("typing into 2 panes") && screen.lines[0].matches("SYNC").count() == 2);

    terminal.send("a\x1b[99;5u\x1b[200~text\x1b[201~");
    plain.reads("a\x03text");
    modern.reads("a\x1b[99;5u\x1b[200~text\x1b[201~");
    plain.ht("send script");
    plain.reads("script");
    terminal.prefix("z");
    terminal.send("zoomed");
    plain.reads("zoomed");
    modern.reads_nothing_more();
    left_out.reads_nothing_more();
    terminal.prefix("z");
    terminal.prefix("S");
    terminal.wait_for_no("SYNC");
}

#[test]
fn any_order_of_moves_leaves_a_layout_that_opens_again() {
    let tau = Sandbox::started();
    let mut panes = vec![tau.focused()];
    panes.extend((0..4).map(|_| tau.split("right")));
    let (mut random, mut connection) = (Random(7), tau.connect());
    for _ in 0..600 {
        let [id, other] = [0, 1].map(|_| &panes[random.below(5) as usize]);
        let (method, mut params) = match random.below(9) {
            0 => ("surface.attach", json!({"placement": "float", "beside": other.id})),
            1 => ("surface.attach", json!({"placement": "down", "beside": other.id})),
            2 => ("surface.background", json!({})),
            3 => ("surface.move", json!({})),
            4 => ("surface.move", json!({"workspace_id": other.workspace()})),
            5 => ("surface.set_float", json!({"hidden": true})),
            6 => ("surface.swap", json!({"other": other.id})),
            7 => ("surface.zoom", json!({})),
            _ => ("surface.focus", json!({})),
        };
        params["surface_id"] = json!(id.id);
        connection.request(1, method, params);
        connection.receive();
        let mut placed = Vec::new();
        for workspace in column(&connection.call("workspace.list", json!({})), "id") {
            for pane in connection.call("pane.list", json!({"workspace_id": workspace})).as_array().unwrap() {
                assert!(pane["focused"] == false || pane["hidden"] == false, "{method}: {pane}");
                placed.push((text(&pane["surface_id"]), workspace.clone()));
            }
        }
        placed.sort();
        let all = connection.call("surface.list", json!({}));
        let shown = all.as_array().unwrap().iter().filter(|surface| surface["background"] == false);
        assert_eq!(placed, Vec::from_iter(shown.map(|found| (text(&found["id"]), text(&found["workspace_id"])))));
    }
    let before = column(&tau.get("system.tree"), "layout");
    tau.stop();
    tau.start();
    assert_eq!(column(&tau.get("system.tree"), "layout"), before);
}

#[test]
fn choosing_a_background_pane_that_has_gone_changes_nothing() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let (gone, server) = (tau.hidden_puppet(), tau.server_pid());
    terminal.prefix("+");
    terminal.wait_for("Bring from the background");
    gone.ht("close-surface");
    terminal.send("\r");
    terminal.wait_for("there is no surface");
    assert_eq!(column(&tau.get("system.tree")[0]["surfaces"], "id"), ["surface:1"]);
    assert_eq!(tau.server_pid(), server);
}

#[test]
fn a_plan_and_a_progress_bar_move_with_their_pane() {
    let tau = Sandbox::started();
    let (pane, home) = (tau.focused(), tau.workspace("").workspace());
    pane.call("plan.set", json!({"agent_id": "pi", "steps": [{"id": "a", "title": "Build"}]}));
    pane.call("sidebar.set_progress", json!({"value": 0.5}));
    pane.call("surface.move", json!({"workspace_id": home}));
    let plan = pane.call("plan.update", json!({"agent_id": "pi", "step_id": "a", "state": "done"}));
    assert_eq!(plan["steps"][0]["state"], "done");
    assert_eq!(tau.get("sidebar.get")["workspaces"][0]["progress"]["value"], 0.5);
}

#[test]
fn an_upgrade_does_not_repeat_an_action_that_ran_under_a_dialog() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    terminal.prefix("~");
    terminal.wait_for("Log, newest first");
    tau.ht("action split-down");
    tau.upgrade();
    assert_eq!(tau.surfaces().len(), 2);
}

#[test]
fn panes_that_swap_workspaces_are_reported_as_moved() {
    let tau = Sandbox::started();
    let (one, other, mut events) = (tau.focused(), tau.workspace(""), tau.events());
    one.ht(&format!("swap {other}"));
    for pane in [&other, &one] {
        let moved = events.event("surface.moved");
        assert_eq!([text(&moved["surface_id"]), text(&moved["workspace_id"])], [pane.id.clone(), pane.workspace()]);
    }
}
