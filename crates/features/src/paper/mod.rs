//! The 21 features of Moosmann and Sauerland (section 2.2).

mod cost_spread;
mod normal_spread;
mod shape;

use scanlore_geometry::Surface;
use scanlore_segtree::SegmentTree;

use crate::{Descriptor, Error, Features, UprightFrame, check_match, describe_each};

/// The paper's descriptor. All rows but the first lie in [0, 1].
///
/// | Rows | Features | Meaning |
/// |---|---|---|
/// | 0 | f1 | Logarithm of the number of occupied cells |
/// | 1 to 4 | f2 to f5 | Ratios of the extents (Eq. 5) |
/// | 5 to 12 | f6 to f13 | Spread of the normals (Eq. 6 to 8) |
/// | 13 to 20 | f14 to f21 | Mean and deviation of the three costs and of planarity (Eq. 9) |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaperFeatures {
    /// The side of the cells that f1 counts, in metres.
    pub cell_size: f32,
    /// The factor by which the count of cells grows when f1 rises by 1.
    pub scale_base: f32,
}

impl PaperFeatures {
    /// The number of features.
    pub const LENGTH: usize = 21;
    /// The row of f1, the scale.
    pub const SCALE_ROW: usize = 0;
}

impl Default for PaperFeatures {
    fn default() -> Self {
        Self { cell_size: 0.3, scale_base: 10.0 }
    }
}

impl Descriptor for PaperFeatures {
    fn name(&self) -> String {
        format!("paper-21 (cells of {} m, base {})", self.cell_size, self.scale_base)
    }

    fn uses_intensity(&self) -> bool {
        false
    }

    fn describe(&self, surface: &Surface, tree: &SegmentTree) -> Result<Features, Error> {
        if !(self.cell_size > 0.0 && self.scale_base > 1.0) {
            return Err(Error::Setting("the cell size must be above 0, and the scale's base above 1"));
        }
        check_match(surface, tree)?;
        let costs = cost_spread::of_nodes(surface, tree);
        let (points, normals): (Vec<_>, Vec<_>) = tree
            .order()
            .iter()
            .map(|&index| (surface.points()[index as usize], surface.normal(index as usize)))
            .unzip();
        Ok(describe_each(tree, Self::LENGTH, |node, features| {
            let span = tree.nodes()[node].span.clone();
            let (points, normals) = (&points[span.clone()], &normals[span]);
            let frame = UprightFrame::new(points.iter().copied());
            features[0] = (shape::occupied_cells(points, &frame, self.cell_size) as f32).log(self.scale_base);
            features[1..5].copy_from_slice(&shape::extent_ratios(points, &frame));
            features[5..13].copy_from_slice(&normal_spread::of(normals, &frame));
            features[13..].copy_from_slice(&costs[node]);
        }))
    }
}
