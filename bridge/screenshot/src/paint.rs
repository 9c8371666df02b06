//! From cells to pixels: backgrounds, the cursor, glyphs, then lines under and through them.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::ops::Range;

use tau_protocol::methods::cells::{CellAttribute, CellColor, CellStyle, Cells, CursorShape, Run, UnderlineShape};
use zeno::{PathBuilder, Stroke};

use crate::canvas::{Canvas, Metrics, Rgb, Stamp, mix};
use crate::shapes;
use crate::text::{Fonts, Glyph};

/// How much of the text's colour is left in dim text.
const DIM: u8 = 150;

/// A style with its colours worked out.
struct Look {
    ink: Rgb,
    paper: Rgb,
    bold: bool,
    italic: bool,
    hidden: bool,
    strike: bool,
    overline: bool,
    underline: Option<(Stamp, Rgb)>,
}

impl Look {
    fn of(style: &CellStyle, cells: &Cells, metrics: Metrics) -> Self {
        let has = |attribute| style.attributes.contains(&attribute);
        let resolve = |color: Option<CellColor>| match color? {
            CellColor::Indexed(index) => cells.colors.palette.get(usize::from(index)).map(|color| color.0),
            CellColor::Exact(color) => Some(color.0),
        };
        let foreground = resolve(style.foreground).unwrap_or(cells.colors.foreground.0);
        let background = resolve(style.background).unwrap_or(cells.colors.background.0);
        let (ink, paper) =
            if has(CellAttribute::Inverse) { (background, foreground) } else { (foreground, background) };
        let ink = if has(CellAttribute::Dim) { mix(paper, ink, DIM) } else { ink };
        let underline_color = resolve(style.underline_color).unwrap_or(ink);
        Self {
            ink,
            paper,
            bold: has(CellAttribute::Bold),
            italic: has(CellAttribute::Italic),
            hidden: has(CellAttribute::Hidden),
            strike: has(CellAttribute::Strike),
            overline: has(CellAttribute::Overline),
            underline: style.underline.map(|shape| (underline(shape, metrics), underline_color)),
        }
    }
}

/// One cell's worth, which joins the next cell's.
fn underline(shape: UnderlineShape, metrics: Metrics) -> Stamp {
    let (mut stamp, width, stroke) = (Stamp::cell(metrics), metrics.width, metrics.stroke());
    let y = (metrics.baseline() + 2 * stroke).min(metrics.height - 3 * stroke);
    let mut line = |xs: Range<i32>, y: i32| stamp.set(xs, y..y + stroke, u8::MAX);
    match shape {
        UnderlineShape::Single => line(0..width, y),
        UnderlineShape::Double => [y, y + 2 * stroke].into_iter().for_each(|y| line(0..width, y)),
        UnderlineShape::Dotted => (0..width).step_by(2 * stroke as usize).for_each(|x| line(x..x + stroke, y)),
        UnderlineShape::Dashed => line(width / 5..width - width / 5, y),
        UnderlineShape::Curly => {
            let (stroke, mut wave) = (stroke as f32, Vec::new());
            let point = |x: i32| (x as f32, y as f32 + stroke * (1.0 + 1.4 * (x as f32 / width as f32 * TAU).sin()));
            wave.move_to(point(-1));
            for x in 0..=width + 1 {
                wave.line_to(point(x));
            }
            return Stamp::of_path_in_cell(&wave, Stroke::new(stroke), metrics);
        }
    }
    stamp
}

/// Each grapheme of a run, with its column and width.
fn graphemes(run: &Run) -> impl Iterator<Item = (i32, &str, i32)> {
    let pieces = run.text.split_inclusive(|_| run.width.is_none());
    (i32::from(run.col)..).zip(pieces).map(|(col, text)| (col, text, run.width.unwrap_or(1).into()))
}

fn columns(run: &Run) -> Range<i32> {
    let start = i32::from(run.col);
    start..start + run.width.map_or_else(|| run.text.chars().count() as i32, i32::from)
}

pub fn paint(cells: &Cells, metrics: Metrics, fonts: &mut Fonts) -> Canvas {
    let (Metrics { width, height }, stroke) = (metrics, metrics.stroke());
    let (cols, rows) = (i32::from(cells.size.cols), i32::from(cells.size.rows));
    let mut canvas = Canvas::new(cols * width, rows * height, cells.colors.background.0);
    let looks: Vec<Look> = cells.styles.iter().map(|style| Look::of(style, cells, metrics)).collect();
    let runs = || (0..).zip(&cells.rows).flat_map(|(row, runs)| runs.iter().map(move |run| (row, run)));
    let pixels = |cols: Range<i32>| cols.start * width..cols.end * width;

    // Every background comes first, because a glyph may lean into its neighbour.
    for (row, run) in runs().filter(|(_, run)| looks[run.style].paper != cells.colors.background.0) {
        canvas.fill(pixels(columns(run)), row * height..(row + 1) * height, looks[run.style].paper);
    }
    let block = paint_cursor(&mut canvas, cells, metrics);

    let mut stamps: HashMap<Glyph, Vec<Stamp>> = HashMap::new();
    for (row, run) in runs().filter(|(_, run)| !looks[run.style].hidden) {
        let (look, y) = (&looks[run.style], row * height);
        for (col, text, cols) in graphemes(run).filter(|&(_, text, _)| text != " ") {
            let glyph = Glyph { text, cols, bold: look.bold, italic: look.italic };
            let drawn = stamps.entry(glyph).or_insert_with(|| {
                let shape =
                    text.parse().ok().filter(|_| cols == 1).and_then(|character| shapes::draw(character, metrics));
                shape.map_or_else(|| fonts.draw(glyph, metrics), |shape| vec![shape])
            });
            let ink = if block == Some((col, row)) { cells.colors.background.0 } else { look.ink };
            drawn.iter().for_each(|stamp| canvas.press(stamp, col * width, y, ink));
        }
        if let Some((stamp, color)) = &look.underline {
            columns(run).for_each(|col| canvas.press(stamp, col * width, y, *color));
        }
        let middle = metrics.baseline() - (metrics.em() * 0.3) as i32;
        for offset in [look.strike.then_some(middle), look.overline.then_some(0)].into_iter().flatten() {
            canvas.fill(pixels(columns(run)), y + offset..y + offset + stroke, look.ink);
        }
    }
    canvas
}

/// Returns the column and row of a block, whose text must stand out from it.
fn paint_cursor(canvas: &mut Canvas, cells: &Cells, metrics: Metrics) -> Option<(i32, i32)> {
    let cursor = cells.cursor?;
    let (col, row, thickness) = (i32::from(cursor.col), i32::from(cursor.row), 2 * metrics.stroke());
    let under = cells.rows.get(usize::from(cursor.row))?.iter().find(|run| columns(run).contains(&col));
    let cols = under.filter(|run| run.width.is_some()).map_or(col..col + 1, columns);
    let (mut xs, mut ys) =
        (cols.start * metrics.width..cols.end * metrics.width, row * metrics.height..(row + 1) * metrics.height);
    match cursor.shape {
        CursorShape::Block => {}
        CursorShape::Underline => ys.start = ys.end - thickness,
        CursorShape::Bar => xs.end = xs.start + thickness,
    }
    canvas.fill(xs, ys, cells.colors.cursor.0);
    (cursor.shape == CursorShape::Block).then_some((cols.start, row))
}
