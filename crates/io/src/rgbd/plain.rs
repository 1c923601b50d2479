//! A folder of colour and depth images, or of left and right images, with a camera file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::folder::{extension, images_named, list, read_text, stem};
use super::{Calibration, FrameFiles, Layout, Sequence, StereoCalibration};
use crate::Error;
use crate::poses::{self, nearest};

const COLOUR_NAMES: &[&str] = &["rgb", "colour", "color", "images", "image", "grey", "gray"];
const DEPTH_NAMES: &[&str] = &["depths", "depth"];
const LEFT_NAMES: &[&str] = &["left", "im0"];
const RIGHT_NAMES: &[&str] = &["right", "im1"];
pub(super) const MASK_NAMES: &[&str] = &["masks", "mask"];
/// Images whose names are times pair up, with each other and with a pose, within this many seconds.
pub(super) const SAME_MOMENT: f64 = 0.02;

pub(super) fn open(folder: &Path, layout: &Layout) -> Result<Sequence, Error> {
    let entries = list(folder)?;
    let images = |names| images_named(&entries, names);
    let (mut colours, mut depths) = (images(COLOUR_NAMES)?, images(DEPTH_NAMES)?);
    colours.retain(|path| {
        path.parent() != Some(folder) || !["depth", "mask"].iter().any(|word| stem(path).contains(word))
    });
    let (calibration, stereo) = if depths.is_empty() {
        (colours, depths) = (images(LEFT_NAMES)?, images(RIGHT_NAMES)?);
        if colours.is_empty() || depths.is_empty() {
            let cause = "it is not a BOP folder, and has no depth/ folder, no left/ and right/ folders, and no images with those words in their names";
            return Err(Error::malformed(folder)(cause));
        }
        // Middlebury's im1E and im1L are the same view in other light.
        depths.retain(|path| !["im1e", "im1l"].contains(&&*stem(path)));
        let stereo = StereoCalibration::read(&stereo_files(folder, &entries, layout)?, layout.depth_scale)?;
        (stereo.cameras[0], Some(stereo))
    } else {
        (Calibration::read(&camera_file(folder, &entries, layout)?)?, None)
    };
    let are_timed = depths.iter().chain(&colours).all(|path| time_of(path).is_some());
    for paths in [&mut colours, &mut depths].into_iter().filter(|_| are_timed) {
        paths.sort_by(|a, b| time_of(a).unwrap_or(0.0).total_cmp(&time_of(b).unwrap_or(0.0)));
    }
    let colour_times: Vec<f64> = colours.iter().filter_map(|path| time_of(path)).collect();
    let by_key: HashMap<String, &PathBuf> = colours.iter().map(|path| (key(path), path)).collect();
    let numbers: Option<Vec<u32>> = depths.iter().map(|path| number_of(path)).collect();
    let numbers = numbers.filter(|numbers| !are_timed && numbers.is_sorted_by(|a, b| a < b));

    let mut frames = Vec::new();
    for (place, depth) in depths.into_iter().enumerate() {
        let id = numbers.as_ref().map_or(place as u32, |numbers| numbers[place]);
        let time = time_of(&depth).filter(|_| are_timed);
        let colour = match time {
            Some(time) => nearest(&colour_times, time, SAME_MOMENT).map(|index| colours[index].clone()),
            None => by_key.get(&key(&depth)).map(|&path| path.clone()),
        };
        let time = time.unwrap_or(f64::from(id) / layout.rate);
        frames.push(FrameFiles {
            id,
            time,
            colour,
            depth,
            calibration,
            stereo,
            camera_from_world: None,
            frame_from_camera: None,
            messages: None,
        });
    }
    add_poses(&folder.join("poses.txt"), &mut frames, are_timed)?;
    let listed = frames.len().max(colours.len());
    frames.retain(|frame| frame.colour.is_some() || colours.is_empty());
    Ok(Sequence { id: 0, dropped: listed - frames.len(), frames })
}

fn camera_file(folder: &Path, entries: &[PathBuf], layout: &Layout) -> Result<PathBuf, Error> {
    let files: Vec<&PathBuf> = entries.iter().filter(|path| is_yaml(path)).collect();
    let named = files.iter().copied().find(|path| stem(path) == "camera");
    match (layout.camera.as_ref().or(named), &files[..]) {
        (Some(file), _) | (None, &[file]) => Ok(file.clone()),
        (None, []) => Err("the intrinsics are missing: add a camera.yaml from OpenCV or ROS, or give --camera"),
        (None, _) => Err("it has several YAML files; give the one with the intrinsics as --camera"),
    }
    .map_err(Error::malformed(folder))
}

/// OpenCV's sample writes `intrinsics.yml` and `extrinsics.yml`, which are read together.
fn stereo_files(folder: &Path, entries: &[PathBuf], layout: &Layout) -> Result<Vec<PathBuf>, Error> {
    let beside = layout.camera.as_ref().map(|file| list(&Path::new(".").join(file).with_file_name(""))).transpose()?;
    let is_half = |path: &Path| is_yaml(path) && ["intrinsics", "extrinsics"].contains(&&*stem(path));
    let halves: Vec<PathBuf> =
        beside.as_deref().unwrap_or(entries).iter().filter(|path| is_half(path)).cloned().collect();
    let middlebury = entries.iter().find(|path| stem(path) == "calib" && extension(path) == "txt");
    Ok(match (&layout.camera, middlebury) {
        (file, _) if halves.len() == 2 && file.as_deref().is_none_or(is_half) => halves,
        (None, Some(file)) if !entries.iter().any(|path| is_yaml(path)) => vec![file.clone()],
        _ => vec![camera_file(folder, entries, layout)?],
    })
}

fn is_yaml(path: &Path) -> bool {
    ["yaml", "yml"].contains(&&*extension(path))
}

/// What the names of a frame's images share.
pub(super) fn key(path: &Path) -> String {
    let words = [COLOUR_NAMES, DEPTH_NAMES, LEFT_NAMES, RIGHT_NAMES, MASK_NAMES].concat();
    let rest = words.iter().fold(stem(path), |name, word| name.replace(word, ""));
    rest.trim_matches(|letter: char| !letter.is_alphanumeric()).into()
}

/// The seconds in a name such as `1305031102.175304`, or in one of nanoseconds since 1970.
fn time_of(path: &Path) -> Option<f64> {
    let key = key(path);
    let value = key.parse().ok().filter(|value: &f64| value.is_finite())?;
    if key.contains('.') { Some(value) } else { (value > 1e17).then_some(value / 1e9) }
}

/// The last number in a name.
fn number_of(path: &Path) -> Option<u32> {
    key(path).rsplit(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// The file has `world_from_camera`: by time if both it and the images have times, or else one for each depth image.
fn add_poses(file: &Path, frames: &mut [FrameFiles], are_timed: bool) -> Result<(), Error> {
    if !file.exists() {
        return Ok(());
    }
    let mut poses = poses::parse(&read_text(file)?).map_err(Error::malformed(file))?;
    let by_time = are_timed && poses.iter().all(|pose| pose.time.is_some());
    if by_time {
        poses.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)));
    } else if poses.len() != frames.len() {
        return Err(Error::malformed(file)(format!("it has {} poses for {} depth images", poses.len(), frames.len())));
    }
    let times: Vec<f64> = poses.iter().filter_map(|pose| pose.time).collect();
    for (place, frame) in frames.iter_mut().enumerate() {
        let index = if by_time { nearest(&times, frame.time, SAME_MOMENT) } else { Some(place) };
        frame.camera_from_world = index.map(|index| poses[index].map_from_scan.inverse());
    }
    Ok(())
}
