//! Places to look from.

use crate::{Point, Pose, Vector};

/// Unit vectors spread evenly over the sphere, on a Fibonacci spiral.
pub fn sphere_directions(count: usize) -> impl ExactSizeIterator<Item = Vector> {
    (0..count).map(move |index| {
        let z = 1.0 - (2 * index + 1) as f32 / count as f32;
        let (sine, cosine) = (index as f32 * 2.399_963).sin_cos();
        let radius = (1.0 - z * z).sqrt();
        Vector::new(radius * cosine, radius * sine, z)
    })
}

/// `camera_from_world` of a camera at `eye` that looks at `target`, with the world's z up in its image.
pub fn look_at(eye: &Point, target: &Point) -> Pose {
    let forward = target - eye;
    let is_vertical = forward.xy().norm() < 1e-3 * forward.z.abs();
    Pose::face_towards(eye, target, &if is_vertical { -Vector::y() } else { -Vector::z() }).inverse()
}
