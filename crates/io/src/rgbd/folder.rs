//! Looking through folders.

use std::path::{Path, PathBuf};

use crate::Error;
pub(super) use crate::disk::{extension, list};

/// The name without its extension, in lower case.
pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn is_image(path: &Path) -> bool {
    ["png", "jpg", "jpeg", "tif", "tiff"].contains(&&*extension(path))
}

/// The images of the first subfolder that has one of these names.
pub(super) fn images_in(entries: &[PathBuf], names: &[&str]) -> Result<Option<Vec<PathBuf>>, Error> {
    let named = |name: &&str| entries.iter().find(|path| stem(path) == *name && path.is_dir());
    let Some(folder) = names.iter().find_map(named) else { return Ok(None) };
    Ok(Some(list(folder)?.into_iter().filter(|path| is_image(path)).collect()))
}

/// Those images, or else the ones that have one of the names in their own.
pub(super) fn images_named(entries: &[PathBuf], names: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let is_named = |path: &&PathBuf| is_image(path) && names.iter().any(|name| stem(path).contains(name));
    Ok(images_in(entries, names)?.unwrap_or_else(|| entries.iter().filter(is_named).cloned().collect()))
}

/// A file's text, without a byte-order mark.
pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    Ok(std::fs::read_to_string(path).map_err(Error::io(path))?.trim_start_matches('\u{feff}').into())
}
