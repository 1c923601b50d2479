//! A plane through each point's neighbourhood, by principal component analysis.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use nalgebra::Point3;
use rayon::prelude::*;

use crate::cloud::{is_finite, snapped_median};
use crate::{Error, MAX_POINTS, Neighbours, Point, Vector};

/// Two registers' worth on AVX2, so that one's square roots overlap the other's.
const LANES: usize = 16;
const POINTS_PER_TASK: usize = 64 * LANES;

/// Jacobi's method converges quadratically: four sweeps reach `f32` precision on a 3×3 matrix.
const SWEEPS: usize = 4;

/// The plane that fits a point's neighbourhood.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// The unit direction of least variance. It points up (`z >= 0`) until it is oriented.
    pub normal: Vector,
    /// The variances along the principal axes in m², largest first.
    pub variances: [f32; 3],
}

impl Plane {
    /// `(λ2 - λ3) / λ1`: near 1 on an evenly sampled surface; near 0 on a line, in a volume or on one spot.
    pub fn planarity(&self) -> f32 {
        let [first, second, third] = self.variances;
        if first > 0.0 { (second - third) / first } else { 0.0 }
    }
}

/// The upward unit normal of every point, from its `k` nearest points, itself included.
pub fn normals(points: &[Point], k: usize) -> Result<Vec<Vector>, Error> {
    Ok(fit_each(points, &Neighbours::find(points, k)?, |plane| plane.normal))
}

/// The same for `len` world positions in any layout, however far from the origin. One that is not finite gets NaN,
/// and is no neighbour of the others.
pub fn normals_from_fn(len: usize, position: impl Fn(usize) -> [f64; 3], k: usize) -> Result<Vec<Vector>, Error> {
    if len > MAX_POINTS {
        return Err(Error::TooManyPoints { count: len });
    }
    let step = len / 1000 + 1;
    let origin = snapped_median(len.div_ceil(step), &|index| position(index * step));
    let mut points = Vec::with_capacity(len);
    let finite = (0..len).map(&position).filter(|&world| is_finite(world));
    points.extend(finite.map(|world| Point::from((Point3::from(world) - origin).cast())));
    let found = normals(&points, k)?;
    if found.len() == len {
        return Ok(found);
    }
    let mut found = found.into_iter();
    Ok((0..len)
        .map(|index| is_finite(position(index)).then(|| found.next()).flatten().unwrap_or(Vector::repeat(f32::NAN)))
        .collect())
}

/// The plane of every point. Fails if `neighbours` is of another number of points.
pub fn fit_planes(points: &[Point], neighbours: &Neighbours) -> Result<Vec<Plane>, Error> {
    Error::check_length("rows of neighbours", points.len(), neighbours.len())?;
    Ok(fit_each(points, neighbours, |plane| plane))
}

fn fit_each<T: Clone + Default + Send>(
    points: &[Point],
    neighbours: &Neighbours,
    keep: impl Fn(Plane) -> T + Sync,
) -> Vec<T> {
    let level = Level::new();
    let mut results = vec![T::default(); points.len()];
    results.par_chunks_mut(POINTS_PER_TASK).enumerate().for_each(|(task, results)| {
        for (first, results) in (task * POINTS_PER_TASK..).step_by(LANES).zip(results.chunks_mut(LANES)) {
            let planes = dispatch!(level, simd => fit_lanes(simd, points, neighbours, first));
            for (result, plane) in results.iter_mut().zip(planes) {
                *result = keep(plane);
            }
        }
    });
    results
}

type Matrix<S> = [[f32x16<S>; 3]; 3];

#[inline(always)]
fn fit_lanes<S: Simd>(simd: S, points: &[Point], neighbours: &Neighbours, first: usize) -> [Plane; LANES] {
    let mut matrix = covariances(simd, points, neighbours, first);
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    // At unit trace no square overflows or vanishes, whatever the cloud's scale.
    let trace = (matrix[0][0] + matrix[1][1] + matrix[2][2]).max(f32::MIN_POSITIVE);
    for entry in matrix.as_flattened_mut() {
        *entry /= trace;
    }
    let mut axes = [[one, zero, zero], [zero, one, zero], [zero, zero, one]];
    for _ in 0..SWEEPS {
        rotate::<S, 0, 1, 2>(&mut matrix, &mut axes);
        rotate::<S, 0, 2, 1>(&mut matrix, &mut axes);
        rotate::<S, 1, 2, 0>(&mut matrix, &mut axes);
    }
    let [a, b, c] = [matrix[0][0], matrix[1][1], matrix[2][2]];
    let (largest, least) = (a.max(b).max(c), a.min(b).min(c));
    let middle = a.min(b).max(a.max(b).min(c));
    // Ties go to the last axis, so that a neighbourhood with no extent faces up.
    let mut normal = axes[2];
    for (part, value) in normal.iter_mut().enumerate() {
        *value = c.simd_eq(least).select(*value, b.simd_eq(least).select(axes[1][part], axes[0][part]));
    }
    let up = one.copysign(normal[2]);
    let normal = [normal[0] * up, normal[1] * up, normal[2] * up];
    let variances = [largest * trace, middle.max(zero) * trace, least.max(zero) * trace];
    std::array::from_fn(|lane| Plane {
        normal: Vector::from_fn(|part, _| normal[part].as_slice()[lane]),
        variances: std::array::from_fn(|rank| variances[rank].as_slice()[lane]),
    })
}

#[inline(always)]
fn covariances<S: Simd>(simd: S, points: &[Point], neighbours: &Neighbours, first: usize) -> Matrix<S> {
    let rows: [&[u32]; LANES] = std::array::from_fn(|lane| neighbours.of((first + lane).min(points.len() - 1)));
    let zero = f32x16::splat(simd, 0.0);
    let (mut sums, mut products) = ([zero; 3], [[zero; 3]; 3]);
    // Offsets from the point itself keep their precision far from the origin.
    let centre = gather(simd, points, &rows, 0);
    for rank in 1..neighbours.k() {
        let [x, y, z] = gather(simd, points, &rows, rank);
        let offset = [x - centre[0], y - centre[1], z - centre[2]];
        for row in 0..3 {
            sums[row] += offset[row];
            for column in row..3 {
                products[row][column] += offset[row] * offset[column];
            }
        }
    }
    let share = 1.0 / neighbours.k() as f32;
    for row in 0..3 {
        for column in row..3 {
            products[row][column] = (products[row][column] - sums[row] * share * sums[column]) * share;
            products[column][row] = products[row][column];
        }
    }
    products
}

#[inline(always)]
fn gather<S: Simd>(simd: S, points: &[Point], rows: &[&[u32]; LANES], rank: usize) -> [f32x16<S>; 3] {
    let (mut x, mut y, mut z) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
    for (lane, row) in rows.iter().enumerate() {
        [x[lane], y[lane], z[lane]] = points[row[rank] as usize].into();
    }
    [f32x16::from_slice(simd, &x), f32x16::from_slice(simd, &y), f32x16::from_slice(simd, &z)]
}

/// One Jacobi rotation, which zeroes entry (`P`, `Q`). `R` is the third index.
#[inline(always)]
fn rotate<S: Simd, const P: usize, const Q: usize, const R: usize>(matrix: &mut Matrix<S>, axes: &mut Matrix<S>) {
    let zero = f32x16::splat(matrix[P][Q].simd, 0.0);
    // Entries that have converged are dropped before they become slow subnormals.
    let entry = matrix[P][Q].abs().simd_lt(1e-12).select(zero, matrix[P][Q]);
    let half_gap = (matrix[Q][Q] - matrix[P][P]) * 0.5;
    let reach = half_gap.abs() + (half_gap * half_gap + entry * entry).sqrt();
    let tangent = entry / reach.max(1e-20).copysign(half_gap);
    let cosine = (zero + 1.0) / (tangent * tangent + 1.0).sqrt();
    let sine = tangent * cosine;

    matrix[P][P] -= tangent * entry;
    matrix[Q][Q] += tangent * entry;
    (matrix[P][Q], matrix[Q][P]) = (zero, zero);
    (matrix[R][P], matrix[R][Q]) = turn(matrix[R][P], matrix[R][Q], cosine, sine);
    (matrix[P][R], matrix[Q][R]) = (matrix[R][P], matrix[R][Q]);
    for part in [0, 1, 2] {
        (axes[P][part], axes[Q][part]) = turn(axes[P][part], axes[Q][part], cosine, sine);
    }
}

#[inline(always)]
fn turn<S: Simd>(p: f32x16<S>, q: f32x16<S>, cosine: f32x16<S>, sine: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    (p * cosine - q * sine, p * sine + q * cosine)
}
