//! Region growing over the neighbour graph: two neighbours join when their cost is below a threshold.

use rayon::prelude::*;
use scanlore_geometry::{EdgeCost, Surface};

use crate::{Error, SegmentTree, Segmenter, Thresholds, TreeBuilder};

/// Region growing at every threshold, in one pass over the edges in order of level.
#[derive(Clone, Debug)]
pub struct RegionGrowing<C> {
    /// The cost of joining two neighbours.
    pub cost: C,
    /// The threshold of each level.
    pub thresholds: Thresholds,
    /// Smaller segments get no node.
    pub min_points: usize,
}

impl<C: EdgeCost> RegionGrowing<C> {
    /// The paper's 13 levels over `cost`, with segments of 20 points or more.
    pub fn new(cost: C) -> Self {
        Self { cost, thresholds: Thresholds::default(), min_points: 20 }
    }

    /// The thresholds that [`Segmenter::segment`] uses on `surface`, finest first.
    pub fn thresholds_for(&self, surface: &Surface) -> Result<Vec<f32>, Error> {
        self.thresholds.for_costs(&edge_costs(surface, &self.cost))
    }
}

impl<C: EdgeCost> Segmenter for RegionGrowing<C> {
    fn segment(&self, surface: &Surface) -> Result<SegmentTree, Error> {
        let costs = edge_costs(surface, &self.cost);
        let thresholds = self.thresholds.for_costs(&costs)?;
        let level_of = |cost: f32| thresholds.len() - thresholds.iter().filter(|&&limit| cost < limit).count();
        let levels: Vec<u8> = costs.into_par_iter().map(|cost| level_of(cost) as u8).collect();

        let mut edges_by_level = vec![Vec::new(); thresholds.len()];
        for (point, levels) in levels.chunks_exact(edges_per_point(surface)).enumerate() {
            for (&other, &level) in surface.neighbours().of(point).iter().zip(levels) {
                if let Some(edges) = edges_by_level.get_mut(usize::from(level)) {
                    edges.push([point as u32, other]);
                }
            }
        }
        let mut builder = TreeBuilder::new(surface.len(), self.min_points);
        for edges in edges_by_level {
            edges.into_iter().for_each(|[a, b]| builder.join(a as usize, b as usize));
            builder.close_level();
        }
        Ok(builder.finish())
    }
}

/// The region of each point at one threshold. Regions are numbered from 0 in order of their first point.
pub fn grow_regions(surface: &Surface, cost: &impl EdgeCost, threshold: f32) -> Vec<u32> {
    let mut sets = TreeBuilder::new(surface.len(), 1);
    for (point, costs) in edge_costs(surface, cost).chunks_exact(edges_per_point(surface)).enumerate() {
        for (&other, _) in surface.neighbours().of(point).iter().zip(costs).filter(|(_, cost)| **cost < threshold) {
            sets.join(point, other as usize);
        }
    }
    sets.labels()
}

fn edges_per_point(surface: &Surface) -> usize {
    surface.neighbours().k().max(1)
}

/// A cost for each entry of each row of neighbours. A point's edge to itself is infinite.
fn edge_costs(surface: &Surface, cost: &impl EdgeCost) -> Vec<f32> {
    let mut costs = vec![0.0; surface.len() * edges_per_point(surface)];
    costs.par_chunks_exact_mut(edges_per_point(surface)).enumerate().for_each(|(point, costs)| {
        for (slot, &other) in costs.iter_mut().zip(surface.neighbours().of(point)) {
            *slot = if other as usize == point { f32::INFINITY } else { cost.cost(surface, point, other as usize) };
        }
    });
    costs
}
