//! End-to-end tests of the real `tau` and `ht`. docs/development.md describes the harness and the two tiers.

mod agents;
mod attaching;
mod bindings;
mod clients;
mod crash;
mod drawing;
mod environment;
mod keys;
mod layout;
mod lifecycle;
mod overload;
mod pasting;
mod placing;
mod programs;
mod questions;
mod reading;
mod reboot;
mod services;
mod soak;
mod spawning;
mod support;
mod survival;
mod targets;
mod upgrade;
mod waiting;
mod wire;
