//! Layout files: a workspace written down, and opened again.

mod export;
mod open;
