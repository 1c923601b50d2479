//! Refining poses and judging them by rendering.

pub(crate) mod agreement;
mod claims;
pub(crate) mod colours;
mod equations;
mod moments;
pub(crate) mod outline;
mod placed;
mod ranking;
mod refine;
mod rounds;
mod support;

use std::sync::Arc;

use rayon::prelude::*;
use scanlore_camera::{Pose, Pyramid};
use scanlore_perception::{Candidate, Effort, Interpretation, Verifier};

use crate::sight::Album;
use crate::{Agreement, Model, SurfaceAgreement};
use claims::Claims;
pub(crate) use equations::Normal;
use placed::Placed;
use ranking::favour_fuller;
use rounds::{ALBUM, Case};

/// Objects that touch share this much of their pixels, within the tolerance. One that needs much more is not there.
const SEAM: f32 = 0.1;
const MOST_STOLEN: f32 = 0.2;
/// A cue's evidence backs the poses within this separation of its own.
const BACKING: f32 = 0.2;

/// Checks poses by rendering them against a frame.
pub struct Checker {
    models: Arc<[Model]>,
    albums: Vec<Album>,
}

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
        let (case, target) = (self.case(view, object), self.models[object].target());
        let poses: Vec<Pose> = guesses.iter().map(|guess| guess.pose).collect();
        let finalists = match effort {
            Effort::Follow => case.follow(&poses),
            Effort::Search { share, instances } => case.search(&poses, share, instances),
        };
        let (mut scored, covariances): (Vec<_>, Vec<_>) =
            finalists.par_iter().with_max_len(1).map(|pose| case.finish(*pose, effort)).unzip();
        favour_fuller(&mut scored, target);
        let backing = |pose: &Pose| {
            let backers =
                guesses.iter().filter(|guess| guess.weight > 1.0 && target.separation(&guess.pose, pose) < BACKING);
            backers.map(|guess| guess.weight).fold(1.0, f32::max)
        };
        let mut checked: Vec<Interpretation> = (scored.iter().zip(covariances))
            .map(|(found, covariance)| {
                let weight = found.log_odds.clamp(-40.0, 40.0).exp() * backing(&found.pose);
                Interpretation { pose: found.pose, covariance, weight }
            })
            .collect();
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
                let change = among_others.log_odds() - placed.score().log_odds - 15.0 * stolen;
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
