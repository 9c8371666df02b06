//! Wakes a viewer when the session's file changes or its agent speaks. Nothing runs in between.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::live::{self, Request, State, Update};

/// Stops when it is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
    link: Arc<Link>,
}

struct Link {
    socket: Option<PathBuf>,
    connection: Mutex<Option<UnixStream>>,
    wake: Box<dyn Fn(Option<Update>) + Send + Sync>,
}

impl Watch {
    /// `wake` gets `None` for a change to the file, and once at the start for what came before the watch.
    pub fn start(
        file: &Path,
        server: &Path,
        wake: impl Fn(Option<Update>) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let file = file.canonicalize()?;
        let socket = live::socket_path(server, &file).ok();
        let link = Arc::new(Link { socket, connection: Mutex::default(), wake: Box::new(wake) });
        let (watched, names) = (link.clone(), (file.clone(), link.socket.clone().unwrap_or_default()));
        let on_event = move |event: notify::Result<notify::Event>| {
            let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else { return };
            let concerns = |path: &Path| event.paths.iter().any(|changed| changed.file_name() == path.file_name());
            if concerns(&names.0) || event.need_rescan() {
                (watched.wake)(None);
            }
            if concerns(&names.1) {
                watched.connect();
            }
        };
        let cannot = |error| io::Error::other(format!("cannot watch {}: {error}", file.display()));
        let mut watcher = notify::recommended_watcher(on_event).map_err(cannot)?;
        // Folders, since pi replaces a file when it migrates it and the socket comes and goes.
        for folder in link.socket.iter().chain([&file]).filter_map(|path| path.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive).map_err(cannot)?;
        }
        link.connect();
        (link.wake)(None);
        Ok(Self { _watcher: watcher, link })
    }

    pub fn request(&self, request: &Request) -> io::Result<()> {
        let line = serde_json::to_string(request)? + "\n";
        self.link.connection().as_mut().ok_or(io::ErrorKind::NotConnected)?.write_all(line.as_bytes())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(connection) = self.link.connection().as_ref() {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }
}

impl Link {
    fn connection(&self) -> std::sync::MutexGuard<'_, Option<UnixStream>> {
        tau_protocol::lock(&self.connection)
    }

    fn connect(self: &Arc<Self>) {
        let mut connection = self.connection();
        let Some(socket) = self.socket.as_ref().filter(|_| connection.is_none()) else { return };
        let Ok(stream) = UnixStream::connect(socket) else { return };
        *connection = stream.try_clone().ok();
        let link = Arc::downgrade(self);
        thread::spawn(move || {
            let mut heard = false;
            for line in BufReader::new(stream).lines().map_while(Result::ok) {
                let Some(link) = link.upgrade() else { return };
                heard = true;
                serde_json::from_str(&line).into_iter().for_each(|update| (link.wake)(Some(update)));
            }
            let Some(link) = link.upgrade() else { return };
            link.connection().take();
            (link.wake)(Some(Update::State(State::default())));
            // After /reload the next bridge may be listening already.
            if heard {
                link.connect();
            }
        });
    }
}
