//! The search's state machine, driven by robots that work and by robots that fail.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::sync::LazyLock;

use nalgebra::{Isometry2, Point2, Vector2};
use scanlore::camera::{Capture, Mesh, Stance};
use scanlore::episode::{Episode, Policy};
use scanlore::perception::search::{
    Action, Decision, Event, Footing, Knowledge, Motion, Place, Purpose, Reason, Search, SearchPolicy, SearchSettings,
    Sector, Verdict,
};
use scanlore::recognition::Settings;
use scanlore::scenario::{Quarry, Scenario};
use scanlore::sim::rgbd::{Base, Furniture, Placement, Prop, RoomPlan};

static CARTON: LazyLock<Quarry> = LazyLock::new(|| Quarry::generated(0, &Settings::default()).unwrap());

struct Rig {
    episode: Episode,
    search: Search,
    base: Base,
    time: f64,
}

impl Rig {
    fn new(episode: Episode) -> Self {
        let search = Search::new(episode.engine.clone(), 0, episode.settings).unwrap();
        Self { search, base: episode.base(), episode, time: 0.0 }
    }

    fn occluded() -> Self {
        Self::new(Scenario::Occluded.episode(&CARTON, 0).unwrap())
    }

    fn capture(&mut self) -> Capture {
        self.time += 1.0;
        self.episode.camera().unwrap()(&self.episode.camera_from_world(&self.base), self.time).unwrap()
    }

    fn tell(&mut self, capture: &Capture, stance: Stance) -> Action {
        self.search.step(Event::Frame { frame: &capture.frame(), stance }).unwrap()
    }

    fn look(&mut self) -> Action {
        let capture = self.capture();
        self.tell(&capture, self.base.odometry)
    }

    fn obey(&mut self, motion: &Motion) {
        assert!(self.base.drive(&self.episode.room, &motion.via, &motion.goal), "it ran into something");
    }

    /// Looks, and lets `act` answer each motion, until the verdict.
    fn finish(&mut self, mut act: impl FnMut(&mut Self, &Motion)) -> Verdict {
        for _ in 0..100 {
            match self.look() {
                Action::Stop(verdict) => return verdict,
                Action::Move(motion) => act(self, &motion),
                Action::Look => {}
            }
        }
        panic!("the search does not end");
    }

    fn drives(&self, motion: &Motion) -> bool {
        (Vector2::from(motion.goal.position) - Vector2::from(self.base.odometry.position)).norm() > 0.3
    }
}

fn is_found(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Found { .. })
}

#[test]
fn the_robot_drives_only_where_it_has_seen_that_there_is_room() {
    let mut rig = Rig::occluded();
    let verdict = rig.finish(|rig, motion| {
        let corners = [&[rig.base.odometry.position], &motion.via[..], &[motion.goal.position]].concat();
        for (leg, step) in corners.windows(2).flat_map(|leg| (0..=40).map(move |step| (leg, step))) {
            let middle: Place = Point2::from(leg[0]).lerp(&leg[1].into(), f64::from(step) / 40.0).cast();
            for angle in (0..16).map(|turn| turn as f32 * std::f32::consts::FRAC_PI_8) {
                let rim = middle + Vector2::new(angle.cos(), angle.sin()) * rig.episode.settings.robot.radius;
                assert_eq!(rig.search.map().footing(rig.search.map().column(&rim).unwrap()), Footing::Free, "{rim}");
            }
        }
        rig.obey(motion);
    });
    assert!(is_found(verdict) && rig.base.driven > 1.0, "{verdict:?}");
    assert_eq!(rig.search.step(Event::NoFrame).unwrap(), Action::Stop(verdict));
}

#[test]
fn odometry_may_start_far_away_and_turned() {
    let world_from_room = Isometry2::new(Vector2::new(500_000.0, 4_100_000.0), 2.5);
    let moved = |by: Isometry2<f64>, stance: Stance| Stance {
        position: (by * Point2::from(stance.position)).into(),
        heading: stance.heading + by.rotation.angle(),
        ..stance
    };
    let mut rig = Rig::new(Episode { drift: 0.0, ..Scenario::Occluded.episode(&CARTON, 1).unwrap() });
    let found = loop {
        let capture = rig.capture();
        match rig.tell(&capture, moved(world_from_room, rig.base.odometry)) {
            Action::Move(Motion { via, goal, purpose }) => {
                let via = via.iter().map(|&corner| (world_from_room.inverse() * Point2::from(corner)).into()).collect();
                rig.obey(&Motion { via, goal: moved(world_from_room.inverse(), goal), purpose });
            }
            Action::Stop(Verdict::Found { world_from_object, .. }) => break world_from_object.translation.vector,
            other => panic!("{other:?}"),
        }
    };
    let truth = rig.episode.room.objects[0].world_from_object.translation.vector.cast::<f64>();
    assert!((found - (world_from_room * Point2::from(truth.xy())).coords.push(truth.z)).norm() < 0.02, "{found}");
}

#[test]
fn a_robot_with_its_own_navigation_gets_views_alone() {
    let mut episode = Scenario::Occluded.episode(&CARTON, 2).unwrap();
    episode.settings.robot.own_navigation = true;
    let verdict = Rig::new(episode).finish(|rig, motion| {
        assert!(motion.via.is_empty() && motion.purpose != Purpose::Way);
        (rig.base.truth, rig.base.odometry) = (motion.goal, motion.goal);
    });
    assert!(is_found(verdict), "{verdict:?}");
}

#[test]
fn a_refused_motion_is_not_asked_for_again() {
    let mut refused: Option<[f64; 2]> = None;
    let verdict = Rig::occluded().finish(|rig, motion| {
        assert_ne!(Some(motion.goal.position), refused);
        if refused.is_none() && rig.drives(motion) {
            refused = Some(motion.goal.position);
            assert_eq!(rig.search.step(Event::MotionFailed).unwrap(), Action::Look);
        } else {
            rig.obey(motion);
        }
    });
    assert!(is_found(verdict) && refused.is_some(), "{verdict:?}");
}

#[test]
fn a_base_that_stops_half_way_is_sent_on() {
    let mut has_stopped = false;
    let verdict = Rig::occluded().finish(|rig, motion| {
        let (from, to) = (
            Point2::from(rig.base.odometry.position),
            Point2::from(*motion.via.first().unwrap_or(&motion.goal.position)),
        );
        if (to - from).norm() > 0.5 && !std::mem::replace(&mut has_stopped, true) {
            let goal = Stance {
                position: from.lerp(&to, 0.5).into(),
                heading: (to.y - from.y).atan2(to.x - from.x),
                ..rig.base.odometry
            };
            rig.obey(&Motion { via: Vec::new(), goal, ..*motion });
        } else {
            rig.obey(motion);
        }
    });
    assert!(is_found(verdict) && has_stopped, "{verdict:?}");
}

#[test]
fn a_robot_that_never_moves_is_given_up_on_whether_it_says_so_or_not() {
    let stuck = Verdict::GaveUp(Reason::MotionFailed);
    assert_eq!(Rig::occluded().finish(|rig, _| drop(rig.search.step(Event::MotionFailed))), stuck);
    assert_eq!(Rig::occluded().finish(|_, _| {}), stuck);
    let mut rig = Rig::occluded();
    let answers: Vec<Action> = (0..4).map(|_| rig.search.step(Event::MotionFailed).unwrap()).collect();
    assert_eq!(answers, [Action::Look, Action::Look, Action::Look, Action::Stop(stuck)]);
}

#[test]
fn a_stalled_camera_is_waited_for_and_then_given_up_on() {
    type Fault = fn(&mut Rig, &Capture) -> Action;
    let faults: [Fault; 4] = [
        |rig, _| rig.search.step(Event::NoFrame).unwrap(),
        |rig, old| rig.tell(&Capture { time: rig.time + 0.5, ..old.clone() }, rig.base.odometry),
        |rig, old| {
            let late = Capture { time: old.time, ..rig.capture() };
            rig.tell(&late, rig.base.odometry)
        },
        |rig, old| {
            let blind = Capture { depth: old.depth.map(|_| 0.0), ..rig.capture() };
            rig.tell(&blind, rig.base.odometry)
        },
    ];
    for fault in faults {
        let mut rig = Rig::occluded();
        let mut old = rig.capture();
        let Action::Move(motion) = rig.tell(&old, rig.base.odometry) else { panic!("it should look around") };
        rig.obey(&motion);
        assert_eq!([(); 2].map(|()| fault(&mut rig, &old)), [Action::Look, Action::Look]);
        old = rig.capture();
        assert!(matches!(rig.tell(&old, rig.base.odometry), Action::Move(_)));
        let answers = [(); 3].map(|()| fault(&mut rig, &old));
        assert_eq!(answers, [Action::Look, Action::Look, Action::Stop(Verdict::GaveUp(Reason::CameraStalled))]);
        assert_eq!(rig.search.views().len(), 2);
    }
}

#[test]
fn a_jump_in_odometry_stops_the_robot_before_it_moves_again() {
    for (shift, turn) in [(1.0, 0.0), (0.0, 1.0), (1e6, 0.0)] {
        let mut rig = Rig::occluded();
        let verdict = rig.finish(|rig, motion| {
            rig.obey(motion);
            rig.base.odometry.position[1] += shift;
            rig.base.odometry.heading += turn;
        });
        assert_eq!((verdict, rig.search.views().len()), (Verdict::GaveUp(Reason::OdometryJumped), 1));
    }
}

#[test]
fn a_jump_that_the_base_has_steered_by_shows_in_the_frame() {
    let mut rig = Rig::occluded();
    let verdict = rig.finish(|rig, motion| {
        rig.obey(motion);
        if rig.search.views().len() == 1 {
            rig.base.truth =
                Stance { position: [1.0, 0.0], pan: 0.0, heading: -motion.goal.pan / 2.0, ..rig.base.truth };
        }
    });
    assert_eq!((verdict, rig.base.driven), (Verdict::GaveUp(Reason::OdometryJumped), 0.0));
}

#[test]
fn a_way_that_glass_bars_is_not_tried_again() {
    let mut rig = Rig::occluded();
    let (mut real, mut bumps) = (rig.episode.room.clone(), Vec::new());
    let verdict = rig.finish(|rig, motion| {
        let ahead = Vector2::from(*motion.via.first().unwrap_or(&motion.goal.position))
            - Vector2::from(rig.base.odometry.position);
        if bumps.is_empty() && ahead.norm() > 0.9 {
            let middle = (Vector2::from(rig.base.truth.position) + ahead.normalize() * 0.7).push(0.5).cast();
            let mesh = Mesh::cuboid([0.1, 0.1, 1.0]).into();
            real.others.push(Prop { mesh, world_from_object: middle.into(), colour: [0; 3] });
        }
        if !rig.base.drive(&real, &motion.via, &motion.goal) {
            bumps.push(rig.search.step(Event::MotionFailed).unwrap());
        }
    });
    assert!(is_found(verdict) && bumps == [Action::Look], "{verdict:?} after {bumps:?}");
}

#[test]
fn a_bad_frame_or_setting_is_an_error_that_changes_nothing() {
    let (mut rig, mut twin) = (Rig::occluded(), Rig::occluded());
    let (good, stance) = (rig.capture(), rig.base.odometry);
    let elsewhere = Stance { position: [3.0, 0.0], ..stance }.camera_from_world(1.1);
    for (capture, stance, word) in [
        (Capture { depth: good.depth.map(|depth| depth * 1000.0), ..good.clone() }, stance, "depth scale"),
        (good.clone(), Stance { heading: f64::NAN, ..stance }, "stance"),
        (Capture { camera_from_world: Some(elsewhere), ..good.clone() }, stance, "not on the robot"),
    ] {
        let error = rig.search.step(Event::Frame { frame: &capture.frame(), stance }).unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
    assert_eq!(rig.tell(&good, stance), twin.look());

    let mut settings = rig.episode.settings;
    assert!(Search::new(rig.episode.engine.clone(), 1, settings).is_err());
    settings.sector.half_angle = 45.0;
    assert!(Search::new(rig.episode.engine.clone(), 0, settings).is_err());
}

#[test]
fn a_robot_that_is_walled_in_does_not_call_the_object_absent() {
    let wall = |position, size| Furniture { position, heading: 0.0, size, is_table: false };
    let (across, along) = ([0.1, 2.0, 1.5], [2.0, 0.1, 1.5]);
    let furniture =
        vec![wall([0.9, 0.0], across), wall([-0.9, 0.0], across), wall([0.0, 0.9], along), wall([0.0, -0.9], along)];
    let plan = RoomPlan { furniture, placement: Placement::Hidden, ..CARTON.plan() };
    let mut rig = Rig::new(CARTON.episode(&plan, Default::default(), 0).unwrap());
    assert_eq!(rig.finish(Rig::obey), Verdict::GaveUp(Reason::NoWay));
}

#[test]
fn a_robot_that_is_fenced_in_does_not_call_the_object_absent_from_afar() {
    let fence = |position, size| Furniture { position, heading: 0.0, size, is_table: false };
    let (across, along) = ([0.1, 2.0, 0.12], [2.0, 0.1, 0.12]);
    let furniture = vec![
        fence([0.9, 0.0], across),
        fence([-0.9, 0.0], across),
        fence([0.0, 0.9], along),
        fence([0.0, -0.9], along),
    ];
    let plan = RoomPlan { furniture, is_absent: true, clutter: 2, ..CARTON.plan() };
    let mut settings = SearchSettings::default();
    settings.sector.range = 5.5;
    let mut rig = Rig::new(CARTON.episode(&plan, settings, 0).unwrap());
    assert_eq!(rig.finish(Rig::obey), Verdict::GaveUp(Reason::NoWay));
}

#[test]
fn any_policy_ends() {
    struct Stubborn(fn(&Knowledge) -> Decision);
    impl SearchPolicy for Stubborn {
        fn decide(&mut self, knowledge: &Knowledge) -> Decision {
            self.0(knowledge)
        }
    }
    let mut episode = Scenario::Occluded.episode(&CARTON, 0).unwrap();
    episode.settings.max_views = 3;
    for (policy, reason) in [
        (Stubborn(|knowledge| Decision::Go(*knowledge.view(), Purpose::Search)), Reason::OutOfViews),
        (Stubborn(|_| Decision::NotAnObject(99)), Reason::NoWay),
        (Stubborn(|_| Decision::Object(99)), Reason::Unsure),
    ] {
        let rig = Rig::new(episode.clone());
        let mut rig = Rig { search: rig.search.with_policy(Box::new(policy)), ..rig };
        assert_eq!(rig.finish(Rig::obey), Verdict::GaveUp(reason));
    }
}

#[test]
fn the_papers_policy_looks_six_ways_from_a_cell_and_then_collects_evidence() {
    let mut empty = Scenario::Absent.episode(&CARTON, 0).unwrap();
    empty.settings.max_views = 7;
    let run = empty.run(Policy::Paper, |_, _| Ok(())).unwrap();
    let views = run.search.views();
    let mut ways: Vec<[i32; 2]> =
        views[..6].iter().map(|view| [view.yaw, view.tilt].map(|angle| (angle * 10.0).round() as i32)).collect();
    ways.sort_unstable();
    assert_eq!(ways, [[-9, -10], [-9, -4], [0, -10], [0, -4], [9, -10], [9, -4]]);
    assert!(views[5].place.coords.norm() == 0.0 && views[6].place.x > 0.5);

    let episode = Scenario::Ahead.episode(&CARTON, 0).unwrap();
    let run = episode.run(Policy::Paper, |_, _| Ok(())).unwrap();
    assert!(run.pose_error(episode.model()).unwrap() < 0.1);
    // The likelihood peaks at a metre, and the carton is 2.7 m ahead.
    let last = run.steps.last().unwrap();
    assert!(last.purpose == Purpose::Confirm && (1.0..2.0).contains(&last.stance.position[0]), "{last:?}");
}

#[test]
fn a_search_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let episode = Scenario::Occluded.episode(&CARTON, 3).unwrap();
        pool.install(|| {
            episode.run(Policy::Default, |_, _| Ok(())).map(|run| (run.verdict, run.search.views().to_vec()))
        })
        .unwrap()
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn the_gap_to_a_sector_is_that_to_its_nearest_point() {
    let sector = Sector { range: 4.0, half_angle: std::f32::consts::FRAC_PI_2, height: 1.0 };
    for (place, gap) in [([1.0, 1.0], 0.0), ([5.0, 0.0], 1.0), ([-2.0, 1.0], 2.0), ([-3.0, -8.0], 5.0)] {
        assert!((sector.gap(&place.into()) - gap).abs() < 1e-4, "{place:?}");
    }
}
