//! The methods that only translate between the wire and the server's own operations.

mod arrange;
mod surface;
mod system;
mod typing;
mod workspace;
