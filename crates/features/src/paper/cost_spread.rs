//! f14 to f21: the mean and deviation of the costs and of planarity inside each segment.
//!
//! Each edge is measured once, for the smallest segment that holds both its ends, and the sums
//! are then passed up the tree. They are integers, so their order cannot matter.

use rayon::prelude::*;
use scanlore_geometry::{CostTerms, Surface};
use scanlore_segtree::SegmentTree;

/// A value in [0, 1] is summed in this many steps. 2³² squares still fit in 64 bits.
const STEPS: f32 = 65_535.0;

#[derive(Clone, Copy, Default)]
struct Moments {
    count: u64,
    sum: u64,
    squares: u64,
}

impl Moments {
    #[inline]
    fn record(&mut self, value: f32) {
        let steps = u64::from((value * STEPS + 0.5) as u16);
        self.merge(&Self { count: 1, sum: steps, squares: steps * steps });
    }

    #[inline]
    fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares = self.squares.saturating_add(other.squares);
    }

    fn mean_and_deviation(&self) -> (f32, f32) {
        let count = self.count.max(1) as f64;
        let mean = self.sum as f64 / count;
        let variance = (self.squares as f64 / count - mean * mean).max(0.0);
        (mean as f32 / STEPS, variance.sqrt() as f32 / STEPS)
    }
}

/// Of the three costs, then of planarity.
type Sums = [Moments; 4];

fn merge(into: &mut Sums, from: &Sums) {
    into.iter_mut().zip(from).for_each(|(into, from)| into.merge(from));
}

pub(super) fn of_nodes(surface: &Surface, tree: &SegmentTree) -> Vec<[f32; 8]> {
    let mut sums = own_sums(surface, tree);
    for (index, node) in tree.nodes().iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            let child = sums[index];
            merge(&mut sums[parent], &child);
        }
    }
    let features = |sums: &Sums| {
        let [c1, c2, c3, planarity] = sums.map(|moments| moments.mean_and_deviation());
        [c1.0, c2.0, c3.0, c1.1, c2.1, c3.1, planarity.0, planarity.1]
    };
    sums.iter().map(features).collect()
}

/// For each node, the sums over what lies in it but in none of its children.
fn own_sums(surface: &Surface, tree: &SegmentTree) -> Vec<Sums> {
    let smallest = tree.smallest_segments();
    let mut place = vec![0u32; surface.len()];
    for (at, &point) in (0..).zip(tree.order()) {
        place[point as usize] = at;
    }
    let record_point = |mut sums: Vec<Sums>, point: usize| {
        let Some(home) = smallest[point].map(|node| node as usize) else { return sums };
        sums[home][3].record(surface.planes()[point].planarity());
        for other in surface.neighbours().around(point).iter().map(|&other| other as usize) {
            let holds_other = |&node: &usize| tree.nodes()[node].span.contains(&(place[other] as usize));
            if let Some(node) = tree.path_to_root(home).find(holds_other) {
                let terms = CostTerms::between(surface, point, other);
                for (moments, value) in sums[node].iter_mut().zip([terms.concavity, terms.bend, terms.density_change]) {
                    moments.record(value);
                }
            }
        }
        sums
    };
    // Each lot owns a table of all nodes, so there are only a few lots.
    let lot = surface.len().div_ceil(2 * rayon::current_num_threads()).max(1);
    (0..surface.len())
        .into_par_iter()
        .fold_chunks(lot, || vec![Sums::default(); tree.len()], record_point)
        .reduce_with(|mut total, part| {
            total.iter_mut().zip(&part).for_each(|(total, part)| merge(total, part));
            total
        })
        .unwrap_or_default()
}
