//! Emoji that a font keeps as pictures.

use std::io::Cursor;

use png::Transformations;
use rustybuzz::ttf_parser::{Face, GlyphId, RasterImageFormat};

use crate::canvas::{Metrics, Stamp};

/// The glyph's picture, as large as fits in its cells and centred in them.
pub fn draw(face: &Face, id: GlyphId, cols: i32, metrics: Metrics) -> Option<Stamp> {
    let image = face.glyph_raster_image(id, u16::MAX).filter(|image| image.format == RasterImageFormat::PNG)?;
    let mut decoder = png::Decoder::new(Cursor::new(image.data));
    decoder.set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut source = vec![0; reader.output_buffer_size()?];
    let info = reader.next_frame(&mut source).ok()?;
    let (from_width, from_height, channels) = (info.width as i32, info.height as i32, info.color_type.samples());
    let pixel = |x: i32, y: i32| match source[(y * from_width + x) as usize * channels..][..channels] {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [0; 4],
    };

    let room = cols * metrics.width;
    let width = room.min(metrics.height * from_width / from_height);
    let height = width * from_height / from_width;
    let mut stamp = Stamp { left: (room - width) / 2, top: (metrics.height - height) / 2, width, ..Stamp::default() };
    let span = |at: i32, from: i32, to: i32| at * from / to..((at + 1) * from / to).max(at * from / to + 1);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let (xs, ys) = (span(x, from_width, width), span(y, from_height, height));
        let (count, mut sums, mut opacity) = (xs.len() * ys.len(), [0; 3], 0);
        for [color @ .., alpha] in ys.flat_map(|y| xs.clone().map(move |x| pixel(x, y))) {
            sums = [0, 1, 2].map(|at| sums[at] + usize::from(color[at]) * usize::from(alpha));
            opacity += usize::from(alpha);
        }
        stamp.coverage.push((opacity / count) as u8);
        stamp.colors.push(sums.map(|sum| (sum / opacity.max(1)) as u8));
    }
    Some(stamp)
}
