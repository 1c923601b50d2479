//! Where the object can still be: in space that is hidden, or among things that were not seen well enough.
//!
//! Mass is in square metres of support that nobody has looked at.

use scanlore_camera::{Image, Point, Window};

use super::map::{CELL, ON_FLOOR};
use super::{Map, Sector};

/// The samples that stand for the belief.
const SITES: usize = 200;
/// The mass of a thing of the object's size that has not been examined.
const THING: f32 = 1.2;
/// Against such a thing's surface, the mass of the upper part of a larger one, which the object may be flush with.
const ON_FURNITURE: f32 = 0.03;
/// Against hidden voxels on a support or right behind something, the mass of those on the open floor and of any other.
const OPEN_FLOOR: f32 = 0.3;
const IN_THE_AIR: f32 = 0.02;
/// As bits, the layers that are too low for a table's top.
const LOW: u64 = (1 << 6) - 1;
/// The most by which the sector is widened, as drift moves what is at its edge.
const MOST_SLIP: f32 = 0.3;
/// The side in columns of the blocks in which supports are sought.
const BLOCK: usize = 4;

/// A sample of the belief.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// Where it is.
    pub point: Point,
    /// Its share of the belief.
    pub mass: f32,
    /// The chance that the looks so far have missed the object there.
    pub miss: f32,
    /// Whether it was never seen. If not, it is on a thing.
    pub is_hidden: bool,
}

/// Even samples of the belief about an object of this diameter.
pub(super) fn sites(map: &Map, sector: &Sector, diameter: f32) -> Vec<Site> {
    let within = Image::from_fn(map.size(), |at| sector.gap(&map.place(at)) < diameter / 2.0 + map.slip.min(MOST_SLIP));
    let layers = Map::layers_of(sector);
    let mut all = Vec::new();
    hidden(map, &within, layers, diameter, &mut all);
    things(map, &within, layers, diameter, &mut all);
    let mass = all.iter().map(|site| site.mass).sum::<f32>() / SITES as f32;
    let (mut samples, mut reached) = (Vec::<Site>::new(), 0.0);
    for site in all.into_iter().filter(|_| mass > 0.0) {
        reached += site.mass / mass;
        // Even steps would beat against the rows of the grid.
        while reached > samples.len() as f32 + (samples.len() as f32 * 0.618_034).fract() {
            samples.push(Site { mass, ..site });
        }
    }
    samples
}

/// Unseen voxels with room for the object around them.
fn hidden(map: &Map, within: &Image<bool>, layers: u64, diameter: f32, sites: &mut Vec<Site>) {
    // For each block, the tops of what is solid, and whether something stands on the floor.
    let mut supports = Image::filled(map.size().map(|side| side / BLOCK + 1), 0u64);
    for at in Window::whole(map.size()).grid(1) {
        let column = &map.columns[at];
        supports[at.map(|at| at / BLOCK)] |= (column.solid & !(column.solid >> 1) & !LOW) | (column.upright & ON_FLOOR);
    }
    let near_supports = Image::from_fn(supports.size(), |at| {
        let near = Window::whole([3, 3]).grid(1).filter_map(|to| supports.beside(at, to.map(|to| to as isize - 1)));
        near.fold(0, |all, tops| all | (tops & ON_FLOOR) | (tops & !LOW) << 1)
    });
    let reach = (0.22 * diameter / CELL + 0.5) as isize;
    for at in Window::whole(map.size()).grid(1).filter(|&at| within[at]) {
        let around = [[reach, 0], [-reach, 0], [0, reach], [0, -reach]].map(|to| map.columns.beside(at, to));
        let column = &map.columns[at];
        let room = around
            .iter()
            .flatten()
            .fold(layers & !(column.free | column.solid), |room, near| room & !(near.free | near.solid));
        for layer in bits(room) {
            let is_supported = near_supports[at.map(|at| at / BLOCK)] >> layer & 1 != 0;
            let prior = if is_supported {
                1.0
            } else if layer == 1 {
                OPEN_FLOOR
            } else {
                IN_THE_AIR
            };
            let miss = map.misses(at)[layer];
            sites.push(Site { point: map.voxel(at, layer), mass: prior * miss * CELL * CELL, miss, is_hidden: true });
        }
    }
}

/// Steep surfaces. Those that stand on something and are no taller than the object count most.
fn things(map: &Map, within: &Image<bool>, layers: u64, diameter: f32, sites: &mut Vec<Site>) {
    let (each, tallest) = (THING / (diameter / CELL).powi(2).max(1.0), (diameter / CELL) as u32 + 2);
    for at in Window::whole(map.size()).grid(1).filter(|&at| within[at] && map.columns[at].upright != 0) {
        let near = Window::whole([3, 3]).grid(1).filter_map(|to| map.columns.beside(at, to.map(|to| to as isize - 1)));
        let (column, upright) = (&map.columns[at], near.fold(0, |all, near| all | near.upright));
        for layer in bits(column.upright & layers) {
            let (above, below) = ((upright >> layer).trailing_ones(), (upright << (63 - layer)).leading_ones());
            // A table's edge is thin, and has air under it.
            let is_edge = above + below <= 3 && layer > 3 && (column.free >> (layer - 3)) & 3 == 3;
            let share = if above + below - 1 <= tallest && !is_edge {
                1.0
            } else if above <= tallest {
                ON_FURNITURE
            } else {
                0.0
            };
            let miss = map.misses(at)[layer];
            sites.push(Site { point: map.voxel(at, layer), mass: each * share * miss, miss, is_hidden: false });
        }
    }
}

/// The indices of the bits that are set.
pub(super) fn bits(mask: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
