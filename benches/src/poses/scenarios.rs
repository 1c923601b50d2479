//! Rendered sequences that test a tracker, and their scores.

use std::sync::Arc;

use anyhow::Result;
use nalgebra::UnitQuaternion;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use scanlore::camera::{Mesh, Point, Pose, Vector};
use scanlore::object::Model;
use scanlore::perception::{Estimate, State, Wanted, difference};
use scanlore::recognition::learn;
use scanlore::sim::rgbd::{Prop, Sensor, Tabletop, things};

use super::{Gauge, PoseRun, PoseSet, TrueFrame};

/// An instance is visible from this share of its picture.
const VISIBLE: f32 = 0.5;
/// χ² of six dimensions at 95%.
const REGION: f32 = 12.592;

/// What happens on the table, while the camera circles it at 30 frames a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Three copies of one brick of unknown colour, which has four equal poses.
    ThreeCopies,
    /// A part of 40 mm and unknown colour, from 0.45 m.
    SmallPart,
    /// A carton is covered, uncovered, lifted out of the scene, and later put down elsewhere.
    ComesAndGoes,
}

/// A sequence of one object. The second model is of a mug that is never there.
pub struct Scenario {
    /// The frames, with odometry that drifts.
    pub set: PoseSet,
    /// For each frame, the share in sight of each instance that is there.
    pub visible: Vec<Vec<f32>>,
}

/// How a tracker did. Counts can be added over runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrackScores {
    /// The times that an instance was visible.
    pub visible: usize,
    /// The errors of those that were found: metres at the centre, radians, and whether the 95% region held the truth.
    pub errors: Vec<(f32, f32, bool)>,
    /// The times that something was found where no instance was.
    pub false_finds: usize,
    /// The times that an instance's id changed, or its pose jumped to a symmetric equivalent.
    pub switches: usize,
    /// For each time that an instance came into sight, the frames until it was found, counting both.
    pub delays: Vec<usize>,
}

impl Script {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::ThreeCopies, Self::SmallPart, Self::ComesAndGoes];

    /// Renders it.
    pub fn render(self, seed: u64) -> Result<Scenario> {
        let (mesh, copies, distance, frames) = match self {
            Self::ThreeCopies => (Mesh::cuboid([0.11, 0.07, 0.045]), 3, 0.75, 30),
            Self::SmallPart => (things::bracket(0.04), 1, 0.45, 30),
            Self::ComesAndGoes => (things::carton([0.12, 0.05, 0.17], seed), 1, 0.8, 100),
        };
        let models: Arc<[Model]> =
            [learn("object", mesh.clone())?, learn("absent", things::dyed(things::mug(0.09), [200, 45, 40]))?].into();
        let table = Tabletop::arrange(&vec![mesh.into(); copies], 5, seed);
        let frame = |index: usize| {
            let (time, mut table) = (index as f32 / 30.0, table.clone());
            let viewpoint = table.viewpoint(seed as f32 + 0.5 * time, 0.9 + 0.08 * (4.0 * time).sin(), distance);
            if self == Self::ComesAndGoes {
                come_and_go(&mut table, index, &viewpoint);
            }
            let seen = Sensor::default().capture(&table, &viewpoint, time.into());
            let (truth, listed) =
                (seen.poses.iter().map(|pose| (0, *pose)).collect(), vec![Wanted { object: 0, instances: None }]);
            (TrueFrame { scene: 0, capture: seen.capture, truth, listed }, seen.visible)
        };
        let (mut frames, visible): (Vec<TrueFrame>, _) = (0..frames).into_par_iter().map(frame).unzip();
        let (mut random, mut drift) = (Pcg64Mcg::seed_from_u64(seed), nalgebra::Isometry3::identity());
        for frame in &mut frames {
            let mut slip = |most: f64| nalgebra::Vector3::from_fn(|_, _| random.random_range(-most..most));
            drift *= nalgebra::Isometry3::new(slip(0.001), slip(0.002));
            frame.capture.camera_from_world = frame.capture.camera_from_world.map(|exact| exact * drift);
        }
        let gauges = models.iter().map(Gauge::from_model).collect();
        Ok(Scenario { set: PoseSet { name: format!("{self:?}"), models, gauges, frames }, visible })
    }
}

fn come_and_go(table: &mut Tabletop, frame: usize, camera_from_world: &Pose) {
    let object = &mut table.objects[0];
    let centre = object.world_from_object * Point::origin();
    let carried = |steps: usize, aside: f32| {
        let time = steps as f32 / 30.0;
        let turn = Pose::rotation_wrt_point(UnitQuaternion::new(Vector::new(0.8, 0.5, 1.5) * time), centre);
        Pose::translation(aside, 0.0, 0.3 * time + 0.5 * time * time + aside * 2.0) * turn
    };
    match frame {
        10..35 => {
            let before = Pose::translation(0.035 * (frame as f32 - 22.0), 0.0, -0.2) * camera_from_world * centre;
            let world_from_object = camera_from_world.inverse() * Pose::from(before);
            table.others.push(Prop {
                mesh: Mesh::cuboid([0.36, 0.3, 0.01]).into(),
                world_from_object,
                colour: [170, 130, 90],
            });
        }
        40..60 => object.world_from_object = carried(frame - 40, 0.0) * object.world_from_object,
        60..75 => table.objects.clear(),
        75.. => object.world_from_object = carried(90usize.saturating_sub(frame), 0.06) * object.world_from_object,
        _ => {}
    }
}

impl Scenario {
    /// Scores a tracker's run on [`Scenario::set`].
    pub fn score(&self, run: &PoseRun) -> TrackScores {
        let (mut scores, target) = (TrackScores::default(), self.set.models[0].target());
        let instances = self.visible.iter().map(Vec::len).max().unwrap_or(0);
        let (mut last, mut waits) = (vec![None::<Estimate>; instances], vec![Some(0); instances]);
        for ((frame, visible), report) in self.set.frames.iter().zip(&self.visible).zip(&run.reports) {
            let is_at = |estimate: &Estimate, truth: &Pose| {
                self.set.gauges[0].surface_error(&estimate.camera_from_object, truth) < 0.2
            };
            let is_true = |(object, found): &(usize, &Estimate)| {
                *object == 0 && frame.truth.iter().any(|truth| is_at(found, &truth.1))
            };
            scores.false_finds += report.found().filter(|found| !is_true(found)).count();
            for instance in 0..instances {
                let Some((_, truth)) = frame.truth.get(instance).filter(|_| visible[instance] >= VISIBLE) else {
                    waits[instance] = Some(0);
                    last[instance].iter_mut().for_each(|last| last.state = State::Lost);
                    continue;
                };
                scores.visible += 1;
                waits[instance] = waits[instance].map(|frames| frames + 1);
                let Some((_, found)) = report.found().find(|(object, found)| *object == 0 && is_at(found, truth))
                else {
                    continue;
                };
                scores.delays.extend(waits[instance].take());
                let pose = &found.camera_from_object;
                let truth = target.symmetry.nearest(truth, pose);
                let offset = difference(&truth, pose, &Point::origin());
                let is_held =
                    found.covariance.cholesky().is_some_and(|factor| offset.dot(&factor.solve(&offset)) <= REGION);
                scores.errors.push((
                    (pose * target.centre - truth * target.centre).norm(),
                    offset.rows(3, 3).norm(),
                    is_held,
                ));
                let has_jumped = |last: &Estimate| {
                    last.state == State::Found && last.camera_from_object.rotation.angle_to(&pose.rotation) > 1.0
                };
                scores.switches += usize::from(
                    last[instance].replace(*found).is_some_and(|last| last.id != found.id || has_jumped(&last)),
                );
            }
        }
        scores
    }
}

impl TrackScores {
    /// Adds another run.
    pub fn add(&mut self, other: Self) {
        self.visible += other.visible;
        self.errors.extend(other.errors);
        self.false_finds += other.false_finds;
        self.switches += other.switches;
        self.delays.extend(other.delays);
    }

    /// The share of visible instances that were found.
    pub fn found(&self) -> f32 {
        self.errors.len() as f32 / self.visible.max(1) as f32
    }

    /// The share of those whose 95% region held the truth.
    pub fn held(&self) -> f32 {
        self.errors.iter().filter(|(_, _, is_held)| *is_held).count() as f32 / self.errors.len().max(1) as f32
    }

    /// The mean errors, in millimetres and degrees.
    pub fn mean_errors(&self) -> [f32; 2] {
        let (metres, radians) =
            self.errors.iter().fold((0.0, 0.0f32), |sums, error| (sums.0 + error.0, sums.1 + error.1));
        [1000.0 * metres, radians.to_degrees()].map(|sum| sum / self.errors.len().max(1) as f32)
    }
}
