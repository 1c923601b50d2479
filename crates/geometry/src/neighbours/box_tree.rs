//! A median-split tree with a box per node, whose leaves fill the lanes of a SIMD register.

use std::cmp::Ordering;

use crate::Point;

/// Points in a leaf, and lanes in a query.
pub(super) const LANES: usize = 8;

/// Smaller subtrees are built on one thread.
const PARALLEL_LEAVES: usize = 512;

/// The nodes in preorder: a node of `n` leaves is followed by `2n - 2` descendants.
pub(super) struct BoxTree {
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
    pub(super) point_count: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub(super) low: [f32; 3],
    pub(super) high: [f32; 3],
    pub(super) first_leaf: u32,
    pub(super) leaf_count: u32,
}

/// Only the last leaf can be short, and it repeats its last point.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Leaf {
    pub(super) axes: [[f32; LANES]; 3],
    pub(super) ids: [u32; LANES],
}

#[derive(Clone, Copy)]
struct Item {
    position: [f32; 3],
    id: u32,
}

impl BoxTree {
    /// `points` is finite and not empty.
    pub(super) fn new(points: &[Point]) -> Self {
        let mut items: Vec<Item> =
            points.iter().zip(0..).map(|(point, id)| Item { position: (*point).into(), id }).collect();
        let mut leaves = vec![Leaf::default(); points.len().div_ceil(LANES)];
        let mut nodes = vec![Node::default(); 2 * leaves.len() - 1];
        build(&mut items, &mut nodes, &mut leaves, 0);
        Self { nodes, leaves, point_count: points.len() }
    }

    /// The two children of an inner node.
    #[inline(always)]
    pub(super) fn children(&self, index: usize) -> [usize; 2] {
        [index + 1, index + 2 * (self.nodes[index].leaf_count as usize / 2)]
    }
}

fn build(items: &mut [Item], nodes: &mut [Node], leaves: &mut [Leaf], first_leaf: usize) {
    let (low, high) = bounds(items);
    nodes[0] = Node { low, high, first_leaf: first_leaf as u32, leaf_count: leaves.len() as u32 };
    if let [leaf] = leaves {
        for lane in 0..LANES {
            let item = items[lane.min(items.len() - 1)];
            leaf.ids[lane] = item.id;
            for axis in 0..3 {
                leaf.axes[axis][lane] = item.position[axis];
            }
        }
        return;
    }
    let half = leaves.len() / 2;
    let [x, y, z] = [0, 1, 2].map(|axis| high[axis] - low[axis]);
    if x >= y && x >= z {
        split_along::<0>(items, half * LANES);
    } else if y >= z {
        split_along::<1>(items, half * LANES);
    } else {
        split_along::<2>(items, half * LANES);
    }
    let (left_items, right_items) = items.split_at_mut(half * LANES);
    let (left_nodes, right_nodes) = nodes[1..].split_at_mut(2 * half - 1);
    let (left_leaves, right_leaves) = leaves.split_at_mut(half);
    let mut left = || build(left_items, left_nodes, left_leaves, first_leaf);
    let mut right = || build(right_items, right_nodes, right_leaves, first_leaf + half);
    if half >= PARALLEL_LEAVES {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}

fn split_along<const AXIS: usize>(items: &mut [Item], at: usize) {
    let order = |a: &Item, b: &Item| a.position[AXIS].partial_cmp(&b.position[AXIS]).unwrap_or(Ordering::Equal);
    items.select_nth_unstable_by(at, order);
}

fn bounds(items: &[Item]) -> ([f32; 3], [f32; 3]) {
    let (mut low, mut high) = (items[0].position, items[0].position);
    for item in items {
        for (axis, &value) in item.position.iter().enumerate() {
            // Plain comparisons, unlike `f32::min`, compile to one instruction.
            low[axis] = if value < low[axis] { value } else { low[axis] };
            high[axis] = if value > high[axis] { value } else { high[axis] };
        }
    }
    (low, high)
}
