//! Taking a terminal, following its size, and letting it go.

use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;

use tau_panes::{MAX_DIMENSION, Size};
use tau_protocol::methods::client::{Attach, Resize, Terminal};
use tau_protocol::{Done, Event, RpcError, VERSION};

use super::frames::Frames;
use super::tty::Tty;
use super::{Client, ClientState};
use crate::attach::notice::Notice;
use crate::attach::remote::LINK_VARIABLE;
use crate::outer::Outer;
use crate::platform;
use crate::server::Server;
use crate::server::connection::ConnectionId;
use crate::server::dispatch::{Answer, Call, Result};
use crate::server::model::View;

fn size_of(cols: u16, rows: u16) -> Size {
    Size::new(cols.clamp(1, MAX_DIMENSION), rows.clamp(1, MAX_DIMENSION))
}

fn cell_of(width: u16, height: u16) -> Option<(u16, u16)> {
    (width > 0 && height > 0).then_some((width, height))
}

/// True once for each user.
fn is_first_start() -> bool {
    let mark = tau_protocol::paths::state_root().join(".greeted");
    !mark.exists() && tau_protocol::files::replace(&mark, 0o600, |_| Ok(())).is_ok()
}

impl Answer for Attach {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let id = call.connection;
        let passed = server.connections.get_mut(&id).and_then(|connection| connection.passed.take());
        server.check_attach(&self, call)?;
        let passed = passed
            .ok_or_else(|| RpcError::limit("the terminal did not arrive; the server may be out of descriptors"))?;
        let tty = if self.relayed {
            rustix::io::ioctl_fionbio(&passed, true).map(|()| passed).map_err(Into::into)
        } else {
            Tty::reopen(&passed)
        };
        let tty = tty.map_err(|error| RpcError::invalid_params(format!("cannot open the terminal: {error}")))?;
        let size = size_of(self.cols, self.rows);
        server.adopt_session(&self.env);
        if server.model.workspaces.is_empty() {
            server.estate.first_size = Some(size);
            server.open_first_workspace(self.cwd.map(Into::into))?;
        }
        let state = ClientState {
            cell_pixels: cell_of(self.cell_width, self.cell_height),
            relayed: self.relayed,
            ssh_agent: self.env.get("SSH_AUTH_SOCK").map(Into::into),
            link: self.env.get(LINK_VARIABLE).cloned(),
            desktop: crate::server::copy::Desktop::new(&self.env),
            ..ClientState::new(self.pid, size, Outer::new(&self.env))
        };
        server
            .adopt_client(id, tty, state)
            .map_err(|error| RpcError::internal(format!("cannot watch the terminal: {error}")))?;
        server.give_view(self.pid)?;
        server.drop_lost_links(id);
        server.stand_in_for_lost_dialog(id);
        server.claim(id);
        server.send_restore(id);
        if let Some(Client { state, .. }) = server.clients.get_mut(&id) {
            state.keys.is_newcomer = is_first_start();
            state.outer.start(&mut state.outbox.bytes);
            state.decoder.expect_replies(state.outer.probing());
        }
        server.show_unseen_trouble(id);
        server.emit(Event::ClientAttached { pid: self.pid });
        Ok(Done)
    }
}

impl Answer for Terminal {
    fn answer(self, server: &mut Server, _: &Call) -> Result<serde_json::Value> {
        let outer = server.latest_client.and_then(|id| server.clients.get(&id)).map(|client| &client.state.outer);
        serde_json::to_value(outer).map_err(|error| RpcError::internal(error.to_string()))
    }
}

impl Answer for Resize {
    fn answer(self, server: &mut Server, call: &Call) -> Result<Done> {
        let client = server.clients.get_mut(&call.connection);
        let Client { state, frames, .. } =
            client.ok_or_else(|| RpcError::invalid_params("no terminal is attached here"))?;
        (state.size, state.cell_pixels) = (size_of(self.cols, self.rows), cell_of(self.cell_width, self.cell_height));
        state.outer.ask_cell_pixels(&mut state.outbox.bytes);
        frames.start_over();
        server.claim(call.connection);
        Ok(Done)
    }
}

impl Server {
    fn check_attach(&self, attach: &Attach, call: &Call) -> Result<()> {
        if self.clients.contains_key(&call.connection) {
            return Err(RpcError::refused("a terminal is attached here already"));
        }
        if self.descends_from_pane(self.peer_pid(call)) {
            let keys = self.settings.keymap.usual_keys("new-workspace");
            let how = keys.map_or("Run `ht new-workspace`".to_owned(), |keys| format!("Press {keys}"));
            return Err(RpcError::refused(format!(
                "this is a pane of tau already. {how} for a new workspace, or run `tau -L NAME` for a second server"
            )));
        }
        // A client that was attached before an upgrade comes back after a crash or a suspension.
        if attach.version != VERSION && !self.model.views.contains_key(&attach.pid) {
            return Err(RpcError::version_mismatch(format!(
                "this is tau {} and the server is {VERSION}. Run `tau upgrade` to move the server to this one; no pane is lost",
                attach.version
            )));
        }
        Ok(())
    }

    /// Whether the process was started from a pane, however it has detached itself since: the keeper adopts orphans.
    pub fn descends_from_pane(&self, pid: u32) -> bool {
        // A caller that has exited may have left its connection to a child. Pid 0 is outside our pid namespace.
        let is_untraceable = pid != 0 && platform::process(pid).is_none();
        // Plugins are our children, and a keeper that replaced a killed one is not our parent.
        let ours = [self.estate.keeper_pid, std::process::id()];
        is_untraceable
            || platform::ancestry(pid).any(|ancestor| ours.contains(&ancestor))
            || self.surface_of_process(pid).is_some()
    }

    /// sshd may take hours to notice that a link has gone, and its client would stay attached until then.
    fn drop_lost_links(&mut self, id: ConnectionId) {
        let link = self.clients.get(&id).and_then(|client| client.state.link.clone());
        for other in self.client_ids().into_iter().filter(|&other| other != id && link.is_some()) {
            if self.clients.get(&other).is_some_and(|client| client.state.link == link) {
                self.release_client(other, &Notice::Exit { message: "reconnected".into() });
            }
        }
    }

    /// A client that is coming back keeps its view, and a new one shows the active workspace.
    fn give_view(&mut self, pid: u32) -> Result<()> {
        let workspace = self.model.active_workspace()?.id;
        let attached: Vec<u32> = self.clients.values().map(|client| client.state.pid).collect();
        let model = &mut *self.model;
        model.views.retain(|&pid, view| {
            let exists = model.workspaces.iter().any(|workspace| workspace.id == view.workspace);
            exists && (attached.contains(&pid) || platform::process(pid).is_some())
        });
        model.views.entry(pid).or_insert(View { workspace, previous: None, sidebar: None, in_dialog: false });
        Ok(())
    }

    pub fn adopt_client(&mut self, id: ConnectionId, tty: OwnedFd, state: ClientState) -> io::Result<()> {
        let tty = Rc::new(tty);
        let reading = self.reactor.on_readable(Rc::clone(&tty), move |server| server.read_client(id))?;
        let owner = self.connections.get(&id).map(|connection| connection.state.pid).filter(|_| !state.relayed);
        let client = Client {
            tty: Tty::new(tty, owner),
            frames: Frames::new(state.size),
            scene: Default::default(),
            mouse: Default::default(),
            overlay: None,
            sidebar: Default::default(),
            message: None,
            _reading: reading,
            input_timeout: None,
            state,
        };
        self.clients.insert(id, client);
        self.await_more_input(id);
        Ok(())
    }

    /// Tells the attach client how to undo what we set. It is sent before the terminal is next written to.
    pub(super) fn send_restore(&mut self, id: ConnectionId) {
        if let Some(sequence) = self.clients.get(&id).map(|client| client.state.outer.restore_sequence()) {
            self.push(id, |out| Notice::Restore { sequence }.write(out));
        }
    }

    /// Lets go of the terminal, and then says why.
    pub fn release_client(&mut self, id: ConnectionId, notice: &Notice) {
        self.drop_client(id);
        self.push(id, |out| notice.write(out));
    }

    pub fn drop_client(&mut self, id: ConnectionId) {
        let Some(client) = self.clients.remove(&id) else { return };
        if self.latest_client == Some(id) {
            self.latest_client = None;
            if let Some(&heir) = self.clients.keys().next_back() {
                self.claim(heir);
            }
        }
        self.report_focus();
        self.report_visibility();
        self.chrome_changed();
        self.emit(Event::ClientDetached { pid: client.state.pid });
    }
}
