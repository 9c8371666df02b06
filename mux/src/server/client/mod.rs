//! Attached terminals: what each one shows, and what is typed at it.

mod attach;
mod cells;
mod drag;
mod frames;
mod input;
mod mouse;
mod overlay;
mod scene;
mod sidebar;
mod tty;
mod views;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tau_panes::input::Decoder;
use tau_panes::{Host, Size};

use super::Server;
use super::connection::ConnectionId;
use super::model::{View, Workspace};
use super::outbox::Outbox;
use super::reactor::Job;
use crate::chrome::{Badge, Regions, Tone};
use crate::outer::Outer;
pub use frames::REST;
pub use overlay::{Outcome, Overlay};

/// How long a message stays in the bar: longer for a longer one.
const MESSAGE_TIME: Duration = Duration::from_secs(3);
const MESSAGE_TIME_PER_BYTE: Duration = Duration::from_millis(40);
/// A terminal that has stopped reading is sent no more clipboards once this much waits for it.
const MAX_UNSENT_BYTES: usize = 32 << 20;

pub struct Client {
    pub state: ClientState,
    pub tty: tty::Tty,
    pub frames: frames::Frames,
    scene: scene::Scene,
    sidebar: sidebar::SidebarTimers,
    mouse: mouse::Mouse,
    overlay: Option<Box<dyn Overlay>>,
    message: Option<(Badge, Job)>,
    _reading: Job,
    /// Settles a lone Escape.
    input_timeout: Option<Job>,
}

/// What an upgrade carries over.
#[derive(Serialize, Deserialize)]
pub struct ClientState {
    pub pid: u32,
    pub size: Size,
    pub has_focus: bool,
    /// From the kernel; the terminal's own answer is preferred.
    cell_pixels: Option<(u16, u16)>,
    relayed: bool,
    ssh_agent: Option<PathBuf>,
    /// The run of `tau --remote` that it belongs to.
    link: Option<String>,
    #[serde(default)]
    pub desktop: super::copy::Desktop,
    outer: Outer,
    decoder: Decoder,
    keys: input::Keys,
    overlay_history: Option<overlay::OverlayHistory>,
    /// The paste that is arriving.
    paste: Vec<u8>,
    outbox: Outbox,
}

impl ClientState {
    fn new(pid: u32, size: Size, outer: Outer) -> Self {
        Self {
            pid,
            size,
            has_focus: true,
            cell_pixels: None,
            relayed: false,
            ssh_agent: None,
            link: None,
            desktop: Default::default(),
            outer,
            decoder: Default::default(),
            keys: Default::default(),
            overlay_history: None,
            paste: Vec::new(),
            outbox: Default::default(),
        }
    }

    /// What programs are told about the terminal. `base` fills in what it has not said.
    fn host(&self, base: Host) -> Host {
        let colors = self.outer.colors();
        Host {
            foreground: colors.foreground.unwrap_or(base.foreground),
            background: colors.background.unwrap_or(base.background),
            palette: std::array::from_fn(|index| colors.palette[index].unwrap_or(base.palette[index])),
            cell_pixels: self.outer.cell_pixels().or(self.cell_pixels).unwrap_or(base.cell_pixels),
            shows_images: self.outer.capabilities().kitty_graphics,
            dark: colors.dark.unwrap_or(base.dark),
        }
    }
}

impl Client {
    pub fn shows(&self, surface: tau_protocol::SurfaceId) -> bool {
        self.scene.place_of(surface).is_some()
    }

    /// Queues OSC 52, and says whether the terminal is known to take it. `None` if it could not be sent.
    pub fn send_clipboard(&mut self, base64: &str) -> Option<bool> {
        let ClientState { outer, outbox, .. } = &mut self.state;
        let before = outbox.bytes.len();
        let is_known = outbox.unsent().len() < MAX_UNSENT_BYTES && outer.clipboard(base64, &mut outbox.bytes);
        (outbox.bytes.len() > before).then_some(is_known)
    }

    /// Sends a desktop notification, or rings if the terminal has none, unless the user is looking.
    pub fn call_user(&mut self, title: &str, body: &str) {
        let ClientState { outer, outbox, has_focus, .. } = &mut self.state;
        if !*has_focus && !outbox.is_blocked() && !outer.notification(title, body, &mut outbox.bytes) {
            self.frames.ring();
        }
    }
}

impl Server {
    pub fn client_ids(&self) -> Vec<ConnectionId> {
        self.clients.keys().copied().collect()
    }

    pub fn view(&self, client: ConnectionId) -> Option<&View> {
        self.model.views.get(&self.clients.get(&client)?.state.pid)
    }

    pub fn view_mut(&mut self, client: ConnectionId) -> Option<&mut View> {
        self.model.views.get_mut(&self.clients.get(&client)?.state.pid)
    }

    /// The workspace that the client shows.
    pub fn workspace_of(&self, client: ConnectionId) -> Option<&Workspace> {
        self.model.workspace(self.view(client)?.workspace).ok()
    }

    pub fn regions(&self, client: ConnectionId) -> Option<Regions> {
        Some(self.settings.regions(self.clients.get(&client)?.state.size, self.view(client)?.sidebar))
    }

    /// The client is being used: its workspace becomes the active one and takes its size.
    pub fn claim(&mut self, id: ConnectionId) {
        let (Some(client), Some(regions), Some(workspace)) =
            (self.clients.get(&id), self.regions(id), self.workspace_of(id))
        else {
            return;
        };
        let (area, host) = (Size::new(regions.panes.width, regions.panes.height), client.state.host(self.model.host));
        let (workspace_id, fits) = (workspace.id, workspace.area == area);
        if self.latest_client.replace(id) != Some(id) {
            self.follow_ssh_agent(client.state.ssh_agent.as_deref());
        }
        if !fits {
            let _ = self.model.workspace_mut(workspace_id).map(|workspace| workspace.area = area);
        }
        if host != self.model.host {
            self.model.host = host;
        }
        self.activate(workspace_id);
    }

    /// Shows a line in the client's bar for a few seconds.
    pub fn show_message(&mut self, id: ConnectionId, tone: Tone, text: &str) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let expire = move |server: &mut Server| {
            if let Some(client) = server.clients.get_mut(&id) {
                client.message = None;
                client.frames.chrome_changed();
            }
        };
        let time = MESSAGE_TIME + MESSAGE_TIME_PER_BYTE * text.len().min(200) as u32;
        client.message = Some((Badge::new(text, tone), self.reactor.after(time, expire)));
        client.frames.chrome_changed();
    }
}
