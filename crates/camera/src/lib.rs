//! Camera models, RGB-D frames, meshes, and rendering of depth and colour.
//!
//! Lengths are metres. Cameras follow OpenCV: x is right, y is down, z is forward, and the centre
//! of the first pixel is (0, 0). A depth is a point's z, and 0 is none.
//!
//! ```
//! use scanlore_camera::{Canvas, Intrinsics, Mesh, Pose};
//!
//! let camera = Intrinsics::centred([64, 48], 60.0);
//! let mut canvas = Canvas::new(camera);
//! canvas.draw(&Mesh::cuboid([0.2; 3]), &Pose::translation(0.0, 0.0, 1.0));
//!
//! assert!((canvas.depth()[[32, 24]] - 0.9).abs() < 1e-5);
//! assert_eq!(canvas.depth()[[0, 0]], 0.0);
//! ```

mod canvas;
mod distortion;
mod error;
mod frame;
mod image;
mod intrinsics;
mod mesh;
mod pyramid;
mod register;
mod rigid;
mod simplify;
mod stance;
mod stereo;
mod viewpoints;

pub use canvas::{Canvas, Hit};
pub use distortion::{Distortion, Undistorter};
pub use error::Error;
pub use frame::{Capture, Channels, Colour, Depth, DepthNoise, Frame};
pub use image::{Image, Window};
pub use intrinsics::{Intrinsics, MAX_PIXELS};
pub use mesh::{Mesh, Paint, PaintedTriangle};
pub use pyramid::{Level, Palette, Pyramid, Texel};
pub use register::register_depth;
pub use rigid::pose_from_rows;
pub use stance::Stance;
pub use stereo::StereoRig;
pub use viewpoints::{look_at, sphere_directions};

/// A position in metres.
pub type Point = nalgebra::Point3<f32>;
/// A direction or an offset.
pub type Vector = nalgebra::Vector3<f32>;
/// A position in an image, or an offset in one.
pub type Pixel = nalgebra::Vector2<f32>;
/// A rigid transform. Its name says both frames, as in `camera_from_object`.
pub type Pose = nalgebra::Isometry3<f32>;
/// Red, green and blue, as sRGB.
pub type Rgb = [u8; 3];
