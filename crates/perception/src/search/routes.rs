//! The cheapest way to every place on the map, and what can be seen from where.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::SQRT_2;

use scanlore_camera::{Image, Point};

use super::map::{CELL, Footing};
use super::{Map, Place, Robot};

/// The metres of driving that a view is worth.
pub const VIEW_COST: f32 = 0.5;
/// The gap that the robot keeps from obstacles, and from unseen space.
const BERTH: f32 = 0.08;
const UNSEEN_BERTH: f32 = 0.05;
/// Where there is room it keeps this much more.
const COMFORT: f32 = 0.12;
/// What a metre costs in addition for each metre of that comfort that it lacks.
const SQUEEZE: f32 = 6.0;
/// A metre through unseen space costs this many, as it needs looks and may be blocked.
const UNSEEN_COST: f32 = 1.2;
const NEIGHBOURS: [[isize; 2]; 8] = [[-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1]];

/// Routes from where the robot is. They may lead through unseen space, which is looked at before it is entered.
#[derive(Clone, Debug)]
pub(super) struct Routes {
    /// The distance to anything solid at any height, for rays to skip by.
    open: Image<f32>,
    /// The room to spare before obstacles, and before unseen space. The robot fits where they are not negative.
    spare: Image<f32>,
    seen: Image<f32>,
    costs: Image<f32>,
    /// The index in [`NEIGHBOURS`] of the step that arrives.
    arrivals: Image<u8>,
    start: [usize; 2],
}

impl Routes {
    pub(super) fn new(map: &Map, robot: &Robot, start: [usize; 2]) -> Self {
        let [width, height] = map.size();
        let obstacle = |at: [usize; 2]| {
            let column = &map.columns[at];
            match map.footing(at) {
                Footing::Blocked => Some(BERTH),
                _ if column.tried & !column.fresh != 0 => Some(UNSEEN_BERTH),
                _ => ([0, width - 1].contains(&at[0]) || [0, height - 1].contains(&at[1])).then_some(0.0),
            }
        };
        let is_unseen = |at| !robot.own_navigation && map.footing(at) == Footing::Unseen;
        let mut routes = Self {
            open: map.beyond_obstacles(0.0),
            spare: map.distances(|at| obstacle(at).map(|berth| -robot.radius - berth)),
            seen: map.distances(|at| is_unseen(at).then_some(-robot.radius - UNSEEN_BERTH)),
            costs: Image::filled(map.size(), f32::INFINITY),
            arrivals: Image::filled(map.size(), 0),
            start,
        };
        routes.spread();
        routes
    }

    /// Dijkstra's search. As bits, costs keep their order.
    fn spread(&mut self) {
        self.costs[self.start] = 0.0;
        let mut queue = BinaryHeap::from([Reverse((0, self.start.map(|at| at as u16)))]);
        while let Some(Reverse((cost, from))) = queue.pop() {
            let (cost, from) = (f32::from_bits(cost), from.map(usize::from));
            if cost > self.costs[from] {
                continue;
            }
            for (index, step) in NEIGHBOURS.into_iter().enumerate() {
                if self.costs.beside(from, step).is_none_or(|&known| known <= cost) {
                    continue;
                }
                let (to, length) = (moved(from, step), if index % 2 == 0 { CELL } else { SQRT_2 * CELL });
                let length = length * (1.0 + SQUEEZE * (COMFORT - self.spare[to]).max(0.0));
                let cost = match (may_step(&self.spare, from, to), may_step(&self.seen, from, to)) {
                    (false, _) => continue,
                    (true, true) if self.seen[to] >= 0.0 || self.seen[self.start] < 0.0 => cost + length,
                    _ => {
                        cost + UNSEEN_COST * length
                            + if self.seen[from] >= 0.0 || from == self.start { VIEW_COST } else { 0.0 }
                    }
                };
                if cost < self.costs[to] {
                    (self.costs[to], self.arrivals[to]) = (cost, index as u8);
                    queue.push(Reverse((cost.to_bits(), to.map(|at| at as u16))));
                }
            }
        }
    }

    /// Nothing if the robot cannot get there, or cannot stand there.
    pub(super) fn cost(&self, at: [usize; 2]) -> Option<f32> {
        Some(self.costs[at]).filter(|cost| cost.is_finite() && (self.spare[at] >= 0.0 || at == self.start))
    }

    /// The columns from the robot to one that has a [`Routes::cost`], and how many of the first are safe to drive through.
    pub(super) fn to(&self, goal: [usize; 2]) -> (Vec<[usize; 2]>, usize) {
        let back = |&at: &[usize; 2]| {
            (at != self.start).then(|| moved(at, NEIGHBOURS[usize::from(self.arrivals[at])].map(|step| -step)))
        };
        let mut route: Vec<_> = std::iter::successors(Some(goal), back).collect();
        route.reverse();
        let safe = 1 + route.windows(2).take_while(|pair| may_step(&self.seen, pair[0], pair[1])).count();
        (route, safe)
    }

    /// How near to its route the robot needs space to be seen.
    pub(super) fn corridor(robot: &Robot) -> f32 {
        robot.radius + UNSEEN_BERTH
    }

    /// The corners of a safe route, pulled straight, without its first column.
    pub(super) fn straightened(&self, map: &Map, route: &[[usize; 2]]) -> Vec<Place> {
        let is_open = |from: [usize; 2], to: [usize; 2]| {
            let (start, end) = (map.place(from), map.place(to));
            let steps = (2.0 * (end - start).norm() / CELL) as usize + 1;
            let keeps = |room: &Image<f32>, enough: f32, at| room[at] >= room[from].min(room[to]).min(enough);
            let fits = |at| keeps(&self.spare, COMFORT, at) && keeps(&self.seen, 0.0, at);
            (1..steps).all(|step| map.column(&start.lerp(&end, step as f32 / steps as f32)).is_some_and(fits))
        };
        let (mut corners, mut from) = (Vec::new(), 0);
        while from + 1 < route.len() {
            from = (from + 2..route.len()).rev().find(|&to| is_open(route[from], route[to])).unwrap_or(from + 1);
            corners.push(map.place(route[from]));
        }
        corners
    }

    /// Whether nothing that was seen lies between an eye and a point, beyond `skip` metres from the point.
    pub(super) fn is_visible(&self, map: &Map, eye: &Point, point: &Point, skip: f32) -> bool {
        let (way, length) = ((eye - point).normalize(), (eye - point).norm());
        let mut travelled = skip;
        while travelled < length {
            let at = point + way * travelled;
            let Some(column) = map.column(&at.xy()) else { return true };
            if map.columns[column].solid >> ((at.z / CELL + 0.5) as u32).min(63) & 1 != 0 {
                return false;
            }
            travelled += (0.9 * self.open[column] - CELL).max(0.7 * CELL);
        }
        true
    }
}

/// A robot that finds itself too near to something may move away from it.
#[inline]
fn may_step(room: &Image<f32>, from: [usize; 2], to: [usize; 2]) -> bool {
    room[to] >= 0.0 || room[to] > room[from]
}

#[inline]
fn moved(at: [usize; 2], step: [isize; 2]) -> [usize; 2] {
    [at[0].wrapping_add_signed(step[0]), at[1].wrapping_add_signed(step[1])]
}
