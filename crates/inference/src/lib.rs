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
//! assert_eq!(classes[0].members.len(), 2);
//! assert_eq!(classes[0].plausibility, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod best_fit;
mod catalogue;
mod cut;
mod evidence;
mod labels;
mod plausibility;
mod strategies;

pub use best_fit::BestFit;
pub use catalogue::{CATALOGUE_FORMAT, Catalogue, Entry, Exemplar, Rule};
pub use evidence::{Evidence, Segment};
pub use labels::{Label, label_points};
pub use strategies::{LargestFirst, MostPlausibleFirst};

use scanlore_geometry::Surface;
use scanlore_segtree::SegmentTree;
use serde::{Deserialize, Serialize};

/// Chooses and ranks classes, and finds them again.
pub trait Strategy: Send + Sync {
    /// How much each node of `tree` counts when segments are clustered; 0 leaves it out.
    fn weights(&self, _surface: &Surface, tree: &SegmentTree) -> Vec<f32> {
        vec![1.0; tree.len()]
    }

    /// The classes, best first.
    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error>;

    /// The members of each of `models`, which this strategy made earlier. `evidence` needs no clusters.
    fn recognise(&self, models: &[Model], evidence: &Evidence) -> Result<Vec<Vec<Member>>, Error>;
}

/// A discovered kind of object, or of part.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    /// Its segments, of which none holds another.
    pub members: Vec<Member>,
    /// What they have in common.
    pub model: Model,
    /// How strongly the evidence supports it, from 0 to 1. Each strategy has its own measure.
    pub plausibility: f32,
}

/// A segment in a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The segment.
    pub segment: Segment,
    /// The node of the same tree that stands for its instance, which members of other classes may
    /// share. A crumb has none.
    pub object: Option<usize>,
}

/// A ball in feature space. Distances are those of the strategy that made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The typical features.
    pub centre: Vec<f32>,
    /// The typical distance of a member from the centre.
    pub spread: f32,
    /// The distance beyond which a segment does not fit.
    pub reach: f32,
}

impl Model {
    /// How well a vector fits: 1 at the centre, 0.61 at half the reach and 0.14 at the reach.
    pub fn fit(&self, vector: &[f32]) -> f32 {
        let square = scanlore_clustering::squared_distance(&self.centre, vector);
        (-2.0 * square / self.reach.powi(2).max(f32::MIN_POSITIVE)).exp()
    }

    fn nearest(models: &[Self], vector: &[f32], distance: impl Fn(&[f32], &[f32]) -> f32) -> Option<(usize, f32)> {
        models.iter().map(|model| distance(&model.centre, vector)).enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// Why no classes could be inferred.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Trees, features, clusters or classes do not belong together.
    #[error("{0}")]
    Mismatch(String),
    /// A catalogue cannot be read.
    #[error("the catalogue is damaged: {0}")]
    DamagedCatalogue(String),
    /// A catalogue was written by a later version.
    #[error("the catalogue has format {format}, which is newer than format {CATALOGUE_FORMAT}; upgrade Scanlore")]
    NewerCatalogue {
        /// Its format.
        format: u32,
    },
    /// The failure of a [`Strategy`] from another crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}
