//! Weighted k-means, improved by swapping centres.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::centres::Centres;
use crate::{Cluster, Clusterer, Error, Progress, Vectors, column, sorted_columns};

/// The most clusters that may be asked for.
pub const MAX_CLUSTERS: usize = 200;

/// Independent searches, of which the best is kept.
const SEARCHES: u64 = 2;
/// Each search tries this often to add a centre where one is missed, and drop one that is not.
const SWAPS: usize = 120;
/// The searches run on a sample of at most this many vectors.
const SAMPLE_SIZE: usize = 4000;
const MAX_ROUNDS: usize = 50;

/// At most `count` clusters that leave the least weighted squared Euclidean distance to their centres.
///
/// The clusters do not depend on the input's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KMeans {
    /// The most clusters to make.
    pub count: usize,
    /// Centres merge when they are closer than this share of the vectors' spread about their mean.
    pub separation: f32,
    /// Decides the random starts.
    pub seed: u64,
}

impl KMeans {
    /// At most `count` clusters, of which near duplicates merge.
    pub fn new(count: usize) -> Self {
        Self { count, separation: (1.3 / (count as f32).sqrt()).min(0.3), seed: 0 }
    }
}

impl Clusterer for KMeans {
    fn cluster_weighted(&self, vectors: &Vectors, weights: &[f32], progress: Progress) -> Result<Vec<Cluster>, Error> {
        if !((1..=MAX_CLUSTERS).contains(&self.count) && (0.0..=1.0).contains(&self.separation)) {
            return Err(Error::Setting("k-means needs 1 to 200 clusters, and a separation from 0 to 1"));
        }
        let columns = sorted_columns(vectors, weights)?;
        let all = Items(columns.iter().map(|&index| (column(vectors, index), weights[index])).collect());
        if all.0.is_empty() {
            return Ok(Vec::new());
        }
        let sample = all.sample();
        let search = |number| {
            let rng = &mut Pcg64::seed_from_u64(self.seed.wrapping_mul(SEARCHES).wrapping_add(number));
            sample.search(self.count, rng, progress)
        };
        let searches: Vec<Fit> = (0..SEARCHES).into_par_iter().map(search).collect::<Result<_, _>>()?;
        let Some(best) = searches.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)) else { return Ok(Vec::new()) };

        let least_gap = self.separation.powi(2) * all.variance(&all.about_mean());
        let mut fit = all.refine(best.centres, MAX_ROUNDS);
        while let Some(duplicate) = fit.centres.closer_than(least_gap) {
            fit.centres.remove(duplicate);
            fit = all.refine(fit.centres, MAX_ROUNDS);
        }
        let mut members = vec![Vec::new(); fit.centres.len()];
        columns.iter().zip(&fit.nearest).for_each(|(&index, &(centre, _))| members[centre].push(index));
        let clusters = members.into_iter().enumerate().filter(|(_, members)| !members.is_empty());
        Ok(clusters.map(|(centre, members)| Cluster::new(fit.centres.get(centre), members, weights)).collect())
    }
}

/// Vectors with their weights; at least one.
struct Items<'a>(Vec<(&'a [f32], f32)>);

struct Fit {
    centres: Centres,
    /// Each item's nearest centre, and its squared distance.
    nearest: Vec<(usize, f32)>,
    cost: f64,
}

impl Items<'_> {
    /// Even steps through the weights, so that heavy items are always in.
    fn sample(&self) -> Self {
        if self.0.len() <= SAMPLE_SIZE {
            return Self(self.0.clone());
        }
        let (step, mut passed) = (self.total_weight() / SAMPLE_SIZE as f64, 0.0f64);
        let pick = |&(vector, weight): &(_, f32)| {
            let before = (passed / step).round();
            passed += f64::from(weight);
            Some((vector, ((passed / step).round() - before) as f32)).filter(|(_, picks)| *picks > 0.0)
        };
        Self(self.0.iter().filter_map(pick).collect())
    }

    fn search(&self, count: usize, rng: &mut Pcg64, progress: Progress) -> Result<Fit, Error> {
        let mut fit = self.about_mean();
        let tickets = self.tickets(self.variance(&fit).sqrt());
        while let Some(vector) = self.badly_served(&fit, &tickets, rng).filter(|_| fit.centres.len() < count) {
            fit.centres.push(vector);
            fit = self.assign(fit.centres);
        }
        fit = self.refine(fit.centres, 5);
        for swap in 0..SWAPS {
            if progress(swap as f32 / SWAPS as f32).is_break() {
                return Err(Error::Cancelled);
            }
            let Some(vector) = self.badly_served(&fit, &tickets, rng) else { break };
            let mut centres = fit.centres.clone();
            centres.push(vector);
            let mut grown = self.refine(centres, 2);
            grown.centres.remove(self.least_missed(&grown, rng));
            let swapped = self.refine(grown.centres, 3);
            if swapped.cost < fit.cost {
                fit = swapped;
            }
        }
        Ok(self.refine(fit.centres, MAX_ROUNDS))
    }

    /// A number for each item that follows from its rough place, and not from the other items. So
    /// an input that has hardly changed gets the same draws, and the same clusters.
    fn tickets(&self, scale: f32) -> Vec<u64> {
        let ticket = |&(vector, _): &(&[f32], f32)| {
            vector.iter().fold(0, |ticket, value| mix(ticket ^ (4.0 * value / scale) as i64 as u64))
        };
        self.0.iter().map(ticket).collect()
    }

    /// An item drawn by its share of the cost, as in k-means++; none once every item is a centre.
    fn badly_served(&self, fit: &Fit, tickets: &[u64], rng: &mut Pcg64) -> Option<&[f32]> {
        let draw: u64 = rng.random();
        let priority = |((&(vector, weight), (_, distance)), ticket): ((&(_, f32), &(_, f32)), &u64)| {
            (weight * distance / ((mix(ticket ^ draw) >> 40) as f32 + 1.0), vector)
        };
        let highest = self.0.iter().zip(&fit.nearest).zip(tickets).map(priority).max_by(|a, b| a.0.total_cmp(&b.0));
        highest.filter(|&(priority, _)| priority > 0.0).map(|(_, vector)| vector)
    }

    /// A centre that would cost little to merge into another (Ward's cost), with some chance in the choice.
    fn least_missed(&self, fit: &Fit, rng: &mut Pcg64) -> usize {
        let mut weights = vec![f32::MIN_POSITIVE; fit.centres.len()];
        self.0.iter().zip(&fit.nearest).for_each(|((_, weight), &(centre, _))| weights[centre] += weight);
        let chances: Vec<f32> = weights.iter().map(|_| rng.random_range(1.0..3.0)).collect();
        let cost = |(a, b, gap): (usize, usize, f32)| (chances[a] * gap / (1.0 / weights[a] + 1.0 / weights[b]), a);
        fit.centres.gaps().map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, centre)| centre)
    }

    fn assign(&self, centres: Centres) -> Fit {
        let nearest = centres.nearest_to_each(self.0.iter().map(|&(vector, _)| vector));
        let cost = self.0.iter().zip(&nearest).map(|((_, weight), (_, distance))| f64::from(weight * distance)).sum();
        Fit { centres, nearest, cost }
    }

    /// Lloyd's rounds, until they gain next to nothing.
    fn refine(&self, centres: Centres, rounds: usize) -> Fit {
        let mut fit = self.assign(centres);
        for _ in 0..rounds {
            let (before, mut centres) = (fit.cost, fit.centres);
            centres.move_to_means(
                self.0.iter().zip(&fit.nearest).map(|(&(vector, weight), &(centre, _))| (centre, vector, weight)),
            );
            fit = self.assign(centres);
            if fit.cost >= before * (1.0 - 1e-5) {
                break;
            }
        }
        fit
    }

    fn total_weight(&self) -> f64 {
        self.0.iter().map(|&(_, weight)| f64::from(weight)).sum()
    }

    /// The fit of one centre.
    fn about_mean(&self) -> Fit {
        self.refine(Centres::new(self.0[0].0), 1)
    }

    fn variance(&self, fit: &Fit) -> f32 {
        (fit.cost / self.total_weight()) as f32
    }
}

/// Spreads every bit of `value` over the result.
fn mix(value: u64) -> u64 {
    let product = u128::from(value.wrapping_add(1)) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
