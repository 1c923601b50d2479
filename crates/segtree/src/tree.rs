//! The tree of segments, and the questions that it answers.

use std::ops::Range;

/// Nested segments of one cloud. It may have several roots, and a point may be in no segment.
///
/// Nodes are numbered in preorder: a node comes just before its descendants. A segment that stays
/// the same over several levels is one node. Methods that take a node's number panic, as slices
/// do, if there is no such node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SegmentTree {
    pub(crate) nodes: Vec<Node>,
    /// All points, ordered so that each node's are side by side.
    pub(crate) order: Vec<u32>,
}

/// One segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The smallest segment that holds this one.
    pub parent: Option<usize>,
    /// The level at which it forms; 0 is the finest.
    pub level: usize,
    /// Where its points are in [`SegmentTree::order`].
    pub span: Range<usize>,
    /// Its broad shape, as far as the segmenter knows it.
    pub form: Form,
}

/// The broad shape of a segment, which says how to describe it. No form is a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// A piece of surface, whose outline may mean nothing.
    #[default]
    Stretch,
    /// A thing that is small enough to be seen whole.
    Compact,
    /// A narrow upright thing.
    Stem,
    /// A large or mixed thing, whose parts say more than the whole.
    Assembly,
}

impl SegmentTree {
    /// The segments, in preorder.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The number of segments.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there is no segment.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Every point of the cloud once, ordered so that each segment's are side by side.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The points of a segment.
    pub fn members(&self, node: usize) -> &[u32] {
        &self.order[self.nodes[node].span.clone()]
    }

    /// The segments that exist at `level`. No two share a point.
    pub fn at_level(&self, level: usize) -> impl Iterator<Item = usize> + '_ {
        (0..self.len()).filter(move |&index| {
            let node = &self.nodes[index];
            node.level <= level && node.parent.is_none_or(|parent| self.nodes[parent].level > level)
        })
    }

    /// A node, its parent, and so on up to its root.
    pub fn path_to_root(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&index| self.nodes[index].parent)
    }

    /// A node and all its descendants.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        let end = self.nodes[node].span.end;
        node..node + self.nodes[node..].partition_point(|other| other.span.start < end)
    }

    /// The segments that lie directly under a node.
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let end = self.subtree(node).end;
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self.subtree(child).end))
    }

    /// The segments under a node that have none under them; the node itself if it has none.
    pub fn leaves(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.subtree(node).filter(|&index| self.nodes.get(index + 1).is_none_or(|next| next.parent != Some(index)))
    }

    /// For each point, the smallest segment that holds it.
    pub fn smallest_segments(&self) -> Vec<Option<u32>> {
        let mut smallest = vec![None; self.order.len()];
        for node in 0..self.len() {
            for &point in self.members(node) {
                smallest[point as usize] = Some(node as u32);
            }
        }
        smallest
    }
}
