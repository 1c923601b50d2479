//! What can go wrong with files.

use std::path::{Path, PathBuf};

/// A file that cannot be read, used or written. The message is one line, with the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("{path}: {cause}; the files that can be read are: {}", crate::formats::list())]
    Unsupported { path: PathBuf, cause: &'static str },
    #[error("{path}: {cause}")]
    Malformed { path: PathBuf, cause: String },
    #[error("{path}: {cause}; reproject it to a map projection such as UTM, for example with PDAL")]
    Unprojected { path: PathBuf, cause: &'static str },
    #[error("{path}: {cause}")]
    Geometry { path: PathBuf, cause: scanlore_geometry::Error },
    #[error("{path}: {cause}")]
    Implausible { path: PathBuf, cause: String },
    #[error("{path}: cannot be written, because {cause}")]
    Target { path: PathBuf, cause: &'static str },
    #[error("{path}: is the same file as the earlier input {first}")]
    Repeated { path: PathBuf, first: PathBuf },
    #[error("{given:?} is not one of: {choices}")]
    Choice { given: String, choices: String },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    pub(crate) fn malformed<C: ToString>(path: &Path) -> impl FnOnce(C) -> Self {
        move |cause| Self::Malformed { path: path.into(), cause: cause.to_string() }
    }
}

/// A reader's result. The error is the cause alone, since readers see bytes and no path.
pub(crate) type Parsed<T> = Result<T, String>;

/// A file's own text, made short and safe for a one-line message.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref().trim_ascii();
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(80)]))
}
