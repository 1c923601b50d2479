//! How a file's coordinates become metres with z up.

use std::{fmt, str::FromStr};

use crate::{Error, Unit};

/// What the caller knows about a file's coordinates. The default trusts the file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Axes {
    /// The unit of all three axes. Without it, the units that the file states, or else metres.
    pub units: Option<Unit>,
    /// The axis that points up.
    pub up: Up,
    /// The sensor's position in the file's own coordinates. It overrides the file's.
    pub sensor: Option<[f64; 3]>,
}

/// The axis of a file that points up, spelled `z`, `y`, `x`, `-y` or `-z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Up {
    #[default]
    Z,
    Y,
    X,
    NegativeY,
    NegativeZ,
}

impl Up {
    /// Turns a position so that this axis becomes z. A mirror would swap left and right.
    #[inline]
    pub(crate) fn upright(self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        match self {
            Self::Z => [x, y, z],
            Self::Y => [x, -z, y],
            Self::X => [y, z, x],
            Self::NegativeY => [x, z, -y],
            Self::NegativeZ => [x, -y, -z],
        }
    }

    /// Turns a position with z up back into the file's axes.
    pub fn restore(self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        match self {
            Self::Z => [x, y, z],
            Self::Y => [x, z, -y],
            Self::X => [z, x, y],
            Self::NegativeY => [x, -z, y],
            Self::NegativeZ => [x, -y, -z],
        }
    }
}

impl fmt::Display for Up {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Z => "z",
            Self::Y => "y",
            Self::X => "x",
            Self::NegativeY => "-y",
            Self::NegativeZ => "-z",
        })
    }
}

impl FromStr for Up {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &[Self::Z, Self::Y, Self::X, Self::NegativeY, Self::NegativeZ])
    }
}

/// The option that is spelled `text`, in any letter case.
pub(crate) fn choose<T: Copy + fmt::Display>(text: &str, options: &[T]) -> Result<T, Error> {
    let names: Vec<_> = options.iter().map(T::to_string).collect();
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
    found.map(|index| options[index]).ok_or_else(|| Error::Choice { given: text.into(), choices: names.join(", ") })
}
