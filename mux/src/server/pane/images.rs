//! The limit on the images of all panes together. Each pane's own limit is its emulator's.

use tau_protocol::SurfaceId;

use crate::server::Server;

const MAX_SERVER_IMAGE_BYTES: usize = 256 << 20;

impl Server {
    /// Call when a pane has had output. The panes that hold the most give up their oldest images.
    pub(super) fn limit_images(&mut self, busy: SurfaceId) {
        if self.panes.get(&busy).is_none_or(|pane| pane.terminal.graphics().held_bytes() == 0) {
            return;
        }
        let mut held = Vec::from_iter(self.panes.iter().map(|(&id, pane)| (pane.terminal.graphics().held_bytes(), id)));
        held.sort();
        let mut left = MAX_SERVER_IMAGE_BYTES;
        for (index, &(bytes, id)) in held.iter().enumerate() {
            let share = left / (held.len() - index);
            left -= bytes.min(share);
            if bytes > share {
                self.panes.entry(id).and_modify(|pane| pane.terminal.trim_images(share));
                self.checkpoint(id);
                self.pane_changed(id, false);
            }
        }
    }
}
