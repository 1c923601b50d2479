//! A shape with a pose and a material: the unit that rays are cast against.

use nalgebra::{Isometry3, Point3};

use crate::shape::{Ray, Shape, Span};

/// What a part is made of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub semantic_kitti: u16,
    /// Mean intensity of a return, from 0 to 1.
    pub reflectance: f32,
    /// Mean distance in metres that a ray travels inside before it stops; 0 for a solid.
    pub free_path: f64,
}

impl Material {
    pub(crate) const ASPHALT: Self = Self::solid(40, 0.15);
    pub(crate) const PAVING: Self = Self::solid(48, 0.3);
    pub(crate) const GRASS: Self = Self::solid(72, 0.42);
    pub(crate) const WALL: Self = Self::solid(50, 0.35);
    pub(crate) const WINDOW: Self = Self::solid(50, 0.1);
    pub(crate) const PAINT: Self = Self::solid(10, 0.25);
    pub(crate) const CAR_GLASS: Self = Self::solid(10, 0.08);
    pub(crate) const TYRE: Self = Self::solid(10, 0.05);
    pub(crate) const BARK: Self = Self::solid(71, 0.32);
    pub(crate) const STEEL: Self = Self::solid(80, 0.38);
    pub(crate) const SIGN: Self = Self::solid(81, 0.9);
    pub(crate) const CLOTH: Self = Self::solid(30, 0.22);

    const fn solid(semantic_kitti: u16, reflectance: f32) -> Self {
        Self { semantic_kitti, reflectance, free_path: 0.0 }
    }

    pub(crate) const fn foliage(free_path: f64) -> Self {
        Self { semantic_kitti: 70, reflectance: 0.4, free_path }
    }
}

/// One solid of an object or of the ground.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    shape: Shape,
    shape_from_parent: Isometry3<f64>,
    pub material: Material,
    /// Lowest and highest x, y and z in the parent's frame.
    pub bounds: [[f64; 2]; 3],
}

impl Part {
    pub(crate) fn new(shape: Shape, material: Material) -> Self {
        Self { shape, shape_from_parent: Isometry3::identity(), material, bounds: shape.bounds() }
    }

    /// The same part in another frame.
    pub(crate) fn moved(mut self, new_from_parent: &Isometry3<f64>) -> Self {
        self.shape_from_parent *= new_from_parent.inverse();
        let [x, y, z] = self.shape.bounds();
        self.bounds = [[f64::INFINITY, f64::NEG_INFINITY]; 3];
        for i in 0..8 {
            let corner = Point3::new(x[i & 1], y[(i >> 1) & 1], z[i >> 2]);
            let corner = self.shape_from_parent.inverse_transform_point(&corner);
            for ([low, high], &value) in self.bounds.iter_mut().zip(corner.iter()) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        self
    }

    pub(crate) fn shifted(self, x: f64, y: f64, z: f64) -> Self {
        self.moved(&Isometry3::translation(x, y, z))
    }

    /// Where a ray in the parent's frame is inside the part.
    pub(crate) fn span(&self, ray: &Ray) -> Option<Span> {
        self.shape.span(&Ray {
            origin: self.shape_from_parent * ray.origin,
            direction: self.shape_from_parent * ray.direction,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_2;

    use approx::assert_relative_eq;
    use nalgebra::Vector3;

    use super::*;

    #[test]
    fn moves_compose_in_order() {
        let part = Part::new(Shape::Cylinder { radius: 1.0, z: [0.0, 4.0] }, Material::STEEL)
            .moved(&Isometry3::new(Vector3::x(), Vector3::y() * FRAC_PI_2))
            .moved(&Isometry3::new(Vector3::z() * 3.0, Vector3::z() * FRAC_PI_2));
        let expected = [-1.0, 1.0, 1.0, 5.0, 2.0, 4.0];
        assert_relative_eq!(part.bounds.as_flattened(), &expected[..], epsilon = 1e-12);
        let ray = Ray { origin: Point3::new(0.5, -1.0, 3.5), direction: Vector3::y() };
        assert_relative_eq!(part.span(&ray).unwrap().enter, 2.0, epsilon = 1e-12);
    }
}
