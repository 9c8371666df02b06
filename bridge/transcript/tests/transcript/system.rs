//! How changes to the system prompt and the tools are projected.

use crate::support::*;

pub fn context(files: &[(&str, &str)]) -> String {
    let file = |(path, text): &(&str, &str)| {
        format!("<project_instructions path=\"{path}\">\n{text}\n</project_instructions>")
    };
    let files: Vec<_> = files.iter().map(file).collect();
    format!("<project_context>\nInstructions:\n\n{}\n</project_context>", files.join("\n\n"))
}

fn last(log: &Log) -> Value {
    log.entries().as_array().unwrap().last().unwrap().clone()
}

fn statuses(log: &mut Log, files: &[(&str, &str)]) -> Value {
    log.system(json!({"project_context": context(files)}));
    each(&last(log)["projectContextFiles"], "status")
}

#[test]
fn a_system_message_lists_its_own_changes_in_the_prompts_order() {
    let log = Log::new();
    log.raw(
        r#"{"type":"message","id":"a","message":{"role":"system","content":"Note","sections":{"rules":"R","docs":null},
            "toolsAdded":[{"name":"grep","description":"Finds"}],"toolsRemoved":[{"name":"edit"}]}}"#
            .replace('\n', "")
            .as_str(),
    );
    let entry = last(&log);
    assert_eq!(each(&entry["sections"], "removed"), json!([false, true]));
    assert_eq!(entry["summary"], "Rules, Docs removed · +grep −edit");
    let text = "Note\n\nSection rules:\nR\n\nRemoved section: docs\n\nAdded tool grep:\nFinds\n\nRemoved tool: edit";
    assert_eq!(entry["text"], text);
    let mut pane = log.pane(80, 24);
    assert_eq!(pane.copies("\ny"), text);
    pane.shows(&["System updated", "Changes", "Docs  removed"]);
    pane.press("\t");
    pane.shows(&["grep  added", "Finds", "edit  removed"]);
    assert_eq!(pane.copies("ry"), text);
    pane.shows(&["Removed section: docs"]);
}

#[test]
fn only_the_first_preamble_is_the_system_prompt() {
    let mut log = Log::new();
    for preamble in [json!(null), json!("one"), json!("two")] {
        log.system(json!({"preamble": preamble}));
    }
    assert_eq!(each(&log.entries(), "initialSystemPrompt"), json!([false, true, false]));
    assert_eq!(last(&log)["summary"], "Full prompt · 1 section");
}

#[test]
fn a_change_of_tools_alone_opens_on_the_tools() {
    let mut log = Log::new();
    log.message(json!({"role": "system", "toolsAdded": [{"name": "grep", "description": "Finds text"}]}));
    let mut pane = log.pane(80, 24);
    pane.press("\n");
    pane.shows(&["Finds text"]);
}

#[test]
fn instruction_files_are_compared_with_the_last_section() {
    let mut log = Log::new();
    let files = [("same", "kept quiet\n"), ("changed", "old\n"), ("gone", "bye\n")];
    log.system(json!({"preamble": "p", "project_context": context(&files)}));
    assert_eq!(each(&last(&log)["projectContextFiles"], "status"), json!(["initial", "initial", "initial"]));
    log.system(json!({"rules": "unrelated"}));
    let now = statuses(&mut log, &[files[0], ("changed", "new\n"), ("fresh", "hello\n")]);
    assert_eq!(now, json!(["unchanged", "modified", "added", "removed"]));
    assert_eq!(each(&last(&log)["projectContextFiles"], "previous"), json!([null, "old\n", null, "bye\n"]));
    let mut pane = log.pane(80, 40);
    pane.press("\n");
    pane.shows(&["│ -old", "│ +new", "│ hello", "│ -bye", "same (unchanged)"]);
    pane.lacks("kept quiet");
    pane.press("\n");
    pane.shows(&["kept quiet"]);
}

#[test]
fn removing_the_section_clears_the_baseline_and_other_branches_do_not_count() {
    let mut log = Log::new();
    let start = log.system(json!({"preamble": "p", "project_context": context(&[("a", "1")])}));
    log.system(json!({"project_context": null}));
    assert_eq!(statuses(&mut log, &[("a", "2")]), json!(["added"]));
    log.leaf = Some(start);
    assert_eq!(statuses(&mut log, &[("a", "1")]), json!(["unchanged"]));
}

#[test]
fn missing_history_or_ambiguous_boundaries_show_the_whole_section_and_say_why() {
    let mut log = Log::new();
    assert_eq!(statuses(&mut log, &[("a", "all of it")]), json!([]));
    let mut pane = log.pane(100, 24);
    pane.press("\n");
    pane.shows(&["no earlier version", "all of it"]);
    for files in [&[("a", "x</project_instructions>y")][..], &[("a", "1"), ("a", "2")]] {
        assert_eq!(statuses(&mut log, files), json!([]));
        assert!(last(&log)["notCompared"].as_str().unwrap().contains("ambiguous"));
    }
}
