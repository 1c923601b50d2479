//! Sharing out what hangs in the air, such as crowns, arms and signs, among the stems that carry it.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;
use scanlore_geometry::{Groups, PlanSpread, PlanVector, plan_cell};

use super::regions::{Partition, Region};
use super::stems::Stem;

/// A body hangs when hardly any of it is below this height, in metres.
const CLEARANCE: f32 = 1.0;
/// A stem may start this high, in metres, since a car can hide its foot.
const MAX_HIDDEN_FOOT: f32 = 2.1;
/// A load starts within this many metres of a stem's tip, sideways and in height.
const GRIP: f32 = 0.8;
const GRIP_HEIGHT: f32 = 1.0;
/// How far a load reaches from its stem, and from a stem that only stands in another's load.
const REACH: f32 = 8.0;
const BYSTANDER_REACH: f32 = 0.3;
/// A sign or a lamp's arm has no more points than this.
const LARGEST_FITTING: f32 = 150.0;

/// The stem that carries each patch.
pub(super) fn carriers(
    patches: &Partition,
    bodies: &Partition,
    stems: &[Stem],
    stem_of_patch: &[Option<u32>],
) -> Vec<Option<u32>> {
    let canopy = Canopy::new(patches, bodies, stems, stem_of_patch);
    let even_shares = canopy.share_out(&vec![REACH; stems.len()]);
    canopy.share_out(&canopy.reaches(&even_shares))
}

struct Canopy<'a> {
    patches: &'a Partition,
    bodies: &'a Partition,
    stems: &'a [Stem],
    centres: Vec<PlanVector>,
    /// For each hanging patch, the hanging patches that it touches.
    touching: Groups,
    /// Hanging patches, each with a stem whose tip it lies on.
    grips: Vec<(usize, usize)>,
}

impl<'a> Canopy<'a> {
    fn new(patches: &'a Partition, bodies: &'a Partition, stems: &'a [Stem], stem_of_patch: &[Option<u32>]) -> Self {
        let mut low_size = vec![0.0; bodies.regions.len()];
        for (patch, &body) in patches.regions.iter().zip(&bodies.labels).filter(|(patch, _)| patch.bottom < CLEARANCE) {
            low_size[body as usize] += patch.size();
        }
        let hangs = |patch: usize| match stem_of_patch[patch] {
            Some(stem) => stems[stem as usize].bottom >= MAX_HIDDEN_FOOT,
            None if is_wall(bodies.region_of(patch)) => false,
            None => low_size[bodies.labels[patch] as usize] <= 0.05 * bodies.region_of(patch).size(),
        };
        let hangs: Vec<bool> = (0..patches.regions.len()).map(hangs).collect();
        let pairs = patches.contacts.iter().map(|contact| contact.ends()).filter(|&[a, b]| hangs[a] && hangs[b]);
        let touching = Groups::new(hangs.len(), pairs.flat_map(|[a, b]| [(a, b as u32), (b, a as u32)]));
        let centres: Vec<PlanVector> = patches.regions.iter().map(|patch| patch.plan.centre()).collect();

        let mut stems_near: FxHashMap<[i32; 2], Vec<usize>> = FxHashMap::default();
        for (number, stem) in stems.iter().enumerate().filter(|(_, stem)| stem.bottom < MAX_HIDDEN_FOOT) {
            let [x, y] = plan_cell(stem.tip, GRIP);
            (0..9).for_each(|at| stems_near.entry([x + at % 3 - 1, y + at / 3 - 1]).or_default().push(number));
        }
        let mut grips = Vec::new();
        for (number, patch) in patches.regions.iter().enumerate().filter(|&(number, _)| hangs[number]) {
            let near = stems_near.get(&plan_cell(centres[number], GRIP)).into_iter().flatten();
            let holds = |&&stem: &&usize| {
                let Stem { tip, top, .. } = stems[stem];
                (centres[number] - tip).norm() < GRIP
                    && patch.bottom < top + GRIP_HEIGHT
                    && patch.top > top - GRIP_HEIGHT
            };
            grips.extend(near.filter(holds).map(|&stem| (number, stem)));
        }
        Self { patches, bodies, stems, centres, touching, grips }
    }

    /// Floods the hanging patches from the tips; each goes to the nearest stem that reaches it.
    fn share_out(&self, reaches: &[f32]) -> Vec<Option<u32>> {
        let claim = |patch: usize, stem: usize| {
            let distance = (self.centres[patch] - self.stems[stem].tip).norm();
            (distance < reaches[stem]).then_some(Reverse((distance.to_bits(), patch as u32, stem as u32)))
        };
        let mut claims: BinaryHeap<_> = self.grips.iter().filter_map(|&(patch, stem)| claim(patch, stem)).collect();
        let (mut carriers, mut last_claimant) = (vec![None; self.centres.len()], vec![None; self.centres.len()]);
        while let Some(Reverse((_, patch, stem))) = claims.pop() {
            let patch = patch as usize;
            if carriers[patch].is_some() {
                continue;
            }
            carriers[patch] = Some(stem);
            for other in self.touching.of(patch).iter().map(|&other| other as usize) {
                let is_new = carriers[other].is_none() && last_claimant[other] != Some(stem);
                if is_new && continues(self.bodies.region_of(patch), self.bodies.region_of(other)) {
                    last_claimant[other] = Some(stem);
                    claims.extend(claim(other, stem as usize));
                }
            }
        }
        carriers
    }

    /// Cuts the reach of each stem that stands in a neighbour's load, as a lamp does in a crown: it rises
    /// above the load, or it is much the thinner one, or it is thinner and their joint load is centred on the other.
    fn reaches(&self, carriers: &[Option<u32>]) -> Vec<f32> {
        let mut loads: Vec<Load> = self.stems.iter().map(Load::on).collect();
        for (patch, stem) in self.patches.regions.iter().zip(carriers) {
            stem.iter().for_each(|&stem| loads[stem as usize].add(patch, &self.stems[stem as usize]));
        }
        let is_mast: Vec<bool> = loads.iter().map(Load::hangs_below_its_mast).collect();
        let mut reaches: Vec<f32> =
            is_mast.iter().map(|&is_mast| if is_mast { BYSTANDER_REACH } else { REACH }).collect();
        for contact in &self.patches.contacts {
            let [Some(a), Some(b)] = contact.ends().map(|patch| carriers[patch]) else { continue };
            let (a, b) = (a as usize, b as usize);
            let (host, guest) = if self.stems[a].width > self.stems[b].width { (a, b) } else { (b, a) };
            let apart = self.stems[guest].tip - self.stems[host].tip;
            if a == b || is_mast[a] || is_mast[b] || apart.norm() > 0.5 * REACH {
                continue;
            }
            let lean =
                ((loads[a].plan + loads[b].plan).centre() - self.stems[host].tip).dot(&apart) / apart.norm_squared();
            if lean < 0.25 || self.stems[guest].width < 0.6 * self.stems[host].width {
                reaches[guest] = BYSTANDER_REACH;
            }
        }
        reaches
    }
}

/// What one stem was given.
struct Load {
    plan: PlanSpread,
    /// The sum of its points' heights.
    heights: f32,
    /// The top of the stem, or of a further stem that continues it above the foliage.
    mast_top: f32,
}

impl Load {
    fn on(stem: &Stem) -> Self {
        Self { plan: PlanSpread::EMPTY, heights: 0.0, mast_top: stem.top }
    }

    fn add(&mut self, patch: &Region, stem: &Stem) {
        self.plan += patch.plan;
        self.heights += patch.size() * 0.5 * (patch.bottom + patch.top);
        if patch.stem > 0.0 && (patch.plan.centre() - stem.tip).norm() < GRIP {
            self.mast_top = self.mast_top.max(patch.top);
        }
    }

    fn hangs_below_its_mast(&self) -> bool {
        self.plan.count() > LARGEST_FITTING && self.heights / self.plan.count() < self.mast_top - 0.5
    }
}

/// A load spreads into crumbs and into bodies as rough as itself, so a crown does not take the wall behind it.
fn continues(from: &Region, into: &Region) -> bool {
    into.size() < 30.0 || from.is_as_rough_as(into)
}

/// An upper storey hangs above the strips of a wall seen edge-on, but is too large for a sign and too flat for a crown.
fn is_wall(body: &Region) -> bool {
    body.size() > LARGEST_FITTING && body.texture().scatter < 0.35 && body.texture().levelness < 0.25
}
