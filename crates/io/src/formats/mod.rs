//! The readers, chosen by extension. A new format is a module here and a row in [`READERS`].

#[cfg(feature = "kitti")]
mod kitti;
#[cfg(feature = "las")]
mod las;
#[cfg(feature = "pcd")]
mod lzf;
#[cfg(feature = "pcd")]
mod pcd;
#[cfg(feature = "ply")]
mod ply;
#[cfg(feature = "ply")]
pub(crate) mod ply_header;
#[cfg(any(feature = "pcd", feature = "ply"))]
pub(crate) mod rows;

use std::{fs, path::Path};

use crate::error::Parsed;
use crate::{CloudFile, Error};

type Reader = fn(Vec<u8>) -> Parsed<CloudFile>;

const READERS: &[(&str, Reader)] = &[
    #[cfg(feature = "kitti")]
    ("bin", kitti::read),
    #[cfg(feature = "pcd")]
    ("pcd", pcd::read),
    #[cfg(feature = "ply")]
    ("ply", ply::read),
    #[cfg(feature = "las")]
    ("las", las::read),
    #[cfg(feature = "las")]
    ("laz", las::read),
];

/// Reads a whole file, in the format that its extension names in any letter case.
///
/// Fails on a file that is empty, cut off or damaged, or has no x, y and z. A valid file of no points is read.
pub fn read(path: &Path) -> Result<CloudFile, Error> {
    let unsupported = |cause| Error::Unsupported { path: path.into(), cause };
    let malformed = |cause| Error::Malformed { path: path.into(), cause };
    if fs::metadata(path).map_err(Error::io(path))?.is_dir() {
        return Err(unsupported("this is a folder, so name the files in it"));
    }
    let reader = reader_for(path).ok_or_else(|| unsupported("its extension is not supported"))?;
    let bytes = fs::read(path).map_err(Error::io(path))?;
    if bytes.is_empty() {
        return Err(malformed("the file is empty".into()));
    }
    Ok(CloudFile { path: path.into(), ..reader(bytes).map_err(malformed)? })
}

/// The reader that this build has for the extension of `path`.
pub(crate) fn reader_for(path: &Path) -> Option<Reader> {
    let extension = path.extension()?;
    READERS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, reader)| reader)
}

/// The extensions that this build reads.
pub(crate) fn list() -> String {
    let extensions: Vec<_> = READERS.iter().map(|(extension, _)| format!(".{extension}")).collect();
    if extensions.is_empty() { "none in this build".into() } else { extensions.join(", ") }
}
