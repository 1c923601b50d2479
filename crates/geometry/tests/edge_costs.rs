//! The paper's costs on shapes with known answers.

use approx::assert_abs_diff_eq;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use scanlore_geometry::{BlendedCost, CostTerms, EdgeCost, Point, SmoothCost, Surface, Vector};

fn edges(surface: &Surface) -> impl Iterator<Item = (usize, usize)> + '_ {
    (0..surface.len()).flat_map(|i| surface.neighbours().around(i).iter().map(move |&j| (i, j as usize)))
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.collect();
    values.iter().sum::<f32>() / values.len() as f32
}

/// An evenly sampled cap of the unit sphere, seen from above: a dome for 1, a bowl for -1.
fn cap(side: f32) -> Surface {
    let point = |index: u16| {
        let (height, angle) = (1.0 - f32::from(index) / 1000.0, f32::from(index) * 2.399_963);
        let radius = (1.0 - height * height).sqrt();
        Point::new(radius * angle.cos(), radius * angle.sin(), side * height)
    };
    Surface::new((0..500).map(point).collect(), 16, Some(Point::new(0.0, 0.0, 20.0))).expect("finite points")
}

/// A level lattice that runs into a random volume at x = 3.
fn floor_and_foliage() -> Surface {
    let mut rng = Pcg64::seed_from_u64(4);
    let floor = (0..900u16).map(|index| Point::new(f32::from(index % 30) * 0.1, f32::from(index / 30) * 0.1, 0.0));
    let foliage = (0..4000).map(|_| {
        Point::new(3.0, 0.0, -0.5) + Vector::from(rng.random::<[f32; 3]>()).component_mul(&Vector::new(1.0, 3.0, 1.0))
    });
    Surface::new(floor.chain(foliage).collect(), 16, None).expect("finite points")
}

#[test]
fn a_bowl_is_charged_for_concavity_and_a_dome_is_not() {
    let concavity = |surface: &Surface| mean(edges(surface).map(|(i, j)| CostTerms::between(surface, i, j).concavity));
    let bowl = cap(-1.0);
    assert!(concavity(&cap(1.0)) < 0.005);
    // A chord of the unit sphere rises from the tangent plane by the sine of half its length.
    assert_abs_diff_eq!(concavity(&bowl), bowl.mean_spacing() / 2.0, epsilon = 0.02);
}

#[test]
fn terms_follow_their_equations() {
    let surface = floor_and_foliage();
    for (i, j) in edges(&surface).step_by(37) {
        let (ni, nj) = (surface.normal(i), surface.normal(j));
        let along = (surface.points()[j] - surface.points()[i]).normalize();
        let spacing = |point: usize| {
            let distance = |&other: &u32| (surface.points()[other as usize] - surface.points()[point]).norm();
            mean(surface.neighbours().around(point).iter().map(distance))
        };
        let c1 = ni.dot(&along).max(nj.dot(&-along)).max(0.0);
        let c2 = (1.0 - ni.dot(&nj)).min(1.0);
        let c3 = ((spacing(i) - spacing(j)).abs() / surface.mean_spacing()).min(1.0);
        assert_abs_diff_eq!(SmoothCost.cost(&surface, i, j), (c1 + c2 + c3) / 3.0, epsilon = 1e-5);
    }
}

#[test]
fn costs_are_symmetric_and_in_range() {
    let surface = floor_and_foliage();
    for (i, j) in edges(&surface) {
        assert_eq!(BlendedCost.cost(&surface, i, j), BlendedCost.cost(&surface, j, i));
        assert!((0.0..=1.0).contains(&SmoothCost.cost(&surface, i, j)));
        assert!((0.0..=2.0).contains(&BlendedCost.cost(&surface, i, j)));
    }
}

#[test]
fn the_blend_charges_the_border_between_smooth_and_rough() {
    let surface = floor_and_foliage();
    let blend_where = |keep: fn(usize, usize) -> bool| {
        mean(edges(&surface).filter(|&(i, j)| keep(i, j)).map(|(i, j)| BlendedCost.cost(&surface, i, j)))
    };
    assert!(blend_where(|i, j| (i < 900) != (j < 900)) > 1.5 * blend_where(|i, j| i < 900 && j < 900));
}
