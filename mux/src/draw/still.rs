//! Layers stacked once, for a reader instead of a terminal.

use ratatui::layout::Rect;
use tau_panes::{Cell, Size, Tables};
use tau_themes::Depth;

use super::Layer;
use super::compose::{BLANK, Composer};
use crate::outer::Drawing;

const EVERYTHING: Drawing =
    Drawing { depth: Depth::TrueColor, italics: true, styled_underlines: true, hyperlinks: true, ..Drawing::PLAIN };

/// Calls `read` with each row from the top, until it fails.
pub fn read_rows<E>(
    size: Size,
    layers: &[Layer],
    mut read: impl FnMut(&[Cell], &Tables) -> Result<(), E>,
) -> Result<(), E> {
    let (mut composer, mut line) = (Composer::new(EVERYTHING), vec![BLANK; size.cols.into()]);
    composer.begin_frame(layers.len(), EVERYTHING);
    (0..size.rows).try_for_each(|y| {
        line.fill(BLANK);
        for (index, layer) in layers.iter().enumerate() {
            let part = layer.area.intersection(Rect::new(0, y, size.cols, 1));
            if !part.is_empty() {
                composer.paint(&mut line, part.left().into()..part.right().into(), y, layer, index);
            }
        }
        read(&line, composer.tables())
    })
}
