//! Manhattan range search over vectors of any length, from which vectors can be removed.
//!
//! A k-d tree whose nodes have 16 entries, one to a SIMD lane. A leaf's entries are vectors, and an
//! inner node's are the boxes of its children. Distances are summed in element order, as a plain
//! loop would, so the answer is exactly that of a linear scan.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::{Vectors, column};

const FAN: usize = 16;

type Lanes = [f32; FAN];

pub(crate) struct BallIndex {
    length: usize,
    /// The column in each slot of the leaves.
    columns: Vec<usize>,
    slot_of_column: Vec<usize>,
    /// From the leaves up to the root. Entry `i` of a tier is node `i` of the tier below.
    tiers: Vec<Tier>,
    level: Level,
}

struct Tier {
    /// `length` rows of lanes for each node. The leaves need no `high`.
    low: Vec<Lanes>,
    high: Vec<Lanes>,
    /// For each node, a bit for each entry that still holds a vector.
    live: Vec<u16>,
}

impl BallIndex {
    /// The layout follows from the order of `columns`, which lists each column once.
    pub(crate) fn new(vectors: &Vectors, columns: &[usize]) -> Self {
        let length = vectors.nrows();
        let mut columns = columns.to_vec();
        arrange(vectors, &mut columns);
        let mut slot_of_column = vec![0; vectors.ncols()];
        let mut leaves = Tier::new(columns.len(), length);
        for (slot, &index) in columns.iter().enumerate() {
            slot_of_column[index] = slot;
            for (row, &value) in leaves.low[slot / FAN * length..].iter_mut().zip(column(vectors, index)) {
                row[slot % FAN] = value;
            }
        }
        let mut tiers = vec![leaves];
        while let Some(below) = tiers.last().filter(|tier| tier.live.len() > 1) {
            tiers.push(Tier::above(below, length));
        }
        Self { length, columns, slot_of_column, tiers, level: Level::new() }
    }

    pub(crate) fn contains(&self, column: usize) -> bool {
        let slot = self.slot_of_column[column];
        self.tiers[0].live[slot / FAN] >> (slot % FAN) & 1 == 1
    }

    pub(crate) fn remove(&mut self, column: usize) {
        let mut entry = self.slot_of_column[column];
        for tier in &mut self.tiers {
            tier.live[entry / FAN] &= !(1 << (entry % FAN));
            entry /= FAN;
            if tier.live[entry] != 0 {
                break;
            }
        }
    }

    /// The columns no further than `radius` from `centre`, in the order of their slots.
    pub(crate) fn within(&self, centre: &[f32], radius: f32) -> Vec<usize> {
        dispatch!(self.level, simd => self.search(simd, centre, radius))
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, centre: &[f32], radius: f32) -> Vec<usize> {
        let (mut nodes, mut entries) = (vec![0], Vec::new());
        for tier in self.tiers.iter().rev() {
            for node in nodes.drain(..) {
                let distances = tier.distances(simd, node * self.length, centre);
                let mut near = distances.simd_le(radius).to_bitmask() as u16 & tier.live[node];
                while near != 0 {
                    entries.push(node * FAN + near.trailing_zeros() as usize);
                    near &= near - 1;
                }
            }
            std::mem::swap(&mut nodes, &mut entries);
        }
        nodes.iter_mut().for_each(|slot| *slot = self.columns[*slot]);
        nodes
    }
}

impl Tier {
    fn new(entries: usize, length: usize) -> Self {
        let nodes = entries.div_ceil(FAN);
        let live = (0..nodes).map(|node| u16::MAX >> (FAN - (entries - node * FAN).min(FAN))).collect();
        Self { low: vec![[0.0; FAN]; nodes * length], high: Vec::new(), live }
    }

    fn above(below: &Self, length: usize) -> Self {
        let mut tier = Self::new(below.live.len(), length);
        tier.high = tier.low.clone();
        let high_below = if below.high.is_empty() { &below.low } else { &below.high };
        for (entry, live) in below.live.iter().enumerate() {
            let used = live.count_ones() as usize;
            for element in 0..length {
                let (from, to) = (entry * length + element, entry / FAN * length + element);
                tier.low[to][entry % FAN] = below.low[from][..used].iter().copied().fold(f32::INFINITY, f32::min);
                tier.high[to][entry % FAN] = high_below[from][..used].iter().copied().fold(f32::NEG_INFINITY, f32::max);
            }
        }
        tier
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, first_row: usize, centre: &[f32]) -> f32x16<S> {
        let mut total = f32x16::splat(simd, 0.0);
        if self.high.is_empty() {
            for (values, &value) in self.low[first_row..].iter().zip(centre) {
                total += (f32x16::from_slice(simd, values) - value).abs();
            }
        } else {
            for ((low, high), &value) in self.low[first_row..].iter().zip(&self.high[first_row..]).zip(centre) {
                let nearest = f32x16::from_slice(simd, low).max(value).min(f32x16::from_slice(simd, high));
                total += (nearest - value).abs();
            }
        }
        total
    }
}

/// Orders `columns` so that each aligned run of a power of two is a cell of a k-d tree.
fn arrange(vectors: &Vectors, columns: &mut [usize]) {
    if columns.len() <= FAN {
        return;
    }
    let element = widest_element(vectors, columns);
    let half = columns.len().next_power_of_two() / 2;
    columns.select_nth_unstable_by(half, |&a, &b| vectors[(element, a)].total_cmp(&vectors[(element, b)]));
    let (left, right) = columns.split_at_mut(half);
    rayon::join(|| arrange(vectors, left), || arrange(vectors, right));
}

/// The element of most variance in a sample of `columns`.
fn widest_element(vectors: &Vectors, columns: &[usize]) -> usize {
    let sample = || columns.iter().step_by(columns.len().div_ceil(64));
    let count = sample().count() as f64;
    let variance = |element: usize| {
        let values = || sample().map(|&index| f64::from(vectors[(element, index)]));
        let mean = values().sum::<f64>() / count;
        values().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    let variances = (0..vectors.nrows()).map(variance).enumerate();
    variances.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(element, _)| element)
}
