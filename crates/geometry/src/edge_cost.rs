//! What it costs to put two neighbouring points into one segment.
//!
//! Equation numbers are those of Moosmann and Sauerland, "Unsupervised Discovery of Object
//! Classes in 3D Outdoor Scenarios".

use crate::Surface;

/// The cost of joining two neighbours. Any `Fn(&Surface, usize, usize) -> f32` is one.
pub trait EdgeCost: Send + Sync {
    /// Low for points of one object, and the same both ways. An infinite or NaN cost never joins them.
    fn cost(&self, surface: &Surface, i: usize, j: usize) -> f32;
}

impl<F: Fn(&Surface, usize, usize) -> f32 + Send + Sync> EdgeCost for F {
    #[inline]
    fn cost(&self, surface: &Surface, i: usize, j: usize) -> f32 {
        self(surface, i, j)
    }
}

/// The paper's three costs of one edge, each in [0, 1].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostTerms {
    /// Eq. 1: how far either point rises above the other's plane. Zero on convex shapes.
    pub concavity: f32,
    /// Eq. 2: how far the normals differ.
    pub bend: f32,
    /// Eq. 3: how far the point spacing differs, against the scene's mean.
    pub density_change: f32,
}

impl CostTerms {
    /// The costs between points `i` and `j`.
    #[inline]
    pub fn between(surface: &Surface, i: usize, j: usize) -> Self {
        let (normal_i, normal_j) = (surface.normal(i), surface.normal(j));
        // The paper prints the opposite offset, which would charge convex pairs.
        let offset = surface.points()[j] - surface.points()[i];
        let rise = normal_i.dot(&offset).max(-normal_j.dot(&offset));
        let spacing_step = (surface.spacing()[i] - surface.spacing()[j]).abs();
        Self {
            concavity: (rise / offset.norm().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0),
            bend: (1.0 - normal_i.dot(&normal_j)).clamp(0.0, 1.0),
            density_change: (spacing_step / surface.mean_spacing().max(f32::MIN_POSITIVE)).min(1.0),
        }
    }
}

/// The mean of the three [`CostTerms`], in [0, 1]. It suits well-sampled surfaces.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmoothCost;

impl EdgeCost for SmoothCost {
    #[inline]
    fn cost(&self, surface: &Surface, i: usize, j: usize) -> f32 {
        let terms = CostTerms::between(surface, i, j);
        (terms.concavity + terms.bend + terms.density_change) * (1.0 / 3.0)
    }
}

/// Eq. 4, in [0, 2]: [`SmoothCost`] on planar surfaces, its complement in foliage, and a charge
/// for the border between the two.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlendedCost;

impl EdgeCost for BlendedCost {
    #[inline]
    fn cost(&self, surface: &Surface, i: usize, j: usize) -> f32 {
        let smooth = SmoothCost.cost(surface, i, j);
        let (a, b) = (surface.mean_planarity()[i], surface.mean_planarity()[j]);
        let planarity = (a + b) * 0.5;
        // As printed, the border terms add up to a constant; the text asks for their difference.
        planarity * smooth + (1.0 - planarity) * (1.0 - smooth) + (a - b).abs()
    }
}
