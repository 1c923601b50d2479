//! The street's cross-section: road, kerb, pavement, verge and ditch.

use std::f64::consts::PI;

use nalgebra::{Isometry3, Vector3};
use rand::{Rng, RngExt};

use super::{Street, centred};
use crate::Kind;
use crate::part::{Material, Part};
use crate::shape::Shape;

const KERB_HEIGHT: f64 = 0.13;
/// How far the ground runs on past each end of the street.
const RUN_OUT: f64 = 12.0;
const HALF_WIDTH: f64 = 30.0;
const UNDERSIDE: f64 = -1.0;

/// One side of the street. Each kind of object keeps to its own strip, so that none intersect.
pub(super) struct Side {
    /// The sign of y.
    sign: f64,
    /// A wide side has parking bays, and a verge with a ditch.
    pub wide: bool,
    /// Distances from the middle of the lane.
    pub kerb: f64,
    pub tree_line: f64,
    pub footway: f64,
    pub building_line: f64,
}

impl Side {
    pub(super) fn pair(wide_on_left: bool) -> [Self; 2] {
        let s = if wide_on_left { 1.0 } else { -1.0 };
        [
            Self { sign: -s, wide: false, kerb: 5.0, tree_line: 6.0, footway: 8.0, building_line: 10.0 },
            Self { sign: s, wide: true, kerb: 7.5, tree_line: 10.8, footway: 8.6, building_line: 16.5 },
        ]
    }

    /// The point on the road at this distance from the middle of the lane.
    pub(super) fn on_road(&self, x: f64, distance: f64) -> [f64; 3] {
        [x, self.sign * distance, 0.0]
    }

    /// The point on the pavement or the grass at this distance from the middle of the lane.
    pub(super) fn off_road(&self, x: f64, distance: f64) -> [f64; 3] {
        [x, self.sign * distance, KERB_HEIGHT]
    }

    /// The heading that turns an object's y axis away from the road.
    pub(super) fn heading(&self) -> f64 {
        if self.sign > 0.0 { 0.0 } else { PI }
    }
}

pub(super) fn lay(street: &mut Street, side: &Side, rng: &mut impl Rng) {
    let x = centred(street.length + 2.0 * RUN_OUT);
    let strip = |y, top, material| Part::new(Shape::block(x, y, [UNDERSIDE, top]), material);
    let grass_from = if side.wide { side.tree_line - 0.8 } else { side.building_line + 1.5 };
    let mut parts = vec![
        strip([0.0, side.kerb], 0.0, Material::ASPHALT),
        strip([side.kerb, grass_from], KERB_HEIGHT, Material::PAVING),
    ];
    if side.wide {
        let (near, far) = (side.tree_line + 0.8, side.tree_line + 3.6);
        let z = [KERB_HEIGHT - rng.random_range(0.3..0.55), KERB_HEIGHT];
        let bank = |bottom, top| Part::new(Shape::Tapered { bottom: [x, bottom], top: [x, top], z }, Material::GRASS);
        parts.extend([
            bank([grass_from, near + 1.2], [grass_from, near]),
            strip([near, far], z[0], Material::GRASS),
            bank([far - 1.2, HALF_WIDTH], [far, HALF_WIDTH]),
        ]);
    } else {
        parts.push(strip([grass_from, HALF_WIDTH], KERB_HEIGHT, Material::GRASS));
    }
    let middle = Vector3::x() * street.length / 2.0;
    let level_from_side = Isometry3::new(middle, Vector3::z() * side.heading());
    for part in parts {
        street.add_part(Kind::Ground, 0, part.moved(&level_from_side));
    }
}
