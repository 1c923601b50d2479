//! The colours of a fused surface, as a texture with a small tile for each face.

use nalgebra::Vector4;
use rayon::prelude::*;
use scanlore_camera::{Image, Mesh, Paint, PaintedTriangle, Point, Pose, Rgb, Vector, Window};

use super::fuse::Net;
use super::piece::Piece;

/// The texels along a tile's side. The outer ones lie on the face's edges, so that no seam shows.
const TILE: usize = 4;
/// How strongly the view that faces a point best is favoured. A mean of many views is blurred.
const FAVOUR: i32 = 8;

/// Faces that no view shows are left out. Each pose is `camera_from_object`.
pub(super) fn painted(net: &Net, views: &[(&Piece, Pose)]) -> Result<Mesh, scanlore_camera::Error> {
    let mut normals = vec![Vector::zeros(); net.vertices.len()];
    for face in &net.faces {
        let [a, b, c, d] = face.map(|vertex| net.vertices[vertex as usize]);
        face.iter().for_each(|&vertex| normals[vertex as usize] += (c - a).cross(&(d - b)));
    }
    let tile = |face: &[u32; 4]| {
        let [a, b, c, d] = face.map(|vertex| net.vertices[vertex as usize]);
        let normal = face.iter().map(|&vertex| normals[vertex as usize]).sum::<Vector>().try_normalize(0.0)?;
        let texel = |at: [usize; 2]| {
            let [u, v] = at.map(|at| at as f32 / (TILE - 1) as f32);
            let point = a.lerp(&b, u).lerp(&d.lerp(&c, u), v);
            views.iter().filter_map(|(piece, pose)| colour(piece, &(pose * point), &(pose * normal))).sum()
        };
        let sums: Image<Vector4<f32>> = Image::from_fn([TILE; 2], texel);
        let total = Some(sums.pixels().iter().sum::<Vector4<f32>>()).filter(|total| total.w > 0.0)?;
        let mean = |sum: &Vector4<f32>| Rgb::from((sum.xyz() / sum.w).map(|value| (value + 0.5) as u8));
        Some((*face, sums.map(|sum| mean(if sum.w > 0.0 { sum } else { &total }))))
    };
    let tiles: Vec<([u32; 4], Image<Rgb>)> = net.faces.par_iter().filter_map(tile).collect();

    let columns = tiles.len().isqrt() + 1;
    let (mut image, mut triangles, mut places) = (Image::filled([columns * TILE; 2], [0; 3]), Vec::new(), Vec::new());
    for (index, (face, tile)) in tiles.iter().enumerate() {
        let texel = |[x, y]: [usize; 2]| [index % columns * TILE + x, index / columns * TILE + y];
        Window::whole([TILE; 2]).grid(1).for_each(|at| image[texel(at)] = tile[at]);
        let corners = [[0, 0], [TILE - 1, 0], [TILE - 1; 2], [0, TILE - 1]].map(|corner| {
            let [u, down] = texel(corner).map(|at| (at as f32 + 0.5) / (columns * TILE) as f32);
            [u, 1.0 - down]
        });
        for half in [[0, 1, 2], [0, 2, 3]] {
            triangles.push(half.map(|corner| face[corner]));
            places.push(PaintedTriangle { image: 0, corners: half.map(|corner| corners[corner]) });
        }
    }
    let has_colours = views.iter().all(|(piece, _)| piece.photo.is_some());
    let paint = if has_colours { Paint::Textures { images: vec![image], triangles: places } } else { Paint::None };
    Mesh::new(net.vertices.clone(), triangles, paint)
}

/// A view's weighted colour of a point in its frame, and the weight. Nothing if it does not show the point.
fn colour(piece: &Piece, point: &Point, normal: &Vector) -> Option<Vector4<f32>> {
    let (at, facing) = (piece.pixel(point)?, -normal.dot(&point.coords.normalize()));
    piece.height(at, point).filter(|(height, _)| facing > 0.15 && height.abs() < 2.0 * piece.tolerance())?;
    let colour = piece.photo.as_ref().map_or([0; 3], |(camera, photo)| photo.blend(camera.project(point)));
    Some(Vector::from(colour.map(f32::from)).push(1.0) * facing.powi(FAVOUR) * (0.02 + piece.spots[at].inside.powi(2)))
}
