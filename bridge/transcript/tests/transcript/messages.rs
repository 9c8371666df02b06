//! How prompts and replies are projected.

use tau_transcript::Transcript;

use crate::support::*;

#[test]
fn text_images_and_thinking_keep_their_order() {
    let mut log = Log::new();
    let image = json!({"type": "image", "mimeType": "image/png", "data": PIXEL});
    log.message(json!({"role": "user", "content": [text("a"), image, text("b")]}));
    log.reply(json!([{"type": "thinking", "thinking": "hm"}, text(" "), {"type": "novel"}, text("c")]));
    let entries = log.entries();
    assert_eq!(each(&entries, "type"), json!(["user", "thinking", "assistant"]));
    assert_eq!(each(&entries, "text"), json!(["a\n\nb", "hm", "c"]));
    assert_eq!(entries[0]["images"], json!([{"mimeType": "image/png", "data": PIXEL}]));
}

#[test]
fn any_branch_can_be_asked_for() {
    let mut log = Log::new();
    let root = log.user("root");
    let old = log.user("old");
    log.leaf = Some(root);
    log.record(json!({"type": "branch_summary", "fromId": old, "summary": "tried old"}));
    log.user("new");
    assert_eq!(each(&log.entries(), "text"), json!(["root", "tried old", "new"]));
    assert_eq!(each(&log.json()["branches"], "title"), json!(["new", "old"]));
    let open = |leaf| Transcript::open(&log.path, Some(leaf), Default::default());
    assert_eq!(each(&json_of(&open(&old).unwrap())["entries"], "text"), json!(["root", "old"]));
    assert!(open("nope").err().unwrap().to_string().ends_with("has no entry \"nope\""));
}

#[test]
fn a_skill_prompt_is_split_from_the_persons_words() {
    let mut log = Log::new();
    log.user("<skill name=\"review\" location=\"/s/SKILL.md\">\nList risks.\n</skill>\n\nthe greeting");
    log.user("Is <skill name=\"a\" location=\"b\"></skill> valid?");
    let entries = log.entries();
    assert_eq!(each(&entries, "type"), json!(["skill", "user"]));
    let skill = ["name", "instructions", "text"].map(|member| entries[0][member].clone());
    assert_eq!(skill, ["review", "List risks.", "the greeting"]);
}

#[test]
fn failed_aborted_and_cut_replies_are_shown() {
    let mut log = Log::new();
    let failed = log.message(json!({"role": "assistant", "stopReason": "error", "errorMessage": "500"}));
    log.record(json!({"type": "context_edit", "targetId": failed, "replacement": null}));
    let content = json!([text("half"), call("c", "bash", json!({}))]);
    log.message(json!({"role": "assistant", "stopReason": "aborted", "content": content}));
    log.message(json!({"role": "assistant", "stopReason": "length"}));
    let entries = log.entries();
    assert_eq!(each(&entries, "reason"), json!(["error", null, null, "aborted", "length"]));
    assert_eq!(each(&entries, "retried"), json!([true, null, null, false, false]));
    assert_eq!([&entries[0]["text"], &entries[1]["text"]], ["500", "half"]);
    assert_eq!(entries[2]["counts"], json!({"not_started": 1}));
}

#[test]
fn only_displayed_custom_messages_are_shown() {
    let mut log = Log::new();
    log.record(json!({"type": "custom_message", "customType": "split-merge-result", "content": "a", "display": true}));
    log.record(json!({"type": "custom_message", "customType": "hint", "content": "b", "display": false}));
    log.record(json!({"type": "custom", "customType": "state", "data": "c"}));
    assert_eq!(each(&log.entries(), "label"), json!(["Side session handoff"]));
}

#[test]
fn a_turn_costs_its_replies_and_what_was_spent_beside_them() {
    let mut log = Log::new();
    log.user("one");
    log.tool("ls", json!({}), "", json!({}));
    log.say("a");
    log.record(json!({"type": "usage", "usage": {"totalTokens": 5, "cost": {"total": 0.5}}}));
    log.user("two");
    log.say("b");
    let (first, second) = (json!({"tokens": 205, "cost": 0.52}), json!({"tokens": 100, "cost": 0.01}));
    assert_eq!(each(&log.entries(), "turn"), json!([first, null, null, second, null]));
    assert_eq!(log.json()["usage"]["tokens"], 305);
}

#[test]
fn compactions_names_and_bookmarks_hide_nothing() {
    let mut log = Log::new();
    let first = log.user("one");
    log.record(json!({"type": "compaction", "summary": "so far", "tokensBefore": 9}));
    log.record(json!({"type": "label", "targetId": first, "label": "start"}));
    log.record(json!({"type": "session_info", "name": "Named"}));
    let json = log.json();
    assert_eq!(each(&json["entries"], "text"), json!(["one", "so far"]));
    assert_eq!([&json["title"], &json["entries"][0]["bookmark"]], ["Named", "start"]);
}

#[test]
fn messages_of_the_same_millisecond_have_their_own_keys() {
    let mut log = Log::new();
    for _ in 0..2 {
        log.message(json!({"role": "assistant", "content": "same", "timestamp": 1}));
    }
    assert_ne!(log.entries()[0]["key"], log.entries()[1]["key"]);
}

#[test]
fn model_selections_coalesce_to_their_net_change() {
    let mut log = Log::new();
    log.model("p", "setup");
    log.model("p", "a");
    log.user("one");
    let first = log.model("p", "b");
    log.system(json!({"rules": "x"}));
    log.record(json!({"type": "thinking_level_change"}));
    let last = log.model("p", "c");
    log.user("two");
    log.model("p", "a");
    log.model("p", "c");
    log.message(json!({"role": "assistant", "content": "three", "provider": "q", "model": "physical"}));
    let entries = log.entries();
    assert_eq!(each(&entries, "type"), json!(["user", "model_change", "system", "user", "assistant"]));
    assert_eq!([&entries[1]["id"], &entries[1]["selectionId"], &entries[1]["text"]], [&*first, &*last, "a → c"]);
}

#[test]
fn models_have_their_catalog_names_and_their_providers_when_those_differ() {
    let mut log = Log::new();
    let catalog = json!({"providers": {"p": {"models": [{"id": "a", "name": "Alpha"}]}}});
    std::fs::write(log.home.path().join("models.json"), catalog.to_string()).unwrap();
    log.model("p", "a");
    log.user("one");
    log.model("q", "a");
    assert_eq!(log.entries()[1]["text"], "Alpha (p) → a (q)");
    log.system(json!({"model": "<model>\nYou are powered by the model Other (id: a, provider: q).\n</model>"}));
    assert_eq!(log.entries()[1]["text"], "Alpha (p) → Other (q)");
}

#[test]
fn damage_is_counted_and_the_rest_is_shown() {
    let mut log = Log::new();
    log.leaf = Some("r7".into());
    log.user("one");
    log.raw("{\"type\":\"mess");
    log.record(json!({"type": "hologram"}));
    log.message(json!({"role": "oracle"}));
    log.message(json!({"role": "user", "content": 5}));
    log.reply(json!([call("lost", "ls", json!({}))]));
    log.result("stray", "kept", json!({"toolName": "ls"}));
    log.user("two");
    let json = log.json();
    let problems = json!({
        "tornLines": 1, "unknownEntries": 3, "parentCycles": 1, "missingParents": 0, "missingResults": 1,
        "resultsWithoutCalls": 1,
    });
    assert_eq!(json["problems"], problems);
    assert_eq!(each(&json["entries"], "type"), json!(["user", "activity", "user"]));
    assert_eq!(each(&json["entries"][1]["tools"], "status"), json!(["no_result", "done"]));
    log.pane(160, 20).shows(&["1 torn line skipped · 3 unknown records skipped · 1 parent cycle", "1 no result"]);
}

#[test]
fn json_holds_no_control_that_a_terminal_would_obey() {
    let mut output = Vec::new();
    tau_transcript::json::write(&Log::hostile().open(), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    assert!(!output.trim_end().contains(char::is_control) && output.contains("\\u009b2J"));
}

#[test]
#[ignore = "needs the samples"]
fn sessions_that_pi_wrote_have_no_problems_and_read_the_same_with_crlf() {
    let folder = std::path::PathBuf::from(std::env::var("TAU_SAMPLES").unwrap()).join("pi-sessions");
    let (samples, log) = (tau_transcript::library::list(&folder), Log::new());
    assert!(!samples.is_empty());
    for sample in samples {
        let text = std::fs::read_to_string(&sample.path).unwrap();
        std::fs::write(&log.path, &text).unwrap();
        let clean = log.json();
        assert_eq!(log.open().problems(), Default::default(), "{sample:?}");
        log.pane(100, 400).shows(&["System prompt", "You"]);
        std::fs::write(&log.path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!(log.json(), clean);
    }
}
