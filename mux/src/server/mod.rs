//! The server: one event loop that owns the emulators, the layout, the connections and the attached terminals.
//!
//! Each callback gets the whole [`Server`] and changes it freely. [`Server::settle`] then makes the rest agree,
//! records the change, sends the replies and draws, in that order, so nothing is acknowledged before it is recorded.

pub mod actions;
mod agents;
mod board;
mod client;
mod connection;
mod copy;
mod dispatch;
mod environment;
mod events;
mod feeds;
mod health;
mod journal;
mod keeper;
mod layout_files;
mod lifetime;
mod metadata;
mod methods;
mod model;
mod outbox;
mod pane;
mod placing;
mod questions;
mod reactor;
mod reconcile;
mod recovery;
mod saved;
mod services;
pub mod settings;
pub mod shells;
mod surfaces;
mod synchronized;
mod upgrade;
mod waits;
mod workspaces;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::net::UnixListener;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tau_protocol::SurfaceId;

use crate::keeper::estate::{Estate, FileName, Files};
use crate::keeper::link::{Link, Request};
use crate::{log, platform};
use client::Client;
use connection::{Connection, ConnectionId};
use journal::{Journal, Recorded};
use keeper::KeeperLink;
use model::Model;
use pane::Pane;
use reactor::{Job, Reactor};
pub use saved::decode_state;

/// A worker wakes to end itself, which must be over before the server counts as idle.
const WORKER_PATIENCE: Duration = Duration::from_millis(100);

pub struct Server {
    reactor: Reactor,
    keeper: KeeperLink,
    estate: Estate,
    /// Files that we hold only to hand to a new keeper.
    spare_files: Files,
    listener: Option<(Rc<UnixListener>, Job)>,
    /// Given up for a moment when descriptors run out, to tell a caller so.
    reserve_descriptor: Option<File>,
    connections: BTreeMap<ConnectionId, Connection>,
    unflushed: BTreeSet<ConnectionId>,
    clients: BTreeMap<ConnectionId, Client>,
    /// The client that was used last.
    latest_client: Option<ConnectionId>,
    journal: Journal,
    model: Recorded<Model>,
    /// The version of the model that panes and clients agree with.
    reconciled: Option<u64>,
    panes: BTreeMap<SurfaceId, Pane>,
    board: board::Board,
    surveyor: metadata::Surveyor,
    copying: copy::Copying,
    waits: waits::Waits,
    agents: agents::Agents,
    runs: shells::Runs,
    feeds: feeds::Feeds,
    questions: questions::Questions,
    services: services::Services,
    settings: settings::Settings,
    reloader: settings::Reloader,
    approval: settings::Approval,
    health: health::Troubles,
    saver: saved::Saver,
    lifetime: lifetime::Lifetime,
    /// An upgrade that was asked for, and runs at the end of the turn.
    upgrade: Option<upgrade::Requested>,
    serial: u64,
    started: Instant,
}

pub fn run() -> Result<()> {
    let (estate, files) = Estate::inherit().context("the server is started by tau itself")?;
    platform::name_process(c"tau-server");
    log::open(&estate.socket, "server");
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(4)
        .thread_keep_alive(WORKER_PATIENCE)
        .build()?;
    tokio::task::LocalSet::new().block_on(&runtime, serve(estate, files))
}

async fn serve(estate: Estate, mut files: Files) -> Result<()> {
    let mut keeper = KeeperLink::new(Link(files.remove(&FileName::Link).context("there is no keeper")?.into()));
    let (journal, spare_files) = recovery::open_journal(&mut files, &mut keeper)?;
    let settings = settings::Settings::at_start(&estate.socket);
    let server = Rc::new_cyclic(|server| {
        RefCell::new(Server {
            reactor: Reactor(server.clone()),
            keeper,
            estate,
            spare_files,
            listener: None,
            reserve_descriptor: File::open("/dev/null").ok(),
            connections: BTreeMap::new(),
            unflushed: BTreeSet::new(),
            clients: BTreeMap::new(),
            latest_client: None,
            journal,
            model: Recorded::default(),
            reconciled: None,
            panes: BTreeMap::new(),
            board: Default::default(),
            surveyor: Default::default(),
            copying: Default::default(),
            waits: Default::default(),
            agents: Default::default(),
            runs: Default::default(),
            feeds: Default::default(),
            questions: Default::default(),
            settings,
            reloader: Default::default(),
            approval: Default::default(),
            services: Default::default(),
            health: Default::default(),
            saver: Default::default(),
            lifetime: Default::default(),
            upgrade: None,
            serial: 0,
            started: Instant::now(),
        })
    });
    let taken = server.borrow_mut().take_over(files);
    if let Err(error) = taken {
        server.borrow_mut().keeper.ask(&Request::Unfit(format!("{error:#}")), None)?;
        std::process::exit(1);
    }
    server.borrow_mut().settle();
    std::future::pending().await
}

impl Server {
    /// Ends every turn of the loop.
    fn settle(&mut self) {
        loop {
            self.hear_keeper();
            self.note_dialogs();
            self.reconcile();
            self.record();
            self.stop_if_due();
            self.flush_connections();
            self.draw_clients();
            self.upgrade_if_asked();
            // Sending can find a connection closed, and closing it changes things again.
            if self.unflushed.is_empty() && self.is_reconciled() && !self.keeper.has_news() {
                return;
            }
        }
    }

    /// Writes what changed to the journal. Whatever must survive a crash is staged here and loaded in `recovery`.
    fn record(&mut self) {
        model::stage(&mut self.model, &mut self.journal);
        self.record_board();
        self.stage_services();
        self.stage_guarded_settings();
        self.journal.stage(agents::SECTION, &mut self.agents.recorded);
        self.journal.commit();
    }

    /// Drops all that was waiting to answer this connection.
    fn connection_closed(&mut self, id: ConnectionId) {
        self.board_connection_closed(id);
        self.abandon_looks(id);
        self.abandon_waits(id);
        self.cancel_agent_calls(Some(id));
        self.cancel_runs(Some(id));
        self.withdraw_questions_on(id);
        self.services_lose(id);
        self.end_feeds_of(id);
    }

    /// A number that this server, and any that it was upgraded from, has not given out.
    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}
