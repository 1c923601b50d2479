//! Points as the page's script unpacks them: each coordinate in 16 bits of a box.

use nalgebra::{Point3, Vector3};

/// A box with its corner at `low`, cut into 65,535 steps along each axis.
#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub(crate) low: Vector3<f64>,
    pub(crate) step: Vector3<f64>,
}

impl Lattice {
    pub(crate) fn new(low: Vector3<f64>, high: Vector3<f64>) -> Self {
        Self { low, step: (high - low).map(|side| side.max(1e-3) / f64::from(u16::MAX)) }
    }

    /// The point's six bytes, if it lies in the box once `shift` is added.
    #[inline]
    pub(crate) fn pack(&self, point: &Point3<f32>, shift: &Vector3<f64>) -> Option<[[u8; 2]; 3]> {
        let steps = (point.coords.cast() + shift - self.low).component_div(&self.step).add_scalar(0.5);
        steps
            .iter()
            .all(|steps| (0.0..65_536.0).contains(steps))
            .then(|| [0, 1, 2].map(|axis| (steps[axis] as u16).to_le_bytes()))
    }
}
