//! Folders that hold a passing copy of a log. It has personal data, so none may outlive its use.
//!
//! One is deleted when it is dropped, or by [`discard_scratch`] on a signal. What a kill or a power cut leaves is
//! deleted by the next run that makes one in the same place.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::Result;

/// Release 0.1.0 named its unfinished backups so, and they are swept too.
const PREFIX: &str = ".lineage-backup-";
const DATA: &str = "data";

static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) struct Scratch {
    root: PathBuf,
    /// Locked for as long as its process lives, which tells a folder in use from one left behind.
    _lock: File,
}

fn in_use() -> MutexGuard<'static, Vec<PathBuf>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lock_file(root: &Path) -> std::io::Result<File> {
    File::options().append(true).create(true).open(root.join("lock"))
}

/// Another thread may add a file while the folder is being emptied, so one try is not enough.
fn delete(root: &Path) {
    (0..3).any(|_| std::fs::remove_dir_all(root).is_ok());
}

/// What cannot be listed or deleted is another user's.
fn sweep(parent: &Path) {
    for entry in std::fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_scratch = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        // One with no data yet may be about to be locked.
        let holds_data = is_scratch && entry.path().join(DATA).exists();
        if holds_data && lock_file(&entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            delete(&entry.path());
        }
    }
}

/// Deletes this process's scratch folders, and then calls `end`. No other is made or kept until that returns.
pub fn discard_scratch<T>(end: impl FnOnce() -> T) -> T {
    let roots = in_use();
    roots.iter().for_each(|root| delete(root));
    end()
}

impl Scratch {
    /// Under `TMPDIR`.
    pub fn new() -> Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> Result<Self> {
        let mut roots = in_use();
        sweep(parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        let lock = lock_file(folder.path())?;
        lock.lock()?;
        let root = folder.keep();
        roots.push(root.clone());
        Ok(Self { root, _lock: lock })
    }

    /// The data folder to fill. It does not exist at first.
    pub fn folder(&self) -> PathBuf {
        self.root.join(DATA)
    }

    /// Moves the data folder to `place`, where it stays.
    pub fn keep_as(self, place: &Path) -> Result<()> {
        // Or else a signal could have half of it deleted first.
        let roots = in_use();
        let moved = std::fs::rename(self.folder(), place);
        drop(roots);
        Ok(moved?)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut roots = in_use();
        delete(&self.root);
        roots.retain(|root| *root != self.root);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_one_sweeps_what_was_left_behind_and_nothing_else() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = Scratch::within(parent.path()).unwrap();
        let [left, other] = [".lineage-backup-x", "monday"].map(|name| parent.path().join(name));
        for folder in [left.join("data"), other.clone(), in_use.folder()] {
            std::fs::create_dir_all(folder).unwrap();
        }
        drop(Scratch::within(parent.path()).unwrap());
        assert_eq!([left.exists(), other.exists(), in_use.folder().exists()], [false, true, true]);
        drop(in_use);
        assert_eq!(std::fs::read_dir(parent.path()).unwrap().count(), 1);
    }
}
