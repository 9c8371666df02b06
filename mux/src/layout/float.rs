//! Where a floating pane lies. It keeps the place that it was given, and a small area only limits what shows.

use ratatui::layout::{Margin, Rect};
use serde::{Deserialize, Serialize};
use tau_panes::Size;
use tau_protocol::{Direction, SurfaceId};

use super::arrangement::{MIN_COLS, MIN_ROWS};

/// The cells that the frame takes, both sides together.
const FRAME: u16 = 2;
/// How much of the area a float takes unless told, in percent.
const USUAL_SHARE: u32 = 70;
/// How far each new float lies from the one before, so that both show.
const CASCADE: (u16, u16) = (4, 2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Float {
    pub surface: SurfaceId,
    /// The frame's corner, from that of the workspace.
    pub x: u16,
    pub y: u16,
    /// Inside the frame.
    pub size: Size,
    pub hidden: bool,
}

/// A float as it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Framed {
    pub surface: SurfaceId,
    /// With the content inside it.
    pub frame: Rect,
    /// All of `frame` where the area has no room for both.
    pub content: Rect,
}

impl Float {
    /// In the middle of `area`, or a step on from there for each of `others` that starts at the same cell.
    pub fn new(surface: SurfaceId, size: Option<Size>, area: Rect, others: &[Self]) -> Self {
        let usual = |whole: u16| ((u32::from(whole) * USUAL_SHARE / 100) as u16).saturating_sub(FRAME);
        let size = size.unwrap_or(Size::new(usual(area.width), usual(area.height)));
        let centre = |whole: u16, part: u16| whole.saturating_sub(part).saturating_sub(FRAME) / 2;
        let (mut x, mut y) = (centre(area.width, size.cols), centre(area.height, size.rows));
        for _ in others {
            if others.iter().any(|other| (other.x, other.y) == (x, y)) {
                (x, y) = (x + CASCADE.0, y + CASCADE.1);
            }
        }
        Self { surface, x, y, size, hidden: false }
    }

    pub fn framed(&self, area: Rect) -> Framed {
        let width = self.size.cols.max(MIN_COLS).saturating_add(FRAME).min(area.width);
        let height = self.size.rows.max(MIN_ROWS).saturating_add(FRAME).min(area.height);
        let (x, y) = (self.x.min(area.width - width), self.y.min(area.height - height));
        let frame = Rect::new(area.x + x, area.y + y, width, height);
        let has_frame = width >= MIN_COLS + FRAME && height >= MIN_ROWS + FRAME;
        Framed { surface: self.surface, frame, content: if has_frame { frame.inner(Margin::new(1, 1)) } else { frame } }
    }

    /// Brings the frame as near to `frame` as `area` allows. Both are in the same coordinates.
    pub fn set_frame(&mut self, frame: Rect, area: Rect) {
        (self.x, self.y) = (frame.x.saturating_sub(area.x), frame.y.saturating_sub(area.y));
        self.size = Size::new(frame.width.saturating_sub(FRAME), frame.height.saturating_sub(FRAME));
        let Framed { frame, content, .. } = self.framed(area);
        (self.x, self.y, self.size) = (frame.x - area.x, frame.y - area.y, Size::new(content.width, content.height));
    }

    pub fn slide(&mut self, direction: Direction, cells: u16, area: Rect) {
        let frame = self.framed(area).frame;
        let (x, y) = step((frame.x, frame.y), direction, cells);
        self.set_frame(Rect { x, y, ..frame }, area);
    }

    /// Moves the right or the lower edge.
    pub fn stretch(&mut self, direction: Direction, cells: u16, area: Rect) {
        let frame = self.framed(area).frame;
        let (width, height) = step((frame.width, frame.height), direction, cells);
        self.set_frame(Rect { width, height, ..frame }, area);
    }
}

fn step((across, down): (u16, u16), direction: Direction, cells: u16) -> (u16, u16) {
    match direction {
        Direction::Left => (across.saturating_sub(cells), down),
        Direction::Right => (across.saturating_add(cells), down),
        Direction::Up => (across, down.saturating_sub(cells)),
        Direction::Down => (across, down.saturating_add(cells)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AREA: Rect = Rect::new(20, 0, 80, 24);

    fn float(cols: u16, rows: u16) -> Float {
        Float::new(SurfaceId(1), Some(Size::new(cols, rows)), AREA, &[])
    }

    #[test]
    fn floats_open_in_the_middle_and_never_exactly_over_another() {
        let first = float(38, 10);
        assert_eq!(first.framed(AREA).content, Rect::new(41, 7, 38, 10));
        assert_eq!(Float::new(SurfaceId(2), Some(first.size), AREA, &[first]).framed(AREA).content.x, 45);
    }

    #[test]
    fn a_float_stops_at_the_edges_and_at_its_least_size() {
        let mut float = float(38, 10);
        float.slide(Direction::Right, u16::MAX, AREA);
        float.slide(Direction::Up, u16::MAX, AREA);
        assert_eq!(float.framed(AREA).frame, Rect::new(60, 0, 40, 12));
        float.stretch(Direction::Down, u16::MAX, AREA);
        float.stretch(Direction::Left, u16::MAX, AREA);
        assert_eq!(float.framed(AREA).content, Rect::new(61, 1, MIN_COLS, 22));
    }

    #[test]
    fn a_float_stays_inside_any_area() {
        for (width, height) in (0..8).flat_map(|width| (0..6).map(move |height| (width, height))) {
            let area = Rect::new(3, 1, width, height);
            let Framed { frame, content, .. } = float(38, 10).framed(area);
            assert_eq!((frame, content.is_empty()), (area, area.is_empty()));
        }
    }
}
