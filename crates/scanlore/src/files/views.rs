//! From a folder of frames to a mesh.

use std::path::PathBuf;

use scanlore_camera::{Image, Mesh, Pixel, Window};
use scanlore_io::rgbd::{FrameFiles, Layout, Recording, find_masks, read_mask};
use scanlore_object::views::{Cutout, MAX_VIEWS, Region, scan};
use serde::Serialize;

use super::darkroom::{Darkroom, Raw};
use super::in_file;
use crate::{Error, Stage, Watch};

/// Frames of one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Views {
    /// A plain folder of RGB-D frames or stereo pairs, or one BOP scene.
    pub input: PathBuf,
    /// What the input does not say of itself.
    pub layout: Layout,
    /// A folder of masks or one mask, if not the input's own. A frame without a mask is not used.
    pub masks: Option<PathBuf>,
    /// In place of masks, the pixels around the object: one rectangle for all frames, or one for each.
    pub crops: Vec<Window>,
    /// Whether to ignore the camera's poses, and align the views.
    pub no_odometry: bool,
}

/// A frame that an object was learnt from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UsedView {
    /// The frame's id.
    pub frame: u32,
    /// The model's `camera_from_object` in it, by rows, unless it fits no other view and was left out.
    pub pose: Option<[[f32; 4]; 4]>,
}

impl Views {
    /// Of many frames, an even choice is used.
    pub(super) fn scan(&self, watch: &mut Watch) -> Result<(Mesh, Vec<UsedView>), Error> {
        let refuse = |cause: String| in_file(&self.input)(Error::Objects(cause));
        let sequences = Recording::open(&self.input, &self.layout)?.sequences;
        let [sequence] = &sequences[..] else {
            return Err(refuse(format!("it has {} scenes; give the folder of one", sequences.len())));
        };
        let frames = &sequence.frames;
        if self.crops.len() > 1 && self.crops.len() != frames.len() {
            return Err(refuse(format!(
                "it has {} frames, but there are {} crops; give one, or one for each",
                frames.len(),
                self.crops.len()
            )));
        }
        let masks = if self.crops.is_empty() { find_masks(&self.input, self.masks.as_deref(), frames)? } else { None };
        let usable: Vec<usize> =
            (0..frames.len()).filter(|&index| masks.as_ref().is_none_or(|masks| masks[index].is_some())).collect();
        let count = usable.len().min(MAX_VIEWS);
        let chosen: Vec<usize> = (0..count).map(|place| usable[place * usable.len() / count]).collect();

        let (mut darkroom, mut cutouts) = (Darkroom::default(), Vec::new());
        for &index in &chosen {
            let mask = masks.as_ref().and_then(|masks| masks[index].as_ref());
            let cut =
                || self.cut_out(&mut darkroom, &frames[index], mask, self.crops.get(index).or(self.crops.first()));
            cutouts.push(watch.step(Stage::Read, cutouts.len() as f32 / count as f32, cut)?);
        }
        let scanned = watch.run(Stage::Learn, |_| scan(&cutouts).map_err(in_file(&self.input)))?;
        let used = chosen.iter().zip(&scanned.camera_from_object);
        let used = used.map(|(&index, pose)| UsedView {
            frame: frames[index].id,
            pose: pose.map(|pose| pose.to_matrix().transpose().into()),
        });
        Ok((scanned.mesh, used.collect()))
    }

    fn cut_out(
        &self,
        darkroom: &mut Darkroom,
        files: &FrameFiles,
        mask: Option<&PathBuf>,
        crop: Option<&Window>,
    ) -> Result<Cutout, Error> {
        let raw = Raw::load(files)?;
        let mut capture = darkroom.develop(files, raw).map_err(in_file(&files.depth))?;
        capture.camera_from_world.take_if(|_| self.no_odometry);
        let size = capture.intrinsics.size;
        let region = match (mask, crop) {
            (Some(file), _) => {
                let mask = read_mask(file)?;
                capture.intrinsics.check_size("mask", mask.size()).map_err(in_file(file))?;
                Region::Mask(darkroom.undistorted(mask))
            }
            (None, Some(crop)) => {
                let mask =
                    darkroom.undistorted(Image::from_fn(size, |[x, y]| crop.x.contains(&x) && crop.y.contains(&y)));
                let inside = Window::whole(size).grid(1).filter(|&at| mask[at]);
                Region::Box(Window::around(inside.map(|[x, y]| Pixel::new(x as f32, y as f32)), size))
            }
            (None, None) => Region::Alone,
        };
        Cutout::new(&capture, &region).map_err(in_file(mask.unwrap_or(&files.depth)))
    }
}
