//! The depth cue and the checker, on rendered tables.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::sync::Arc;

use scanlore_camera::{Capture, Image, Intrinsics, Mesh, Point, Pose, Pyramid, Vector};
use scanlore_object::{Checker, DepthCue, Model};
use scanlore_perception::{
    Effort, Engine, FrameReport, Interpretation, State, Twist, Verifier, Wanted, difference, nudged,
};
use scanlore_sim::rgbd::{Degradation, Seen, Sensor, Tabletop, things};

fn models(meshes: &[&Mesh]) -> Arc<[Model]> {
    meshes.iter().map(|&mesh| Model::learn("thing", mesh.clone()).unwrap()).collect()
}

fn engine(meshes: &[&Mesh]) -> Engine {
    let models = models(meshes);
    let targets = models.iter().map(|model| model.target().clone()).collect();
    Engine::new(targets, vec![DepthCue::new(models.clone()).into_evidence()], Box::new(Checker::new(models)))
}

fn film(meshes: &[&Mesh], clutter: usize, seed: u64) -> Seen {
    let table = Tabletop::arrange(&meshes.iter().map(|&mesh| mesh.clone().into()).collect::<Vec<_>>(), clutter, seed);
    Sensor::default().capture(&table, &table.viewpoint(1.0, 1.0, 0.7), 0.0)
}

fn locate(engine: &Engine, capture: &Capture) -> FrameReport {
    engine.locate(&capture.frame(), &engine.everything()).unwrap()
}

/// For each instance that is found, its object and the true pose that it has, if any.
fn matches(engine: &Engine, seen: &Seen) -> Vec<(usize, Option<usize>)> {
    let report = locate(engine, &seen.capture);
    let truth =
        |object: usize, pose| seen.poses.iter().position(|truth| engine.targets[object].separation(pose, truth) < 0.06);
    let mut matches: Vec<_> =
        report.found().map(|(object, found)| (object, truth(object, &found.camera_from_object))).collect();
    matches.sort_unstable();
    matches
}

#[test]
fn plain_objects_are_found_in_clutter_and_absent_ones_are_not() {
    let far_origin = things::bracket(0.1).mapped(|vertex| vertex + Vector::new(2.0, -1.0, 0.5)).unwrap();
    let (bowl, mug) = (things::dyed(things::bowl(0.07), [40, 90, 190]), things::mug(0.09));
    let engine = engine(&[&far_origin, &bowl, &mug]);
    let mut mistakes = Vec::new();
    for seed in 0..3 {
        let mut seen = film(&[&far_origin, &bowl], 4, seed);
        for _ in ["whole", "with holes"] {
            let (right, wrong): (Vec<_>, Vec<_>) =
                matches(&engine, &seen).into_iter().partition(|found| found.1.is_some());
            assert_eq!(right, [(0, Some(0)), (1, Some(1))], "seed {seed}");
            mistakes.extend(wrong.iter().map(|&(object, _)| (seed, object)));
            Degradation::Holes.apply(&mut seen.capture, seed);
        }
    }
    // The bracket has no colours and is a box from behind, so one table's clutter passes for it.
    assert!(mistakes.iter().all(|&mistake| mistake == (2, 0)) && mistakes.len() <= 2, "{mistakes:?}");
}

#[test]
fn several_instances_are_found_without_any_colour_image() {
    let bracket = things::bracket(0.1);
    let mut seen = film(&[&bracket; 3], 0, 1);
    seen.capture.colour = None;
    assert_eq!(matches(&engine(&[&bracket]), &seen), [(0, Some(0)), (0, Some(1)), (0, Some(2))]);
}

#[test]
fn print_tells_equal_shapes_apart_and_turns_a_can() {
    let (carton, twin, can) =
        (things::carton([0.1, 0.05, 0.15], 1), things::carton([0.1, 0.05, 0.15], 2), things::can(0.04, 0.11, 3));
    assert_eq!(matches(&engine(&[&twin, &carton, &can]), &film(&[&carton, &can], 3, 4)), [(1, Some(0)), (2, Some(1))]);
}

#[test]
fn two_objects_never_claim_the_same_pixels() {
    let bracket = things::bracket(0.1);
    assert_eq!(matches(&engine(&[&bracket, &bracket]), &film(&[&bracket], 0, 2)).len(), 1);
}

#[test]
fn a_pose_is_refined_and_free_space_speaks_against_a_wrong_one() {
    let bracket = things::bracket(0.1);
    let (seen, models) = (film(&[&bracket], 3, 5), models(&[&bracket]));
    let (checker, view, target) =
        (Checker::new(models.clone()), Pyramid::new(&seen.capture.frame()).unwrap(), models[0].target());
    let rough = nudged(&seen.poses[0], &target.centre, &Twist::new(0.006, -0.005, 0.007, 0.1, -0.1, 0.1));
    let refined = checker.check(&view, 0, &[Interpretation::rough(rough, 0.1, 1.0)], Effort::Follow)[0];
    assert!(target.separation(&refined.pose, &seen.poses[0]) < 0.03 && refined.weight > 10.0);

    let [in_front, behind] = [-0.2, 0.2].map(|z| Pose::translation(0.0, 0.0, z) * seen.poses[0]);
    let floating = checker.agreement(&view, 0, &in_front);
    assert!(floating.surface.through > 0.95 && floating.log_odds() < -10.0);
    assert!(checker.exposure(&view, 0, &in_front) > 0.95 && checker.exposure(&view, 0, &behind) < 0.05);
}

#[test]
fn a_handle_fixes_a_mug_and_the_covariance_allows_for_a_hidden_one() {
    let mug = things::dyed(things::mug(0.09), [200, 45, 40]);
    let mut table = Tabletop::arrange(&[mug.clone().into()], 0, 0);
    table.objects[0].world_from_object = Pose::identity();
    let engine = engine(&[&mug]);
    let from = |azimuth| {
        let seen = Sensor::default().capture(&table, &table.viewpoint(azimuth, 0.3, 0.6), 0.0);
        let estimate = locate(&engine, &seen.capture).objects[0].instances[0];
        (estimate, difference(&seen.poses[0], &estimate.camera_from_object, &Point::origin()))
    };
    let (beside, error) = from(1.57);
    assert!(beside.state == State::Found && error.rows(3, 3).norm() < 0.15, "{error}");
    let (behind, error) = from(std::f32::consts::PI);
    assert!(error.dot(&behind.covariance.cholesky().unwrap().solve(&error)) < 12.6, "{error}");
}

#[test]
fn any_image_size_works_and_threads_change_nothing() {
    let bracket = things::bracket(0.1);
    let (engine, table) = (engine(&[&bracket]), Tabletop::arrange(&[bracket.into()], 2, 3));
    for (size, focal) in [([321, 243], 330.0), ([1280, 720], 1100.0)] {
        let sensor = Sensor { intrinsics: Intrinsics::centred(size, focal), window: 3, ..Sensor::default() };
        let seen = sensor.capture(&table, &table.viewpoint(0.0, 1.0, 0.6), 0.0);
        assert_eq!(matches(&engine, &seen), [(0, Some(0))], "{size:?}");
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| locate(&engine, &seen.capture))
        };
        assert_eq!(on(1), on(3));
    }
    for size in [[1, 1], [1, 500], [17, 2], [40, 30]] {
        let (intrinsics, depth) = (Intrinsics::centred(size, 100.0), Image::filled(size, 0.5));
        let capture = Capture::new(intrinsics, None, depth, 0.0);
        let report = engine.locate(&capture.frame(), &[Wanted { object: 0, instances: Some(1) }]).unwrap();
        assert_eq!(report.objects[0].state(), State::Searching);
    }
}
