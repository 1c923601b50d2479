//! The HTML reports of discovery, recognition and search: each one page that needs no network. Also
//! pictures of poses.
//!
//! The crate takes plain results and returns text or bytes, the same at any thread count.
//!
//! ```
//! use nalgebra::Point3;
//! use scanlore_report::{ClassRow, CloudView, DiscoveryReport};
//!
//! let points = [Point3::new(0.0, 0.0, 0.0), Point3::new(4.0, 2.0, 1.5)];
//! let report = DiscoveryReport {
//!     method: "paper preset, strategy A",
//!     clouds: vec![CloudView { name: "street.ply", points: &points, classes: &[0, 1], ..CloudView::default() }],
//!     classes: vec![ClassRow {
//!         rank: 1,
//!         name: Some("car".into()),
//!         instances: 1,
//!         points: 1,
//!         plausibility: 0.8,
//!         size: [4.4, 1.8, 1.5],
//!     }],
//!     ..DiscoveryReport::default()
//! };
//! assert!(report.to_html()?.contains("4.4 × 1.8 × 1.5"));
//! # Ok::<(), scanlore_report::Error>(())
//! ```

mod colour;
mod discovery;
mod error;
mod overlay;
mod pack;
mod page;
mod plan;
mod plot;
mod recognition;
mod results;
mod search;
mod stage;
mod thumbnails;

pub use colour::{class_colour, object_rank};
pub use error::Error;
pub use overlay::{Outline, draw_axes, overlay};
pub use plan::plan_png;
pub use recognition::{Moment, RecognitionReport, Sighting, Standing, WatchedObject};
pub use results::{ClassRow, CloudView, DiscoveryReport, ObjectRow};
pub use search::{SearchReport, SearchView};
