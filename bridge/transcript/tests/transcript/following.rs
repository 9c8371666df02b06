//! Following a session as it grows and streams.

use tau_transcript::Transcript;
use tau_transcript::live::{State, Update};
use tau_transcript::pane::Effect;

use crate::support::*;

fn state(running: bool) -> Update {
    Update::State(State { connected: true, running, rearranging: false })
}

fn start() -> Update {
    Update::Start(json!({"role": "assistant", "timestamp": 77, "content": []}))
}

fn delta(text: &str) -> Update {
    Update::Delta { block: 0, thinking: false, text: text.into() }
}

fn keys(transcript: &Transcript) -> Vec<String> {
    transcript.entries().iter().map(|entry| entry.key.to_string()).collect()
}

#[test]
fn following_gives_what_reading_afresh_does_and_reports_every_change() {
    let (whole, log) = (std::fs::read_to_string(&Log::varied().path).unwrap(), Log::new());
    let mut transcript = log.open();
    let mut mirror = Vec::new();
    for line in whole.lines().skip(1) {
        log.raw(line);
        transcript.catch_up([]).unwrap();
        assert_eq!(json_of(&transcript), log.json());
        mirror.resize(transcript.entries().len(), Value::Null);
        for index in transcript.take_changes() {
            mirror[index] = json!(transcript.entries()[index]);
        }
        assert_eq!(json!(mirror), json!(transcript.entries()));
    }
}

#[test]
fn an_appended_result_changes_only_its_call_and_its_activity() {
    let mut log = Log::new();
    (0..600).for_each(|_| drop(log.tool("ls", json!({}), "", json!({}))));
    log.reply(json!([call("last", "ls", json!({}))]));
    let mut transcript = log.open();
    assert_eq!(transcript.take_changes().len(), 602);
    log.result("last", "", json!({}));
    transcript.catch_up([]).unwrap();
    assert_eq!(transcript.take_changes(), [0, 601]);
}

#[test]
fn streamed_rows_are_replaced_by_saved_ones_however_the_two_interleave() {
    let messages = [
        json!({"role": "system", "timestamp": 75, "sections": {"preamble": "p"}}),
        json!({"role": "user", "timestamp": 76, "content": "go"}),
        json!({"role": "assistant", "timestamp": 77, "content": [text("ab"), call("c", "ls", json!({}))]}),
    ];
    let mut updates = vec![state(true)];
    updates.extend(messages[..2].iter().flat_map(|it| [Update::Start(it.clone()), Update::End(it.clone())]));
    updates.extend([start(), delta("a"), delta("b"), Update::End(messages[2].clone())]);
    // The file runs ahead of the stream or behind it, by any amount.
    for lag in 0..=updates.len() {
        let mut log = Log::new();
        let (mut transcript, mut seen) = (log.open(), Vec::new());
        for step in 0..updates.len() + messages.len() {
            step.checked_sub(lag).and_then(|at| messages.get(at)).map(|message| log.message(message.clone()));
            transcript.catch_up(updates.get(step).cloned()).unwrap();
            assert!(keys(&transcript).starts_with(&seen), "{lag}, {step}: {:?} after {seen:?}", keys(&transcript));
            seen = keys(&transcript);
        }
        transcript.catch_up([state(false)]).unwrap();
        assert_eq!((keys(&transcript), json_of(&transcript)), (seen, log.json()));
    }
}

#[test]
fn a_running_call_shows_its_output_so_far_and_forgets_it_if_pi_dies() {
    let mut log = Log::new();
    log.reply(json!([call("c", "bash", json!({"command": "make"}))]));
    let mut pane = log.pane(80, 20);
    let so_far = Update::Result { call_id: "c".into(), result: json!({"content": "compiling"}), ended: false };
    pane.viewer.catch_up(vec![state(true), so_far]);
    pane.press("\nj\n");
    pane.shows(&["1 running", "compiling"]);
    pane.viewer.catch_up(vec![Update::State(State::default())]);
    pane.shows(&["1 no result"]);
    pane.lacks("compiling");
}

#[test]
fn the_pane_follows_the_end_until_the_user_leaves_it() {
    let mut log = Log::new();
    (0..30).for_each(|number| drop(log.user(&format!("prompt {number}"))));
    let mut pane = log.pane(60, 16);
    pane.viewer.catch_up(vec![state(true), start(), delta("streaming")]);
    pane.shows(&["streaming", "running"]);
    pane.press("kkkkkk");
    let before = pane.screen();
    pane.viewer.catch_up(vec![delta(&"\n\nmore".repeat(40))]);
    log.message(json!({"role": "assistant", "timestamp": 77, "content": "saved"}));
    pane.viewer.catch_up(vec![]);
    assert_eq!(pane.screen(), before);
    pane.press("G");
    pane.shows(&["saved"]);
    pane.lacks("more");
}

#[test]
fn an_inspector_survives_the_handoff_and_closes_when_its_entry_leaves_the_branch() {
    let mut log = Log::new();
    let root = log.user("root");
    let system = json!({"role": "system", "timestamp": 5, "sections": {"preamble": "p"}});
    let mut pane = log.pane(80, 20);
    pane.viewer.catch_up(vec![state(true), Update::Start(system.clone())]);
    pane.screen();
    pane.press("\nr");
    log.message(system);
    pane.viewer.catch_up(vec![state(false)]);
    pane.shows(&["System prompt  raw text"]);
    log.leaf = Some(root);
    log.user("elsewhere");
    pane.viewer.catch_up(vec![]);
    pane.shows(&["elsewhere"]);
}

#[test]
fn fork_and_reset_are_off_while_they_could_do_harm() {
    let mut log = Log::new();
    log.user("one");
    let mut pane = log.pane(100, 20);
    let refuses = |pane: &mut Pane, key, why| {
        pane.screen();
        assert!(pane.press(key).is_none());
        pane.shows(&[why]);
    };
    refuses(&mut pane, "R", "needs the session open in pi, after `ht setup pi`. F forks it.");
    pane.viewer.catch_up(vec![state(true)]);
    refuses(&mut pane, "R", "Not while pi is running");
    pane.viewer.catch_up(vec![start(), delta("x")]);
    refuses(&mut pane, "F", "not saved yet");
    pane.viewer.catch_up(vec![Update::State(State { connected: true, running: false, rearranging: true })]);
    refuses(&mut pane, "F", "being compacted or reset");
    refuses(&mut pane, "R", "being compacted or reset");
    pane.viewer.catch_up(vec![state(false)]);
    assert!(pane.press("Rn").is_none());
    assert!(matches!(pane.press("Ry"), Some(Effect::Ask(_))));
    refuses(&mut pane, "F", "being compacted or reset");
}

#[test]
fn a_fork_takes_the_results_of_the_reply_and_leaves_its_parent_alone() {
    let mut log = Log::new();
    log.user("one");
    log.reply(json!([text("both"), call("a", "ls", json!({})), call("b", "ls", json!({}))]));
    ["a", "b"].iter().for_each(|id| drop(log.result(id, "", json!({}))));
    log.say("later");
    let (before, transcript) = (std::fs::read(&log.path).unwrap(), log.open());
    let records = transcript.records_through(&transcript.entries()[1]).unwrap();
    let path = log.library().fork(transcript.session(), &records).unwrap();
    let fork = json_of(&Transcript::open(&path, None, Default::default()).unwrap());
    assert_eq!(each(&fork["entries"], "counts"), json!([null, null, {"done": 2}]));
    assert_eq!(fork["parentSession"], json!(log.path));
    assert_eq!(std::fs::read(&log.path).unwrap(), before);
}

#[test]
fn a_fork_into_a_relative_folder_is_found_from_the_sessions_directory() {
    let mut log = Log::new();
    log.user("one");
    let to_root = "../".repeat(std::env::current_dir().unwrap().components().count() - 1);
    let relative = std::path::Path::new(&to_root).join(log.home.path().strip_prefix("/").unwrap());
    let library = tau_transcript::library::Library { session_dir: Some(relative), ..log.library() };
    let transcript = log.open();
    let path = library.fork(transcript.session(), &transcript.session().active_branch()).unwrap();
    assert!(path.is_absolute() && path.is_file(), "{path:?}");
}

#[test]
fn a_parent_that_comes_after_its_child_is_followed_as_it_is_read() {
    let mut log = Log::new();
    log.leaf = Some("r2".into());
    log.user("early");
    let mut transcript = log.open();
    log.user("late");
    transcript.catch_up([]).unwrap();
    assert_eq!(json_of(&transcript), log.json());
}
