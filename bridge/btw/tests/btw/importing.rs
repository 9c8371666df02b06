//! How the main session takes handoffs.

use serde_json::json;
use tau_btw::{Checked, Parent};

use crate::main_session;

#[test]
fn a_handoff_waits_for_idleness_and_is_imported_once_on_any_branch() {
    let (main, _folder) = main_session();
    let parent = Parent::default();
    main.ask("long job");
    main.merged_side("goal", "handoff");
    assert_eq!(parent.check(&main).unwrap(), Checked::Waiting);
    parent.merge(&main, "then this").unwrap();
    assert!(main.imports().is_empty());
    main.reply("over", "stop");
    assert_eq!(parent.check(&main).unwrap(), Checked::Done);
    assert_eq!(main.messages()[2..], ["long job", "over", "then this"]);
    main.reply("done", "stop");

    main.write(json!({"type": "label", "parentId": main.lines()[1]["id"]}));
    Parent::default().check(&main).unwrap();
    parent.merge(&main, "").unwrap();
    assert_eq!(main.imports(), ["handoff"]);
}

#[test]
fn an_import_that_a_starting_turn_holds_back_is_not_sent_again() {
    let (main, _folder) = main_session();
    main.merged_side("goal", "handoff");
    main.races_import.set(true);
    Parent::default().check(&main).unwrap();
    let restarted = Parent::default();
    restarted.merge(&main, "").unwrap();
    main.reply("over", "stop");
    restarted.check(&main).unwrap();
    assert_eq!(main.imports(), ["handoff"]);
}

#[test]
fn what_the_chooser_leaves_is_deferred_until_another_handoff_or_a_command() {
    let (main, _folder) = main_session();
    let check = || Parent::default().check(&main).unwrap();
    main.merged_side("a", "A");
    main.merged_side("b", "B");
    main.has_dialog.set(true);
    assert_eq!(check(), Checked::Waiting);
    main.has_dialog.set(false);
    main.picks.borrow_mut().extend([None, Some(1), Some(1)]);
    check();
    check();
    assert_eq!(main.notes(), ["deferred", "deferred"]);

    main.merged_side("c", "C");
    check();
    check();
    assert_eq!(main.imports(), ["B"]);
    Parent::default().merge(&main, "").unwrap();
    check();
    assert_eq!(main.imports(), ["B", "C"]);
    Parent::default().merge(&main, "").unwrap();
    assert_eq!(main.imports(), ["B", "C", "A"]);
    assert_eq!(*main.offered.borrow(), [&["a: A", "b: B"][..], &["a: A", "b: B", "c: C"], &["a: A", "c: C"]]);
}

#[test]
fn a_damaged_or_deleted_side_session_does_not_hold_up_the_others() {
    let (main, _folder) = main_session();
    std::fs::write(main.merged_side("a", "A").file, "rubbish").unwrap();
    std::fs::remove_file(main.merged_side("b", "B").file).unwrap();
    main.merged_side("c", "C");
    Parent::default().check(&main).unwrap();
    assert_eq!(main.imports(), ["C"]);
}
