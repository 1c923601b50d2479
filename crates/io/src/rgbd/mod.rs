//! Meshes, and RGB-D and stereo recordings: BOP folders, plain folders of images, and those of ROS.

mod bag;
mod bop;
mod camera_file;
mod folder;
mod images;
mod mesh;
mod messages;
mod plain;
mod recording;
mod stereo_file;
mod views;

pub use bop::{BopTarget, object_id, read_targets};
pub use camera_file::Calibration;
pub use images::{write_depth_png, write_jpeg, write_png};
pub use mesh::{read_mesh, write_mesh_ply};
pub use messages::Messages;
pub use recording::{FrameFiles, Layout, Recording, Sequence};
pub use stereo_file::StereoCalibration;
pub use views::{find_masks, read_mask, read_photos};
