//! The pose that best lays some of a model's points on their partners (Kabsch).

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use scanlore_camera::{Point, Pose, Vector};

/// From pairs of a model's point and a seen one. Nothing if they leave the rotation free.
pub(crate) fn align(pairs: &[(Point, Point)]) -> Option<Pose> {
    let (own, seen) = pairs
        .iter()
        .fold((Vector::zeros(), Vector::zeros()), |sums, pair| (sums.0 + pair.0.coords, sums.1 + pair.1.coords));
    let (own, seen) = (own / pairs.len() as f32, seen / pairs.len() as f32);
    let products: Matrix3<f32> =
        pairs.iter().map(|pair| (pair.1.coords - seen) * (pair.0.coords - own).transpose()).sum();
    let svd =
        products.try_normalize(1e-12)?.try_svd(true, true, 1e-6, 100).filter(|svd| svd.singular_values[1] > 1e-4)?;
    let (mut left, right) = (svd.u?, svd.v_t?);
    let handedness = (left * right).determinant().signum();
    left.column_mut(2).scale_mut(handedness);
    let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(left * right));
    Some(Pose::from_parts((seen - rotation * own).into(), rotation))
}
