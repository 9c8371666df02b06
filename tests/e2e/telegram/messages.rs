//! The verbs, and notifications.

use super::*;

#[test]
fn messages_are_sent_kept_and_read() {
    let phone = Phone::start("");
    let (tau, api) = (&phone.tau, &phone.api);
    assert_eq!(tau.ht("telegram list"), format!("{ANN}\t{ANN}\t(no messages yet)"));
    assert_eq!(&tau.ht("telegram send a '*b*'")[12..], "  a *b*");
    tau.sh(r"printf '\357\273\277one\r\ntwo\r\n' | ht telegram send").ok();
    assert_eq!(column(&json!(api.sent()), "text"), ["a *b*", "one\ntwo"]);
    tau.run(&format!("ht telegram send {}", "😀".repeat(2049))).fails_with("takes 4096 characters, and this has 4098");
    tau.sh("yes | ht telegram send").fails_with("takes 4096 characters");
    tau.run("ht telegram send").fails_with("nothing to send");

    api.push("message", json!("of a shape that is new"));
    let said = api.say(ANN, ANN, "hi\x1b[2J");
    api.settle();
    tau.ht("telegram restart");
    phone.shows("polling");
    api.push("message", said.clone());
    api.settle();
    let read = tau.ht("telegram read --limit 2");
    let lines = Vec::from_iter(read.lines().map(|line| line.split_once("] ").map_or(line, |parts| parts.1)));
    assert_eq!(lines, ["you: one", "  two", "Ann: hi^[[2J"]);
    assert!(tau.ht("telegram chats").starts_with(&format!("{ANN}\tAnn\t(last seen ")));

    let ts = said["date"].as_u64().unwrap() * 1000;
    let last = json!({"id": 3, "chatId": ANN.to_string(), "direction": "in", "text": "hi\x1b[2J", "ts": ts,
        "fromName": "Ann", "tgMessageId": 3});
    assert_eq!(tau.call("telegram.history", json!({"chatId": ANN, "limit": 1}))["messages"], json!([last]));
    let earlier = tau.call("telegram.history", json!({"chat_id": ANN.to_string(), "before": 3}));
    assert_eq!(column(&earlier["messages"], "id"), ["1", "2"]);
    let (hour, minute) = ((ts / 3_600_000 + 2) % 24, ts / 60_000 % 60);
    let local = tau.run("env TZ=XXX-2 ht telegram read --limit 1").ok();
    assert!(local.starts_with(&format!("[{hour:02}:{minute:02}] Ann")), "{local}");
}

#[test]
fn an_update_is_heard_after_telegram_counts_afresh() {
    let phone = Phone::start("");
    let api = &phone.api;
    api.state().last_update = 9000;
    api.say(ANN, ANN, "before");
    api.settle();
    api.state().last_update = 5;
    api.say(ANN, ANN, "after");
    until(|| phone.tau.ht("telegram read"), |read| read.ends_with("Ann: after"));
}

#[test]
fn chosen_notifications_are_mirrored_and_their_buttons_type_once() {
    let phone = Phone::start("notifications = ['DONE']\nnotification_buttons = true");
    let (tau, api) = (&phone.tau, &phone.api);
    let program = tau.hidden_puppet();
    let notify = |title: &str| program.call("notification.create", json!({"title": title, "body": "a\u{202e}\nb"}));
    notify("chatter");
    notify("Build done");
    let first = api.wait_for("Build done\na<U+202E>\nb\n(");
    assert_eq!(api.sent().len(), 1);
    assert_eq!(api.press(&first, "Continue"), "");
    program.reads("Continue\r");
    assert!(buttons(&api.wait_for("✓ Continue, by Ann")).is_empty());
    assert_eq!(api.press(&first, "OK"), "This button is out of date.");

    notify("Tests done");
    let second = api.wait_for("Tests done");
    notify("All done");
    let third = api.wait_for("All done");
    assert_eq!(api.press(&second, "OK"), "This button is out of date.");
    api.press(&third, "No");
    program.reads("\x1b[B\r");
    program.reads_nothing_more();
}

#[test]
fn no_button_answers_a_permission_prompt_that_the_phone_has_not_seen() {
    let phone = Phone::start("notifications = ['look']\nnotification_buttons = true");
    let program = phone.tau.hidden_puppet();
    program.call("agent.report", json!({"agent": "pi", "state": "blocked", "blocked_on": "permission"}));
    program.call("notification.create", json!({"title": "Look"}));
    assert!(phone.api.press(&phone.api.wait_for("Look"), "OK").contains("shows a permission prompt"));
    program.reads_nothing_more();
}
