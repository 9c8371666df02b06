//! Who is heard, and who may change that.

use super::*;

#[test]
fn nothing_runs_until_it_is_set_up() {
    let phone = Phone { tau: Sandbox::new(), api: BotApi::start() };
    let tau = &phone.tau;
    tau.write(".config/tau/config.toml", format!("telegram.api_url = '{}'", phone.api.url()));
    tau.start();
    assert_eq!(tau.get("telegram.status"), json!({"status": {"state": "disabled"}}));
    assert_eq!([tau.ht("telegram"), tau.ht("telegram chats")], ["disabled", "(none)"]);
    for verb in ["telegram send hi", "telegram read --chat 1", "telegram restart", "services restart telegram"] {
        tau.run(&format!("ht {verb}")).fails_with("ht telegram setup");
    }
    assert_eq!((phone.service()["state"].clone(), phone.api.count("getMe")), (json!("stopped"), 0));
    assert_eq!(tau.connect().error("service.report", json!({"trouble": "x"}))["message"], "only a service can report");
}

#[test]
fn in_a_group_only_listed_senders_are_heard() {
    let phone = Phone::start(&format!("group = {GROUP}"));
    let api = &phone.api;
    let asked = phone.ask(json!({"kind": "text", "title": "Name?"}));
    let message = api.wait_for("Name?");
    assert_eq!(message["chat"]["id"], GROUP);
    api.tap(EVE, &message, "Cancel");
    api.reply(EVE, &message, "Eve's");
    api.say(EVE, EVE, "hello");
    api.reply(ANN, &message, "Ann's");
    assert_eq!(asked.outcome(), "Ann's");
    assert_eq!(&phone.tau.ht(&format!("telegram read --chat {GROUP}"))[8..], "Ann: Ann's");
    phone.tau.run(&format!("ht telegram send --chat {EVE} hi")).fails_with("is not in `users`");
    assert_eq!(api.sent().len(), 1);
}

#[test]
fn a_listed_user_is_told_a_groups_id_in_private() {
    let phone = Phone::start("");
    phone.api.say(EVE, GROUP, "/start@tau_test_bot");
    phone.api.say(ANN, GROUP, "/start@tau_test_bot");
    assert_eq!(phone.api.wait_for(&format!("group = {GROUP}"))["chat"]["id"], ANN);
    assert_eq!((phone.api.sent().len(), phone.tau.ht("telegram read")), (1, "(none)".into()));
}

#[test]
fn an_empty_list_admits_nobody() {
    let phone = Phone::with(&format!("users = []\ngroup = {GROUP}"));
    let _asked = phone.ask_yesno("Anyone?");
    phone.api.say(ANN, ANN, "me");
    phone.api.say(EVE, GROUP, "me");
    phone.api.settle();
    assert_eq!((phone.tau.ht("telegram chats"), phone.api.sent()), ("(none)".into(), vec![]));
    assert!(!phone.tau.state_dir().join("telegram").exists());
}

#[test]
fn another_server_or_user_waits_for_approval_through_restarts_and_crashes() {
    let (phone, other) = (Phone::start("questions = false"), BotApi::start());
    let (tau, api) = (&phone.tau, &phone.api);
    let in_force = || ["api_url", "users"].map(|key| tau.get("config.get")["telegram"][key].clone());
    other.configure(tau, &format!("users = [{ANN}, {EVE}]\nquestions = false"));
    let body = styled(&api.wait_for("Let Telegram answer for you?"), "pre");
    assert!(body.contains(&format!("{EVE}]  # changed")) && body.contains(&other.url()), "{body}");

    let id = text(&phone.pending()[0]["request_id"]);
    tau.spawn("--keep", &format!("ht ask answer {id} run; ht telegram restart")).wait_for("is an approval");
    until_eq(|| api.sent().len(), 2);
    tau.crash();
    until_eq(|| api.count("getMe"), 3);
    assert_eq!((in_force(), other.count("getMe")), ([json!(api.url()), json!([ANN])], 0));

    // The listed user may agree from the phone, which replaces the very service that carries the answer.
    api.press(&until(|| api.sent(), |sent| sent.len() == 3)[2], "Approve…");
    api.tap(ANN, &api.wait_for("Approve exactly this?"), "Apply the change");
    until_eq(in_force, [json!(other.url()), json!([ANN, EVE])]);
    until_eq(|| other.count("getMe"), 1);

    other.configure(tau, "users = []");
    until_eq(|| in_force()[1].clone(), json!([]));
    tau.write(".config/tau/config.toml", format!("telegram.api_url = '{}'", other.url()));
    until_eq(|| phone.service()["state"].clone(), "stopped");
    assert_eq!((tau.ht("telegram"), phone.pending()), ("disabled".into(), vec![]));
}

#[test]
fn the_servers_own_question_is_replaced_after_an_upgrade() {
    let phone = Phone::start("");
    phone.api.configure(&phone.tau, &format!("users = [{ANN}, {EVE}]"));
    phone.api.wait_for("Let Telegram answer for you?");
    phone.tau.upgrade();
    assert!(buttons(&phone.api.wait_for("It no longer waits")).is_empty());
    until_eq(|| phone.api.sent().len(), 2);
    assert_eq!(phone.tau.get("config.get")["telegram"]["users"], json!([ANN]));
}

#[test]
fn the_token_has_to_be_private_and_the_approved_bots() {
    let phone = Phone::start("");
    let file = format!("state/tau/.telegram/{BOT}.token");
    for (change, complaint) in [
        (format!("chmod 644 {file}"), "others may read the token"),
        (format!("chmod 600 {file}; echo 7:{SECRET} > {file}"), "holds another bot's token"),
        (format!("rm {file}"), "there is no token"),
    ] {
        phone.tau.sh(&format!("{change}; ht telegram restart")).ok();
        phone.shows(complaint);
        phone.tau.run("ht telegram send hi").fails_with(complaint);
    }
    assert_eq!(phone.api.count("getMe"), 1);
}

#[test]
fn an_approval_that_was_edited_with_the_token_does_not_count() {
    let phone = Phone::start("");
    let api = &phone.api;
    let asked = phone.ask_to_run("echo é\nrm -r / tmp");
    api.press(&api.wait_for("rm -r"), "Approve…");
    let message = api.wait_for("Run exactly this?");
    let edited = |pointer: &str, value: Value| {
        let mut message = message.clone();
        *message.pointer_mut(pointer).unwrap() = value;
        message
    };
    let rewritten = |old: &str, new: &str| edited("/text", json!(text(&message["text"]).replace(old, new)));
    let run = &message["reply_markup"]["inline_keyboard"][1][0]["callback_data"];
    for (forgery, label) in [
        (rewritten("rm", "ls"), "Run it"),
        (rewritten("/ tmp", "/tmp"), "Run it"),
        (rewritten("é\n", "é "), "Run it"),
        (rewritten("é", "ｓ"), "Run it"),
        (rewritten("é\n", "é\n\n\n"), "Run it"),
        (edited("/entities/0/type", json!("spoiler")), "Run it"),
        (edited("/reply_markup/inline_keyboard/0/1/callback_data", run.clone()), "Refuse"),
        (edited("/reply_markup/inline_keyboard/1/0/text", json!("Dismiss")), "Dismiss"),
    ] {
        assert!(api.press(&forgery, label).contains("not as tau wrote it"), "{forgery:#}");
    }
    assert_eq!(phone.pending().len(), 1);
    api.press(&edited("/entities/0/type", json!("bot_command")), "Run it");
    assert_eq!(asked.outcome(), "run");
}
