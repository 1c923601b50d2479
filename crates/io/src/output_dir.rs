//! A folder of results that appears whole or not at all.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Error;

const STAGING_PREFIX: &str = ".scanlore-";
/// A file in the hidden folder that is locked for as long as its process lives.
const LOCK: &str = "lock";

/// Collects files in a hidden folder, and moves them into place on [`OutputDir::commit`].
///
/// Dropping it before that leaves everything as it was. The hidden folder of a process that was killed is removed by
/// the next one. Files are not synced to the disk.
#[derive(Debug)]
pub struct OutputDir {
    dir: PathBuf,
    inputs: HashSet<PathBuf>,
    files: Mutex<BTreeMap<PathBuf, Staged>>,
    _lock: File,
    // Fields drop in order, and `made` can only go once `staging` has gone.
    staging: tempfile::TempDir,
    made: MadeFolders,
}

#[derive(Debug)]
struct Staged {
    path: PathBuf,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Unfinished,
    Whole,
    Removed,
}

impl OutputDir {
    /// Prepares to write into `dir`, which is made if need be. No file of `inputs` will be replaced.
    pub fn stage(dir: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
        if dir.exists() && !dir.is_dir() {
            return Err(Error::Target { path: dir.into(), cause: "it is a file, and results need a folder" });
        }
        let mut made = MadeFolders::default();
        made.make(dir).map_err(Error::io(dir))?;
        remove_abandoned(dir);
        let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(dir).map_err(Error::io(dir))?;
        let lock = File::create(staging.path().join(LOCK)).map_err(Error::io(dir))?;
        // Where a file system has no locks, no other process gets this one either.
        let _ = lock.try_lock();
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        Ok(Self { dir: dir.into(), inputs, files: Mutex::default(), _lock: lock, staging, made })
    }

    /// Fails if `relative` is an input or a folder, or cannot lie inside the output folder.
    pub fn check(&self, relative: &Path) -> Result<(), Error> {
        let path = self.dir.join(relative);
        let is_inside = relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let cause = if !is_inside {
            "it is outside the output folder"
        } else if path.is_dir() {
            "it is a folder"
        } else if path.ancestors().skip(1).any(Path::is_file) {
            "a file is in the place of its folder"
        } else if path.canonicalize().is_ok_and(|real| self.inputs.contains(&real)) {
            "it is one of the inputs; choose another output folder"
        } else {
            return Ok(());
        };
        Err(Error::Target { path, cause })
    }

    /// Stages the file `relative` with what `fill` writes. Several threads may do so at once.
    pub fn write(
        &self,
        relative: &Path,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (target, path) = self.claim(relative, State::Unfinished)?;
        let mut out = BufWriter::with_capacity(64 << 10, File::create(&path).map_err(Error::io(&target))?);
        fill(&mut out).and_then(|()| out.flush()).map_err(Error::io(&target))?;
        self.files().insert(target, Staged { path, state: State::Whole });
        Ok(())
    }

    /// Has the commit remove the file `relative`, if there is one, as it belongs to a result that is replaced.
    pub fn remove(&self, relative: &Path) -> Result<(), Error> {
        self.claim(relative, State::Removed).map(drop)
    }

    /// The file's final path, and its path until then.
    fn claim(&self, relative: &Path, state: State) -> Result<(PathBuf, PathBuf), Error> {
        self.check(relative)?;
        let (target, mut files) = (self.dir.join(relative), self.files());
        if files.contains_key(&target) {
            return Err(Error::Target { path: target, cause: "another result has the same name" });
        }
        let path = self.staging.path().join(files.len().to_string());
        files.insert(target.clone(), Staged { path: path.clone(), state });
        Ok((target, path))
    }

    /// Moves every staged file into place, replacing files of the same names and no others.
    ///
    /// If a write has failed, or a move fails, the folder is left as it was.
    pub fn commit(mut self) -> Result<(), Error> {
        let files = std::mem::take(&mut *self.files());
        if let Some((target, _)) = files.iter().find(|(_, staged)| staged.state == State::Unfinished) {
            return Err(Error::Target { path: target.clone(), cause: "writing it failed earlier" });
        }
        let mut moves = Vec::new();
        for (target, staged) in &files {
            if let Err(cause) = self.place(staged, target, &mut moves) {
                let stuck = moves.iter().rev().filter(|(from, to)| fs::rename(to, from).is_err()).count();
                // An earlier result that could not be put back must outlive the staging folder.
                self.staging.disable_cleanup(stuck > 0);
                let _ = fs::remove_file(self.staging.path().join(LOCK));
                return Err(Error::Io { path: target.clone(), cause });
            }
        }
        self.made.0.clear();
        Ok(())
    }

    /// Records each move in `moves`, so that it can be undone.
    fn place(&mut self, staged: &Staged, target: &Path, moves: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
        let (kept, is_new) = (staged.path.with_extension("old"), staged.state == State::Whole);
        let had_file = match target.symlink_metadata() {
            Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            old => old.is_ok(),
        };
        if had_file {
            // A link leaves the earlier file in its place until the new one takes it.
            if !is_new || fs::hard_link(target, &kept).is_err() {
                fs::rename(target, &kept)?;
            }
            moves.push((target.into(), kept));
        }
        if is_new {
            self.made.make(target.parent().unwrap_or(&self.dir))?;
            fs::rename(&staged.path, target)?;
            moves.push((staged.path.clone(), target.into()));
        }
        Ok(())
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Staged>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Removes the hidden folders whose lock is free, and so whose process is gone.
fn remove_abandoned(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let is_free = || File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        if entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX) && is_free() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Folders that were not there before, outermost first. They go on drop if they are still empty.
#[derive(Debug, Default)]
struct MadeFolders(Vec<PathBuf>);

impl MadeFolders {
    fn make(&mut self, folder: &Path) -> io::Result<()> {
        let mut path = PathBuf::new();
        for part in folder.components() {
            path.push(part);
            match fs::create_dir(&path) {
                Ok(()) => self.0.push(path.clone()),
                Err(_) if path.is_dir() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
