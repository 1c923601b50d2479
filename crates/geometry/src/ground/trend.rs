//! The general slope of the land, so that a hillside is not taken for an object's side.

use rustc_hash::FxHashMap;

use super::floor::lowest_per_cell;
use crate::{PlanVector, Point, Vector, plan_cell};

/// Cells this wide, in metres, nearly all see the ground, even in a forest.
const COARSE_CELL: f32 = 2.0;
/// One slope is taken for each square of the first of these sides, in metres, that gives a clear one.
const BLOCKS: [f32; 4] = [12.0, 48.0, 192.0, 3072.0];
/// A clear slope has this many pairs of cells along each axis, whose middle third agree this closely.
const MIN_PAIRS: usize = 10;
const MAX_DISAGREEMENT: f32 = 0.2;
/// Gentler slopes need no help, and are mostly noise.
const GENTLE: f32 = 0.1;

/// The rise per metre along x and y around each of `lows`.
pub(super) fn around_each(lows: &[Point]) -> Vec<PlanVector> {
    let (coarse, coarse_of_low) = lowest_per_cell(lows, COARSE_CELL);
    let cell_of = |low: &Point, size| plan_cell(low.coords.xy(), size);
    let by_cell: FxHashMap<[i32; 2], Point> = coarse.iter().map(|low| (cell_of(low, COARSE_CELL), *low)).collect();
    let steps_from = |low: &Point| {
        let [x, y] = cell_of(low, COARSE_CELL);
        let next = [[x.wrapping_add(1), y], [x, y.wrapping_add(1)]];
        [0, 1].map(|axis| Some(by_cell.get(&next[axis])? - low).filter(|step| step[axis] > 0.5 * COARSE_CELL))
    };
    let steps: Vec<[Option<Vector>; 2]> = coarse.iter().map(steps_from).collect();
    let mut slopes = vec![None; coarse.len()];
    for size in BLOCKS {
        let mut blocks: FxHashMap<[i32; 2], Vec<usize>> = FxHashMap::default();
        coarse.iter().enumerate().for_each(|(cell, low)| blocks.entry(cell_of(low, size)).or_default().push(cell));
        blocks.retain(|_, cells| cells.iter().any(|&cell| slopes[cell].is_none()));
        for cells in blocks.values() {
            let slope = clear_slope(&[0, 1].map(|axis| cells.iter().filter_map(|&cell| steps[cell][axis]).collect()));
            cells.iter().for_each(|&cell| slopes[cell] = slopes[cell].or(slope));
        }
    }
    let notable = |cell: &u32| slopes[*cell as usize].filter(|slope| slope.norm() > GENTLE);
    coarse_of_low.iter().map(|cell| notable(cell).unwrap_or_default().cap_magnitude(1.0)).collect()
}

/// The slope that most steps along x and along y agree on. Medians ignore the edges of buildings.
fn clear_slope(steps: &[Vec<Vector>; 2]) -> Option<PlanVector> {
    if steps.iter().any(|steps| steps.len() < MIN_PAIRS) {
        return None;
    }
    let (mut slope, mut disagreement) = (PlanVector::zeros(), [0.0; 2]);
    // A step also runs a little along the other axis, so the two are solved in turns.
    for axis in [0, 1, 0, 1] {
        let rise = |step: &Vector| (step.z - slope[1 - axis] * step[1 - axis]) / step[axis];
        let mut rises: Vec<f32> = steps[axis].iter().map(rise).collect();
        rises.sort_unstable_by(f32::total_cmp);
        let count = rises.len();
        (slope[axis], disagreement[axis]) = (rises[count / 2], rises[2 * count / 3] - rises[count / 3]);
    }
    disagreement.iter().all(|&value| value < MAX_DISAGREEMENT).then_some(slope)
}
