//! Which font draws a grapheme: the embedded one if it can, else the best of the system's.

mod bitmap;
mod outline;

use std::ops::RangeInclusive;

use fontdb::{Database, ID};
use rustybuzz::ttf_parser::Face;

use crate::canvas::{Metrics, Stamp};

/// JetBrains Mono, by bold and then italic. `fonts/OFL.txt` is its licence.
static EMBEDDED: [[&[u8]; 2]; 2] = [
    [include_bytes!("../../fonts/JetBrainsMono-Regular.ttf"), include_bytes!("../../fonts/JetBrainsMono-Italic.ttf")],
    [include_bytes!("../../fonts/JetBrainsMono-Bold.ttf"), include_bytes!("../../fonts/JetBrainsMono-BoldItalic.ttf")],
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Glyph<'a> {
    /// One grapheme.
    pub text: &'a str,
    pub cols: i32,
    pub bold: bool,
    pub italic: bool,
}

impl Glyph<'_> {
    /// Without joiners, selectors and tags, which a font need not list.
    fn visible(&self) -> impl Iterator<Item = char> {
        self.text
            .chars()
            .filter(|one| !matches!(one, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e0fff}'))
    }

    /// A symbol is wide exactly when it is to be shown as an emoji.
    fn is_emoji(&self) -> bool {
        self.cols == 2
            && self.text.contains(|one| matches!(one, '\u{fe0f}' | '\u{2300}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}'))
    }
}

#[derive(Default)]
pub struct Fonts {
    /// Found when the embedded font first falls short.
    system: Option<(Database, Vec<SystemFont>)>,
}

struct SystemFont {
    id: ID,
    is_color: bool,
    /// Sorted.
    coverage: Vec<RangeInclusive<u32>>,
}

impl SystemFont {
    fn read(database: &Database, id: ID) -> Option<Self> {
        database.with_face_data(id, |data, index| {
            let face = Face::parse(data, index).ok()?;
            let tables = face.tables();
            let (mut points, mut coverage) = (Vec::new(), Vec::new());
            let widest = tables.cmap?.subtables.into_iter().filter(|table| table.is_unicode()).last()?;
            widest.codepoints(|point| points.push(point));
            points.sort_unstable();
            coverage.extend(points.chunk_by(|one, next| next - one <= 1).map(|run| run[0]..=run[run.len() - 1]));
            let is_color = tables.cbdt.is_some() || tables.sbix.is_some() || tables.colr.is_some();
            Some(Self { id, is_color, coverage })
        })?
    }

    fn covers(&self, character: char) -> bool {
        let next = self.coverage.partition_point(|range| *range.end() < character as u32);
        self.coverage.get(next).is_some_and(|range| range.contains(&(character as u32)))
    }
}

impl Fonts {
    /// What no font has is drawn as the embedded font's box.
    pub fn draw(&mut self, glyph: Glyph, metrics: Metrics) -> Vec<Stamp> {
        let embedded = Face::parse(EMBEDDED[usize::from(glyph.bold)][usize::from(glyph.italic)], 0);
        let embedded = embedded.expect("the embedded fonts are sound");
        let is_covered = glyph.visible().all(|character| embedded.glyph_index(character).is_some());
        let from_system = (glyph.is_emoji() || !is_covered).then(|| self.draw_from_system(glyph, metrics));
        from_system.flatten().or_else(|| outline::draw(&embedded, glyph, metrics, false)).unwrap_or_default()
    }

    fn draw_from_system(&mut self, glyph: Glyph, metrics: Metrics) -> Option<Vec<Stamp>> {
        let (database, fonts) = self.system.get_or_insert_with(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            let fonts = database.faces().filter_map(|face| SystemFont::read(&database, face.id)).collect();
            (database, fonts)
        });
        let covering = fonts.iter().filter(|font| glyph.visible().all(|character| font.covers(character)));
        let mut ranked: Vec<_> = covering.filter_map(|font| Some((font, database.face(font.id)?))).collect();
        ranked.sort_by_key(|(font, face)| {
            let is_upright = face.style == fontdb::Style::Normal;
            let weight = face.weight.0.abs_diff(if glyph.bold { 700 } else { 400 });
            let is_plain = face.stretch == fontdb::Stretch::Normal && !face.post_script_name.contains("Serif");
            let kind = (font.is_color != glyph.is_emoji(), is_upright == glyph.italic, weight);
            (kind, !face.monospaced, !is_plain, &face.post_script_name)
        });
        ranked.into_iter().find_map(|(font, _)| {
            database.with_face_data(font.id, |data, index| {
                outline::draw(&Face::parse(data, index).ok()?, glyph, metrics, true)
            })?
        })
    }
}
