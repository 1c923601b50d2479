//! Bare `f32` scans: KITTI's four values a point and nuScenes' five.
//!
//! There is no header, so the width is checked on the numbers: a value resembles the same value of the
//! next point more than it resembles any other.

use crate::CloudFile;
use crate::error::Parsed;
use crate::table::{Layout, Scalar};
use crate::units::Stated;

const NAMES: [&str; 5] = ["x", "y", "z", "intensity", "ring"];

/// The numbers are judged on this many runs of this many values, spread over the file.
const RUNS: usize = 16;
const RUN_LENGTH: usize = 256;

pub(super) fn read(bytes: Vec<u8>) -> Parsed<CloudFile> {
    let width = width(&bytes)?;
    let layout = Layout::of(NAMES[..width].iter().map(|&name| (name, Scalar::F32)));
    let file = CloudFile::new(if width == 4 { "KITTI" } else { "nuScenes" }, layout, bytes)?;
    Ok(CloudFile { units: Stated::uniform(1.0), sensors: vec![(0, [0.0; 3])], ..file })
}

fn width(bytes: &[u8]) -> Parsed<usize> {
    const EXPECTED: &str = "a .bin must have four 32-bit floats a point (x, y, z, intensity) or nuScenes' five";
    let (words, _) = bytes.as_chunks::<4>();
    let run = |part: &[[u8; 4]]| part.iter().take(RUN_LENGTH).map(|&word| f32::from_le_bytes(word)).collect();
    let runs: Vec<Vec<f32>> = words.chunks((words.len() / RUNS).max(RUN_LENGTH)).map(run).collect();
    let sampled: usize = runs.iter().map(Vec::len).sum();

    let is_absurd = |value: &&f32| value.is_finite() && **value != 0.0 && !(1e-30..1e12).contains(&value.abs());
    if runs.iter().flatten().filter(is_absurd).count() > (sampled / 20).max(8) {
        return Err(format!("its bytes are not plausible 32-bit floats; {EXPECTED}"));
    }

    let as_four = roughness(&runs, 4);
    let is_ring = |point: &[[u8; 4]]| f32::from(f32::from_le_bytes(point[4]) as u8) == f32::from_le_bytes(point[4]);
    if bytes.len().is_multiple_of(20) && roughness(&runs, 5) < as_four && words.chunks_exact(5).all(is_ring) {
        return Ok(5);
    }
    // Well above chance, so that a small or shuffled scan is not refused.
    let margin = (1.5 / (sampled as f32).sqrt()).max(0.03);
    let rivals =
        [3, 5, 6, 7].into_iter().filter(|width| sampled > 2 * width).map(|width| (roughness(&runs, width), width));
    if let Some((_, width)) = rivals.filter(|rival| rival.0 < as_four - margin).min_by(|a, b| a.0.total_cmp(&b.0)) {
        return Err(match bytes.len() % (4 * width) {
            0 => format!("it seems to have {width} floats a point; {EXPECTED}"),
            _ => format!("it does not seem to have four floats a point, and may be cut off; {EXPECTED}"),
        });
    }
    if !bytes.len().is_multiple_of(16) {
        return Err(format!("its {} bytes are not whole points, so it may be cut off; {EXPECTED}", bytes.len()));
    }
    Ok(4)
}

/// The mean relative difference of values that lie `lag` apart, from 0 (equal) to 1.
fn roughness(runs: &[Vec<f32>], lag: usize) -> f32 {
    let (mut sum, mut count) = (0.0, 0usize);
    for (a, b) in runs.iter().flat_map(|run| run.iter().zip(run.iter().skip(lag))) {
        // `min` also turns NaN into 1.
        sum += if a.to_bits() == b.to_bits() { 0.0 } else { ((a - b).abs() / (a.abs() + b.abs())).min(1.0) };
        count += 1;
    }
    sum / count.max(1) as f32
}
