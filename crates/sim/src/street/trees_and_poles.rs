//! Trees, lamps and signs, which share one line along each side.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::{Isometry3, Vector3};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::{Side, Street, centred};
use crate::Kind;
use crate::part::{Material, Part};
use crate::shape::Shape;

#[derive(Clone, Copy)]
enum Group {
    Tree,
    TouchingTrees,
    LampInTree,
    Lamp,
    Sign,
}

/// An object of a group, `x` metres from the group's start.
struct Member {
    kind: Kind,
    x: f64,
    parts: Vec<Part>,
}

pub(super) fn place(street: &mut Street, side: &Side, rng: &mut impl Rng) {
    // Dealt like cards, so that even a short street has the hard cases.
    let mut deck = [Group::Tree, Group::TouchingTrees, Group::LampInTree, Group::Lamp, Group::Sign];
    let mut start = rng.random_range(0.0..4.0);
    loop {
        deck.shuffle(rng);
        for group in deck {
            let (members, length) = group.members(rng);
            if start + length > street.length {
                return;
            }
            for Member { kind, x, parts } in members {
                let foot = side.off_road(start + x, side.tree_line + rng.random_range(-0.1..0.1));
                street.add_object(kind, foot, side.heading(), parts);
            }
            start += length + rng.random_range(2.0..7.0);
        }
    }
}

impl Group {
    /// The objects, and the length of street that they take.
    fn members(self, rng: &mut impl Rng) -> (Vec<Member>, f64) {
        match self {
            Self::Tree => {
                let radius = rng.random_range(1.2..3.2);
                (vec![tree(radius, Crown::random(radius, rng), rng)], 2.0 * radius)
            }
            Self::TouchingTrees => {
                let radius = rng.random_range(1.8..2.8);
                let mut crown = Crown::random(radius, rng);
                let mut x = radius;
                let mut row = vec![tree(x, crown, rng)];
                // The crowns share a centre height, so that they meet where they are widest.
                for _ in 0..rng.random_range(1..=2) {
                    let next = radius * rng.random_range(0.8..1.15);
                    x += (crown.radius + next) * rng.random_range(0.8..0.95);
                    crown.radius = next;
                    row.push(tree(x, crown, rng));
                }
                (row, x + crown.radius)
            }
            Self::LampInTree => {
                let radius = rng.random_range(2.3..3.2);
                let crown = Crown::random(radius, rng);
                let offset = rng.random_range(1.45..0.75 * radius);
                let x = if rng.random() { radius + offset } else { radius - offset };
                let height = crown.centre + rng.random_range(0.5..2.5);
                (vec![tree(radius, crown, rng), lamp(x, height, rng)], 2.0 * radius)
            }
            Self::Lamp => (vec![lamp(0.2, rng.random_range(5.0..8.5), rng)], 0.4),
            Self::Sign => (vec![sign(0.2, rng)], 0.4),
        }
    }
}

#[derive(Clone, Copy)]
struct Crown {
    radius: f64,
    half_height: f64,
    centre: f64,
}

impl Crown {
    fn random(radius: f64, rng: &mut impl Rng) -> Self {
        let half_height = radius * rng.random_range(0.8..1.3);
        // The lowest leaves clear vans and heads.
        Self { radius, half_height, centre: half_height + rng.random_range(2.2..3.2) }
    }
}

fn tree(x: f64, crown: Crown, rng: &mut impl Rng) -> Member {
    let leaves = Material::foliage(rng.random_range(0.8..1.8));
    let radii = Vector3::new(crown.radius, crown.radius, crown.half_height);
    let girth = crown.radius * rng.random_range(0.06..0.09);
    let mut parts = vec![
        Part::new(Shape::Cylinder { radius: girth, z: [0.0, crown.centre] }, Material::BARK),
        Part::new(Shape::Ellipsoid { radii }, leaves).shifted(0.0, 0.0, crown.centre),
    ];
    // Lobes make the outline uneven, without making the crown wider or lower.
    for _ in 0..5 {
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        let z = crown.centre + crown.half_height * rng.random_range(-0.55..0.7);
        let lobe = Part::new(Shape::Ellipsoid { radii: radii * 0.45 }, leaves);
        parts.push(lobe.shifted(0.55 * crown.radius * cos, 0.55 * crown.radius * sin, z));
    }
    Member { kind: Kind::Tree, x, parts }
}

fn lamp(x: f64, height: f64, rng: &mut impl Rng) -> Member {
    let (radius, reach) = (rng.random_range(0.06..0.1), rng.random_range(1.0..2.0));
    let steel = |shape| Part::new(shape, Material::STEEL);
    let towards_road = Isometry3::new(Vector3::z() * height, Vector3::x() * FRAC_PI_2);
    let parts = vec![
        steel(Shape::Cylinder { radius, z: [0.0, height] }),
        steel(Shape::Cylinder { radius: 0.04, z: [0.0, reach] }).moved(&towards_road),
        steel(Shape::block(centred(0.28), centred(0.6), centred(0.14))).shifted(0.0, -reach, height),
    ];
    Member { kind: Kind::Pole, x, parts }
}

fn sign(x: f64, rng: &mut impl Rng) -> Member {
    let (height, size) = (rng.random_range(2.6..3.3), rng.random_range(0.5..0.8));
    let post = Shape::Cylinder { radius: 0.04, z: [0.0, height] };
    let plate = Shape::block([0.04, 0.06], centred(size), [height - size, height]);
    let parts = vec![Part::new(post, Material::STEEL), Part::new(plate, Material::SIGN)];
    Member { kind: Kind::Pole, x, parts }
}
