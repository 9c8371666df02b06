//! The verb table: a file for each area, in the order of the help.

mod action;
mod agent;
mod args;
mod arrange;
mod ask;
mod bridge;
mod browser;
mod capture;
mod chart;
mod history;
mod hosts;
mod input;
mod manual;
mod pane;
mod plan;
mod process;
mod project;
mod run;
mod safety;
mod server;
mod services;
mod shell;
mod sidebar;
mod telegram;
mod transcript;
mod watch;
mod widget;
mod workspace;

use crate::verb::{Group, Verb};

pub const GROUPS: &[Group] = &[
    // From the everyday to the rare.
    workspace::GROUP,
    pane::GROUP,
    arrange::GROUP,
    input::GROUP,
    watch::GROUP,
    process::GROUP,
    agent::GROUP,
    shell::GROUP,
    history::GROUP,
    capture::GROUP,
    browser::GROUP,
    sidebar::GROUP,
    ask::GROUP,
    telegram::GROUP,
    chart::GROUP,
    project::GROUP,
    action::GROUP,
    bridge::GROUP,
    transcript::GROUP,
    services::GROUP,
    safety::GROUP,
    server::GROUP,
    manual::GROUP,
];

pub fn all() -> impl Iterator<Item = &'static Verb> {
    GROUPS.iter().flat_map(|group| group.verbs)
}
