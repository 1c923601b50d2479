//! OpenCV's SIFT keypoints, lifted onto the surface that they lie on.

use nalgebra::UnitQuaternion;
use opencv::core::{KeyPoint, Mat, Vector as List};
use opencv::features2d::SIFT;
use opencv::prelude::*;
use scanlore_camera::{Image, Intrinsics, Pixel, Point, Pose, Vector};
use serde::{Deserialize, Serialize};

use crate::glue::as_mat;

/// A keypoint in 3D.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Feature {
    /// Its own frame: z is the surface's normal, and y its orientation on the surface.
    pub(super) frame: Pose,
    /// Its width in metres.
    pub(super) size: f32,
    /// The 128 values of its descriptor, whose length is about 512.
    pub(super) descriptor: [[u8; 32]; 4],
}

impl Feature {
    pub(super) fn point(&self) -> Point {
        self.frame.translation.vector.into()
    }

    /// The squared distance between descriptors.
    #[inline(always)]
    pub(super) fn distance(&self, other: &Self) -> u32 {
        let pairs = self.descriptor.as_flattened().iter().zip(other.descriptor.as_flattened());
        pairs.map(|(&a, &b)| i32::from(i16::from(a) - i16::from(b)).pow(2)).fold(0, i32::wrapping_add) as u32
    }
}

/// The features within `mask`, in the camera's frame. `surface` gives the depth and normal at a position, for a width in pixels.
pub(super) fn detect(
    image: &Image<u8>,
    mask: &Image<u8>,
    camera: &Intrinsics,
    surface: impl Fn(Pixel, f32) -> Option<(f32, Vector)>,
) -> opencv::Result<Vec<Feature>> {
    if image.size().iter().any(|&side| side < 16) {
        return Ok(Vec::new());
    }
    let (mut keypoints, mut descriptors) = (List::<KeyPoint>::new(), Mat::default());
    SIFT::create_def()?.detect_and_compute(&as_mat(image)?, &as_mat(mask)?, &mut keypoints, &mut descriptors, false)?;
    let values = if keypoints.is_empty() { &[] } else { descriptors.data_typed::<f32>()? };
    let lift = |(keypoint, values): (KeyPoint, &[f32])| {
        let position = Pixel::new(keypoint.pt().x, keypoint.pt().y);
        let (depth, normal) = surface(position, keypoint.size())?;
        // The orientation is a gradient, so it is the edge across it that lies on the surface.
        let (sine, cosine) = keypoint.angle().to_radians().sin_cos();
        let ray = camera.ray(position);
        let along_edge = ray.cross(&camera.ray(position + Pixel::new(-sine, cosine) * 10.0)).cross(&normal);
        let rotation = UnitQuaternion::face_towards(&normal, &along_edge.try_normalize(1e-6)?);
        let descriptor = std::array::from_fn(|row| std::array::from_fn(|column| values[32 * row + column] as u8));
        let (frame, size) =
            (Pose::from_parts((ray * depth).into(), rotation), keypoint.size() * camera.footprint(depth));
        Some(Feature { frame, size, descriptor })
    };
    Ok(keypoints.iter().zip(values.chunks_exact(128)).filter_map(lift).collect())
}
