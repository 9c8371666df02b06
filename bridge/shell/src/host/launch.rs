//! Starting a session: first every check, then every approval, and only then anything that has to be undone.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::json;
use tau_agent::{Host, Worktree, gate};
use tau_protocol::config::LaunchDecision;
use tau_protocol::methods::shell::{ShellReply, Start};
use tau_protocol::{ClientError, ErrorCode, RpcError};

use super::agents::Launch;
use super::settings::{self, Settings};
use super::{Caller, TOOL};
use crate::plan::Plan;
use crate::request::{Mode, Request};

impl Caller<'_> {
    pub(super) fn start(&self, request: &Request) -> Result<ShellReply> {
        let context = self.context;
        let settings = Settings::load(context)?;
        let mut plan = self.plan(request, &settings)?;
        let agent = request.agent().map(|spawn| Launch::resolve(context, spawn, &settings, &plan.cwd)).transpose()?;
        let argv = agent.as_ref().map(Launch::argv);
        let detector = plan.monitor.as_ref().and_then(|monitor| monitor.detector.as_ref());
        let lines = request.command.iter().chain(detector.map(|detector| &detector.detector_command));
        let launches = argv.iter().map(|argv| gate::Request::argv(TOOL, argv));
        let launches = Vec::from_iter(launches.chain(lines.map(|line| gate::Request::line(TOOL, line))));
        if agent.is_some() {
            plan.command.clone_from(&launches[0].command);
        }
        if plan.label.is_empty() {
            plan.label.clone_from(&plan.command);
        }
        let mut client = context.connect()?;
        self.approve(launches, &settings, &plan.cwd)?;

        let origin = plan.cwd.display().to_string();
        let isolated = agent.as_ref().filter(|agent| agent.wants_worktree);
        let worktree = isolated.map(|agent| Worktree::detached(&origin, &agent.name)).transpose()?;
        if let Some(worktree) = &worktree {
            (plan.cwd, plan.worktree) = (worktree.directory().into(), Some(worktree.path.clone()));
        }
        let mut created = Vec::new();
        let prepared = agent.map_or(Ok(()), |agent| agent.prepare(context, &mut plan, &mut created));
        // Not cancellable, since a session that nobody knows of would be left running.
        let started = prepared.and_then(|()| Ok(client.call(&Start { plan: json!(plan), env: context.env.clone() })?));
        started.map_err(|error| {
            let may_run = error.downcast_ref().and_then(ClientError::code) == Some(ErrorCode::Interrupted);
            for path in created.iter().rev().filter(|_| !may_run) {
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
            match plan.worktree.filter(|_| may_run || !worktree.is_some_and(Worktree::undo)) {
                Some(path) => anyhow!("{error:#}; its worktree was left at {path}"),
                None => error,
            }
        })
    }

    fn plan(&self, request: &Request, settings: &Settings) -> Result<Plan> {
        let context = self.context;
        let cwd = context.resolve(request.cwd.as_deref().unwrap_or_default());
        ensure!(cwd.is_dir(), "cwd: {} is not a directory", cwd.display());
        ensure!(cwd.to_str().is_some(), "cwd: {} is not UTF-8", cwd.display());
        let (mode, mut monitor) = (request.mode.unwrap_or_default(), request.monitor.clone());
        let mut label = request.reason.clone();
        if let Some(files) = monitor.as_mut().and_then(|monitor| monitor.file_watch.as_mut()) {
            let path = cwd.join(tau_protocol::paths::expand_home(&files.path));
            ensure!(path.exists(), "monitor.fileWatch.path: there is no {}", path.display());
            label.get_or_insert_with(|| format!("watch {}", files.path));
            files.path = path.display().to_string();
        }
        let chosen = (context.host == Host::Pi).then(|| settings::pi_shell(context)).flatten();
        let shell = chosen.unwrap_or_else(|| context.default_shell().into());
        let command = request.command.clone().unwrap_or_default();
        Ok(Plan {
            argv: vec![shell.clone(), "-c".into(), command.clone()],
            command,
            shell,
            cwd,
            mode,
            name: request.name.clone(),
            label: label.unwrap_or_default(),
            owner: self.owner.clone(),
            background: mode == Mode::Monitor || request.background == Some(true),
            focus: self.focus,
            timeout: request.timeout,
            hands_free: request.hands_free.clone().unwrap_or_default(),
            monitor,
            preview: request.handoff_preview.clone().unwrap_or_default(),
            snapshot: request.handoff_snapshot.clone().unwrap_or_default(),
            settings: settings.values.clone(),
            ..Plan::default()
        })
    }

    /// Holds each launch against both policies, and a model's against the command gate too.
    fn approve(&self, launches: Vec<gate::Request>, settings: &Settings, cwd: &Path) -> Result<()> {
        let served = gate::safety(self.context).launch_policy;
        let decide = |launch: &gate::Request| {
            let of = |policy: &Option<Vec<_>>| LaunchDecision::of(policy.as_deref(), Some(&launch.command));
            of(&served).max(of(&settings.launch_policy))
        };
        if let Some(denied) = launches.iter().find(|launch| decide(launch) == LaunchDecision::Deny) {
            bail!(RpcError::refused(format!("the launch policy denies {:?}, so nothing was started", denied.command)));
        }
        for launch in launches {
            if decide(&launch) == LaunchDecision::Ask {
                gate::check(self.context, launch.cwd(cwd).ask_because("the launch policy does not allow it outright"))?;
            } else if self.is_model {
                gate::check(self.context, launch.cwd(cwd))?;
            }
        }
        Ok(())
    }
}
