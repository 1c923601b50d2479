//! The engine and the tracker, with cues and a verifier that read a scripted world.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::sync::{Arc, Mutex};

use scanlore_camera::{Capture, Image, Intrinsics, Point, Pose, Pyramid, Window};
use scanlore_perception::*;

const CAMERA: Intrinsics = Intrinsics { size: [120, 90], focal: [100.0; 2], centre: [59.5, 44.5] };
const ONE: &[Wanted] = &[Wanted { object: 0, instances: Some(1) }];
const ANY: &[Wanted] = &[Wanted { object: 0, instances: None }];

/// Where the instances are, and the windows that were searched.
#[derive(Clone, Default)]
struct World(Arc<Mutex<(Vec<Pose>, Vec<Window>)>>);

struct Scripted {
    world: World,
    works: bool,
}

impl World {
    fn place(&self, xs: &[f32]) {
        self.0.lock().unwrap().0 = xs.iter().map(|&x| Pose::translation(x, 0.0, 1.0)).collect();
    }

    fn poses(&self) -> Vec<Pose> {
        self.0.lock().unwrap().0.clone()
    }

    fn take_windows(&self) -> Vec<Window> {
        std::mem::take(&mut self.0.lock().unwrap().1)
    }

    /// One cue for each likelihood, which works or not.
    fn engine(&self, cues: &[(f32, bool)]) -> Engine {
        let evidence = |&(likelihood, works): &(f32, bool)| {
            let curves = Curves { distance: Curve::Flat, texture: Curve::Flat, illumination: Curve::Flat };
            let model = ObjectCurves { curves, objects: vec![(0.1, likelihood)] };
            Evidence { cue: Box::new(Scripted { world: self.clone(), works }), model: Box::new(model) }
        };
        let target = Target { centre: Point::origin(), diameter: 0.1, symmetry: Symmetry::default() };
        Engine::new(vec![target], cues.iter().map(evidence).collect(), Box::new(self.clone()))
    }
}

impl Cue for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn cost(&self, window: &Window, size: [usize; 2]) -> Cost {
        Cost { shared: 0.0, each: 60.0 * window.area() as f32 / (size[0] * size[1]) as f32 }
    }

    fn interpret(&self, _: &Pyramid, window: &Window, _: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error> {
        self.world.0.lock().unwrap().1.push(window.clone());
        let is_inside = |pose: &Pose| {
            let at = CAMERA.project(&(pose * Point::origin()));
            self.works && window.x.contains(&(at.x as usize)) && window.y.contains(&(at.y as usize))
        };
        Ok(vec![
            self.world
                .poses()
                .into_iter()
                .filter(is_inside)
                .map(|pose| Interpretation::rough(pose, 0.1, 1.0))
                .collect(),
        ])
    }
}

impl Verifier for World {
    fn check(&self, _: &Pyramid, _: usize, guesses: &[Interpretation], _: Effort) -> Vec<Interpretation> {
        let is_guessed =
            |pose: &Pose| guesses.iter().any(|guess| (guess.pose.translation.x - pose.translation.x).abs() < 0.02);
        self.poses()
            .into_iter()
            .filter(is_guessed)
            .map(|pose| Interpretation { pose, covariance: spread(0.001, 0.01), weight: 100.0 })
            .collect()
    }

    fn settle(&self, _: &Pyramid, candidates: &[Candidate]) -> Vec<f32> {
        candidates.iter().map(|candidate| candidate.interpretation.weight).collect()
    }

    fn exposure(&self, _: &Pyramid, _: usize, _: &Pose) -> f32 {
        1.0
    }
}

fn capture(frame: usize) -> Capture {
    let depth = Image::filled(CAMERA.size, 1.0);
    Capture::new(CAMERA, None, depth, frame as f64 / 30.0)
}

fn ran(report: &FrameReport) -> Vec<bool> {
    report.objects[0].cues.iter().map(|cue| cue.ran).collect()
}

#[test]
fn cues_run_best_first_until_the_object_is_sure() {
    let world = World::default();
    world.place(&[0.1]);
    let locate = |cues: &[(f32, bool)], wanted| world.engine(cues).locate(&capture(0).frame(), wanted).unwrap();
    assert_eq!(ran(&locate(&[(0.5, true), (0.9, true), (0.3, true)], ONE)), [false, true, false]);
    assert_eq!(ran(&locate(&[(0.5, true), (0.9, false), (0.3, true)], ONE)), [true, true, false]);
    let report = locate(&[(0.5, true), (0.9, true), (0.0, true)], ANY);
    assert_eq!((ran(&report), report.found().count()), (vec![true, true, false], 1));
    world.place(&[]);
    assert_eq!(locate(&[(0.9, true)], ONE).objects[0].state(), State::Searching);
}

#[test]
fn a_cue_that_keeps_missing_gives_way() {
    let world = World::default();
    world.place(&[0.1]);
    let selection = Selection { most: 1, ..Selection::default() };
    let mut tracker =
        Tracker::new(Engine { selection, ..world.engine(&[(0.9, false), (0.3, true)]) }, TrackerSettings::default())
            .unwrap();
    let found = (0..10).position(|frame| tracker.track(&capture(frame).frame(), ONE).unwrap().found().count() == 1);
    assert_eq!(found, Some(2));
}

#[test]
fn instances_keep_their_ids_through_loss_and_return() {
    let world = World::default();
    let mut tracker = Tracker::new(world.engine(&[(0.9, true)]), TrackerSettings::default()).unwrap();
    let mut frames = 0..;
    let mut step = |xs: &[f32]| {
        world.place(xs);
        let report = tracker.track(&capture(frames.next().unwrap()).frame(), ANY).unwrap();
        let row = |of: &Estimate| {
            (of.id, of.state, (of.camera_from_object.translation.x * 100.0).round() as i32, of.probability > 0.5)
        };
        let mut rows: Vec<_> = report.objects[0].instances.iter().map(row).collect();
        rows.sort();
        (rows, world.take_windows().len())
    };
    assert_eq!(step(&[]), (vec![], 1));
    assert_eq!(step(&[-0.2, 0.2]), (vec![(1, State::Found, -20, true), (2, State::Found, 20, true)], 1));
    assert_eq!(step(&[0.21, -0.19]), (vec![(1, State::Found, -19, true), (2, State::Found, 21, true)], 0));
    assert_eq!(step(&[0.21]), (vec![(1, State::Lost, -19, false), (2, State::Found, 21, true)], 1));
    assert_eq!(step(&[0.21, 0.4]), (vec![(1, State::Found, 40, true), (2, State::Found, 21, true)], 1));
}

#[test]
fn a_budget_spreads_a_search_over_frames() {
    let world = World::default();
    let settings = TrackerSettings { budget: Some(11.0), ..TrackerSettings::default() };
    let mut tracker = Tracker::new(world.engine(&[(0.9, true)]), settings).unwrap();
    let mut times_searched = Image::filled(CAMERA.size, 0);
    for frame in 0..6 {
        tracker.track(&capture(frame).frame(), ONE).unwrap();
        let windows = world.take_windows();
        assert_eq!(windows.iter().map(Window::area).collect::<Vec<_>>(), [120 * 90 / 6]);
        windows[0].grid(1).for_each(|at| times_searched[at] += 1);
    }
    assert!(times_searched.pixels().iter().all(|&times| times == 1));
    world.place(&[0.5]);
    assert!((6..12).any(|frame| tracker.track(&capture(frame).frame(), ONE).unwrap().found().count() == 1));
}

#[test]
fn a_refused_frame_changes_nothing() {
    let world = World::default();
    world.place(&[0.1]);
    let mut tracker = Tracker::new(world.engine(&[(0.9, true)]), TrackerSettings::default()).unwrap();
    tracker.track(&capture(5).frame(), ONE).unwrap();
    assert!(matches!(tracker.track(&capture(4).frame(), ONE), Err(Error::TimeRunsBack { .. })));
    assert!(matches!(tracker.track(&capture(99).frame(), &[ONE[0], ONE[0]]), Err(Error::Object { .. })));
    assert!(matches!(
        tracker.track(&capture(99).frame(), &[Wanted { object: 1, instances: None }]),
        Err(Error::Object { .. })
    ));
    assert_eq!(
        tracker.track(&capture(6).frame(), ONE).unwrap().found().map(|(_, found)| found.id).collect::<Vec<_>>(),
        [1]
    );
}
