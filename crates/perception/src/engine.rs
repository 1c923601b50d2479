//! One frame through the paper's Figure 1: monitor, select, interpret, verify.

use rayon::prelude::*;
use scanlore_camera::{Frame, Pose, Pyramid, Window};

use crate::{
    Candidate, Conditions, Cue, CueReport, Effort, Error, Estimate, EvidenceModel, FrameReport, InSitu, Interpretation,
    Monitor, ObjectReport, Selection, Selector, State, Target, Verifier,
};

/// The odds from which a pose is tentative, found, in no need of another cue, and in no need of another search.
pub(crate) const TENTATIVE: f32 = 0.05;
pub(crate) const FOUND: f32 = 1.0;
const ENOUGH: f32 = 3.0;
pub(crate) const SURE: f32 = 12.0;
/// The least odds of an object that is not known to be there. Clutter offers many weaker fits.
const UNANNOUNCED: f32 = 0.33;
/// The factor by which the odds of a further instance may be below those of the best.
const FAR_WORSE: f32 = 20.0;
/// Poses whose centres are within this many diameters are rivals for one instance.
const SAME_INSTANCE: f32 = 0.25;
/// Rivals beyond this separation take from a pose's probability.
const SAME_POSE: f32 = 0.25;
/// A pose that keeps less than this share gets another look.
const CLEAR: f32 = 0.7;

/// A cue, with the model of when it works.
pub struct Evidence {
    /// The cue.
    pub cue: Box<dyn Cue>,
    /// Its likelihood.
    pub model: Box<dyn EvidenceModel>,
}

/// An object to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// Its index in [`Engine::targets`].
    pub object: usize,
    /// The most instances that there are, if that is known. The search ends when it has them all.
    pub instances: Option<usize>,
}

impl Wanted {
    /// An object that is not known to be there needs more evidence to be found.
    pub(crate) fn prior_odds(&self) -> f32 {
        if self.instances.is_some() { 1.0 } else { 0.55 }
    }
}

/// Finds known objects in a frame. Any part can be replaced.
pub struct Engine {
    /// The objects.
    pub targets: Vec<Target>,
    /// The cues.
    pub evidence: Vec<Evidence>,
    /// Refines and judges their poses.
    pub verifier: Box<dyn Verifier>,
    /// Measures the conditions.
    pub monitor: Box<dyn Monitor>,
    /// How many cues run.
    pub selection: Selection,
}

/// The work on one frame so far.
pub(crate) struct Inquiry<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) view: &'a Pyramid,
    pub(crate) wanted: &'a [Wanted],
    /// One for each of `wanted`, without instances.
    pub(crate) reports: Vec<ObjectReport>,
    pub(crate) candidates: Vec<Candidate>,
    /// The odds below which a pose is no sighting.
    pub(crate) least: f32,
    /// The odds of each candidate among the others, unless new ones have come since.
    settled: Option<Vec<f32>>,
}

impl Engine {
    /// An engine with the paper's monitor and the default selection.
    pub fn new(targets: Vec<Target>, evidence: Vec<Evidence>, verifier: Box<dyn Verifier>) -> Self {
        Self { targets, evidence, verifier, monitor: Box::new(InSitu::default()), selection: Selection::default() }
    }

    /// Every object, in any number.
    pub fn everything(&self) -> Vec<Wanted> {
        (0..self.targets.len()).map(|object| Wanted { object, instances: None }).collect()
    }

    /// Finds the wanted objects in a frame on its own.
    pub fn locate(&self, frame: &Frame, wanted: &[Wanted]) -> Result<FrameReport, Error> {
        let view = Pyramid::new(frame)?;
        let mut inquiry = Inquiry::new(self, &view, wanted)?;
        let conditions = self.monitor.observe(&view, &inquiry.whole());
        wanted.iter().for_each(|_| inquiry.select(conditions, &self.selector()));
        inquiry.search(&(0..wanted.len()).collect::<Vec<_>>())?;
        for (slot, wanted) in wanted.iter().enumerate() {
            let target = &self.targets[wanted.object];
            let estimate = |(sighting, id): (Sighting, u32)| {
                let odds = sighting.odds * wanted.prior_odds();
                let probability = odds / (1.0 + odds) * sighting.clarity(target);
                let state = if probability >= 0.5 { State::Found } else { State::Tentative };
                Estimate::new(id, state, probability, &sighting.poses, target)
            };
            let mut sightings = inquiry.sightings(slot);
            match wanted.instances {
                Some(count) => sightings.truncate(count),
                None => {
                    let least = least_unannounced(&sightings);
                    sightings.retain(|sighting| sighting.odds >= least);
                }
            }
            inquiry.reports[slot].instances = sightings.into_iter().zip(1..).filter_map(estimate).collect();
            inquiry.reports[slot].sort();
        }
        Ok(FrameReport { objects: inquiry.reports })
    }

    pub(crate) fn selector(&self) -> Selector {
        Selector::new(self.evidence.iter().map(|evidence| evidence.model.floor()).collect())
    }
}

impl<'a> Inquiry<'a> {
    pub(crate) fn new(engine: &'a Engine, view: &'a Pyramid, wanted: &'a [Wanted]) -> Result<Self, Error> {
        let mut is_wanted = vec![false; engine.targets.len()];
        for &Wanted { object, .. } in wanted {
            if is_wanted.get_mut(object).is_none_or(|is_wanted| std::mem::replace(is_wanted, true)) {
                return Err(Error::Object { index: object, count: engine.targets.len() });
            }
        }
        Ok(Self { engine, view, wanted, reports: Vec::new(), candidates: Vec::new(), least: TENTATIVE, settled: None })
    }

    pub(crate) fn whole(&self) -> Window {
        Window::whole(self.view.full().intrinsics.size)
    }

    /// Chooses the cues of the next wanted object.
    pub(crate) fn select(&mut self, conditions: Conditions, selector: &Selector) {
        let (object, camera) = (self.wanted[self.reports.len()].object, &self.view.full().intrinsics);
        let weigh = |Evidence { cue, model }: &Evidence| {
            let cost = cue.cost(&self.whole(), camera.size).of(self.wanted.len()) / self.wanted.len() as f32;
            (model.likelihood(object, &conditions, camera), cost)
        };
        let (likelihoods, costs): (Vec<f32>, Vec<f32>) = self.engine.evidence.iter().map(weigh).unzip();
        let probabilities = selector.probabilities(&likelihoods);
        let chosen = self.engine.selection.choose(&probabilities, &costs);
        let report = |(cue, probability)| CueReport { probability, chosen: chosen.contains(&cue), ran: false };
        let cues = probabilities.into_iter().enumerate().map(report).collect();
        self.reports.push(ObjectReport { object, conditions, cues, instances: Vec::new() });
    }

    /// Each cue that any of these slots of `wanted` has chosen, with those slots. The best value for its cost is first.
    pub(crate) fn plan(&self, slots: &[usize]) -> Vec<(usize, Vec<usize>)> {
        let users = |cue: usize| slots.iter().copied().filter(|&slot| self.reports[slot].cues[cue].chosen).collect();
        let mut plan: Vec<(usize, Vec<usize>)> = (0..self.engine.evidence.len()).map(|cue| (cue, users(cue))).collect();
        plan.retain(|(_, slots)| !slots.is_empty());
        let value = |(cue, slots): &(usize, Vec<usize>)| {
            let odds = |slot: &usize| 1.0 / (1.0 - self.reports[*slot].cues[*cue].probability) - 1.0;
            let cost = self.engine.evidence[*cue].cue.cost(&self.whole(), self.whole().size());
            slots.iter().map(odds).sum::<f32>() / cost.of(slots.len())
        };
        plan.sort_by(|a, b| value(b).total_cmp(&value(a)));
        plan
    }

    /// Runs the chosen cues on the whole frame. Gives each cue and slot that ran, and whether it found anything.
    pub(crate) fn search(&mut self, slots: &[usize]) -> Result<Vec<Attempt>, Error> {
        let mut attempts = Vec::new();
        for (cue, mut slots) in self.plan(slots) {
            let mut doubts = Vec::new();
            if self.engine.selection.stop_when_sure {
                let sure: Vec<usize> = slots.extract_if(.., |slot| self.has_all(*slot, ENOUGH)).collect();
                for slot in sure {
                    doubts.extend(self.doubtful_region(slot).map(|window| (slot, window)));
                }
            }
            // Where only a pose is in doubt, only its region of interest needs another look.
            if slots.is_empty() {
                for (slot, window) in doubts {
                    attempts.extend(self.run(cue, &[slot], &window)?);
                }
            } else {
                slots.extend(doubts.iter().map(|(slot, _)| slot));
                attempts.extend(self.run(cue, &slots, &self.whole())?);
            }
        }
        Ok(attempts)
    }

    /// The window around those instances of a slot that fit in several poses.
    fn doubtful_region(&mut self, slot: usize) -> Option<Window> {
        let (target, camera) = (&self.engine.targets[self.wanted[slot].object], &self.view.full().intrinsics);
        let sightings = self.sightings(slot);
        let doubtful = sightings.iter().filter(|sighting| sighting.odds >= ENOUGH && sighting.clarity(target) < CLEAR);
        target.window(doubtful.map(|sighting| &sighting.poses[0].pose), camera)
    }

    /// Runs one cue on a window, and keeps the poses that pass their check.
    pub(crate) fn run(&mut self, cue: usize, slots: &[usize], window: &Window) -> Result<Vec<Attempt>, Error> {
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        let objects: Vec<usize> = slots.iter().map(|&slot| self.wanted[slot].object).collect();
        let source = &self.engine.evidence[cue].cue;
        let guesses = source.interpret(self.view, window, &objects)?;
        if guesses.len() != objects.len() {
            let cause = format!("it gave {} lists of poses for {} objects", guesses.len(), objects.len());
            return Err(Error::Cue { name: source.name().into(), cause });
        }
        let share = window.area() as f32 / self.whole().area() as f32;
        let check = |(&slot, mut guesses): (&usize, Vec<Interpretation>)| {
            let Wanted { object, instances } = self.wanted[slot];
            guesses.retain(|guess| guess.is_usable());
            self.engine.verifier.check(self.view, object, &guesses, Effort::Search { share, instances })
        };
        let checked: Vec<_> = slots.par_iter().zip(guesses).with_max_len(1).map(check).collect();
        let mut attempts = Vec::new();
        for (&slot, poses) in slots.iter().zip(checked) {
            self.reports[slot].cues[cue].ran = true;
            attempts.push(Attempt { cue, slot, share, is_hit: poses.iter().any(|pose| pose.weight >= FOUND) });
            self.add(self.wanted[slot].object, poses);
        }
        Ok(attempts)
    }

    /// Adds checked poses. Of two that are the same, the better stays.
    pub(crate) fn add(&mut self, object: usize, poses: Vec<Interpretation>) {
        for interpretation in poses.into_iter().filter(|pose| pose.weight >= self.least / 10.0) {
            let separation = |pose: &Pose| self.engine.targets[object].separation(pose, &interpretation.pose);
            let is_same = |old: &Candidate| old.object == object && separation(&old.interpretation.pose) < 0.05;
            match self.candidates.iter().position(is_same) {
                Some(old) if self.candidates[old].interpretation.weight >= interpretation.weight => continue,
                Some(old) => self.candidates[old].interpretation = interpretation,
                None => self.candidates.push(Candidate { object, interpretation }),
            }
            self.settled = None;
        }
    }

    /// The candidates of a slot that hold their pixels against all others, with their odds, best first.
    fn winners(&mut self, slot: usize) -> Vec<(usize, f32)> {
        let settled = self.settled.get_or_insert_with(|| self.engine.verifier.settle(self.view, &self.candidates));
        let is_own =
            |index: usize| self.candidates.get(index).is_some_and(|own| own.object == self.wanted[slot].object);
        let mut winners: Vec<_> = settled.iter().copied().enumerate().collect();
        winners.retain(|&(index, odds)| odds >= self.least && is_own(index));
        winners.sort_by(|a, b| b.1.total_cmp(&a.1));
        winners
    }

    /// The instances of a slot that may be there, best first.
    pub(crate) fn sightings(&mut self, slot: usize) -> Vec<Sighting> {
        let (winners, object) = (self.winners(slot), self.wanted[slot].object);
        let losers =
            self.candidates.iter().enumerate().filter(|(index, _)| winners.iter().all(|winner| winner.0 != *index));
        let losers = losers.filter(|(_, loser)| loser.object == object).map(|(_, loser)| loser.interpretation);
        let sighting = |&(index, odds): &(usize, f32)| {
            let best = self.candidates[index].interpretation;
            let rivals =
                losers.clone().filter(|rival| self.engine.targets[object].gap(&rival.pose, &best.pose) < SAME_INSTANCE);
            Sighting { odds, poses: [best].into_iter().chain(rivals).collect() }
        };
        winners.iter().map(sighting).collect()
    }

    /// Whether a slot's number of instances is known, and all have at least these odds.
    pub(crate) fn has_all(&mut self, slot: usize, odds: f32) -> bool {
        self.wanted[slot].instances.is_some_and(|count| self.count(slot, odds) >= count)
    }

    pub(crate) fn count(&mut self, slot: usize, least: f32) -> usize {
        self.winners(slot).iter().filter(|(_, odds)| *odds >= least).count()
    }
}

/// The least odds of an instance that is not known to be there, given an object's sightings, best first.
///
/// The best shows how well the object itself fits through this camera. What fits far worse is probably clutter.
pub(crate) fn least_unannounced(sightings: &[Sighting]) -> f32 {
    sightings.first().map_or(0.0, |best| best.odds / FAR_WORSE).clamp(UNANNOUNCED, SURE)
}

/// One instance in one frame.
pub(crate) struct Sighting {
    /// The odds that it is there.
    pub(crate) odds: f32,
    /// Its best pose, then that pose's rivals.
    pub(crate) poses: Vec<Interpretation>,
}

impl Sighting {
    /// The probability that its best pose is about right, if it is there.
    pub(crate) fn clarity(&self, target: &Target) -> f32 {
        let near = self.poses.iter().filter(|rival| target.separation(&rival.pose, &self.poses[0].pose) < SAME_POSE);
        near.map(|rival| rival.weight).sum::<f32>() / self.poses.iter().map(|rival| rival.weight).sum::<f32>()
    }
}

/// One cue's search for one object.
pub(crate) struct Attempt {
    pub(crate) cue: usize,
    pub(crate) slot: usize,
    /// The share of the frame that it searched.
    pub(crate) share: f32,
    pub(crate) is_hit: bool,
}
