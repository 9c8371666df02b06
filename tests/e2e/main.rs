//! End-to-end tests of the real `tau` and `ht`. docs/development.md describes the harness and the two tiers.

pub mod support;
