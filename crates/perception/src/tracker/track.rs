//! One instance through time: its filter, the probability that it exists, and its state.

use scanlore_camera::{Pose, Pyramid};

use crate::engine::{FOUND, Sighting};
use crate::{Effort, Estimate, Interpretation, ParticleFilter, State, Target, Verifier};

/// Frames of one scene share most of their errors, so only this share of the log odds carries over.
const MEMORY: f32 = 0.5;
const MAX_LOG_ODDS: f32 = 12.0;
/// The log odds that an instance gains by being where it was predicted.
const CONTINUITY: f32 = 1.2;
/// Below these odds in a frame, no past keeps an instance found.
pub(crate) const KEEP: f32 = 0.1;
/// The log odds of seeing nothing where the object would be in full view.
const MISS: f32 = -8.0;
/// In seconds.
const RECENT: f64 = 2.0;
const GUESSES: usize = 24;
/// Odds that differ by less than this factor differ by noise.
const CLEARLY: f32 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub(crate) id: u32,
    pub(crate) filter: ParticleFilter,
    pub(crate) state: State,
    pub(crate) was_found: bool,
    /// When it was last found, or else when it started.
    pub(crate) last_found: f64,
    log_odds: f32,
    /// The odds of the last frame in which it was seen.
    last_odds: f32,
}

impl Track {
    pub(crate) fn new(id: u32, filter: ParticleFilter, time: f64) -> Self {
        Self { id, filter, state: State::Searching, was_found: false, last_found: time, log_odds: 0.0, last_odds: 0.0 }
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

    /// Whether it is that, and was not found in the last frame.
    pub(crate) fn has_vanished(&self, time: f64) -> bool {
        self.is_recent(time) && self.state != State::Found
    }

    /// Checked poses near the modes, or, failing those, near where the object may have moved to.
    ///
    /// A move must be clearly better. Otherwise a turn that cannot be seen, such as a can's, would feed on itself.
    pub(crate) fn follow(&mut self, verifier: &dyn Verifier, view: &Pyramid, object: usize) -> Vec<Interpretation> {
        let mut poses = verifier.check(view, object, self.filter.modes(), Effort::Follow);
        let odds = poses.iter().map(|pose| pose.weight).fold(0.0, f32::max);
        if self.was_found && odds < (self.last_odds / CLEARLY).max(KEEP) {
            let moved = verifier.check(view, object, &self.filter.guesses(GUESSES), Effort::Follow);
            poses.extend(moved.into_iter().filter(|pose| pose.weight > CLEARLY * odds));
        }
        poses
    }

    pub(crate) fn seen(&mut self, &Sighting { odds, ref poses }: &Sighting, prior_odds: f32, time: f64) {
        self.filter.update(poses);
        self.last_odds = odds;
        let before = match self.state {
            State::Found => self.log_odds * MEMORY + CONTINUITY,
            State::Lost => prior_odds.ln(),
            State::Tentative | State::Searching => self.log_odds * MEMORY + prior_odds.ln(),
        };
        self.log_odds = (before + odds.ln()).min(MAX_LOG_ODDS);
        let is_found = odds >= KEEP && self.log_odds >= FOUND.ln();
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
}
