//! How likely a cue is to work under given conditions: the paper's section III-B.

use scanlore_camera::Intrinsics;

use crate::Conditions;

/// One cue's chances.
pub trait EvidenceModel: Send + Sync {
    /// `P(E|O)`: the probability that the cue finds the object if it is in view. At 0 the cue is never run.
    fn likelihood(&self, object: usize, conditions: &Conditions, camera: &Intrinsics) -> f32;

    /// Where `P(E|not O)` starts, and returns to. It must be above 0, or Eq. 1 is 1 for every cue.
    fn floor(&self) -> f32 {
        0.1
    }
}

/// One factor of Eq. 2, with a peak of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curve {
    /// The condition does not matter.
    Flat,
    /// A line from 0 that reaches 1 at this value, and stays there.
    Rising(f32),
    /// A Gaussian, which may fall at another rate on each side.
    Bell {
        /// Where it is 1.
        peak: f32,
        /// The standard deviation below the peak.
        below: f32,
        /// The standard deviation above it.
        above: f32,
    },
}

impl Curve {
    /// The factor at a value of its condition.
    pub fn at(&self, value: f32) -> f32 {
        match *self {
            Self::Flat => 1.0,
            Self::Rising(full) => (value / full).clamp(0.0, 1.0),
            Self::Bell { peak, below, above } => {
                (-0.5 * ((value - peak) / if value < peak { below } else { above }).powi(2)).exp()
            }
        }
    }
}

/// Eq. 2: a product of independent factors, the same for every object and camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curves {
    /// Over the distance in metres.
    pub distance: Curve,
    /// Over the share of edge pixels.
    pub texture: Curve,
    /// Over the mean intensity.
    pub illumination: Curve,
}

impl EvidenceModel for Curves {
    fn likelihood(&self, _: usize, conditions: &Conditions, _: &Intrinsics) -> f32 {
        conditions.distance.map_or(0.0, |distance| self.distance.at(distance))
            * self.texture.at(conditions.texture)
            * self.illumination.at(conditions.illumination)
    }
}

/// Eq. 2, made to fit any object and camera.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectCurves {
    /// Its distances are those at which an object looks as large as one of 0.2 m does at a focal length of 600 pixels.
    pub curves: Curves,
    /// For each object, its diameter, and the likelihood under the best conditions.
    pub objects: Vec<(f32, f32)>,
}

impl EvidenceModel for ObjectCurves {
    fn likelihood(&self, object: usize, conditions: &Conditions, camera: &Intrinsics) -> f32 {
        let Some(&(diameter, best)) = self.objects.get(object) else { return 0.0 };
        let distance = conditions.distance.map(|metres| metres * 0.2 * 600.0 / (diameter * camera.focal[0]));
        best * self.curves.likelihood(object, &Conditions { distance, ..*conditions }, camera)
    }
}
