//! The layout of the BOP benchmark's data sets. Its lengths are millimetres.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nalgebra::{Isometry3, Matrix3, Rotation3, Vector3};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::folder::{extension, images_in, list, read_text, stem};
use super::{Calibration, FrameFiles, Layout, Recording, Sequence};
use crate::Error;

const CAMERAS: &str = "scene_camera.json";

/// A row of a targets file, such as `test_targets_bop19.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct BopTarget {
    /// The scene.
    pub scene_id: u32,
    /// The frame.
    pub im_id: u32,
    /// The object. Without one, all objects are wanted.
    pub obj_id: Option<u32>,
    /// How many instances of it there are.
    pub inst_count: Option<usize>,
}

#[derive(Deserialize)]
struct Camera {
    #[serde(rename = "cam_K")]
    matrix: Option<Vec<f32>>,
    depth_scale: Option<f32>,
    #[serde(rename = "cam_R_w2c")]
    rotation: Option<[f64; 9]>,
    #[serde(rename = "cam_t_w2c")]
    shift: Option<[f64; 3]>,
}

/// Reads a targets file.
pub fn read_targets(path: &Path) -> Result<Vec<BopTarget>, Error> {
    read_json(path)
}

/// The id in a name such as `obj_000005`.
pub fn object_id(name: &str) -> Option<u32> {
    name.to_lowercase().strip_prefix("obj_")?.parse().ok()
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_str(&read_text(path)?).map_err(Error::malformed(path))
}

/// Nothing if the folder is not laid out so.
pub(super) fn open(folder: &Path, layout: &Layout) -> Result<Option<Recording>, Error> {
    let entries = list(folder)?;
    let (root, scenes) = if folder.join(CAMERAS).is_file() {
        (folder.join("../.."), vec![folder.canonicalize().map_err(Error::io(folder))?])
    } else if let Some(split) = split(folder, &entries, layout)? {
        (folder.into(), scenes_in(&list(&split)?))
    } else if scenes_in(&entries).iter().any(|scene| scene.join(CAMERAS).is_file()) {
        (folder.join(".."), scenes_in(&entries))
    } else {
        return Ok(None);
    };
    let models = root.join(layout.models.as_deref().unwrap_or("models".as_ref()));
    let files = if models.is_dir() || layout.models.is_some() { list(&models)? } else { Vec::new() };
    let meshes = files.into_iter().filter(|path| extension(path) == "ply");
    let meshes = meshes.filter_map(|path| Some((object_id(&stem(&path))?, path))).collect();
    let sequences = scenes.iter().map(|scene| read_scene(scene, layout)).collect::<Result<_, _>>()?;
    Ok(Some(Recording { sequences, meshes, is_bop: true }))
}

fn scenes_in(entries: &[PathBuf]) -> Vec<PathBuf> {
    entries.iter().filter(|path| stem(path).parse::<u32>().is_ok() && path.is_dir()).cloned().collect()
}

/// The folder that was asked for, or `test`, or else the only one that holds scenes.
fn split(folder: &Path, entries: &[PathBuf], layout: &Layout) -> Result<Option<PathBuf>, Error> {
    let holds_scenes = |path: &&PathBuf| list(path).is_ok_and(|inside| !scenes_in(&inside).is_empty());
    let splits: Vec<&PathBuf> = entries.iter().filter(holds_scenes).collect();
    let wanted = folder.join(layout.split.as_deref().unwrap_or("test".as_ref()));
    match splits[..] {
        _ if holds_scenes(&&wanted) => Ok(Some(wanted)),
        [] if layout.split.is_none() => Ok(None),
        [only] if layout.split.is_none() => Ok(Some(only.clone())),
        _ => {
            let names: Vec<String> = splits.iter().map(|path| stem(path)).collect();
            Err(Error::malformed(&wanted)(format!("it holds no scenes; --split chooses among [{}]", names.join(", "))))
        }
    }
}

fn read_scene(scene: &Path, layout: &Layout) -> Result<Sequence, Error> {
    let (entries, file) = (list(scene)?, scene.join(CAMERAS));
    if !file.is_file() {
        return Err(Error::malformed(scene)(format!("the intrinsics are missing: there is no {CAMERAS}")));
    }
    let cameras: BTreeMap<u32, Camera> = read_json(&file)?;
    let by_id = |paths: Vec<PathBuf>| -> BTreeMap<u32, PathBuf> {
        paths.into_iter().filter_map(|path| Some((stem(&path).parse().ok()?, path))).collect()
    };
    let mut colours = images_in(&entries, &["rgb", "gray"])?.map(by_id);
    let depths = images_in(&entries, &["depth"])?.ok_or_else(|| Error::malformed(scene)("it has no depth folder"))?;
    let mut frames = Vec::new();
    for (id, depth) in by_id(depths) {
        let colour = match &mut colours {
            Some(colours) if !colours.contains_key(&id) => continue,
            colours => colours.as_mut().and_then(|colours| colours.remove(&id)),
        };
        let Some(camera @ Camera { matrix: Some(matrix), .. }) = cameras.get(&id) else {
            return Err(Error::malformed(&file)(format!("the intrinsics are missing: frame {id} has no cam_K")));
        };
        let calibration = Calibration::from_matrix(matrix).map_err(Error::malformed(&file))?;
        let calibration = Calibration { depth_scale: Some(camera.depth_scale.unwrap_or(1.0) / 1000.0), ..calibration };
        let camera_from_world = camera.rotation.zip(camera.shift).map(|(rotation, shift)| {
            let rotation =
                nalgebra::UnitQuaternion::from(Rotation3::from_matrix_unchecked(Matrix3::from_row_slice(&rotation)));
            Isometry3::from_parts((Vector3::from(shift) / 1000.0).into(), nalgebra::Unit::new_normalize(*rotation))
        });
        frames.push(FrameFiles {
            frame_from_camera: None,
            messages: None,
            id,
            time: f64::from(id) / layout.rate,
            colour,
            depth,
            calibration,
            stereo: None,
            camera_from_world,
        });
    }
    Ok(Sequence { id: stem(scene).parse().unwrap_or(0), dropped: cameras.len().saturating_sub(frames.len()), frames })
}
