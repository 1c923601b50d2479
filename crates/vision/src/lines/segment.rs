//! Straight segments in an image, lifted to 3D.

use opencv::core::{Vec4f, Vector as List};
use opencv::imgproc::create_line_segment_detector_def;
use opencv::prelude::*;
use scanlore_camera::{Image, Intrinsics, Pixel, Point, Vector};
use serde::{Deserialize, Serialize};

use crate::glue::as_mat;

const SHORTEST_PIXELS: f32 = 14.0;
const SAMPLES: usize = 12;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Segment {
    pub(super) middle: Point,
    /// A unit vector.
    pub(super) direction: Vector,
    pub(super) length: f32,
}

impl Segment {
    /// How far a point lies along the segment from its middle, and how far from its line.
    pub(super) fn place(&self, point: &Point) -> (f32, f32) {
        let along = self.direction.dot(&(point - self.middle));
        (along, (point - self.middle - self.direction * along).norm())
    }

    pub(super) fn ends(&self) -> [Point; 2] {
        [-0.5, 0.5].map(|side| self.middle + self.direction * self.length * side)
    }
}

/// The segments that are straight in depth too, in the camera's frame.
pub(super) fn detect(
    image: &Image<u8>,
    camera: &Intrinsics,
    depth: impl Fn(Pixel) -> f32,
) -> opencv::Result<Vec<Segment>> {
    let mut found = List::<Vec4f>::new();
    if image.size().iter().all(|&side| side as f32 > SHORTEST_PIXELS) {
        create_line_segment_detector_def()?.detect_def(&as_mat(image)?, &mut found)?;
    }
    let ends = found.iter().map(|line| (Pixel::new(line[0], line[1]), Pixel::new(line[2], line[3])));
    Ok(ends.filter_map(|(start, end)| lift(start, end, camera, &depth)).collect())
}

fn lift(start: Pixel, end: Pixel, camera: &Intrinsics, depth: &impl Fn(Pixel) -> f32) -> Option<Segment> {
    let along = (end - start).try_normalize(SHORTEST_PIXELS)?;
    // An outline belongs to the nearer of its two sides. Along a straight line in space, 1/depth is linear in the image.
    let sample = |index: usize| {
        let share = (index as f32 + 0.5) / SAMPLES as f32;
        let beside = |side: f32| depth(start.lerp(&end, share) + Pixel::new(-along.y, along.x) * side);
        let nearest = [-2.5, 0.0, 2.5].map(beside).into_iter().filter(|&depth| depth > 0.0).reduce(f32::min)?;
        Some((share, 1.0 / nearest))
    };
    let samples: Vec<(f32, f32)> = (0..SAMPLES).filter_map(sample).collect();
    let slope =
        median(samples.iter().zip(&samples[samples.len().div_ceil(2)..]).map(|(a, b)| (b.1 - a.1) / (b.0 - a.0)))?;
    let first = median(samples.iter().map(|(share, nearness)| nearness - slope * share))?;
    let inliers = samples.iter().filter(|(share, nearness)| ((first + slope * share) / nearness - 1.0).abs() < 0.008);
    if 2 * inliers.count() <= SAMPLES || first.min(first + slope) <= 0.0 {
        return None;
    }
    let (start, end) = (camera.ray(start) / first, camera.ray(end) / (first + slope));
    Some(Segment {
        middle: ((start + end) / 2.0).into(),
        direction: (end - start).normalize(),
        length: (end - start).norm(),
    })
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
