//! From the paths that a user gives to a list of scans, and to the pose of each.

use std::fs;
use std::path::{Path, PathBuf};

use nalgebra::{Isometry3, Vector3};

use crate::error::Parsed;
#[cfg(feature = "text")]
use crate::formats::text::is_cloud;
use crate::poses::{self, Pose};
#[cfg(feature = "mcap")]
use crate::ros::is_recording;
use crate::{Error, Scan, disk, formats};

/// A scan that is named after its time takes a pose this many seconds away at most.
const MAX_TIME_GAP: f64 = 0.02;

/// A text file in a folder is judged on this many bytes.
const TOP_BYTES: usize = 64 << 10;

/// The cloud files of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// The files and recordings, in the order given; a folder's in the order of their names.
    pub files: Vec<PathBuf>,
    /// The `poses.txt` of a SemanticKITTI sequence folder, if that was the only path.
    pub sequence_poses: Option<PathBuf>,
    /// The `.txt`, `.csv`, `.tsv` and `.asc` files in folders that hold something other than a cloud.
    pub passed_over: Vec<PathBuf>,
}

impl Inputs {
    /// A folder stands for the clouds in it, or for those in its `velodyne` folder. That of rosbag2 is one recording.
    pub fn find(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut inputs = Self::default();
        for path in paths {
            if !fs::metadata(path).map_err(Error::io(path))?.is_dir() || is_recording(path) {
                inputs.files.push(path.clone());
            } else if path.join("velodyne").is_dir() {
                inputs.add_folder(&path.join("velodyne"))?;
                inputs.sequence_poses =
                    Some(path.join("poses.txt")).filter(|poses| paths.len() == 1 && poses.is_file());
            } else {
                inputs.add_folder(path)?;
            }
        }
        Ok(inputs)
    }

    /// Each file's `map_from_scan`, from a file of poses.
    ///
    /// KITTI's poses are its camera's. They are turned into the scanner's with the sequence's `calib.txt`.
    pub fn poses(&self, path: &Path) -> Result<Vec<Isometry3<f64>>, Error> {
        let number = |file: &PathBuf| file.file_stem()?.to_str()?.parse::<f64>().ok().filter(|n| n.is_finite());
        let in_one_folder = self.files.windows(2).all(|pair| pair[0].parent() == pair[1].parent());
        let numbers = self.files.iter().map(number).collect::<Option<Vec<f64>>>().filter(|_| in_one_folder);
        let all = parse_file(path, poses::parse)?;
        let own = match_up(&all, self.files.len(), numbers, true).map_err(Error::malformed(path))?;
        let Some(calibration) = self.calibration_for(path, &all) else { return Ok(own) };
        if !calibration.is_file() {
            let cause = format!("these are a camera's poses, and need the sequence's {}", calibration.display());
            return Err(Error::Malformed { path: path.into(), cause });
        }
        let camera_from_scan = parse_file(&calibration, poses::parse_calibration)?;
        Ok(own.iter().map(|pose| camera_from_scan.inverse() * pose * camera_from_scan).collect())
    }

    /// Joins `scans`, which are those of these inputs, into one map by a file of poses.
    ///
    /// The clouds of a recording take their poses in order, or else by their stamps.
    pub fn place(&self, scans: &mut [Scan], path: &Path) -> Result<(), Error> {
        let poses = if scans.iter().any(|scan| scan.time.is_some()) {
            let times =
                scans.iter().map(|scan| scan.time).collect::<Option<Vec<_>>>().filter(|times| times.is_sorted());
            match_up(&parse_file(path, poses::parse)?, scans.len(), times, false).map_err(Error::malformed(path))?
        } else {
            self.poses(path)?
        };
        for (scan, map_from_frame) in scans.iter_mut().zip(poses) {
            (scan.frame_from_scan, scan.map) =
                (Some(map_from_frame * scan.frame_from_scan.unwrap_or_default()), Some(0));
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let mut files = disk::entries(folder)?;
        files.retain(|file| !file.is_dir());
        let readable = |file: &&PathBuf| {
            formats::reader_for(file).is_some() || (disk::extension(file) == "mcap" && is_recording(file))
        };
        let (mut clouds, mut others): (Vec<_>, Vec<_>) =
            files.iter().filter(readable).cloned().partition(|file| holds_points(file));
        if !clouds.iter().all(|file| is_short_list(file)) {
            others.extend(clouds.extract_if(.., |file| is_short_list(file)));
        }
        if clouds.is_empty() {
            // Reading it will say what is wrong with it.
            clouds.extend(
                files.iter().find(|file| is_recording(file)).cloned().or(others.pop().filter(|_| others.is_empty())),
            );
        }
        if clouds.is_empty() {
            return Err(Error::Unsupported { path: folder.into(), cause: "this folder holds no cloud" });
        }
        self.files.extend(clouds);
        self.passed_over.extend(others);
        Ok(())
    }

    /// Where the calibration must be, if these are a KITTI camera's poses.
    fn calibration_for(&self, path: &Path, poses: &[Pose]) -> Option<PathBuf> {
        let scans = self.files.first()?.parent()?.canonicalize().ok()?;
        let sequence = scans.parent().filter(|_| scans.ends_with("velodyne"))?;
        // A camera drives along its z axis, and a scanner never does.
        let step = |pair: &[Pose]| pair[0].map_from_scan.inv_mul(&pair[1].map_from_scan).translation.vector.abs();
        let travel: Vector3<f64> = poses.windows(2).map(step).sum();
        let is_camera = if travel.norm() > 0.5 {
            travel.z > travel.xy().norm()
        } else {
            path.canonicalize().is_ok_and(|path| path == sequence.join("poses.txt"))
        };
        is_camera.then(|| sequence.join("calib.txt"))
    }
}

fn parse_file<T>(path: &Path, parse: impl Fn(&str) -> Parsed<T>) -> Result<T, Error> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    parse(&text).map_err(|cause| Error::Malformed { path: path.into(), cause })
}

/// By frame number or time where the scans have such `numbers`, and otherwise in order.
fn match_up(
    poses: &[Pose],
    scans: usize,
    numbers: Option<Vec<f64>>,
    may_be_frames: bool,
) -> Parsed<Vec<Isometry3<f64>>> {
    let mut times: Vec<(f64, usize)> = poses.iter().filter_map(|pose| pose.time).zip(0..).collect();
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (times, timed_rows): (Vec<f64>, Vec<usize>) = times.into_iter().unzip();

    let by_frame = |&number: &f64| Some(number as usize).filter(|&row| row as f64 == number && row < poses.len());
    let by_time = |&number: &f64| poses::nearest(&times, number, MAX_TIME_GAP).map(|index| timed_rows[index]);
    let in_order = || {
        let mut files: Vec<usize> = (0..scans).collect();
        numbers.iter().for_each(|numbers| files.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])));
        let mut rows = vec![0; files.len()];
        files.into_iter().enumerate().for_each(|(row, file)| rows[file] = row);
        rows
    };
    let named = || {
        let numbers = numbers.as_ref()?;
        numbers
            .iter()
            .map(by_frame)
            .collect::<Option<_>>()
            .filter(|_| may_be_frames)
            .or_else(|| numbers.iter().map(by_time).collect())
    };
    let rows: Option<Vec<usize>> = if poses.len() == scans { Some(in_order()) } else { named() };
    let mismatch = || format!("it has {} poses, but there are {scans} scans", poses.len());
    Ok(rows.ok_or_else(mismatch)?.into_iter().map(|row| poses[row].map_from_scan).collect())
}

#[cfg(not(feature = "text"))]
fn is_cloud(_: &[u8]) -> bool {
    false
}

#[cfg(not(feature = "mcap"))]
fn is_recording(_: &Path) -> bool {
    false
}

/// The start of a file whose extension is also that of notes, poses and lists, which lie beside clouds.
fn top_if_doubtful(file: &Path) -> Option<Vec<u8>> {
    let size = file.metadata().ok().filter(|_| ["txt", "csv", "tsv", "asc"].contains(&&*disk::extension(file)))?.len();
    disk::read_part(file, 0, size.min(TOP_BYTES as u64) as usize).ok()
}

fn holds_points(file: &Path) -> bool {
    top_if_doubtful(file).is_none_or(|top| is_cloud(&top))
}

/// Beside real clouds, such a file lists control points or stations.
fn is_short_list(file: &Path) -> bool {
    top_if_doubtful(file).is_some_and(|top| {
        top.len() < TOP_BYTES && top.split(|byte| b"\n\r".contains(byte)).filter(|line| !line.is_empty()).count() < 200
    })
}
