//! Narrowing poses down in rounds: thousands get a glance, and a few a full rendering.

use rayon::prelude::*;
use scanlore_camera::{Point, Pose, Pyramid};
use scanlore_perception::{Covariance, Effort};

use super::Normal;
use super::placed::Placed;
use super::ranking::{Scored, best, best_by, favour_fuller, places};
use crate::Model;
use crate::sight::{Album, Density, Sight};

pub(super) const ALBUM: Density = Density { pixels: 64, surfels: 128, rims: 32 };
const FULL: Density = Density { pixels: 112, surfels: 512, rims: 128 };

/// Below these log odds a pose is not worth a rendering.
const HOPELESS: f32 = -9.0;
/// The most instances that a search makes room for.
const MAX_PLACES: usize = 60;

/// A round of refinement on the album's sights.
struct Round {
    /// The surfels and rims that it uses.
    samples: [usize; 2],
    /// The reach of each step, in diameters beyond the tolerance.
    reaches: &'static [f32],
    uses_outline: bool,
}

const GLANCE: Round = Round { samples: [40, 16], reaches: &[0.1, 0.05], uses_outline: false };
const LOOK: Round = Round { samples: [96, 32], reaches: &[0.12, 0.08, 0.05, 0.02], uses_outline: true };
const TURN: Round = Round { samples: [96, 32], reaches: &[0.03], uses_outline: true };

/// One object in one frame.
pub(super) struct Case<'a> {
    pub(super) model: &'a Model,
    pub(super) album: &'a Album,
    pub(super) view: &'a Pyramid,
}

impl<'a> Case<'a> {
    /// The few of many rough poses that deserve a rendering.
    pub(super) fn search(&self, poses: &[Pose], share: f32, instances: Option<usize>) -> Vec<Pose> {
        let (target, alikes) = (self.model.target(), &self.model.shape.look_alikes);
        let room = instances.map_or(12, |count| count.min(MAX_PLACES) + 3);
        let quota = |whole: usize| ((whole as f32 * share.sqrt() * (0.6 + 0.1 * room as f32)) as usize).max(2);
        let glance =
            |pose: &Pose| Some(self.refine(*pose, &GLANCE).lenient(1.7)).filter(|placed| placed.depth_score() > 0.2);
        let glanced: Vec<Scored> =
            poses.par_iter().with_min_len(8).filter_map(|pose| Some(glance(pose)?.score())).collect();
        let mut looked = self.look_at(&best(&glanced, quota(300), target, 0.08));

        // Depth cannot tell look-alikes apart, so the cue's choice among them was chance.
        let leaders = best_by(&looked, quota(600 / (alikes.len() + 20)), target, 0.4, |a, b| self.is_alike(a, b));
        let turned =
            leaders.par_iter().flat_map(|leader| alikes.par_iter().map(|alike| self.look(leader.pose * alike, &TURN)));
        looked.par_extend(turned);
        favour_fuller(&mut looked, target);
        let mut again = self.look_at(&best(&looked, quota(50), target, 0.05));
        again
            .par_iter_mut()
            .with_min_len(8)
            .for_each(|scored| scored.log_odds -= self.glimpse(scored.pose).lenient(1.3).sinking());
        favour_fuller(&mut again, target);
        again.retain(|scored| scored.log_odds > HOPELESS);

        // The best pose at each place comes first, so that one instance's rivals cannot crowd out another.
        let count = quota(8).max(instances.unwrap_or(0).min(MAX_PLACES));
        let mut finalists = Vec::new();
        for Scored { pose, .. } in
            [places(&again, count.div_ceil(2).max(count.saturating_sub(4)), target), best(&again, count, target, 0.1)]
                .concat()
        {
            if finalists.len() < count && !finalists.contains(&pose) {
                finalists.push(pose);
            }
        }
        finalists
    }

    /// The predictions are good already, and coarse steps may spoil them, so those must earn their place.
    pub(super) fn follow(&self, poses: &[Pose]) -> Vec<Pose> {
        let both = |&pose: &Pose| {
            let mut far = self.look(self.refine(pose, &LOOK).pose, &TURN);
            far.log_odds -= 0.5;
            [self.look(pose, &TURN), far]
        };
        let best = best(&poses.iter().flat_map(both).collect::<Vec<_>>(), 2, self.model.target(), 0.15);
        best.iter()
            .filter(|scored| scored.log_odds > (best[0].log_odds - 4.0).max(HOPELESS))
            .map(|scored| scored.pose)
            .collect()
    }

    /// Refines and judges a pose on renderings from its own viewpoint.
    pub(super) fn finish(&self, start: Pose, effort: Effort) -> (Scored, Covariance) {
        let (mut pose, mut sight, mut equations) = (start, self.render(&start), Normal::default());
        for (step, reach) in [0.03, 0.02, 0.01, 0.005, 0.0, 0.0].into_iter().enumerate() {
            if step == 3 && pose.rotation.angle_to(&start.rotation) > 0.03 {
                sight = self.render(&pose);
            }
            let placed = self.place(pose, &sight);
            equations = placed.equations(1.6 * placed.tolerance + reach * placed.diameter, true);
            placed.pull_to_texture(&mut equations, step < 3 && effort != Effort::Follow);
            pose = placed.improved(&equations);
        }
        let placed = self.place(pose, &sight);
        let mut scored = placed.score();
        scored.log_odds -= placed.sinking();
        (scored, placed.covariance(&equations))
    }

    fn look_at(&self, poses: &[Scored]) -> Vec<Scored> {
        poses.par_iter().with_min_len(8).map(|scored| self.look(scored.pose, &LOOK)).collect()
    }

    fn look(&self, pose: Pose, round: &Round) -> Scored {
        self.glimpse(self.refine(pose, round).pose).lenient(1.3).score()
    }

    fn refine(&self, pose: Pose, round: &Round) -> Placed<'a> {
        round.reaches.iter().fold(self.place_with(pose, round.samples), |placed, reach| {
            let equations = placed.equations(placed.tolerance + reach * placed.diameter, round.uses_outline);
            self.place_with(placed.improved(&equations), round.samples)
        })
    }

    fn is_alike(&self, a: &Pose, b: &Pose) -> bool {
        let is_same = |pose: Pose| self.model.target().separation(&pose, b) < 0.12;
        is_same(*a) || self.model.shape.look_alikes.iter().any(|alike| is_same(a * alike))
    }

    /// With all of the album's nearest sight.
    pub(super) fn glimpse(&self, pose: Pose) -> Placed<'a> {
        self.place_with(pose, [ALBUM.surfels, ALBUM.rims])
    }

    pub(super) fn render(&self, pose: &Pose) -> Sight {
        Sight::render(self.model, &pose.inverse_transform_point(&Point::origin()), FULL)
    }

    pub(super) fn place<'b>(&self, pose: Pose, sight: &'b Sight) -> Placed<'b>
    where
        'a: 'b,
    {
        Placed::new(self.model, self.view, pose, sight, [usize::MAX; 2])
    }

    fn place_with(&self, pose: Pose, samples: [usize; 2]) -> Placed<'a> {
        Placed::new(self.model, self.view, pose, self.album.at(&pose), samples)
    }
}
