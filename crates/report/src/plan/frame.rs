//! Which part of a cloud a picture shows, and how large.

use nalgebra::Point3;

const LONG_SIDE: usize = 900;
const MIN_SIDE: usize = 120;
const SAMPLES: usize = 2048;
/// One point in this many is ignored at each end of each axis.
const TRIM: usize = 200;
/// The picture's extent over that of the points that remain.
const MARGIN: f64 = 1.08;

pub(crate) struct Frame {
    /// Sizes in pixels.
    pub width: usize,
    pub height: usize,
    pub dot: usize,
    pub pixels_per_metre: f32,
    /// The lowest usual z, and the distance from there to the highest.
    pub floor: f32,
    pub rise: f32,
    centre: [f32; 2],
    /// How many columns and rows a dot's corner can take.
    room: [f32; 2],
}

impl Frame {
    pub(super) fn around(points: &[Point3<f32>]) -> Self {
        let ([x, y, z], finite) = usual_box(points);
        let extents = [x, y].map(|[low, high]| (high - low) * MARGIN);
        let scale = LONG_SIDE as f64 / extents[0].max(extents[1]).max(0.1);
        let [mut width, height] = extents.map(|e| ((e * scale).round() as usize).max(MIN_SIDE));
        if height < LONG_SIDE {
            width = LONG_SIDE;
        }
        let spacing = ((width * height) as f32 / finite.max(1) as f32).sqrt();
        let dot = ((spacing / 2.0).round() as usize).clamp(1, 6);
        Self {
            width,
            height,
            dot,
            pixels_per_metre: scale as f32,
            floor: z[0] as f32,
            rise: (z[1] - z[0]).max(2.0) as f32,
            centre: [x, y].map(|[low, high]| low.midpoint(high) as f32),
            room: [width, height].map(|side| (side + 1 - dot) as f32),
        }
    }

    /// The index of the top left pixel of a point's dot, if all of the dot is in the picture.
    pub(super) fn dot_corner(&self, point: &Point3<f32>) -> Option<usize> {
        let [columns, rows] = self.room;
        let column = (point.x - self.centre[0]) * self.pixels_per_metre + columns / 2.0;
        let row = (self.centre[1] - point.y) * self.pixels_per_metre + rows / 2.0;
        let inside = (0.0..columns).contains(&column) && (0.0..rows).contains(&row);
        (inside && point.z.is_finite()).then(|| row as u32 as usize * self.width + column as u32 as usize)
    }
}

/// The least and greatest value along each axis, strays aside, and roughly how many points are finite.
pub(crate) fn usual_box(points: &[Point3<f32>]) -> ([[f64; 2]; 3], usize) {
    let (sample, finite) = sample(points);
    ([0, 1, 2].map(|axis| usual_range(sample.iter().map(|p| p[axis]).collect())), finite)
}

pub(crate) fn is_finite(point: &Point3<f32>) -> bool {
    point.iter().all(|value| value.is_finite())
}

/// Finite points that stand for the cloud, and roughly how many finite points it has.
fn sample(points: &[Point3<f32>]) -> (Vec<Point3<f32>>, usize) {
    if points.len() > SAMPLES {
        // Golden-ratio steps: a fixed stride could pick the same beam of a scanner every time.
        let pick = |i: usize| {
            let share = (i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            points[((u128::from(share) * points.len() as u128) >> 64) as usize]
        };
        let sample: Vec<_> = (0..SAMPLES).map(pick).filter(is_finite).collect();
        if sample.len() >= SAMPLES / 4 {
            let finite = points.len() / SAMPLES * sample.len();
            return (sample, finite);
        }
    }
    let all: Vec<_> = points.iter().copied().filter(is_finite).collect();
    let finite = all.len();
    (all, finite)
}

/// The least and greatest value, strays aside.
fn usual_range(mut values: Vec<f32>) -> [f64; 2] {
    let count = values.len();
    let trim = match count {
        0 => return [0.0; 2],
        1..10 => 0,
        _ => count.div_ceil(TRIM),
    };
    let mut nth = |n| f64::from(*values.select_nth_unstable_by(n, f32::total_cmp).1);
    let [least, low, high, greatest] = [0, trim, count - 1 - trim, count - 1].map(&mut nth);
    // An end that is close to the rest is no stray, and showing it costs little.
    let near = (high - low) / 8.0;
    [if low - least <= near { least } else { low }, if greatest - high <= near { greatest } else { high }]
}
