//! The real programs of the second tier, which `.ci/second-tier` installs.

use std::path::Path;

use super::model::Model;
use super::{Sandbox, json};

impl Sandbox {
    /// Puts the pinned copy of a program on the `PATH`.
    #[track_caller]
    pub fn use_program(&self, name: &str) {
        let folder = std::env::var("TAU_PROGRAMS").expect("run this test through .ci/second-tier");
        let program = Path::new(&folder).join(name);
        assert!(program.exists(), "{} is missing", program.display());
        std::os::unix::fs::symlink(program, self.home.join("bin").join(name)).unwrap();
    }

    /// Sets `pi` up to talk to this model and nothing else. Call it before the server starts.
    #[track_caller]
    pub fn use_pi(&mut self, model: &Model) {
        self.use_program("node");
        self.use_program("pi");
        self.set_env("PI_OFFLINE", "1");
        self.set_env("PI_SKIP_VERSION_CHECK", "1");
        let cost = json!({"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 0});
        let models = ["m1", "m2"].map(|id| json!({"id": id, "reasoning": true, "contextWindow": 32000, "cost": cost}));
        let provider =
            json!({"baseUrl": model.url("/v1"), "api": "openai-completions", "apiKey": "x", "models": models});
        self.write(".pi/agent/models.json", json!({"providers": {"mock": provider}}).to_string());
        self.write(".pi/agent/settings.json", json!({"defaultProvider": "mock", "defaultModel": "m1"}).to_string());
    }
}
