//! Making a tree from nested labellings.

use crate::{Form, Node, SegmentTree};

impl SegmentTree {
    /// The tree in which points share a segment at a level when they share its label, and the labels
    /// of all levels above it. `levels` starts with the finest.
    ///
    /// `form` is asked about each segment's level and one of its points; `None` leaves the segment out.
    /// A segment with the same points and form as its parent is one node with it.
    ///
    /// # Panics
    /// If the levels differ in length.
    pub fn from_labels(levels: &[&[u32]], form: impl Fn(usize, usize) -> Option<Form>) -> Self {
        let count = levels.first().map_or(0, |labels| labels.len());
        assert!(levels.iter().all(|labels| labels.len() == count), "every level needs a label for each point");
        let mut tree = Self { nodes: Vec::new(), order: (0..count as u32).collect() };
        tree.split(levels, &form, 0..count, None);
        tree
    }

    fn split(
        &mut self,
        levels: &[&[u32]],
        form: &impl Fn(usize, usize) -> Option<Form>,
        span: std::ops::Range<usize>,
        parent: Option<usize>,
    ) {
        let Some((labels, finer)) = levels.split_last() else { return };
        let (level, mut start) = (finer.len(), span.start);
        self.order[span.clone()].sort_by_key(|&point| labels[point as usize]);
        while start < span.end {
            let first = self.order[start] as usize;
            let size = self.order[start..span.end].partition_point(|&point| labels[point as usize] == labels[first]);
            let span = start..start + size;
            let node = match (form(level, first), parent) {
                (None, _) => parent,
                (Some(form), Some(parent)) if (&self.nodes[parent].span, self.nodes[parent].form) == (&span, form) => {
                    self.nodes[parent].level = level;
                    Some(parent)
                }
                (Some(form), _) => {
                    self.nodes.push(Node { parent, level, span: span.clone(), form });
                    Some(self.nodes.len() - 1)
                }
            };
            self.split(finer, form, span, node);
            start += size;
        }
    }
}
