//! Where the lines of a monitor with no pane come from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tau_agent::text::one_line;
use tau_panes::history::History;
use tau_panes::{Size, Terminal};
use walkdir::WalkDir;

use super::Runner;
use super::spec::{FileEvent, FileWatch, Poll};
use crate::name_of;

const POLL_MS: u64 = 5000;
/// A run may take this long, or as long as the interval.
const POLL_PATIENCE: Duration = Duration::from_secs(60);
/// One save is several events. Those this close together count as repeats.
const SAME_SAVE: Duration = Duration::from_millis(250);

pub enum News {
    /// With `is_fresh`, the lines that fired before may fire again.
    Lines {
        text: String,
        is_fresh: bool,
    },
    /// A polled command has printed something else than before: all of it, and the lines that are new.
    Run {
        output: String,
        new: String,
    },
    Failed(String),
}

/// Runs the command again and again, and reports the lines that the run before did not print.
pub fn poll(
    command: String,
    poll: Option<Poll>,
    mut before: Option<String>,
    runner: Runner,
    report: impl Fn(News) + Send + 'static,
) {
    let interval = Duration::from_millis(poll.and_then(|poll| poll.interval_ms).unwrap_or(POLL_MS));
    std::thread::spawn(move || {
        loop {
            let now = match runner.run(&command, None, interval.max(POLL_PATIENCE)) {
                // Any other status may be the very state that is watched for.
                Ok((status, output)) if matches!(status.code(), Some(126 | 127)) => {
                    return report(News::Failed(format!("the command cannot run: {}", one_line(&output, 500))));
                }
                Ok((_, output)) => without_escapes(&output),
                Err(error) => return report(News::Failed(format!("the command {error}"))),
            };
            if before.as_ref() != Some(&now) {
                // The first run is what later ones are compared with.
                let new = before.as_deref().map(|before| new_lines(before, &now)).unwrap_or_default();
                report(News::Run { output: now.clone(), new });
            }
            before = Some(now);
            if !runner.cancel.sleep(interval) {
                return;
            }
        }
    });
}

fn without_escapes(output: &str) -> String {
    if !output.contains('\x1b') {
        return output.to_owned();
    }
    let mut terminal = Terminal::new(Size::new(200, 24), History::in_memory());
    terminal.set_tap(true);
    let text_of = |bytes: &[u8]| {
        terminal.feed(bytes);
        terminal.take_tap()
    };
    output.as_bytes().chunks(4096).map(text_of).collect()
}

fn new_lines(before: &str, now: &str) -> String {
    let mut known = HashMap::<&str, isize>::new();
    before.lines().for_each(|line| *known.entry(line).or_default() += 1);
    let is_new = |line: &_| {
        let left = known.entry(*line).or_default();
        *left -= 1;
        *left < 0
    };
    now.lines().filter(is_new).flat_map(|line| [line, "\n"]).collect()
}

/// Reports lines such as `rename a/b.pdf`, until the watcher is dropped.
pub fn watch(spec: &FileWatch, report: impl Fn(News) + Send + 'static) -> Result<RecommendedWatcher> {
    let failed = || format!("cannot watch {}", spec.path);
    let path = Path::new(&spec.path).canonicalize().with_context(failed)?;
    // An editor saves a file by renaming another over it, which only its folder sees.
    let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path).to_owned();
    let is_recursive = spec.recursive == Some(true) && folder == path;
    let (root, wanted) = (folder.clone(), spec.events.clone());
    let mut burst: Option<Instant> = None;
    let hear = move |event: notify::Result<notify::Event>| {
        let event = match event {
            Ok(event) => event,
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                return report(News::Failed(error.to_string()));
            }
            // A folder that vanished before it could be watched.
            Err(_) => return,
        };
        let kind = match event.kind {
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => FileEvent::Rename,
            EventKind::Modify(_) => FileEvent::Change,
            _ => return,
        };
        if matches!(event.kind, EventKind::Remove(_)) && event.paths.contains(&root) {
            return report(News::Failed(format!("{} was removed", root.display())));
        }
        if wanted.as_ref().is_some_and(|wanted| !wanted.contains(&kind)) {
            return;
        }
        // What a new folder already holds was there before its watch, and raises no event of its own.
        let is_new_folder = |it: &&PathBuf| is_recursive && kind == FileEvent::Rename && it.is_dir();
        let inside = event.paths.iter().filter(is_new_folder).flat_map(|it| WalkDir::new(it).min_depth(1)).flatten();
        let paths = Vec::from_iter(event.paths.iter().cloned().chain(inside.map(|entry| entry.into_path())));
        let names = paths.iter().filter(|it| it.starts_with(&path)).filter_map(|it| it.strip_prefix(&root).ok());
        let line =
            |name: &Path| format!("{} {}\n", name_of(kind), name.to_string_lossy().replace(char::is_control, "?"));
        let is_fresh = burst.is_none_or(|began| began.elapsed() > SAME_SAVE);
        burst = if is_fresh { Some(Instant::now()) } else { burst };
        report(News::Lines { text: names.map(line).collect(), is_fresh });
    };
    let depth = if is_recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
    let mut watcher = notify::recommended_watcher(hear).with_context(failed)?;
    watcher.watch(&folder, depth).map_err(|error| anyhow!("{}: {error}", failed()))?;
    Ok(watcher)
}
