//! Small patches of an object's outer surface.

use nalgebra::Vector3;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scanlore_camera::{Hit, Point, Rgb, Vector, Window};
use serde::{Deserialize, Serialize};

use crate::Studio;

const VIEWS: usize = 42;
/// About how many surfels an object gets.
const SURFELS: f32 = 4000.0;
/// How much wider the patch of [`Surfel::tint`] is than that of [`Surfel::colour`].
pub(crate) const TINT_SCALE: f32 = 3.0;

/// A patch of surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Surfel {
    /// Its middle.
    pub point: Point,
    /// Its outward unit normal.
    pub normal: Vector,
    /// Its mean colour.
    pub colour: Rgb,
    /// The mean colour of a wider patch, which still matches when a pose is a little off.
    pub tint: Rgb,
    /// From 1 where that wider patch is flat to 0 at an edge.
    pub flatness: f32,
}

impl Surfel {
    /// Which of a cube's six faces it looks most like.
    #[inline(always)]
    pub(crate) fn side(&self) -> usize {
        side_of(&self.normal)
    }
}

/// -x, +x, -y, +y, -z or +z, as 0 to 5.
#[inline(always)]
pub(crate) fn side_of(direction: &Vector) -> usize {
    let axis = direction.iamax();
    2 * axis + usize::from(direction[axis] > 0.0)
}

/// Sums over the pixels that show one patch.
#[derive(Clone, Copy, Default)]
struct Patch {
    offset: Vector,
    normal: Vector,
    colour: Vector,
    count: f32,
}

/// The surfels, any number of whose first are evenly spread, and their width in metres.
///
/// They come from renderings, so inner faces are left out and the mesh's winding does not matter.
pub(crate) fn sample(studio: &Studio) -> (Vec<Surfel>, f32) {
    // Cauchy: a convex surface is four times its mean shadow.
    let shadows = studio.all_around(12, 96, |shot| {
        let footprint = |depth: &f32| shot.canvas.intrinsics().footprint(*depth).powi(2);
        shot.canvas.depth().pixels().iter().map(footprint).sum::<f32>()
    });
    let width = (4.0 * shadows.iter().sum::<f32>() / 12.0 / SURFELS).sqrt().max(studio.diameter / 150.0);
    let side = (2.5 * studio.diameter / width) as usize + 6;
    let hits = studio.all_around(VIEWS, side, |shot| {
        Window::whole([side; 2]).grid(1).filter_map(|at| shot.hit(at)).collect::<Vec<Hit>>()
    });
    let mut patches: FxHashMap<(Vector3<i32>, usize), Patch> = FxHashMap::default();
    for Hit { point, normal, colour } in hits.into_iter().flatten() {
        let offset = point - studio.centre;
        let patch = patches.entry((cell(&offset.into(), width), side_of(&normal))).or_default();
        patch.offset += offset;
        patch.normal += normal;
        patch.colour += Vector::from(colour.unwrap_or_default().map(f32::from));
        patch.count += 1.0;
    }
    let mut patches: Vec<_> = patches.into_iter().collect();
    patches.sort_by(|a, b| {
        b.1.count.total_cmp(&a.1.count).then((a.0.0.as_slice(), a.0.1).cmp(&(b.0.0.as_slice(), b.0.1)))
    });
    let mean = |(_, patch): (_, Patch)| {
        let (point, colour) = (studio.centre + patch.offset / patch.count, to_rgb(patch.colour / patch.count));
        Surfel { point, normal: patch.normal.normalize(), colour, tint: colour, flatness: 1.0 }
    };
    // The grid cuts slivers off patches, which would crowd the samples.
    let mut surfels = spread_out(patches.into_iter().map(mean).collect(), [0.6 * width]);
    let grid = Grid::of(&surfels, TINT_SCALE * width * 0.6);
    let tint = |surfel: &Surfel| {
        let alike = grid.near(&surfel.point).filter(|other| other.normal.dot(&surfel.normal) > -0.2);
        let (mut colours, mut cosines, mut count) = (Vector::zeros(), 0.0, 0.0);
        for other in alike {
            colours += Vector::from(other.colour.map(f32::from));
            (cosines, count) = (cosines + other.normal.dot(&surfel.normal), count + 1.0);
        }
        Surfel { tint: to_rgb(colours / count), flatness: (cosines / count).powi(12), ..*surfel }
    };
    surfels = surfels.par_iter().map(tint).collect();
    surfels.shuffle(&mut Pcg64Mcg::seed_from_u64(0));
    (spread_out(surfels, [12.0, 8.0, 5.6, 4.0, 2.8, 2.0, 1.4, 0.0].map(|scale| scale * width)), width)
}

/// For each spacing in turn, the surfels that have none before them that is so near and faces the same way.
pub(crate) fn spread_out(mut rest: Vec<Surfel>, spacings: impl IntoIterator<Item = f32>) -> Vec<Surfel> {
    let mut taken = Vec::new();
    for spacing in spacings {
        if spacing == 0.0 {
            taken.append(&mut rest);
            break;
        }
        let mut grid = Grid::of(&taken, spacing);
        rest.retain(|surfel| {
            let is_crowded = grid.near(&surfel.point).any(|other| other.normal.dot(&surfel.normal) > 0.6);
            if !is_crowded {
                grid.insert(*surfel);
                taken.push(*surfel);
            }
            is_crowded
        });
    }
    taken
}

/// Finds the surfels within one radius of a point.
pub(crate) struct Grid {
    radius: f32,
    cells: FxHashMap<Vector3<i32>, Vec<Surfel>>,
}

impl Grid {
    pub(crate) fn of(surfels: &[Surfel], radius: f32) -> Self {
        let mut grid = Self { radius, cells: FxHashMap::default() };
        surfels.iter().for_each(|surfel| grid.insert(*surfel));
        grid
    }

    fn insert(&mut self, surfel: Surfel) {
        self.cells.entry(cell(&surfel.point, 2.0 * self.radius)).or_default().push(surfel);
    }

    pub(crate) fn near(&self, point: &Point) -> impl Iterator<Item = &Surfel> {
        let (point, first) = (*point, cell(&(point - Vector::repeat(self.radius)), 2.0 * self.radius));
        let cells = (0..8).filter_map(move |bits| {
            self.cells.get(&first.map_with_location(|axis, _, at| at.wrapping_add(bits >> axis & 1)))
        });
        cells.flatten().filter(move |other| (other.point - point).norm_squared() < self.radius * self.radius)
    }
}

fn cell(point: &Point, width: f32) -> Vector3<i32> {
    point.coords.map(|value| (value / width).floor() as i32)
}

fn to_rgb(colour: Vector) -> Rgb {
    colour.map(|value| (value + 0.5) as u8).into()
}
