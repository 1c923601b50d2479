//! From clusters of segments to ranked object classes, and the catalogue that stores them.
//!
//! A tree and its crown are both segments, and both may repeat. A [`Strategy`] decides which
//! clusters are the classes.
//!
//! ```
//! use scanlore_clustering::{Clusterer, MeanShift, Vectors};
//! use scanlore_inference::{Evidence, MostPlausibleFirst, Strategy};
//! use scanlore_segtree::TreeBuilder;
//!
//! // Two segments of two points each, with almost the same feature.
//! let mut builder = TreeBuilder::new(4, 2);
//! builder.join(0, 1);
//! builder.join(2, 3);
//! builder.close_level();
//! let trees = [builder.finish()];
//! let features = Vectors::from_column_slice(1, 2, &[1.0, 1.1]);
//! let clusters = MeanShift { diameter: 1.0 }.cluster(&features)?;
//!
//! let classes = MostPlausibleFirst.infer(&Evidence::new(&trees, &features, &clusters)?)?;
//! assert_eq!(classes[0].instances.len(), 2);
//! assert_eq!(classes[0].plausibility, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evidence;
mod labels;
mod plausibility;
mod strategies;

pub use evidence::{Evidence, Segment};
pub use labels::{Label, label_points};
pub use strategies::{LargestFirst, MostPlausibleFirst};

/// A discovered kind of object.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    /// Its instances, of which none holds another.
    pub instances: Vec<Segment>,
    /// The centre of its cluster in feature space.
    pub centre: Vec<f32>,
    /// Eq. 10 of the paper, in [0, 1]: its share of the segments at a like depth of the trees.
    pub plausibility: f32,
}

/// Chooses and ranks classes.
pub trait Strategy: Send + Sync {
    /// The classes, best first.
    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error>;
}

/// Why no classes could be inferred.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Trees, features, clusters or classes do not belong together.
    #[error("{0}")]
    Mismatch(String),
    /// The failure of a [`Strategy`] from another crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}
