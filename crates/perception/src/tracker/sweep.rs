//! A search of the whole image, cut into jobs that each fit in a frame's budget.

use std::collections::VecDeque;

use scanlore_camera::Window;

use crate::Cue;
use crate::engine::Inquiry;

/// The ways to cut an image, as columns and rows.
const GRIDS: [[usize; 2]; 9] = [[1, 1], [2, 1], [2, 2], [3, 2], [3, 3], [4, 3], [4, 4], [6, 4], [8, 6]];

/// One cue on one window, for some objects.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) cue: usize,
    pub(crate) window: Window,
    pub(crate) objects: Vec<usize>,
    pub(crate) cost: f32,
}

/// The jobs that are left of the current sweep.
pub(crate) type Sweep = VecDeque<Job>;

/// The jobs of the chosen cues of these slots. A cue whose smallest job is over the budget is left out, unless it is the first.
pub(crate) fn plan(inquiry: &Inquiry, slots: &[usize], budget: f32) -> Vec<Job> {
    let mut all = Vec::new();
    for (cue, slots) in inquiry.plan(slots) {
        let objects: Vec<usize> = slots.iter().map(|&slot| inquiry.wanted[slot].object).collect();
        let jobs = cut(cue, &*inquiry.engine.evidence[cue].cue, &objects, inquiry.whole().size(), budget);
        let is_first = objects.iter().any(|object| all.iter().all(|job: &Job| !job.objects.contains(object)));
        if is_first || jobs.iter().all(|job| job.cost <= budget) {
            all.extend(jobs);
        }
    }
    all
}

/// The fewest jobs within `budget` that cover an image of `size`, or else the cheapest that do.
fn cut(index: usize, cue: &dyn Cue, objects: &[usize], size: [usize; 2], budget: f32) -> Vec<Job> {
    let whole = Window::whole(size);
    let dearest = |grid, batch| whole.tiles(grid).map(|tile| cue.cost(&tile, size).of(batch)).fold(0.0, f32::max);
    let ways = GRIDS.into_iter().flat_map(|grid| (1..=objects.len()).map(move |batch| (grid, batch)));
    let fitting = ways.filter(|&(grid, batch)| dearest(grid, batch) <= budget);
    let fewest = fitting.min_by_key(|(grid, batch)| grid[0] * grid[1] * objects.len().div_ceil(*batch));
    let (grid, batch) = fewest.unwrap_or((GRIDS[GRIDS.len() - 1], 1));
    let job = |(window, objects): (Window, &[usize])| Job {
        cue: index,
        cost: cue.cost(&window, size).of(objects.len()),
        window,
        objects: objects.to_vec(),
    };
    objects.chunks(batch).flat_map(|batch| whole.tiles(grid).map(move |tile| (tile, batch))).map(job).collect()
}
