//! Sequences of RGB-D frames on disk.

use std::path::{Path, PathBuf};

use nalgebra::Isometry3;
use scanlore_camera::{Capture, Image, Rgb};

use super::{Calibration, Messages, StereoCalibration, bag, bop, images, plain};
use crate::{Error, Topics, disk, ros};

/// What a folder does not say of itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The folder of scenes within a BOP folder, if not `test`.
    pub split: Option<PathBuf>,
    /// The folder of meshes within a BOP folder, if not `models`.
    pub models: Option<PathBuf>,
    /// The calibration, if not the YAML file of a plain folder or the `CameraInfo` of a ROS recording.
    pub camera: Option<PathBuf>,
    /// The metres in one count of a depth image, or in a unit of a stereo baseline. It overrules the files.
    pub depth_scale: Option<f32>,
    /// The frames a second, which turns frame numbers into times.
    pub rate: f64,
    /// What to take from a ROS recording.
    pub topics: Topics,
}

impl Default for Layout {
    fn default() -> Self {
        Self { split: None, models: None, camera: None, depth_scale: None, rate: 30.0, topics: Topics::default() }
    }
}

/// The frames of a folder, not yet decoded. No file of truth is ever read.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// The sequences: a BOP folder's scenes, or the one of a plain folder.
    pub sequences: Vec<Sequence>,
    /// A BOP folder's meshes, which are in millimetres, with their object ids.
    pub meshes: Vec<(u32, PathBuf)>,
    /// Whether it is a BOP folder.
    pub is_bop: bool,
}

/// Frames in order of time.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    /// BOP's scene id, or 0.
    pub id: u32,
    /// The frames.
    pub frames: Vec<FrameFiles>,
    /// The number of frames that were passed over because one of their images, or a pose that was asked for, is missing.
    pub dropped: usize,
}

/// One frame's files.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameFiles {
    /// BOP's image id, or the number in the file's name, or else its place in the folder from 0.
    pub id: u32,
    /// In seconds.
    pub time: f64,
    /// The colour or grey image, unless the sequence has none.
    pub colour: Option<PathBuf>,
    /// The depth image, or the right image of a stereo pair.
    pub depth: PathBuf,
    /// The camera.
    pub calibration: Calibration,
    /// Both cameras, if the images are a stereo pair.
    pub stereo: Option<StereoCalibration>,
    /// The camera's pose, if the folder gives it.
    pub camera_from_world: Option<Isometry3<f64>>,
    /// Its pose in the tf frame that was asked for.
    pub frame_from_camera: Option<Isometry3<f64>>,
    /// Where the images are within their files, if those are a ROS recording.
    pub messages: Option<Messages>,
}

impl Recording {
    /// Lists a BOP data set, one of its scenes, a plain folder, an MCAP file or a rosbag2 folder.
    pub fn open(folder: &Path, layout: &Layout) -> Result<Self, Error> {
        if !(layout.rate > 0.0 && layout.rate.is_finite()) {
            return Err(Error::malformed(folder)("the frame rate must be above 0"));
        }
        let alone = |sequence| Self { sequences: vec![sequence], meshes: Vec::new(), is_bop: false };
        let has_only_volumes =
            |files: Vec<PathBuf>| !files.is_empty() && files.iter().all(|file| disk::extension(file) == "mcap");
        let mut recording = if ros::is_recording(folder) || disk::entries(folder).is_ok_and(has_only_volumes) {
            alone(bag::open(folder, layout)?)
        } else {
            layout.topics.expect_none(folder)?;
            bop::open(folder, layout)?.map_or_else(|| plain::open(folder, layout).map(alone), Ok)?
        };
        for frame in recording.sequences.iter_mut().flat_map(|sequence| &mut sequence.frames) {
            frame.calibration.depth_scale = layout.depth_scale.or(frame.calibration.depth_scale);
        }
        if recording.sequences.iter().all(|sequence| sequence.frames.is_empty()) {
            return Err(Error::malformed(folder)("no image has a partner of the same name, number or time"));
        }
        Ok(recording)
    }
}

impl FrameFiles {
    /// Decodes the images, as they are: the distortion of `calibration` is still in them.
    pub fn load(&self) -> Result<Capture, Error> {
        if self.stereo.is_some() {
            return Err(Error::malformed(&self.depth)(
                "it is one of a stereo pair, which needs matching, and so OpenCV",
            ));
        }
        let scale = self.calibration.depth_scale;
        let (colour, depth) = match &self.messages {
            Some(messages) => messages.load(scale)?,
            None => {
                (self.colour.as_deref().map(images::read_colour).transpose()?, images::read_depth(&self.depth, scale)?)
            }
        };
        let intrinsics = self.calibration.intrinsics(depth.size());
        let capture =
            Capture { camera_from_world: self.camera_from_world, ..Capture::new(intrinsics, colour, depth, self.time) };
        capture.frame().check().map_err(Error::malformed(&self.depth))?;
        Ok(capture)
    }

    /// Decodes the left and right images of a stereo pair.
    pub fn load_pair(&self) -> Result<[Image<Rgb>; 2], Error> {
        let left = self.colour.as_ref().filter(|_| self.stereo.is_some());
        let left = left.ok_or_else(|| Error::malformed(&self.depth)("it is not one of a stereo pair"))?;
        Ok([images::read_colour(left)?, images::read_colour(&self.depth)?])
    }
}
