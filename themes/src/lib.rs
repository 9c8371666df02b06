//! Palettes as data.
