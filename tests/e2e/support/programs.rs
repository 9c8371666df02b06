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
        let link = self.home.join("bin").join(name);
        if !link.exists() {
            std::os::unix::fs::symlink(program, link).unwrap();
        }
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

    /// Sets `claude` up likewise, past its first-run dialogs, trusting the home and asking before it runs commands.
    #[track_caller]
    pub fn use_claude(&mut self, model: &Model) {
        self.use_program("claude");
        self.set_env("ANTHROPIC_BASE_URL", model.url(""));
        self.set_env("ANTHROPIC_AUTH_TOKEN", "x");
        self.set_env("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1");
        for switch in ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"] {
            self.set_env(switch, "1");
        }
        let projects = json!({self.path(""): {"hasTrustDialogAccepted": true}});
        let seen = json!({"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true, "projects": projects});
        self.write(".claude.json", seen.to_string());
        self.write(".claude/settings.json", json!({"permissions": {"defaultMode": "default"}}).to_string());
    }

    /// Sets `codex` up likewise, trusting the home. It starts no daemon, which would outlive the test.
    #[track_caller]
    pub fn use_codex(&mut self, model: &Model) {
        self.use_program("node");
        self.use_program("codex");
        let (url, home) = (model.url("/v1"), self.path(""));
        let config = format!(
            "model = 'm1'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\n\
             [analytics]\nenabled = false\n\
             [features]\ndaemon_auto_start = false\nplugins = false\napps = false\n\
             [model_providers.mock]\nname = 'mock'\nbase_url = '{url}'\nwire_api = 'responses'\n\
             [projects.'{home}']\ntrust_level = 'trusted'\n"
        );
        self.write(".codex/config.toml", config);
    }

    /// Sets up `pi`, `claude` or `codex`, by name.
    #[track_caller]
    pub fn use_agent(&mut self, name: &str, model: &Model) {
        match name {
            "pi" => self.use_pi(model),
            "claude" => self.use_claude(model),
            "codex" => self.use_codex(model),
            _ => panic!("{name} is not pinned"),
        }
    }
}
