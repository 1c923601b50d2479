//! Stems: stacks of narrow slices, such as trunks, posts and people.

use scanlore_geometry::{Groups, Neighbours, PlanSpread, PlanVector, Point, Surface, Voxels};

use crate::{Error, TreeBuilder};

/// The thickness of a slice, in metres.
const SLICE: f32 = 0.25;
/// Within a slice, points are thinned to this many metres, and join across this gap plus their spacing.
const SLICE_GAP: f32 = 0.15;
/// The widest slice of a stem, in metres.
pub(super) const MAX_WIDTH: f32 = 1.1;
/// A stem goes on across this many slices, since far rings leave some empty.
const MAX_SKIP: i32 = 3;
const MIN_SLICES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stem {
    /// Its least and greatest height above the ground.
    pub(super) bottom: f32,
    pub(super) top: f32,
    /// The middle of its highest slice.
    pub(super) tip: PlanVector,
    pub(super) width: f32,
}

#[derive(Debug)]
pub(super) struct Stems {
    pub(super) list: Vec<Stem>,
    pub(super) of_point: Vec<Option<u32>>,
}

/// A connected piece of one layer of the scene.
#[derive(Clone, Copy, Debug)]
struct Slice {
    number: usize,
    layer: i32,
    centre: PlanVector,
    width: f32,
}

impl Stems {
    pub(super) fn none(surface: &Surface) -> Self {
        Self { list: Vec::new(), of_point: vec![None; surface.len()] }
    }

    pub(super) fn find(surface: &Surface) -> Result<Self, Error> {
        let (mut slices, slice_of_point) = slices(surface)?;
        slices.retain(|slice| slice.width < MAX_WIDTH);
        let (mut list, mut stem_of_slice) = (Vec::new(), vec![None; surface.len()]);
        for stack in stacks(&slices)?.iter().filter(|stack| stack.len() >= MIN_SLICES) {
            let stack: Vec<Slice> = stack.iter().map(|&slice| slices[slice as usize]).collect();
            if let Some(stem) = Stem::of(&stack) {
                stack.iter().for_each(|slice| stem_of_slice[slice.number] = Some(list.len() as u32));
                list.push(stem);
            }
        }
        Ok(Self { list, of_point: slice_of_point.iter().map(|&slice| stem_of_slice[slice]).collect() })
    }
}

impl Stem {
    fn of(stack: &[Slice]) -> Option<Self> {
        let highest = stack.iter().max_by_key(|slice| slice.layer)?;
        let bottom = stack.iter().map(|slice| slice.layer).min()? as f32 * SLICE;
        let top = (highest.layer + 1) as f32 * SLICE;
        let mut widths: Vec<f32> = stack.iter().map(|slice| slice.width).collect();
        let width = *widths.select_nth_unstable_by(stack.len() / 2, f32::total_cmp).1;
        // A short stack high above the ground is a twig, or a gap in foliage.
        let length_needed = (MIN_SLICES as f32 * SLICE).max(1.5 * width).max(0.5 * bottom);
        (top - bottom >= length_needed).then_some(Self { bottom, top, tip: highest.centre, width })
    }
}

/// All slices, and the number of each point's.
fn slices(surface: &Surface) -> Result<(Vec<Slice>, Vec<usize>), Error> {
    // Layers are set this many metres apart, so that one search finds neighbours within each.
    const APART: f32 = 4.0;
    let layer_of = |point: usize| (surface.heights()[point].clamp(-10.0, 1000.0) / SLICE).floor();
    let layered = |(index, point): (usize, &Point)| Point::new(point.x, point.y, layer_of(index) * APART);
    let cells = Voxels::new(&surface.points().iter().enumerate().map(layered).collect::<Vec<_>>(), SLICE_GAP)?;
    let cell_of_point = super::cell_of_each(&cells)?;
    let places = cells.centroids();

    let mut spacing = vec![super::MAX_SPACING; places.len()];
    cell_of_point.iter().zip(surface.spacing()).for_each(|(&cell, &own)| spacing[cell] = spacing[cell].min(own));
    let (neighbours, mut sets) = (Neighbours::find(places, 8)?, TreeBuilder::new(places.len(), 1));
    for a in 0..places.len() {
        for b in neighbours.around(a).iter().map(|&b| b as usize) {
            if (places[a] - places[b]).norm() < SLICE_GAP + spacing[a].min(spacing[b]) {
                sets.join(a, b);
            }
        }
    }
    let slice_of_point: Vec<usize> = cell_of_point.into_iter().map(|cell| sets.leader_of(cell)).collect();
    let members = Groups::new(places.len(), slice_of_point.iter().copied().zip(0u32..));
    let measure = |(number, members): (usize, &[u32])| {
        let layer = layer_of(*members.first()? as usize) as i32;
        let plan: PlanSpread = members.iter().map(|&point| surface.points()[point as usize].coords.xy()).collect();
        Some(Slice { number, layer, centre: plan.centre(), width: plan.length() })
    };
    Ok((members.iter().enumerate().filter_map(measure).collect(), slice_of_point))
}

/// The sets of slices that lie above each other and are alike in width.
fn stacks(slices: &[Slice]) -> Result<Groups, Error> {
    // Heights are shrunk, so that the nearest slices are those above and below.
    let place = |slice: &Slice| Point::new(slice.centre.x, slice.centre.y, slice.layer as f32 * SLICE * 0.3);
    let neighbours = Neighbours::find(&slices.iter().map(place).collect::<Vec<_>>(), 6)?;
    let mut sets = TreeBuilder::new(slices.len(), 1);
    for (index, a) in slices.iter().enumerate() {
        for &other in neighbours.around(index) {
            let b = &slices[other as usize];
            let is_above = (a.centre - b.centre).norm() < 0.12 + 0.2 * a.width.max(b.width);
            if is_above && (1..=MAX_SKIP).contains(&(a.layer - b.layer).abs()) && (a.width - b.width).abs() < 0.5 {
                sets.join(index, other as usize);
            }
        }
    }
    Ok(Groups::by_label(&sets.labels()))
}
