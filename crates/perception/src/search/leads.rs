//! Places where the object may have been seen, with their evidence from view to view.

use scanlore_camera::{Point, Pose};

use super::Eyesight;
use super::eyesight::SHARP;
use crate::Target;
use crate::engine::Sighting;

/// A sighting within this many diameters of a lead, plus the drift since, is of that lead.
const SAME_THING: f32 = 0.6;
/// Two views agree on the turn of a pose within this separation.
const SAME_TURN: f32 = 0.15;
/// Lines of sight that differ by less, in radians or as a share of the range, are one look.
const SAME_LOOK: f32 = 0.25;
/// The log odds from which one look is enough, two blurred ones that agree, and any number of looks.
pub(super) const DECISIVE: f32 = 6.0;
const CONFIRMED: f32 = 4.0;
const PERSISTENT: f32 = 8.0;
/// The least probability of the best pose among its rivals, once it has fitted best in one look, two, three, or more.
const CLEAR: [f32; 4] = [0.85, 0.6, 0.5, 0.35];
/// The sharpness from which details tell poses apart.
const NEAR: f32 = 1.5 * SHARP;
/// The largest spread of a pose that is good to a tenth of the diameter.
const PRECISE: f32 = 0.023;
const MAX_LEADS: usize = 16;
const MAX_POSES: usize = 4;

/// Something that may be the object.
#[derive(Clone, Debug, Default)]
pub struct Lead {
    /// The `start_from_object` that it may have, most probable first, each with its probability.
    pub poses: Vec<(Pose, f32)>,
    /// Its middle.
    pub centre: Point,
    /// The log odds that it is the object.
    pub log_odds: f32,
    /// Those of its last sighting alone.
    pub last_log_odds: f32,
    /// The [`Eyesight::sharpness`] of the sighting that gave the poses.
    pub sharpness: f32,
    /// Where it was looked at from, whether it was recognised or not.
    pub looks: Vec<Point>,
    /// Whether the last frame gave its poses.
    pub is_seen: bool,
    /// The verdict "not an object". Only a far better sighting opens it again.
    pub is_dismissed: bool,
    /// The pose that fitted best in each near look from a new place, and how many of those are its present one.
    winners: Vec<Pose>,
    wins: usize,
    /// Whether different looks have agreed on its pose.
    is_confirmed: bool,
    /// The standard deviation of its position in its last sighting, in diameters.
    spread: f32,
    /// The slip when it was last seen.
    seen_at: f32,
}

/// A frame, as the leads need it.
pub(super) struct Look<'a> {
    pub(super) target: &'a Target,
    pub(super) eyesight: &'a Eyesight,
    pub(super) start_from_camera: Pose,
    /// The [`Map::slip`](super::Map::slip) by now.
    pub(super) slip: f32,
    /// The share of the object that the frame shows at a `camera_from_object`.
    pub(super) exposure: &'a dyn Fn(&Pose) -> f32,
}

impl Lead {
    /// The probability that it is the object.
    pub fn probability(&self) -> f32 {
        1.0 / (1.0 + (-self.log_odds).exp())
    }

    /// Its most probable pose.
    pub fn start_from_object(&self) -> Pose {
        self.poses.first().map_or(Pose::identity(), |(pose, _)| *pose)
    }

    /// Whether one pose stands out, in one look or by several. A jug whose handle is hidden has none.
    pub fn is_clear(&self) -> bool {
        let needed = CLEAR[self.wins.clamp(1, CLEAR.len()) - 1];
        self.poses.first().is_some_and(|(_, probability)| *probability >= needed)
    }

    /// Whether it is in sight, is the object beyond doubt, and has one clear pose.
    pub fn is_sure(&self) -> bool {
        // From near, the object itself has far higher odds, and a look-alike gains some too.
        let confirmed = CONFIRMED + (DECISIVE - CONFIRMED) * (self.sharpness / NEAR - 1.0).clamp(0.0, 1.0);
        let is_confirmed = self.is_confirmed && self.log_odds >= confirmed && self.last_log_odds >= confirmed - 1.0;
        self.is_seen
            && self.is_clear()
            && (self.last_log_odds >= DECISIVE || self.log_odds >= PERSISTENT || is_confirmed)
    }

    /// Whether it was seen from near enough, and whole enough, for a precise pose.
    pub fn is_sharp(&self) -> bool {
        self.sharpness >= SHARP && self.spread <= PRECISE
    }

    /// From 0 for an eye that repeats a look to 1 for one that is well apart from all.
    pub fn novelty(&self, eye: &Point) -> f32 {
        let apart = |look: &Point| (look - eye).norm() / (look - self.centre).norm().min((eye - self.centre).norm());
        (self.looks.iter().map(apart).fold(f32::MAX, f32::min) / SAME_LOOK).min(1.0)
    }

    fn seen(&mut self, sighting: &Sighting, look: &Look) {
        let eye = look.start_from_camera * Point::origin();
        let centre = look.start_from_camera * sighting.poses[0].pose * look.target.centre;
        let (own, sharpness, novelty) =
            (sighting.odds.ln(), look.eyesight.sharpness((centre - eye).norm()), self.novelty(&eye));
        self.looks.push(eye);
        let is_worse = sharpness < 0.7 * self.sharpness.min(NEAR);
        if is_worse || (self.is_dismissed && own < DECISIVE && sharpness < 1.3 * self.sharpness) {
            return;
        }
        // Odometry drifts in position, but hardly in angle.
        let earlier: Vec<_> =
            self.poses.iter().map(|(pose, weight)| (Pose::from(centre - self.centre) * pose, *weight)).collect();
        let trust = novelty * (self.sharpness / sharpness).min(1.0);
        self.poses = fused(&earlier, trust, sighting, look);
        let agrees = earlier.iter().any(|(pose, _)| look.target.separation(pose, &self.poses[0].0) < SAME_TURN);
        self.is_confirmed = agrees && (self.is_confirmed || (novelty >= 0.9 && self.log_odds > 0.0));
        self.log_odds = own + if agrees { 0.5 * novelty * self.log_odds.max(0.0) } else { 0.0 };
        self.last_log_odds = own;
        if sharpness > NEAR && novelty >= 0.9 {
            self.winners.push(look.start_from_camera * sighting.poses[0].pose);
        }
        let is_best = |winner: &&Pose| {
            let moved = Pose::from(centre - *winner * look.target.centre) * *winner;
            look.target.separation(&moved, &self.poses[0].0) < 0.6 * SAME_TURN
        };
        self.wins = self.winners.iter().filter(is_best).count();
        (self.centre, self.sharpness, self.seen_at) = (centre, sharpness, look.slip);
        self.spread = sighting.poses[0].covariance.fixed_view::<3, 3>(0, 0).trace().sqrt() / look.target.diameter;
        (self.is_seen, self.is_dismissed) = (true, false);
    }

    /// It counts by how well it should have shown.
    fn missed(&mut self, look: &Look) {
        let exposure = (look.exposure)(&look.start_from_camera.inv_mul(&self.start_from_object()));
        let eye = look.start_from_camera * Point::origin();
        let range = (self.centre - eye).norm();
        let chance = exposure * look.eyesight.chance(range) * self.novelty(&eye).max(0.3);
        self.log_odds += 2.0 * (1.0 - chance).ln();
        let centre = look.start_from_camera.inverse_transform_point(&self.centre);
        if look.eyesight.camera.window_of(&centre, 0.01).area() > 0 {
            self.looks.push(eye);
        }
    }
}

/// A sighting's distinct poses, each weighed by what the earlier looks, trusted from 0 to 1, said of it.
fn fused(earlier: &[(Pose, f32)], trust: f32, sighting: &Sighting, look: &Look) -> Vec<(Pose, f32)> {
    let is_same = |a: &Pose, b: &Pose| look.target.separation(a, b) < SAME_TURN;
    let mut seen: Vec<_> =
        sighting.poses.iter().map(|rival| (look.start_from_camera * rival.pose, rival.weight)).collect();
    seen.sort_by(|a, b| b.1.total_cmp(&a.1));
    // A look finds only some of the poses that fit it, the fewer the more there are.
    let unlisted = earlier.first().map_or(1.0, |(_, best)| (0.5 * (1.0 - best)).max(0.05));
    let mut poses: Vec<(Pose, f32)> = Vec::new();
    for (pose, weight) in seen {
        if !poses.iter().any(|(better, _)| is_same(better, &pose)) {
            let before =
                earlier.iter().filter(|(old, _)| is_same(old, &pose)).fold(unlisted, |most, (_, old)| most.max(*old));
            poses.push((pose, weight * before.powf(trust)));
        }
    }
    let total: f32 = poses.iter().map(|(_, weight)| weight).sum();
    poses.sort_by(|a, b| b.1.total_cmp(&a.1));
    poses.into_iter().take(MAX_POSES).map(|(pose, weight)| (pose, weight / total)).collect()
}

/// Gives each sighting to a lead, and lowers those that should have been seen. The most probable is then first.
pub(super) fn update(leads: &mut Vec<Lead>, sightings: &[Sighting], look: &Look) {
    leads.iter_mut().for_each(|lead| lead.is_seen = false);
    let mut is_taken = vec![false; leads.len()];
    for sighting in sightings {
        let centre = look.start_from_camera * sighting.poses[0].pose * look.target.centre;
        let gap = |lead: &Lead| {
            (lead.centre - centre).norm() / (SAME_THING * look.target.diameter + 2.0 * (look.slip - lead.seen_at))
        };
        let near = (0..leads.len()).filter(|&index| !is_taken[index] && gap(&leads[index]) < 1.0);
        let index = near.min_by(|&a, &b| gap(&leads[a]).total_cmp(&gap(&leads[b]))).unwrap_or(leads.len());
        if index == leads.len() {
            leads.push(Lead::default());
            is_taken.push(false);
        }
        leads[index].seen(sighting, look);
        is_taken[index] = true;
    }
    for (lead, _) in leads.iter_mut().zip(is_taken).filter(|(_, is_taken)| !is_taken) {
        lead.missed(look);
    }
    leads.sort_by(|a, b| a.is_dismissed.cmp(&b.is_dismissed).then(b.log_odds.total_cmp(&a.log_odds)));
    let mut open = 0;
    leads.retain(|lead| {
        open += usize::from(!lead.is_dismissed);
        lead.is_dismissed || open <= MAX_LEADS
    });
}
