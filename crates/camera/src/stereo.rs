//! A calibrated pair of cameras.

use crate::{DepthNoise, Distortion, Error, Intrinsics, Pose, Vector};

/// The standard deviation of a matched disparity, in pixels.
const DISPARITY_NOISE: f32 = 0.2;

/// Two cameras side by side, whose images have one size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StereoRig {
    /// The left camera, then the right.
    pub cameras: [Intrinsics; 2],
    /// Their lenses, unless the images are undistorted already.
    pub lenses: [Option<Distortion>; 2],
    /// OpenCV's `R` and `T`, in metres. The x of `T` is negative.
    pub right_from_left: Pose,
}

impl StereoRig {
    /// Two like cameras whose images are rectified.
    pub fn rectified(camera: Intrinsics, baseline: f32) -> Self {
        Self { cameras: [camera; 2], lenses: [None; 2], right_from_left: Pose::translation(-baseline, 0.0, 0.0) }
    }

    /// The metres between the cameras.
    pub fn baseline(&self) -> f32 {
        self.right_from_left.translation.vector.norm()
    }

    /// The noise of its depths. An error of `e` pixels in a disparity is one of `e · z² / (focal · baseline)` in depth.
    pub fn noise(&self) -> DepthNoise {
        DepthNoise { growth: DISPARITY_NOISE / (self.cameras[0].focal[0] * self.baseline()), ..DepthNoise::default() }
    }

    /// Fails unless the second camera is to the right of the first, and looks about the same way.
    pub fn check(&self) -> Result<(), Error> {
        self.cameras.iter().try_for_each(Intrinsics::check)?;
        self.cameras[0].check_size("right camera's image", self.cameras[1].size)?;
        let towards_left = (self.right_from_left.translation.vector / self.baseline()).dot(&-Vector::x());
        Err(Error::Rig(match (self.baseline(), self.right_from_left.rotation.angle(), towards_left) {
            (0.001..10.0, ..0.8, 0.8..) => return Ok(()),
            (0.001..10.0, ..0.8, ..-0.8) => "its second camera is left of its first; calibrate with the left one first",
            (0.001..10.0, ..0.8, _) => "its cameras are not side by side",
            (0.001..10.0, _, _) => "its cameras do not look the same way",
            _ => "its baseline must be from 1 mm to 10 m",
        }))
    }
}
