//! Buildings, with hedges against their walls and in the gaps between them.

use rand::{Rng, RngExt};

use super::{Side, Street, centred};
use crate::Kind;
use crate::part::{Material, Part};
use crate::shape::Shape;

const DEPTH: f64 = 8.0;
const WINDOW_RECESS: f64 = 0.2;

pub(super) fn place(street: &mut Street, side: &Side, rng: &mut impl Rng) {
    let mut x = rng.random_range(0.0..3.0);
    let mut hedged: bool = rng.random();
    while x + 6.0 < street.length {
        let width = rng.random_range(9.0..20.0_f64).min(street.length - x);
        let wall = side.building_line + rng.random_range(0.0..1.5);
        let foot = side.off_road(x + width / 2.0, wall + DEPTH / 2.0);
        street.add_object(Kind::Facade, foot, side.heading(), building(width, rng));
        if hedged {
            let length = width * rng.random_range(0.3..0.7);
            let start = x + rng.random_range(0.0..width - length);
            add_hedge(street, side, [start, start + length], wall, rng);
        }
        hedged = !hedged || rng.random_bool(0.2);

        x += width;
        let gap = rng.random_range(2.0..9.0);
        if gap > 5.0 && x + gap < street.length {
            add_hedge(street, side, [x + 1.0, x + gap - 1.0], side.building_line + 0.5, rng);
        }
        x += gap;
    }
}

/// A core that shows as glass through a lattice of piers and bands on the side of the road.
fn building(width: f64, rng: &mut impl Rng) -> Vec<Part> {
    let storeys = rng.random_range(1..=5);
    let storey = rng.random_range(2.8..3.4);
    let height = f64::from(storeys) * storey + 0.9;
    let wall = Material { reflectance: rng.random_range(0.2..0.5), ..Material::WALL };
    let [left, right] = centred(width);
    let [front, back] = centred(DEPTH);
    let glass = front + WINDOW_RECESS;
    let block = |x, y, z, material| Part::new(Shape::block(x, y, z), material);

    let mut parts = vec![
        block([left, right], [glass + 0.01, back], [0.0, height], wall),
        block([left, right], [glass, glass + 0.01], [0.0, height], Material::WINDOW),
    ];
    for floor in 0..=storeys {
        let z = f64::from(floor) * storey;
        parts.push(block([left, right], [front, glass], [(z - 0.6).max(0.0), z + 0.9], wall));
    }
    let bays = (width / rng.random_range(2.4..3.4)).round();
    for pier in 0..=bays as u32 {
        let x = left + f64::from(pier) * width / bays;
        let x = [(x - 0.7).max(left), (x + 0.7).min(right)];
        parts.push(block(x, [front, glass], [0.0, height], wall));
    }
    parts
}

/// Adds a hedge whose back is `back` metres from the middle of the lane.
fn add_hedge(street: &mut Street, side: &Side, x: [f64; 2], back: f64, rng: &mut impl Rng) {
    let (length, depth) = (x[1] - x[0], rng.random_range(0.7..1.1));
    let shape = Shape::Tapered {
        bottom: [centred(length), centred(depth)],
        top: [centred(length - 0.3), [0.15 - depth / 2.0, depth / 2.0]],
        z: [0.0, rng.random_range(0.9..1.9)],
    };
    let leaves = Part::new(shape, Material::foliage(rng.random_range(0.08..0.16)));
    let foot = side.off_road(x[0] + length / 2.0, back - depth / 2.0);
    street.add_object(Kind::Hedge, foot, side.heading(), vec![leaves]);
}
