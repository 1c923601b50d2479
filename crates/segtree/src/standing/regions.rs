//! Regions of points, the contact between them, and merging them by a cost.

use std::{hash::Hash, ops::Add};

use rustc_hash::FxHashMap;
use scanlore_geometry::{Groups, PlanSpread, Surface, Texture};

use super::stems::MAX_WIDTH;
use crate::{Form, TreeBuilder};

/// A compact thing is no longer and no higher than this, in metres.
const COMPACT_LENGTH: f32 = 8.0;
const COMPACT_HEIGHT: f32 = 3.5;

/// What is known about a set of points. Regions add up as their sets unite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub(super) plan: PlanSpread,
    textures: Texture,
    /// Its least and greatest height above the ground.
    pub(super) bottom: f32,
    pub(super) top: f32,
    /// How many of its points are in a stem, and how many are carried by one.
    pub(super) stem: f32,
    pub(super) load: f32,
}

impl Region {
    pub(super) const EMPTY: Self = Self {
        plan: PlanSpread::EMPTY,
        textures: Texture { levelness: 0.0, scatter: 0.0, log_thickness: 0.0, intensity: 0.0 },
        bottom: f32::INFINITY,
        top: f32::NEG_INFINITY,
        stem: 0.0,
        load: 0.0,
    };

    pub(super) fn of_point(surface: &Surface, point: usize, in_stem: bool) -> Self {
        let (plan, height) = (PlanSpread::of(surface.points()[point].coords.xy()), surface.heights()[point]);
        Self { plan, textures: surface.textures()[point], bottom: height, top: height, stem: in_stem.into(), load: 0.0 }
    }

    pub(super) fn size(&self) -> f32 {
        self.plan.count()
    }

    pub(super) fn texture(&self) -> Texture {
        self.textures / self.size()
    }

    pub(super) fn form(&self) -> Form {
        // A post may have an arm or a sign, but a row of strips is no stem.
        let widest = if self.stem > 0.4 * self.size() { 2.0 * MAX_WIDTH } else { MAX_WIDTH };
        if self.stands_on_stems() && self.plan.length() < widest {
            Form::Stem
        } else if self.load == 0.0 && self.top < COMPACT_HEIGHT && self.plan.length() < COMPACT_LENGTH {
            Form::Compact
        } else {
            Form::Assembly
        }
    }

    /// Whether stems are a good share of what is not carried.
    pub(super) fn stands_on_stems(&self) -> bool {
        self.stem > 0.3 * (self.size() - self.load)
    }

    /// Whether it reaches the ground, and is more than a crumb.
    pub(super) fn could_stand_alone(&self) -> bool {
        self.size() >= 40.0 && self.bottom < 0.5
    }

    pub(super) fn is_as_rough_as(&self, other: &Self) -> bool {
        let (a, b) = (self.texture(), other.texture());
        (4.0 * (a.scatter - b.scatter)).powi(2) + (a.log_thickness - b.log_thickness).powi(2) < 1.0
    }
}

impl Add for Region {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            plan: self.plan + other.plan,
            textures: self.textures + other.textures,
            bottom: self.bottom.min(other.bottom),
            top: self.top.max(other.top),
            stem: self.stem + other.stem,
            load: self.load + other.load,
        }
    }
}

/// Two regions that touch. Strength counts pairs of near points, each by its nearness.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) between: [u32; 2],
    pub(super) strength: f32,
}

impl Contact {
    pub(super) fn ends(&self) -> [usize; 2] {
        self.between.map(|region| region as usize)
    }
}

/// A split of the patches into regions.
#[derive(Clone, Debug)]
pub(super) struct Partition {
    pub(super) regions: Vec<Region>,
    pub(super) contacts: Vec<Contact>,
    /// The region of each patch.
    pub(super) labels: Vec<u32>,
}

impl Partition {
    /// Each region as a patch of its own.
    pub(super) fn of_patches(regions: Vec<Region>, contacts: impl Iterator<Item = Contact> + Clone) -> Self {
        Self { labels: (0..regions.len() as u32).collect(), contacts: summed(regions.len(), contacts), regions }
    }

    pub(super) fn region_of(&self, patch: usize) -> &Region {
        &self.regions[self.labels[patch] as usize]
    }

    /// Unites the regions that have the same key.
    pub(super) fn grouped<K: Hash + Eq>(&self, key: impl FnMut(usize) -> K) -> Self {
        let groups = numbered((0..self.regions.len()).map(key));
        let mut regions = Vec::new();
        for (&region, &group) in self.regions.iter().zip(&groups) {
            regions.resize(regions.len().max(group as usize + 1), Region::EMPTY);
            regions[group as usize] = regions[group as usize] + region;
        }
        let moved = |contact: &Contact| Contact { between: contact.ends().map(|end| groups[end]), ..*contact };
        let labels = self.labels.iter().map(|&region| groups[region as usize]).collect();
        Self { contacts: summed(regions.len(), self.contacts.iter().map(moved)), regions, labels }
    }

    /// Forgets the contacts between regions that are not `allowed` to merge.
    pub(super) fn fenced(&self, allowed: impl Fn([usize; 2]) -> bool) -> Self {
        let contacts = self.contacts.iter().copied().filter(|contact| allowed(contact.ends())).collect();
        Self { regions: self.regions.clone(), contacts, labels: self.labels.clone() }
    }

    /// Merges touching regions, cheapest first, while `cost` over their contact stays below `limit`.
    ///
    /// The limit is reached by `steps` doublings, and contacts are added up after every round.
    pub(super) fn merged(mut self, limit: f32, steps: i32, cost: impl Fn(&Region, &Region) -> f32) -> Self {
        let (mut sets, mut regions) = (TreeBuilder::new(self.regions.len(), 1), self.regions.clone());
        let price = |regions: &[Region], [a, b]: [usize; 2], strength: f32| cost(&regions[a], &regions[b]) / strength;
        for limit in (0..steps).rev().map(|halvings| limit * 0.5f32.powi(halvings)) {
            // Contacts before this one have been found too dear, and have not changed since.
            let mut settled = 0;
            while settled < self.contacts.len() {
                let priced =
                    self.contacts[settled..].iter().map(|one| (price(&regions, one.ends(), one.strength), *one));
                let mut cheap: Vec<(f32, Contact)> = priced.filter(|&(price, _)| price < limit).collect();
                if cheap.is_empty() {
                    break;
                }
                cheap.sort_unstable_by_key(|(price, contact)| (price.to_bits(), contact.between));
                let mut has_changed = vec![false; regions.len()];
                for (_, contact) in cheap {
                    let [a, b] = contact.ends().map(|end| sets.leader_of(end));
                    // Earlier merges of this round may have made this one dearer.
                    if a != b && price(&regions, [a, b], contact.strength) < limit {
                        sets.join(a, b);
                        regions[sets.leader_of(a)] = regions[a] + regions[b];
                        (has_changed[a], has_changed[b]) = (true, true);
                    }
                }
                let is_stale = |contact: &mut Contact| contact.ends().iter().any(|&end| has_changed[end]);
                let moved = |one: Contact| Contact { between: one.ends().map(|end| sets.leader_of(end) as u32), ..one };
                let stale: Vec<Contact> = self.contacts.extract_if(.., is_stale).map(moved).collect();
                settled = self.contacts.len();
                self.contacts.extend(summed(regions.len(), stale.iter().copied()));
            }
        }
        self.grouped(|region| sets.leader_of(region))
    }
}

/// Numbers keys from 0 in order of first appearance.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut numbers = FxHashMap::default();
    let number = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

/// One contact for each pair of the `count` regions.
fn summed(count: usize, contacts: impl Iterator<Item = Contact> + Clone) -> Vec<Contact> {
    let by_lower_end = contacts.filter(|contact| contact.between[0] != contact.between[1]).map(|contact| {
        let [a, b] = contact.between;
        (a.min(b) as usize, (a.max(b), contact.strength))
    });
    let (mut places, mut sums) = (vec![u32::MAX; count], Vec::<Contact>::new());
    for (others, lower) in Groups::new(count, by_lower_end).iter().zip(0..) {
        let first = sums.len();
        for &(upper, strength) in others {
            match sums[first..].get_mut(places[upper as usize] as usize).filter(|sum| sum.between[1] == upper) {
                Some(sum) => sum.strength += strength,
                None => {
                    places[upper as usize] = (sums.len() - first) as u32;
                    sums.push(Contact { between: [lower, upper], strength });
                }
            }
        }
    }
    sums
}
