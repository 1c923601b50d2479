//! Discovers the object classes that repeat in outdoor point clouds, and finds them again in new ones.
//! Its [`recognition`] finds known objects and their poses in RGB-D frames, and [`perception::search`] moves a robot to them.
//!
//! This crate puts the stages together. Each stage is a crate of its own, re-exported here, and can
//! be replaced through a field of [`Discovery`]. Work runs on the current rayon pool.
//!
//! ```
//! # #[cfg(feature = "sim")] {
//! use scanlore::sim::{Scanner, Street, StreetSettings};
//! use scanlore::{Classifier, Cloud, Discovery};
//!
//! let street = Street::generate(&StreetSettings::default());
//! let scan_at = |metres| Cloud::new(&street.scan(&Scanner::default(), metres).points);
//!
//! let found = Discovery::default().discover(&[scan_at(20.0)?, scan_at(60.0)?])?;
//! assert!(found.catalogue.classes.len() <= 20);
//!
//! let mut classifier = Classifier::new(found.catalogue)?;
//! let scan = scan_at(40.0)?;
//! assert_eq!(classifier.classify(&scan)?.classes.len(), scan.len());
//! # }
//! # Ok::<(), scanlore::Error>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `files` | `files`, `io` and `report`: runs from files to a folder of results |
//! | `sim` | `sim`, `scenario` and `episode`: generated streets, tables and rooms, and searches in them |
//! | `demo` | `files::demo`, `files::demo_table` and `files::search`, and both of the above |
//! | `vision` | `vision`: the SIFT, line and colour cues and stereo matching, which link OpenCV. It is off by default |

mod classifier;
mod discovery;
#[cfg(feature = "sim")]
pub mod episode;
mod error;
#[cfg(feature = "files")]
pub mod files;
mod inventory;
mod objects;
mod presets;
pub mod recognition;
#[cfg(feature = "sim")]
pub mod scenario;
mod scene;
pub mod threads;
mod watch;

pub use classifier::Classifier;
pub use discovery::{Discovered, Discovery};
pub use error::Error;
pub use objects::{Object, Part};
pub use presets::{DefaultSettings, PaperSettings, PaperStrategy, Settings};
pub use scanlore_camera as camera;
pub use scanlore_clustering as clustering;
pub use scanlore_features as features;
pub use scanlore_geometry::{self as geometry, Cloud};
pub use scanlore_inference::{self as inference, Catalogue};
#[cfg(feature = "files")]
pub use scanlore_io as io;
pub use scanlore_object as object;
pub use scanlore_perception as perception;
#[cfg(feature = "files")]
pub use scanlore_report as report;
pub use scanlore_segtree as segtree;
#[cfg(feature = "sim")]
pub use scanlore_sim as sim;
#[cfg(feature = "vision")]
pub use scanlore_vision as vision;
pub use scene::{Labels, Segmented};
pub use watch::{Stage, Watch};
