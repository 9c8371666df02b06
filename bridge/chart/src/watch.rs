//! `ht chart watch`: a chart's states and the path taken, redrawn as the run goes.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use tau_agent::text::{duration, printable};
use tau_protocol::methods::widget::RowState;

use crate::changes::Changes;
use crate::ops::{Caller, elapsed, end_report, gate_line, graph_of};
use crate::run::{Branch, Graph, Mark, Run, Visit};

/// A line, and the SGR parameters of its colour.
type Row = (&'static str, String);

pub fn watch(caller: &Caller, mut run: Run, branch: Option<&str>) -> Result<()> {
    let (id, graph) = (run.log()?.choose(branch)?, graph_of(caller, &run)?);
    let mut changes = Changes::new()?;
    changes.add_run(&run.dir)?;
    let mut shown = String::new();
    loop {
        run = run.reopen()?;
        let branch = run.branch(&run.log()?, Some(&graph), &id)?;
        let picture = match rustix::termios::tcgetwinsize(io::stdout()) {
            Ok(size) if io::stdout().is_terminal() => {
                let rows = draw(&run, &graph, &branch, usize::from(size.ws_row).max(10) - 1);
                let rows = rows.iter().map(|(style, text)| format!("\x1b[K\x1b[{style}m{}\x1b[m\n", clean(text)));
                // With wrapping off, the terminal cuts long lines, whatever their characters' widths.
                format!("\x1b[?2026h\x1b[?7l\x1b[H{}\x1b[J\x1b[?7h\x1b[?2026l", rows.collect::<String>())
            }
            _ if run.is_live() => String::new(),
            _ => draw(&run, &graph, &branch, usize::MAX).iter().map(|(_, text)| clean(text) + "\n").collect(),
        };
        if picture != shown {
            io::stdout().write_all(picture.as_bytes()).and_then(|()| io::stdout().flush())?;
            shown = picture;
        }
        if !run.is_live() {
            return Ok(());
        }
        changes.wait(true);
    }
}

fn clean(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

pub fn row_state(mark: Mark, is_gate: bool) -> RowState {
    match mark {
        Mark::Waiting if is_gate => RowState::Blocked,
        Mark::Pending | Mark::Waiting => RowState::Waiting,
        Mark::Running => RowState::Active,
        Mark::Done => RowState::Done,
        Mark::Failed => RowState::Err,
        Mark::Cancelled => RowState::Skipped,
    }
}

fn style(state: RowState) -> &'static str {
    match state {
        RowState::Waiting | RowState::Skipped => "2",
        RowState::Active => "1;36",
        RowState::Blocked => "1;33",
        RowState::Done => "32",
        RowState::Err => "1;31",
    }
}

fn draw(run: &Run, graph: &Graph, branch: &Branch, height: usize) -> Vec<Row> {
    let title = format!("{}  {}  {}  {}  {}", run.id, branch.id, branch.own_status, branch.percentage(), elapsed(run));
    let mut foot: Vec<Row> = branch.gates.iter().take(2).map(|gate| ("1;33", gate_line(gate))).collect();
    if !run.is_live() {
        // The way on comes last, and would be cut off.
        foot.extend(end_report(run).text.replace(". To try", ".\nTo try").lines().map(|line| ("1", line.to_owned())));
    }
    let room = height.saturating_sub(foot.len() + 4);
    let mut path: Vec<Row> = branch.walk.visits.iter().map(step).collect();
    let (mut states, focus) = tree(graph, branch);
    let path_room = path.len().min((room / 3).max(room.saturating_sub(states.len())));
    path.drain(..path.len() - path_room);
    let tree_room = states.len().min(room - path_room);
    states.drain(..focus.saturating_sub(tree_room / 2).min(states.len() - tree_room));
    states.truncate(tree_room);
    let gap = || ("", String::new());
    [vec![("1", title), gap()], states, vec![gap(), ("1", "Path".into())], path, foot].concat()
}

/// The rows of all states, and the first at which work is going on.
fn tree(graph: &Graph, branch: &Branch) -> (Vec<Row>, usize) {
    let mut visits: HashMap<&str, Vec<&Visit>> = HashMap::new();
    branch.walk.visits.iter().for_each(|visit| visits.entry(&visit.state).or_default().push(visit));
    let rows = branch.outline.iter().map(|path| {
        let own = visits.get(path.as_str()).map_or(&[][..], Vec::as_slice);
        let state = row_state(branch.walk.mark(path), own.last().is_some_and(|visit| visit.action == "user"));
        let mut steps = path.rsplit('.');
        let name = steps.next().unwrap_or_default();
        let key = steps.next().and_then(|scope| scope.split_once('#')).map(|(_, key)| format!("#{key} "));
        let times = if own.len() > 1 { format!(" ×{}", own.len()) } else { String::new() };
        let exits = graph.node(path).into_iter().flat_map(|node| node.exits()).map(|(event, target)| {
            let is_taken = own.iter().any(|visit| visit.ended_at.is_some() && visit.event.as_deref() == Some(event))
                || (own.is_empty()
                    && state == RowState::Done
                    && graph.node(path).is_some_and(|node| node.exits().count() == 1));
            format!("  {event} {} {target}", if is_taken { '⇒' } else { '→' })
        });
        let indent = "  ".repeat(path.matches('.').count());
        let label = format!("{indent}{} {}{name}{times}", state.glyph(), key.unwrap_or_default());
        (style(state), format!("{label:24}{}", exits.collect::<String>()).trim_end().to_owned())
    });
    let current = branch.walk.open_visits().next().or(branch.walk.visits.last());
    let focus = branch.outline.iter().position(|path| current.is_some_and(|visit| visit.state == *path));
    (rows.collect(), focus.unwrap_or(0))
}

fn step(visit: &Visit) -> Row {
    let state = row_state(visit.mark, visit.action == "user");
    let took = visit.ended_at.map(|ended| duration(Duration::from_millis(ended.saturating_sub(visit.started_at))));
    let (event, took) = (visit.event.as_deref().unwrap_or_default(), took.unwrap_or_default());
    let line = format!("{:>4} {} {}  {event}  {took}", visit.seq_id, state.glyph(), visit.state);
    (style(state), line.trim_end().to_owned())
}
