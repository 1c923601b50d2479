//! A frame's points and normals at several resolutions, each with the size of the plane that it lies on.

use rayon::prelude::*;
use scanlore_camera::{DepthNoise, Image, Intrinsics, Level, Point, Pyramid, Vector, Window};

/// The most pixels of the finest layer, and of the one in which planes are found.
const MAX_PIXELS: usize = 330_000;
const PLANE_PIXELS: usize = 30_000;
const LAYERS: usize = 4;
/// The cosine of the largest angle between a plane and a normal on it.
const FLAT: f32 = 0.92;

#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub(super) point: Point,
    pub(super) normal: Vector,
    /// The length in metres of the plane that it lies on, or 0. A hole's is infinite.
    pub(super) plane: f32,
}

const HOLE: Facet =
    Facet { point: Point::new(0.0, 0.0, 0.0), normal: Vector::new(0.0, 0.0, 0.0), plane: f32::INFINITY };

pub(super) struct Layer {
    pub(super) intrinsics: Intrinsics,
    pub(super) facets: Image<Facet>,
}

pub(super) struct Relief {
    /// The level of the pyramid that the first layer is.
    first: usize,
    layers: Vec<Layer>,
}

/// A connected flat region.
struct Plane {
    point: Point,
    normal: Vector,
    length: f32,
}

impl Relief {
    pub(super) fn new(view: &Pyramid) -> Self {
        // The full resolution's normals are mostly noise, unless the image is small.
        let first = view.index_within(MAX_PIXELS).max(view.index_within(100_000).min(1));
        let coarse = view.index_within(PLANE_PIXELS).max(first);
        let levels = &view.levels()[first..view.levels().len().min(first + LAYERS).max(coarse + 1)];
        let mut layers: Vec<Layer> = levels.par_iter().map(|level| Layer::new(level, view.noise())).collect();
        let (planes, labels) = find_planes(&layers[coarse - first].facets, view.noise());
        layers.par_iter_mut().enumerate().for_each(|(index, layer)| {
            let width = layer.facets.size()[0];
            layer.facets.pixels_mut().par_chunks_mut(width).enumerate().with_min_len(16).for_each(|(y, row)| {
                for (x, facet) in row.iter_mut().enumerate().filter(|(_, facet)| facet.plane == 0.0) {
                    let at = [x, y].map(|at| at << (first + index) >> coarse);
                    let plane = labels.beside(at, [0, 0]).and_then(|&label| planes.get(label as usize));
                    facet.plane = plane.map_or(0.0, |plane| plane.length);
                }
            });
        });
        Self { first, layers }
    }

    pub(super) fn layer(&self, index: usize) -> &Layer {
        &self.layers[index]
    }

    pub(super) fn full_focal(&self) -> f32 {
        self.layers[0].intrinsics.focal[0] * (1 << self.first) as f32
    }

    /// At most `most` pixels in a window that are about `spacing` metres apart, each in the layer that suits that spacing.
    pub(super) fn references(
        &self,
        window: &Window,
        spacing: f32,
        plane: f32,
        farthest: f32,
        most: usize,
    ) -> Vec<(usize, [usize; 2])> {
        let mut ranked = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            // The depths at which this layer's pixels are from a quarter to a half of the spacing.
            let far = 0.5 * spacing * layer.intrinsics.focal[0];
            let depths =
                if index + 1 == self.layers.len() { 0.0 } else { far / 2.0 }..if index == 0 { farthest } else { far };
            for at in window.halved(self.first + index).grid(1) {
                let facet = &layer.facets[at];
                if facet.plane < plane && depths.contains(&facet.point.z) {
                    // Far surfaces get no more than near ones: there is more of them, and they show less.
                    let chance = (layer.intrinsics.footprint(facet.point.z.min(far)) / spacing).powi(2);
                    // Roberts's sequence as a dither, so that the pixels taken are evenly spread.
                    let dither =
                        (at[0] as u32).wrapping_mul(0xc13f_a9a9).wrapping_add((at[1] as u32).wrapping_mul(0x91e1_0da6));
                    let rank = dither as f32 / u32::MAX as f32 / chance;
                    ranked.extend((rank < 1.0).then_some((rank.to_bits(), index, at)));
                }
            }
        }
        if ranked.len() > most {
            ranked.select_nth_unstable(most);
            ranked.truncate(most);
        }
        ranked.sort_unstable_by_key(|&(_, index, [x, y])| (index, y, x));
        ranked.into_iter().map(|(_, index, at)| (index, at)).collect()
    }
}

impl Layer {
    fn new(level: &Level, noise: DepthNoise) -> Self {
        // Where pixels are finer than the noise, the next ones say little of the slope.
        let reach = |depth| 1 + isize::from(level.intrinsics.footprint(depth) < 1.3 * noise.at(depth));
        let mut facets = Image::filled(level.intrinsics.size, HOLE);
        facets.pixels_mut().par_chunks_mut(level.intrinsics.size[0]).enumerate().with_min_len(16).for_each(
            |(y, row)| {
                for (x, facet) in row.iter_mut().enumerate() {
                    if let Some(point) = level.point([x, y])
                        && let Some(normal) = level.normal([x, y], reach(point.z))
                    {
                        *facet = Facet { point, normal, plane: 0.0 };
                    }
                }
            },
        );
        Self { intrinsics: level.intrinsics, facets }
    }
}

/// Grows flat regions from each pixel in turn. A pixel's label is the index of its plane, if it has one.
fn find_planes(facets: &Image<Facet>, noise: DepthNoise) -> (Vec<Plane>, Image<u32>) {
    const NONE: u32 = u32::MAX;
    let (mut planes, mut labels, mut region) = (Vec::new(), Image::filled(facets.size(), NONE), Vec::new());
    for seed in Window::whole(facets.size()).grid(3) {
        let Facet { point: origin, normal, plane } = facets[seed];
        let is_flat = |offset| facets.beside(seed, offset).is_some_and(|other| other.normal.dot(&normal) > FLAT);
        if labels[seed] != NONE || plane > 0.0 || ![[1, 0], [-1, 0], [0, 1], [0, -1]].into_iter().all(is_flat) {
            continue;
        }
        let mut plane = Plane { point: origin, normal, length: 0.0 };
        let (mut sum, mut squares, mut normals) = (Vector::zeros(), nalgebra::Matrix3::zeros(), Vector::zeros());
        labels[seed] = planes.len() as u32;
        region.clear();
        region.push(seed);
        let mut done = 0;
        while let Some(&at) = region.get(done) {
            let offset = facets[at].point - origin;
            (sum, squares, normals, done) =
                (sum + offset, squares + offset * offset.transpose(), normals + facets[at].normal, done + 1);
            if done % 8 == 0 {
                (plane.point, plane.normal) = (origin + sum / done as f32, normals.normalize());
            }
            for step in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
                let Some(facet) = facets.beside(at, step) else { continue };
                let next = [at[0].wrapping_add_signed(step[0]), at[1].wrapping_add_signed(step[1])];
                let is_on = || plane.normal.dot(&(facet.point - plane.point)).abs() < 2.0 * noise.at(facet.point.z);
                if labels[next] == NONE && facet.normal.dot(&plane.normal) > FLAT && is_on() {
                    labels[next] = planes.len() as u32;
                    region.push(next);
                }
            }
        }
        // The diagonal of a rectangle with these variances.
        let variance = (squares.trace() - sum.norm_squared() / done as f32) / done as f32;
        planes.push(Plane { length: (12.0 * variance.max(0.0)).sqrt(), ..plane });
    }
    (planes, labels)
}
