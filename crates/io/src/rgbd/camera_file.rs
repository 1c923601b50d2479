//! Calibrations in YAML, as OpenCV's `FileStorage` and ROS write them.

use std::path::Path;

use scanlore_camera::{Distortion, Intrinsics};
use yaml_rust2::{Yaml, YamlLoader};

use super::folder::read_text;
use crate::Error;
use crate::error::Parsed;

/// One camera, as a file describes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// `fx` and `fy`, in pixels.
    pub focal: [f32; 2],
    /// `cx` and `cy`, in pixels.
    pub centre: [f32; 2],
    /// The width and height of its images, if the file says.
    pub size: Option<[usize; 2]>,
    /// The lens, unless all its coefficients are 0.
    pub distortion: Option<Distortion>,
    /// The metres in one count of a depth image, if the file says.
    pub depth_scale: Option<f32>,
}

impl Calibration {
    /// Reads a calibration file, or a saved `CameraInfo` message. Keys may be in any letter case.
    pub fn read(path: &Path) -> Result<Self, Error> {
        parse(&read_text(path)?).map_err(Error::malformed(path))
    }

    /// From a 3×3 camera matrix, row by row.
    pub(super) fn from_matrix(matrix: &[f32]) -> Parsed<Self> {
        match *matrix {
            [fx, _, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] => {
                Ok(Self { focal: [fx, fy], centre: [cx, cy], size: None, distortion: None, depth_scale: None })
            }
            _ => Err("its intrinsics are not the nine numbers fx, 0, cx, 0, fy, cy, 0, 0, 1".into()),
        }
    }

    /// The pinhole camera, whose size is that of the images if the file gave none.
    pub fn intrinsics(&self, image_size: [usize; 2]) -> Intrinsics {
        Intrinsics { size: self.size.unwrap_or(image_size), focal: self.focal, centre: self.centre }
    }
}

fn parse(text: &str) -> Parsed<Calibration> {
    let mut keys = Keys::default();
    keys.add(text)?;
    let number = |name| keys.number(&[name]);
    let matrix =
        match (keys.numbers(&["camera_matrix", "k"])?, [number("fx")?, number("fy")?, number("cx")?, number("cy")?]) {
            (Some(matrix), _) => matrix,
            (None, [Some(fx), Some(fy), Some(cx), Some(cy)]) => vec![fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
            _ => return Err("the intrinsics are missing: it needs camera_matrix, or K, or fx, fy, cx and cy".into()),
        };
    let lens = keys.numbers(&["distortion_coefficients", "dist_coeffs", "dist_coeff", "d"])?;
    keys.camera(&matrix, &lens.unwrap_or_default())
}

/// The top-level entries of YAML files.
#[derive(Default)]
pub(super) struct Keys(Vec<Yaml>);

impl Keys {
    pub(super) fn add(&mut self, text: &str) -> Parsed<()> {
        // OpenCV's first line, `%YAML:1.0`, is not YAML.
        let lines: Vec<&str> = text
            .lines()
            .flat_map(|line| line.split('\r'))
            .map(|line| if line.starts_with("%YAML") { "" } else { line })
            .collect();
        let documents =
            YamlLoader::load_from_str(&lines.join("\n")).map_err(|cause| format!("it is not valid YAML: {cause}"))?;
        self.0.extend(documents.into_iter().find(Yaml::is_hash));
        Ok(())
    }

    fn entry(&self, names: &[impl AsRef<str>]) -> Option<&Yaml> {
        self.0.iter().find_map(|root| entry(root, names))
    }

    /// The value of the first of `names` that is there.
    pub(super) fn numbers(&self, names: &[impl AsRef<str>]) -> Parsed<Option<Vec<f32>>> {
        let read = |value| numbers(value).ok_or(format!("its {} is not all numbers", names[0].as_ref()));
        self.entry(names).map(read).transpose()
    }

    fn number(&self, names: &[&str]) -> Parsed<Option<f32>> {
        Ok(self.numbers(names)?.and_then(|values| values.first().copied()))
    }

    /// A camera of this matrix and these coefficients, with the size, lens model and scale that the keys give.
    pub(super) fn camera(&self, matrix: &[f32], coefficients: &[f32]) -> Parsed<Calibration> {
        let size = self.number(&["image_width", "width"])?.zip(self.number(&["image_height", "height"])?);
        let model = self.entry(&["distortion_model"]).and_then(Yaml::as_str).unwrap_or_default().to_lowercase();
        // OpenCV's calibration tutorial marks a fisheye so.
        let model = if self.number(&["fisheye_model"])? == Some(1.0) { "fisheye" } else { &model };
        Ok(Calibration {
            size: size.map(|(width, height)| [width as usize, height as usize]),
            distortion: distortion(model, coefficients)?,
            depth_scale: self.number(&["depth_scale"])?,
            ..Calibration::from_matrix(matrix)?
        })
    }
}

pub(super) fn distortion(model: &str, coefficients: &[f32]) -> Parsed<Option<Distortion>> {
    let used = coefficients.iter().rposition(|&value| value != 0.0).map_or(0, |last| last + 1);
    let padded = |index: usize| coefficients.get(index).copied().unwrap_or(0.0);
    match (model, used) {
        ("equidistant" | "fisheye", ..=4) => Ok(Some(Distortion::Fisheye(std::array::from_fn(padded)))),
        (_, 0) => Ok(None),
        ("" | "plumb_bob" | "rational_polynomial", ..=8) => Ok(Some(Distortion::Rational(std::array::from_fn(padded)))),
        _ => Err(format!(
            "its lens model {model:?} with {used} coefficients is not supported; plumb_bob, rational_polynomial and equidistant are"
        )),
    }
}

/// The value of the first of `names`, whatever its case and underscores: `cameraMatrix` is `camera_matrix`.
fn entry<'a>(map: &'a Yaml, names: &[impl AsRef<str>]) -> Option<&'a Yaml> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let named =
        |name: &str| map.as_hash()?.iter().find(|(key, _)| key.as_str().is_some_and(|key| plain(key) == plain(name)));
    names.iter().map(AsRef::as_ref).find_map(named).map(|(_, value)| value)
}

/// One number, lists of them, or a matrix's `data`.
fn numbers(value: &Yaml) -> Option<Vec<f32>> {
    match value {
        Yaml::Integer(value) => Some(vec![*value as f32]),
        Yaml::Real(text) | Yaml::String(text) => {
            text.parse().ok().filter(|value: &f32| value.is_finite()).map(|value| vec![value])
        }
        Yaml::Array(values) => values.iter().map(numbers).collect::<Option<Vec<_>>>().map(|rows| rows.concat()),
        Yaml::Hash(_) => numbers(entry(value, &["data"])?),
        _ => None,
    }
}
