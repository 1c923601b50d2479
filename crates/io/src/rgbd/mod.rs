//! Meshes, and RGB-D and stereo recordings as BOP folders or as plain folders of images.

mod bop;
mod camera_file;
mod folder;
mod images;
mod mesh;
mod plain;
mod recording;
mod stereo_file;
mod views;

pub use bop::{BopTarget, object_id, read_targets};
pub use camera_file::Calibration;
pub use images::{write_depth_png, write_jpeg, write_png};
pub use mesh::{read_mesh, write_mesh_ply};
pub use recording::{FrameFiles, Layout, Recording, Sequence};
pub use stereo_file::StereoCalibration;
pub use views::{find_masks, read_mask, read_photos};
