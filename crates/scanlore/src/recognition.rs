//! Finding known objects and their poses in RGB-D frames.
//!
//! ```
//! # #[cfg(feature = "sim")] {
//! use scanlore::recognition::{Settings, learn};
//! use scanlore::sim::rgbd::{Sensor, Tabletop, things};
//!
//! let mesh = things::bracket(0.1);
//! let mut tracker = Settings::default().tracker([learn("bracket", mesh.clone())?])?;
//! let wanted = tracker.engine().everything();
//!
//! let table = Tabletop::arrange(&[mesh.into()], 3, 1);
//! for time in [0.0, 0.03, 0.06] {
//!     let seen = Sensor::default().capture(&table, &table.viewpoint(time as f32, 0.9, 0.6), time);
//!     let report = tracker.track(&seen.capture.frame(), &wanted)?;
//!
//!     let (_, found) = report.found().next().expect("the bracket is in view");
//!     assert!((found.camera_from_object.translation.vector - seen.poses[0].translation.vector).norm() < 0.005);
//! }
//! # }
//! # Ok::<(), scanlore::Error>(())
//! ```

use std::sync::Arc;

use scanlore_camera::Mesh;
use scanlore_object::{Checker, DepthCue, Model};
use scanlore_perception::{Engine, Evidence, Selection, Tracker, TrackerSettings};
#[cfg(feature = "vision")]
use scanlore_vision::{ColourCue, LineCue, SiftCue};
use serde::Deserialize;

use crate::Error;

/// Learns an object from its mesh in metres, for every cue of this build.
pub fn learn(name: &str, mesh: Mesh) -> Result<Model, Error> {
    #[cfg_attr(not(feature = "vision"), allow(unused_mut))]
    let mut model = Model::learn(name, mesh)?;
    #[cfg(feature = "vision")]
    scanlore_vision::keep_sections(&mut model)?;
    Ok(model)
}

/// Which cues there are, and how their likelihoods are modelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// All cues of this build, with likelihoods that fit each object and camera.
    #[default]
    Default,
    /// SIFT, lines and colour, with the likelihoods of Kim, Lee and Lee. It needs the feature `vision`.
    Paper,
}

/// A cue that comes with Scanlore. All but the first need the feature `vision`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum CueKind {
    Depth,
    Sift,
    Lines,
    #[serde(alias = "color")]
    Colour,
}

/// How objects are recognised. The fields are the keys of a settings file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The method.
    pub preset: Preset,
    /// The cues to choose from, if not all those of the preset.
    pub cues: Vec<CueKind>,
    /// Whether every cue runs every time, with no selection.
    pub all_cues: bool,
    /// The most cues that run for an object in a frame.
    pub most_cues: usize,
    /// The most modelled milliseconds that they may cost together.
    pub cue_budget: Option<f32>,
    /// For a tracker: the modelled milliseconds of a frame, over which it then spreads its searches.
    pub frame_budget: Option<f32>,
    /// For a tracker: the seconds between searches for further instances.
    pub search_period: f32,
    /// For a tracker: the particles of each instance.
    pub particles: usize,
    /// For a tracker: decides the particles' noise.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let TrackerSettings { budget, search_period, particles, seed } = TrackerSettings::default();
        Self {
            preset: Preset::Default,
            cues: Vec::new(),
            all_cues: false,
            most_cues: Selection::default().most,
            cue_budget: None,
            frame_budget: budget,
            search_period,
            particles,
            seed,
        }
    }
}

impl Settings {
    /// An engine for single frames. Objects are numbered in the order of `models`.
    pub fn engine(&self, models: impl Into<Arc<[Model]>>) -> Result<Engine, Error> {
        let models: Arc<[Model]> = models.into();
        if self.most_cues == 0 || self.cue_budget.is_some_and(|budget| budget.is_nan() || budget <= 0.0) {
            return Err(Error::Setting("most_cues and cue_budget must be above 0"));
        }
        let evidence =
            self.kinds().into_iter().map(|kind| self.evidence(kind, models.clone())).collect::<Result<_, _>>()?;
        let targets = models.iter().map(|model| model.target().clone()).collect();
        let best = Selection {
            most: self.most_cues,
            budget: self.cue_budget.unwrap_or(f32::INFINITY),
            ..Selection::default()
        };
        let selection = if self.all_cues { Selection::ALL } else { best };
        Ok(Engine { selection, ..Engine::new(targets, evidence, Box::new(Checker::new(models))) })
    }

    /// A tracker for sequences.
    pub fn tracker(&self, models: impl Into<Arc<[Model]>>) -> Result<Tracker, Error> {
        let Self { frame_budget: budget, search_period, particles, seed, .. } = *self;
        Ok(Tracker::new(self.engine(models)?, TrackerSettings { budget, search_period, particles, seed })?)
    }

    fn kinds(&self) -> Vec<CueKind> {
        let all = [CueKind::Depth, CueKind::Sift, CueKind::Lines, CueKind::Colour];
        let is_used = |kind: &CueKind| match self.preset {
            _ if !self.cues.is_empty() => self.cues.contains(kind),
            Preset::Paper => *kind != CueKind::Depth,
            Preset::Default => *kind == CueKind::Depth || cfg!(feature = "vision"),
        };
        all.into_iter().filter(is_used).collect()
    }

    fn evidence(&self, kind: CueKind, models: Arc<[Model]>) -> Result<Evidence, Error> {
        #[cfg(feature = "vision")]
        let preset = |own: Evidence, paper| {
            if self.preset == Preset::Paper { Evidence { model: Box::new(paper), ..own } } else { own }
        };
        match kind {
            CueKind::Depth => Ok(DepthCue::new(models).into_evidence()),
            #[cfg(feature = "vision")]
            CueKind::Sift => Ok(preset(SiftCue::new(models)?.into_evidence(), SiftCue::PAPER)),
            #[cfg(feature = "vision")]
            CueKind::Lines => Ok(preset(LineCue::new(models)?.into_evidence(), LineCue::PAPER)),
            #[cfg(feature = "vision")]
            CueKind::Colour => Ok(preset(ColourCue::new(models)?.into_evidence(), ColourCue::PAPER)),
            #[cfg(not(feature = "vision"))]
            _ => Err(Error::Setting(
                "the SIFT, line and colour cues need OpenCV, and this build lacks the feature `vision`",
            )),
        }
    }
}
