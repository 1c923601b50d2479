//! f6 to f13: how a segment's normals spread over directions.
//!
//! The histogram has steps of 45° in azimuth and elevation, centred on the segment's own axes.
//! Each pole is a single bin, or level ground would scatter over all azimuths.

use scanlore_geometry::Vector;

use crate::UprightFrame;

const BINS: usize = 3 * 8 + 2;
const SIN_22_5: f32 = 0.382_683_43;
const SIN_67_5: f32 = 0.923_879_5;
const TAN_22_5: f32 = 0.414_213_57;

pub(super) fn of(normals: &[Vector], frame: &UprightFrame) -> [f32; 8] {
    // A bin is named by the sign of each component of its centre; (0, 0, 0) stays empty.
    let mut counts = [0usize; 27];
    let mut vertical = 0.0;
    for &normal in normals {
        counts[bin_of(frame.turn(normal))] += 1;
        vertical += f64::from(normal.z.abs());
    }
    counts.sort_unstable_by(|a, b| b.cmp(a));

    let total = normals.len();
    let bins_holding = |percent: usize| {
        let mut held = 0;
        let short = counts.iter().take_while(|&&count| {
            held += count;
            held * 100 < total * percent
        });
        (short.count() + 1) as f32 / BINS as f32
    };
    let [f6, f7, f8, f9] = [25, 50, 75, 90].map(bins_holding);
    let [f10, f11, f12] = [0, 1, 2].map(|rank| counts[rank] as f32 / total as f32);
    [f6, f7, f8, f9, f10, f11, f12, (vertical / total as f64).min(1.0) as f32]
}

#[inline]
fn bin_of(normal: Vector) -> usize {
    let size = normal.abs();
    let off_pole = size.z < SIN_67_5;
    let digit = |counts: bool, value: f32| usize::from(counts) * (1 + usize::from(value < 0.0));
    let x = digit(off_pole & (size.x >= TAN_22_5 * size.y), normal.x);
    let y = digit(off_pole & (size.y >= TAN_22_5 * size.x), normal.y);
    9 * x + 3 * y + digit(size.z >= SIN_22_5, normal.z)
}
