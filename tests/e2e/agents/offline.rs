//! The scripted model speaks each agent's API.

use crate::support::model::{Model, Reply};
use crate::support::*;

#[test]
#[ignore = "second tier"]
fn each_agent_runs_a_tool_and_hears_an_error() {
    let headless =
        [("pi", "-p"), ("claude", "-p"), ("codex", "exec --skip-git-repo-check --sandbox danger-full-access")];
    for (agent, options) in headless {
        let model = Model::start(|turn| match turn.tool_results.first() {
            _ if turn.prompt() == "fail" => Reply::Error(400, "no such luck"),
            None => Reply::Shell("echo marmalade".into()),
            Some(result) => Reply::Text(format!("{} gave {}", turn.prompt(), result.trim().lines().last().unwrap())),
        });
        let mut tau = Sandbox::new();
        tau.use_agent(agent, &model);
        assert_eq!(tau.run(&format!("{agent} {options} toast")).ok(), "toast gave marmalade");
        let answered = model.turns().into_iter().rfind(|turn| !turn.is_aside()).unwrap();
        assert_eq!(answered.prompts, ["toast"]);
        let failed = tau.run(&format!("{agent} {options} fail"));
        assert!(format!("{}{}", failed.stdout, failed.stderr).contains("no such luck"), "{failed:?}");
    }
}
