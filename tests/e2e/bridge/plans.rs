//! Plans reach the sidebar only through the user's review, and come back with their session.

use super::{Rig, assert_has};
use crate::support::*;

impl Rig {
    #[track_caller]
    fn shows_plan(&self, states: &[&str]) {
        let look = || self.card()["plans"].get(0).map_or(Vec::new(), |plan| column(&plan["steps"], "state"));
        until_eq(look, states.to_vec());
    }
}

#[test]
#[ignore = "second tier"]
fn a_plan_is_reviewed_updated_and_replayed() {
    let rig = Rig::start(|_| {});
    let (tau, terminal) = (&rig.tau, &rig.terminal);
    let steps = json!([{"id": "a", "title": "Pick plums"}, {"id": "b", "title": "Boil them"}]);
    let plan = json!({"planName": "../../Jam Day", "detailedPlanMarkdown": "Use the copper pan.", "steps": steps});
    let review = ["Review proposed plan", ".pi/plans/jam-day.md", "Use the copper pan."];

    rig.begin("ht_plan_set", plan.clone());
    rig.answer(&review, "2");
    assert_has(&rig.result(), "declined");
    assert_has(&tau.read(".pi/plans/jam-day.md"), "- [ ] Boil them\n\nUse the copper pan.\n");
    rig.begin("ht_plan_set", plan.clone());
    rig.answer(&review, "3");
    terminal.wait_for("What should change");
    terminal.enter("less sugar");
    assert_has(&rig.result(), "less sugar");
    assert_has(&rig.call("ht_plan_update", json!({"stepId": "a", "state": "done"})), "no accepted plan");
    rig.shows_plan(&[]);

    rig.begin("ht_plan_set", plan);
    rig.answer(&review, "1");
    assert_has(&rig.result(), "accepted");
    assert_has(&rig.call("ht_plan_update", json!({"stepId": "z", "state": "done"})), "its steps are a, b");
    rig.call("ht_plan_update", json!({"stepId": "a", "state": "done"}));
    terminal.wait_for("✓ Pick plums");

    rig.settle();
    terminal.slash("/quit");
    rig.shows_plan(&[]);
    tau.focused().ready().enter("pi --continue");
    rig.shows_plan(&["done", "waiting"]);
    terminal.wait_for("✓ Pick plums");

    // A fork from the last prompt leaves out the update that it led to.
    terminal.wait_for("● τ-mux ws:1");
    terminal.slash("/fork");
    terminal.wait_for("Fork from");
    terminal.send("\r");
    rig.shows_plan(&["waiting", "waiting"]);
    terminal.wait_for("Forked");
    terminal.send("\x15");
    rig.call("ht_plan_complete", json!({}));
    rig.shows_plan(&[]);

    rig.settle();
    let fenced = |state| json!(format!("```json\n{}\n```", json!([{"id": 1, "title": "Label jars", "state": state}])));
    rig.submit(fenced("todo"));
    rig.questions(1);
    rig.shows_plan(&[]);
    rig.answer(&["Review proposed plan", "plan-label-jars.md"], "1");
    rig.shows_plan(&["waiting"]);
    rig.submit(fenced("completed"));
    rig.shows_plan(&["done"]);
    rig.settle();
    rig.submit(json!(text(&fenced("todo")).replace("Label", "Sell")));
    rig.answer(&["Sell jars"], "3");
    terminal.wait_for("What should change");
    terminal.enter("keep one");
    terminal.wait_for("Plan review");
    until(|| rig.model.turns(), |turns| turns.iter().any(|turn| turn.prompt().ends_with("feedback: keep one")));
    rig.shows_plan(&["done"]);

    rig.settle();
    terminal.slash(r#"/ht-plan set [{"id":"x","title":"Eat toast","state":"active"}]"#);
    terminal.wait_for("● x  Eat toast");
    rig.shows_plan(&["active"]);
    terminal.slash("/ht-plan clear");
    terminal.wait_for("No plan.");
    rig.shows_plan(&[]);
}

#[test]
#[ignore = "second tier"]
fn a_command_completes_its_arguments_and_explains_a_mistake() {
    let model = model::Model::start(|_| model::Reply::Text("Hello.".into()));
    let (_tau, terminal) = Sandbox::with_pi(&model);
    terminal.slash("/ht-plan set nonsense");
    terminal.wait_for("give steps such as");
    terminal.send("/ht-plan cl");
    terminal.wait_for("→ clear");
}
