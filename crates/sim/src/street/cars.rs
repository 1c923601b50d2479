//! Rows of parked cars.

use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{Isometry3, Vector3};
use rand::{Rng, RngExt};

use super::{Side, Street, centred};
use crate::Kind;
use crate::part::{Material, Part};
use crate::shape::Shape;

pub(super) fn place(street: &mut Street, side: &Side, rng: &mut impl Rng) {
    let mut x = rng.random_range(0.0..6.0);
    let mut tight: bool = rng.random();
    while x < street.length {
        let angles: &[f64] = if side.wide { &[0.0, 1.0, FRAC_PI_2, FRAC_PI_2] } else { &[0.0] };
        let row_angle = angles[rng.random_range(0..angles.len())];
        for _ in 0..rng.random_range(2..=4) {
            let car = Car::random(rng);
            let reversed = if rng.random_bool(0.3) { PI } else { 0.0 };
            let heading = row_angle + reversed + rng.random_range(-0.05..0.05);
            let (sin, cos) = (heading.sin().abs(), heading.cos().abs());
            let along = car.length * cos + car.width * sin;
            let across = car.length * sin + car.width * cos;
            if x + along > street.length {
                return;
            }
            let from_kerb = across / 2.0 + rng.random_range(0.1..0.35);
            let foot = side.on_road(x + along / 2.0, side.kerb - from_kerb);
            street.add_object(Kind::Car, foot, heading, car.parts(rng));
            x += along + rng.random_range(if tight { 0.4..0.7 } else { 1.0..3.0 });
        }
        tight = !tight;
        x += rng.random_range(4.0..14.0);
    }
}

/// A car's measures. It faces along x.
struct Car {
    length: f64,
    width: f64,
    height: f64,
    /// The length of the boot behind the cabin.
    boot: f64,
    bonnet: f64,
}

impl Car {
    fn random(rng: &mut impl Rng) -> Self {
        let (length, width, height, boot, bonnet) = match rng.random_range(0..10) {
            0..3 => (3.8, 1.68, 1.47, 0.1, 0.85), // hatchback
            3..7 => (4.6, 1.8, 1.44, 0.7, 1.15),  // saloon
            7..9 => (4.6, 1.88, 1.7, 0.1, 1.1),   // off-roader
            _ => (5.0, 1.95, 2.05, 0.05, 0.7),    // van
        };
        let mut vary = |size: f64| size * rng.random_range(0.95..1.05);
        Self { length: vary(length), width: vary(width), height: vary(height), boot, bonnet }
    }

    fn parts(&self, rng: &mut impl Rng) -> Vec<Part> {
        let paint = Material { reflectance: rng.random_range(0.08..0.55), ..Material::PAINT };
        let (clearance, waist) = (rng.random_range(0.15..0.24), 0.6 * self.height);
        let [rear, front] = centred(self.length);
        let outline = [[rear, front], centred(self.width)];
        let sill = [[rear + 0.15, front - 0.15], centred(self.width - 0.1)];
        let shoulder = [[rear + 0.05, front - 0.2], centred(self.width - 0.08)];
        let cabin = [[rear + self.boot, front - self.bonnet], centred(self.width - 0.12)];
        let roof = [[cabin[0][0] + 0.4, cabin[0][1] - 0.7], centred(self.width - 0.5)];
        let eaves = self.height - 0.04;
        let layer = |bottom, top, z, material| Part::new(Shape::Tapered { bottom, top, z }, material);
        let mut parts = vec![
            layer(sill, outline, [clearance, 0.5], paint),
            layer(outline, shoulder, [0.5, waist], paint),
            layer(cabin, roof, [waist, eaves], Material::CAR_GLASS),
            layer(roof, roof, [eaves, self.height], paint),
        ];

        let radius = rng.random_range(0.29..0.35);
        let wheel = Part::new(Shape::Cylinder { radius, z: centred(0.22) }, Material::TYRE);
        for x in [rear + 0.8, front - 0.85] {
            for y in centred(self.width - 0.22) {
                let hub = Isometry3::new(Vector3::new(x, y, radius), Vector3::x() * FRAC_PI_2);
                parts.push(wheel.clone().moved(&hub));
            }
        }
        parts
    }
}
