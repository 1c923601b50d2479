//! Each image cue on its own, on rendered tables.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::sync::Arc;

use opencv::core::Mat;
use opencv::prelude::*;
use scanlore_camera::{Capture, Image, Intrinsics, Mesh, Pyramid, Window};
use scanlore_object::{Checker, Model};
use scanlore_perception::{Conditions, Engine, Evidence, EvidenceModel, Wanted, canny};
use scanlore_sim::rgbd::{Seen, Sensor, Tabletop, things};
use scanlore_vision::{ColourCue, LineCue, SiftCue};

type Build = fn(Arc<[Model]>) -> Evidence;

const SIFT: Build = |models| SiftCue::new(models).unwrap().into_evidence();
const LINES: Build = |models| LineCue::new(models).unwrap().into_evidence();
const COLOUR: Build = |models| ColourCue::new(models).unwrap().into_evidence();

fn film(mesh: &Mesh, seed: u64) -> Seen {
    let table = Tabletop::arrange(&[mesh.clone().into()], 3, seed);
    Sensor::default().capture(&table, &table.viewpoint(0.5, 0.9, 0.6), 0.0)
}

/// In each of three scenes, the cue itself gives a pose within `rough` of the truth, and the engine makes it exact.
fn finds(build: Build, mesh: Mesh, rough: f32) {
    let models: Arc<[Model]> = [Model::learn("thing", mesh.clone()).unwrap()].into();
    let target = models[0].target();
    let engine = Engine::new(vec![target.clone()], vec![build(models.clone())], Box::new(Checker::new(models.clone())));
    for seed in 0..3 {
        let seen = film(&mesh, seed);
        let view = Pyramid::new(&seen.capture.frame()).unwrap();
        let poses = engine.evidence[0].cue.interpret(&view, &Window::whole([640, 480]), &[0]).unwrap().remove(0);
        let nearest = poses.iter().map(|rough| target.separation(&rough.pose, &seen.poses[0])).fold(9.0, f32::min);
        assert!(nearest < rough, "seed {seed}: {nearest}");
        let report = engine.locate(&seen.capture.frame(), &[Wanted { object: 0, instances: Some(1) }]).unwrap();
        let error = target.separation(&report.objects[0].instances[0].camera_from_object, &seen.poses[0]);
        assert!(error < 0.1, "seed {seed}: {error}");
    }
}

#[test]
fn sift_finds_a_printed_carton() {
    finds(SIFT, things::carton([0.12, 0.05, 0.17], 1), 0.04);
}

#[test]
fn lines_find_a_plain_brick() {
    finds(LINES, Mesh::cuboid([0.15, 0.1, 0.06]), 0.08);
}

#[test]
fn colour_finds_a_red_bowl() {
    finds(COLOUR, things::dyed(things::bowl(0.08), [210, 30, 30]), 0.25);
}

#[test]
fn a_blob_of_the_right_hue_and_the_wrong_size_gives_nothing() {
    let red = |size| things::dyed(things::lump(size, 3), [210, 30, 30]);
    let mut table = Tabletop::arrange(&[red(0.25).into()], 0, 0);
    table.others.clear();
    let view =
        Pyramid::new(&Sensor::default().capture(&table, &table.viewpoint(0.0, 0.9, 0.9), 0.0).capture.frame()).unwrap();
    let cue = COLOUR([0.1, 0.25].map(|size| Model::learn("lump", red(size)).unwrap()).into()).cue;
    let poses = cue.interpret(&view, &Window::whole([640, 480]), &[0, 1]).unwrap();
    assert!(poses[0].is_empty() && !poses[1].is_empty());
}

#[test]
fn likelihoods_follow_the_object_and_the_light() {
    let meshes = [
        things::carton([0.12, 0.05, 0.17], 1),
        Mesh::cuboid([0.15, 0.1, 0.06]),
        things::dyed(things::lump(0.2, 3), [210, 30, 30]),
    ];
    let models: Arc<[Model]> = meshes.map(|mesh| Model::learn("thing", mesh).unwrap()).into();
    let (camera, good) =
        (Sensor::default().intrinsics, Conditions { texture: 0.15, illumination: 0.5, distance: Some(0.6) });
    let suits = |build: Build| {
        let model = build(models.clone()).model;
        assert!(
            (0..3).all(|object| model.likelihood(object, &Conditions { illumination: 0.03, ..good }, &camera) < 0.3)
        );
        [0, 1, 2].map(|object| model.likelihood(object, &good, &camera) > 0.3)
    };
    assert_eq!(
        (suits(SIFT), suits(LINES), &suits(COLOUR)[1..]),
        ([true, false, false], [true, true, false], &[false, true][..])
    );

    let paper = |distance| {
        [SiftCue::PAPER, LineCue::PAPER, ColourCue::PAPER]
            .map(|of| of.likelihood(0, &Conditions { distance: Some(distance), ..good }, &camera))
    };
    assert_eq!([paper(0.6)[0], paper(1.0)[1], paper(1.0)[2]], [1.0; 3]);
    assert!(paper(2.0)[2] > paper(2.0)[1] && paper(2.0)[1] > paper(2.0)[0]);
}

#[test]
fn tiny_images_and_windows_give_no_error() {
    let models: Arc<[Model]> = [Model::learn("carton", things::carton([0.12, 0.05, 0.17], 1)).unwrap()].into();
    let cues = [SIFT, LINES, COLOUR].map(|build| build(models.clone()).cue);
    for size in [[1, 1], [2, 300], [17, 17], [40, 30]] {
        let colour = Some(Image::from_fn(size, |[x, y]| [(37 * x) as u8, (91 * y) as u8, 200]));
        let capture = Capture::new(Intrinsics::centred(size, 100.0), colour, Image::filled(size, 0.5), 0.0);
        let view = Pyramid::new(&capture.frame()).unwrap();
        for window in Window::whole(size).tiles([3, 2]) {
            assert!(cues.iter().all(|cue| cue.interpret(&view, &window, &[0]).is_ok_and(|lists| lists.len() == 1)));
        }
    }
}

#[test]
fn the_monitors_canny_matches_opencvs() {
    let image = film(&things::carton([0.12, 0.05, 0.17], 1), 0).capture.colour.unwrap().map(|colour| colour[1]);
    let mut theirs = Mat::default();
    opencv::imgproc::canny_def(
        &Mat::new_rows_cols_with_data(480, 640, image.pixels()).unwrap(),
        &mut theirs,
        60.0,
        150.0,
    )
    .unwrap();
    let ours = canny(&image, 60, 150);
    let pairs = || ours.pixels().iter().zip(theirs.data_bytes().unwrap());
    let (both, either) =
        (pairs().filter(|(a, b)| **a && **b > 0).count(), pairs().filter(|(a, b)| **a || **b > 0).count());
    assert!(both > 2000 && both * 100 > either * 97, "{both} of {either}");
}
