//! Scoring searches in simulated rooms.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;
use scanlore::episode::{Episode, Policy};
use scanlore::perception::search::Verdict;
use scanlore::recognition::Settings;
use scanlore::scenario::{Quarry, Scenario};

/// A pose is right within this share of the diameter.
const RIGHT: f32 = 0.1;

/// How an episode ended, by the truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The object, at the right pose.
    Right,
    /// Anything else that was called found, a wrong pose of the object too.
    False,
    /// It was called absent, whether it is or not.
    Absent,
    /// There was no verdict.
    GaveUp,
}

/// One episode's figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// How it ended.
    pub ending: Ending,
    /// The frames taken.
    pub views: usize,
    /// The metres driven.
    pub path: f64,
    /// The times that the robot ran into something.
    pub collisions: usize,
}

/// The episodes of some seeds.
pub fn episodes(scenario: Scenario, seeds: Range<u64>) -> Result<Vec<Episode>> {
    let is_used = |kind| seeds.clone().any(|seed| scenario.quarry(seed) == kind);
    let quarry = |kind| is_used(kind).then(|| Quarry::generated(kind, &Settings::default())).transpose();
    let quarries: Vec<Option<Quarry>> = (0..Quarry::KINDS).map(quarry).collect::<Result<_, _>>()?;
    let episode = |seed| Some(scenario.episode(quarries[scenario.quarry(seed)].as_ref()?, seed));
    Ok(seeds.clone().filter_map(episode).collect::<Result<_, _>>()?)
}

/// Runs them side by side.
pub fn scores(episodes: &[Episode], policy: Policy) -> Result<Vec<Score>> {
    let score = |episode: &Episode| {
        let run = episode.run(policy, |_, _| Ok(()))?;
        let ending = match run.verdict {
            Verdict::Found { .. } if run.pose_error(episode.model()).is_some_and(|error| error < RIGHT) => {
                Ending::Right
            }
            Verdict::Found { .. } => Ending::False,
            Verdict::Absent { .. } => Ending::Absent,
            Verdict::GaveUp(_) => Ending::GaveUp,
        };
        Ok(Score { ending, views: run.steps.len(), path: run.base.driven, collisions: run.base.collisions })
    };
    episodes.par_iter().with_max_len(1).map(score).collect()
}

/// One policy's views and path as shares of another's, on the episodes that both solve, and the number of those.
pub fn ratios(ours: &[Score], theirs: &[Score]) -> ([f64; 2], usize) {
    let both = || ours.iter().zip(theirs).filter(|(a, b)| [a.ending, b.ending] == [Ending::Right; 2]);
    let ratio =
        |of: fn(&Score) -> f64| both().map(|(a, _)| of(a)).sum::<f64>() / both().map(|(_, b)| of(b)).sum::<f64>();
    ([ratio(|score| score.views as f64), ratio(|score| score.path)], both().count())
}
