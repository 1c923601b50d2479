//! Patches, the small pieces that all regions are made of, and the contact between them.

use rayon::prelude::*;
use scanlore_geometry::{Groups, Neighbours, Point, Surface, Voxels};

use super::regions::{Contact, Partition, Region};
use super::stems::Stems;
use crate::{Error, TreeBuilder};

/// Vertical gaps count for less: rings lie far apart, and things stand beside each other more than on top.
const VERTICAL_WEIGHT: f32 = 0.6;
/// The most that a patch measures, in metres.
const CELL_SIZE: f32 = 0.3;
/// Points this many metres apart touch with half the strength.
const TOUCH: f32 = 0.2;
/// Points further apart than this, in metres, do not touch at all.
const MAX_GAP: f32 = 1.5;
/// Contact below this height, in metres, is mostly through grass and kerbs, and counts for less.
const ANKLE: f32 = 0.35;
/// How many cells each one reaches out to, across gaps that the surface's own neighbours do not span.
const CELL_NEIGHBOURS: usize = 12;

/// The patches, and the patch of each point. A stem is one patch.
pub(super) fn find(surface: &Surface, stems: &Stems) -> Result<(Partition, Vec<u32>), Error> {
    let squashed = surface.points().iter().map(|point| Point::new(point.x, point.y, point.z * VERTICAL_WEIGHT));
    let gaps = Gaps { surface, points: squashed.collect() };
    let cells = Voxels::new(&gaps.points, CELL_SIZE)?;
    let cell_of_point = super::cell_of_each(&cells)?;
    let patch_of_point = join_within_cells(&gaps, &cell_of_point, stems);

    let patches = Groups::by_label(&patch_of_point);
    let region = |&point: &u32| Region::of_point(surface, point as usize, stems.of_point[point as usize].is_some());
    let regions = patches.iter().map(|members| members.iter().map(region).fold(Region::EMPTY, |sum, one| sum + one));

    let members = Groups::new(cells.centroids().len(), cell_of_point.iter().copied().zip(0u32..));
    let near_cells = Neighbours::find(cells.centroids(), CELL_NEIGHBOURS)?;
    let add_contacts = |mut contacts: Vec<Contact>, cell: usize| {
        let first = contacts.len();
        let mut touch = |a: usize, b: usize| {
            let between = [patch_of_point[a], patch_of_point[b]];
            if between[0] != between[1] {
                match contacts[first..].iter_mut().rev().find(|contact| contact.between == between) {
                    Some(contact) => contact.strength += gaps.strength(a, b),
                    None => contacts.push(Contact { between, strength: gaps.strength(a, b) }),
                }
            }
        };
        for point in members.of(cell).iter().map(|&point| point as usize) {
            surface.neighbours().around(point).iter().for_each(|&other| touch(point, other as usize));
        }
        for &other in near_cells.around(cell) {
            let far = gaps.nearest(members.of(other as usize), cells.centroids()[cell]);
            touch(gaps.nearest(members.of(cell), gaps.points[far]), far);
        }
        contacts
    };
    let contacts: Vec<Vec<Contact>> =
        (0..cells.centroids().len()).into_par_iter().fold(Vec::new, add_contacts).collect();
    let contacts = contacts.iter().flatten().copied().filter(|contact| contact.strength > 0.0);
    Ok((Partition::of_patches(regions.collect(), contacts), patch_of_point))
}

fn join_within_cells(gaps: &Gaps, cell_of_point: &[usize], stems: &Stems) -> Vec<u32> {
    let mut sets = TreeBuilder::new(cell_of_point.len(), 1);
    let mut first_of_stem = vec![None; stems.list.len()];
    for (point, &cell) in cell_of_point.iter().enumerate() {
        if let Some(stem) = stems.of_point[point] {
            sets.join(*first_of_stem[stem as usize].get_or_insert(point), point);
            continue;
        }
        for other in gaps.surface.neighbours().around(point).iter().map(|&other| other as usize) {
            if cell_of_point[other] == cell && stems.of_point[other].is_none() && gaps.between(point, other) < TOUCH {
                sets.join(point, other);
            }
        }
    }
    sets.labels()
}

/// Distances that allow for how sparsely a place was sampled.
struct Gaps<'a> {
    surface: &'a Surface,
    points: Vec<Point>,
}

impl Gaps<'_> {
    #[inline]
    fn between(&self, a: usize, b: usize) -> f32 {
        let spacing = (0.5 * (self.surface.spacing()[a] + self.surface.spacing()[b])).min(super::MAX_SPACING);
        // The scale is 1 on a fully sampled surface of 0.1 m voxels.
        (self.points[a] - self.points[b]).norm() / (1.0 + 1.5 * (spacing - 0.15))
    }

    #[inline]
    fn strength(&self, a: usize, b: usize) -> f32 {
        let (gap, heights) = (self.between(a, b), self.surface.heights());
        let weight = if heights[a].max(heights[b]) < ANKLE { 0.3 } else { 1.0 };
        if gap > MAX_GAP { 0.0 } else { weight / (1.0 + (gap / TOUCH).powi(3)) }
    }

    fn nearest(&self, among: &[u32], to: Point) -> usize {
        // Squared distances are not negative, so their bits sort as they do.
        let distance = |&point: &usize| (self.points[point] - to).norm_squared().to_bits();
        among.iter().map(|&point| point as usize).min_by_key(distance).unwrap_or_default()
    }
}
