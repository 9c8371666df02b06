//! The command line of a spawned agent, and the session file of a spawned pi.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use tau_agent::Context;
use tau_protocol::config::suggest;
use tau_protocol::paths;
use tau_protocol::paths::private_directory;
use tau_transcript::fork::{self, Fork};
use tau_transcript::session::Session;

use super::settings::Settings;
use crate::plan::Plan;
use crate::request::{Origin, Spawn};
use crate::service::transcript::answer_in;

pub struct Launch {
    pub name: String,
    pub wants_worktree: bool,
    command: Vec<String>,
    prompt: Option<String>,
    parent: Option<Session>,
}

impl Launch {
    /// Creates nothing.
    pub fn resolve(context: &Context, spawn: &Spawn, settings: &Settings, cwd: &Path) -> Result<Self> {
        let name = spawn.agent.clone().unwrap_or_else(|| settings.values.default_agent.clone());
        if let Some(file) = settings.untrusted.get(&name) {
            bail!(
                "{} changes the command of {name}, and the project is not trusted; `ht trust` asks the user",
                file.display()
            );
        }
        let known = settings.commands.keys().map(String::as_str);
        let command = settings.commands.get(&name);
        let mut command =
            command.ok_or_else(|| anyhow!("there is no agent {name:?}{}", suggest(&name, known)))?.clone();
        command[0] = paths::expand_home(&command[0]).display().to_string();
        let exists =
            if command[0].contains('/') { cwd.join(&command[0]).is_file() } else { context.finds(&command[0]) };
        ensure!(exists, "cannot run {}: not found", command[0]);
        command.extend(settings.values.default_args.get(&name).into_iter().flatten().cloned());

        let parent = (spawn.mode == Some(Origin::Fork)).then(|| {
            ensure!(name == "pi", "spawn.mode: only pi can fork a conversation");
            let file = context.session().file.filter(|file| file.exists());
            Ok(Session::open(file.ok_or_else(|| anyhow!("spawn.mode: there is no saved pi conversation to fork"))?)?)
        });
        // An agent would take these for an option and for a file to read.
        let as_text =
            |prompt: &String| if prompt.starts_with(['-', '@']) { format!(" {prompt}") } else { prompt.clone() };
        Ok(Self {
            wants_worktree: spawn.worktree.unwrap_or(settings.values.worktree),
            prompt: spawn.prompt.as_ref().filter(|prompt| !prompt.trim().is_empty()).map(as_text),
            parent: parent.transpose()?,
            name,
            command,
        })
    }

    /// What the user is asked about: all of it but the place of pi's session.
    pub fn argv(&self) -> Vec<String> {
        self.command.iter().chain(&self.prompt).cloned().collect()
    }

    /// Completes the plan. What it creates for that is added to `created`.
    pub fn prepare(&self, context: &Context, plan: &mut Plan, created: &mut Vec<PathBuf>) -> Result<()> {
        plan.argv = self.command.clone();
        let id = fork::new_id();
        if self.name == "pi" && plan.is_agent_driven() {
            let folder = crate::service::saved_folder(&context.socket).join(&id);
            private_directory(&folder)?;
            plan.argv.extend(["--session-dir".into(), folder.display().to_string()]);
            created.push(folder.clone());
            plan.transcripts = Some(folder);
        }
        if let Some(parent) = &self.parent {
            // `pi --fork` would also copy the unanswered call that asks for this.
            let branch = parent.active_branch();
            let base = fork::settled(&branch);
            plan.known_answer = base.iter().rev().find_map(|record| answer_in(record)).map(|answer| answer.id);
            let fork = Fork { parent, id: &id, cwd: &plan.cwd, records: base, added: fork::disowning(base) };
            let file = fork.write(plan.transcripts.as_deref().or(parent.path().parent()).unwrap_or(&plan.cwd))?;
            created.push(file.clone());
            plan.argv.extend(["--session".into(), file.display().to_string()]);
        }
        plan.argv.extend(self.prompt.clone());
        Ok(())
    }
}
