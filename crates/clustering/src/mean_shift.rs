//! The simplified mean shift of Moosmann and Sauerland (section 2.3).

use crate::{Cluster, Clusterer, Error, Progress, Vectors, ball_index::BallIndex, column, sorted_columns};

/// A Manhattan ball can circle for ever, unlike a Euclidean one.
const MAX_SHIFTS: usize = 50;

/// Moves a Manhattan ball to the mean of the vectors in it until it rests, takes them out as a
/// cluster, and starts again from the lexicographically first vector that is left.
///
/// Every vector ends in one cluster, possibly alone. The clusters do not depend on the input's order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanShift {
    /// The diameter of the ball: no two members of a cluster are further apart.
    pub diameter: f32,
}

impl Clusterer for MeanShift {
    fn cluster_weighted(&self, vectors: &Vectors, weights: &[f32], progress: Progress) -> Result<Vec<Cluster>, Error> {
        if !(self.diameter > 0.0 && self.diameter.is_finite()) {
            return Err(Error::Setting("the mean shift's diameter must be finite and above 0"));
        }
        let seeds = sorted_columns(vectors, weights)?;
        let mut index = BallIndex::new(vectors, &seeds);
        let (mut clusters, mut taken) = (Vec::new(), 0);
        for &seed in &seeds {
            // A ball can drift away from its seed, which then starts another.
            while index.contains(seed) {
                if progress(taken as f32 / seeds.len() as f32).is_break() {
                    return Err(Error::Cancelled);
                }
                let cluster = self.settle(vectors, weights, &index, seed);
                cluster.members.iter().for_each(|&member| index.remove(member));
                taken += cluster.members.len();
                clusters.push(cluster);
            }
        }
        Ok(clusters)
    }
}

impl MeanShift {
    fn settle(&self, vectors: &Vectors, weights: &[f32], index: &BallIndex, seed: usize) -> Cluster {
        let radius = self.diameter / 2.0;
        let mut members = index.within(column(vectors, seed), radius);
        let mut centre = mean(vectors, weights, &members);
        for _ in 0..MAX_SHIFTS {
            if members == [seed] {
                break;
            }
            let inside = index.within(&centre, radius);
            if inside == members || inside.is_empty() {
                break;
            }
            members = inside;
            centre = mean(vectors, weights, &members);
        }
        Cluster::new(centre, members, weights)
    }
}

fn mean(vectors: &Vectors, weights: &[f32], members: &[usize]) -> Vec<f32> {
    let (mut sums, mut total) = (vec![0.0; vectors.nrows()], 0.0);
    for &member in members {
        let weight = f64::from(weights[member]);
        total += weight;
        sums.iter_mut().zip(column(vectors, member)).for_each(|(sum, &value)| *sum += weight * f64::from(value));
    }
    sums.into_iter().map(|sum| (sum / total) as f32).collect()
}
