//! The ground on terrains whose every height is known.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use scanlore_geometry::{Ground, LowestSurface, Point, Terrain};

/// 40 m by 40 m, at about 25 points a square metre, with 1 cm of noise.
fn land(level: impl Fn(f32, f32) -> f32) -> Vec<Point> {
    let rng = &mut Pcg64::seed_from_u64(1);
    let point = |_| {
        let (x, y) = (rng.random_range(-20.0..20.0), rng.random_range(-20.0..20.0));
        Point::new(x, y, level(x, y) + rng.random_range(-0.01..0.01))
    };
    (0..40_000).map(point).collect()
}

fn find(points: &[Point]) -> Terrain {
    LowestSurface::default().find(points).expect("finite points")
}

fn share(flags: &[bool]) -> f32 {
    flags.iter().filter(|&&flag| flag).count() as f32 / flags.len() as f32
}

#[test]
fn slopes_hills_kerbs_and_ditches_are_ground() {
    type Level = fn(f32, f32) -> f32;
    let terrains: [(&str, Level); 6] = [
        ("level", |_, _| 100.0),
        ("40 degrees", |x, y| 0.67 * x - 0.5 * y),
        ("hills", |x, y| 3.0 * (x / 8.0).sin() * (y / 11.0).cos()),
        ("kerb", |x, y| if x + 0.3 * y > 2.0 { 0.12 } else { 0.0 }),
        ("ditch", |x, _| -0.6 * (-(x / 1.2).powi(2)).exp()),
        ("bank", |x, _| 2.0 * (x / 4.0).tanh()),
    ];
    for (name, level) in terrains {
        let found = share(&find(&land(level)).is_ground);
        assert!(found > 0.98, "{name}: {found}");
    }
}

#[test]
fn a_wide_roof_on_a_slope_is_not_ground() {
    let is_roof = |x: f32, y: f32| x.abs() < 10.0 && y.abs() < 10.0;
    let points = land(|x, y| if is_roof(x, y) { 8.0 } else { 0.15 * x });
    let terrain = find(&points);
    for (index, point) in points.iter().enumerate().filter(|(_, point)| is_roof(point.x, point.y)) {
        assert!(!terrain.is_ground[index]);
        assert!((terrain.heights[index] - (8.0 - 0.15 * point.x)).abs() < 1.0, "{point}: {}", terrain.heights[index]);
    }
}

#[test]
fn reflections_below_the_road_do_not_pull_it_down() {
    let mut points = land(|_, _| 0.0);
    points.extend((0..20).map(|step| Point::new(0.1 * step as f32, 0.0, -3.0)));
    assert!(share(&find(&points).is_ground[..40_000]) > 0.999);
}

#[test]
fn a_post_keeps_its_foot() {
    let mut points = land(|x, _| 0.1 * x);
    points.extend((1..30).map(|step| Point::new(5.0, 5.0, 0.5 + 0.1 * step as f32)));
    assert_eq!(share(&find(&points).is_ground[40_000..]), 0.0);
    let footless = LowestSurface { foot_radius: 0.0, ..Default::default() }.find(&points).unwrap();
    assert!(footless.is_ground[40_000]);
}

#[test]
fn a_wall_a_line_and_a_few_points_have_no_ground() {
    let wall = (0..2500).map(|i| Point::new((i % 50) as f32 * 0.2, 0.0, (i / 50) as f32 * 0.1 + 7.0)).collect();
    let line = (0..100).map(|i| Point::new(i as f32, i as f32, 7.0)).collect();
    for points in [wall, line, vec![Point::new(1.0, 2.0, 7.0); 3], Vec::new()] {
        let terrain = find(&points);
        assert!(!terrain.is_ground.contains(&true));
        assert!(points.iter().zip(terrain.heights).all(|(point, height)| height == point.z - 7.0));
    }
}

#[test]
fn bad_points_and_settings_are_refused() {
    assert!(LowestSurface::default().find(&[Point::new(0.0, f32::NAN, 0.0)]).is_err());
    assert!(LowestSurface { thickness: f32::NAN, foot_radius: 0.1 }.find(&[]).is_err());
}
