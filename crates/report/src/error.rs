//! What can go wrong with a report.

/// Why a page or a picture could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{cloud} has {points} points, but {classes} labels")]
    Length { cloud: String, points: usize, classes: usize },
    #[error("the picture of {cloud} could not be encoded: {cause}")]
    Picture { cloud: String, cause: String },
    #[error("the page could not be put together: {cause}")]
    Page { cause: String },
}
