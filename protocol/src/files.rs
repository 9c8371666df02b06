//! Writing a file so that a reader sees the old one or the new one, and a full disk costs nothing that was there.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Linux follows no more.
const MAX_LINKS: usize = 40;

/// Makes `path` a new file of this `mode`, with all that `write` wrote, or else leaves it as it was. A link there is
/// replaced and not followed.
pub fn put(path: &Path, mode: u32, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    // Opened here, since tempfile's own errors would name the draft.
    let create = |draft: &Path| File::options().write(true).create_new(true).mode(mode).open(draft);
    let draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)?;
    write(draft.as_file())?;
    Ok(draft.persist(path).map(drop)?)
}

/// Like [`put`], for a file that the user may have arranged. As with a shell's `>`, a link is followed, a device is
/// written to, and only a new file gets `mode`.
pub fn replace(path: &Path, mode: u32, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let permissions = match File::options().write(true).open(path) {
        Ok(old) if old.metadata()?.is_file() => Some(old.metadata()?.permissions()),
        Ok(device) => return write(&device),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // `canonicalize` fails on a link whose target is yet to be written.
    let hops =
        std::iter::successors(Some(path.to_owned()), |link| Some(link.parent()?.join(fs::read_link(link).ok()?)));
    let target = hops.take(MAX_LINKS + 1).last().unwrap_or_default();
    let Some(permissions) = permissions else { return put(&target, mode, write) };
    put(&target, 0o600, |file| file.set_permissions(permissions).and_then(|()| write(file)))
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

    #[test]
    fn replace_follows_a_link_to_nothing_and_put_follows_none() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        symlink("real", &link).unwrap();
        replace(&link, 0o644, |mut file| file.write_all(b"through")).unwrap();
        put(&link, 0o600, |mut file| file.write_all(b"over")).unwrap();
        assert_eq!([&real, &link].map(|path| fs::read_to_string(path).unwrap()), ["through", "over"]);
        assert_eq!(link.symlink_metadata().unwrap().mode() & 0o777, 0o600);
    }

    #[test]
    fn writes_that_overlap_do_not_share_a_draft_however_long_the_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("n".repeat(255));
        let meanwhile = || replace(&path, 0o600, |mut file| file.write_all(b"inner"));
        replace(&path, 0o600, |mut file| meanwhile().and_then(|()| file.write_all(b"outer"))).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"outer");
    }
}
