//! Whether a pose sinks the object into the surface that it lies on.
//!
//! The picture cannot tell: a handle under the table contradicts no pixel.

use scanlore_camera::{Pixel, Point, Vector};

use super::placed::Placed;

/// The directions in which the surroundings are sampled, and how far out, in diameters.
const SPOKES: usize = 24;
const RADII: [f32; 2] = [0.55, 0.75];
/// The share of the samples that a support holds, and the widest gap in spokes that it may have around the object.
const LEAST_SHARE: f32 = 0.35;
const WIDEST_GAP: usize = SPOKES * 5 / 12;
const SURFELS: usize = 400;
/// The log odds that a pose loses for each tolerance that it sinks beyond the first, and the most.
const SINKING: [f32; 2] = [1.5, 4.0];

impl Placed<'_> {
    /// What sinking takes from the log odds.
    pub(super) fn sinking(&self) -> f32 {
        let Some((point, normal)) = self.support() else { return 0.0 };
        let depths =
            self.model.surfels().iter().take(SURFELS).map(|surfel| normal.dot(&(point - self.place(&surfel.point))));
        (SINKING[0] * (depths.fold(0.0, f32::max) / self.tolerance - 1.0)).clamp(0.0, SINKING[1])
    }

    /// A point and the normal of a plane that surrounds the object in the image, and passes under its centre.
    fn support(&self) -> Option<(Point, Vector)> {
        let level = self.view.level_for(self.diameter / 24.0, self.centre.z);
        let (middle, scale) =
            (level.intrinsics.project(&self.centre), self.diameter / level.intrinsics.footprint(self.centre.z));
        let sample = |index: usize| {
            let (down, across) = ((index / 2) as f32 * std::f32::consts::TAU / SPOKES as f32).sin_cos();
            let at = level.texels.nearest(middle + Pixel::new(across, down) * RADII[index % 2] * scale)?;
            Some((index / 2, level.point(at)?))
        };
        let samples: Vec<(usize, Point)> = (0..2 * SPOKES).filter_map(sample).collect();
        let on = |(point, normal): (Point, Vector)| {
            samples.iter().filter(move |(_, other)| normal.dot(&(other - point)).abs() < 0.6 * self.tolerance)
        };
        // Three samples far apart give a steadier plane than a normal does.
        let through = |first: usize, step: usize| {
            let [a, b, c] = [0, 1, 2].map(|corner| samples[(first + corner * step) % samples.len()].1);
            let normal = (b - a).cross(&(c - a)).try_normalize(0.05 * self.diameter * self.diameter)?;
            Some((a, normal * -normal.dot(&a.coords).signum()))
        };
        let planes =
            (0..samples.len()).flat_map(|first| [3, 5].map(|parts| through(first, samples.len() / parts))).flatten();
        let plane = planes.max_by_key(|&plane| on(plane).count())?;
        let spokes: Vec<usize> = on(plane).map(|(spoke, _)| *spoke).collect();
        let gaps = spokes.windows(2).map(|pair| pair[1] - pair[0]).chain([spokes.first()? + SPOKES - spokes.last()?]);
        let is_support = spokes.len() as f32 >= LEAST_SHARE * 2.0 * SPOKES as f32 && gaps.max()? <= WIDEST_GAP;
        (is_support && plane.1.dot(&(self.centre - plane.0)) > -0.25 * self.diameter).then_some(plane)
    }
}
