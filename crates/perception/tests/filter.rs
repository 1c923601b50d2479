//! The particle filter and symmetries, against known answers.

use std::f32::consts::PI;

use approx::assert_abs_diff_eq;
use nalgebra::UnitQuaternion;
use scanlore_camera::{Point, Pose, Vector};
use scanlore_perception::*;

const CENTRE: Point = Point::new(0.3, -0.2, 0.1);

/// Noise of one size, and no speed.
struct Diffusion(Covariance);

impl MotionModel for Diffusion {
    fn moves(&self, _: &Step) -> Vec<Move> {
        vec![Move { weight: 1.0, drift: Twist::zeros(), covariance: self.0 }]
    }
}

fn target(turns: &[Vector], spin: Spin) -> Target {
    let turns = turns.iter().map(|turn| UnitQuaternion::new(*turn)).collect();
    Target { centre: CENTRE, diameter: 0.1, symmetry: Symmetry { centre: CENTRE, turns, spin } }
}

fn start() -> Pose {
    Pose::new(Vector::new(0.1, 0.2, 1.0), Vector::new(2.0, -1.0, 0.7))
}

fn seen(pose: Pose, weight: f32) -> Interpretation {
    Interpretation { pose, covariance: spread(0.004, 0.04), weight }
}

fn shifted(x: f32) -> Pose {
    Pose::translation(x, 0.0, 0.0) * start()
}

fn turned(turn: Vector) -> Pose {
    start() * Pose::rotation_wrt_point(UnitQuaternion::new(turn), CENTRE)
}

fn started(target: Target, count: usize) -> ParticleFilter {
    let mut filter = ParticleFilter::new(target, count, 1);
    filter.update(&[seen(start(), 1.0)]);
    filter
}

#[test]
fn a_twist_and_its_difference_undo_each_other() {
    let twist = Twist::new(0.1, -0.2, 0.3, 1.5, -2.0, 0.5);
    let moved = nudged(&start(), &CENTRE, &twist);
    assert_abs_diff_eq!(difference(&moved, &start(), &CENTRE), twist, epsilon = 1e-4);
    assert_abs_diff_eq!(moved * CENTRE - start() * CENTRE, twist.xyz(), epsilon = 1e-5);
}

#[test]
fn separation_is_modulo_symmetry() {
    let vase = target(&[Vector::x() * PI], Spin::About(Vector::z()));
    for turn in [Vector::z() * 2.2, Vector::new(0.6, 0.8, 0.0) * PI] {
        assert!(vase.separation(&turned(turn), &start()) < 2e-3);
        assert!(target(&[], Spin::None).separation(&turned(turn), &start()) > 0.8);
    }
    assert_abs_diff_eq!(vase.separation(&turned(Vector::y() * 0.5), &start()), 0.25f32.sin(), epsilon = 1e-3);
    assert!(target(&[], Spin::Any).separation(&turned(Vector::y()), &start()) < 2e-3);
}

#[test]
fn with_one_mode_it_is_a_kalman_filter() {
    // A quarter of a measurement's variance, 2² mm², is fresh in each frame. The prediction adds as much again.
    let mut filter = started(target(&[], Spin::None), 20_000);
    filter.predict(&Diffusion(spread(0.002, 0.02)), 0.03, None);
    filter.update(&[seen(shifted(0.003), 1.0)]);
    let [mode] = filter.modes() else { panic!("{:?}", filter.modes()) };
    assert_abs_diff_eq!(difference(&mode.pose, &start(), &CENTRE).x, 0.003 * 2.0 / 3.0, epsilon = 1e-4);
    assert_abs_diff_eq!(mode.covariance[(1, 1)] * 1e6, 4.0 * 2.0 / 3.0 + 12.0, epsilon = 0.2);
    assert_eq!(filter.particles().len(), 20_000);
}

#[test]
fn interpretations_weigh_by_their_mahalanobis_distance() {
    let mut filter = started(target(&[], Spin::None), 20_000);
    filter.predict(&Diffusion(spread(0.1, 0.02)), 0.03, None);
    filter.update(&[seen(shifted(0.1), 3.0), seen(shifted(0.0), 1.0)]);
    // Each also has 3% of the better one's support, as a new arrival.
    let weights = [3.0 * ((-0.5f32).exp() + 0.03), 1.03];
    assert_abs_diff_eq!(filter.modes()[0].weight, weights[0] / (weights[0] + weights[1]), epsilon = 0.01);
    let there = filter.particles().iter().filter(|at| difference(at, &start(), &CENTRE).x > 0.05).count();
    assert_abs_diff_eq!(there as f32 / 20_000.0, filter.modes()[0].weight, epsilon = 0.01);
}

#[test]
fn cues_that_agree_make_one_mode_and_evidence_settles_two() {
    let mut filter = ParticleFilter::new(target(&[], Spin::None), 500, 1);
    filter.update(&[seen(shifted(0.0), 1.0), seen(shifted(0.002), 1.0), seen(shifted(0.2), 3.0)]);
    assert_abs_diff_eq!(
        filter.modes().iter().map(|mode| mode.weight).collect::<Vec<_>>()[..],
        [0.6, 0.4],
        epsilon = 1e-4
    );
    for _ in 0..4 {
        filter.predict(&StillOrMoving::default(), 0.03, None);
        filter.update(&[seen(shifted(0.0), 4.0), seen(shifted(0.2), 1.0)]);
    }
    assert!(filter.modes()[0].weight > 0.9 && difference(&filter.modes()[0].pose, &start(), &CENTRE).norm() < 0.01);
}

#[test]
fn odometry_carries_an_unseen_object_and_its_uncertainty_grows() {
    let mut filter = started(target(&[], Spin::None), 100);
    let motion = Pose::new(Vector::new(0.05, 0.0, -0.02), Vector::new(0.1, 0.4, -0.2));
    for _ in 0..3 {
        let before = filter.modes()[0].covariance.trace();
        filter.predict(&StillOrMoving::default(), 0.03, Some(&motion));
        filter.update(&[]);
        assert!(filter.modes()[0].covariance.trace() > before);
    }
    assert_abs_diff_eq!(filter.modes()[0].pose, motion * motion * motion * start(), epsilon = 1e-4);
}

#[test]
fn without_odometry_it_learns_the_speed() {
    let mut filter = started(target(&[], Spin::None), 200);
    for frame in 1..6 {
        filter.predict(&StillOrMoving::default(), 0.03, None);
        filter.update(&[seen(shifted(0.02 * frame as f32), 1.0)]);
    }
    filter.predict(&StillOrMoving::default(), 0.03, None);
    assert!(
        filter.guesses(0).iter().any(|guess| difference(&guess.pose, &shifted(0.12), &CENTRE).xyz().norm() < 0.003)
    );
}

#[test]
fn a_pose_never_flips_between_equivalents() {
    let mut filter = started(target(&[Vector::x() * PI], Spin::About(Vector::z())), 100);
    for turn in [Vector::x() * PI, Vector::z(), Vector::y() * PI, Vector::z() * -3.0] {
        filter.predict(&StillOrMoving::default(), 0.03, None);
        filter.update(&[seen(turned(turn), 1.0)]);
        assert!(filter.modes()[0].pose.rotation.angle_to(&start().rotation) < 0.02);
    }
}

#[test]
fn it_recovers_from_a_jump_and_ignores_what_is_not_finite() {
    let mut filter = started(target(&[], Spin::None), 100);
    filter.predict(&StillOrMoving::default(), 0.03, None);
    filter.update(&[seen(shifted(f32::NAN), 1.0), seen(shifted(0.8), 1.0)]);
    assert_abs_diff_eq!(filter.modes()[0].pose, shifted(0.8), epsilon = 1e-4);
}
