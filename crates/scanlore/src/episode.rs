//! A search in the simulator: the real cues and policy, on rendered frames, with truth kept for the score alone.

use std::sync::Arc;
use std::time::Duration;

use scanlore_camera::{Capture, Intrinsics, Pose, Stance};
use scanlore_object::Model;
use scanlore_perception::search::{
    Action, Event, GainPolicy, PaperPolicy, Purpose, RandomWalk, Search, SearchPolicy, SearchSettings, Verdict,
};
use scanlore_perception::{CueReport, Engine};
use scanlore_sim::rgbd::{Base, Sensor, Tabletop};
use serde::{Deserialize, Serialize};

use crate::Error;

/// A common depth camera, whose field is 63° by 49°.
const CAMERA: ([usize; 2], f32) = ([640, 480], 525.0);
/// That of the paper's Bumblebee2, in metres.
#[cfg(feature = "vision")]
const BASELINE: f32 = 0.12;
/// The head starts with the horizon at the top of its picture.
const FIRST_TILT: f64 = -0.39;

/// The policies that come with Scanlore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// [`GainPolicy`].
    #[default]
    Default,
    /// [`PaperPolicy`].
    Paper,
    /// [`RandomWalk`].
    Random,
}

/// The simulated robot's camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraKind {
    /// Structured light.
    #[default]
    Rgbd,
    /// An unrectified pair. It needs the feature `vision`.
    Stereo,
}

/// A room, a robot and its task.
#[derive(Clone)]
pub struct Episode {
    /// The room. Its object, if it has one, is the one to be found.
    pub room: Tabletop,
    /// The engine's models. The first is to be found.
    pub models: Arc<[Model]>,
    /// The engine.
    pub engine: Arc<Engine>,
    /// The robot and the sector.
    pub settings: SearchSettings,
    /// The camera.
    pub camera: CameraKind,
    /// How much the odometry drifts, against that of wheels with a gyro.
    pub drift: f32,
}

/// One view of a [`Run`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// Why it was taken.
    pub purpose: Purpose,
    /// The corners on the way to it, by odometry.
    pub via: Vec<[f64; 2]>,
    /// Where it was taken from, by odometry.
    pub stance: Stance,
    /// The engine's cues, in order.
    pub cues: Vec<CueReport>,
    /// The middle and the probability of the best open lead.
    pub lead: Option<([f32; 3], f32)>,
    /// The time of the map and of the next choice.
    #[serde(skip)]
    pub planning: Duration,
}

/// What happened in an [`Episode`].
pub struct Run {
    /// How it ended.
    pub verdict: Verdict,
    /// Its views.
    pub steps: Vec<Step>,
    /// The search as it ended, with its map.
    pub search: Search,
    /// The robot as it ended, with the metres that it drove and its collisions.
    pub base: Base,
    /// The true `camera_from_object` of the last view, if the object is there.
    pub truth: Option<Pose>,
}

impl Episode {
    /// Runs it. `on_view` hears of each frame once the search has taken it, and may end the run with an error.
    pub fn run(
        &self,
        policy: Policy,
        mut on_view: impl FnMut(&Capture, &Search) -> Result<(), Error>,
    ) -> Result<Run, Error> {
        if self.settings.robot.own_navigation || !(0.0..=20.0).contains(&self.drift) {
            return Err(Error::Setting(
                "the simulated robot has no navigation of its own, and its drift must be from 0 to 20",
            ));
        }
        let policy: Box<dyn SearchPolicy> = match policy {
            Policy::Default => Box::new(GainPolicy),
            Policy::Paper => Box::new(PaperPolicy::default()),
            Policy::Random => Box::new(RandomWalk::new(self.room.seed)),
        };
        let mut search = Search::new(self.engine.clone(), 0, self.settings)?.with_policy(policy);
        let (mut base, camera) = (self.base(), self.camera()?);
        let (mut steps, mut purpose, mut via) = (Vec::new(), Purpose::Search, Vec::new());
        let mut time = 0.0;
        let verdict = loop {
            time += 1.0;
            let capture = camera(&self.camera_from_world(&base), time)?;
            let action = search.step(Event::Frame { frame: &capture.frame(), stance: base.odometry })?;
            if search.views().len() > steps.len() {
                let lead = search.leads().first().filter(|lead| !lead.is_dismissed);
                steps.push(Step {
                    purpose,
                    via: std::mem::take(&mut via),
                    stance: base.odometry,
                    cues: search.report().map(|report| report.cues.clone()).unwrap_or_default(),
                    lead: lead.map(|lead| (lead.centre.into(), lead.probability())),
                    planning: search.planning_time(),
                });
                on_view(&capture, &search)?;
            }
            match action {
                Action::Move(motion) if base.drive(&self.room, &motion.via, &motion.goal) => {
                    (purpose, via) = (motion.purpose, motion.via)
                }
                Action::Move(_) => drop(search.step(Event::MotionFailed)?),
                Action::Look => {}
                Action::Stop(verdict) => break verdict,
            }
        };
        let truth = self.room.objects.first().map(|object| self.camera_from_world(&base) * object.world_from_object);
        Ok(Run { verdict, steps, search, base, truth })
    }

    /// The object to be found.
    pub fn model(&self) -> &Model {
        &self.models[0]
    }

    /// The robot at its start.
    pub fn base(&self) -> Base {
        let robot = &self.settings.robot;
        let mut base = Base::new(robot.radius, robot.top(), self.drift, self.room.seed);
        base.drive(
            &self.room,
            &[],
            &Stance { tilt: FIRST_TILT.clamp(robot.tilt[0].into(), robot.tilt[1].into()), ..Stance::default() },
        );
        base
    }

    /// The true pose of a robot's camera.
    pub fn camera_from_world(&self, base: &Base) -> Pose {
        base.truth.camera_from_world(self.settings.robot.camera_height.into()).cast()
    }

    /// Takes a frame from a true pose at a time. The frame does not tell that pose.
    pub fn camera(&self) -> Result<Camera<'_>, Error> {
        let intrinsics = Intrinsics::centred(CAMERA.0, CAMERA.1);
        Ok(match self.camera {
            CameraKind::Rgbd => Box::new(move |pose, time| {
                let seen = Sensor { intrinsics, ..Sensor::default() }.capture(&self.room, pose, time);
                Ok(Capture { camera_from_world: None, ..seen.capture })
            }),
            #[cfg(feature = "vision")]
            CameraKind::Stereo => {
                let sensor = scanlore_sim::rgbd::StereoSensor::unrectified(intrinsics, BASELINE);
                let matcher = scanlore_vision::StereoMatcher::new(sensor.rig())?;
                Box::new(move |pose, time| {
                    let [left, right] = &sensor.pair(&self.room, pose, time);
                    Ok(matcher.capture(&left.into(), &right.into(), time)?)
                })
            }
            #[cfg(not(feature = "vision"))]
            CameraKind::Stereo => return Err(Error::NeedsOpenCv),
        })
    }
}

/// The frame from a `camera_from_world` at a time.
pub type Camera<'a> = Box<dyn Fn(&Pose, f64) -> Result<Capture, Error> + 'a>;

impl Run {
    /// The farthest that a point of the found object is from its true place, in diameters, modulo symmetry.
    pub fn pose_error(&self, model: &Model) -> Option<f32> {
        let (Verdict::Found { camera_from_object, .. }, Some(truth)) = (self.verdict, self.truth) else { return None };
        let found = model.target().symmetry.nearest(&camera_from_object, &truth);
        let errors = model.outline_mesh().used_vertices().map(|vertex| (found * vertex - truth * vertex).norm());
        Some(errors.fold(0.0, f32::max) / model.target().diameter)
    }
}
