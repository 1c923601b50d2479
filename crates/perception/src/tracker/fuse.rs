//! Telling which sighting is which instance.

use super::Memory;
use super::track::{KEEP, Track};
use crate::engine::{FOUND, Inquiry, SURE, Sighting, least_unannounced};
use crate::{ParticleFilter, State, Target, Wanted};

/// Poses within this many diameters of an instance's centre are that instance's.
const SAME_PLACE: f32 = 0.5;
/// The lost instances of an object that are remembered, beyond those that it is known to have.
const MAX_LOST: usize = 16;

impl Memory {
    /// Gives each pose that was seen to an instance, and reports them.
    pub(super) fn fuse(&mut self, inquiry: &mut Inquiry, slot: usize, time: f64) {
        let Wanted { object, instances } = inquiry.wanted[slot];
        let (target, most) = (&inquiry.engine.targets[object], instances.unwrap_or(usize::MAX));
        let (mut seen, tracks) = (inquiry.sightings(slot), &mut self.objects[object].tracks);
        let is_held = |sighting: &Sighting| {
            tracks.iter().any(|track| track.state == State::Found && track.gap(sighting, target) < SAME_PLACE)
        };
        let least = least_unannounced(&seen);
        seen.retain(|sighting| instances.is_some() || sighting.odds >= if is_held(sighting) { KEEP } else { least });
        // Within a known count, an instance that is found gives way only to a much better one.
        let merit = |sighting: &Sighting| sighting.odds.min(SURE * SURE) * if is_held(sighting) { SURE } else { 1.0 };
        seen.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        seen.truncate(most);

        let mut owners = match_up(tracks, &seen, target);
        for (sighting, owner) in seen.iter().zip(&mut owners) {
            let owner = *owner.get_or_insert_with(|| {
                self.last_id += 1;
                let seed = self.settings.seed.wrapping_add(self.last_id.into());
                tracks.push(Track::new(
                    self.last_id,
                    ParticleFilter::new(target.clone(), self.settings.particles, seed),
                    time,
                ));
                tracks.len() - 1
            });
            tracks[owner].seen(sighting, inquiry.wanted[slot].prior_odds(), time);
        }
        for (_, track) in tracks.iter_mut().enumerate().filter(|(index, _)| !owners.contains(&Some(*index))) {
            let exposure = track.pose().map(|pose| inquiry.engine.verifier.exposure(inquiry.view, object, pose));
            track.missed(exposure.unwrap_or(0.0));
        }
        tracks.retain(|track| track.state != State::Searching);
        tracks.sort_by(|a, b| a.state.cmp(&b.state).then(b.last_found.total_cmp(&a.last_found)));
        tracks.truncate(seen.len() + instances.unwrap_or(0).max(MAX_LOST));

        inquiry.reports[slot].instances = tracks.iter().take(most).filter_map(|track| track.estimate(target)).collect();
        inquiry.reports[slot].sort();
    }
}

/// The track of each sighting, nearest pairs first. An instance that was found comes before one that never was.
fn match_up(tracks: &[Track], seen: &[Sighting], target: &Target) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        for (place, sighting) in seen.iter().enumerate() {
            let gap = track.gap(sighting, target);
            let is_near = gap < SAME_PLACE;
            if is_near || (track.was_found && sighting.odds >= FOUND) {
                pairs.push(((!track.was_found && sighting.odds >= FOUND, !is_near), gap, index, place));
            }
        }
    }
    pairs.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut owners = vec![None; seen.len()];
    for (_, _, index, place) in pairs {
        if owners[place].is_none() && !owners.contains(&Some(index)) {
            owners[place] = Some(index);
        }
    }
    owners
}
