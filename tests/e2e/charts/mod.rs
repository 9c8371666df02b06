//! Hyperchart workflows.

mod agents;
mod gates;
mod reading;
mod running;

use std::path::Path;
use std::{env, fs};

use crate::support::*;

const RUNS: &str = ".pi/agent/hypercharts/runs";

/// A trusted project in the home, with the sample charts and the pinned engine. It ends its runs when dropped.
struct Project(Sandbox);

impl std::ops::Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    fn new(tau: Sandbox) -> Self {
        tau.use_program("node");
        let pinned = Path::new(&env::var("TAU_PROGRAMS").unwrap()).join("../chart/node_modules");
        std::os::unix::fs::symlink(pinned, tau.mkdir(".local/share/tau/chart/engine-0.6.0") + "/node_modules").unwrap();
        tau.mkdir(".pi");
        tau.sh(&format!("cp -R '{}/hypercharts/charts' .pi/hypercharts", env::var("TAU_SAMPLES").unwrap())).ok();
        tau.sh("chmod -R u+w .pi; ht trust").ok();
        Self(tau)
    }

    #[track_caller]
    fn chart(&self, line: &str) -> Value {
        self.run(&format!("ht --json chart {line}")).json()
    }

    #[track_caller]
    fn start_run(&self, line: &str) -> String {
        text(&self.chart(&format!("run {line}"))["runId"])
    }

    #[track_caller]
    fn status_when(&self, run: &str, is_right: impl Fn(&Value) -> bool) -> Value {
        until(|| self.chart(&format!("status {run}")), is_right)
    }

    #[track_caller]
    fn ends(&self, run: &str, state: &str) -> Value {
        self.status_when(run, |status| status["state"] == state)
    }

    fn log(&self, run: &str) -> String {
        self.read(&format!("{RUNS}/{run}/log.jsonl"))
    }

    fn questions(&self) -> Vec<String> {
        column(&self.pending(), "title")
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let path = self.path(&format!(".pi/hypercharts/{name}"));
        let source = fs::read_to_string(&path).unwrap();
        assert!(source.contains(from));
        fs::write(path, source.replace(from, to)).unwrap();
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.sh("ht chart stop --all; ht chart view --close");
    }
}
