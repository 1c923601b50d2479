//! Trajectories as text: a 3×4 or 4×4 matrix a line, or TUM's `time x y z qx qy qz qw`.

use nalgebra::{Isometry3, Matrix3, Matrix3x4, Quaternion, Rotation3, UnitQuaternion, Vector3};

use crate::error::{Parsed, quote};

/// How far a rotation may be from a true one, which allows for three decimals.
const ROUNDING: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub(crate) map_from_scan: Isometry3<f64>,
    pub(crate) time: Option<f64>,
}

/// Every pose of a file. Comments, blank lines, and titles above the first pose are passed over.
pub(crate) fn parse(text: &str) -> Parsed<Vec<Pose>> {
    let (mut poses, mut width) = (Vec::new(), None);
    for (line, number) in lines(text).zip(1..) {
        let values: Vec<&str> = fields(line.split('#').next().unwrap_or_default()).collect();
        let numbers = values.iter().filter(|value| value.parse::<f64>().is_ok()).count();
        // A title may hold a date or a count, but a line of mostly numbers is a pose, even if a damaged one.
        if values.is_empty() || (poses.is_empty() && numbers < 5) {
            continue;
        }
        if *width.get_or_insert(values.len()) != values.len() {
            return Err(format!("line {number} has {} values, unlike the lines above it", values.len()));
        }
        poses.push(pose(&values).map_err(|cause| format!("line {number} {cause}"))?);
    }
    if poses.is_empty() { Err("it holds no pose; each needs a line of 12, 16 or 8 numbers".into()) } else { Ok(poses) }
}

/// The `Tr:` line of a KITTI `calib.txt`, which is `camera_from_scan`.
pub(crate) fn parse_calibration(text: &str) -> Parsed<Isometry3<f64>> {
    let mut keyed = lines(text).filter_map(|line| line.split_once(':'));
    let (_, values) = keyed.find(|(key, _)| key.trim().eq_ignore_ascii_case("tr")).ok_or("it has no line `Tr:`")?;
    let found = pose(&fields(values).collect::<Vec<_>>()).map_err(|cause| format!("its line `Tr:` {cause}"))?;
    Ok(found.map_from_scan)
}

/// The index of the nearest of the sorted times, if it is near enough.
pub(crate) fn nearest(times: &[f64], time: f64, tolerance: f64) -> Option<usize> {
    let (after, gap) = (times.partition_point(|&other| other < time), |index: &usize| (times[*index] - time).abs());
    let around = after.saturating_sub(1)..times.len().min(after + 1);
    around.min_by(|a, b| gap(a).total_cmp(&gap(b))).filter(|index| gap(index) <= tolerance)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'))
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| letter.is_whitespace() || ",;|\"".contains(letter)).filter(|field| !field.is_empty())
}

fn pose(values: &[&str]) -> Parsed<Pose> {
    let number = |text: &&str| {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| format!("has {}, which is not a finite number", quote(text)))
    };
    let numbers: Vec<f64> = values.iter().map(number).collect::<Parsed<_>>()?;
    let (shift, turn, time) = match numbers[..] {
        [time, x, y, z, i, j, k, w] => {
            let turn = Quaternion::new(w, i, j, k);
            if (turn.norm() - 1.0).abs() > ROUNDING {
                return Err("does not end in a unit quaternion, qx qy qz qw".into());
            }
            (Vector3::new(x, y, z), UnitQuaternion::from_quaternion(turn), Some(time))
        }
        _ if numbers.len() == 12 || numbers.get(12..) == Some(&[0.0, 0.0, 0.0, 1.0]) => {
            let matrix = Matrix3x4::from_row_slice(&numbers[..12]);
            let turn: Matrix3<f64> = matrix.fixed_columns::<3>(0).into();
            if !(turn * turn.transpose()).is_identity(ROUNDING) || turn.determinant() < 0.0 {
                return Err("is not a rotation and a shift, written row by row".into());
            }
            let turn = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(turn));
            (matrix.column(3).into(), UnitQuaternion::from_quaternion(*turn), None)
        }
        _ => {
            return Err(format!(
                "has {} numbers, but a pose is a 3×4 or 4×4 matrix row by row, or `time x y z qx qy qz qw`, \
                 with decimal points and not commas",
                numbers.len()
            ));
        }
    };
    Ok(Pose { map_from_scan: Isometry3::from_parts(shift.into(), turn), time })
}
