//! Notifications as they show for a moment, stacked in a top right corner. They take no keys.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tau_protocol::methods::notification::Notification;
use tau_protocol::{NotificationId, SurfaceId};
use tau_themes::Theme;

use super::frame::Frame;
use crate::chrome::canvas::{count, rows, skip_right, skip_rows};
use crate::chrome::style::Tone;
use crate::chrome::text;
use crate::layout::Arrangement;

const COLS: u16 = 40;
const BODY_LINES: usize = 2;
/// The columns and rows of a pane in whose upper half a whole toast can be read.
const LEAST_ROOM: (u16, u16) = (30, 11);

#[derive(Clone, Debug, PartialEq)]
pub struct Toast {
    pub id: NotificationId,
    pane: Option<SurfaceId>,
    /// Where it comes from.
    source: String,
    /// The headline, then the start of the body.
    lines: Vec<String>,
}

impl Toast {
    pub fn new(notification: &Notification, source: String) -> Self {
        let start = |line: &str| line[..line.floor_char_boundary(512)].to_owned();
        let mut body = text::wrap(&start(notification.rest().trim()), COLS - 4);
        if body.len() > BODY_LINES {
            body.truncate(BODY_LINES);
            body[BODY_LINES - 1].push('…');
        }
        let lines = [start(notification.headline())].into_iter().chain(body).collect();
        Self { id: notification.id, pane: notification.surface_id, source, lines }
    }

    /// The newest one's own pane, if that has room: an agent's news must not cover the pane beside it.
    pub fn room(toasts: &[Self], arrangement: &Arrangement) -> Option<Rect> {
        let content = arrangement.content(toasts.first()?.pane?)?;
        // With its title line.
        let own = Rect { y: content.y.saturating_sub(1), height: content.height + 1, ..content };
        (own.width >= LEAST_ROOM.0 && own.height >= LEAST_ROOM.1).then_some(own)
    }

    /// The part of `panes` that keeps them clear of a notice.
    pub fn room_clear_of(notice: Rect, mut panes: Rect) -> Rect {
        if notice.right() > panes.right().saturating_sub(COLS) && notice.x < panes.right() {
            let covered = notice.bottom().saturating_sub(panes.y + 1);
            skip_rows(&mut panes, covered);
        }
        panes
    }

    /// As many as fit in the upper half of the panes, below their title line.
    fn place(toasts: &[Self], mut panes: Rect) -> impl Iterator<Item = (Rect, &Self)> {
        skip_rows(&mut panes, 1);
        let mut column = Rect { height: panes.height / 2, ..skip_right(&mut panes, COLS) };
        toasts.iter().map_while(move |toast| {
            let height = count(toast.lines.len() + 2);
            Some((skip_rows(&mut column, height), toast)).filter(|(area, _)| area.height >= 3)
        })
    }

    pub fn render(toasts: &[Self], theme: &Theme, panes: Rect) -> Vec<(Rect, Buffer)> {
        let drawn = Self::place(toasts, panes).map(|(area, toast)| {
            let frame = Frame::filling(area);
            let mut canvas = frame.draw(theme, &format!("• {}", toast.source), "", &[]);
            for (index, (mut row, line)) in rows(frame.body).zip(&toast.lines).enumerate() {
                let style = if index == 0 { Tone::Plain.style(theme).bold() } else { Tone::Muted.style(theme) };
                canvas.write(&mut row, line, style);
            }
            (area, canvas.finish())
        });
        drawn.collect()
    }

    pub fn hit(toasts: &[Self], panes: Rect, position: Position) -> Option<NotificationId> {
        Self::place(toasts, panes).find(|(area, _)| area.contains(position)).map(|(_, toast)| toast.id)
    }
}
