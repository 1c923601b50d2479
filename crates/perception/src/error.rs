//! What can go wrong with a frame.

/// Why a frame could not be used. The message is one line, with the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Frame(#[from] scanlore_camera::Error),
    #[error("the cue {name:?} failed: {cause}")]
    Cue { name: String, cause: String },
    #[error("object {index} is wanted twice, or is not one of the {count} objects")]
    Object { index: usize, count: usize },
    #[error("the frame's time, {now} s, is before the last frame's, {last} s; reset the tracker for a new sequence")]
    TimeRunsBack { now: f64, last: f64 },
    #[error("{0}")]
    Setting(&'static str),
}
