//! A feature vector for each segment of a tree, so that segments can be compared.
//!
//! ```
//! use scanlore_features::{Descriptor, PaperFeatures};
//! use scanlore_geometry::{Point, SmoothCost, Surface};
//! use scanlore_segtree::{RegionGrowing, Segmenter};
//!
//! let floor = (0..400).map(|i| Point::new((i % 20) as f32 * 0.2, (i / 20) as f32 * 0.2, 0.0)).collect();
//! let surface = Surface::new(floor, 16, None)?;
//! let tree = RegionGrowing::new(SmoothCost).segment(&surface)?;
//!
//! let features = PaperFeatures::default().describe(&surface, &tree)?;
//! assert_eq!(features.shape(), (21, tree.len()));
//! assert_eq!(features[(12, 0)], 1.0); // f13: every normal is vertical
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod footprint;
mod frame;
mod metric;
mod paper;

pub use footprint::{UprightBox, box_size};
pub use frame::UprightFrame;
pub use metric::MetricFeatures;
pub use paper::PaperFeatures;

use rayon::prelude::*;
use scanlore_geometry::Surface;
use scanlore_segtree::SegmentTree;

/// Feature vectors, one column for each.
pub type Features = nalgebra::DMatrix<f32>;

/// Turns segments into vectors whose distance says how unlike the segments are.
pub trait Descriptor: Send + Sync {
    /// Identifies the features and their settings. A catalogue records it.
    fn name(&self) -> String;

    /// A column for each node of `tree`, of one length for all scenes. [`describe_each`] helps.
    fn describe(&self, surface: &Surface, tree: &SegmentTree) -> Result<Features, Error>;

    /// Whether to give the surface its intensity. Classes that were learnt with it cannot be found without it.
    fn uses_intensity(&self) -> bool {
        true
    }
}

fn check_match(surface: &Surface, tree: &SegmentTree) -> Result<(), Error> {
    let (tree, surface) = (tree.order().len(), surface.len());
    if tree == surface { Ok(()) } else { Err(Error::Mismatch { tree, surface }) }
}

/// Fills a column of `length` features for each node of `tree`, in parallel.
pub fn describe_each(tree: &SegmentTree, length: usize, describe: impl Fn(usize, &mut [f32]) + Sync) -> Features {
    let mut features = Features::zeros(length, tree.len());
    let columns = features.as_mut_slice().par_chunks_exact_mut(length.max(1));
    // A root can cost as much as thousands of leaves, so nodes are handed out in small lots.
    columns.enumerate().with_max_len(4).for_each(|(node, column)| describe(node, column));
    features
}

/// Why segments could not be described.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tree was made from other points.
    #[error("the tree is over {tree} points, but the surface has {surface}")]
    Mismatch {
        /// Points under the tree.
        tree: usize,
        /// Points of the surface.
        surface: usize,
    },
    /// A setting is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// The failure of a [`Descriptor`] from another crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}
