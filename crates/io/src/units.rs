//! Units of length, as a user names them and as a file states them.

use std::{fmt, str::FromStr};

use crate::{Error, axes::choose};

/// A unit of length, spelled `m`, `cm`, `mm`, `ft` or `us-ft`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Unit {
    Metre,
    Centimetre,
    Millimetre,
    Foot,
    UsSurveyFoot,
}

impl Unit {
    const ALL: [Self; 5] = [Self::Metre, Self::Centimetre, Self::Millimetre, Self::Foot, Self::UsSurveyFoot];

    /// The unit's length in metres.
    pub fn metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Centimetre => 0.01,
            Self::Millimetre => 0.001,
            Self::Foot => 0.3048,
            Self::UsSurveyFoot => 1200.0 / 3937.0,
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Metre => "m",
            Self::Centimetre => "cm",
            Self::Millimetre => "mm",
            Self::Foot => "ft",
            Self::UsSurveyFoot => "us-ft",
        })
    }
}

impl FromStr for Unit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &Self::ALL)
    }
}

/// What a file says that its coordinates measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stated {
    Nothing,
    Degrees,
    EarthCentred,
    /// Metres per unit.
    Lengths {
        xy: f64,
        z: f64,
    },
}

impl Stated {
    pub(crate) fn uniform(metres: f64) -> Self {
        Self::Lengths { xy: metres, z: metres }
    }

    /// The inverse of `Display`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let length = |text: &str| {
            let known = Unit::ALL.map(Unit::metres).into_iter().find(|&metres| length_name(metres) == text);
            known.or_else(|| text.strip_suffix(" m")?.parse().ok().filter(|&metres: &f64| metres > 0.0))
        };
        let (xy, z) = text.split_once(", z in ").unwrap_or((text, text));
        let plain = [Self::Degrees, Self::EarthCentred].into_iter().find(|stated| stated.to_string() == text);
        plain.or_else(|| Some(Self::Lengths { xy: length(xy)?, z: length(z)? }))
    }
}

impl fmt::Display for Stated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Nothing => f.write_str("unstated"),
            Self::Degrees => f.write_str("degrees"),
            Self::EarthCentred => f.write_str("m, Earth-centred"),
            Self::Lengths { xy, z } if xy == z => f.write_str(&length_name(xy)),
            Self::Lengths { xy, z } => write!(f, "{}, z in {}", length_name(xy), length_name(z)),
        }
    }
}

/// Files round the US survey foot in many ways; the two feet differ by two parts in a million.
pub(crate) fn nearest_unit(metres: f64) -> Option<Unit> {
    Unit::ALL.into_iter().find(|unit| (metres / unit.metres() - 1.0).abs() < 5e-7)
}

pub(crate) fn length_name(metres: f64) -> String {
    match nearest_unit(metres) {
        Some(Unit::UsSurveyFoot) => "US survey ft".into(),
        Some(unit) => unit.to_string(),
        None => format!("{metres} m"),
    }
}
