//! The threshold of each level.

use crate::Error;

/// The most levels that a tree may have.
pub const MAX_LEVELS: usize = 255;

/// Quantiles are read from an even sample of about this many costs.
const SAMPLE_SIZE: usize = 20_000;

/// How the thresholds of a tree's levels are chosen.
#[derive(Clone, Debug, PartialEq)]
pub enum Thresholds {
    /// These values, in rising order.
    Fixed(Vec<f32>),
    /// Equal steps between two quantiles of the scene's edge costs.
    Quantiles {
        /// The number of thresholds.
        levels: usize,
        /// The share of edges that join at the finest level.
        lowest: f32,
        /// The share of edges that join at the coarsest level.
        highest: f32,
    },
}

impl Default for Thresholds {
    /// The paper's 13 levels.
    fn default() -> Self {
        Self::Quantiles { levels: 13, lowest: 0.2, highest: 0.55 }
    }
}

impl Thresholds {
    pub(crate) fn for_costs(&self, costs: &[f32]) -> Result<Vec<f32>, Error> {
        let values = match *self {
            Self::Fixed(ref values) => values.clone(),
            Self::Quantiles { levels, lowest, highest } => {
                if levels > MAX_LEVELS || !(0.0 <= lowest && lowest <= highest && highest <= 1.0) {
                    return Err(Error::Thresholds);
                }
                let [low, high] = quantiles(costs, [lowest, highest]);
                let step = (high - low) / (levels.max(2) - 1) as f32;
                // An edge joins below its threshold, so this lets a scene of equal costs join at all.
                (0..levels).map(|level| (low + step * level as f32).next_up()).collect()
            }
        };
        let usable = (1..=MAX_LEVELS).contains(&values.len()) && values.iter().all(|value| value.is_finite());
        if usable && values.is_sorted() { Ok(values) } else { Err(Error::Thresholds) }
    }
}

fn quantiles(costs: &[f32], shares: [f32; 2]) -> [f32; 2] {
    // A golden-ratio walk, since a fixed stride could keep hitting one rank of neighbour.
    let picks = (0..SAMPLE_SIZE as u64).map(|pick| (pick.wrapping_mul(0x9e37_79b9) & 0xffff_ffff) as f64);
    let mut sample: Vec<f32> = if costs.len() <= SAMPLE_SIZE {
        costs.to_vec()
    } else {
        picks.map(|pick| costs[(pick / 2f64.powi(32) * costs.len() as f64) as usize]).collect()
    };
    sample.retain(|cost| cost.is_finite());
    shares.map(|share| match sample.len() {
        0 => 0.0,
        count => *sample.select_nth_unstable_by(((count - 1) as f32 * share) as usize, f32::total_cmp).1,
    })
}
