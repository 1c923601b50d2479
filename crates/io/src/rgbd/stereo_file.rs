//! Calibrations of a stereo pair: OpenCV's YAML and Middlebury's `calib.txt`.

use std::collections::HashMap;
use std::path::Path;

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use scanlore_camera::{Pose, StereoRig, Vector};

use super::Calibration;
use super::camera_file::Keys;
use super::folder::{extension, read_text};
use crate::Error;
use crate::error::Parsed;

/// A baseline under the first is in metres, and one over the second in millimetres. Between them it may be anything.
const BASELINES: [f32; 2] = [1.5, 40.0];

/// Two cameras, as files describe them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StereoCalibration {
    /// The left camera, then the right.
    pub cameras: [Calibration; 2],
    /// OpenCV's `R` and `T`, in metres.
    pub right_from_left: Pose,
}

impl StereoCalibration {
    /// Reads Middlebury's `.txt`, or the keys of one or more YAML files together.
    ///
    /// `scale` is the metres in a unit of the baseline. Without it, a YAML file's `depth_scale` or else the baseline's size decides.
    pub fn read(files: &[impl AsRef<Path>], scale: Option<f32>) -> Result<Self, Error> {
        let first = files.first().map_or(Path::new(""), AsRef::as_ref);
        if extension(first) == "txt" {
            return middlebury(&read_text(first)?, scale).map_err(Error::malformed(first));
        }
        let mut keys = Keys::default();
        for file in files.iter().map(AsRef::as_ref) {
            keys.add(&read_text(file)?).map_err(Error::malformed(file))?;
        }
        opencv(&keys, scale).map_err(Error::malformed(first))
    }

    /// The rig, whose size is that of the images if the files gave none.
    pub fn rig(&self, image_size: [usize; 2]) -> StereoRig {
        StereoRig {
            cameras: self.cameras.map(|camera| camera.intrinsics(image_size)),
            lenses: self.cameras.map(|camera| camera.distortion),
            right_from_left: self.right_from_left,
        }
    }
}

fn opencv(keys: &Keys, scale: Option<f32>) -> Parsed<StereoCalibration> {
    let camera = |number: u8, side: &str| {
        let names = |stems: &[&str]| {
            let spellings = |stem: &&str| {
                [
                    format!("{stem}{number}"),
                    format!("{stem}_{side}"),
                    format!("{side}_{stem}"),
                    format!("{stem}{}", &side[..1]),
                ]
            };
            stems.iter().flat_map(spellings).collect::<Vec<_>>()
        };
        let matrix = keys.numbers(&names(&["m", "k", "camera_matrix"]))?.ok_or(format!(
            "the {side} camera's intrinsics are missing: it needs M{number}, K{number} or cameraMatrix{number}"
        ))?;
        let lens = keys.numbers(&names(&["d", "dist_coeffs", "distortion_coefficients", "dist"]))?;
        // A lens that is not found would pass for none, and give wrong depths.
        let lens =
            lens.ok_or(format!("the {side} lens is missing: it needs D{number} or distCoeffs{number}, even if all 0"))?;
        keys.camera(&matrix, &lens)
    };
    let cameras = [camera(1, "left")?, camera(2, "right")?];
    let rotation = match keys.numbers(&["r", "rotation"])?.as_deref() {
        Some(&[x, y, z]) => UnitQuaternion::new(Vector::new(x, y, z)),
        Some(values) if values.len() == 9 && Matrix3::from_row_slice(values).is_special_orthogonal(1e-2) => {
            UnitQuaternion::new_normalize(*UnitQuaternion::from(Rotation3::from_matrix_unchecked(
                Matrix3::from_row_slice(values),
            )))
        }
        _ => return Err("it needs R, the rotation from the left camera to the right".into()),
    };
    let Some(&[x, y, z]) = keys.numbers(&["t", "translation"])?.as_deref() else {
        return Err("it needs T, the three numbers of the shift from the left camera to the right".into());
    };
    let shift = Vector::new(x, y, z);
    let scale = match (scale.or(cameras[0].depth_scale), shift.norm()) {
        (Some(scale), _) => scale,
        (None, baseline) if baseline < BASELINES[0] => 1.0,
        (None, baseline) if baseline >= BASELINES[1] => 0.001,
        (None, baseline) => {
            return Err(format!(
                "its baseline of {baseline} has no clear unit; give the metres in one as --depth-scale, such as 0.01 for cm"
            ));
        }
    };
    Ok(StereoCalibration { cameras, right_from_left: Pose::from_parts((shift * scale).into(), rotation) })
}

/// Lines of `key=value`. Its `doffs` only repeats the difference of the two `cx`.
fn middlebury(text: &str, scale: Option<f32>) -> Parsed<StereoCalibration> {
    let entries = text.split(['\n', '\r']).filter_map(|line| line.split_once('='));
    let entries: HashMap<String, &str> = entries.map(|(key, value)| (key.trim().to_lowercase(), value)).collect();
    let numbers = |key: &str| {
        let value = entries.get(key).ok_or(format!("it has no {key}=, so it is not a Middlebury calibration"))?;
        let words = value.split(|letter: char| letter.is_whitespace() || "[];".contains(letter));
        let words = words.map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty());
        words.map(str::parse).collect::<Result<Vec<f32>, _>>().map_err(|_| format!("its {key} is not all numbers"))
    };
    let number = |key: &str| match numbers(key)?[..] {
        [value] => Ok(value),
        _ => Err(format!("its {key} is not one number")),
    };
    let size = if entries.contains_key("width") {
        Some([number("width")? as usize, number("height")? as usize])
    } else {
        None
    };
    let camera = |key| Ok::<_, String>(Calibration { size, ..Calibration::from_matrix(&numbers(key)?)? });
    let cameras = [camera("cam0")?, camera("cam1")?];
    Ok(StereoCalibration {
        cameras,
        right_from_left: Pose::translation(-number("baseline")? * scale.unwrap_or(0.001), 0.0, 0.0),
    })
}
