//! Outages, limits, conflicts and restarts.

use super::*;

impl Phone {
    #[track_caller]
    fn has_trouble(&self, part: &str) -> String {
        until(|| self.tau.run("ht health").stdout, |health| health.contains(part))
    }
}

#[test]
fn an_outage_blocks_nothing_here_and_what_still_waits_is_sent_after_it() {
    let phone = Phone::start("");
    let (tau, api) = (&phone.tau, &phone.api);
    api.fail("sendMessage", Fault::Hang);
    let asked = phone.ask_yesno("Hung?");
    until_eq(|| api.count("sendMessage"), 1);
    phone.tau.answer("yes");
    assert_eq!(asked.outcome(), "yes");

    api.fail("*", Fault::Gateway);
    api.fail("sendMessage", Fault::Gateway);
    let asked = phone.ask_yesno("Later?");
    tau.run("ht telegram send hi").fails_with("cannot reach Telegram (HTTP 502");
    phone.has_trouble("telegram: cannot reach Telegram");
    assert!(tau.run("tau doctor").stdout.contains("cannot reach Telegram"));
    api.mend();
    api.press(&api.wait_for("Later?"), "Yes");
    assert_eq!(asked.outcome(), "yes");
    assert_eq!((api.sent().len(), tau.ht("telegram read")), (1, "(none)".into()));
    until_eq(|| tau.get("system.health")["ok"].clone(), true);
}

#[test]
fn messages_keep_to_the_rate_and_wait_out_a_429() {
    let phone = Phone::start("notifications = ['*']");
    let (tau, api) = (&phone.tau, &phone.api);
    api.fail("sendMessage", Fault::RetryAfter(1));
    for title in numbered("n", 5) {
        tau.call("notification.create", json!({"title": title}));
    }
    api.wait_for("n5");
    assert_eq!(column(&json!(api.sent()), "text"), numbered("n", 5));
    api.fail("sendMessage", Fault::RetryAfter(600));
    tau.run("ht telegram send hi").fails_with("not sent: Telegram asks to wait");
    assert_eq!(api.state().throttled, 0);
}

#[test]
fn refusals_are_reported_without_the_token() {
    let phone = Phone::start("");
    let (tau, api) = (&phone.tau, &phone.api);
    api.say(ANN, ANN, &token());
    api.settle();
    assert!(tau.ht("telegram read").ends_with(":<token>"));
    api.fail("sendMessage", Fault::Status(403));
    tau.run("ht telegram send hi").fails_with("not sent: Telegram refused (not for /bot4242:<token>/sendMessage)");
    phone.has_trouble("was not sent");

    api.fail("getUpdates", Fault::Status(409));
    phone.shows("conflict (@tau_test_bot): another program listens");
    assert!(!phone.has_trouble("another program").contains(SECRET));
    api.mend();
    assert_eq!(tau.get("telegram.restart"), json!({"ok": true}));
    phone.shows("polling");

    api.fail("getUpdates", Fault::Status(401));
    phone.shows("error (@tau_test_bot): Telegram does not accept the token");
    phone.has_trouble("ht telegram setup");
    phone.assert_token_is_kept();
}

#[test]
fn buttons_outlive_an_upgrade_and_die_with_the_service() {
    let phone = Phone::start("");
    let (tau, api) = (&phone.tau, &phone.api);
    let mut asking = tau.launch("ht ask confirm-command Clean? --body 'rm -rf build'");
    let first = api.wait_for("Clean?");
    tau.upgrade();
    assert_eq!(api.press(&first, "Approve…"), "");
    let old = api.wait_for("Run exactly this?");
    api.settle();

    tau.crash();
    let sent = until(|| api.sent(), |sent| sent.len() == 2 && buttons(&sent[0]).is_empty());
    assert_eq!(api.press(&old, "Run it"), "This button is out of date.");
    assert!(asking.is_running());
    api.press(&sent[1], "Approve…");
    let sent = until(|| api.sent(), |sent| buttons(&sent[1]).len() == 3);
    tau.upgrade();
    api.press(&sent[1], "Run it");
    assert_eq!(asking.finish().ok(), "run");
}

#[test]
fn of_two_servers_one_listens_and_the_other_takes_over() {
    let phone = Phone::start("");
    let mut second = Sandbox::new();
    second.set_env("XDG_STATE_HOME", phone.tau.path("state"));
    phone.api.configure(&second, &format!("users = [{ANN}]"));
    second.start();
    until(|| second.ht("telegram"), |status| status.starts_with("conflict: another tau server"));
    let asking = second.launch("ht ask yesno Second?");
    second.ht("telegram send hello");
    assert_eq!((phone.tau.ht("telegram"), phone.api.sent().len()), ("polling (@tau_test_bot)".into(), 1));
    phone.tau.stop();
    phone.api.press(&phone.api.wait_for("Second?"), "Yes");
    assert_eq!(asking.finish().ok(), "yes");
}
