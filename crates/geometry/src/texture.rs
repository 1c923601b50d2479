//! What the surface around a point is like.

use std::ops::{Add, Div};

use crate::{PlanSpread, Plane, Point};

/// Spreads below this, in metres, are sensor noise.
const NOISE_FLOOR: f32 = 0.005;

/// The local character of a surface. Textures can be averaged, and do not change with a turn about z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Texture {
    /// The vertical part of the normal: 0 on a wall, 1 on a floor.
    pub levelness: f32,
    /// The least over the middle deviation: 0 on a plane, near 1 in foliage.
    pub scatter: f32,
    /// The logarithm of how thick the surface looks from above, in metres. A wall is thin from
    /// there even where its points lie on rings far apart.
    pub log_thickness: f32,
    /// [`Surface::intensity`](crate::Surface::intensity), or 0 without it.
    pub intensity: f32,
}

impl Texture {
    pub(crate) fn new(plane: &Plane, neighbours: impl Iterator<Item = Point>, intensity: f32) -> Self {
        let [_, middle, least] = plane.variances.map(f32::sqrt);
        let [_, across] = neighbours.map(|point| point.coords.xy()).collect::<PlanSpread>().deviations();
        Self {
            levelness: plane.normal.z.abs(),
            scatter: least / (middle + 1e-3),
            log_thickness: (across + NOISE_FLOOR).ln(),
            intensity,
        }
    }
}

impl Add for Texture {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            levelness: self.levelness + other.levelness,
            scatter: self.scatter + other.scatter,
            log_thickness: self.log_thickness + other.log_thickness,
            intensity: self.intensity + other.intensity,
        }
    }
}

impl Div<f32> for Texture {
    type Output = Self;

    #[inline]
    fn div(self, count: f32) -> Self {
        Self {
            levelness: self.levelness / count,
            scatter: self.scatter / count,
            log_thickness: self.log_thickness / count,
            intensity: self.intensity / count,
        }
    }
}
