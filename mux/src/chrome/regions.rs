//! How a client's screen is shared between the sidebar, the bar and the panes.

use ratatui::layout::Rect;
use tau_panes::Size;

use super::canvas::{skip, skip_rows};

/// What the sidebar must leave for the panes to appear unasked: 80 columns and a little, so 110 in all by default.
const ROOMY_PANE_COLS: u16 = 84;
/// What the sidebar leaves for the panes even when it is asked for.
const CRAMPED_PANE_COLS: u16 = 20;
/// With fewer rows, the bar would take the place of a pane's title or only line.
const BAR_FROM_ROWS: u16 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SidebarMode {
    /// Shown where the screen is wide enough.
    #[default]
    Auto,
    Shown,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Regions {
    /// `None` when it is folded.
    pub sidebar: Option<Rect>,
    pub bar: Rect,
    pub panes: Rect,
}

impl Regions {
    pub fn new(size: Size, mode: SidebarMode, sidebar_width: u16) -> Self {
        let spare = size.cols.saturating_sub(sidebar_width);
        let is_shown = match mode {
            SidebarMode::Auto => spare >= ROOMY_PANE_COLS,
            SidebarMode::Shown => spare >= CRAMPED_PANE_COLS,
            SidebarMode::Hidden => false,
        };
        let mut rest = Rect::new(0, 0, size.cols, size.rows);
        let sidebar = (is_shown && sidebar_width > 0).then(|| skip(&mut rest, sidebar_width));
        let panes = skip_rows(&mut rest, size.rows - u16::from(size.rows >= BAR_FROM_ROWS));
        Self { sidebar, bar: rest, panes }
    }
}
