//! The readers, chosen by extension. A new format is a module here and a row in [`READERS`].

mod blocks;
mod cells;
#[cfg(feature = "e57")]
mod e57;
#[cfg(feature = "kitti")]
mod kitti;
#[cfg(feature = "las")]
pub(crate) mod las;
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
#[cfg(feature = "text")]
pub(crate) mod text;

use std::fs;
use std::path::Path;

use crate::error::Parsed;
use crate::{CloudFile, Error, Topics, disk};

/// A file is read whole, so this bounds the memory that it takes.
const MAX_BYTES: u64 = 32 << 30;

type Reader = fn(Vec<u8>) -> Parsed<CloudFile>;

const READERS: &[(&[&str], Reader)] = &[
    #[cfg(feature = "kitti")]
    (&["bin"], kitti::read),
    #[cfg(feature = "pcd")]
    (&["pcd"], pcd::read),
    #[cfg(feature = "ply")]
    (&["ply"], ply::read),
    #[cfg(feature = "las")]
    (&["las", "laz"], las::read),
    #[cfg(feature = "e57")]
    (&["e57"], e57::read),
    #[cfg(feature = "text")]
    (&["xyz", "csv", "txt", "tsv", "asc", "xyzn", "xyzrgb"], text::read),
    #[cfg(feature = "text")]
    (&["pts"], text::read_pts),
];

/// Reads a whole file, in the format that its extension names in any letter case. Of a recording, it reads the
/// first cloud, or failing that the first depth image; [`Inputs`](crate::Inputs) lists them all.
///
/// Fails on a file that is empty, cut off or damaged, or has no x, y and z. A valid file of no points is read.
pub fn read(path: &Path) -> Result<CloudFile, Error> {
    read_topic(path, &Topics::default())
}

/// As [`read`], with a recording's cloud topic chosen.
pub fn read_topic(path: &Path, topics: &Topics) -> Result<CloudFile, Error> {
    let unsupported = |cause| Error::Unsupported { path: path.into(), cause };
    let metadata = fs::metadata(path).map_err(Error::io(path))?;
    #[cfg(feature = "mcap")]
    if crate::ros::is_recording(path) {
        return crate::ros::first_cloud(path, topics);
    }
    topics.expect_none(path)?;
    if metadata.is_dir() {
        return Err(unsupported("this is a folder, so name the files in it"));
    }
    let reader = reader_for(path).ok_or_else(|| unsupported("its extension is not supported"))?;
    if metadata.len() > MAX_BYTES {
        return Err(Error::malformed(path)("it is over the limit of 32 GiB; split the cloud into tiles"));
    }
    let bytes = disk::read_whole(path, metadata.len()).map_err(Error::io(path))?;
    if bytes.is_empty() {
        return Err(Error::malformed(path)("the file is empty"));
    }
    let mut file = CloudFile { path: path.into(), ..reader(bytes).map_err(Error::malformed(path))? };
    let sidecar = path.with_extension("prj");
    if matches!(file.format, "text" | "PTS") && sidecar.is_file() {
        let crs = fs::read_to_string(&sidecar).map_err(Error::io(&sidecar))?;
        file.set_crs(crs.trim_start_matches('\u{feff}').trim());
    }
    Ok(file)
}

/// The reader that this build has for the extension of `path`.
pub(crate) fn reader_for(path: &Path) -> Option<Reader> {
    READERS.iter().find(|(known, _)| known.contains(&&*disk::extension(path))).map(|&(_, reader)| reader)
}

/// The extensions that this build reads.
pub(crate) fn list() -> String {
    let all = READERS.iter().flat_map(|(extensions, _)| *extensions).chain(cfg!(feature = "mcap").then_some(&"mcap"));
    let extensions: Vec<_> = all.map(|extension| format!(".{extension}")).collect();
    if extensions.is_empty() { "none in this build".into() } else { extensions.join(", ") }
}
