//! Finding the rigid motions that map a surface onto itself.
//!
//! Such a motion keeps the centroid, so it takes two anchor points to two others that lie as far
//! from the centroid and from each other. Each such pair is tried, and refined if it nearly fits.

use nalgebra::{Matrix3, Unit, UnitQuaternion};
use rayon::prelude::*;
use scanlore_camera::{Point, Pose, Vector};
use scanlore_perception::{Spin, Symmetry};

use crate::Surfel;
use crate::check::Normal;
use crate::surfel::Grid;

/// Motions that turn by less than this from each other, in radians, are one.
const SAME_TURN: f32 = 0.2;
const MOST: usize = 128;
/// The surfels that serve as anchors, and those that judge a look-alike.
const ANCHORS: usize = 1200;
const JUDGES: usize = 200;
/// How far a surfel may land from the surface, in diameters: for a symmetry, and for a look-alike.
const EXACT: f32 = 0.02;
const ALIKE: f32 = 0.03;
/// The share of surfels that must, for each.
const EXACT_SHARE: f32 = 0.99;
const ALIKE_SHARE: f32 = 0.75;
/// A tint may change by this much in a channel on the first share of the surface, as a scan's light does, and by more on the rest.
const FAINT: (u8, f32) = (40, 0.1);
const STRONG: u8 = 90;

struct Surface<'a> {
    surfels: &'a [Surfel],
    grid: Grid,
    centroid: Point,
    width: f32,
    diameter: f32,
}

/// The symmetries of shape and colour together, and the other motions that leave most of the shape in place.
pub(crate) fn find(surfels: &[Surfel], width: f32, diameter: f32) -> (Symmetry, Vec<Pose>) {
    let centroid =
        surfels[0].point + surfels.iter().map(|at| at.point - surfels[0].point).sum::<Vector>() / surfels.len() as f32;
    let grid = Grid::of(surfels, (1.5 * ALIKE * diameter).max(1.2 * width));
    let surface = Surface { surfels, grid, centroid, width, diameter };
    let motions = surface.motions();
    let exact: Vec<Pose> = motions.par_iter().copied().filter(|motion| surface.is_symmetry(motion)).collect();

    let centre = surface.fixed_point(&exact);
    let spins = |axis: &Unit<Vector>| {
        let turn = |angle| Pose::rotation_wrt_point(UnitQuaternion::from_axis_angle(axis, angle), centre);
        [0.37, 1.0, 2.3].into_iter().all(|angle| surface.is_symmetry(&turn(angle)))
    };
    // A wide turn gives its axis best.
    let wide = exact.iter().filter(|motion| (1.0..2.5).contains(&motion.rotation.angle()));
    let axes: Vec<Unit<Vector>> = wide.filter_map(|motion| motion.rotation.axis()).take(8).filter(spins).collect();
    let turns = exact.iter().map(|motion| motion.rotation);
    let (spin, turns) = match axes.first() {
        None => (Spin::None, closed(turns.collect())),
        Some(first) if axes.iter().any(|axis| axis.dot(first).abs() < 0.9) => (Spin::Any, Vec::new()),
        Some(first) => {
            let axis = axes.iter().map(|axis| **axis * axis.dot(first).signum()).sum::<Vector>().normalize();
            let axis = axis * axis[axis.iamax()].signum();
            (Spin::About(axis), turns.filter(|turn| (turn * axis).dot(&axis) < -0.9).take(1).collect())
        }
    };
    let symmetry = Symmetry { centre, turns, spin };
    let mut look_alikes: Vec<Pose> = Vec::new();
    for motion in motions {
        let differs =
            |other: &Pose| symmetry.nearest(&motion, other).rotation.angle_to(&other.rotation) > SAME_TURN / 2.0;
        if look_alikes.iter().chain([&Pose::identity()]).all(differs) {
            look_alikes.push(motion);
        }
    }
    (symmetry, look_alikes)
}

/// The turns as a group. One that is not among them when made twice changed little only because it is small.
fn closed(mut turns: Vec<UnitQuaternion<f32>>) -> Vec<UnitQuaternion<f32>> {
    loop {
        let all = [&turns[..], &[UnitQuaternion::identity()]].concat();
        turns.retain(|turn| all.iter().any(|other| other.angle_to(&(turn * turn)) < SAME_TURN.min(turn.angle() / 2.0)));
        if turns.len() + 1 == all.len() {
            break;
        }
    }
    // One that a scan's flaws just kept out follows from two others.
    for product in turns.iter().flat_map(|a| turns.iter().map(move |b| a * b)).collect::<Vec<_>>() {
        if turns.len() < MOST
            && product.angle() > SAME_TURN
            && turns.iter().all(|other| other.angle_to(&product) > SAME_TURN)
        {
            turns.push(product);
        }
    }
    turns
}

impl Surface<'_> {
    /// Distinct motions, other than rest, that leave most of the shape in place.
    fn motions(&self) -> Vec<Pose> {
        let arms: Vec<Vector> = self.surfels.iter().take(ANCHORS).map(|surfel| surfel.point - self.centroid).collect();
        let slack = ALIKE * self.diameter;
        // The anchors are not the very farthest points, which a handle or a spout would be.
        let mut by_length = arms.clone();
        by_length.sort_by(|a, b| a.norm().total_cmp(&b.norm()));
        let anchor_pairs = [0.6, 0.8].map(|rank| {
            let (first, inner) = (by_length[(rank * arms.len() as f32) as usize], &by_length[..arms.len() * 4 / 5]);
            let second = inner.iter().max_by(|a, b| a.cross(&first).norm().total_cmp(&b.cross(&first).norm()));
            (first, *second.unwrap_or(&first))
        });
        let mut tried: Vec<UnitQuaternion<f32>> = vec![UnitQuaternion::identity()];
        let is_near =
            |a: &UnitQuaternion<f32>, b: &UnitQuaternion<f32>, angle: f32| a.dot(b).abs() > (angle / 2.0).cos();
        for (first, second) in anchor_pairs {
            let like =
                |arm: Vector| arms.iter().filter(move |other| (other.norm() - arm.norm()).abs() < slack).take(300);
            let seconds: Vec<&Vector> = like(second).collect();
            let anchored = UnitQuaternion::face_towards(&first, &second).inverse();
            let pairs = like(first).flat_map(|a| seconds.iter().map(move |b| (a, *b)));
            for (a, b) in pairs.filter(|(a, b)| ((*a - *b).norm() - (first - second).norm()).abs() < slack) {
                let turn = UnitQuaternion::face_towards(a, b) * anchored;
                let is_new =
                    tried.len() < 4 * MOST && tried.iter().all(|other| !is_near(other, &turn, SAME_TURN * 0.7));
                if is_new && turn.w.is_finite() && self.roughly_fits(&Pose::rotation_wrt_point(turn, self.centroid)) {
                    tried.push(turn);
                }
            }
        }
        let refine = |turn: &UnitQuaternion<f32>| {
            let motion = (0..6).fold(Pose::rotation_wrt_point(*turn, self.centroid), |motion, _| self.closer(&motion));
            let gaps = self.surfels.iter().take(JUDGES).map(|surfel| self.gap(&motion, surfel));
            let (near, exact) = gaps.fold((0.0, 0.0), |(near, exact), gap| {
                (near + f32::from(gap < ALIKE), exact + (1.0 - gap / ALIKE).max(0.0))
            });
            (near >= ALIKE_SHARE * JUDGES.min(self.surfels.len()) as f32).then_some((motion, exact))
        };
        let mut fits: Vec<(Pose, f32)> = tried[1..].par_iter().filter_map(refine).collect();
        fits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut motions = vec![Pose::identity()];
        for (motion, _) in fits {
            motions.extend(
                motions
                    .iter()
                    .all(|other| !is_near(&other.rotation, &motion.rotation, SAME_TURN * 0.7))
                    .then_some(motion),
            );
        }
        motions.into_iter().skip(1).take(MOST).collect()
    }

    fn roughly_fits(&self, motion: &Pose) -> bool {
        let mut misses = self.surfels.iter().take(32).filter(|surfel| self.partner(motion, surfel).is_none());
        misses.nth(7).is_none()
    }

    /// The surfel on which another lands.
    fn partner(&self, motion: &Pose, surfel: &Surfel) -> Option<&Surfel> {
        let (point, normal) = (motion * surfel.point, motion * surfel.normal);
        let facing = self.grid.near(&point).filter(|other| other.normal.dot(&normal) > 0.5);
        facing.min_by_key(|other| (other.point - point).norm_squared().to_bits())
    }

    /// How far from the surface a surfel lands, in diameters.
    fn gap(&self, motion: &Pose, surfel: &Surfel) -> f32 {
        let point = motion * surfel.point;
        let gap = |other: &Surfel| {
            (point - other.point).dot(&other.normal).abs().max((point - other.point).norm() - self.width)
        };
        // Normals swing round at edges, so only those that face away are left out.
        let facing = self.grid.near(&point).filter(|other| other.normal.dot(&(motion * surfel.normal)) > -0.2);
        facing.map(gap).fold(self.diameter, f32::min) / self.diameter
    }

    /// One step of point-to-plane alignment.
    fn closer(&self, motion: &Pose) -> Pose {
        let (mut equations, pivot) = (Normal::default(), motion * self.centroid);
        for surfel in self.surfels.iter().take(JUDGES) {
            if let Some(other) = self.partner(motion, surfel) {
                let (point, gap) = (motion * surfel.point, other.normal.dot(&(other.point - motion * surfel.point)));
                equations.add(
                    &other.normal,
                    &(point - pivot),
                    gap,
                    1.0 / (1.0 + (gap / (EXACT * self.diameter)).powi(2)),
                );
            }
        }
        equations.step(motion, &self.centroid, self.diameter, 0.3)
    }

    fn is_symmetry(&self, motion: &Pose) -> bool {
        let judges = &self.surfels[..self.surfels.len().min(ANCHORS)];
        let (mut wrong, mut faint) = (0.0, 0.0);
        judges.iter().all(|surfel| {
            let change =
                |other: &Surfel| surfel.tint.iter().zip(other.tint).map(|(own, other)| own.abs_diff(other)).max();
            let change = self.partner(motion, surfel).and_then(change).unwrap_or(0);
            wrong += f32::from(change > STRONG || self.gap(motion, surfel) > EXACT) / judges.len() as f32;
            faint += f32::from(change > FAINT.0) / judges.len() as f32;
            wrong <= 1.0 - EXACT_SHARE && faint <= FAINT.1
        })
    }

    /// The point that the motions move least, which is more exact than a centroid of samples.
    fn fixed_point(&self, motions: &[Pose]) -> Point {
        let (mut matrix, mut pull) = (Matrix3::identity() * 0.01, Vector::zeros());
        for motion in motions {
            let lever = Matrix3::identity() - motion.rotation.to_rotation_matrix().matrix();
            matrix += lever.transpose() * lever;
            pull += lever.transpose() * (motion * self.centroid - self.centroid);
        }
        self.centroid + matrix.try_inverse().unwrap_or_default() * pull
    }
}
