//! The centres of k-means, laid out so that one vector meets eight of them at once.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

const LANES: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Centres {
    count: usize,
    length: usize,
    /// For each block of centres, a row for each element. Unused lanes are infinite.
    rows: Vec<[f32; LANES]>,
}

impl Centres {
    pub(crate) fn new(first: &[f32]) -> Self {
        let mut centres = Self { count: 0, length: first.len(), rows: Vec::new() };
        centres.push(first);
        centres
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn get(&self, centre: usize) -> Vec<f32> {
        self.rows[centre / LANES * self.length..][..self.length].iter().map(|row| row[centre % LANES]).collect()
    }

    pub(crate) fn set(&mut self, centre: usize, vector: &[f32]) {
        let rows = self.rows[centre / LANES * self.length..].iter_mut();
        rows.zip(vector).for_each(|(row, &value)| row[centre % LANES] = value);
    }

    pub(crate) fn push(&mut self, vector: &[f32]) {
        self.count += 1;
        self.rows.resize(self.count.div_ceil(LANES) * self.length, [f32::INFINITY; LANES]);
        self.set(self.count - 1, vector);
    }

    pub(crate) fn remove(&mut self, centre: usize) {
        self.count -= 1;
        self.set(centre, &self.get(self.count));
        self.set(self.count, &vec![f32::INFINITY; self.length]);
    }

    /// Every two centres, both ways round, with their squared distance.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        let centres: Vec<Vec<f32>> = (0..self.count).map(|centre| self.get(centre)).collect();
        let pairs = (0..self.count).flat_map(|a| (0..self.count).filter(move |&b| b != a).map(move |b| (a, b)));
        pairs.map(move |(a, b)| (a, b, crate::squared_distance(&centres[a], &centres[b])))
    }

    /// One of the two closest centres, if their squared distance is below `limit`.
    pub(crate) fn closer_than(&self, limit: f32) -> Option<usize> {
        self.gaps().filter(|&(.., gap)| gap < limit).min_by(|a, b| a.2.total_cmp(&b.2)).map(|(centre, ..)| centre)
    }

    /// Moves each centre to the weighted mean of its vectors. One without any stays.
    pub(crate) fn move_to_means<'a>(&mut self, members: impl Iterator<Item = (usize, &'a [f32], f32)>) {
        let (mut sums, mut totals) = (vec![0.0; self.count * self.length], vec![0.0; self.count]);
        for (centre, vector, weight) in members {
            totals[centre] += f64::from(weight);
            let sums = sums[centre * self.length..].iter_mut();
            sums.zip(vector).for_each(|(sum, &value)| *sum += f64::from(weight) * f64::from(value));
        }
        for (centre, (sums, total)) in sums.chunks_exact(self.length).zip(totals).enumerate() {
            if total > 0.0 {
                self.set(centre, &sums.iter().map(|sum| (sum / total) as f32).collect::<Vec<_>>());
            }
        }
    }

    /// Each vector's nearest centre, and its squared distance.
    pub(crate) fn nearest_to_each<'a>(&self, vectors: impl Iterator<Item = &'a [f32]>) -> Vec<(usize, f32)> {
        let mut nearest = Vec::with_capacity(vectors.size_hint().0);
        dispatch!(Level::new(), simd => for vector in vectors {
            nearest.push(self.nearest(simd, vector));
        });
        nearest
    }

    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, vector: &[f32]) -> (usize, f32) {
        let (mut least, mut blocks) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, 0.0));
        for (block, rows) in self.rows.chunks_exact(self.length).enumerate() {
            let mut distances = f32x8::splat(simd, 0.0);
            for (row, &value) in rows.iter().zip(vector) {
                let step = f32x8::from_slice(simd, row) - value;
                distances += step * step;
            }
            let is_nearer = distances.simd_lt(least);
            least = is_nearer.select(distances, least);
            blocks = is_nearer.select(f32x8::splat(simd, block as f32), blocks);
        }
        // Distances are not negative, so their bits sort as they do, and the search needs no branch.
        let keys = least.as_slice().iter().zip(0..).map(|(distance, lane)| u64::from(distance.to_bits()) << 32 | lane);
        let lane = keys.fold(u64::MAX, u64::min) as usize % LANES;
        (blocks.as_slice()[lane] as usize * LANES + lane, least.as_slice()[lane])
    }
}
