//! Fits a theme to a terminal with fewer colours, giving up likeness before it gives up contrast.

use std::ops::RangeInclusive;

use crate::paint::{distance, indexed_rgb};
use crate::{Depth, Paint, Theme, contrast};

/// WCAG's least contrast for body text, and for marks and short labels.
const BODY: f32 = 4.5;
const LABEL: f32 = 3.0;
/// A chosen row is one line, which its background already sets apart.
const LABEL_ON_SELECTION: f32 = 2.4;
const HINT: f32 = 2.0;
/// Enough to see a line or a change of background.
const VISIBLE: f32 = 1.15;

impl Theme {
    /// The theme in colours that a terminal of this depth has. `Depth::Mono` leaves only default colours.
    pub fn for_depth(&self, depth: Depth) -> Self {
        let mut theme = self.clone();
        let choices = match depth {
            Depth::TrueColor => return theme,
            Depth::Mono => return Self::colourless(&self.name, self.dark),
            Depth::Ansi256 => 16..=255,
            Depth::Ansi16 => 0..=15,
        };
        // Colours that the terminal has were the author's choice, and stay.
        let fit = |paint: Paint, needs: &[(Paint, f32)]| match paint.reduce(depth) {
            same if same == paint => same,
            near => readable(paint, near, needs, choices.clone()),
        };
        if depth == Depth::Ansi16 {
            // Sixteen colours have no shades to make surfaces from.
            let (ground, chosen) = if self.dark { (0, 4) } else { (15, 14) };
            let or = |paint: Paint, index| if paint.reduce(depth) == paint { paint } else { Paint::Indexed(index) };
            theme.background = or(self.background, ground);
            theme.panel = or(self.panel, ground);
            theme.selection = or(self.selection, chosen);
            // States take the colours that mean them, since near hues would fall together.
            let [green, yellow, red, blue] = if self.dark { [10, 11, 9, 14] } else { [2, 3, 1, 4] };
            (theme.ok, theme.warn) = (or(self.ok, green), or(self.warn, yellow));
            (theme.error, theme.info) = (or(self.error, red), or(self.info, blue));
        } else {
            theme.background = self.background.reduce(depth);
            theme.panel = self.panel.reduce(depth);
            theme.selection = fit(self.selection, &[(theme.background, VISIBLE), (theme.panel, VISIBLE)]);
        }
        let Self { background, panel, selection, .. } = theme;
        let on = |surfaces: f32, chosen: f32| [(background, surfaces), (panel, surfaces), (selection, chosen)];
        theme.text = fit(self.text, &on(BODY, BODY));
        theme.faint = fit(self.faint, &on(HINT, 1.0));
        theme.border = fit(self.border, &on(VISIBLE, 1.0));
        let Self { muted, accent, secondary, ok, warn, error, info, .. } = &mut theme;
        for label in [muted, accent, secondary, ok, warn, error, info] {
            *label = fit(*label, &on(LABEL, LABEL_ON_SELECTION));
        }
        theme.on_accent = fit(self.on_accent, &[(theme.accent, BODY)]);
        theme
    }
}

/// `near` if it has the contrast asked for on each ground, else the choice most like `wanted` that has.
fn readable(wanted: Paint, near: Paint, needs: &[(Paint, f32)], choices: RangeInclusive<u8>) -> Paint {
    let reads = |ink| needs.iter().all(|&(ground, least)| contrast(ink, ground).is_none_or(|ratio| ratio >= least));
    let Some(wanted) = wanted.rgb().filter(|_| !reads(near)) else { return near };
    if let Paint::Indexed(index @ (1..=6 | 9..=14)) = near
        && reads(Paint::Indexed(index ^ 8))
    {
        // The other brightness keeps the hue, which carries the meaning.
        return Paint::Indexed(index ^ 8);
    }
    let legible = choices.filter(|&index| reads(Paint::Indexed(index)));
    legible.min_by_key(|&index| distance(wanted, indexed_rgb(index))).map_or(near, Paint::Indexed)
}
