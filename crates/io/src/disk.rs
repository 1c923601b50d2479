//! Getting at files and folders.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::Error;
use crate::table::zeroed;

/// A large file is read in parts of this size on all threads, as most of the time goes into fresh pages.
const PART: usize = 8 << 20;

pub(crate) fn read_whole(path: &Path, size: u64) -> io::Result<Vec<u8>> {
    if size <= PART as u64 { fs::read(path) } else { read_part(path, 0, size as usize) }
}

pub(crate) fn read_part(path: &Path, start: u64, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = zeroed(size).map_err(io::Error::other)?;
    bytes.par_chunks_mut(PART).enumerate().try_for_each(|(index, part)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(start + (index * PART) as u64))?;
        file.read_exact(part)
    })?;
    Ok(bytes)
}

/// What a folder holds, without hidden files, in the order of the names' bytes.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(Error::io(folder))?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

/// The same, with numbers in names in their numeric order.
#[cfg(feature = "mcap")]
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = entries(folder)?;
    paths.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(paths)
}

/// The extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
