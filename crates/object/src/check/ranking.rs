//! Choosing among one object's scored poses.

use scanlore_camera::{Point, Pose};
use scanlore_perception::Target;

use super::placed::Placed;

/// Poses whose centres are within this many diameters are at one place.
const SAME_PLACE: f32 = 0.2;
/// The log odds that a pose loses by explaining none of what a rival does, and the share that is lost in the noise.
const UNEXPLAINED: f32 = 30.0;
const NOISE: f32 = 0.025;

#[derive(Clone, Copy, Debug)]
pub(super) struct Scored {
    pub(super) pose: Pose,
    pub(super) log_odds: f32,
    /// The area of the depths that lie on the object, in m².
    explained: f32,
}

impl Placed<'_> {
    pub(super) fn score(&self) -> Scored {
        let agreement = self.agreement(None);
        Scored { pose: self.pose, log_odds: agreement.log_odds(), explained: agreement.surface.on * self.area }
    }
}

/// Lowers the poses that explain less than a good rival at their place does.
///
/// A mug with its handle turned out of sight contradicts nothing, but leaves the handle in the picture unexplained.
pub(super) fn favour_fuller(scored: &mut [Scored], target: &Target) {
    for leader in places(scored, 30, target) {
        let is_there = |other: &Scored| target.gap(&other.pose, &leader.pose) < SAME_PLACE;
        let rivals = scored.iter().filter(|other| is_there(other) && other.log_odds > leader.log_odds - 2.0);
        let fullest = rivals.map(|rival| rival.explained).fold(f32::MIN_POSITIVE, f32::max);
        for other in scored.iter_mut().filter(|other| is_there(other)) {
            other.log_odds -= UNEXPLAINED * (1.0 - other.explained / fullest - NOISE).clamp(0.0, 0.1);
        }
    }
}

/// The best pose at each of the best places.
pub(super) fn places(scored: &[Scored], count: usize, target: &Target) -> Vec<Scored> {
    best_by(scored, count, target, SAME_PLACE, |_, _| true)
}

/// The best poses that lie at least `separation` diameters from any better one.
pub(super) fn best(scored: &[Scored], count: usize, target: &Target, separation: f32) -> Vec<Scored> {
    best_by(scored, count, target, separation, |a, b| target.separation(a, b) < separation)
}

/// The best poses, without those that are the same as a better one whose centre is within `reach` diameters.
pub(super) fn best_by(
    scored: &[Scored],
    count: usize,
    target: &Target,
    reach: f32,
    is_same: impl Fn(&Pose, &Pose) -> bool,
) -> Vec<Scored> {
    let (mut ranked, mut centres, mut best) = (Vec::from_iter(scored), Vec::<Point>::new(), Vec::<Scored>::new());
    ranked.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    for next in ranked {
        let centre = next.pose * target.centre;
        let is_near = |other: &Point| (other - centre).norm_squared() < (reach * target.diameter).powi(2);
        if best.len() < count
            && !centres.iter().zip(&best).any(|(at, other)| is_near(at) && is_same(&next.pose, &other.pose))
        {
            centres.push(centre);
            best.push(*next);
        }
    }
    best
}
