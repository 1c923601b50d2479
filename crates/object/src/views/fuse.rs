//! One surface from placed views: a truncated signed distance (Curless and Levoy, 1996), and its surface net.

use nalgebra::{Vector2, Vector3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scanlore_camera::{Point, Pose, Vector};

use super::piece::Piece;

/// The voxels along the diagonal of the object's bounding box, at most.
const VOXELS: f32 = 90.0;
/// The weight of background that shows behind a voxel, and the least weight of a voxel that is known.
const BACKGROUND: f32 = 0.1;
const KNOWN: f32 = 0.06;
/// A separate part with a smaller share of the surface is noise.
const SPECK: f32 = 0.02;

/// Four-sided faces, each anticlockwise from outside.
pub(super) struct Net {
    pub(super) vertices: Vec<Point>,
    pub(super) faces: Vec<[u32; 4]>,
}

/// Each pose is `camera_from_object`.
pub(super) fn surface(views: &[(&Piece, Pose)]) -> Net {
    let points = views
        .iter()
        .flat_map(|(piece, pose)| piece.samples.iter().map(|sample| pose.inverse_transform_point(&sample.point)));
    let (low, high) = points.fold((Vector::repeat(f32::MAX), Vector::repeat(f32::MIN)), |(low, high), at| {
        (low.inf(&at.coords), high.sup(&at.coords))
    });
    // Finer voxels than the noise would only model the noise.
    let noise = views.iter().map(|(piece, _)| piece.noise.at(piece.centroid.z)).fold(f32::MAX, f32::min);
    let side = ((high - low).norm() / VOXELS).max(0.7 * noise).min((high - low).norm() / 24.0);
    let (origin, size) = (low.add_scalar(-6.0 * side), (high - low).map(|metres| (metres / side) as usize + 13));
    let strides = Vector3::new(1, size.x, size.x * size.y);
    let cell = |index: usize| Vector3::from_fn(|axis, _| index / strides[axis] % size[axis]);
    let place = |index: usize| Point::from(origin + cell(index).cast() * side);

    let sum = |index| views.iter().map(|(piece, pose)| vote(piece, &(pose * place(index)), 3.0 * side)).sum();
    let mut sums: Vec<Vector2<f32>> = (0..size.product()).into_par_iter().map(sum).collect();
    for stride in strides.iter() {
        let at = |index: usize| sums.get(index).copied().unwrap_or_default();
        sums = (0..sums.len())
            .map(|index| at(index) * 0.6 + (at(index + stride) + at(index.wrapping_sub(*stride))) * 0.2)
            .collect();
    }
    let distances: Vec<f32> = sums.iter().map(|sum| if sum.y > KNOWN { sum.x / sum.y } else { f32::NAN }).collect();

    // A cube's vertex is the mean of the zero crossings on its edges, and each crossed edge has a face of four cubes.
    let (mut ids, mut totals, mut faces) = (FxHashMap::default(), Vec::<nalgebra::Vector4<f32>>::new(), Vec::new());
    let is_inner =
        |index: &usize| cell(*index).zip_fold(&size, true, |is_inner, at, size| is_inner && at > 0 && at + 1 < size);
    for index in (0..distances.len()).filter(|&index| distances[index].is_finite()).filter(is_inner) {
        for axis in 0..3 {
            let (here, next) = (distances[index], distances[index + strides[axis]]);
            if next.is_finite() && (here < 0.0) != (next < 0.0) {
                let crossing = place(index).coords + Vector::ith(axis, side * here / (here - next));
                let [u, v] = [1, 2].map(|turn| strides[(axis + turn) % 3]);
                let cubes = if here < 0.0 { [0, u, u + v, v] } else { [0, v, u + v, u] };
                faces.push(cubes.map(|back| {
                    let id = *ids.entry(index - back).or_insert(totals.len());
                    totals.resize(totals.len().max(id + 1), Default::default());
                    totals[id] += crossing.push(1.0);
                    id as u32
                }));
            }
        }
    }
    drop_islands(&mut faces, totals.len());
    Net { vertices: totals.iter().map(|total| (total.xyz() / total.w).into()).collect(), faces }
}

/// Stray depths leave specks, which would stretch the model's size.
fn drop_islands(faces: &mut Vec<[u32; 4]>, vertices: usize) {
    let mut islands: Vec<usize> = (0..vertices).collect();
    // Each face takes the lowest name among its corners, until none changes.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for face in faces.iter().chain(faces.iter().rev()).map(|face| face.map(|vertex| vertex as usize)) {
            let lowest = face.iter().map(|&vertex| islands[islands[vertex]]).min().unwrap_or(0);
            face.iter().for_each(|&vertex| has_changed |= std::mem::replace(&mut islands[vertex], lowest) != lowest);
        }
    }
    let mut sizes = vec![0; vertices];
    islands.iter().for_each(|&island| sizes[island] += 1);
    faces.retain(|face| sizes[islands[face[0] as usize]] as f32 > SPECK * vertices as f32);
}

/// A view's weighted distance from a point to the surface, from -1 inside to 1 outside, and its weight.
fn vote(piece: &Piece, point: &Point, band: f32) -> Vector2<f32> {
    let Some(at) = piece.pixel(point) else { return Vector2::zeros() };
    let before = piece.spots[at].depth - point.z;
    let (distance, weight) = match piece.height(at, point) {
        Some((height, normal)) if before > -2.0 * band => {
            let facing = (-normal.dot(&point.coords) / point.z).clamp(0.0, 1.0);
            let distance = if before > 2.0 * band { 1.0 } else { (height / band).min(1.0) };
            // Behind a surface a view only guesses, and a thin wall's other side knows better.
            (distance, facing * (0.2 + piece.spots[at].inside) * (1.0 + distance.min(0.0)).max(0.0))
        }
        None if before > 2.0 * band => (1.0, BACKGROUND),
        _ => (0.0, 0.0),
    };
    Vector2::new(distance * weight, weight)
}
