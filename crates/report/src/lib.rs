//! The HTML reports of a discovery run and of a search: each one page that needs no script and no network.
//! Also pictures of poses.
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
//!     clouds: vec![CloudView { name: "street.ply", points: &points, classes: &[0, 1], skipped: 0 }],
//!     classes: vec![ClassRow {
//!         rank: 1,
//!         name: Some("car".into()),
//!         instances: 1,
//!         points: 1,
//!         plausibility: 0.8,
//!         size: [4.4, 1.8, 1.5],
//!     }],
//! };
//! assert!(report.to_html()?.contains("4.4 × 1.8 × 1.5"));
//! # Ok::<(), scanlore_report::Error>(())
//! ```

mod colour;
mod error;
mod overlay;
mod page;
mod plan;
mod results;
mod search;

pub use colour::class_colour;
pub use error::Error;
pub use overlay::{Outline, draw_axes, overlay};
pub use plan::plan_png;
pub use results::{ClassRow, CloudView, DiscoveryReport};
pub use search::{SearchReport, SearchView};
