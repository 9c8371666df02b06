//! Which pane a session of Codex's shared daemon belongs to.
//!
//! Nothing that the daemon passes on names it. But when a prompt is submitted, one pane's Codex says that it is working
//! and shows that prompt. The hook seats the session there, in a file that later hooks and `ht mcp` read.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tau_agent::Result;
use tau_protocol::methods::agent::{self, AgentInfo, AgentState};
use tau_protocol::methods::surface;
use tau_protocol::paths::private_directory;
use tau_protocol::{Client, ClientError, SurfaceId, paths};

use crate::process;

/// The pane hears of the turn from the daemon, so it can be later than the hook.
const PATIENCE: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(10);
/// The sessions that were prompted last.
const MAX_SEATS: usize = 128;
/// How much of each end of a prompt is looked for on a screen.
const EXCERPT_CHARS: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Seat {
    session: String,
    surface: SurfaceId,
    pid: u32,
    /// The pane's turn that is this session's. `None` for all, if that Codex does not use the daemon.
    turn: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// With the process of the Codex there.
    Pane(SurfaceId, u32),
    /// It may be in tau, so it is gated, but it has no pane to show anything on.
    Unknown,
    Outside,
}

impl Seat {
    fn is_in(&self, pane: &AgentInfo) -> bool {
        self.surface == pane.surface_id && Some(self.pid) == pane.pid
    }
}

pub fn find(socket: &Path, session: &str) -> Whereabouts {
    let seats = File::open(file(socket)).and_then(|file| file.lock_shared().map(|()| read(&file))).unwrap_or_default();
    match seats.iter().find(|seat| seat.session == session) {
        Some(seat) if process::exists(seat.pid) => Whereabouts::Pane(seat.surface, seat.pid),
        // The daemon goes on with a turn after its pane has closed.
        Some(_) => Whereabouts::Unknown,
        None => match connect(socket).and_then(|mut client| served_panes(&mut client, &seats)) {
            Ok(panes) if panes.iter().any(|pane| is_free(pane, &seats, session)) => Whereabouts::Unknown,
            Ok(_) => Whereabouts::Outside,
            // With no server to ask, the session may be a new one of any Codex that still runs in a pane.
            Err(_) if seats.iter().any(|seat| seat.turn.is_some() && process::exists(seat.pid)) => Whereabouts::Unknown,
            Err(error) if matches!(error.downcast_ref(), Some(ClientError::NoServer(_))) => Whereabouts::Outside,
            Err(_) => Whereabouts::Unknown,
        },
    }
}

/// Seats a session that has just been prompted. It may have been resumed in another pane, or outside tau.
pub fn claim(socket: &Path, session: &str, cwd: &Path, prompt: &str) -> Result<()> {
    let Ok(mut client) = connect(socket) else {
        // Panes outlive a socket that is deleted, and without its seat a session would not be gated.
        let keep = |seats: &[Seat]| {
            Ok(Some(seats.iter().find(|seat| seat.session == session && process::exists(seat.pid)).cloned()))
        };
        return if file(socket).exists() { update(socket, session, keep).map(drop) } else { Ok(()) };
    };
    let began = Instant::now();
    let mut choose = |seats: &[Seat]| {
        let panes = served_panes(&mut client, seats)?;
        let is_late = panes.is_empty() || began.elapsed() > PATIENCE;
        let former = panes.iter().find(|pane| seats.iter().any(|seat| seat.session == session && seat.is_in(pane)));
        let free: Vec<&AgentInfo> = panes.iter().filter(|pane| is_free(pane, seats, session)).collect();
        let mut showing = free.clone();
        showing.retain(|pane| shows(&mut client, pane.surface_id, prompt));
        let chosen = match (former, &showing[..], &free[..]) {
            (Some(former), ..) if showing.contains(&former) => Some(former),
            (_, [only], _) => Some(*only),
            (_, [_, _, ..], _) => only_one_in(&mut client, cwd, &showing)?,
            // A slash command stands for a prompt that the screen does not show.
            (Some(former), _, _) if is_late => Some(former),
            (_, _, [only]) if is_late => Some(*only),
            _ => None,
        };
        let seat = chosen.and_then(|pane| {
            Some(Seat { session: session.to_owned(), surface: pane.surface_id, pid: pane.pid?, turn: Some(pane.turn) })
        });
        Ok((seat.is_some() || is_late).then_some(seat))
    };
    while !update(socket, session, &mut choose)? {
        std::thread::sleep(LOOK_EVERY);
    }
    Ok(())
}

/// Keeps the daemon's sessions out of the pane of a Codex that runs its own.
pub fn reserve(socket: &Path, session: &str, surface: SurfaceId, pid: u32) -> Result<()> {
    let seat = Seat { session: session.to_owned(), surface, pid, turn: None };
    update(socket, session, |_| Ok(Some(Some(seat)))).map(drop)
}

fn connect(socket: &Path) -> Result<Client> {
    Ok(Client::connect(socket)?.calling_as(None))
}

/// The panes whose Codex may use the daemon.
fn served_panes(client: &mut Client, seats: &[Seat]) -> Result<Vec<AgentInfo>> {
    let mut panes = client.call(&agent::List::default())?;
    let is_reserved = |pane: &AgentInfo| seats.iter().any(|seat| seat.turn.is_none() && seat.is_in(pane));
    panes.retain(|pane| pane.agent == "codex" && pane.pid.is_some() && !is_reserved(pane));
    Ok(panes)
}

/// Whether the pane is in a turn that no other session has claimed.
fn is_free(pane: &AgentInfo, seats: &[Seat], session: &str) -> bool {
    matches!(pane.state, AgentState::Working | AgentState::Blocked)
        && !seats.iter().any(|seat| seat.session != session && seat.is_in(pane) && seat.turn == Some(pane.turn))
}

fn shows(client: &mut Client, surface: SurfaceId, prompt: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<char>>();
    let screen = client.call(&surface::ReadText { surface_id: Some(surface), ..Default::default() });
    let (screen, prompt) = (String::from_iter(letters(&screen.unwrap_or_default())), letters(prompt));
    let ends = [prompt.chunks(EXCERPT_CHARS).next(), prompt.rchunks(EXCERPT_CHARS).next()];
    ends.into_iter().flatten().any(|end| screen.contains(&String::from_iter(end)))
}

fn only_one_in<'a>(client: &mut Client, cwd: &Path, panes: &[&'a AgentInfo]) -> Result<Option<&'a AgentInfo>> {
    let surfaces = client.call(&surface::List::default())?;
    let is_there =
        |pane: &&AgentInfo| surfaces.iter().any(|one| one.id == pane.surface_id && Path::new(&one.cwd) == cwd);
    let mut there = panes.iter().copied().filter(is_there);
    Ok(there.next().filter(|_| there.next().is_none()))
}

fn file(socket: &Path) -> PathBuf {
    paths::state_dir(socket).join("codex-sessions.json")
}

fn read(mut file: &File) -> Vec<Seat> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok().and_then(|_| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Gives the session the seat, or lack of one, that `choose` decides on, and says whether it did decide.
fn update(socket: &Path, session: &str, choose: impl FnOnce(&[Seat]) -> Result<Option<Option<Seat>>>) -> Result<bool> {
    let file = open_locked(socket)?;
    let mut seats = read(&file);
    let Some(seat) = choose(&seats)? else { return Ok(false) };
    seats.retain(|other| other.session != session);
    let text = serde_json::to_vec(&Vec::from_iter(seat.into_iter().chain(seats).take(MAX_SEATS)))?;
    file.write_all_at(&text, 0)?;
    file.set_len(text.len() as u64)?;
    Ok(true)
}

fn open_locked(socket: &Path) -> io::Result<File> {
    private_directory(&paths::state_dir(socket))?;
    let file = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(file(socket))?;
    file.lock().map(|()| file)
}
