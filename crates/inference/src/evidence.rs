//! What a strategy decides from.

use scanlore_clustering::{Cluster, Vectors};
use scanlore_segtree::SegmentTree;

use crate::{Error, Model};

/// A node of one of several trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Segment {
    /// The tree, which is also the cloud.
    pub tree: usize,
    /// The node in that tree.
    pub node: usize,
}

/// The trees of all clouds, a feature vector for each of their nodes, and the clusters of those.
#[derive(Clone, Debug)]
pub struct Evidence<'a> {
    trees: &'a [SegmentTree],
    features: &'a Vectors,
    clusters: &'a [Cluster],
    first_columns: Vec<usize>,
}

impl<'a> Evidence<'a> {
    /// `features` has a column for each node, tree after tree; the clusters' members are those columns.
    pub fn new(trees: &'a [SegmentTree], features: &'a Vectors, clusters: &'a [Cluster]) -> Result<Self, Error> {
        let (mut first_columns, mut nodes) = (Vec::new(), 0);
        for tree in trees {
            first_columns.push(nodes);
            nodes += tree.len();
        }
        if features.ncols() != nodes {
            return Err(Error::Mismatch(format!("{nodes} segments have {} feature vectors", features.ncols())));
        }
        if let Some(member) = clusters.iter().flat_map(|cluster| &cluster.members).find(|&&member| member >= nodes) {
            return Err(Error::Mismatch(format!("a cluster holds segment {member}, but there are {nodes}")));
        }
        if clusters.iter().any(|cluster| cluster.members.is_empty()) {
            return Err(Error::Mismatch("a cluster has no member".into()));
        }
        Ok(Self { trees, features, clusters, first_columns })
    }

    /// The tree of each cloud.
    pub fn trees(&self) -> &'a [SegmentTree] {
        self.trees
    }

    /// A column for each segment.
    pub fn features(&self) -> &'a Vectors {
        self.features
    }

    /// The groups of similar segments.
    pub fn clusters(&self) -> &'a [Cluster] {
        self.clusters
    }

    /// The segment that a column describes.
    pub fn segment(&self, column: usize) -> Segment {
        let tree = self.first_columns.partition_point(|&first| first <= column) - 1;
        Segment { tree, node: column - self.first_columns[tree] }
    }

    /// The column that describes a segment.
    pub fn column(&self, segment: Segment) -> usize {
        self.first_columns[segment.tree] + segment.node
    }

    /// The features in a column.
    pub fn vector(&self, column: usize) -> &'a [f32] {
        &self.features.as_slice()[column * self.features.nrows()..][..self.features.nrows()]
    }

    /// Fails unless the features are finite, and as long as the centres of `models`.
    pub fn check_models(&self, models: &[Model]) -> Result<(), Error> {
        let length = self.features.nrows();
        if let Some(model) = models.iter().find(|model| model.centre.len() != length && !self.features.is_empty()) {
            return Err(Error::Mismatch(format!(
                "a class has {} features, but segments have {length}",
                model.centre.len()
            )));
        }
        match self.features.iter().position(|value| !value.is_finite()) {
            Some(at) => {
                Err(Error::Mismatch(format!("feature {} of segment {} is not finite", at % length, at / length)))
            }
            None => Ok(()),
        }
    }

    /// The segments of `columns` that lie in no other of them, in order.
    pub fn outermost(&self, columns: impl Iterator<Item = usize>) -> Vec<Segment> {
        let mut segments: Vec<Segment> = columns.map(|column| self.segment(column)).collect();
        segments.sort_unstable();
        segments.dedup_by(|next, kept| {
            next.tree == kept.tree && self.trees[kept.tree].subtree(kept.node).contains(&next.node)
        });
        segments
    }
}
