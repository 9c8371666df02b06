//! Pixels: the picture, and the stamps that are pressed onto it.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use zeno::{Command, Mask, Style};

pub type Rgb = [u8; 3];

/// A cell's size in pixels. The embedded font's proportions fix the rest.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub width: i32,
    pub height: i32,
}

impl Metrics {
    pub fn at(scale: f64) -> Self {
        let width = (10.0 * scale).round();
        Self { width: width as i32, height: (width * 2.2).round() as i32 }
    }

    /// The font size at which a letter advances by exactly one cell.
    pub fn em(self) -> f32 {
        self.width as f32 / 0.6
    }

    /// From the top of the cell.
    pub fn baseline(self) -> i32 {
        (self.em() * 1.02).round() as i32
    }

    /// The thickness of a light line.
    pub fn stroke(self) -> i32 {
        ((self.width + 5) / 10).max(1)
    }
}

/// A small image, placed from the top left corner of a cell.
#[derive(Default)]
pub struct Stamp {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub coverage: Vec<u8>,
    /// One for each pixel, or none if the stamp takes the text's colour.
    pub colors: Vec<Rgb>,
}

impl Stamp {
    /// Blank, and as large as a cell.
    pub fn cell(metrics: Metrics) -> Self {
        Self { width: metrics.width, coverage: vec![0; (metrics.width * metrics.height) as usize], ..Self::default() }
    }

    pub fn of_path(path: &[Command]) -> Self {
        let (coverage, place) = Mask::new(path).render();
        Self { left: place.left, top: place.top, width: place.width as i32, coverage, colors: Vec::new() }
    }

    /// A path that is cut off at the edges of the cell.
    pub fn of_path_in_cell<'a>(path: &[Command], style: impl Into<Style<'a>>, metrics: Metrics) -> Self {
        let (coverage, _) = Mask::new(path).style(style).size(metrics.width as u32, metrics.height as u32).render();
        Self { width: metrics.width, coverage, ..Self::default() }
    }

    pub fn set(&mut self, xs: Range<i32>, ys: Range<i32>, coverage: u8) {
        for y in ys.start.max(0)..ys.end.min(self.coverage.len() as i32 / self.width) {
            for x in xs.start.max(0)..xs.end.min(self.width) {
                self.coverage[(y * self.width + x) as usize] = coverage;
            }
        }
    }
}

pub fn mix(under: Rgb, over: Rgb, coverage: u8) -> Rgb {
    let share = u32::from(coverage);
    [0, 1, 2].map(|at| ((u32::from(under[at]) * (255 - share) + u32::from(over[at]) * share + 127) / 255) as u8)
}

pub struct Canvas {
    width: i32,
    height: i32,
    pixels: Vec<Rgb>,
}

impl Canvas {
    pub fn new(width: i32, height: i32, color: Rgb) -> Self {
        Self { width, height, pixels: [color].repeat((width * height) as usize) }
    }

    pub fn fill(&mut self, xs: Range<i32>, ys: Range<i32>, color: Rgb) {
        let [left, right] = [xs.start, xs.end].map(|x| x.clamp(0, self.width));
        for y in ys.start.max(0)..ys.end.min(self.height) {
            self.pixels[(y * self.width + left) as usize..(y * self.width + right) as usize].fill(color);
        }
    }

    /// Presses the stamp onto the cell whose corner is at `x`, `y`.
    pub fn press(&mut self, stamp: &Stamp, x: i32, y: i32, color: Rgb) {
        let (left, width) = (x + stamp.left, stamp.width.max(1));
        let columns = (-left).max(0)..width.min(self.width - left);
        for (row, line) in (0..).zip(stamp.coverage.chunks_exact(width as usize)) {
            let y = y + stamp.top + row;
            for column in columns.clone().filter(|&at| line[at as usize] > 0 && (0..self.height).contains(&y)) {
                let pixel = &mut self.pixels[(y * self.width + left + column) as usize];
                let ink = stamp.colors.get((row * width + column) as usize).copied().unwrap_or(color);
                *pixel = mix(*pixel, ink, line[column as usize]);
            }
        }
    }

    pub fn write_png(&self, file: impl Write) -> io::Result<()> {
        let mut file = BufWriter::new(file);
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        // Text repeats exactly, and filtering would hide that from the compressor.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        file.flush()
    }
}
