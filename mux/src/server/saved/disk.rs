//! Changes to the server's files. Whichever thread makes them, they happen one at a time and in the order of asking,
//! so a worker that is late never undoes a newer change.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use tau_protocol::paths::private_directory;

type Order = Box<dyn FnOnce() + Send>;

/// Blocks until a change and all before it are made. Give it to a worker, or call it to wait.
pub type Change = Box<dyn FnOnce() -> io::Result<()> + Send>;

pub struct Disk {
    orders: Sender<Order>,
    queue: Arc<Mutex<Receiver<Order>>>,
}

impl Default for Disk {
    fn default() -> Self {
        let (orders, queue) = mpsc::channel();
        Self { orders, queue: Arc::new(Mutex::new(queue)) }
    }
}

impl Disk {
    /// After a power cut the file is the old one or the new one, whole.
    pub fn write(&self, path: PathBuf, bytes: Vec<u8>) -> Change {
        self.order(move || {
            private_directory(path.parent().unwrap_or(&path))?;
            tau_protocol::files::replace(&path, 0o600, |mut file| {
                file.write_all(&bytes).and_then(|()| file.sync_data())
            })
        })
    }

    /// Removes a file or a folder, if it is there.
    pub fn remove(&self, path: PathBuf) -> Change {
        self.order(move || match if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) } {
            Err(error) if is_missing(&error) => Ok(()),
            outcome => outcome,
        })
    }

    fn order(&self, change: impl FnOnce() -> io::Result<()> + Send + 'static) -> Change {
        let (queue, (report, outcome)) = (Arc::clone(&self.queue), mpsc::channel());
        let _ = self.orders.send(Box::new(move || drop(report.send(change()))));
        Box::new(move || {
            let queue = tau_protocol::lock(&queue);
            loop {
                if let Ok(outcome) = outcome.try_recv() {
                    return outcome;
                }
                queue.try_recv().map_err(io::Error::other)?();
            }
        })
    }
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_worker_undoes_neither_the_last_save_nor_an_erasure() {
        let (disk, folder) = (Disk::default(), tempfile::tempdir().unwrap());
        let path = folder.path().join("history/1");
        let running_save = disk.write(path.clone(), "the end".into());
        disk.write(path.clone(), "all of it".into())().unwrap();
        running_save().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "all of it");

        let running_save = disk.write(path.clone(), "a secret".into());
        disk.remove(path.clone())().unwrap();
        running_save().unwrap();
        assert!(!path.exists());
    }

    #[test]
    fn a_save_never_writes_into_the_last_good_file() {
        let (disk, folder) = (Disk::default(), tempfile::tempdir().unwrap());
        let path = folder.path().join("state.json");
        disk.write(path.clone(), "good".into())().unwrap();
        let last_good = fs::File::open(&path).unwrap();
        disk.write(path, "next".into())().unwrap();
        assert_eq!(io::read_to_string(last_good).unwrap(), "good");
    }

    #[test]
    fn a_save_during_another_does_not_fail() {
        let (disk, folder) = (Disk::default(), tempfile::tempdir().unwrap());
        let path = folder.path().join("1");
        let workers = [1, 2, 3, 4].map(|byte| std::thread::spawn(disk.write(path.clone(), vec![byte; 1 << 18])));
        workers.into_iter().for_each(|worker| worker.join().unwrap().unwrap());
        assert_eq!(fs::read(&path).unwrap(), [4; 1 << 18]);
    }
}
