//! What the engine says of a frame.

use scanlore_camera::Pose;
use serde::Serialize;

use crate::twist::about;
use crate::{Conditions, Covariance, Interpretation, Target, difference};

/// The result of one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameReport {
    /// Each wanted object, in the order in which they were asked for.
    pub objects: Vec<ObjectReport>,
}

impl FrameReport {
    /// Each instance that is found, with the index of its object.
    pub fn found(&self) -> impl Iterator<Item = (usize, &Estimate)> {
        let all =
            self.objects.iter().flat_map(|report| report.instances.iter().map(|estimate| (report.object, estimate)));
        all.filter(|(_, estimate)| estimate.state == State::Found)
    }
}

/// One object in one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectReport {
    /// The object's index.
    pub object: usize,
    /// The conditions where its particles project, or in the whole frame if it has none there.
    pub conditions: Conditions,
    /// Every cue, in the engine's order.
    pub cues: Vec<CueReport>,
    /// Its instances: found ones first, and the most probable first.
    pub instances: Vec<Estimate>,
}

impl ObjectReport {
    /// The state of its first instance. An object that is absent is [`State::Searching`].
    pub fn state(&self) -> State {
        self.instances.first().map_or(State::Searching, |estimate| estimate.state)
    }

    pub(crate) fn sort(&mut self) {
        self.instances.sort_by(|a, b| a.state.cmp(&b.state).then(b.probability.total_cmp(&a.probability)));
    }
}

/// One cue, for one object in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CueReport {
    /// `P(O|E)` of Eq. 1.
    pub probability: f32,
    /// Whether it is among the best, which run when the object must be searched for.
    pub chosen: bool,
    /// Whether it ran.
    pub ran: bool,
}

/// How an object stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It is seen in this frame, and is probably the object.
    Found,
    /// Something is seen that may be it, or that fits it in several clearly different poses.
    Tentative,
    /// It was found before, and is not seen now. The pose is where it would be if it had not moved.
    Lost,
    /// There is no sign of it.
    Searching,
}

/// One instance of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Its number, from 1. A tracker keeps it from frame to frame.
    pub id: u32,
    /// How it stands.
    pub state: State,
    /// The probability that it is the object, at about this pose.
    pub probability: f32,
    /// Its pose, in the frame of the object's mesh.
    pub camera_from_object: Pose,
    /// The covariance of a [`Twist`](crate::Twist) about the mesh's origin. It is wide about an axis of spin.
    pub covariance: Covariance,
}

impl Estimate {
    /// At the first of `modes`. The others widen its covariance by their weights.
    pub(crate) fn new(
        id: u32,
        state: State,
        probability: f32,
        modes: &[Interpretation],
        target: &Target,
    ) -> Option<Self> {
        let (pose, total) = (modes.first()?.pose, modes.iter().map(|mode| mode.weight).sum::<f32>());
        let moment = |mode: &Interpretation| {
            let offset = difference(&target.symmetry.nearest(&mode.pose, &pose), &pose, &target.centre);
            (mode.covariance + offset * offset.transpose()) * (mode.weight / total)
        };
        let mut blind = Covariance::zeros();
        blind.fixed_view_mut::<3, 3>(3, 3).copy_from(&target.symmetry.blind_spread(&pose));
        let covariance = about(&modes.iter().map(moment).sum(), &(pose * -target.centre.coords))
            + about(&blind, &(pose * -target.symmetry.centre.coords));
        Some(Self { id, state, probability, camera_from_object: pose, covariance })
    }
}
