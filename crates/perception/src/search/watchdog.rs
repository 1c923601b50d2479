//! Telling a robot that works from one whose camera, base or odometry has failed.

use std::f32::consts::{PI, TAU};
use std::hash::{DefaultHasher, Hash, Hasher};

use nalgebra::Vector2;
use scanlore_camera::Pyramid;

use super::{Place, Reason};

/// The faults in a row after which the search stops.
const PATIENCE: usize = 3;
/// How far from its orders a base may end up: in metres, as a share of the path, and in radians.
const OFF_PATH: [f32; 2] = [0.15, 0.1];
const OFF_HEADING: f32 = 0.25;

/// What the base was told to do, in the start's frame.
#[derive(Clone, Debug)]
pub(super) struct Order {
    /// From where it stood to its goal.
    pub(super) path: Vec<Place>,
    /// Its heading before and after.
    pub(super) headings: [f32; 2],
    /// Whether the robot chooses its own path.
    pub(super) is_free: bool,
}

/// How an order ended, by the odometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Arrived,
    /// It is somewhere on the way.
    Short,
    /// No way of obeying or failing leads to where it is.
    Jumped,
}

impl Order {
    pub(super) fn length(&self) -> f32 {
        self.path.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum()
    }

    /// How far from its orders the base is, as the metres by which that moves something an arm's length away.
    pub(super) fn error(&self, place: &Place, heading: f32) -> f32 {
        (place - self.path[self.path.len() - 1]).norm() + turn(self.headings[1], heading).abs()
    }

    /// The unit direction in which it would drive on from a place, if it drives at all.
    pub(super) fn onwards(&self, place: &Place) -> Option<Vector2<f32>> {
        let legs = self.path.windows(2).map(|leg| from_leg(leg, place));
        legs.min_by(|a, b| a.0.total_cmp(&b.0))?.1.try_normalize(1e-3)
    }

    pub(super) fn ending(&self, place: &Place, heading: f32, has_failed: bool) -> Ending {
        let (first, last) = (self.path[0], self.path[self.path.len() - 1]);
        let reach = OFF_PATH[0] + OFF_PATH[1] * self.length();
        let faces = |other: f32| turn(other, heading).abs() < OFF_HEADING;
        if (place - last).norm() < reach.min(0.5 * self.length()).max(OFF_PATH[0]) && faces(self.headings[1]) {
            return Ending::Arrived;
        }
        // A base that says that it failed may have stopped within a turn.
        let is_on_leg = |leg: &[Place]| {
            let (gap, way) = from_leg(leg, place);
            gap < reach && (has_failed || faces(way.y.atan2(way.x)) || self.headings.into_iter().any(faces))
        };
        let has_wandered = self.is_free && has_failed && (place - first).norm() < 2.0 * self.length() + 1.0;
        if has_wandered || self.path.windows(2).any(is_on_leg) { Ending::Short } else { Ending::Jumped }
    }
}

/// The distance to a straight leg, and the leg as a vector.
fn from_leg(leg: &[Place], place: &Place) -> (f32, Vector2<f32>) {
    let (way, offset) = (leg[1] - leg[0], place - leg[0]);
    ((offset - way * (offset.dot(&way) / (way.norm_squared() + 1e-9)).clamp(0.0, 1.0)).norm(), way)
}

/// Counts faults in a row.
#[derive(Clone, Debug, Default)]
pub(super) struct Watchdog {
    /// The time and the fingerprint of the last frame.
    last: Option<(f64, u64)>,
    stalls: usize,
    failures: usize,
}

impl Watchdog {
    /// Whether a frame is later than the last, and not a copy of it.
    pub(super) fn is_fresh(&mut self, view: &Pyramid, time: f64) -> bool {
        let mut hasher = DefaultHasher::new();
        view.full()
            .texels
            .pixels()
            .iter()
            .step_by(13)
            .for_each(|texel| (texel.depth.to_bits(), texel.colour).hash(&mut hasher));
        let has_depth = view.full().texels.pixels().iter().any(|texel| texel.depth > 0.0);
        let is_fresh = has_depth && self.last.is_none_or(|(last, print)| time > last && print != hasher.finish());
        if is_fresh {
            (self.last, self.stalls) = (Some((time, hasher.finish())), 0);
        }
        is_fresh
    }

    pub(super) fn stalled(&mut self) -> Result<(), Reason> {
        self.stalls += 1;
        if self.stalls < PATIENCE { Ok(()) } else { Err(Reason::CameraStalled) }
    }

    pub(super) fn moved(&mut self, ending: Ending) -> Result<(), Reason> {
        self.failures = if ending == Ending::Arrived { 0 } else { self.failures + 1 };
        match ending {
            Ending::Jumped => Err(Reason::OdometryJumped),
            _ if self.failures > PATIENCE => Err(Reason::MotionFailed),
            _ => Ok(()),
        }
    }
}

/// The shortest turn between two headings.
pub(super) fn turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
