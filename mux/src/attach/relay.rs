//! Copying bytes between the terminal and the server, where the server cannot open the terminal itself.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::thread::JoinHandle;

/// Input is copied by the caller's loop, and output by a thread, so that a terminal that stalls can still be typed at.
pub struct Relay {
    stream: UnixStream,
    output: Option<JoinHandle<()>>,
}

impl Relay {
    /// Returns the relay and the end that stands for the terminal.
    pub fn start() -> io::Result<(Self, UnixStream)> {
        let (stream, theirs) = UnixStream::pair()?;
        let mut source = stream.try_clone()?;
        let mut terminal = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let output = std::thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while source
                .read(&mut buffer)
                .is_ok_and(|length| length > 0 && terminal.write_all(&buffer[..length]).is_ok())
            {}
        });
        Ok((Self { stream, output: Some(output) }, theirs))
    }

    /// Says whether the terminal is still there.
    pub fn forward_input(&mut self) -> bool {
        let mut buffer = [0; 4096];
        let length = rustix::io::retry_on_intr(|| rustix::io::read(io::stdin(), &mut buffer)).unwrap_or(0);
        // A server that is gone shows on the main connection.
        let _ = self.stream.write_all(&buffer[..length]);
        length > 0
    }
}

impl Drop for Relay {
    /// Nothing may be drawn after the terminal has been restored.
    fn drop(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Both);
        let _ = self.output.take().map(JoinHandle::join);
    }
}
