//! The lowest point of each cell of a grid, joined into a mesh.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;

use super::trend;
use crate::{Groups, PlanVector, Point, plan_cell};

/// The side of a cell in metres: narrower than a ditch, wider than a tyre.
const CELL_SIZE: f32 = 0.5;

pub(super) struct Floor {
    pub(super) lows: Vec<Point>,
    pub(super) cell_of_point: Vec<u32>,
    /// The general slope of the land around each cell.
    pub(super) trends: Vec<PlanVector>,
    /// Delaunay's edges, which also span the gaps between a scan's far rings.
    steps: Groups<Step>,
}

/// The way from one cell to a neighbour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    to: u32,
    /// Seen from above.
    pub(super) length: f32,
    /// The rise that the trend predicts.
    pub(super) expected_rise: f32,
}

impl Step {
    pub(super) fn to(&self) -> usize {
        self.to as usize
    }
}

impl Floor {
    pub(super) fn new(points: &[Point]) -> Self {
        let (lows, cell_of_point) = lowest_per_cell(points, CELL_SIZE);
        let trends = trend::around_each(&lows);
        let plan: Vec<_> = lows.iter().map(|low| delaunator::Point { x: low.x.into(), y: low.y.into() }).collect();
        let mesh = delaunator::triangulate(&plan);
        let step = |from: usize, to: usize| {
            let offset = (lows[to] - lows[from]).xy();
            let expected_rise = 0.5 * (trends[from] + trends[to]).dot(&offset);
            (from, Step { to: to as u32, length: offset.norm(), expected_rise })
        };
        let ends = |edge: usize| (mesh.triangles[edge], mesh.triangles[delaunator::next_halfedge(edge)]);
        let edges = 0..mesh.triangles.len();
        let rim = edges.clone().filter(|&edge| mesh.halfedges[edge] == delaunator::EMPTY);
        let pairs = edges.map(ends).chain(rim.map(ends).map(|(from, to)| (to, from)));
        let steps = Groups::new(lows.len(), pairs.map(|(from, to)| step(from, to)));
        Self { lows, cell_of_point, trends, steps }
    }

    pub(super) fn cells(&self) -> std::ops::Range<usize> {
        0..self.lows.len()
    }

    pub(super) fn steps(&self, cell: usize) -> &[Step] {
        self.steps.of(cell)
    }

    /// Lowers each value to the least that another cell's reaches it with, paying `toll` on every
    /// step. Gives the cell that each value came from. A toll must not be negative.
    pub(super) fn spread(&self, values: &mut [f32], toll: impl Fn(&Step) -> f32) -> Vec<u32> {
        let mut sources: Vec<u32> = (0..values.len() as u32).collect();
        let lowers = |&cell: &usize| self.steps(cell).iter().any(|step| values[cell] + toll(step) < values[step.to()]);
        let mut queue: BinaryHeap<_> =
            self.cells().filter(lowers).map(|cell| Reverse((rank(values[cell]), cell as u32))).collect();
        while let Some(Reverse((queued, cell))) = queue.pop() {
            let cell = cell as usize;
            if queued != rank(values[cell]) {
                continue;
            }
            for step in self.steps(cell) {
                let offer = values[cell] + toll(step);
                if offer < values[step.to()] {
                    (values[step.to()], sources[step.to()]) = (offer, sources[cell]);
                    queue.push(Reverse((rank(offer), step.to)));
                }
            }
        }
        sources
    }
}

/// The lowest point of each occupied square, and each point's square.
pub(super) fn lowest_per_cell(points: &[Point], size: f32) -> (Vec<Point>, Vec<u32>) {
    let (mut numbers, mut lows) = (FxHashMap::default(), Vec::<Point>::new());
    let place = |point: &Point| {
        let cell = *numbers.entry(plan_cell(point.coords.xy(), size)).or_insert_with(|| {
            lows.push(*point);
            lows.len() as u32 - 1
        });
        if point.z < lows[cell as usize].z {
            lows[cell as usize] = *point;
        }
        cell
    };
    let cell_of_point = points.iter().map(place).collect();
    (lows, cell_of_point)
}

/// An integer that sorts as the float does.
fn rank(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}
