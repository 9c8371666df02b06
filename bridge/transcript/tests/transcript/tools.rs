//! How tool calls and their results are projected.

use crate::support::*;

#[test]
fn results_find_their_calls_in_any_order() {
    let mut log = Log::new();
    log.reply(json!([call("a", "bash", json!({"command": "one"})), call("b", "bash", json!({"command": "two"}))]));
    log.result("b", "2", json!({"isError": true}));
    log.result("a", "1", json!({}));
    assert_eq!(each(&log.tools(), "output"), json!(["1", "2"]));
    assert_eq!(each(&log.tools(), "status"), json!(["done", "failed"]));
}

#[test]
fn consecutive_calls_share_an_activity_and_any_other_entry_ends_it() {
    let mut log = Log::new();
    log.tool("ls", json!({}), "", json!({}));
    log.tool("bash", json!({}), "no", json!({"isError": true}));
    log.tool("bash", json!({}), "so far\n\nCommand aborted", json!({"isError": true}));
    log.message(json!({"role": "bashExecution", "command": "false", "output": "", "exitCode": 1}));
    log.say("between");
    let nested = json!({"calls": [{"name": "read", "status": "ok", "arguments": {"path": "x"}}]});
    log.tool("codemode", json!({"code": "read()"}), "", json!({"nestedCalls": nested}));
    let counts = json!([{"done": 1, "failed": 2, "stopped": 1}, null, {"done": 1}]);
    assert_eq!(each(&log.entries(), "counts"), counts);
    assert_eq!(each(&log.tools()[0]["nested"], "target"), json!(["x"]));
}

#[test]
fn calls_have_labels_and_targets() {
    let cases = [
        ("read", json!({"path": "a.rs", "offset": 10, "limit": 5}), "Read", "a.rs:10-14"),
        ("read", json!({"path": "/h/skills/review/SKILL.md"}), "Skill", "review"),
        ("read", json!({"path": "/h/docs/review/SKILL.md"}), "Read", "/h/docs/review/SKILL.md"),
        ("bash", json!({"command": "a &&\n  b"}), "Bash", "a && b"),
        ("grep", json!({"pattern": "x", "path": "src"}), "Grep", "x in src"),
        ("ls", json!({}), "List", "."),
        ("mcp__web__get", json!({"a": "b", "url": "u"}), "web: get", "u"),
        ("deploy", json!({"to": "prod"}), "deploy", "prod"),
        ("odd", json!("not an object"), "odd", ""),
    ];
    for (name, arguments, label, target) in cases {
        let mut log = Log::new();
        log.tool(name, arguments, "", json!({}));
        assert_eq!([&log.tools()[0]["label"], &log.tools()[0]["target"]], [label, target]);
    }
}

#[test]
fn files_diffs_patches_and_images_have_previews_and_copy_text() {
    let mut log = Log::new();
    log.tool("read", json!({"path": "a", "offset": 7}), "was", json!({}));
    log.tool("write", json!({"path": "b", "content": "new"}), "Wrote", json!({}));
    log.tool("edit", json!({"path": "c"}), "Replaced", json!({"details": {"patch": "-x\n+y\n"}}));
    log.tool("bash", json!({}), "ok\n--- a\n+++ b\n", json!({}));
    log.tool("bash", json!({}), "diff --git a b", json!({}));
    log.tool("bash", json!({}), "--- passed\nsee diff --git \n+++ three", json!({}));
    log.tool("read", json!({"path": "gone"}), "ENOENT", json!({"isError": true}));
    log.tool("read", json!({"path": "p.png"}), "", json!({"content": [{"type": "image", "data": PIXEL}]}));
    let (tools, previews) = (log.tools(), each(&log.tools(), "preview"));
    assert_eq!(each(&previews, "kind"), json!(["file", "file", "diff", "patch", "patch", null, null, null]));
    assert_eq!(previews[0], json!({"kind": "file", "path": "a", "firstLine": 7, "text": "was"}));
    assert_eq!([0, 1, 2, 6].map(|index| tools[index]["copy"].clone()), ["was", "new", "-x\n+y\n", "ENOENT"]);
    assert_eq!(tools[7]["images"][0]["data"], PIXEL);
}

#[test]
fn every_edit_shows_without_a_patch_too() {
    let mut log = Log::new();
    let edits = json!([{"oldText": "a\nb", "newText": "a\nc"}, {"oldText": "d", "newText": "e"}]);
    log.tool("edit", json!({"path": "f", "edits": edits}), "not found", json!({"isError": true}));
    assert_eq!(log.tools()[0]["preview"]["text"], "@@ edit 1 of 2 @@\n a\n-b\n+c\n@@ edit 2 of 2 @@\n-d\n+e\n");
}

fn subagent(arguments: Value, details: Value) -> Value {
    let mut log = Log::new();
    log.tool("subagent", arguments, "the call's output", json!({"details": details}));
    log.tools()[0]["subagent"].take()
}

#[test]
fn a_subagents_outcomes_are_distinct_in_both_dialects() {
    let cases = [
        (json!({"status": "done"}), "done"),
        (json!({"status": "completed", "exitCode": 0}), "done"),
        (json!({"exitCode": 0}), "done"),
        (json!({"status": "error"}), "failed"),
        (json!({"status": "failed", "exitCode": 0}), "failed"),
        (json!({"exitCode": 0, "stopReason": "error"}), "failed"),
        (json!({"status": "aborted"}), "stopped"),
        (json!({"status": "error", "stopReason": "aborted"}), "stopped"),
        (json!({"status": "queued"}), "not_started"),
        (json!({"status": "pending"}), "not_started"),
        (json!({"status": "running"}), "unknown"),
        (json!({}), "unknown"),
    ];
    for (result, status) in cases {
        assert_eq!(subagent(json!({}), json!({"results": [result]}))["counts"], json!({status: 1}), "{result}");
    }
    let background = subagent(json!({}), json!({"background": true, "results": [{"status": "queued"}]}));
    assert_eq!(background["counts"], json!({"unknown": 1}));
}

#[test]
fn tasks_keep_the_order_they_were_asked_in_with_their_output_and_child() {
    let child = json!({"id": "c", "path": "/c.jsonl", "cwd": "/c"});
    let messages = json!([{"role": "assistant", "content": [text("found")]}, {"role": "assistant", "content": []}]);
    let results = json!([
        {"agent": "s", "task": "two", "status": "failed", "errorMessage": "400"},
        {"agent": "s", "task": "one", "status": "done", "messages": messages, "childSession": child},
    ]);
    let asked = json!({"tasks": [{"agent": "s", "task": "one"}, {"agent": "s", "task": "two"}]});
    let tasks = &subagent(asked, json!({"results": results}))["tasks"];
    assert_eq!(each(tasks, "output"), json!(["found", ""]));
    assert_eq!(each(tasks, "error"), json!(["", "400"]));
    assert_eq!(each(tasks, "childSession"), json!([child, null]));
}

#[test]
fn a_broken_chain_starts_no_more_tasks() {
    let chain = json!({"chain": [{"task": "a"}, {"task": "b {previous}"}, {"task": "c"}]});
    let results = json!([{"task": "a", "status": "done"}, {"task": "b A", "status": "error"}]);
    let tasks = &subagent(chain, json!({"results": results}))["tasks"];
    assert_eq!(each(tasks, "status"), json!(["done", "failed", "not_started"]));
    assert_eq!(each(tasks, "prompt"), json!(["a", "b A", "c"]));
}

#[test]
fn without_results_the_calls_output_stays_and_the_outcome_is_unknown() {
    let mut log = Log::new();
    log.tool("subagent", json!({"agent": "s", "task": "look"}), "the call's output", json!({}));
    assert_eq!(log.tools()[0]["subagent"]["resultsUnavailable"], true);
    let mut pane = log.pane(80, 24);
    pane.press("\n");
    pane.shows(&["outcome unknown", "the call's output"]);
}

#[test]
fn research_threads_are_calls_whose_every_task_is_research() {
    let thread = json!({"research": {"threadId": "t", "title": "History", "sources": [{"url": "u"}]}});
    let threads = subagent(json!({}), json!({"results": [thread, {"agent": "researcher"}]}));
    assert_eq!((&threads["research"], &threads["tasks"][0]["title"]), (&json!(true), &json!("History")));
    assert_eq!(subagent(json!({}), json!({"results": [thread, {"agent": "scout"}]}))["research"], false);
}

#[test]
fn the_ledger_folds_this_sessions_entries_since_its_last_reset() {
    let mut log = Log::new();
    log.research(json!({"kind": "source", "source": {"id": 9}}));
    log.research(json!({"kind": "session", "objective": "Why"}));
    log.research(json!({"kind": "objective", "objective": "A parent's", "sessionId": "other"}));
    log.research(json!({"kind": "plan", "strategy": "Wide", "threads": [{"id": "t", "title": "T"}]}));
    log.research(json!({"kind": "thread", "thread": {"id": "t", "status": "done"}}));
    log.research(json!({"kind": "source", "source": {"id": 1, "url": "u", "status": "candidate"}}));
    log.research(json!({"kind": "phase", "phase": "report", "citedSourceIds": [1]}));
    log.research(json!({"kind": "error", "message": "late"}));
    let research = &log.json()["research"];
    let members = ["objective", "strategy", "phase", "error"].map(|member| research[member].clone());
    assert_eq!(members, ["Why", "Wide", "report", "late"]);
    assert_eq!([&research["threads"][0]["title"], &research["threads"][0]["status"]], ["T", "done"]);
    assert_eq!(each(&research["sources"], "status"), json!(["cited"]));
}

#[test]
fn a_citation_is_valid_only_if_its_number_and_target_match_a_source_that_is_not_excluded() {
    let mut log = Log::new();
    log.research(json!({"kind": "source", "source": {"id": 1, "url": "https://a.invalid/x/"}}));
    log.research(json!({"kind": "source", "source": {"id": 2, "path": "docs/b.md"}}));
    log.research(json!({"kind": "source", "source": {"id": 3, "path": "c", "status": "excluded"}}));
    log.say("Not the report: [1](https://a.invalid/x)");
    let report =
        log.say("[1](https://a.invalid/x#top) [[2]](./docs/b.md) [3](c) [1](docs/b.md) [4](c) [x](c) `[1](c)`");
    log.research(json!({"kind": "report", "reportEntryId": report, "title": "Found"}));
    let entries = log.entries();
    assert_eq!((&entries[0]["report"], &entries[1]["report"]["title"]), (&Value::Null, &json!("Found")));
    assert_eq!(each(&entries[1]["report"]["citations"], "valid"), json!([true, true, false, false, false]));
    log.pane(100, 20).shows(&["[1] [2] [3?] [1?] [4?] x (c)"]);
}
