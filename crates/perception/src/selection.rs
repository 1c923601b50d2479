//! Bayesian evidence selection: the paper's sections III-A and III-C.

/// The share of the way to 1 that the negative term goes on a sure miss, and back to its floor on a hit.
const LEARNING_RATE: f32 = 0.3;
/// The share of the way to its floor that it goes in each frame, so that a cue that failed is tried again.
const FORGETTING_RATE: f32 = 0.05;

/// Eq. 1: `P(O|E)`, from `P(E|O)`, `P(E|not O)` and `P(O)`.
pub fn posterior(positive: f32, negative: f32, prior: f32) -> f32 {
    if positive * prior > 0.0 { 1.0 / (1.0 + negative * (1.0 - prior) / (positive * prior)) } else { 0.0 }
}

/// Which cues may run for an object in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    /// The paper's M: the most cues.
    pub most: usize,
    /// The most modelled milliseconds that they may cost together.
    pub budget: f32,
    /// A cue of lower probability is chosen only if it is the best.
    pub least_probability: f32,
    /// Whether the remaining cues are skipped once all wanted instances are sure.
    pub stop_when_sure: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Self { most: 2, budget: f32::INFINITY, least_probability: 0.3, stop_when_sure: true }
    }
}

impl Selection {
    /// Every cue that can work at all, every time.
    pub const ALL: Self =
        Self { most: usize::MAX, budget: f32::INFINITY, least_probability: 0.0, stop_when_sure: false };

    /// The best cues, best first. One that does not fit in the rest of the budget gives way to the next.
    pub fn choose(&self, probabilities: &[f32], costs: &[f32]) -> Vec<usize> {
        let mut ranked: Vec<_> = probabilities.iter().zip(costs).enumerate().filter(|(_, cue)| *cue.0 > 0.0).collect();
        ranked.sort_by(|(_, a), (_, b)| b.0.total_cmp(a.0));
        let (mut chosen, mut left) = (Vec::new(), self.budget);
        for (cue, (&probability, &cost)) in ranked {
            if chosen.len() < self.most && cost <= left && (chosen.is_empty() || probability >= self.least_probability)
            {
                chosen.push(cue);
                left -= cost;
            }
        }
        chosen
    }
}

/// The negative term of each cue for one object, which learns from misses and hits.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    floors: Vec<f32>,
    negatives: Vec<f32>,
}

impl Selector {
    /// Starts each cue's term at its floor.
    pub fn new(floors: Vec<f32>) -> Self {
        Self { negatives: floors.clone(), floors }
    }

    /// `P(E|not O)` of each cue.
    pub fn negatives(&self) -> &[f32] {
        &self.negatives
    }

    /// Eq. 1 for each cue's `P(E|O)`, with the paper's even prior.
    pub fn probabilities(&self, likelihoods: &[f32]) -> Vec<f32> {
        likelihoods
            .iter()
            .zip(&self.negatives)
            .map(|(&positive, &negative)| posterior(positive, negative, 0.5))
            .collect()
    }

    /// The cue found the object.
    pub fn hit(&mut self, cue: usize) {
        self.negatives[cue] += LEARNING_RATE * (self.floors[cue] - self.negatives[cue]);
    }

    /// The cue found nothing, where the object was in view with this probability.
    pub fn miss(&mut self, cue: usize, in_view: f32) {
        self.negatives[cue] += LEARNING_RATE * in_view.clamp(0.0, 1.0) * (1.0 - self.negatives[cue]);
    }

    /// A frame has passed.
    pub fn forget(&mut self) {
        for (negative, floor) in self.negatives.iter_mut().zip(&self.floors) {
            *negative += FORGETTING_RATE * (floor - *negative);
        }
    }
}
