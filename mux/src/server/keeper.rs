//! The server's end of its link to the keeper, and replacing a keeper that was killed.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use super::Server;
use super::reactor::{Flow, Job};
use crate::chrome::Tone;
use crate::keeper::estate::{Child, Estate, FileName};
use crate::keeper::link::{Link, Message, Request};
use crate::log::log;
use crate::platform;
use crate::signals::wait_readable;

/// The pause before another try at starting a keeper.
const RETRY: Duration = Duration::from_secs(1);

pub struct KeeperLink {
    link: Link,
    /// What the keeper said unasked while we waited for an answer.
    unasked: Vec<(Message, Option<OwnedFd>)>,
    watch: Option<Job>,
    /// A replacement is our own child, which we must reap.
    replacement: Option<std::process::Child>,
}

impl KeeperLink {
    pub fn new(link: Link) -> Self {
        Self { link, unasked: Vec::new(), watch: None, replacement: None }
    }

    /// Waits for the answer, which takes a millisecond at most. So a key typed just after a split reaches the new pane.
    pub fn ask(&mut self, request: &Request, file: Option<BorrowedFd>) -> io::Result<(Message, Option<OwnedFd>)> {
        self.link.send(request, file)?;
        loop {
            match self.link.receive()? {
                (Message::Failed(cause), _) => return Err(io::Error::other(cause)),
                unasked @ (Message::Exited { .. } | Message::Replaced(_), _) => self.unasked.push(unasked),
                answer => return Ok(answer),
            }
        }
    }

    pub fn hold(&mut self, name: FileName, file: impl AsFd) -> io::Result<()> {
        self.ask(&Request::Hold(name), Some(file.as_fd())).map(drop)
    }

    pub fn has_news(&self) -> bool {
        !self.unasked.is_empty()
    }

    fn is_readable(&self) -> bool {
        wait_readable([Some(self.link.as_fd())], Some(Duration::ZERO)).is_ok_and(|[readable]| readable)
    }
}

impl Server {
    pub fn watch_keeper(&mut self) -> io::Result<()> {
        let twin = Rc::new(self.keeper.link.0.try_clone()?);
        self.keeper.watch = Some(self.reactor.on_readable(twin, Server::read_keeper)?);
        Ok(())
    }

    fn read_keeper(&mut self) -> Flow {
        if !self.keeper.is_readable() {
            return Flow::Drained;
        }
        match self.keeper.link.receive() {
            Ok(message) => self.keeper.unasked.push(message),
            Err(_) => return self.replace_keeper(),
        }
        Flow::More
    }

    pub fn hear_keeper(&mut self) {
        while self.keeper.has_news() {
            for news in std::mem::take(&mut self.keeper.unasked) {
                match news {
                    (Message::Exited { id, exit }, _) => self.surface_exited(id, exit),
                    (Message::Replaced(FileName::Listener), Some(listener)) => self.listen(listener),
                    (Message::Replaced(name), Some(file)) => drop(self.spare_files.insert(name, file)),
                    _ => {}
                }
            }
        }
    }

    fn replace_keeper(&mut self) -> Flow {
        self.hear_keeper();
        if let Some(mut old) = self.keeper.replacement.take() {
            let _ = old.kill().and_then(|()| old.wait());
        }
        if let Err(error) = self.start_keeper() {
            log!("the keeper died and another cannot be started: {error}");
            return Flow::Rest(RETRY);
        }
        for id in self.panes.keys().copied().collect::<Vec<_>>() {
            self.watch_orphan(id);
        }
        self.report_trouble(
            "keeper",
            Tone::Warn,
            "the keeper was killed and replaced; older panes will not report their exit status",
        );
        Flow::Stop
    }

    fn start_keeper(&mut self) -> io::Result<()> {
        let surfaces = self.model.surfaces.iter();
        let children =
            surfaces.map(|(&id, surface)| (id, Child { pid: surface.pid, exit: surface.exit, orphaned: true }));
        let estate =
            Estate { children: children.collect(), server_pid: std::process::id(), failures: 0, ..self.estate.clone() };
        let (ours, theirs) = Link::pair()?;
        let files = crate::keeper::estate::lend(&self.spare_files)
            .chain(self.listener.iter().map(|(listener, _)| (FileName::Listener, listener.as_fd())))
            .chain(self.panes.iter().flat_map(|(&id, pane)| pane.files(id)))
            .chain([(FileName::Link, theirs.as_fd())]);
        let keeper = estate.bequeath(&platform::executable(std::process::id())?, "keeper", files)?.spawn()?;
        self.estate.keeper_pid = keeper.id();
        self.keeper = KeeperLink { replacement: Some(keeper), ..KeeperLink::new(ours) };
        self.watch_keeper()
    }
}
