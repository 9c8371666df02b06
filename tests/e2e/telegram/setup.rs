//! `ht telegram setup` on a terminal.

use super::*;

const CONFIG: &str = ".config/tau/config.toml";

fn unconfigured() -> Phone {
    let phone = Phone { tau: Sandbox::new(), api: BotApi::start() };
    phone.tau.write(CONFIG, format!("\u{feff}# mine\r\n[telegram]\r\napi_url = '{}'\r\n", phone.api.url()));
    phone
}

#[track_caller]
fn code_on(terminal: &Terminal) -> String {
    terminal.wait_for("?start=");
    let received = String::from_utf8_lossy(&terminal.received()).into_owned();
    received.split("send the code ").nth(1).unwrap()[..12].to_owned()
}

fn run_setup(tau: &Sandbox) -> Terminal {
    let terminal =
        tau.terminal(TerminalOptions { command: "ht telegram setup", size: (140, 40), ..Default::default() });
    terminal.wait_for("Token (not shown");
    terminal
}

#[test]
fn setup_pairs_by_a_code_and_the_running_server_asks_before_it_applies() {
    let phone = unconfigured();
    let (tau, api) = (&phone.tau, &phone.api);
    tau.start();
    let mut terminal = run_setup(tau);
    terminal.enter("nonsense");
    terminal.wait_for("that is not a bot's token");
    let prompted = |times| {
        let prompts = || String::from_utf8_lossy(&terminal.received()).matches("Token (not shown").count();
        until_eq(prompts, times);
    };
    prompted(2);
    terminal.enter(&format!("{}x", token()));
    terminal.wait_for("Telegram does not accept the token");
    prompted(3);
    terminal.enter(&format!(" {} ", token()));
    let code = code_on(&terminal);
    api.say(EVE, EVE, "/start");
    api.say(EVE, GROUP, &code);
    api.say(ANN, ANN, &format!("/start {code}"));
    terminal.wait_for(&format!("It came from Ann (id {ANN}). Is that you?"));
    terminal.enter("y");
    assert_eq!(api.wait_for("test message")["chat"]["id"], ANN);
    terminal.wait_for("ht ask answer req:");
    assert_eq!(tau.ht("telegram"), "disabled");
    phone.tau.answer("run");
    assert_eq!(terminal.wait_for_exit(), Some(0));
    assert!(terminal.screen().contains("Done. Questions now go to @tau_test_bot.") && !terminal.has_received(SECRET));

    phone.shows("polling");
    let added = format!("enabled = true\r\nbot_id = {BOT}\r\nusers = [{ANN}]\r\n");
    assert_eq!(tau.read(CONFIG), format!("\u{feff}# mine\r\n[telegram]\r\napi_url = '{}'\r\n{added}", api.url()));
    assert_eq!(tau.run(&format!("stat -c %a state/tau/.telegram/{BOT}.token")).ok(), "600");
    assert_eq!(tau.ht("telegram read"), "(none)");
    phone.assert_token_is_kept();

    let mut again = run_setup(tau);
    again.enter("");
    again.wait_for("Add an account?");
    again.enter("n");
    assert_eq!(again.wait_for_exit(), Some(0));
}

#[test]
fn setup_that_is_given_up_changes_nothing_and_needs_no_server() {
    let phone = unconfigured();
    let (tau, before) = (&phone.tau, phone.tau.read(CONFIG));
    let mut terminal = run_setup(tau);
    terminal.send("42\x03");
    assert_eq!((terminal.wait_for_exit(), terminal.is_cooked()), (Some(3), true));

    for (answer, status) in [("", 3), ("y", 0)] {
        assert_eq!((tau.read(CONFIG), tau.home.join("state").exists()), (before.clone(), false));
        let mut terminal = run_setup(tau);
        terminal.enter(&token());
        phone.api.say(ANN, ANN, &code_on(&terminal));
        terminal.wait_for("Is that you?");
        terminal.enter(answer);
        assert_eq!(terminal.wait_for_exit(), Some(status));
    }
    tau.start();
    phone.shows("polling");
}
