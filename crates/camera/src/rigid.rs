//! Poses as other programs hold them.

use nalgebra::{Isometry3, Matrix3, Matrix4, Rotation3, UnitQuaternion};

use crate::Error;

/// The pose of a 4×4 matrix, row by row. Fails unless it is a rotation and a shift, to about three decimals.
pub fn pose_from_rows(rows: &[f64; 16]) -> Result<Isometry3<f64>, Error> {
    let matrix = Matrix4::from_row_slice(rows);
    let turn: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
    let is_rigid =
        (turn * turn.transpose()).is_identity(0.01) && turn.determinant() > 0.0 && rows[12..] == [0.0, 0.0, 0.0, 1.0];
    if !is_rigid || !matrix.sum().is_finite() {
        return Err(Error::Invalid("pose, which must be a rotation and a shift written row by row,"));
    }
    let turn = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(turn));
    Ok(Isometry3::from_parts(matrix.column(3).xyz().into(), UnitQuaternion::from_quaternion(*turn)))
}
