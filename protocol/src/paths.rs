//! Where the socket, the state and the configuration live.

use std::fs::DirBuilder;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use crate::{RpcError, SurfaceId};

/// Names the server's socket, in every pane and for clients outside.
pub const SOCKET_VARIABLE: &str = "HT_SOCKET_PATH";
/// Names a pane's own surface.
pub const SURFACE_VARIABLE: &str = "HT_SURFACE";

/// The folder of named sockets. It is under /tmp because the runtime directory vanishes at logout.
pub fn socket_dir() -> PathBuf {
    PathBuf::from(format!("/tmp/tau-{}", rustix::process::geteuid().as_raw()))
}

/// The socket of the server called `name` (see [`server_name`]), else `$HT_SOCKET_PATH`, else the default server's.
pub fn socket_path(name: Option<&str>) -> PathBuf {
    match name {
        Some(name) => socket_dir().join(name),
        None => inherited_socket().unwrap_or_else(|| socket_dir().join("default")),
    }
}

/// Checks the value of `-L`, which must stay inside [`socket_dir`].
pub fn server_name(name: &str) -> Result<String, RpcError> {
    if name.is_empty() || name.starts_with('.') || name.contains('/') {
        let rule = "a name is not empty, has no slash and does not start with a dot";
        return Err(RpcError::invalid_params(format!("{rule}; set {SOCKET_VARIABLE} to use a path")));
    }
    Ok(name.to_owned())
}

/// The surface that this process runs in, if that belongs to the server at `socket`.
pub fn own_surface(socket: &Path) -> Option<SurfaceId> {
    let surface = env::var(SURFACE_VARIABLE).ok()?.parse().ok()?;
    (inherited_socket()? == socket).then_some(surface)
}

/// `$XDG_CONFIG_HOME/tau`.
pub fn config_dir() -> PathBuf {
    xdg_dir("XDG_CONFIG_HOME", ".config")
}

/// The folder under `$XDG_STATE_HOME/tau` that belongs to the server at `socket`.
pub fn state_dir(socket: &Path) -> PathBuf {
    let mut name = socket.file_name().unwrap_or_default().to_owned();
    if socket.parent() != Some(&socket_dir()) {
        name.push(format!("-{:016x}", stable_hash(socket.as_os_str().as_bytes())));
    }
    state_root().join(name)
}

/// `$XDG_STATE_HOME/tau`. What all servers share there starts with a dot, as no server's name does.
pub fn state_root() -> PathBuf {
    xdg_dir("XDG_STATE_HOME", ".local/state")
}

/// A path from a file, in which `~` is the home directory as it is in a shell.
pub fn expand_home(path: &str) -> PathBuf {
    // Cut as text, since a program's argument must keep its trailing slash.
    match (path.strip_prefix('~'), env::home_dir()) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => home.join(rest.trim_start_matches('/')),
        _ => path.into(),
    }
}

/// pi's own folder, as this process's environment has it.
pub fn pi_dir() -> PathBuf {
    let named = env::var("PI_CODING_AGENT_DIR").ok().filter(|path| !path.is_empty());
    expand_home(named.as_deref().unwrap_or("~/.pi/agent"))
}

fn inherited_socket() -> Option<PathBuf> {
    path::absolute(env::var_os(SOCKET_VARIABLE)?).ok()
}

fn xdg_dir(variable: &str, under_home: &str) -> PathBuf {
    xdg_home(variable, under_home).join("tau")
}

/// One of the XDG base directories.
pub fn xdg_home(variable: &str, under_home: &str) -> PathBuf {
    // The XDG specification has relative values ignored.
    let base = env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute());
    base.unwrap_or_else(|| env::home_dir().unwrap_or_else(socket_dir).join(under_home))
}

/// FNV-1a. The standard library's hash may change between releases, which would orphan saved state.
pub(crate) fn stable_hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// Creates a directory, and its parents, for the owner only.
pub fn private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}
