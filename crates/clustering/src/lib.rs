//! Groups of similar vectors. The crate knows nothing of what the vectors describe.
//!
//! ```
//! use scanlore_clustering::{Clusterer, MeanShift, Vectors};
//!
//! // One column for each vector.
//! let vectors = Vectors::from_column_slice(2, 4, &[0.0, 0.0, 5.0, 5.0, 0.1, 0.0, 5.0, 5.1]);
//! let clusters = MeanShift { diameter: 1.0 }.cluster(&vectors)?;
//!
//! assert_eq!(clusters[0].members, [0, 2]);
//! assert_eq!(clusters[1].members, [1, 3]);
//! # Ok::<(), scanlore_clustering::Error>(())
//! ```

mod ball_index;
mod centres;
mod k_means;
mod mean_shift;

use std::ops::ControlFlow;

pub use k_means::{KMeans, MAX_CLUSTERS};
pub use mean_shift::MeanShift;

/// Vectors of one length, a column for each.
pub type Vectors = nalgebra::DMatrix<f32>;

/// Hears which share of the work is done, from 0 to 1, and may stop it.
pub type Progress<'a> = &'a (dyn Fn(f32) -> ControlFlow<()> + Sync);

/// A group of similar vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    /// The vector that stands for the group.
    pub centre: Vec<f32>,
    /// The columns of its vectors, in rising order.
    pub members: Vec<usize>,
    /// The sum of their weights.
    pub weight: f32,
}

impl Cluster {
    fn new(centre: Vec<f32>, mut members: Vec<usize>, weights: &[f32]) -> Self {
        let weight = members.iter().map(|&member| f64::from(weights[member])).sum::<f64>() as f32;
        members.sort_unstable();
        Self { centre, members, weight }
    }
}

/// Groups vectors.
pub trait Clusterer: Send + Sync {
    /// Clusters that share no vector. Each vector counts by its weight, and one of weight 0 is left out.
    /// Gives [`Error::Cancelled`] once `progress` breaks.
    fn cluster_weighted(&self, vectors: &Vectors, weights: &[f32], progress: Progress) -> Result<Vec<Cluster>, Error>;

    /// The same, with equal weights and unwatched.
    fn cluster(&self, vectors: &Vectors) -> Result<Vec<Cluster>, Error> {
        self.cluster_weighted(vectors, &vec![1.0; vectors.ncols()], &|_| ControlFlow::Continue(()))
    }
}

/// Why vectors could not be grouped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A vector holds NaN or an infinity.
    #[error("element {element} of vector {vector} is not finite")]
    NotFinite {
        /// Its column.
        vector: usize,
        /// Its row.
        element: usize,
    },
    /// A setting is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// The caller stopped the work.
    #[error("clustering was cancelled")]
    Cancelled,
    /// The failure of a [`Clusterer`] from another crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

/// The squared Euclidean distance between two vectors.
#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The columns that have weight, in lexicographic order, which does not depend on the order they came in.
fn sorted_columns(vectors: &Vectors, weights: &[f32]) -> Result<Vec<usize>, Error> {
    if weights.len() != vectors.ncols() || !weights.iter().all(|weight| *weight >= 0.0 && weight.is_finite()) {
        return Err(Error::Setting("each vector needs one finite weight of 0 or more"));
    }
    if vectors.nrows() == 0 && vectors.ncols() > 0 {
        return Err(Error::Setting("vectors need at least one element"));
    }
    if let Some(at) = vectors.iter().position(|value| !value.is_finite()) {
        return Err(Error::NotFinite { vector: at / vectors.nrows(), element: at % vectors.nrows() });
    }
    let mut columns: Vec<usize> = (0..vectors.ncols()).filter(|&column| weights[column] > 0.0).collect();
    let key = |index: usize| (column(vectors, index), weights[index]);
    columns.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    Ok(columns)
}

#[inline]
fn column(vectors: &Vectors, index: usize) -> &[f32] {
    &vectors.as_slice()[index * vectors.nrows()..][..vectors.nrows()]
}
