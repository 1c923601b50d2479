//! Convex solids, and where a ray passes through them.

use nalgebra::{Point3, Vector3};

/// The points `origin + t * direction`. The direction need not have unit length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub origin: Point3<f64>,
    pub direction: Vector3<f64>,
}

/// An interval of a ray's parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub enter: f64,
    pub exit: f64,
}

impl Span {
    pub(crate) const ALL: Self = Self { enter: f64::NEG_INFINITY, exit: f64::INFINITY };

    /// The part where `start + t * rate` is not positive.
    fn below_zero(mut self, start: f64, rate: f64) -> Option<Self> {
        if rate > 0.0 {
            self.exit = self.exit.min(-start / rate);
        } else if rate < 0.0 {
            self.enter = self.enter.max(-start / rate);
        } else if start > 0.0 {
            return None;
        }
        (self.enter <= self.exit).then_some(self)
    }

    /// The part where `start + t * rate` lies between `low` and `high`.
    pub(crate) fn between(self, [low, high]: [f64; 2], start: f64, rate: f64) -> Option<Self> {
        self.below_zero(start - high, rate)?.below_zero(low - start, -rate)
    }

    fn in_unit_ball(start: Vector3<f64>, rate: Vector3<f64>) -> Option<Self> {
        let (a, b, c) = (rate.norm_squared(), start.dot(&rate), start.norm_squared() - 1.0);
        if a == 0.0 {
            return (c <= 0.0).then_some(Self::ALL);
        }
        let root = (b * b - a * c).sqrt();
        (root >= 0.0).then(|| Self { enter: (-b - root) / a, exit: (-b + root) / a })
    }
}

/// Lowest and highest values of x and y.
pub(crate) type Rectangle = [[f64; 2]; 2];

/// A solid in its own frame.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    /// Flat sides join a rectangle at `z[0]` to another at `z[1]`.
    Tapered { bottom: Rectangle, top: Rectangle, z: [f64; 2] },
    /// About the z axis, with both ends closed.
    Cylinder { radius: f64, z: [f64; 2] },
    /// About the origin.
    Ellipsoid { radii: Vector3<f64> },
}

impl Shape {
    pub(crate) fn block(x: [f64; 2], y: [f64; 2], z: [f64; 2]) -> Self {
        Self::Tapered { bottom: [x, y], top: [x, y], z }
    }

    /// Where the ray's line is inside the solid, behind the origin too.
    pub(crate) fn span(&self, &Ray { origin, direction }: &Ray) -> Option<Span> {
        match *self {
            Self::Tapered { bottom, top, z } => {
                let mut span = Span::ALL.between(z, origin.z, direction.z)?;
                for axis in 0..2 {
                    for (side, outward) in [(0, -1.0), (1, 1.0)] {
                        let lean = (top[axis][side] - bottom[axis][side]) / (z[1] - z[0]);
                        let start = origin[axis] - bottom[axis][side] - lean * (origin.z - z[0]);
                        let rate = direction[axis] - lean * direction.z;
                        span = span.below_zero(outward * start, outward * rate)?;
                    }
                }
                Some(span)
            }
            Self::Cylinder { radius, z } => {
                let flat = |v: Vector3<f64>| Vector3::new(v.x, v.y, 0.0) / radius;
                let tube = Span::in_unit_ball(flat(origin.coords), flat(direction))?;
                tube.between(z, origin.z, direction.z)
            }
            Self::Ellipsoid { radii } => {
                Span::in_unit_ball(origin.coords.component_div(&radii), direction.component_div(&radii))
            }
        }
    }

    /// Lowest and highest values of x, y and z.
    pub(crate) fn bounds(&self) -> [[f64; 2]; 3] {
        match *self {
            Self::Tapered { bottom, top, z } => {
                let both = |i: usize| [bottom[i][0].min(top[i][0]), bottom[i][1].max(top[i][1])];
                [both(0), both(1), z]
            }
            Self::Cylinder { radius, z } => [[-radius, radius], [-radius, radius], z],
            Self::Ellipsoid { radii } => [radii.x, radii.y, radii.z].map(|r| [-r, r]),
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[track_caller]
    fn check(shape: Shape, origin: [f64; 3], direction: [f64; 3], expected: Option<[f64; 2]>) {
        let span = shape.span(&Ray { origin: origin.into(), direction: direction.into() });
        assert_eq!(span.is_some(), expected.is_some(), "{span:?}");
        if let (Some(span), Some([enter, exit])) = (span, expected) {
            assert_relative_eq!(span.enter, enter, epsilon = 1e-12);
            assert_relative_eq!(span.exit, exit, epsilon = 1e-12);
        }
    }

    #[test]
    fn block() {
        let block = Shape::block([2.0, 5.0], [-1.0, 1.0], [0.0, 2.0]);
        check(block, [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], Some([2.0, 5.0]));
        check(block, [0.0, 0.0, 1.0], [1.0, 0.25, 0.1], Some([2.0, 4.0]));
        check(block, [3.0, 0.0, 1.0], [-1.0, 0.0, 0.0], Some([-2.0, 1.0]));
        check(block, [0.0, 1.5, 1.0], [1.0, 0.0, 0.0], None);
    }

    #[test]
    fn tapered_block() {
        let (bottom, top) = ([[-3.0, 3.0], [-2.0, 2.0]], [[-1.0, 2.0], [-1.0, 1.0]]);
        let shape = Shape::Tapered { bottom, top, z: [1.0, 3.0] };
        check(shape, [-5.0, 0.0, 2.0], [1.0, 0.0, 0.0], Some([3.0, 7.5]));
        check(shape, [0.0, 1.5, 5.0], [0.0, 0.0, -1.0], Some([3.0, 4.0]));
        check(shape, [-5.0, 1.6, 2.0], [1.0, 0.0, 0.0], None);
    }

    #[test]
    fn cylinder() {
        let shape = Shape::Cylinder { radius: 5.0, z: [0.0, 2.0] };
        check(shape, [-10.0, 3.0, 1.0], [1.0, 0.0, 0.0], Some([6.0, 14.0]));
        check(shape, [1.0, 1.0, 5.0], [0.0, 0.0, -1.0], Some([3.0, 5.0]));
        check(shape, [4.0, 4.0, 5.0], [0.0, 0.0, -1.0], None);
        check(shape, [-10.0, 0.0, 1.0], [1.0, 0.0, 0.3], None);
    }

    #[test]
    fn ellipsoid() {
        let shape = Shape::Ellipsoid { radii: Vector3::new(5.0, 1.0, 10.0) };
        check(shape, [-10.0, 0.0, 6.0], [2.0, 0.0, 0.0], Some([3.0, 7.0]));
        check(shape, [-10.0, 0.9, 6.0], [1.0, 0.0, 0.0], None);
    }
}
