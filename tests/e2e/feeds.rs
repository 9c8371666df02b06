//! Subscriptions to a pane's output.

use crate::support::*;

fn subscribe(tau: &Sandbox, pane: &Pane, raw: bool) -> Connection {
    let mut connection = tau.connect();
    connection.call("surface.subscribe_output", json!({"surface_id": pane.id, "raw": raw}));
    connection
}

/// The text up to and including `end`, with no gap in it.
fn text_through(connection: &mut Connection, end: &str) -> String {
    let mut all = String::new();
    while !all.ends_with(end) {
        let piece = &connection.receive()["params"];
        assert_eq!(piece["missed"], 0);
        all += &text(&piece["text"]);
    }
    all
}

#[test]
fn text_comes_without_escapes_and_shares_the_pane_with_waits() {
    let tau = Sandbox::started();
    let pane = tau.hidden_puppet();
    pane.show("before\r\n");
    let (mut plain, mut waiting) = (subscribe(&tau, &pane, false), tau.connect());
    waiting.begin(1, "surface.wait", json!({"surface_id": pane.id, "text": "red é"}));
    pane.print(b"\x1b[31mred\x1b[m \xc3");
    assert_eq!(text_through(&mut plain, " "), "red ");
    pane.print(b"\xa9\r\n");
    assert_eq!(text_through(&mut plain, "\n"), "é\r\n");
    assert_eq!(waiting.receive()["result"]["line"], "red é");

    pane.print("\x1bcafter the wait and a reset.");
    assert_eq!(text_through(&mut plain, ".").trim(), "after the wait and a reset.");

    waiting.begin(2, "surface.wait", json!({"surface_id": pane.id, "text": "last", "new": true}));
    plain.call("surface.unsubscribe_output", json!({"surface_id": pane.id}));
    pane.print("last\x1b[2J");
    assert_eq!(waiting.receive()["result"]["line"], "last");
    assert_eq!(plain.exchange(r#"{"id":9,"method":"system.ping"}"#)["id"], 9);
}

#[test]
fn raw_output_is_the_bytes_as_written() {
    let tau = Sandbox::started();
    let pane = tau.hidden_puppet();
    let mut raw = subscribe(&tau, &pane, true);
    pane.print(b"\x1b[1m\xff!");
    assert_eq!(raw.receive()["params"]["base64"], "G1sxbf8h");
}

#[test]
fn a_subscriber_that_does_not_read_is_told_exactly_what_it_missed() {
    let tau = Sandbox::started();
    let pane = tau.spawn("--background --keep", "stty -echo; echo ready; read go; yes é界 | head -n 600000; echo end");
    pane.wait_for_line("ready");
    let mut idle = subscribe(&tau, &pane, false);
    pane.enter("");
    assert_eq!(pane.ht("wait --exit"), "0");

    let (mut received, mut missed) = (String::new(), 0);
    loop {
        let piece = &idle.receive()["params"];
        received += piece["text"].as_str().unwrap_or_default();
        missed += piece["missed"].as_u64().unwrap() as usize;
        if piece["ended"] == true {
            break;
        }
    }
    assert!(missed > 0 && received.len() < 2 << 20 && received.ends_with("é界\r\nend\r\n"));
    assert_eq!(received.len() + missed, 600_000 * "é界\r\n".len() + "end\r\n".len());
}

#[test]
fn a_subscription_goes_on_through_an_upgrade_and_ends_with_its_surface() {
    let tau = Sandbox::started();
    let pane = tau.hidden_puppet();
    let mut plain = subscribe(&tau, &pane, false);
    pane.show("one ");
    tau.upgrade();
    pane.print("two.");
    assert_eq!(text_through(&mut plain, "."), "one two.");
    pane.ht("close-surface");
    assert_eq!(plain.receive()["params"], json!({"surface_id": pane.id, "missed": 0, "ended": true}));
}

#[test]
fn follow_prints_until_the_program_ends() {
    let tau = Sandbox::started();
    let pane =
        tau.spawn("--background --keep", "until [ -e stop ]; do printf .; sleep 0.01; done; printf '\\033[1mbye'");
    let following = tau.launch(&format!("ht follow --surface {pane}"));
    until(|| following.stdout(), |printed| !printed.is_empty());
    tau.write("stop", "");
    assert_eq!(following.finish().ok().trim_start_matches('.'), "bye");
    assert_eq!(pane.ht("follow"), "");
}

#[test]
fn after_a_crash_no_output_is_held_for_a_script_that_supervised() {
    let tau = Sandbox::started();
    let spawned = tau.call("surface.spawn", json!({"argv": ["cat"], "placement": "background", "supervise": true}));
    tau.crash();
    // Held output would take one of the places.
    let _all_places = [(); 32].map(|()| subscribe(&tau, &tau.pane(text(&spawned["id"])), false));
}
