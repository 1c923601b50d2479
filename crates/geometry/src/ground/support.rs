//! Choosing the cells whose lowest point lies on the ground.

use nalgebra::Matrix2;
use rayon::prelude::*;

use super::floor::{Floor, Step};
use crate::{PlanVector, Point};

/// The rise per metre, beyond the trend, that the ground is trusted with at first.
const SLOPE: f32 = 0.2;
/// The roughness of the ground from cell to cell, in metres.
const TOLERANCE: f32 = 0.08;
/// Fewer level cells than this are no evidence of ground: reflections below a road make such patches.
const MIN_PATCH: usize = 12;
/// How far a supporting cell may lie above and below the plane of those around it, in metres.
const MAX_BUMP: f32 = 0.1;
const MAX_DIP: f32 = 0.3;
/// The ground grows across gaps up to this wide, in metres.
const REACH: f32 = 3.0;

pub(super) struct Support {
    /// The cell's lowest point is on the ground.
    pub(super) bears: Vec<bool>,
    /// The cell is part of a sizeable level patch, so it is no stray.
    pub(super) is_firm: Vec<bool>,
}

pub(super) fn find(floor: &Floor, points: &[Point]) -> Support {
    let is_open = open_cells(floor, points);
    let is_firm = firm_cells(floor);
    // No ground lies above a cone that rises from a firm cell (Vosselman's slope filter).
    let mut ceiling: Vec<f32> =
        floor.lows.iter().zip(&is_firm).map(|(low, &is_firm)| if is_firm { low.z } else { f32::INFINITY }).collect();
    floor.spread(&mut ceiling, |step| SLOPE * step.length + step.expected_rise.max(0.0));
    let is_low = |cell: usize| {
        let depth = ceiling[cell] - floor.lows[cell].z;
        is_open[cell] && depth >= -TOLERANCE && (is_firm[cell] || depth < MAX_DIP)
    };
    let mut bears: Vec<bool> = floor.cells().map(is_low).collect();
    for _ in 0..2 {
        bears = floor.cells().into_par_iter().map(|cell| bears[cell] && fits(floor, &bears, cell)).collect();
    }
    grow(floor, &is_open, &mut bears);
    Support { bears, is_firm }
}

/// The cells in which nothing rises steeply from the lowest point, as a wall or a wheel does.
fn open_cells(floor: &Floor, points: &[Point]) -> Vec<bool> {
    let mut is_open = vec![true; floor.lows.len()];
    for (point, &cell) in points.iter().zip(&floor.cell_of_point) {
        let offset = point - floor.lows[cell as usize];
        let rise = offset.z - floor.trends[cell as usize].dot(&offset.xy());
        is_open[cell as usize] &= !(0.15 + 0.4 * offset.xy().norm()..1.2).contains(&rise);
    }
    is_open
}

fn firm_cells(floor: &Floor) -> Vec<bool> {
    let is_level = |cell: usize, step: &Step| {
        let rise = floor.lows[step.to()].z - floor.lows[cell].z;
        rise.abs().min((rise - step.expected_rise).abs()) < TOLERANCE + SLOPE * step.length.min(2.0)
    };
    let (mut is_seen, mut is_firm) = (vec![false; floor.lows.len()], vec![false; floor.lows.len()]);
    let mut patch = Vec::new();
    for start in floor.cells() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        patch.clear();
        patch.push(start);
        let mut done = 0;
        while let Some(&cell) = patch.get(done) {
            done += 1;
            for step in floor.steps(cell) {
                if !is_seen[step.to()] && is_level(cell, step) {
                    is_seen[step.to()] = true;
                    patch.push(step.to());
                }
            }
        }
        patch.iter().for_each(|&cell| is_firm[cell] = patch.len() >= MIN_PATCH);
    }
    is_firm
}

/// Takes in the banks and ditch sides that the cone cut off, as long as they continue the ground smoothly.
fn grow(floor: &Floor, is_open: &[bool], bears: &mut [bool]) {
    let mut front: Vec<usize> = floor.cells().collect();
    while !front.is_empty() {
        let borders_ground = |cell| floor.steps(cell).iter().any(|step| bears[step.to()] && step.length < REACH);
        front.retain(|&cell| !bears[cell] && is_open[cell] && borders_ground(cell) && fits(floor, bears, cell));
        front.iter().for_each(|&cell| bears[cell] = true);
        front = front.iter().flat_map(|&cell| floor.steps(cell)).map(Step::to).filter(|&cell| !bears[cell]).collect();
        front.sort_unstable();
        front.dedup();
    }
}

/// Whether a cell lies on the plane through the supporting cells within two steps of it.
fn fits(floor: &Floor, bears: &[bool], cell: usize) -> bool {
    // The hub of a fan, such as a stray beside a long wall, must not make this quadratic.
    let next = |from: usize| floor.steps(from).iter().take(16).map(Step::to);
    let (mut count, mut total, mut rise) = (0, 0.0, 0.0);
    let (mut place, mut place_rise, mut products) = (PlanVector::zeros(), PlanVector::zeros(), Matrix2::zeros());
    for other in next(cell).flat_map(next).filter(|&other| bears[other] && other != cell) {
        let offset = floor.lows[other] - floor.lows[cell];
        let (xy, z) = (offset.xy(), offset.z - floor.trends[cell].dot(&offset.xy()));
        let weight = 1.0 / (0.25 + xy.norm_squared());
        count += 1;
        total += weight;
        rise += z * weight;
        place += xy * weight;
        place_rise += xy * (z * weight);
        products += xy * (xy * weight).transpose();
    }
    let (place, rise) = (place / total, rise / total);
    // Cells along one ring of a scan say nothing about the slope across it.
    let covariance = products / total - place * place.transpose() + Matrix2::identity() * 0.02;
    let Some(inverse) = covariance.try_inverse().filter(|_| count >= 4) else { return false };
    let slope = inverse * (place_rise / total - place * rise);
    slope.norm() < 1.0 && (-MAX_DIP..MAX_BUMP).contains(&(slope.dot(&place) - rise))
}
