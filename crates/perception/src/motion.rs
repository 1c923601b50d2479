//! How an object may move between frames.

use crate::{Covariance, Twist, spread};

/// What is known of the time between two frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// Its length.
    pub seconds: f32,
    /// How far the camera's own motion has moved the object in the camera's frame, if odometry tells.
    pub odometry: Option<Twist>,
    /// The object's last speed, apart from odometry, as a twist a second.
    pub velocity: Twist,
    /// The object's distance in metres.
    pub range: f32,
}

/// One way in which an object may move, after odometry has been applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// Its probability.
    pub weight: f32,
    /// The expected change.
    pub drift: Twist,
    /// The uncertainty of that change.
    pub covariance: Covariance,
}

/// Predicts an object's motion.
pub trait MotionModel: Send + Sync {
    /// The ways in which it may move. There must be at least one.
    fn moves(&self, step: &Step) -> Vec<Move>;
}

/// An object mostly stays where it is or keeps its speed, and sometimes jerks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StillOrMoving {
    /// The error of odometry, as a share of the motion that it reports.
    pub odometry_error: f32,
    /// The standard deviation of a sudden speed, in metres a second.
    pub speed: f32,
    /// The same for turning, in radians a second.
    pub turn_rate: f32,
}

impl Default for StillOrMoving {
    fn default() -> Self {
        Self { odometry_error: 0.1, speed: 0.4, turn_rate: 2.0 }
    }
}

impl MotionModel for StillOrMoving {
    fn moves(&self, step: &Step) -> Vec<Move> {
        // Over a long gap, a speed tells nothing and the uncertainty has no need to grow further.
        let seconds = step.seconds.clamp(0.01, 0.5);
        let drift = if step.seconds < 0.5 { step.velocity * step.seconds } else { Twist::zeros() };
        let share_of = |twist: &Twist, share: f32| spread(twist.xyz().norm() * share, twist.rows(3, 3).norm() * share);
        let slip = share_of(&step.odometry.unwrap_or_default(), self.odometry_error);
        // A camera that turns unreported moves far things most.
        let speed = self.speed * if step.odometry.is_some() { 1.0 } else { step.range.max(1.0) };
        let sudden = |share: f32| slip + spread(speed * seconds * share, self.turn_rate * seconds * share);
        let still = if step.odometry.is_some() { 0.8 } else { 0.15 };
        vec![
            Move { weight: still, drift: Twist::zeros(), covariance: sudden(0.03) },
            Move { weight: 0.9 - still, drift, covariance: sudden(0.2) + share_of(&drift, 0.3) },
            Move { weight: 0.1, drift: Twist::zeros(), covariance: sudden(1.0) + share_of(&drift, 1.0) },
        ]
    }
}
