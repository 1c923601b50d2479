//! Casting the rays of one column. They share an azimuth, so one cull from above serves them all.

use nalgebra::Point3;
use rand::{Rng, RngExt};

use crate::Truth;
use crate::part::Part;
use crate::shape::{Ray, Span};

pub(super) struct Hit {
    pub range: f64,
    pub reflectance: f32,
    pub truth: Truth,
}

/// The parts whose bounds lie over or under a line on the ground, nearest first.
pub(super) struct Column<'a> {
    /// Each with the horizontal distances at which the line crosses its bounds.
    crossed: Vec<(Span, &'a (Part, Truth))>,
}

impl<'a> Column<'a> {
    pub(super) fn new(parts: &'a [(Part, Truth)], origin: Point3<f64>, [cos, sin]: [f64; 2], max_range: f64) -> Self {
        let reach = Span { enter: 0.0, exit: max_range };
        let cross = |entry: &'a (Part, Truth)| {
            let [x, y, _] = entry.0.bounds;
            Some((reach.between(x, origin.x, cos)?.between(y, origin.y, sin)?, entry))
        };
        let mut crossed: Vec<_> = parts.iter().filter_map(cross).collect();
        crossed.sort_by(|a, b| a.0.enter.total_cmp(&b.0.enter));
        Self { crossed }
    }

    /// Where a ray of this column stops. In foliage that is at an exponentially distributed depth.
    pub(super) fn cast(&self, ray: &Ray, rng: &mut impl Rng) -> Option<Hit> {
        let outward = ray.direction.xy().norm();
        let rise = ray.direction.z / outward;
        let (mut nearest, mut hit) = (f64::INFINITY, None);
        for (over, (part, truth)) in &self.crossed {
            if over.enter > nearest * outward {
                break;
            }
            let within_bounds = over.between(part.bounds[2], ray.origin.z, rise);
            let Some(span) = within_bounds.and_then(|_| part.span(ray)) else { continue };
            let mut range = span.enter.max(0.0);
            if part.material.free_path > 0.0 {
                range -= part.material.free_path * (1.0 - rng.random::<f64>()).ln();
            }
            if range <= span.exit && range < nearest {
                nearest = range;
                hit = Some(Hit { range, reflectance: part.material.reflectance, truth: *truth });
            }
        }
        hit
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Vector3;
    use rand::SeedableRng;
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::part::Material;
    use crate::shape::Shape;
    use crate::{Kind, Street, StreetSettings};

    #[test]
    fn culling_agrees_with_trying_every_part() {
        let mut parts = Street::generate(&StreetSettings::default()).parts;
        parts.retain(|(part, _)| part.material.free_path == 0.0);
        let rng = &mut Pcg64Mcg::seed_from_u64(1);
        for _ in 0..5000 {
            let origin = Point3::new(rng.random_range(0.0..80.0), 0.0, 1.8);
            let (sin, cos) = rng.random_range(0.0..7.0_f64).sin_cos();
            let direction = Vector3::new(cos, sin, rng.random_range(-0.4..0.6)).normalize();
            let ray = Ray { origin, direction };
            let entries = parts.iter().filter_map(|(part, _)| Some(part.span(&ray)?.enter));
            let expected = entries.filter(|&range| range > 0.0).min_by(f64::total_cmp);
            let hit = Column::new(&parts, origin, [cos, sin], 1000.0).cast(&ray, rng);
            assert_eq!(hit.map(|hit| hit.range), expected);
        }
    }

    #[test]
    fn foliage_passes_rays_by_the_beer_lambert_law() {
        let slab = Shape::block([5.0, 7.0], [-1.0, 1.0], [-1.0, 1.0]);
        let truth = Truth { kind: Kind::Hedge, instance: 1, semantic_kitti: 70 };
        let parts = [(Part::new(slab, Material::foliage(2.0)), truth)];
        let ray = Ray { origin: Point3::origin(), direction: Vector3::x() };
        let column = Column::new(&parts, ray.origin, [1.0, 0.0], 80.0);
        let rng = &mut Pcg64Mcg::seed_from_u64(1);
        let passed = (0..10_000).filter(|_| column.cast(&ray, rng).is_none()).count();
        assert!((passed as f64 / 10_000.0 - (-1.0_f64).exp()).abs() < 0.02, "{passed}");
    }
}
