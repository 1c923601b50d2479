//! Choosing the segments that cover a tree with the least misfit to known classes.

use scanlore_segtree::{Form, SegmentTree};

pub(crate) struct Cut<'a> {
    pub(crate) tree: &'a SegmentTree,
    /// Each node's nearest class, and its squared distance.
    pub(crate) fits: &'a [(usize, f32)],
    pub(crate) object_level: usize,
    /// The misfit that each point is charged for leaving the object level.
    pub(crate) toll: f32,
}

/// One way to cover a node.
#[derive(Default)]
pub(crate) struct Cover {
    misfit: f32,
    /// The segments that get a class, each with its object.
    pub(crate) units: Vec<(usize, usize)>,
}

impl Cut<'_> {
    pub(crate) fn best(&self, node: usize) -> Cover {
        let (nodes, children) = (self.tree.nodes(), || self.tree.children(node));
        if nodes[node].level > self.object_level {
            return children().map(|child| self.best(child)).sum::<Cover>().or(self.alone(node));
        }
        if nodes[node].form == Form::Assembly {
            // A core may leave its assembly; a bare part never does.
            let is_core = |child: usize| nodes[child].level > 0;
            let cover = |child| {
                let within = self.tree.leaves(child).map(|part| self.unit(part, node)).sum::<Cover>();
                if is_core(child) { within.or(self.alone(child)) } else { within }
            };
            return children().map(cover).sum();
        }
        let is_covered = children().map(|child| nodes[child].span.len()).sum::<usize>() == nodes[node].span.len();
        let whole = self.unit(node, node);
        if is_covered { whole.or(children().map(|child| self.alone(child)).sum()) } else { whole }
    }

    fn unit(&self, node: usize, object: usize) -> Cover {
        Cover { misfit: self.fits[node].1 * self.size(node), units: vec![(node, object)] }
    }

    /// A node as an object of its own, away from the object level.
    fn alone(&self, node: usize) -> Cover {
        let cover = self.unit(node, node);
        Cover { misfit: cover.misfit + self.toll * self.size(node), ..cover }
    }

    fn size(&self, node: usize) -> f32 {
        self.tree.members(node).len() as f32
    }
}

impl Cover {
    /// This one, unless `other` fits better or this one covers nothing.
    fn or(self, other: Self) -> Self {
        if other.misfit < self.misfit || self.units.is_empty() { other } else { self }
    }
}

impl std::iter::Sum for Cover {
    fn sum<I: Iterator<Item = Self>>(covers: I) -> Self {
        covers.fold(Self::default(), |mut all, cover| {
            all.units.extend(cover.units);
            Self { misfit: all.misfit + cover.misfit, ..all }
        })
    }
}
