//! A plan that the model wrote as fenced JSON gets the same review as one from `ht_plan_set`.

use std::sync::Mutex;
use std::thread;

use serde_json::Value;
use tau_protocol::methods::plan::{Step, StepState};

use super::review::{self, Verdict};
use super::{current, publish};
use crate::pi::{Event, Pi, Renderer};
use crate::{Cancel, Context, Result, lock};

pub const FEEDBACK: Renderer = Renderer { custom_type: "tau-plan-feedback", title: "Plan review", collapsed_lines: 10 };

/// The last plan that was put to the user, and the way to withdraw it.
#[derive(Default)]
struct Proposed(Vec<Step>, Cancel);

pub fn observe(context: &Context, event: &Event) -> Result<()> {
    let Some(steps) = last_plan(&Pi::text_of(&event["message.content"])) else { return Ok(()) };
    if current(context)?.is_some_and(|accepted| is_same_work(&accepted, &steps)) {
        return publish(context, &steps);
    }
    let (proposed, context) = (context.state::<Mutex<Proposed>>(), context.detached());
    let mut proposed = lock(&proposed);
    if is_same_work(&proposed.0, &steps) {
        return Ok(());
    }
    std::mem::replace(&mut *proposed, Proposed(steps.clone(), context.cancel.clone())).1.cancel();
    thread::spawn(move || {
        let Ok(pi) = context.pi() else { return };
        match review::propose(&context, &format!("Plan: {}", steps[0].title), &steps, "") {
            Ok((verdict @ Verdict::Discussed(_), _)) => {
                pi.wake(FEEDBACK.custom_type, &verdict.message(), ()).unwrap_or_else(|error| context.debug(error));
            }
            Err(error) if !context.cancel.is_cancelled() => pi.warn(&format!("tau: {error:#}")),
            _ => {}
        }
    });
    Ok(())
}

fn is_same_work(one: &[Step], other: &[Step]) -> bool {
    one.iter().map(|step| (&step.id, &step.title)).eq(other.iter().map(|step| (&step.id, &step.title)))
}

fn last_plan(text: &str) -> Option<Vec<Step>> {
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| {
        let json = block.trim_start_matches(char::is_alphanumeric);
        let items: Vec<Value> = serde_json::from_str(json).ok()?;
        items.iter().map(step).collect::<Option<Vec<Step>>>().filter(|steps| review::check(steps).is_ok())
    });
    blocks.last()
}

/// It takes a known state, since much other data has ids and titles.
fn step(item: &Value) -> Option<Step> {
    let id = item["id"].as_str().map(str::to_owned).or(item["id"].as_u64().map(|id| id.to_string()))?;
    let state = item["state"].as_str().or(item["status"].as_str())?.to_lowercase().replace(['-', ' '], "_");
    let state = match state.as_str() {
        "done" | "complete" | "completed" | "finished" => StepState::Done,
        "active" | "in_progress" | "running" | "doing" | "current" => StepState::Active,
        "waiting" | "todo" | "pending" | "not_started" | "blocked" => StepState::Waiting,
        "err" | "error" | "failed" => StepState::Err,
        _ => return None,
    };
    Some(Step { id, title: item["title"].as_str()?.trim().to_owned(), state })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_fenced_list_of_steps_is_the_plan() {
        let text = "```json\n[{\"id\":\"a\",\"title\":\"Old\",\"state\":\"todo\"}]\n```\nor\r\n\
            ```\r\n[{\"id\":1,\"title\":\"New\",\"status\":\"In progress\"}]\r\n```\n```sh\nls\n```";
        assert_eq!(last_plan(text).unwrap(), [Step { id: "1".into(), title: "New".into(), state: StepState::Active }]);
    }

    #[test]
    fn other_data_is_no_plan() {
        for json in [r#"[{"id":1,"title":"A post"}]"#, r#"[{"id":1,"title":"A bug","state":"open"}]"#, "[]", "[1"] {
            assert_eq!(last_plan(&format!("```json\n{json}\n```")), None, "{json}");
        }
    }
}
