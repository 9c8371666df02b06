//! `[safety]`

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FileError, TomlFile};

/// Which of an agent's commands need your approval. The rules are in docs/safety.md.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    /// Ask about no command, the risky ones, or all.
    pub mode: SafetyMode,
    /// Commands that are not asked about, such as `rm -rf node_modules`.
    pub allow: Vec<String>,
    /// Commands that are blocked without asking, in every mode, such as `git push`.
    pub deny: Vec<String>,
    /// How long an approval waits before it counts as refused. With 0, as long as it takes.
    pub approval_timeout_ms: u64,
    /// Rules for what supervised shells launch, such as `{ command = "npm test", decision = "allow" }`. With a list,
    /// a command that no rule names is asked about.
    pub launch_policy: Option<Vec<LaunchRule>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaunchRule {
    /// The whole command, exactly.
    pub command: String,
    pub decision: LaunchDecision,
}

/// From the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LaunchDecision {
    Allow,
    Ask,
    Deny,
}

impl LaunchDecision {
    /// What `policy` says of a command. `None` stands for one that no rule names.
    pub fn of(policy: Option<&[LaunchRule]>, command: Option<&str>) -> Self {
        let Some(rules) = policy else { return Self::Allow };
        let matching = rules.iter().filter(|rule| Some(rule.command.as_str()) == command);
        matching.map(|rule| rule.decision).max().unwrap_or(Self::Ask)
    }
}

/// From the loosest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SafetyMode {
    Off,
    #[default]
    ConfirmRisky,
    ConfirmAll,
}

/// A project's `.tau/safety.toml`: the settings that can only tighten.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ProjectSafety {
    mode: Option<SafetyMode>,
    deny: Vec<String>,
}

impl Safety {
    /// Whether some command would run with less oversight than under `before`. A timeout only ever refuses.
    pub fn loosens(&self, before: &Self) -> bool {
        self.mode < before.mode
            || self.allow.iter().any(|entry| !before.allow.contains(entry))
            || before.deny.iter().any(|entry| !self.deny.contains(entry))
            || !self.looser_launches(before).is_empty()
    }

    /// The commands that the launch policy treats more loosely than `before` did. `None` is any other command.
    pub fn looser_launches<'a>(&'a self, before: &'a Self) -> BTreeMap<Option<&'a str>, LaunchDecision> {
        let (policy, before) = (self.launch_policy.as_deref(), before.launch_policy.as_deref());
        let named = policy.into_iter().chain(before).flatten().map(|rule| Some(rule.command.as_str()));
        let decided = named.chain([None]).map(|command| (command, LaunchDecision::of(policy, command)));
        decided.filter(|&(command, decision)| decision < LaunchDecision::of(before, command)).collect()
    }

    /// These settings, tightened by each `.tau/safety.toml` in `directory` and above it.
    pub fn in_project(mut self, directory: &Path) -> Result<Self, FileError> {
        for path in directory.ancestors().map(|folder| folder.join(".tau/safety.toml")).filter(|path| path.is_file()) {
            let project: ProjectSafety = TomlFile::read(&path)?.parse()?;
            self.mode = self.mode.max(project.mode.unwrap_or(SafetyMode::Off));
            self.deny.extend(project.deny);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_lower_mode_a_new_allowance_or_a_lost_denial_loosens() {
        let before = Safety { allow: vec!["a".into()], deny: vec!["d".into()], ..Safety::default() };
        let loosens = |change: fn(&mut Safety)| {
            let mut after = before.clone();
            change(&mut after);
            after.loosens(&before)
        };
        assert!(loosens(|after| after.mode = SafetyMode::Off));
        assert!(loosens(|after| after.allow.push("b".into())));
        assert!(loosens(|after| after.deny.clear()));
        assert!(!loosens(|after| after.mode = SafetyMode::ConfirmAll));
        assert!(!loosens(|after| after.allow.clear()));
        assert!(!loosens(|after| after.deny.push("e".into())));
        assert!(!loosens(|after| after.approval_timeout_ms = 5));
    }

    #[test]
    fn the_strictest_launch_rule_wins_and_dropping_it_loosens() {
        use LaunchDecision::{Allow, Ask, Deny};
        let with = |decisions: &[LaunchDecision]| Safety {
            launch_policy: Some(
                decisions.iter().map(|&decision| LaunchRule { command: "x".into(), decision }).collect(),
            ),
            ..Safety::default()
        };
        let decide = |safety: Safety, command| LaunchDecision::of(safety.launch_policy.as_deref(), Some(command));
        assert_eq!([decide(with(&[Allow, Deny, Ask]), "x"), decide(with(&[Ask, Allow]), "x")], [Deny, Ask]);
        assert_eq!([decide(with(&[Allow]), "x y"), decide(Safety::default(), "x")], [Ask, Allow]);
        assert!(with(&[]).loosens(&with(&[Deny])) && with(&[Allow]).loosens(&with(&[])));
        assert!(Safety::default().loosens(&with(&[])) && !with(&[Allow]).loosens(&Safety::default()));
    }

    #[test]
    fn a_project_can_only_tighten() {
        let project = tempfile::tempdir().unwrap();
        fs::create_dir(project.path().join(".tau")).unwrap();
        let with = |text| {
            fs::write(project.path().join(".tau/safety.toml"), text).unwrap();
            Safety::default().in_project(&project.path().join("src"))
        };
        assert_eq!(with("mode = 'off'").unwrap(), Safety::default());
        assert!(with("allow = ['rm ...']").unwrap_err().to_string().contains("allow"));
        let strict = with("mode = 'confirmAll'\ndeny = ['git push']").unwrap();
        assert_eq!((strict.mode, strict.deny), (SafetyMode::ConfirmAll, vec!["git push".to_owned()]));
    }
}
