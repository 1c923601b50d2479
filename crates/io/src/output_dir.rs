//! A folder of results that appears whole or not at all.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Error;

/// Collects files in a hidden folder, and moves them into place on [`OutputDir::commit`].
///
/// Dropping it before that leaves everything as it was. Files are not synced to the disk.
#[derive(Debug)]
pub struct OutputDir {
    dir: PathBuf,
    inputs: HashSet<PathBuf>,
    files: Mutex<BTreeMap<PathBuf, Staged>>,
    // Fields drop in order, and `made` can only go once `staging` has gone.
    staging: tempfile::TempDir,
    made: MadeFolders,
}

#[derive(Debug)]
struct Staged {
    path: PathBuf,
    is_whole: bool,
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
        let staging = tempfile::Builder::new().prefix(".scanlore-").tempdir_in(dir).map_err(Error::io(dir))?;
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        Ok(Self { dir: dir.into(), inputs, files: Mutex::default(), staging, made })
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
        self.check(relative)?;
        let target = self.dir.join(relative);
        let path = {
            let mut files = self.files();
            if files.contains_key(&target) {
                return Err(Error::Target { path: target, cause: "another result has the same name" });
            }
            let path = self.staging.path().join(files.len().to_string());
            files.insert(target.clone(), Staged { path: path.clone(), is_whole: false });
            path
        };
        let mut out = BufWriter::with_capacity(64 << 10, File::create(&path).map_err(Error::io(&target))?);
        fill(&mut out).and_then(|()| out.flush()).map_err(Error::io(&target))?;
        self.files().insert(target, Staged { path, is_whole: true });
        Ok(())
    }

    /// Moves every staged file into place, replacing files of the same names and no others.
    ///
    /// If a write has failed, or a move fails, the folder is left as it was.
    pub fn commit(mut self) -> Result<(), Error> {
        let files = std::mem::take(&mut *self.files());
        if let Some((target, _)) = files.iter().find(|(_, staged)| !staged.is_whole) {
            return Err(Error::Target { path: target.clone(), cause: "writing it failed earlier" });
        }
        let mut moves = Vec::new();
        for (target, staged) in &files {
            if let Err(cause) = self.place(&staged.path, target, &mut moves) {
                let stuck = moves.iter().rev().filter(|(from, to)| fs::rename(to, from).is_err()).count();
                // An earlier result that could not be put back must outlive the staging folder.
                self.staging.disable_cleanup(stuck > 0);
                return Err(Error::Io { path: target.clone(), cause });
            }
        }
        self.made.0.clear();
        Ok(())
    }

    /// Records each rename in `moves`, so that it can be undone.
    fn place(&mut self, staged: &Path, target: &Path, moves: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
        let mut rename = |from: &Path, to: &Path| fs::rename(from, to).map(|()| moves.push((from.into(), to.into())));
        self.made.make(target.parent().unwrap_or(&self.dir))?;
        match target.symlink_metadata() {
            Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(_) => rename(target, &staged.with_extension("old"))?,
            Err(_) => {}
        }
        rename(staged, target)
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Staged>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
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
