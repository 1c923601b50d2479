//! Scoring recognition against truth, on BOP data sets and on rendered tables.

mod bop;
mod error;
mod learnt;
mod rendered;
mod scenarios;
mod score;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use scanlore::camera::{Capture, Pose};
use scanlore::object::Model;
use scanlore::perception::{Engine, FrameReport, Tracker, Wanted};
use scanlore::sim::rgbd::Degradation;

pub use error::Gauge;
pub use learnt::Shoot;
pub use scenarios::{Scenario, Script, TrackScores};
pub use score::PoseScores;

/// Frames with the true poses of their objects.
#[derive(Clone)]
pub struct PoseSet {
    /// What it is called in a table.
    pub name: String,
    /// The objects.
    pub models: Arc<[Model]>,
    /// What measures each one's errors.
    pub gauges: Arc<[Gauge]>,
    /// The frames, scene after scene.
    pub frames: Vec<TrueFrame>,
}

/// A frame with its truth.
#[derive(Clone)]
pub struct TrueFrame {
    /// Frames of one scene show the same placements.
    pub scene: u32,
    /// The images.
    pub capture: Capture,
    /// The object and pose of each instance.
    pub truth: Vec<(usize, Pose)>,
    /// The objects that count, as a targets file would list them.
    pub listed: Vec<Wanted>,
}

/// Whether the engine is told which objects are there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    /// The listed objects, with their counts.
    Listed,
    /// Every model, in any number.
    Everything,
}

/// The results of a run over a set.
pub struct PoseRun {
    /// What was asked for.
    pub ask: Ask,
    /// The report of each frame.
    pub reports: Vec<FrameReport>,
    /// The milliseconds of each frame.
    pub times: Vec<f64>,
}

impl PoseSet {
    /// The same set with every frame spoilt.
    pub fn degraded(&self, degradation: Degradation) -> Self {
        let mut set =
            Self { name: format!("{}, {}", self.name, format!("{degradation:?}").to_lowercase()), ..self.clone() };
        set.frames.iter_mut().zip(0..).for_each(|(frame, seed)| degradation.apply(&mut frame.capture, seed));
        set
    }

    /// The first frames of each scene.
    pub fn first_frames(&self, count: usize) -> Self {
        let scenes = self.frames.chunk_by(|a, b| a.scene == b.scene);
        Self { frames: scenes.flat_map(|frames| frames.iter().take(count)).cloned().collect(), ..self.clone() }
    }

    /// The same set without the camera's poses.
    pub fn without_odometry(&self) -> Self {
        let mut set = Self { name: format!("{}, no odometry", self.name), ..self.clone() };
        set.frames.iter_mut().for_each(|frame| frame.capture.camera_from_world = None);
        set
    }

    /// Takes each frame on its own.
    pub fn locate(&self, engine: &Engine, ask: Ask) -> Result<PoseRun> {
        self.run(ask, |frame, wanted| Ok(engine.locate(&frame.capture.frame(), wanted)?))
    }

    /// Follows each scene.
    pub fn track(&self, tracker: &mut Tracker, ask: Ask) -> Result<PoseRun> {
        let mut scene = None;
        self.run(ask, |frame, wanted| {
            if scene.replace(frame.scene) != Some(frame.scene) {
                tracker.reset();
            }
            Ok(tracker.track(&frame.capture.frame(), wanted)?)
        })
    }

    fn run(
        &self,
        ask: Ask,
        mut work: impl FnMut(&TrueFrame, &[Wanted]) -> Result<FrameReport> + Send,
    ) -> Result<PoseRun> {
        let everything: Vec<Wanted> = (0..self.models.len()).map(|object| Wanted { object, instances: None }).collect();
        let timed = |frame: &TrueFrame| {
            let start = Instant::now();
            let report = work(frame, if ask == Ask::Listed { &frame.listed } else { &everything })?;
            Ok((report, start.elapsed().as_secs_f64() * 1000.0))
        };
        let (reports, times) = rayon::scope(|_| self.frames.iter().map(timed).collect::<Result<_>>())?;
        Ok(PoseRun { ask, reports, times })
    }
}

impl PoseRun {
    /// Each frame's milliseconds for one of its objects.
    pub fn times_per_target(&self) -> Vec<f64> {
        self.times.iter().zip(&self.reports).map(|(time, report)| time / report.objects.len().max(1) as f64).collect()
    }
}
