//! Scoring disparities on a scene of the Middlebury benchmark.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use scanlore::camera::Window;
use scanlore::io::rgbd::{Layout, Recording};
use scanlore::vision::StereoMatcher;

/// Shares of the pixels that both cameras see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DisparityScores {
    /// Those that have a disparity.
    pub returned: f32,
    /// Of those, the ones within 2 pixels of the truth.
    pub right: f32,
    /// The least of a few runs, from the decoded pair to the depths.
    pub milliseconds: f64,
}

impl DisparityScores {
    /// The depths are those that recognition gets, turned back into disparities.
    pub fn of(scene: &Path) -> Result<Self> {
        let files = &Recording::open(scene, &Layout::default())?.sequences[0].frames[0];
        let [left, right] = &files.load_pair()?;
        let rig = files.stereo.context("it is no stereo pair")?.rig(left.size());
        let (matcher, mut milliseconds) = (StereoMatcher::new(&rig)?, f64::MAX);
        let mut timed = || {
            let start = Instant::now();
            let capture = matcher.capture(&left.into(), &right.into(), 0.0);
            milliseconds = milliseconds.min(start.elapsed().as_secs_f64() * 1000.0);
            capture
        };
        let depth = (0..4).try_fold(timed()?, |_, _| timed())?.depth;

        // The file ends with little-endian floats, bottom row first.
        let ([width, height], bytes) = (left.size(), std::fs::read(scene.join("disp0GT.pfm"))?);
        let truths = bytes[bytes.len() - 4 * width * height..].as_chunks().0;
        let truth = |[x, y]: [usize; 2]| f32::from_le_bytes(truths[(height - 1 - y) * width + x]);
        let seen_by_both = image::open(scene.join("mask0nocc.png"))?.into_luma8();
        let counts = |&at: &[usize; 2]| seen_by_both[(at[0] as u32, at[1] as u32)][0] == 255 && truth(at).is_finite();
        let all: Vec<[usize; 2]> = Window::whole([width, height]).grid(1).filter(counts).collect();
        let [first, second] = rig.cameras;
        let disparity = |at| first.focal[0] * rig.baseline() / depth[at] + first.centre[0] - second.centre[0];
        let errors: Vec<f32> =
            all.iter().filter(|&&at| depth[at] > 0.0).map(|&at| (disparity(at) - truth(at)).abs()).collect();
        let right = errors.iter().filter(|&&error| error <= 2.0).count() as f32 / errors.len() as f32;
        Ok(Self { returned: errors.len() as f32 / all.len() as f32, right, milliseconds })
    }
}
