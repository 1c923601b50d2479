//! What two oriented points have in common with any rigid copy of them.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use scanlore_camera::{Point, Pose, Vector};

/// The steps of a turn about the normal.
pub(super) const TURNS: usize = 32;
const DISTANCES: usize = 40;
const ELEVATIONS: usize = 9;
/// The steps of each component of the partner's normal.
const TILTS: usize = 5;
pub(super) const KEYS: usize = DISTANCES * ELEVATIONS * TILTS.pow(3);

/// A point with a frame whose z is its normal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub(super) point: Point,
    local_from_world: Matrix3<f32>,
}

/// A partner, as its anchor sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    /// Its distance, elevation and normal, none of which a turn about the anchor's normal changes.
    pub(super) key: usize,
    /// Its bearing about that normal, in [`TURNS`] steps.
    pub(super) turn: u16,
}

impl Anchor {
    pub(super) fn new(point: Point, normal: Vector) -> Self {
        let across = normal.cross(&if normal.x.abs() < 0.7 { Vector::x() } else { Vector::y() }).normalize();
        Self { point, local_from_world: Matrix3::from_columns(&[across, normal.cross(&across), normal]).transpose() }
    }

    /// Nothing if the partner is too near or far, or has no bearing.
    #[inline(always)]
    pub(super) fn pair(&self, point: &Point, normal: &Vector, spacing: f32, reach: f32) -> Option<Pair> {
        let offset = self.local_from_world * (point - self.point);
        let (level, distance) = (offset.xy().norm(), offset.norm());
        let ring = (distance / spacing) as u32 as usize;
        if !(level > spacing && distance < reach && ring < DISTANCES) {
            return None;
        }
        let (cosine, sine, normal) = (offset.x / level, offset.y / level, self.local_from_world * normal);
        let step = |value: f32, steps: usize| ((value * 0.499 + 0.5) * steps as f32) as u32 as usize;
        let tilts = [normal.x * cosine + normal.y * sine, normal.y * cosine - normal.x * sine, normal.z];
        let first = ring * ELEVATIONS + step(offset.z / distance, ELEVATIONS);
        let key = tilts.into_iter().fold(first, |key, tilt| key * TILTS + step(tilt, TILTS));
        Some(Pair { key, turn: (bearing(cosine, sine) * TURNS as f32) as u16 % TURNS as u16 })
    }

    /// The pose that lays a model's anchor on this one, turned by `steps` about the normal.
    pub(super) fn pose_of(&self, model: &Self, steps: f32) -> Pose {
        let turn = Rotation3::from_axis_angle(&Vector::z_axis(), steps * std::f32::consts::TAU / TURNS as f32);
        let matrix = self.local_from_world.transpose() * turn.matrix() * model.local_from_world;
        let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(matrix));
        Pose::from_parts((self.point - rotation * model.point).into(), rotation)
    }
}

/// The angle of a unit vector in whole turns, from 0 to 1, within half a degree.
#[inline(always)]
fn bearing(cosine: f32, sine: f32) -> f32 {
    // A series for the arcsine of sin(angle - 45°), which stays small within a quadrant.
    let off_diagonal = (sine.abs() - cosine.abs()) * std::f32::consts::FRAC_1_SQRT_2;
    let in_quadrant = 0.125 + off_diagonal * (0.157 + 0.0395 * off_diagonal * off_diagonal);
    0.5 - (0.25 + (0.25 - in_quadrant).copysign(cosine)).copysign(sine)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bearing_is_the_angle() {
        for degrees in 1..360 {
            let (sine, cosine) = (degrees as f32).to_radians().sin_cos();
            assert!((super::bearing(cosine, sine) * 360.0 - degrees as f32).abs() < 0.5, "{degrees}");
        }
    }
}
