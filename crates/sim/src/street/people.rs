//! People on the pavement.

use std::f64::consts::{PI, TAU};

use nalgebra::{Isometry3, Vector3};
use rand::{Rng, RngExt};

use super::{Side, Street};
use crate::Kind;
use crate::part::{Material, Part};
use crate::shape::Shape;

pub(super) fn place(street: &mut Street, side: &Side, rng: &mut impl Rng) {
    let mut x = rng.random_range(2.0..25.0);
    while x < street.length {
        let foot = side.off_road(x, side.footway + rng.random_range(-0.3..0.3));
        street.add_object(Kind::Person, foot, rng.random_range(0.0..TAU), person(rng));
        x += rng.random_range(3.0..40.0);
    }
}

/// Faces along x, with arms and legs swung by a stride.
fn person(rng: &mut impl Rng) -> Vec<Part> {
    let (height, stride) = (rng.random_range(1.55..1.9), rng.random_range(0.0..0.3));
    let cloth = Material { reflectance: rng.random_range(0.1..0.4), ..Material::CLOTH };
    let blob = |radii: [f64; 3], z| Part::new(Shape::Ellipsoid { radii: radii.into() }, cloth).shifted(0.0, 0.0, z);
    let limb = |radius, length, y, z, swing| {
        let hanging = Isometry3::new(Vector3::new(0.0, y, z), Vector3::y() * (PI + swing));
        Part::new(Shape::Cylinder { radius, z: [0.0, length] }, cloth).moved(&hanging)
    };
    let mut parts = vec![blob([0.1, 0.085, 0.13], height - 0.13), blob([0.14, 0.22, 0.22 * height], 0.66 * height)];
    for hand in [-1.0, 1.0] {
        parts.push(limb(0.075, 0.54 * height, hand * 0.09, 0.53 * height, hand * stride));
        parts.push(limb(0.05, 0.36 * height, hand * 0.21, 0.81 * height, -hand * stride));
    }
    parts
}
