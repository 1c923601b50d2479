//! The search kernel: the points of one leaf are the lanes of one query.
//!
//! Each lane keeps its best so far in order, and takes a candidate without a branch.
//! A node is skipped when no lane could gain from it.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::box_tree::{BoxTree, LANES, Node};

/// Fills the rows of the leaves from `first_leaf` on.
#[inline(always)]
pub(super) fn fill_rows<S: Simd>(simd: S, tree: &BoxTree, first_leaf: usize, k: usize, rows: &mut [u32]) {
    let empty = Slot { distance: i32x8::splat(simd, i32::MAX), id: i32x8::splat(simd, 0) };
    let mut best = vec![empty; k];
    let mut pending = Vec::new();
    for (leaf, rows) in (first_leaf..).zip(rows.chunks_exact_mut(LANES * k)) {
        best.fill(empty);
        let [x, y, z] = &tree.leaves[leaf].axes;
        let axes = [f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z)];
        Query { simd, axes, best: &mut best }.run(tree, leaf, &mut pending);
        for (lane, row) in rows.chunks_exact_mut(k).enumerate() {
            for (id, slot) in row.iter_mut().zip(&best) {
                *id = slot.id.as_slice()[lane] as u32;
            }
        }
    }
}

/// One rank of every lane. A square's bits sort as integers do, and integer units are the more plentiful.
#[derive(Clone, Copy)]
struct Slot<S: Simd> {
    distance: i32x8<S>,
    id: i32x8<S>,
}

struct Query<'a, S: Simd> {
    simd: S,
    axes: [f32x8<S>; 3],
    best: &'a mut [Slot<S>],
}

impl<S: Simd> Query<'_, S> {
    #[inline(always)]
    fn run(&mut self, tree: &BoxTree, own_leaf: usize, pending: &mut Vec<usize>) {
        let mut index = 0;
        while tree.nodes[index].leaf_count > 1 {
            let children = tree.children(index);
            let side = usize::from(own_leaf >= tree.nodes[children[1]].first_leaf as usize);
            pending.push(children[1 - side]);
            index = children[side];
        }
        let home = &tree.nodes[index];
        self.take_leaf(tree, own_leaf);
        while let Some(index) = pending.pop() {
            let node = &tree.nodes[index];
            if !self.distance_to_box(node).simd_lt(self.worst()).any_true() {
                continue;
            }
            if node.leaf_count == 1 {
                self.take_leaf(tree, node.first_leaf as usize);
            } else {
                let children = tree.children(index);
                let near = usize::from(apart(home, &tree.nodes[children[1]]) < apart(home, &tree.nodes[children[0]]));
                pending.extend([children[1 - near], children[near]]);
            }
        }
    }

    #[inline(always)]
    fn worst(&self) -> i32x8<S> {
        self.best[self.best.len() - 1].distance
    }

    #[inline(always)]
    fn distance_to_box(&self, node: &Node) -> i32x8<S> {
        let mut gaps = self.axes;
        for (axis, gap) in gaps.iter_mut().enumerate() {
            *gap -= gap.max(node.low[axis]).min(node.high[axis]);
        }
        squared_length(gaps)
    }

    #[inline(always)]
    fn take_leaf(&mut self, tree: &BoxTree, index: usize) {
        let leaf = &tree.leaves[index];
        let ([x, y, z], worst) = (self.axes, self.worst());
        let mut distances = [worst; LANES];
        let mut gaining = 0u32;
        for (lane, distance) in distances.iter_mut().enumerate() {
            *distance = squared_length([x - leaf.axes[0][lane], y - leaf.axes[1][lane], z - leaf.axes[2][lane]]);
            gaining |= u32::from(distance.simd_lt(worst).any_true()) << lane;
        }
        gaining &= (1 << (tree.point_count - index * LANES).min(LANES)) - 1;
        while gaining != 0 {
            let lane = gaining.trailing_zeros() as usize % LANES;
            gaining &= gaining - 1;
            self.insert(distances[lane], i32x8::splat(self.simd, leaf.ids[lane] as i32));
        }
    }

    #[inline(always)]
    fn insert(&mut self, distance: i32x8<S>, id: i32x8<S>) {
        let mut incoming = Slot { distance, id };
        for slot in self.best.iter_mut() {
            let held = *slot;
            let displaced = distance.simd_lt(held.distance);
            *slot = Slot { distance: held.distance.min(incoming.distance), id: displaced.select(incoming.id, held.id) };
            incoming = Slot { distance: held.distance.max(distance), id: displaced.select(held.id, id) };
        }
    }
}

#[inline(always)]
fn squared_length<S: Simd>([x, y, z]: [f32x8<S>; 3]) -> i32x8<S> {
    (x * x + y * y + z * z).bitcast()
}

/// Grows with the distance between two boxes' centres. It only orders the visits.
#[inline(always)]
fn apart(a: &Node, b: &Node) -> f32 {
    (0..3).map(|axis| (a.low[axis] + a.high[axis] - b.low[axis] - b.high[axis]).powi(2)).sum()
}
