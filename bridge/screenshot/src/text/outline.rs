//! One grapheme in one font: shaped, fitted to its cells and filled.

use rustybuzz::UnicodeBuffer;
use rustybuzz::ttf_parser::colr::{ClipBox, CompositeMode, Paint, Painter};
use rustybuzz::ttf_parser::{self, Face, GlyphId, OutlineBuilder, RgbaColor};
use zeno::{Command, Fill, PathBuilder, Transform};

use super::{Glyph, bitmap};
use crate::canvas::{Metrics, Stamp};

/// The slant given to a font that has no italic.
const SLANT: f32 = 0.16;
const GREY: RgbaColor = RgbaColor { red: 128, green: 128, blue: 128, alpha: 255 };

/// Each glyph with its position, and their whole advance, in font units.
fn shape(face: &Face, text: &str) -> (Vec<(GlyphId, Transform)>, f32) {
    if let Ok(character) = text.parse::<char>() {
        let id = face.glyph_index(character).unwrap_or_default();
        return (vec![(id, Transform::IDENTITY)], face.glyph_hor_advance(id).unwrap_or_default().into());
    }
    let mut buffer = UnicodeBuffer::new();
    buffer.push_str(text);
    let shaped = rustybuzz::shape(&rustybuzz::Face::from_face(face.clone()), &[], buffer);
    let mut advance = 0;
    let placed = shaped.glyph_infos().iter().zip(shaped.glyph_positions()).map(|(info, at)| {
        let place = Transform::translation((advance + at.x_offset) as f32, at.y_offset as f32);
        advance += at.x_advance;
        (GlyphId(info.glyph_id as u16), place)
    });
    (placed.collect(), advance as f32)
}

/// `None` if the font has nothing to draw it with. A `foreign` font was not made for our cells, and is fitted to them.
pub fn draw(face: &Face, glyph: Glyph, metrics: Metrics, foreign: bool) -> Option<Vec<Stamp>> {
    let (placed, advance) = shape(face, glyph.text);
    if foreign && placed.iter().any(|&(id, _)| id == GlyphId(0)) {
        return None;
    }
    if let Some(stamp) = bitmap::draw(face, placed.first()?.0, glyph.cols, metrics) {
        return Some(vec![stamp]);
    }
    let mut drawing = Drawing { face, transforms: Vec::new(), path: Vec::new(), blends: Vec::new(), fills: Vec::new() };
    for (id, place) in placed {
        drawing.transforms = vec![place];
        if face.paint_color_glyph(id, 0, GREY, &mut drawing).is_none() {
            drawing.outline_glyph(id);
            drawing.fills.push((std::mem::take(&mut drawing.path), None));
        }
    }
    let all: Vec<Command> = drawing.fills.iter().flat_map(|(path, _)| path).copied().collect();
    if all.is_empty() {
        return glyph.visible().all(char::is_whitespace).then(Vec::new);
    }
    let (ink, room) = (zeno::bounds(&all, Fill::NonZero, None), (glyph.cols * metrics.width) as f32);
    let mut scale = metrics.em() / f32::from(face.units_per_em());
    if foreign {
        scale = scale.min(room / ink.width()).min(metrics.height as f32 / ink.height());
    }
    let span = if foreign && advance * scale > room { ink.min.x + ink.max.x } else { advance };
    let slant =
        if glyph.italic && face.style() == ttf_parser::Style::Normal && !glyph.is_emoji() { SLANT } else { 0.0 };
    let left = (room - span * scale) / 2.0;
    let fit = Transform::new(scale, 0.0, slant * scale, -scale, left, metrics.baseline() as f32);
    Some(drawing.fills.iter().map(|(path, color)| fill(path, &fit, *color)).collect())
}

fn fill(path: &[Command], fit: &Transform, color: Option<RgbaColor>) -> Stamp {
    let mut stamp = Stamp::of_path(&Vec::from_iter(path.iter().map(|command| command.transform(fit))));
    if let Some(RgbaColor { red, green, blue, alpha }) = color {
        stamp.colors = vec![[red, green, blue]; stamp.coverage.len()];
        stamp.coverage.iter_mut().for_each(|it| *it = (u16::from(*it) * u16::from(alpha) / 255) as u8);
    }
    stamp
}

/// Collects a glyph's outlines. Those of a colour glyph each get one flat colour, which is enough at this size.
struct Drawing<'a> {
    face: &'a Face<'a>,
    transforms: Vec<Transform>,
    path: Vec<Command>,
    blends: Vec<CompositeMode>,
    /// From the bottom up. No colour means the text's.
    fills: Vec<(Vec<Command>, Option<RgbaColor>)>,
}

impl Drawing<'_> {
    fn transform(&self) -> Transform {
        self.transforms.last().copied().unwrap_or(Transform::IDENTITY)
    }

    fn point(&self, x: f32, y: f32) -> zeno::Point {
        self.transform().transform_point((x, y).into())
    }
}

impl OutlineBuilder for Drawing<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.push(Command::MoveTo(self.point(x, y)));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.push(Command::LineTo(self.point(x, y)));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.push(Command::QuadTo(self.point(x1, y1), self.point(x, y)));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.push(Command::CurveTo(self.point(x1, y1), self.point(x2, y2), self.point(x, y)));
    }

    fn close(&mut self) {
        self.path.close();
    }
}

impl<'a> Painter<'a> for Drawing<'a> {
    fn outline_glyph(&mut self, id: GlyphId) {
        self.path.clear();
        let face = self.face;
        face.outline_glyph(id, self);
    }

    fn paint(&mut self, paint: Paint<'a>) {
        let colors: Vec<RgbaColor> = match paint {
            Paint::Solid(color) => vec![color],
            Paint::LinearGradient(gradient) => gradient.stops(0, &[]).map(|stop| stop.color).collect(),
            Paint::RadialGradient(gradient) => gradient.stops(0, &[]).map(|stop| stop.color).collect(),
            Paint::SweepGradient(gradient) => gradient.stops(0, &[]).map(|stop| stop.color).collect(),
        };
        let mean = |channel: fn(&RgbaColor) -> u8| {
            (colors.iter().map(|color| usize::from(channel(color))).sum::<usize>() / colors.len().max(1)) as u8
        };
        // Other ways of blending only add shading.
        if self.blends.iter().all(|&blend| blend == CompositeMode::SourceOver) {
            let color = RgbaColor::new(mean(|it| it.red), mean(|it| it.green), mean(|it| it.blue), mean(|it| it.alpha));
            self.fills.push((std::mem::take(&mut self.path), Some(color)));
        }
    }

    fn push_clip(&mut self) {}

    fn push_clip_box(&mut self, _: ClipBox) {}

    fn pop_clip(&mut self) {}

    fn push_layer(&mut self, blend: CompositeMode) {
        self.blends.push(blend);
    }

    fn pop_layer(&mut self) {
        self.blends.pop();
    }

    fn push_transform(&mut self, ttf_parser::Transform { a, b, c, d, e, f }: ttf_parser::Transform) {
        self.transforms.push(Transform::new(a, b, c, d, e, f).then(&self.transform()));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }
}
