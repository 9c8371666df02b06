//! `state.json`. Whatever is accepted can be laid out, changed and saved again.

#![no_main]

use ratatui::layout::Rect;
use tau_protocol::{Direction, SurfaceId, WorkspaceId};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(state) = tau_mux::decode_state(bytes) else { return };
    tau_mux::decode_state(&serde_json::to_vec(&state).unwrap()).unwrap();
    // What the next pane and the next workspace will be called.
    assert!(!state.surfaces.contains_key(&SurfaceId(state.last_surface + 1)));
    let mut ids = vec![WorkspaceId(state.last_workspace + 1)];
    for mut workspace in state.workspaces {
        assert!(!ids.contains(&workspace.id));
        ids.push(workspace.id);
        for area in [workspace.rect(), Rect::new(26, 0, 3, 2), Rect::new(0, 0, 2000, 2000)] {
            for (id, content) in workspace.arrange(area).contents() {
                assert!(state.surfaces.contains_key(&id) && (content.is_empty() || area.union(content) == area));
            }
        }
        assert!(workspace.tree.fractions().iter().all(|(_, share)| (0.0..=1.0).contains(&(share.w * share.h))));
        for id in workspace.shown() {
            workspace.surface_along(id, 1);
            workspace.tree.neighbour(id, Direction::Down, workspace.rect(), &workspace.recent);
            workspace.move_border(id, Direction::Left, 3);
            workspace.swap(id, workspace.focus());
        }
        while let [_, .., last] = workspace.recent[..] {
            workspace.take_out(last);
        }
        assert_eq!(workspace.shown(), workspace.recent);
    }
});
