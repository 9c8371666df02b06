//! The `chart` service: a widget for each live run, its gates in the inbox, and a notification when it ends.

mod form;
mod inbox;
mod widget;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::{io, process, thread};

use anyhow::Result;
use tau_agent::text::one_line;
use tau_protocol::methods::chart::Follow;
use tau_protocol::methods::events::Subscribe;
use tau_protocol::methods::notification;
use tau_protocol::methods::surface::{self, Spawn, SurfaceInfo};
use tau_protocol::methods::widget::{Remove, Widget};
use tau_protocol::{Done, Event, EventKind, Placement, paths};
use tau_service::{Link, Service};

use crate::Places;
use crate::changes::{Changes, Waker};
use crate::engine::{chart_of, setup};
use crate::ops::{Caller, Operation, View, end_report, perform};
use crate::places::{self, canonical};
use crate::run::{Run, State};

/// Whose receipt says that the user has been notified.
const HEARER: (&str, &str) = ("tau", "user");

enum Request {
    Follow(PathBuf),
    Action { widget: String, action: String, row: Option<String> },
}

pub fn serve(service: Service) -> io::Result<()> {
    let changes = Changes::new().map_err(io::Error::other)?;
    let (sender, requests) = mpsc::channel();
    let waker = changes.waker();
    let post = move |request| {
        let _ = sender.send(request);
        waker.wake();
    };
    post(Request::Follow(Places::new(Path::new("/")).runs()));
    let follow = post.clone();
    service
        .method_in_order(move |Follow { runs }, _| {
            follow(Request::Follow(runs.into()));
            Ok(Done)
        })
        .on_event(move |event| {
            if let Event::WidgetAction { widget_id, action, row_id, .. } = event {
                post(Request::Action { widget: widget_id, action, row: row_id });
            }
        })
        .on_start(move |link| {
            let _ = link.call(&Subscribe { kinds: vec![EventKind::WidgetAction], surface_id: None });
            thread::spawn(move || {
                let ended = thread::spawn(move || Board::new(link, changes.waker()).keep(changes, &requests)).join();
                // Only a panic ends it. The server then starts another service.
                process::exit(i32::from(ended.is_err()));
            });
        })
        .run()
}

struct Shown {
    run: Run,
    widget: Widget,
}

struct Board {
    link: Link,
    socket: PathBuf,
    waker: Waker,
    /// The live runs, by their folders.
    shown: BTreeMap<PathBuf, Shown>,
    inbox: inbox::Inbox,
}

impl Board {
    fn new(link: Link, waker: Waker) -> Self {
        let socket = paths::socket_path(None);
        let inbox = inbox::Inbox::new(socket.clone());
        Self { link, socket, waker, shown: BTreeMap::new(), inbox }
    }

    fn keep(mut self, mut changes: Changes, requests: &Receiver<Request>) {
        let mut roots = BTreeSet::new();
        loop {
            let mut changed = changes.wait(!self.shown.is_empty());
            for request in requests.try_iter() {
                match request {
                    Request::Follow(root) if roots.insert(root.clone()) => match changes.add_root(&root) {
                        Ok(runs) => changed.extend(runs),
                        Err(error) => eprintln!("{error:#}"),
                    },
                    Request::Follow(_) => {}
                    Request::Action { widget, action, row } => self.act(&widget, &action, row),
                }
            }
            changed.extend(self.shown.keys().cloned());
            let surfaces = self.link.call(&surface::List {}).unwrap_or_default();
            changed.iter().for_each(|dir| self.refresh(dir, &surfaces));
            self.inbox.refresh(self.shown.values().map(|shown| &shown.run));
        }
    }

    fn refresh(&mut self, dir: &Path, surfaces: &[SurfaceInfo]) {
        let (run, before) = (Run::open(dir).ok().flatten(), self.shown.remove(dir));
        let Some(run) = run.clone().filter(Run::is_live) else {
            before.iter().for_each(|before| _ = self.link.call(&Remove { id: before.widget.id.clone() }));
            return run.into_iter().for_each(|run| self.announce(&run, before.is_some(), surfaces));
        };
        let launch = |run: &Run| (run.status.state, run.status.attempt_id.clone());
        if before.as_ref().is_none_or(|before| launch(&before.run) != launch(&run)) {
            self.fetch_chart(&run);
        }
        let widget = widget::of(&run, &self.socket, surfaces);
        let is_shown = before.is_some_and(|before| before.widget == widget);
        if !is_shown && let Err(error) = self.link.call(&widget) {
            eprintln!("cannot show {}: {error}", run.id);
        }
        self.shown.insert(dir.to_owned(), Shown { run, widget });
    }

    /// A percentage needs the chart, which another host does not save. Nothing is installed for that alone.
    fn fetch_chart(&self, run: &Run) {
        if run.status.state == State::Running && setup::is_installed() {
            let (run, waker) = (run.clone(), self.waker.clone());
            thread::spawn(move || chart_of(&run, &|_| {}).map(|_| waker.wake()));
        }
    }

    /// Also for a run of this server's that ended while the server did not run.
    fn announce(&self, run: &Run, was_shown: bool, surfaces: &[SurfaceInfo]) {
        let seat = run.seat().filter(|seat| seat.socket == self.socket);
        let is_news = match run.notice() {
            Some(notice) if was_shown || seat.is_some() => {
                !notice.was_heard(HEARER.0, HEARER.1) && notice.mark_heard(HEARER.0, HEARER.1).is_ok()
            }
            // tau's own host records a death, and so leaves a notice.
            _ => was_shown && run.status.state == State::Dead && seat.is_none(),
        };
        if is_news {
            let said = run.notice().and_then(|notice| notice.message().map(str::to_owned));
            let _ = self.link.call(&notification::Create {
                title: one_line(&format!("{} {}", run.meta.chart_id, run.status.state.name()), 200),
                body: one_line(&said.unwrap_or_else(|| end_report(run).text), 1000),
                subtitle: None,
                surface_id: widget::home(run, &self.socket, surfaces).map(|surface| surface.id),
            });
        }
    }

    fn act(&mut self, widget: &str, action: &str, row: Option<String>) {
        let Some(Shown { run, .. }) = self.shown.values().find(|shown| shown.widget.id == widget) else { return };
        if action == "answer" {
            return self.inbox.raise(run, &row.unwrap_or_default());
        }
        let (run, action, link, socket) = (run.clone(), action.to_owned(), self.link.clone(), self.socket.clone());
        thread::spawn(move || {
            if let Err(error) = carry_out(&run, &action, &link, &socket) {
                let (title, body) = (format!("Cannot {action} the run"), one_line(&format!("{error:#}"), 1000));
                let _ = link.call(&notification::Create { title, body, subtitle: None, surface_id: None });
            }
        });
    }
}

fn carry_out(run: &Run, action: &str, link: &Link, socket: &Path) -> Result<()> {
    let caller = Caller::new(&run.meta.work_dir, socket, &());
    let (name, branch) = (canonical(&run.dir).to_string_lossy().into_owned(), run.status.branch_ids.first().cloned());
    match action {
        "stop" => drop(perform(&caller, Operation::Stop { run: Some(name), all: false })?),
        "inspect" => {
            let body = perform(&caller, Operation::View(View { run: Some(name), branch, ..View::default() }))?.text;
            link.call(&notification::Create { title: "Inspector".into(), body, subtitle: None, surface_id: None })?;
        }
        _ => _ = link.call(&watcher(run, branch)?)?,
    }
    Ok(())
}

/// A float that runs `ht chart watch`.
pub fn watcher(run: &Run, branch: Option<String>) -> Result<Spawn> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let command = [text(&places::ht()?), "chart".into(), "watch".into(), text(&run.dir)];
    Ok(Spawn {
        argv: command.into_iter().chain(branch.map(|branch| format!("--branch={branch}"))).collect(),
        cwd: Some(text(&run.meta.work_dir)),
        placement: Placement::Float,
        keep: true,
        focus: true,
        title: Some(one_line(&run.id, 80)),
        ..Spawn::default()
    })
}
