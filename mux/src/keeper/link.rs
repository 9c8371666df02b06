//! The private socket between the keeper and the server: length-prefixed JSON, with at most one descriptor a message.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tau_panes::Size;
use tau_protocol::SurfaceId;
use tau_protocol::methods::surface::Exit;

use super::estate::FileName;
use crate::descriptors;

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<OsString>,
    /// Start it as a login shell.
    pub login: bool,
    pub env: Vec<(OsString, OsString)>,
    pub cwd: PathBuf,
    pub size: Size,
    /// Programs that show images ask the PTY for its size in pixels.
    #[serde(default)]
    pub cell_pixels: (u16, u16),
    /// The id that it had before a reboot.
    pub id: Option<SurfaceId>,
}

/// From the server. Each gets exactly one answer, so neither side can fill the other's buffer.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The server has loaded all that it was given.
    Ready,
    /// The server cannot load it, for this reason, and is about to exit.
    Unfit(String),
    Spawn(Launch),
    /// Keep the attached descriptor.
    Hold(FileName),
    /// Hang up on a pane and drop its files.
    Forget(SurfaceId),
    /// Never give out an id up to this one.
    Reserve(u64),
    /// Try this binary as the next server. `Done` tells the asker to exit.
    Upgrade(PathBuf),
    Stop,
}

/// From the keeper.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Done,
    /// With the PTY's master attached.
    Spawned {
        id: SurfaceId,
        pid: u32,
    },
    Failed(String),
    /// Unasked.
    Exited {
        id: SurfaceId,
        exit: Exit,
    },
    /// Unasked: the attached descriptor replaces the one of this name.
    Replaced(FileName),
}

pub struct Link(pub UnixStream);

impl Link {
    pub fn pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(ours, theirs)| (Self(ours), Self(theirs)))
    }

    pub fn send(&self, message: &impl Serialize, descriptor: Option<BorrowedFd>) -> io::Result<()> {
        let body = serde_json::to_vec(message)?;
        descriptors::send(&self.0, &[&(body.len() as u32).to_le_bytes()[..], &body].concat(), descriptor)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Option<OwnedFd>)> {
        let mut length = [0; 4];
        let (read, descriptor) = descriptors::receive(&self.0, &mut length)?;
        (&self.0).read_exact(&mut length[read..])?;
        let mut body = vec![0; u32::from_le_bytes(length) as usize];
        (&self.0).read_exact(&mut body)?;
        Ok((serde_json::from_slice(&body)?, descriptor))
    }
}

impl AsFd for Link {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
