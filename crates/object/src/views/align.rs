//! The poses of views relative to each other, from shape and pattern.
//!
//! Each pose is `camera_from_first`. A view is aligned by moving the samples of others onto it.

use std::f32::consts::TAU;

use nalgebra::UnitQuaternion;
use rayon::prelude::*;
use scanlore_camera::{Point, Pose, Vector, sphere_directions};

use super::piece::{Piece, Sample};
use crate::Error;
use crate::check::Normal;

/// The starts: rolls about the line of sight, and directions of it, of which those within the cosine are used.
const ROLLS: usize = 24;
const DIRECTIONS: usize = 260;
const WIDEST_TURN: f32 = 0.35;
/// How far an object's middle is behind what a view shows, as a share of its size.
const BEHIND: f32 = 0.15;
/// A more oblique surface, by its cosine, is not compared.
const GRAZING: f32 = 0.25;
/// The least score of a view that fits another, and that of a good fit. A plain one that fits wholly scores 1.
const LEAST_SCORE: f32 = 0.25;
const GOOD_SCORE: f32 = 0.45;
/// The most views that one is tried against.
const PARTNERS: usize = 6;
/// What a radian takes from the score. Of poses that fit alike, the one that goes on as the last turn did is right.
const TURN_COST: f32 = 0.15;
/// The sweeps in which each view is fitted to all others, which spreads the error of a loop.
const SWEEPS: usize = 4;
/// The metres, in sizes of the object, that weigh as much as a unit of pattern.
const PATTERN_WEIGHT: f32 = 0.03;

/// A round of refinement: its samples, its pattern, and the reach of each step in sizes of the object.
struct Round(usize, usize, &'static [f32]);

const GLANCE: Round = Round(48, 0, &[0.2, 0.1, 0.06]);
const LOOK: Round = Round(192, 0, &[0.08, 0.05, 0.03, 0.03, 0.02]);
const FINISH: Round = Round(usize::MAX, 1, &[0.02, 0.01, 0.01, 0.0]);

/// Poses from nothing. Each view is tried against those that have one, the nearest in order first, and a poor fit is
/// taken only when no good one is left.
pub(super) fn find(pieces: &[&Piece]) -> Vec<Option<Pose>> {
    let count = pieces.len();
    let (mut poses, mut tried) = (vec![None; count], vec![Vec::new(); count]);
    poses[0] = Some(Pose::identity());
    let mut fits: Vec<(f32, usize, Pose)> = Vec::new();
    loop {
        let pairs = (0..count).flat_map(|new| (0..count).map(move |old| (new, old)));
        let open =
            pairs.filter(|&(new, old)| poses[new].is_none() && poses[old].is_some() && !tried[new].contains(&old));
        let gap = |&(new, old): &(usize, usize)| new.abs_diff(old).min(count + 1 - new.abs_diff(old));
        let next = open.filter(|(new, _)| tried[*new].len() < PARTNERS).min_by_key(gap);
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));
        match (fits.pop_if(|fit| fit.0 >= GOOD_SCORE || next.is_none()), next) {
            // The other views may contradict a pose that fits one.
            (Some((_, new, pose)), _)
                if poses[new].is_none() && score(pieces[new], &others(pieces, &poses, new), &pose, 0) > 0.0 =>
            {
                poses[new] = Some(pose)
            }
            (Some(_), _) => {}
            (None, Some((new, old))) => {
                tried[new].push(old);
                let (own, before) =
                    (poses[old].unwrap_or_default(), poses.get((2 * old).wrapping_sub(new)).copied().flatten());
                let expected = before.map_or(Pose::identity(), |before| own * before.inverse());
                fits.extend(
                    overlaps(pieces[new], pieces[old], &expected)
                        .into_iter()
                        .map(|(score, pose)| (score, new, pose * own)),
                );
            }
            (None, None) => break,
        }
    }
    relax(pieces, &mut poses);
    poses
}

/// Given poses, made exact. Fails if a view contradicts the others.
pub(super) fn confirm(pieces: &[&Piece], given: Vec<Pose>) -> Result<Vec<Option<Pose>>, Error> {
    let mut poses: Vec<Option<Pose>> = given.into_iter().map(Some).collect();
    relax(pieces, &mut poses);
    let contradicts = |index: &usize| {
        let others = others(pieces, &poses, *index);
        let is_astray = |pose: Pose| {
            others
                .iter()
                .any(|sample| (pose * sample.point - pieces[*index].centroid).norm() > 20.0 * pieces[*index].size)
        };
        poses[*index].is_some_and(|pose| is_astray(pose) || score(pieces[*index], &others, &pose, 0) < -0.15)
    };
    match (0..pieces.len()).filter(contradicts).count() {
        0 => Ok(poses),
        count => Err(Error::Views(format!(
            "{count} of {} views do not fit the others at the camera's poses; if the object was moved, give --no-odometry",
            pieces.len()
        ))),
    }
}

/// The few `piece_from_reference` at which two views fit, with their scores.
fn overlaps(piece: &Piece, reference: &Piece, expected: &Pose) -> Vec<(f32, Pose)> {
    let middle = |piece: &Piece| piece.centroid + piece.centroid.coords.normalize() * BEHIND * piece.size;
    let start = |(direction, roll): (Vector, usize)| {
        let tilt = UnitQuaternion::rotation_between(&direction, &Vector::z())?;
        let [from, to] =
            [reference, piece].map(|piece| UnitQuaternion::face_towards(&piece.centroid.coords, &Vector::y()));
        let rotation = to * UnitQuaternion::new(Vector::z() * TAU * roll as f32 / ROLLS as f32) * tilt * from.inverse();
        Some(Pose::from_parts((middle(piece) - rotation * middle(reference)).into(), rotation))
    };
    let directions = sphere_directions(DIRECTIONS).filter(|direction| direction.z > WIDEST_TURN);
    let starts = directions.flat_map(|to| (0..ROLLS).filter_map(move |roll| start((to, roll))));
    let mut found: Vec<(f32, Pose)> = starts.chain([*expected]).map(|pose| (0.0, pose)).collect();
    for (round, kept) in [(GLANCE, 300), (LOOK, 24), (FINISH, 3)] {
        let samples = &reference.samples[..round.0.min(reference.samples.len())];
        let better = |(_, pose): (f32, Pose)| {
            let pose = refine(piece, samples, pose, &round);
            let back = score(reference, &piece.samples[..round.0.min(piece.samples.len())], &pose.inverse(), round.1);
            (
                (score(piece, samples, &pose, round.1) + back) / 2.0
                    - TURN_COST * pose.rotation.angle_to(&expected.rotation),
                pose,
            )
        };
        let mut scored: Vec<(f32, Pose)> = found.into_par_iter().map(better).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.retain(|(score, pose)| round.1 == 0 || (*score > LEAST_SCORE && prints_match(piece, samples, pose)));
        found = Vec::new();
        for (score, pose) in scored {
            let is_same = |(_, other): &(f32, Pose)| {
                other.rotation.angle_to(&pose.rotation) < 0.05
                    && (other * middle(reference) - pose * middle(reference)).norm() < 0.02 * piece.size
            };
            found.extend((found.len() < kept && !found.iter().any(is_same)).then_some((score, pose)));
        }
    }
    found
}

/// A can fits itself at any turn, so its print must match too. Shading varies, and says nothing here.
fn prints_match(piece: &Piece, samples: &[Sample], pose: &Pose) -> bool {
    let pair = |(point, _, sample): (Point, Vector, &Sample)| {
        let spot = piece.spots[piece.pixel(&point)?];
        let [a, b] = [sample.pattern[1], spot.pattern[1]];
        (spot.inside > 0.5).then(|| Vector::new(2.0 * a.dot(&b), a.norm_squared() + b.norm_squared(), 1.0))
    };
    let sums: Vector = facing(samples, pose).filter_map(pair).sum();
    sums.x > 0.5 * sums.y - 0.03 * sums.z
}

fn relax(pieces: &[&Piece], poses: &mut [Option<Pose>]) {
    for index in (0..SWEEPS).flat_map(|_| 0..pieces.len()) {
        let (piece, others) = (pieces[index], others(pieces, poses, index));
        let better = |pose: Pose| {
            let refined = refine(piece, &others, pose, &FINISH);
            if score(piece, &others, &refined, 1) > score(piece, &others, &pose, 1).max(0.0) { refined } else { pose }
        };
        poses[index] = poses[index].map(better);
    }
    let first = poses[0].unwrap_or_default().inverse();
    poses.iter_mut().flatten().for_each(|pose| *pose *= first);
}

/// The samples of all placed views but one, in the first's frame.
fn others(pieces: &[&Piece], poses: &[Option<Pose>], but: usize) -> Vec<Sample> {
    let each = 6000 / pieces.len();
    let placed = (0..pieces.len())
        .filter(|&index| index != but)
        .filter_map(|index| Some((pieces[index], poses[index]?.inverse())));
    let moved = |(piece, pose): (&Piece, Pose)| {
        let sample = |sample: &Sample| Sample { point: pose * sample.point, normal: pose * sample.normal, ..*sample };
        piece.samples.iter().take(each).map(sample).collect::<Vec<_>>()
    };
    placed.flat_map(moved).collect()
}

/// The samples that face the camera, in its frame.
fn facing<'a>(samples: &'a [Sample], pose: &Pose) -> impl Iterator<Item = (Point, Vector, &'a Sample)> {
    let (rotation, shift) = (pose.rotation.to_rotation_matrix(), pose.translation.vector);
    let placed = samples.iter().map(move |sample| (rotation * sample.point + shift, rotation * sample.normal, sample));
    placed.filter(|(point, normal, _)| normal.dot(&point.coords) < -GRAZING * point.z)
}

/// Gauss-Newton on the distance to the surface, and on the pattern.
fn refine(piece: &Piece, samples: &[Sample], start: Pose, &Round(_, scale, reaches): &Round) -> Pose {
    reaches.iter().fold(start, |pose, reach| {
        let (limit, mut equations) = (2.0 * piece.tolerance() + reach * piece.size, Normal::default());
        for (point, own, sample) in facing(samples, &pose) {
            let Some(at) = piece.pixel(&point) else { continue };
            let Some((height, normal)) =
                piece.height(at, &point).filter(|(height, normal)| height.abs() < limit && normal.dot(&own) > 0.5)
            else {
                continue;
            };
            let (arm, weight) = (point - piece.centroid, (1.0 - (height / limit).powi(2)).powi(2));
            equations.add(&(normal + own).normalize(), &arm, -height, weight);
            let near = [[1, 0], [-1, 0], [0, 1], [0, -1]]
                .map(|to| piece.spots.beside(at, to).filter(|spot| spot.inside > 0.0));
            let [Some(right), Some(left), Some(below), Some(above)] = near else { continue };
            let (across, down) = (
                (right.pattern[scale] - left.pattern[scale]) / 2.0,
                (below.pattern[scale] - above.pattern[scale]) / 2.0,
            );
            let offset = piece.camera.project(&point) - scanlore_camera::Pixel::new(at[0] as f32, at[1] as f32);
            let gaps = sample.pattern[scale] - piece.spots[at].pattern[scale] - across * offset.x - down * offset.y;
            let weight = weight * (PATTERN_WEIGHT * piece.size).powi(2) / (1.0 + gaps.norm_squared() / 0.1);
            for channel in 0..3 {
                let (x, y) = (
                    across[channel] / piece.camera.footprint(point.z),
                    down[channel] / piece.camera.footprint(point.z),
                );
                equations.add(&Vector::new(x, y, -(x * point.x + y * point.y) / point.z), &arm, gaps[channel], weight);
            }
        }
        let pivot = pose.inverse_transform_point(&piece.centroid);
        equations.step(&pose, &pivot, piece.size, 0.004 * samples.len() as f32)
    })
}

/// The mean, over all samples, of 1 on the surface, more or less by the pattern, and -3 where the view sees through.
fn score(piece: &Piece, samples: &[Sample], pose: &Pose, scale: usize) -> f32 {
    let tolerance = piece.tolerance() * if scale == 0 { 2.0 } else { 1.5 };
    let judge = |(point, own, sample): (Point, Vector, &Sample)| {
        let Some(at) = piece.pixel(&point) else { return -1.0 };
        let spot = &piece.spots[at];
        match piece.height(at, &point) {
            Some((height, normal)) if height.abs() < tolerance => {
                let (a, b) = (sample.pattern[scale], spot.pattern[scale]);
                let pattern = (2.0 * a.dot(&b) - (a - b).norm_squared()) / (a.norm_squared() + b.norm_squared() + 0.06);
                (1.0 - (height / tolerance).powi(2)) * own.dot(&normal).max(0.0).powi(4)
                    + 1.5 * pattern.max(-1.0) * spot.inside
            }
            _ if spot.depth > point.z + 2.0 * tolerance => -3.0,
            Some((height, _)) if height.abs() < 3.0 * tolerance => -1.0,
            _ => 0.0,
        }
    };
    facing(samples, pose).map(judge).sum::<f32>() / samples.len().max(1) as f32
}
