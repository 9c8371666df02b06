//! The protocol crate through its public interface.

mod client;
mod params;
mod reference;
mod wire;
