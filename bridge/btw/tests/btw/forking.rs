//! What a fork holds, and how it is launched.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tau_agent::anyhow;
use tau_btw::{Opening, Parent, Side};
use tau_transcript::session::Session;

use crate::{Pi, main_session};

#[test]
fn the_fork_is_the_active_branch_up_to_its_last_settled_point() {
    let (main, _folder) = main_session();
    let answer = main.lines()[1]["id"].clone();
    main.exchange("abandoned", "branch");
    main.write(json!({"type": "compaction", "summary": "so far", "parentId": answer}));
    main.ask("running");
    main.reply("a tool call", "toolUse");
    Parent::default().launch(&main, "look\n\x1b[2Jcloser").unwrap();

    let (pi, mut side) = main.newest_side();
    assert_eq!(pi.messages(), ["first", "one", "look\n\x1b[2Jcloser"]);
    let session = Session::open(&pi.file).unwrap();
    let kinds = Vec::from_iter(session.active_branch().iter().map(|record| record.kind.clone()));
    assert_eq!(kinds, ["message", "message", "compaction", "model_change", "session_info", "custom", "message"]);
    assert_eq!(session.header().parent_session.as_deref(), main.file.to_str());
    assert_eq!(pi.file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(Parent::default().rows(&main).unwrap()[0].title, "look [2Jcloser");

    pi.reply("seen", "stop");
    side.advance(&pi).unwrap();
    Side::of(&pi).unwrap().unwrap().advance(&pi).unwrap();
    assert_eq!(pi.messages().len(), 4);
}

#[test]
fn a_fork_in_the_first_turn_has_only_its_goal() {
    let folder = tempfile::tempdir().unwrap();
    let main = Pi::new(folder.path());
    assert!(Parent::default().launch(&main, "").unwrap_err().to_string().contains("no earlier message"));
    main.ask("unanswered");
    assert_eq!(main.worked_side("goal").0.messages(), ["goal", "raw findings"]);
}

#[test]
fn an_earlier_message_is_asked_again_from_just_before_it() {
    let (main, _folder) = main_session();
    let content =
        json!([{"type": "text", "text": "second"}, {"type": "image", "data": "AA==", "mimeType": "image/png"}]);
    main.ask(content.clone());
    main.reply("two", "stop");
    main.exchange("third", "three");
    main.picks.borrow_mut().extend([None, Some(1)]);
    Parent::default().launch(&main, "").unwrap();
    assert!(main.world.opened.borrow().is_empty());
    Parent::default().launch(&main, "").unwrap();
    assert_eq!(main.offered.borrow()[1], ["third", "second", "first"]);
    let (pi, _) = main.newest_side();
    assert_eq!(pi.messages(), ["first", "one", "second"]);
    assert_eq!(pi.lines().last().unwrap()["message"]["content"], content);
}

#[test]
fn a_failed_launch_leaves_nothing_and_a_doubtful_one_can_be_started_again() {
    let (main, folder) = main_session();
    let parent = Parent::default();
    main.world.next_opening.set(Some(Opening::Failed(anyhow!("no room"))));
    assert!(format!("{:#}", parent.launch(&main, "lost").unwrap_err()).contains("no room"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(main.notes().is_empty());

    main.world.next_opening.set(Some(Opening::Doubtful(anyhow!("the server went away"))));
    parent.launch(&main, "doubtful").unwrap();
    assert_eq!(main.lines().last().unwrap()["data"]["label"], "[unconfirmed] doubtful");
    assert_eq!(main.notes(), ["unconfirmed"]);
    main.picks.borrow_mut().push_back(Some(0));
    parent.merge(&main, "").unwrap();
    assert_eq!(main.offered.borrow()[0], ["[unconfirmed] doubtful"]);
    assert_eq!(main.notes(), ["starting"]);
    assert_eq!(main.newest_side().0.messages(), ["first", "one", "doubtful"]);
}

#[test]
fn copies_of_a_session_take_on_neither_its_side_sessions_nor_its_parent() {
    let (main, folder) = main_session();
    let merged = main.merged_side("goal", "handoff");
    let copy_of = |pi: &Pi| {
        let id = Session::open(&pi.file).unwrap().header().id.clone();
        let file = folder.path().join("copy.jsonl");
        fs::write(&file, fs::read_to_string(&pi.file).unwrap().replacen(&id, "copy", 1)).unwrap();
        Pi::resume(&pi.world, &file)
    };
    assert!(Side::of(&copy_of(&merged)).unwrap().is_none());
    assert!(!Parent::has_sides(&copy_of(&main)).unwrap());
    assert!(!Parent::has_sides(&main.worked_side("sibling").0).unwrap());
}

#[test]
fn a_side_session_of_a_side_session_hands_off_to_that_one() {
    let (main, _folder) = main_session();
    let middle = main.merged_side("outer", "from the middle");
    middle.merged_side("inner", "from the inside");
    for (pi, handoff) in [(&middle, "from the inside"), (&main, "from the middle")] {
        Parent::default().check(pi).unwrap();
        assert_eq!(pi.imports(), [handoff]);
    }
}

#[test]
fn a_fork_does_not_send_the_message_that_followed_its_parents_import() {
    let (main, _folder) = main_session();
    let parent = Parent::default();
    main.merged_side("goal", "handoff");
    parent.merge(&main, "now deploy it").unwrap();
    assert_eq!(main.messages().last().unwrap(), "now deploy it");

    // That turn is unfinished, so the fork has the import and not the message.
    parent.launch(&main, "aside").unwrap();
    let fork = Pi::resume(&main.world, &main.world.opened.borrow().last().unwrap().0);
    Parent::default().check(&fork).unwrap();
    assert_eq!(fork.imports(), ["handoff"]);
    assert_eq!(fork.messages(), ["first", "one"]);
}
