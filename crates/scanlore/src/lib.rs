//! Discovers the object classes that repeat in outdoor point clouds, and finds them again in new ones.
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
//! | `files` | `files`, `io` and `report`: runs from cloud files to a folder of results |
//! | `sim` | `sim`: generated streets |
//! | `demo` | `files::demo`, and both of the above |

mod classifier;
mod discovery;
mod error;
#[cfg(feature = "files")]
pub mod files;
mod inventory;
mod presets;
mod scene;
mod watch;

pub use classifier::Classifier;
pub use discovery::{Discovered, Discovery};
pub use error::Error;
pub use presets::{DefaultSettings, PaperSettings, PaperStrategy, Settings};
pub use scanlore_clustering as clustering;
pub use scanlore_features as features;
pub use scanlore_geometry::{self as geometry, Cloud};
pub use scanlore_inference::{self as inference, Catalogue};
#[cfg(feature = "files")]
pub use scanlore_io as io;
#[cfg(feature = "files")]
pub use scanlore_report as report;
pub use scanlore_segtree as segtree;
#[cfg(feature = "sim")]
pub use scanlore_sim as sim;
pub use scene::Labels;
pub use watch::{Stage, Watch};
