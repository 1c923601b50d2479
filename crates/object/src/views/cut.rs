//! Which pixels of a frame are the object.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;
use scanlore_camera::{Image, Level, Point, Pyramid, Vector, Window};

use super::Region;
use crate::Error;

/// An object of fewer pixels has no shape to learn.
const FEWEST: usize = 300;
/// Planes are sought among about this many pixels, by this many draws, and must hold this share of them.
const SAMPLES: usize = 3000;
const DRAWS: usize = 200;
const LEAST_PLANE: f32 = 0.12;
/// A second thing of this share of the pixels makes it unclear which is meant.
const RIVAL: f32 = 0.3;
/// What is lower than this many of a plane's tolerances may be its noise.
const SKIRT: f32 = 2.5;

type Pixels = Vec<[usize; 2]>;

#[derive(Clone, Copy)]
struct Plane {
    point: Point,
    /// On the camera's side.
    normal: Vector,
}

pub(super) fn object_pixels(view: &Pyramid, region: &Region) -> Result<Pixels, Error> {
    let (level, whole) = (view.full(), Window::whole(view.full().intrinsics.size));
    let (pixels, cause) = match region {
        Region::Mask(mask) => {
            level.intrinsics.check_size("mask", mask.size())?;
            (main_parts(level, parts(view, &whole, |at, _| mask[at])), "the mask holds almost no depths")
        }
        Region::Box(window) => {
            let window = window.widened(0, whole.size());
            let is_inside = |at: &[usize; 2]| window.x.contains(&at[0]) && window.y.contains(&at[1]);
            let around = window.widened(window.x.len().max(window.y.len()) / 4, whole.size());
            let mut planes = planes(view, &around, |at| !is_inside(at));
            // The top of a neighbour is no support: the object would be under it.
            let middle =
                window.tiles([3, 3]).nth(4).into_iter().flat_map(|tile| tile.grid(2)).filter_map(|at| level.point(at));
            let middle: Vec<Point> = middle.collect();
            planes.retain(|plane| 2 * middle.iter().filter(|point| plane.side(view, point) < 0).count() < middle.len());
            let found = parts(view, &window, |_, point| planes.iter().all(|plane| plane.side(view, point) > 0));
            (
                planes.iter().fold(main_parts(level, found), |pixels, plane| plane.without_skirt(view, pixels)),
                "nothing stands out from its surroundings in the box",
            )
        }
        Region::Alone => (
            lone_object(view, &whole)?,
            "no object stands on a table or floor, whole in the picture; give a mask or a box",
        ),
    };
    if pixels.len() < FEWEST { Err(Error::Views(cause.into())) } else { Ok(pixels) }
}

/// The floor has the table on it, and the table the object, so the plane with the least on it is the support.
fn lone_object(view: &Pyramid, whole: &Window) -> Result<Pixels, Error> {
    let level = view.full();
    let on = |plane: &Plane| {
        let mut things = parts(view, whole, |_, point| plane.side(view, point) > 0);
        let is_cut = |at: &[usize; 2]| (0..2).any(|axis| at[axis] < 3 || at[axis] + 3 >= whole.size()[axis]);
        let stands = |part: &Pixels| {
            let heights =
                || part.iter().filter_map(|&at| level.point(at)).map(|point| plane.normal.dot(&(point - plane.point)));
            heights().fold(f32::MAX, f32::min) < 0.4 * heights().fold(0.0, f32::max)
        };
        let first = things.iter().position(|part| part.len() >= FEWEST && !part.iter().any(is_cut) && stands(part))?;
        things.drain(..first);
        things.retain(|part| !part.iter().any(is_cut));
        let largest = things[0].len() as f32;
        let rivals = things[1..]
            .iter()
            .filter(|part| part.len() as f32 > RIVAL * largest && stands(part) && !is_near(level, &things[0], part));
        Some((rivals.count(), plane.without_skirt(view, main_parts(level, things))))
    };
    match planes(view, whole, |_| true).iter().filter_map(on).min_by_key(|(_, pixels)| pixels.len()) {
        Some((rivals @ 1.., _)) => {
            Err(Error::Views(format!("{} things stand on the table; give a mask or a box", rivals + 1)))
        }
        found => Ok(found.unwrap_or_default().1),
    }
}

impl Plane {
    /// Without the low pixels that are under no high ones: bumps of noise on the support, which touch the object.
    fn without_skirt(&self, view: &Pyramid, mut pixels: Pixels) -> Pixels {
        let Some(side) = pixels.first().map(|&at| 2.0 * view.noise().at(view.full().texels[at].depth)) else {
            return pixels;
        };
        let cell_and_is_high = |at: &[usize; 2]| {
            let point = view.full().intrinsics.lift(*at, view.full().texels[*at].depth);
            let height = self.normal.dot(&(point - self.point));
            ((point - self.normal * height).map(|value| (value / side).floor() as i32), height > SKIRT * side)
        };
        let high: Vec<_> =
            pixels.iter().map(cell_and_is_high).filter_map(|(cell, is_high)| is_high.then_some(cell)).collect();
        // A flat object is all low.
        if 2 * high.len() > pixels.len() {
            let covered: FxHashSet<_> = high.into_iter().collect();
            let is_covered = |cell: nalgebra::Point3<i32>| {
                (0..27).any(|to| {
                    covered.contains(&(cell + nalgebra::Vector3::new(to % 3, to / 3 % 3, to / 9).add_scalar(-1)))
                })
            };
            pixels.retain(|at| is_covered(cell_and_is_high(at).0));
        }
        pixels
    }

    /// 1 if a point is clearly before it, -1 if clearly behind, and else 0.
    fn side(&self, view: &Pyramid, point: &Point) -> i8 {
        let height = self.normal.dot(&(point - self.point)) / (2.0 * view.noise().at(point.z));
        i8::from(height > 1.0) - i8::from(height < -1.0)
    }
}

/// Up to three large planes, by RANSAC.
fn planes(view: &Pyramid, window: &Window, is_used: impl Fn(&[usize; 2]) -> bool) -> Vec<Plane> {
    let grid = window.grid((window.area() / SAMPLES).isqrt().max(1)).filter(is_used);
    let mut points: Vec<Point> = grid.filter_map(|at| view.full().point(at)).collect();
    let (least, mut random, mut planes) = (LEAST_PLANE * points.len() as f32, Pcg64Mcg::seed_from_u64(0), Vec::new());
    while planes.len() < 3 {
        let mut draw = || {
            let [a, b, c] = points.sample_array(&mut random)?;
            let normal = (b - a).cross(&(c - a)).try_normalize(1e-9)?;
            Some(Plane { point: a, normal: normal * -normal.dot(&a.coords).signum() })
        };
        let on =
            |plane: &Plane| points.iter().filter(|point| plane.side(view, point) == 0).copied().collect::<Vec<_>>();
        let best = (0..DRAWS).filter_map(|_| draw()).map(|plane| on(&plane)).max_by_key(Vec::len);
        let Some(plane) = best.filter(|best| best.len() as f32 > least).map(|best| fitted(&best)) else { break };
        points.retain(|point| plane.side(view, point) != 0);
        planes.push(plane);
    }
    planes
}

fn fitted(points: &[Point]) -> Plane {
    let mean = points.iter().map(|point| point.coords).sum::<Vector>() / points.len() as f32;
    let scatter: nalgebra::Matrix3<f32> =
        points.iter().map(|point| (point.coords - mean) * (point.coords - mean).transpose()).sum();
    let axes = scatter.symmetric_eigen();
    let normal: Vector = axes.eigenvectors.column(axes.eigenvalues.imin()).into();
    Plane { point: mean.into(), normal: normal * -normal.dot(&mean).signum() }
}

/// The pixels that pass, in parts without a step in depth, largest first.
fn parts(view: &Pyramid, window: &Window, passes: impl Fn([usize; 2], &Point) -> bool) -> Vec<Pixels> {
    let level = view.full();
    let mut is_left = Image::filled(level.intrinsics.size, false);
    window.grid(1).for_each(|at| is_left[at] = level.point(at).is_some_and(|point| passes(at, &point)));
    let mut parts = Vec::new();
    for seed in window.grid(1) {
        let (mut part, mut next) = (Vec::from_iter(std::mem::take(&mut is_left[seed]).then_some(seed)), 0);
        while let Some(&[x, y]) = part.get(next) {
            let depth = level.texels[[x, y]].depth;
            let step = 6.0 * level.intrinsics.footprint(depth) + 2.0 * view.noise().at(depth);
            for near in (Window { x: x..x + 1, y: y..y + 1 }).widened(1, is_left.size()).grid(1) {
                if is_left[near] && (level.texels[near].depth - depth).abs() < step {
                    is_left[near] = false;
                    part.push(near);
                }
            }
            next += 1;
        }
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    parts
}

/// The largest part, and those that holes or steps have cut from it. The rest is background, or noise.
fn main_parts(level: &Level, parts: Vec<Pixels>) -> Pixels {
    let belongs = |part: &&Pixels| 40 * part.len() >= parts[0].len() && is_near(level, &parts[0], part);
    parts.iter().filter(belongs).flatten().copied().collect()
}

/// Whether a part's middle is within a little more than the main part's reach.
fn is_near(level: &Level, main: &Pixels, part: &Pixels) -> bool {
    let points = |part: &Pixels| {
        part.iter().step_by(part.len().div_ceil(200)).filter_map(|&at| level.point(at)).collect::<Vec<_>>()
    };
    let middle = |points: &[Point]| points.iter().map(|point| point.coords).sum::<Vector>() / points.len() as f32;
    let main = points(main);
    let centre = middle(&main);
    (middle(&points(part)) - centre).norm()
        <= 1.3 * main.iter().map(|point| (point.coords - centre).norm()).fold(0.0, f32::max)
}
