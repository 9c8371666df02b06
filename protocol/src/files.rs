//! Writing a file so that a full disk costs nothing that was there.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Leaves what `write` wrote, whole, or else the file as it was. A link is followed, and only a new file gets `mode`.
pub fn replace(path: &Path, mode: u32, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let (path, permissions) = match File::options().write(true).open(path) {
        Ok(old) if old.metadata()?.is_file() => (path.canonicalize()?, Some(old.metadata()?.permissions())),
        Ok(device) => return write(&device),
        Err(error) if error.kind() == io::ErrorKind::NotFound => (path.to_owned(), None),
        Err(error) => return Err(error),
    };
    let fresh = path.with_added_extension(format!("{}.new", std::process::id()));
    let _ = fs::remove_file(&fresh);
    let file = File::options().write(true).create_new(true).mode(mode).open(&fresh)?;
    let permitted = permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions));
    let written = permitted.and_then(|()| write(&file)).and_then(|()| fs::rename(&fresh, path));
    written.inspect_err(|_| drop(fs::remove_file(&fresh)))
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::{MetadataExt, symlink};

    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_a_good_one_keeps_its_link_and_mode() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        replace(&real, 0o600, |mut file| file.write_all(b"old")).unwrap();
        symlink(&real, &link).unwrap();

        replace(&link, 0o666, |mut file| file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into())))
            .unwrap_err();
        assert_eq!((fs::read(&real).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 2));
        replace(&link, 0o666, |mut file| file.write_all(b"new")).unwrap();
        assert_eq!((fs::read(&real).unwrap(), real.metadata().unwrap().mode() & 0o777), (b"new".into(), 0o600));
    }
}
