//! What can go wrong with points.

use crate::{MAX_POINTS, MAX_REACH};

/// An input or a setting that the geometry cannot work with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{count} points are more than the limit of {MAX_POINTS}; split the cloud into tiles")]
    TooManyPoints { count: usize },
    #[error(
        "{far} of {count} points lie more than {MAX_REACH} m from the cloud's middle; \
         check the units and whether the file is damaged, or split the cloud into tiles"
    )]
    TooWide { far: usize, count: usize },
    #[error("point {index} is not finite, or is too large to square")]
    Unusable { index: usize },
    #[error("the sensor position {position:?} is not finite")]
    Sensor { position: [f64; 3] },
    #[error("expected {expected} {what}, but got {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("{name} is {value}, but must be {allowed}")]
    Setting { name: &'static str, value: f64, allowed: &'static str },
}

impl Error {
    /// Fails unless there are as many of `what` as expected.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }
}
