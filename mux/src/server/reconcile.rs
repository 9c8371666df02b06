//! Bringing panes and clients into line with the model, after anything has changed it.

use tau_panes::Size;
use tau_panes::input::encode_focus;
use tau_protocol::{Event, SurfaceId};

use super::Server;

impl Server {
    pub fn is_reconciled(&self) -> bool {
        self.reconciled == Some(self.model.version())
    }

    pub fn reconcile(&mut self) {
        if self.is_reconciled() {
            return;
        }
        self.clear_seen_alerts();
        self.reconcile_board();
        self.share_host();
        self.size_panes();
        self.report_focus();
        self.report_visibility();
        self.chrome_changed();
        self.save_soon();
        self.reconciled = Some(self.model.version());
    }

    fn clear_seen_alerts(&mut self) {
        let seen: Vec<_> = self
            .client_ids()
            .into_iter()
            .filter_map(|client| self.workspace_of(client))
            .filter(|workspace| workspace.alert)
            .map(|workspace| workspace.id)
            .collect();
        for id in seen {
            let _ = self.model.workspace_mut(id).map(|workspace| workspace.alert = false);
        }
    }

    fn share_host(&mut self) {
        let host = self.model.host;
        let stale = self.panes.iter().filter(|(_, pane)| *pane.terminal.host() != host);
        for id in stale.map(|(&id, _)| id).collect::<Vec<_>>() {
            // A replay must fit images to the cells that they were first fitted to.
            if self.panes.get_mut(&id).is_some_and(|pane| pane.set_host(host)) {
                self.checkpoint(id);
            }
            self.send_replies(id);
        }
    }

    fn size_panes(&mut self) {
        let arrangements: Vec<_> = self.model.workspaces.iter().map(|found| found.arrange(found.rect())).collect();
        let places = arrangements.iter().flat_map(|arrangement| arrangement.contents());
        let sizes =
            places.filter(|(_, room)| !room.is_empty()).map(|(id, room)| (id, Size::new(room.width, room.height)));
        for (id, size) in sizes {
            self.resize_pane(id, size);
        }
    }

    pub fn resize_pane(&mut self, id: SurfaceId, size: Size) {
        let Some(pane) = self.panes.get_mut(&id).filter(|pane| pane.terminal.size() != size) else { return };
        pane.resize(size);
        self.checkpoint(id);
        self.send_replies(id);
        self.emit(Event::SurfaceResized { surface_id: id, cols: size.cols, rows: size.rows });
    }

    pub fn report_visibility(&mut self) {
        let workspaces = self.clients.keys().filter_map(|&id| self.workspace_of(id));
        let arrangements: Vec<_> = workspaces.map(|found| found.arrange(found.rect())).collect();
        let shown: Vec<_> = arrangements.iter().flat_map(|found| found.contents()).map(|(id, _)| id).collect();
        let changed = self.panes.iter().filter(|(id, pane)| pane.is_visible != shown.contains(id));
        for surface_id in changed.map(|(&id, _)| id).collect::<Vec<_>>() {
            let Some(pane) = self.panes.get_mut(&surface_id) else { continue };
            pane.is_visible = !pane.is_visible;
            self.emit(Event::SurfaceVisibility { surface_id, visible: shown.contains(&surface_id) });
        }
    }

    /// Tells programs that asked when they gain or lose the attention of every terminal that shows them.
    pub fn report_focus(&mut self) {
        let focused = self.watched_surfaces();
        let changed = self.panes.iter().filter(|(id, pane)| pane.has_focus != focused.contains(id));
        for id in changed.map(|(&id, _)| id).collect::<Vec<_>>() {
            let Some(pane) = self.panes.get_mut(&id) else { continue };
            pane.has_focus = !pane.has_focus;
            let mut report = Vec::new();
            encode_focus(pane.has_focus, &pane.terminal.input_modes(), &mut report);
            let _ = self.write_to_pane(id, &report);
            if focused.contains(&id) {
                self.see_agent(id);
            }
        }
    }
}
