//! How a side session asks for a handoff and records it.

use std::fs;

use serde_json::json;
use tau_btw::{Parent, Start};

use crate::main_session;

#[test]
fn a_merge_during_a_turn_is_recorded_at_once_and_asked_for_afterwards() {
    let (main, _folder) = main_session();
    let (pi, mut side) = main.worked_side("goal");
    pi.ask("more");
    side.merge(&pi, "only the tests").unwrap();
    side.merge(&pi, "again").unwrap();
    assert_eq!(main.notes(), ["merging"]);
    pi.reply("not the handoff", "stop");
    side.settle(&pi).unwrap();
    assert!(pi.messages().last().unwrap().ends_with("only the tests"));
    for (text, reason) in [("looking", "toolUse"), ("", "error"), ("the handoff", "stop")] {
        assert!(!pi.has_left.get());
        pi.reply(text, reason);
    }
    side.settle(&pi).unwrap();
    assert!(pi.has_left.get());
    assert_eq!(main.notes(), ["handoff"]);
    Parent::default().check(&main).unwrap();
    assert_eq!(main.imports(), ["the handoff"]);
    assert!(!fs::read_to_string(&main.file).unwrap().contains("raw findings"));
    assert!(main.notes().is_empty());
}

#[test]
fn only_a_finished_answer_to_the_exact_prompt_is_a_handoff() {
    let endings = [
        (None, "half", "aborted", "interrupted"),
        (None, "half", "length", "cut off"),
        (None, "", "error", "an error"),
        (None, " \n", "stop", "empty"),
        (Some("steering"), "something else", "stop", "another message"),
    ];
    for (steering, text, reason, cause) in endings {
        let (main, _folder) = main_session();
        let (pi, mut side) = main.worked_side("goal");
        side.merge(&pi, "").unwrap();
        steering.into_iter().for_each(|text| pi.ask(text));
        pi.reply(text, reason);
        side.settle(&pi).unwrap();
        assert!(pi.told.borrow().contains(cause), "{cause}");
        pi.write(json!({"type": "custom_message", "customType": "alarm", "content": "wake up"}));
        pi.reply("a later answer", "stop");
        side.settle(&pi).unwrap();
        assert!(!pi.has_left.get() && !Parent::default().has_handoffs(&main).unwrap(), "{cause}");

        side.merge(&pi, "").unwrap();
        pi.reply("second try", "stop");
        side.settle(&pi).unwrap();
        Parent::default().check(&main).unwrap();
        assert_eq!(main.imports(), ["second try"]);
    }
}

#[test]
fn the_parent_checks_a_request_for_itself() {
    let (main, _folder) = main_session();
    let pi = main.merged_side("goal", "handoff");
    let (whole, lines) = (fs::read_to_string(&pi.file).unwrap(), pi.lines());
    let raw = lines.iter().find(|entry| entry["message"]["content"][0]["text"] == "raw findings").unwrap();
    let named = |id| format!("\"answerEntryId\":{id}");
    let wrong_answer = whole.replace(&named(&lines.last().unwrap()["data"]["answerEntryId"]), &named(&raw["id"]));
    let wrong_prompt = whole.replacen("concise", "long", 1);
    let torn = whole[..whole.len() - 20].to_owned();
    for (text, is_valid) in [(wrong_answer, false), (wrong_prompt, false), (torn, false), (whole, true)] {
        fs::write(&pi.file, text).unwrap();
        assert_eq!(Parent::default().has_handoffs(&main).unwrap(), is_valid);
    }
}

#[test]
fn a_session_that_went_on_after_its_handoff_stays_open() {
    let (main, _folder) = main_session();
    let (pi, mut side) = main.worked_side("goal");
    side.merge(&pi, "").unwrap();
    pi.reply("handoff", "stop");
    pi.exchange("a queued question", "its answer");
    side.settle(&pi).unwrap();
    Parent::default().check(&main).unwrap();
    assert_eq!(main.imports(), ["handoff"]);
    assert!(!pi.has_left.get());
    assert_eq!(main.notes(), ["done"]);
}

#[test]
fn the_parent_asks_only_side_sessions_with_new_finished_work() {
    let (main, _folder) = main_session();
    let parent = Parent::default();
    let asked = || {
        parent.merge(&main, "compare them").unwrap();
        main.world.dispatched.take().len()
    };
    parent.launch(&main, "goal").unwrap();
    let (pi, mut side) = main.newest_side();
    assert_eq!(asked(), 0);
    pi.reply("found", "stop");
    parent.check(&main).unwrap();
    assert!(main.world.dispatched.borrow().is_empty());
    assert_eq!(asked(), 1);
    side.merge(&pi, "").unwrap();
    assert_eq!(asked(), 0);
    pi.reply("handoff", "stop");
    side.settle(&pi).unwrap();
    parent.check(&main).unwrap();
    assert_eq!(main.imports(), ["handoff"]);
    assert_eq!(main.messages().last().unwrap(), "compare them");
    main.reply("compared", "stop");
    assert_eq!(asked(), 0);

    pi.exchange("resumed by hand", "more work");
    main.worked_side("other");
    main.picks.borrow_mut().push_back(Some(0));
    assert_eq!(asked(), 0);
    assert_eq!(main.offered.borrow()[0], ["goal (closed)", "other"]);
    assert_eq!(main.world.opened.borrow().last(), Some(&(pi.file, Start::Merge)));
}

#[test]
fn the_message_of_a_failed_merge_is_given_back_and_follows_no_later_handoff() {
    for notices_the_failure in [true, false] {
        let (main, _folder) = main_session();
        let parent = Parent::default();
        let (pi, mut side) = main.worked_side("goal");
        parent.merge(&main, "stale").unwrap();
        side.merge(&pi, "").unwrap();
        pi.reply("half", "aborted");
        side.settle(&pi).unwrap();
        if notices_the_failure {
            parent.check(&main).unwrap();
            assert!(main.told.take().ends_with("(it was interrupted), so your message was not sent: stale"));
            parent.check(&main).unwrap();
            assert_eq!(main.told.take(), "");
        }
        side.merge(&pi, "").unwrap();
        pi.reply("handoff", "stop");
        side.settle(&pi).unwrap();
        parent.check(&main).unwrap();
        assert_eq!(main.imports(), ["handoff"]);
        assert!(!main.messages().contains(&"stale".into()));
    }
}

#[test]
fn a_merge_that_cannot_reopen_its_side_session_keeps_no_message() {
    let (main, _folder) = main_session();
    let (pi, mut side) = main.worked_side("goal");
    pi.close();
    main.world.next_opening.set(Some(tau_btw::Opening::Failed(tau_agent::anyhow!("no room"))));
    Parent::default().merge(&main, "stale").unwrap_err();
    side.merge(&pi, "").unwrap();
    pi.reply("handoff", "stop");
    side.settle(&pi).unwrap();
    Parent::default().check(&main).unwrap();
    assert_eq!(main.imports(), ["handoff"]);
    assert!(!main.messages().contains(&"stale".into()));
}
