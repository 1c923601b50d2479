//! Point clouds and their local geometry.

mod cloud;
mod error;

pub use cloud::{Cloud, MAX_POINTS, MAX_REACH, Skipped};
pub use error::Error;

/// A position in metres.
pub type Point = nalgebra::Point3<f32>;
/// A direction or an offset.
pub type Vector = nalgebra::Vector3<f32>;
