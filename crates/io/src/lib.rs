//! Point cloud files, read and written whole, and the meshes and RGB-D recordings of `rgbd`.
//!
//! [`read`] keeps every point and attribute of a KITTI `.bin`, PCD, PLY, LAS, LAZ, E57 or text file, and
//! [`Inputs`] lists the clouds of folders and ROS recordings. A [`CloudFile`] gives the algorithms a cloud in metres
//! with z up, and writes their labels beside the untouched input, in any [`Format`].
//! Each reader is a Cargo feature, on by default: `kitti`, `pcd`, `ply`, `las`, `e57`, `text`, `mcap` and `rgbd`.
//! So is `exports`, which writes inventories and cuboids.
//!
//! ```
//! # #[cfg(feature = "ply")] {
//! use scanlore_io::{Axes, OutputDir, Unit};
//! # let folder = tempfile::tempdir()?;
//! # let (input, results) = (folder.path().join("scan.ply"), folder.path().join("out"));
//! # let scan = scanlore_io::CloudFile::from_scan(&[[100.0, 0.0, 0.0], [0.0, 250.0, 0.0]], &[0.5, 0.7])?;
//! # scan.write_ply(&mut std::fs::File::create(&input)?)?;
//!
//! let file = scanlore_io::read(&input)?;
//! let cloud = file.to_cloud(&Axes { units: Some(Unit::Centimetre), ..Axes::default() })?;
//! assert_eq!(cloud.points()[1].y, 2.5);
//!
//! let output = OutputDir::stage(&results, &[input])?;
//! output.write("scan.ply".as_ref(), |out| file.write_labelled_ply(out, &[1, 1], &[1, 2]))?;
//! output.commit()?;
//!
//! let labelled = scanlore_io::read(&results.join("scan.ply"))?;
//! assert_eq!(labelled.summary().fields, ["x", "y", "z", "intensity", "class", "instance"]);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(all(
        feature = "e57",
        feature = "kitti",
        feature = "las",
        feature = "pcd",
        feature = "rgbd",
        feature = "text"
    )),
    allow(dead_code, unused_imports, reason = "each reader uses its own part of the shared code")
)]

mod axes;
mod cloud_file;
mod comments;
mod crs;
mod disk;
mod error;
#[cfg(feature = "exports")]
pub mod exports;
mod formats;
mod inputs;
mod labelled;
mod output_dir;
mod plausible;
mod poses;
#[cfg(feature = "rgbd")]
pub mod rgbd;
#[cfg(feature = "mcap")]
mod ros;
mod scans;
mod stems;
mod table;
mod units;
mod write;

pub use axes::{Axes, Up};
pub use cloud_file::{CloudFile, Summary, Topic};
pub use crs::System;
pub use error::Error;
pub use formats::{read, read_topic};
pub use inputs::Inputs;
pub use output_dir::OutputDir;
pub use plausible::check_upright;
pub use scans::{Scan, Topics};
pub use stems::output_stems;
pub use units::Unit;
pub use write::Format;
