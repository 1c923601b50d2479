//! One instance through time: its filter, the probability that it exists, and its state.

use scanlore_camera::{Intrinsics, Pixel, Pose, Pyramid, Window};

use crate::engine::{FOUND, Sighting};
use crate::{Effort, Estimate, Interpretation, ParticleFilter, State, Target, Verifier};

/// Frames of one scene share most of their errors, so only this share of the log odds carries over.
const MEMORY: f32 = 0.5;
const MAX_LOG_ODDS: f32 = 12.0;
/// A found instance stays found down to these odds in a frame, since its place was predicted.
pub(crate) const KEEP: f32 = 0.1;
/// The log odds of seeing nothing where the object would be in full view.
const MISS: f32 = -8.0;
/// In seconds.
const RECENT: f64 = 2.0;
const SCATTERED: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub(crate) id: u32,
    pub(crate) filter: ParticleFilter,
    pub(crate) state: State,
    pub(crate) was_found: bool,
    /// When it was last found, or else when it started.
    pub(crate) last_found: f64,
    log_odds: f32,
}

impl Track {
    pub(crate) fn new(id: u32, filter: ParticleFilter, time: f64) -> Self {
        Self { id, filter, state: State::Searching, was_found: false, last_found: time, log_odds: 0.0 }
    }

    pub(crate) fn pose(&self) -> Option<&Pose> {
        self.filter.modes().first().map(|mode| &mode.pose)
    }

    /// How far a sighting is from where it should be, in diameters.
    pub(crate) fn gap(&self, sighting: &Sighting, target: &Target) -> f32 {
        self.pose().map_or(f32::MAX, |pose| target.gap(pose, &sighting.poses[0].pose))
    }

    /// Whether it has been found so lately that it is probably still about.
    pub(crate) fn is_recent(&self, time: f64) -> bool {
        self.was_found && time - self.last_found < RECENT
    }

    /// Checked poses near the prediction, or, failing those, near the scattered particles.
    pub(crate) fn follow(&mut self, verifier: &dyn Verifier, view: &Pyramid, object: usize) -> Vec<Interpretation> {
        let mut poses = verifier.check(view, object, &self.filter.expected(), Effort::Follow);
        // A sharp drop in the odds may be a fit that has slipped, as well as a new occlusion.
        let expected = (self.log_odds * (1.0 - MEMORY) - 1.5).exp().max(KEEP);
        if self.was_found && poses.iter().all(|pose| pose.weight < expected) {
            poses.extend(verifier.check(view, object, &self.filter.scattered(SCATTERED), Effort::Follow));
        }
        poses
    }

    pub(crate) fn seen(&mut self, &Sighting { odds, ref poses }: &Sighting, time: f64) {
        self.filter.update(poses);
        let is_kept = self.state == State::Found && odds >= KEEP;
        let before = if self.state == State::Lost { 0.0 } else { self.log_odds };
        self.log_odds = (before * MEMORY + odds.ln()).min(MAX_LOG_ODDS);
        if is_kept {
            self.log_odds = self.log_odds.max(FOUND.ln());
        }
        let is_found = is_kept || (odds >= FOUND && self.log_odds >= FOUND.ln());
        self.state = if is_found { State::Found } else { State::Tentative };
        if is_found {
            (self.was_found, self.last_found) = (true, time);
        }
    }

    /// It is not seen, though this share of it would be if it had stayed.
    pub(crate) fn missed(&mut self, exposure: f32) {
        self.filter.update(&[]);
        // Out of sight, the belief fades towards even odds.
        self.log_odds = (self.log_odds * 0.9 + MISS * exposure).max(-MAX_LOG_ODDS);
        self.state = if self.was_found { State::Lost } else { State::Searching };
    }

    pub(crate) fn estimate(&self, target: &Target) -> Option<Estimate> {
        Estimate::new(self.id, self.state, 1.0 / (1.0 + (-self.log_odds).exp()), self.filter.modes(), target)
    }

    /// Corners of the part of the image to which the particles project.
    pub(crate) fn extent(&self, target: &Target, camera: &Intrinsics) -> impl Iterator<Item = Pixel> {
        let windows =
            self.filter.particles().iter().map(|at| camera.window_of(&(at * target.centre), target.diameter / 2.0));
        let corners = |Window { x, y }| [[x.start, y.start], [x.end - 1, y.end - 1]];
        windows.filter(|window| window.area() > 0).flat_map(corners).map(|[x, y]| Pixel::new(x as f32, y as f32))
    }
}
