//! From a recording's raw images to frames of a pinhole camera, by undistorting or by stereo matching.

use scanlore_camera::{Capture, Image, Rgb, Undistorter};
use scanlore_io::rgbd::{Calibration, FrameFiles};
#[cfg(feature = "vision")]
use scanlore_vision::StereoMatcher;

use crate::Error;

/// A frame's images, decoded.
pub(super) enum Raw {
    Rgbd(Capture),
    Pair([Image<Rgb>; 2]),
}

impl Raw {
    pub(super) fn load(files: &FrameFiles) -> Result<Self, Error> {
        Ok(if files.stereo.is_some() { Self::Pair(files.load_pair()?) } else { Self::Rgbd(files.load()?) })
    }

    fn size(&self) -> [usize; 2] {
        match self {
            Self::Rgbd(capture) => capture.depth.size(),
            Self::Pair([left, _]) => left.size(),
        }
    }
}

/// Keeps the maps of the last calibration.
#[derive(Default)]
pub(super) struct Darkroom {
    calibration: Option<(Calibration, [usize; 2])>,
    undistorter: Option<Undistorter>,
    #[cfg(feature = "vision")]
    matcher: Option<StereoMatcher>,
}

impl Darkroom {
    /// Makes the maps for a frame, unless they are those of the last.
    pub(super) fn prepare(&mut self, files: &FrameFiles, raw: &Raw) -> Result<(), Error> {
        let (calibration, size) = (files.calibration, raw.size());
        if self.calibration != Some((calibration, size)) {
            self.undistorter =
                calibration.distortion.map(|lens| Undistorter::new(calibration.intrinsics(size), lens)).transpose()?;
            #[cfg(feature = "vision")]
            {
                self.matcher = files.stereo.map(|stereo| StereoMatcher::new(&stereo.rig(size))).transpose()?;
            }
            self.calibration = Some((calibration, size));
        }
        Ok(())
    }

    pub(super) fn develop(&mut self, files: &FrameFiles, raw: Raw) -> Result<Capture, Error> {
        self.prepare(files, &raw)?;
        match (raw, &self.undistorter) {
            (Raw::Rgbd(capture), None) => Ok(capture),
            (Raw::Rgbd(capture), Some(undistorter)) => Ok(undistorter.apply(&capture.frame())?),
            (Raw::Pair(pair), _) => {
                Ok(Capture { camera_from_world: files.camera_from_world, ..self.matched(&pair, files.time)? })
            }
        }
    }

    /// A mask of the last frame's raw image, in that frame.
    pub(super) fn undistorted(&self, mask: Image<bool>) -> Image<bool> {
        self.undistorter.as_ref().map(|lens| lens.nearest(&mask)).unwrap_or(mask)
    }

    #[cfg(feature = "vision")]
    fn matched(&self, [left, right]: &[Image<Rgb>; 2], time: f64) -> Result<Capture, Error> {
        Ok(self.matcher.as_ref().ok_or(Error::NeedsOpenCv)?.capture(&left.into(), &right.into(), time)?)
    }

    #[cfg(not(feature = "vision"))]
    fn matched(&self, _: &[Image<Rgb>; 2], _: f64) -> Result<Capture, Error> {
        Err(Error::NeedsOpenCv)
    }
}
