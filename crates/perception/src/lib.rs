//! The cognitive perception engine of Kim, Lee and Lee: watch the conditions, choose the evidence
//! that suits them, and fuse it over time.
//!
//! It knows no particular cue and no object's shape: those come in through [`Cue`] and [`Verifier`].
//! [`Engine`] finds objects in one frame, and [`Tracker`] follows them through a sequence, and [`search`]
//! moves a robot to find one. The parts are usable alone: [`InSitu`], [`Selector`] and [`ParticleFilter`].
//!
//! ```
//! use scanlore_camera::{Point, Pose};
//! use scanlore_perception::{Interpretation, ParticleFilter, Symmetry, Target, spread};
//!
//! let target = Target { centre: Point::origin(), diameter: 0.1, symmetry: Symmetry::default() };
//! let seen = |x, weight| Interpretation { pose: Pose::translation(x, 0.0, 1.0), covariance: spread(0.002, 0.02), weight };
//!
//! let mut filter = ParticleFilter::new(target, 200, 0);
//! filter.update(&[seen(0.0, 0.75), seen(0.3, 0.25)]);
//! assert_eq!(filter.modes().len(), 2);
//! assert!((filter.modes()[0].weight - 0.75).abs() < 1e-3);
//! ```

mod canny;
mod cue;
mod engine;
mod error;
mod evidence;
mod filter;
mod monitor;
mod motion;
mod report;
pub mod search;
mod selection;
mod symmetry;
mod tracker;
mod twist;

pub use canny::canny;
pub use cue::{Candidate, Cost, Cue, Effort, Interpretation, Target, Verifier};
pub use engine::{Engine, Evidence, Wanted};
pub use error::Error;
pub use evidence::{Curve, Curves, EvidenceModel, ObjectCurves};
pub use filter::ParticleFilter;
pub use monitor::{Conditions, InSitu, Monitor};
pub use motion::{MotionModel, Move, Step, StillOrMoving};
pub use report::{CueReport, Estimate, FrameReport, ObjectReport, State};
pub use selection::{Selection, Selector, posterior};
pub use symmetry::{Spin, Symmetry};
pub use tracker::{Tracker, TrackerSettings};
pub use twist::{Covariance, Twist, difference, nudged, spread};
