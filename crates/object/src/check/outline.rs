//! Whether the scene ends where the object's outline does.

use super::claims::Claims;
use super::placed::{Crossing, Placed, contrast};

/// The strides outside the outline at which depth is read. Sensors fatten objects, so the line is long.
const OUTSIDE: [f32; 5] = [0.0, 1.2, 2.4, 3.6, 4.8];

/// Shares of the outline. What the four kinds leave of 1 is hidden, or has no depth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OutlineAgreement {
    /// The share with a step back in depth.
    pub stepped: f32,
    /// The share with such a step, but farther out than a sensor's fattening explains.
    pub overshot: f32,
    /// The share with a crease or curve, as where an object stands.
    pub bent: f32,
    /// The share across which the surface goes straight on.
    pub leaking: f32,
    /// The share with a stronger edge of colour than there is to its sides.
    pub edged: f32,
}

impl Placed<'_> {
    pub(super) fn judge_outline(&self, claims: Option<&Claims>) -> OutlineAgreement {
        let stride = (0.5 * self.tolerance).max(1.2 * self.view.full().intrinsics.footprint(self.centre.z));
        let (level, share) = (self.view.level_for(stride, self.centre.z), 1.0 / self.rims.len().max(1) as f32);
        let mut sum = OutlineAgreement::default();
        for crossing in self.rims.iter().filter_map(|rim| self.crossing(rim, level, stride)) {
            let [Some(deep), Some(inner), Some(outer), Some(far)] =
                [-3.0, -1.2, 1.2, 3.0].map(|steps| crossing.at(steps))
            else {
                continue;
            };
            let nearest = crossing.point.z - self.band();
            if [inner, outer, far].iter().any(|texel| texel.depth > 0.0 && texel.depth < nearest) {
                continue;
            }
            if claims.is_some_and(|claims| {
                claims.explains(crossing.point_at(3.0).filter(|beyond| beyond.z < crossing.point.z + self.band()))
            }) {
                continue;
            }
            let across = contrast(inner, outer);
            sum.edged += share * across / (across + 0.5 * (contrast(deep, inner) + contrast(outer, far)) + 30.0);
            if let Some(kind) = self.kind(&crossing, stride, &mut sum) {
                *kind += share;
            }
        }
        sum
    }

    /// How far in depth the object's own surface may be from a rim, a few strides inside it.
    fn band(&self) -> f32 {
        2.0 * self.tolerance + 0.12 * self.diameter
    }

    /// Follows the scene's height over the model's tangent plane just inside the outline.
    fn kind<'s>(&self, crossing: &Crossing, stride: f32, sum: &'s mut OutlineAgreement) -> Option<&'s mut f32> {
        let is_own = |steps: &f32| {
            crossing.at(*steps).is_some_and(|texel| texel.depth > 0.0 && texel.depth < crossing.point.z + self.band())
        };
        let Some(steps) = [-1.2, -2.4].into_iter().find(is_own) else {
            return crossing.point_at(-2.4).map(|_| &mut sum.bent);
        };
        let (start, normal) = (crossing.point_at(steps)?, crossing.normal);
        let (mut last, mut last_depth, mut reached) = (0.0, start.z, 0.0);
        for (steps, point) in OUTSIDE.into_iter().filter_map(|steps| Some((steps, crossing.point_at(steps)?))) {
            let height = normal.dot(&(point - start));
            if height < last - 0.8 * self.tolerance || point.z > last_depth + self.tolerance + 6.0 * stride {
                return Some(if steps < 3.0 { &mut sum.stepped } else { &mut sum.overshot });
            }
            (last, last_depth, reached) = (height, point.z, steps);
        }
        let is_parallel = || crossing.normal_at(reached - 1.2).is_none_or(|outer| outer.dot(&normal) > 0.8);
        let goes_on = last.abs() < 1.2 * self.tolerance && is_parallel();
        (reached > 2.0).then_some(if goes_on { &mut sum.leaking } else { &mut sum.bent })
    }
}
