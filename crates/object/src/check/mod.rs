//! Refining poses and judging them, in rounds: thousands get a glance, and a few a full rendering.

pub(crate) mod agreement;
mod claims;
pub(crate) mod colours;
mod equations;
mod moments;
pub(crate) mod outline;
mod placed;
mod refine;

use std::sync::Arc;

use rayon::prelude::*;
use scanlore_camera::{Point, Pose, Pyramid};
use scanlore_perception::{Candidate, Effort, Interpretation, Verifier};

use crate::sight::{Album, Density, Sight};
use crate::{Agreement, Model, SurfaceAgreement};
use claims::Claims;
pub(crate) use equations::Normal;
use placed::Placed;

const ALBUM: Density = Density { pixels: 64, surfels: 128, rims: 32 };
const FULL: Density = Density { pixels: 112, surfels: 512, rims: 128 };

/// Below these log odds a pose is not worth a rendering.
const HOPELESS: f32 = -9.0;
/// Objects that touch share this much of their pixels, within the tolerance. One that needs much more is not there.
const SEAM: f32 = 0.1;
const MOST_STOLEN: f32 = 0.2;
/// A cue's evidence backs the poses within this separation of its own.
const BACKING: f32 = 0.2;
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

/// Checks poses by rendering them against a frame.
pub struct Checker {
    models: Arc<[Model]>,
    albums: Vec<Album>,
}

/// One object in one frame.
struct Case<'a> {
    model: &'a Model,
    album: &'a Album,
    view: &'a Pyramid,
}

type Scored = (Pose, f32);

impl Checker {
    /// Renders each model from all around.
    pub fn new(models: Arc<[Model]>) -> Self {
        Self { albums: models.iter().map(|model| Album::new(model, ALBUM)).collect(), models }
    }

    /// The evidence for a pose as it stands.
    pub fn agreement(&self, view: &Pyramid, object: usize, camera_from_object: &Pose) -> Agreement {
        let case = self.case(view, object);
        let sight = case.render(camera_from_object);
        case.place(*camera_from_object, &sight).agreement(None)
    }

    fn case<'a>(&'a self, view: &'a Pyramid, object: usize) -> Case<'a> {
        Case { model: &self.models[object], album: &self.albums[object], view }
    }
}

impl Verifier for Checker {
    fn check(&self, view: &Pyramid, object: usize, guesses: &[Interpretation], effort: Effort) -> Vec<Interpretation> {
        let case = self.case(view, object);
        let poses: Vec<Pose> = guesses.iter().map(|guess| guess.pose).collect();
        let finalists = match effort {
            Effort::Follow => case.follow(&poses),
            Effort::Search { share, instances } => case.search(&poses, share, instances),
        };
        let mut checked: Vec<_> = finalists.par_iter().with_max_len(1).map(|pose| case.finish(*pose, effort)).collect();
        for found in &mut checked {
            let backers = guesses.iter().filter(|guess| guess.weight > 1.0);
            let near = backers.filter(|guess| case.model.target().separation(&guess.pose, &found.pose) < BACKING);
            found.weight *= near.map(|guess| guess.weight).fold(1.0, f32::max);
        }
        checked.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        checked
    }

    fn settle(&self, view: &Pyramid, candidates: &[Candidate]) -> Vec<f32> {
        let mut odds: Vec<f32> = candidates.iter().map(|candidate| candidate.interpretation.weight).collect();
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by(|&a, &b| odds[b].total_cmp(&odds[a]));
        let (mut claims, mut accepted, mut drawn) = (Claims::default(), Vec::<(Placed, f32)>::new(), 0);
        for index in order {
            let case = self.case(view, candidates[index].object);
            let placed = case.glimpse(candidates[index].interpretation.pose);
            if accepted.iter().any(|(other, _)| other.may_overlap(&placed)) {
                accepted[drawn..].iter().for_each(|(other, odds)| claims.add(other, *odds));
                drawn = accepted.len();
                let among_others = placed.agreement(Some(&claims));
                let SurfaceAgreement { on, taken, .. } = among_others.surface;
                let stolen = (taken / (on + taken + 1e-3) - SEAM).max(0.0);
                let change = among_others.log_odds() - placed.log_odds() - 15.0 * stolen;
                odds[index] *= if stolen < MOST_STOLEN { change.exp() } else { 0.0 };
            }
            accepted.extend((odds[index] > 0.0).then_some((placed, odds[index])));
        }
        odds
    }

    fn exposure(&self, view: &Pyramid, object: usize, pose: &Pose) -> f32 {
        let case = self.case(view, object);
        let SurfaceAgreement { on, through, .. } = case.glimpse(*pose).judge_surface(None, drop);
        on + through
    }
}

impl<'a> Case<'a> {
    /// The few of many rough poses that deserve a rendering.
    fn search(&self, poses: &[Pose], share: f32, instances: Option<usize>) -> Vec<Pose> {
        let places = instances.map_or(12, |count| count.min(MAX_PLACES) + 3);
        let quota = |whole: f32| ((whole * share.sqrt() * (0.6 + 0.1 * places as f32)) as usize).max(2);
        let judged = self.each(poses, |pose| {
            let placed = self.refine(pose, &GLANCE).lenient(1.7);
            (placed.pose, if placed.depth_score() > 0.2 { placed.log_odds() } else { f32::MIN })
        });
        let mut looked = self.each(&self.best(judged, quota(300.0), 0.08), |pose| self.look(pose, &LOOK));

        // Depth cannot tell look-alikes apart, so the cue's choice among them was chance.
        let alikes = &self.model.shape.look_alikes;
        let leaders =
            self.best_by(looked.clone(), quota(600.0 / (alikes.len() + 20) as f32), 0.4, |a, b| self.is_alike(a, b));
        let turned: Vec<Pose> = leaders.iter().flat_map(|pose| alikes.iter().map(move |alike| pose * alike)).collect();
        looked.extend(self.each(&turned, |pose| self.look(pose, &TURN)));
        let again = self.each(&self.best(looked, quota(50.0), 0.05), |pose| self.look(pose, &LOOK));
        self.finalists(again, quota(8.0).max(instances.unwrap_or(0).min(MAX_PLACES)))
    }

    /// The best few places, each with its best few poses, so that one instance cannot crowd out another.
    fn finalists(&self, mut scored: Vec<Scored>, count: usize) -> Vec<Pose> {
        scored.retain(|(_, log_odds)| *log_odds > HOPELESS);
        let mut finalists =
            self.best_by(scored.clone(), count.div_ceil(2).max(count.saturating_sub(4)), 0.2, |_, _| true);
        for pose in self.best(scored, count, 0.1) {
            finalists.extend((finalists.len() < count && !finalists.contains(&pose)).then_some(pose));
        }
        finalists
    }

    /// The predictions are good already, and coarse steps may spoil them, so those must earn their place.
    fn follow(&self, poses: &[Pose]) -> Vec<Pose> {
        let both = |&pose: &Pose| {
            let (far, log_odds) = self.look(self.refine(pose, &LOOK).pose, &TURN);
            [self.look(pose, &TURN), (far, log_odds - 0.5)]
        };
        let mut scored: Vec<Scored> = poses.iter().flat_map(both).collect();
        let best = scored.iter().map(|(_, log_odds)| *log_odds).fold(f32::MIN, f32::max);
        scored.retain(|(_, log_odds)| *log_odds > (best - 4.0).max(HOPELESS));
        self.best(scored, 2, 0.15)
    }

    /// Refines and judges a pose on renderings from its own viewpoint.
    fn finish(&self, mut pose: Pose, effort: Effort) -> Interpretation {
        let mut sight = self.render(&pose);
        let mut equations = Normal::default();
        let start = pose;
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
        let weight = placed.log_odds().clamp(-40.0, 40.0).exp();
        Interpretation { pose, covariance: placed.covariance(&equations), weight }
    }

    fn look(&self, pose: Pose, round: &Round) -> Scored {
        let pose = self.refine(pose, round).pose;
        (pose, self.glimpse(pose).lenient(1.3).log_odds())
    }

    fn refine(&self, pose: Pose, round: &Round) -> Placed<'a> {
        round.reaches.iter().fold(self.place_with(pose, round.samples), |placed, reach| {
            let equations = placed.equations(placed.tolerance + reach * placed.diameter, round.uses_outline);
            self.place_with(placed.improved(&equations), round.samples)
        })
    }

    fn each(&self, poses: &[Pose], work: impl Fn(Pose) -> Scored + Sync) -> Vec<Scored> {
        poses.par_iter().with_min_len(8).map(|pose| work(*pose)).collect()
    }

    /// The best poses that lie at least `separation` diameters from any better one.
    fn best(&self, scored: Vec<Scored>, count: usize, separation: f32) -> Vec<Pose> {
        self.best_by(scored, count, separation, |a, b| self.model.target().separation(a, b) < separation)
    }

    /// The best poses, without those that are the same as a better one whose centre is within `reach` diameters.
    fn best_by(
        &self,
        mut scored: Vec<Scored>,
        count: usize,
        reach: f32,
        is_same: impl Fn(&Pose, &Pose) -> bool,
    ) -> Vec<Pose> {
        let (target, mut centres, mut best) = (self.model.target(), Vec::<Point>::new(), Vec::new());
        scored.retain(|(_, log_odds)| *log_odds > f32::MIN);
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (pose, _) in scored {
            let centre = pose * target.centre;
            let mut near = centres
                .iter()
                .zip(&best)
                .filter(|(other, _)| (*other - centre).norm_squared() < (reach * target.diameter).powi(2));
            if best.len() < count && !near.any(|(_, other)| is_same(&pose, other)) {
                centres.push(centre);
                best.push(pose);
            }
        }
        best
    }

    fn is_alike(&self, a: &Pose, b: &Pose) -> bool {
        let is_same = |pose: Pose| self.model.target().separation(&pose, b) < 0.12;
        is_same(*a) || self.model.shape.look_alikes.iter().any(|alike| is_same(a * alike))
    }

    /// With all of the album's nearest sight.
    fn glimpse(&self, pose: Pose) -> Placed<'a> {
        self.place_with(pose, [ALBUM.surfels, ALBUM.rims])
    }

    fn render(&self, pose: &Pose) -> Sight {
        Sight::render(self.model, &pose.inverse_transform_point(&Point::origin()), FULL)
    }

    fn place<'b>(&self, pose: Pose, sight: &'b Sight) -> Placed<'b>
    where
        'a: 'b,
    {
        Placed::new(self.model, self.view, pose, sight, [usize::MAX; 2])
    }

    fn place_with(&self, pose: Pose, samples: [usize; 2]) -> Placed<'a> {
        Placed::new(self.model, self.view, pose, self.album.at(&pose), samples)
    }
}
