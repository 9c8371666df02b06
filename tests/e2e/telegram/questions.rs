//! Each kind of question, and the first answer winning.

use super::*;

const OLD: &str = "This button is out of date.";

#[test]
fn the_first_answer_wins_and_the_other_side_shows_it() {
    let phone = Phone::start("");
    let (api, terminal) = (&phone.api, phone.tau.attach());
    let asked = phone.ask_yesno("Deploy?");
    let first = api.wait_for("Deploy?");
    assert_eq!(buttons(&first), ["Yes", "No", "Cancel"]);
    assert_eq!((api.press(&first, "No"), asked.outcome()), ("".into(), "no".into()));
    terminal.wait_for("from telegram, no: Deploy?");
    assert!(buttons(&api.wait_for("✓ Answered by Ann: No")).is_empty());

    let asked = phone.ask_yesno("Again?");
    let second = api.wait_for("Again?");
    assert_eq!(api.press(&first, "Yes"), OLD);
    phone.tau.answer("yes");
    assert!(buttons(&api.wait_for("✓ Answered in tau: Yes")).is_empty());
    assert_eq!((api.press(&second, "No"), asked.outcome()), (OLD.into(), "yes".into()));

    let asked = phone.ask_yesno("Still there?");
    api.wait_for("Still there?");
    drop(asked);
    api.wait_for("✗ Ended in tau: the asker has gone");
}

#[test]
fn any_choice_can_be_chosen_whatever_its_id_or_label() {
    let phone = Phone::start("");
    let (long_id, long_label) = ("é".repeat(500), "a label that no phone would show whole on a button");
    let choices = json!([{"id": "cancel"}, {"id": long_id, "label": long_label}]);
    let asked = phone.ask(json!({"kind": "choice", "title": "First", "choices": choices}));
    phone.api.press(&phone.api.wait_for("First"), "1. cancel");
    assert_eq!(asked.outcome(), "cancel");

    let asked = phone.ask(json!({"kind": "choice", "title": "Second", "choices": choices}));
    let message = phone.api.wait_for("Second");
    assert!(text(&message["text"]).contains(&format!("2. {long_label}")));
    phone.api.press(&message, &buttons(&message)[1]);
    assert_eq!(asked.outcome(), long_id);

    let choices = Vec::from_iter(numbered("c", 100).into_iter().map(|id| json!({"id": id})));
    let asked = phone.ask(json!({"kind": "choice", "title": "Third", "body": "😀".repeat(9000), "choices": choices}));
    phone.api.press(&phone.api.wait_for("tau shows the rest"), "Cancel");
    assert_eq!(asked.outcome(), "cancel");
}

#[test]
fn text_is_answered_by_a_reply_to_its_own_message() {
    let phone = Phone::start("");
    let api = &phone.api;
    let name = phone.ask(json!({"kind": "text", "title": "Name?"}));
    let tag = phone.ask(json!({"kind": "text", "title": "Tag?", "default": "v2"}));
    let (for_name, for_tag) = (api.wait_for("Name?"), api.wait_for("Default: v2"));
    api.say(ANN, ANN, "no reply");
    api.wait_for("reply to its message");
    api.reply(ANN, &for_name, "*x* 😀");
    assert_eq!(name.outcome(), "*x* 😀");
    api.wait_for("✓ Answered by Ann: *x* 😀");
    api.reply(ANN, &for_name, "late");
    api.wait_for("No question waits");
    api.press(&for_tag, "Use the default");
    assert_eq!(tag.outcome(), "v2");
}

#[test]
fn a_command_shows_whole_at_both_steps_and_only_the_second_runs_it() {
    let phone = Phone::start("");
    let api = &phone.api;
    let question = json!({"kind": "confirm-command", "title": "😀\n<b>", "cwd": "/srv", "reasons": ["deletes"],
        "body": "echo '```' 😀\nrm \x1b\u{202e}a\u{200b}", "offer_always": true});
    let (asked, shown) = (phone.ask(question), "echo '```' 😀\nrm ^[<U+202E>a<U+200B>");
    let first = api.wait_for("in /srv\n• deletes");
    assert_eq!([styled(&first, "bold"), styled(&first, "pre")], ["⚠ 😀 <b>", shown]);
    assert_eq!(first["link_preview_options"]["is_disabled"], true);

    let mut forged = first.clone();
    let key = &mut forged["reply_markup"]["inline_keyboard"][0][0]["callback_data"];
    *key = json!(text(key).replace(".0", ".2"));
    assert_eq!(api.press(&forged, "Approve…"), OLD);
    api.press(&first, "Approve…");
    let second = api.wait_for("Run exactly this?");
    assert_eq!((api.press(&first, "Approve…"), api.press(&forged, "Approve…")), (OLD.into(), OLD.into()));
    assert_eq!(styled(&second, "pre"), shown);
    assert_eq!(buttons(&second), ["Back", "Refuse", "Run it", "Run, and allow for this session"]);

    api.reply(ANN, &second, "run");
    api.wait_for("A reply does not answer");
    assert_eq!(phone.pending().len(), 1);
    api.press(&second, "Run, and allow for this session");
    assert_eq!(asked.outcome(), "run-always");
    assert_eq!(styled(&api.wait_for("✓ Approved for this session by Ann"), "pre"), shown);
}

#[test]
fn an_approval_that_is_too_long_in_utf16_can_only_be_refused() {
    let phone = Phone::start("");
    let api = &phone.api;
    let fits = phone.ask_to_run(&"界".repeat(3700));
    api.press(&api.wait_for("界"), "Approve…");
    api.press(&api.wait_for("Run exactly this?"), "Run it");
    assert_eq!(fits.outcome(), "run");

    let long = phone.ask_to_run(&"😀".repeat(2100));
    let message = api.wait_for("Too long to show whole");
    assert_eq!(buttons(&message), ["Refuse"]);
    api.press(&message, "Refuse");
    assert_eq!(long.outcome(), "cancel");

    let _plan = phone.ask(json!({"kind": "text", "title": "Plan", "body": "x".repeat(5000), "approval": true}));
    api.reply(ANN, &api.wait_for("Plan"), "go");
    api.settle();
    assert_eq!(phone.pending().len(), 1);
}

#[test]
fn a_command_that_holds_the_token_shows_without_it() {
    let phone = Phone::start("");
    let _asked = phone.ask_to_run(&format!("curl bot{} -v", token()));
    let message = phone.api.wait_for("curl");
    assert_eq!(styled(&message, "pre"), format!("curl bot{BOT}:{} -v", "*".repeat(SECRET.len())));
    assert_eq!(phone.api.press(&message, "Approve…"), "");
}
