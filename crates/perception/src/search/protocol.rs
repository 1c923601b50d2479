//! What passes between a robot and its search.

use std::fmt;

use nalgebra::Isometry3;
use scanlore_camera::{Frame, Pose, Stance};
use serde::Serialize;

/// What the robot has to tell.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// It stands still, at the start or after a motion, and has taken a frame.
    Frame {
        /// The frame. Its `camera_from_world`, if it has one, is in the odometry's frame, and overrules the head's angles.
        frame: &'a Frame<'a>,
        /// The odometry, and the head's angles.
        stance: Stance,
    },
    /// It refused the motion, or could not finish it.
    MotionFailed,
    /// The camera gave no frame in time.
    NoFrame,
}

/// What the robot should do.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Make this motion, and then take a frame.
    Move(Motion),
    /// Stay, and take a frame.
    Look,
    /// The search is over. Any further event gets the same answer.
    Stop(Verdict),
}

/// A motion, in the odometry's frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Motion {
    /// The corners to drive straight through before the goal. It is empty for a robot with its own navigation.
    pub via: Vec<[f64; 2]>,
    /// Where to stand and look.
    pub goal: Stance,
    /// Why.
    pub purpose: Purpose,
}

/// Why a view is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// To find something that may be the object.
    Search,
    /// To collect evidence on something that may be.
    Confirm,
    /// To see whether the way to another view is free.
    Way,
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The object is in the last frame.
    Found {
        /// Its pose in that frame, which no drift has touched.
        camera_from_object: Pose,
        /// Its pose in the odometry's frame.
        world_from_object: Isometry3<f64>,
        /// The probability that it is the object.
        probability: f32,
    },
    /// No view is left in which the object is likely to show.
    Absent {
        /// The share of the sector's volume that no view has reached, such as the inside of furniture, or that none
        /// could come near enough to.
        unseen: f32,
    },
    /// It could not go on.
    GaveUp(Reason),
}

/// Why a search gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "its Display says what each means")]
pub enum Reason {
    OutOfViews,
    NoWay,
    Unsure,
    MotionFailed,
    CameraStalled,
    OdometryJumped,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfViews => "it has taken all the views that it may",
            Self::NoWay => "much of the sector is unseen, and there is no safe way to see it",
            Self::Unsure => "something is probably the object, but no view settles it or its pose",
            Self::MotionFailed => "four motions in a row were refused or not finished",
            Self::CameraStalled => "three frames in a row were missing, repeated or without depth",
            Self::OdometryJumped => {
                "the odometry has jumped, or much of the room has changed, so the map no longer fits"
            }
        })
    }
}
