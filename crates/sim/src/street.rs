//! A seeded street.
//!
//! It is laid out in a level frame, whose road is z = 0, and sheared onto its slope by adding
//! `slope * x` to z. Walls, trunks and posts so stay upright, and everything keeps its footing.

mod buildings;
mod cars;
mod ground;
mod people;
mod trees_and_poles;

use nalgebra::{Isometry3, Vector3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::ground::Side;
use crate::part::Part;
use crate::{Kind, Object, Truth};

/// What to generate. A value out of range is clamped, and NaN counts as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StreetSettings {
    /// Decides the objects, their places and the scanner's noise.
    pub seed: u64,
    /// Length of the built-up stretch in metres, up to 10 km. Bare ground runs on past each end.
    pub length: f32,
    /// Rise per metre along x, from -1 to 1.
    pub slope: f32,
}

impl Default for StreetSettings {
    fn default() -> Self {
        Self { seed: 0, length: 80.0, slope: 0.05 }
    }
}

/// A sloping road with parked cars, buildings, hedges, trees, poles and people on both sides.
///
/// Objects are apart, except that some crowns touch, some lamps stand in a crown (at least 1 m
/// from its trunk), and some hedges touch a wall.
#[derive(Clone, Debug)]
pub struct Street {
    pub(crate) seed: u64,
    pub(crate) length: f64,
    pub(crate) slope: f64,
    /// In the level frame.
    pub(crate) parts: Vec<(Part, Truth)>,
    objects: Vec<Object>,
}

impl Street {
    /// Lays out the street that belongs to these settings.
    pub fn generate(settings: &StreetSettings) -> Self {
        let clamp = |v: f32, low, high| if v.is_nan() { 0.0 } else { v.clamp(low, high).into() };
        let mut street = Self {
            seed: settings.seed,
            length: clamp(settings.length, 0.0, 10_000.0),
            slope: clamp(settings.slope, -1.0, 1.0),
            parts: Vec::new(),
            objects: Vec::new(),
        };
        let rng = &mut Pcg64Mcg::seed_from_u64(settings.seed);
        for side in &Side::pair(rng.random()) {
            ground::lay(&mut street, side, rng);
            buildings::place(&mut street, side, rng);
            cars::place(&mut street, side, rng);
            trees_and_poles::place(&mut street, side, rng);
            people::place(&mut street, side, rng);
        }
        street
    }

    /// Every object in order of instance, whether or not a scan sees it.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// Adds an object whose parts are given about its foot, which is in the level frame.
    fn add_object(&mut self, kind: Kind, foot: [f64; 3], heading: f64, parts: Vec<Part>) {
        let instance = self.objects.len() as u32 + 1;
        let [x, y, z] = foot;
        self.objects.push(Object { kind, instance, foot: [x, y, z + self.slope * x] });
        let level_from_object = Isometry3::new(foot.into(), Vector3::z() * heading);
        for part in parts {
            self.add_part(kind, instance, part.moved(&level_from_object));
        }
    }

    fn add_part(&mut self, kind: Kind, instance: u32, part: Part) {
        let truth = Truth { kind, instance, semantic_kitti: part.material.semantic_kitti };
        self.parts.push((part, truth));
    }
}

/// The interval of this size about 0.
fn centred(size: f64) -> [f64; 2] {
    [-size / 2.0, size / 2.0]
}
