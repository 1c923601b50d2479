//! Trees of nested segments: [`RegionGrowing`] at rising thresholds, and [`StandingObjects`].
//!
//! No single threshold suits a whole scene, so a tree keeps several and a later stage chooses.
//!
//! ```
//! use scanlore_geometry::{Point, Surface};
//! use scanlore_segtree::{RegionGrowing, Segmenter, Thresholds};
//!
//! // Two rows of five points, 1 m apart.
//! let points = (0..10).map(|i| Point::new((i % 5) as f32 * 0.1, (i / 5) as f32, 0.0)).collect();
//! let surface = Surface::new(points, 8, None)?;
//! let distance = |surface: &Surface, i: usize, j: usize| (surface.points()[i] - surface.points()[j]).norm();
//! let growing = RegionGrowing { cost: distance, thresholds: Thresholds::Fixed(vec![0.5, 1.5]), min_points: 2 };
//!
//! let tree = growing.segment(&surface)?;
//! assert_eq!(tree.at_level(0).count(), 2);
//! assert_eq!(tree.at_level(1).count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod growing;
mod levels;
mod standing;
mod thresholds;
mod tree;

pub use builder::TreeBuilder;
pub use growing::{RegionGrowing, grow_regions};
pub use standing::StandingObjects;
pub use thresholds::{MAX_LEVELS, Thresholds};
pub use tree::{Form, Node, SegmentTree};

use scanlore_geometry::Surface;

/// Splits a surface into nested segments.
pub trait Segmenter: Send + Sync {
    /// The tree over the points of `surface`.
    fn segment(&self, surface: &Surface) -> Result<SegmentTree, Error>;
}

/// Why no tree could be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The thresholds are unusable.
    #[error("a tree needs 1 to {MAX_LEVELS} finite thresholds in rising order")]
    Thresholds,
    /// A setting or an input is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// The points are unusable.
    #[error(transparent)]
    Geometry(#[from] scanlore_geometry::Error),
    /// The failure of a [`Segmenter`] from another crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}
