//! Asking at the terminal. Prompts go to standard error, and the answers may come from a pipe.

use std::io::{self, BufRead, Read};

use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};

use crate::failure::Failure;

const MAX_LINE_BYTES: u64 = 4096;

fn cancelled() -> Failure {
    Failure::refused("\nSetup was cancelled, and nothing was changed.")
}

fn line() -> Result<String, Failure> {
    let mut line = String::new();
    match io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut line).map_err(Failure::error)? {
        0 => Err(cancelled()),
        _ => Ok(line),
    }
}

pub fn confirm(question: &str) -> Result<bool, Failure> {
    eprint!("{question} [y/N] ");
    Ok(matches!(line()?.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// A line that the terminal does not echo.
pub fn secret(prompt: &str) -> Result<String, Failure> {
    let stdin = io::stdin();
    let Ok(usual) = tcgetattr(&stdin) else { return line() };
    let (mut hidden, interrupt) = (usual.clone(), usual.special_codes[SpecialCodeIndex::VINTR]);
    // Ctrl+C ends the line and not the process, which would leave the terminal without its echo.
    hidden.local_modes -= LocalModes::ECHO | LocalModes::ISIG;
    hidden.special_codes[SpecialCodeIndex::VEOL] = interrupt;
    tcsetattr(&stdin, OptionalActions::Now, &hidden).map_err(Failure::error)?;
    eprint!("{prompt}");
    let mut bytes = [0; MAX_LINE_BYTES as usize];
    let read = rustix::io::read(&stdin, &mut bytes);
    // Whatever else was pasted is dropped, or the shell would get it.
    tcsetattr(&stdin, OptionalActions::Flush, &usual).map_err(Failure::error)?;
    let typed = &bytes[..read.map_err(Failure::error)?];
    if typed.last().is_none_or(|&last| last == interrupt) {
        return Err(cancelled());
    }
    eprintln!();
    Ok(String::from_utf8_lossy(typed).into_owned())
}
