//! The ways in which a verb can end badly, and their exit statuses.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use tau_protocol::{ClientError, ErrorCode};

use crate::output::Printable;

pub type Outcome = Result<(), Failure>;

const ERROR: u8 = 1;
const TIMEOUT: u8 = 2;
const REFUSED: u8 = 3;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    /// For standard error; empty for none.
    message: String,
}

impl Failure {
    pub fn error(cause: impl Display) -> Self {
        Self { status: ERROR, message: format!("Error: {cause}") }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { status: ERROR, message: message.to_string() }
    }

    pub fn refused(message: impl Display) -> Self {
        Self { status: REFUSED, message: message.to_string() }
    }

    /// Ends `ht` with this status and no message.
    pub fn silent(status: u8) -> Self {
        Self { status, message: String::new() }
    }

    pub fn is_silent(&self) -> bool {
        self.message.is_empty()
    }

    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    pub fn report(self) -> ExitCode {
        for line in self.message.trim_end().lines() {
            // With standard error closed there is nobody left to tell.
            let _ = io::stderr().write_all(format!("{}\n", Printable(line)).as_bytes());
        }
        ExitCode::from(self.status)
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        let status = match error.code() {
            Some(ErrorCode::Timeout) => TIMEOUT,
            Some(ErrorCode::Refused | ErrorCode::Cancelled) => REFUSED,
            _ => ERROR,
        };
        Self { status, ..Self::error(error) }
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        Self::usage(error)
    }
}
