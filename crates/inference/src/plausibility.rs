//! The plausibility of a class (Eq. 10).

use scanlore_segtree::SegmentTree;

use crate::{Evidence, Segment};

/// Keeps rounding from pushing the members of a class out of their own band.
const BAND_SLACK: f64 = 1e-9;

/// Where each node stands between its root and the leaves.
pub(crate) struct Positions<'a> {
    evidence: &'a Evidence<'a>,
    by_column: Vec<f64>,
    sorted: Vec<f64>,
}

impl<'a> Positions<'a> {
    pub(crate) fn new(evidence: &'a Evidence<'a>) -> Self {
        let by_column: Vec<f64> = evidence.trees().iter().flat_map(relative_positions).collect();
        let mut sorted = by_column.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        Self { evidence, by_column, sorted }
    }

    /// The instances, against all nodes within one deviation of their mean position.
    pub(crate) fn plausibility(&self, instances: &[Segment]) -> f32 {
        let positions = || instances.iter().map(|&segment| self.by_column[self.evidence.column(segment)]);
        let count = instances.len() as f64;
        let mean = positions().sum::<f64>() / count;
        let reach = (positions().map(|position| (position - mean).powi(2)).sum::<f64>() / count).sqrt() + BAND_SLACK;
        let below = self.sorted.partition_point(|&position| position < mean - reach);
        let peers = self.sorted.partition_point(|&position| position <= mean + reach) - below;
        // Members can lie outside the band, which would take the ratio above 1.
        (count / peers as f64).min(1.0) as f32
    }
}

/// η: a node's depth over the longest root-to-leaf path through it, both counted in nodes.
fn relative_positions(tree: &SegmentTree) -> impl Iterator<Item = f64> {
    let mut heights = vec![0; tree.len()];
    for (index, node) in tree.nodes().iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            heights[parent] = heights[parent].max(heights[index] + 1);
        }
    }
    heights.into_iter().enumerate().map(|(node, height): (usize, usize)| {
        let depth = tree.path_to_root(node).count();
        depth as f64 / (depth + height) as f64
    })
}
