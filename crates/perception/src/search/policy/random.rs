//! A baseline that plans nothing.

use std::f32::consts::{PI, TAU};

use nalgebra::Vector2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Decision, Knowledge, SearchPolicy, View};
use crate::search::Purpose;

/// The longest step, and how far outside the sector one may end, in metres.
const STEP: f32 = 1.0;
const STRAY: f32 = 0.5;

/// Steps at random within the sector, looks any way, and stops when it happens to be sure.
#[derive(Clone, Debug)]
pub struct RandomWalk {
    random: Pcg64Mcg,
}

impl RandomWalk {
    /// The walk of a seed.
    pub fn new(seed: u64) -> Self {
        Self { random: Pcg64Mcg::seed_from_u64(seed) }
    }
}

impl SearchPolicy for RandomWalk {
    fn decide(&mut self, knowledge: &Knowledge) -> Decision {
        if let Some(index) = knowledge.leads.iter().position(|lead| lead.is_sure() && lead.is_sharp()) {
            return Decision::Object(index);
        }
        let (present, random) = (knowledge.view().place, &mut self.random);
        let mut step = || {
            let (across, along) = random.random_range(0.0..TAU).sin_cos();
            present + Vector2::new(along, across) * random.random_range(0.3..STEP)
        };
        let is_open = |place: &_| knowledge.settings.sector.gap(place) < STRAY && knowledge.cost(place).is_some();
        let place = (0..50).map(|_| step()).find(is_open).unwrap_or(present);
        let [lowest, _] = knowledge.settings.robot.tilt;
        let tilt = (knowledge.level_tilt() - random.random_range(0.0..knowledge.eyesight.half_field()[1])).max(lowest);
        Decision::Go(View { place, yaw: random.random_range(-PI..PI), tilt }, Purpose::Search)
    }
}
