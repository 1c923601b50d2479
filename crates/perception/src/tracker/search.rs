//! When to search for an object, and what the cues' results teach.

use super::track::KEEP;
use super::{Memory, sweep};
use crate::engine::{Attempt, FOUND, Inquiry, SURE};
use crate::{Error, State};

/// The modelled milliseconds of a frame's pyramid and monitor for a million pixels, and of following one instance.
const COST_PER_MEGAPIXEL: f32 = 5.0;
const COST_PER_TRACK: f32 = 1.5;

impl Memory {
    pub(super) fn search(&mut self, inquiry: &mut Inquiry, followed: usize, time: f64) -> Result<Vec<Attempt>, Error> {
        let due: Vec<usize> =
            (0..inquiry.wanted.len()).filter(|&slot| self.starts_search(inquiry, slot, time)).collect();
        let Some(budget) = self.settings.budget else { return inquiry.search(&due) };
        let whole = inquiry.whole();
        let mut left = budget - COST_PER_MEGAPIXEL * whole.area() as f32 / 1e6 - COST_PER_TRACK * followed as f32;
        // An instance that has just been lost is the most likely to be found, so it goes first.
        let is_fresh = |slot: &usize| {
            self.objects[inquiry.wanted[*slot].object].tracks.iter().any(|track| track.has_vanished(time))
        };
        let (fresh, others): (Vec<usize>, Vec<usize>) = due.into_iter().partition(is_fresh);
        sweep::plan(inquiry, &fresh, left).into_iter().rev().for_each(|job| self.sweep.push_front(job));
        self.sweep.extend(sweep::plan(inquiry, &others, left));
        // One job runs even if it is over the budget, or a search would never end.
        let mut attempts = Vec::new();
        while let Some(job) = self.sweep.front().filter(|job| attempts.is_empty() || job.cost <= left).cloned() {
            self.sweep.pop_front();
            let is_open = |&slot: &usize| job.objects.contains(&inquiry.wanted[slot].object);
            let mut slots: Vec<usize> = (0..inquiry.wanted.len()).filter(is_open).collect();
            slots.retain(|&slot| !inquiry.has_all(slot, SURE));
            left -= if slots.is_empty() { 0.0 } else { job.cost };
            attempts.extend(inquiry.run(job.cue, &slots, &job.window)?);
        }
        Ok(attempts)
    }

    /// A missing instance is searched for in every frame, and a possible further or better one now and then.
    fn starts_search(&mut self, inquiry: &mut Inquiry, slot: usize, time: f64) -> bool {
        let (wanted, period) = (inquiry.wanted[slot], f64::from(self.settings.search_period));
        if self.sweep.iter().any(|job| job.objects.contains(&wanted.object)) {
            return false;
        }
        let object = &mut self.objects[wanted.object];
        let found = object.tracks.iter().filter(|track| track.state == State::Found).count();
        let recent = object.tracks.iter().filter(|track| track.is_recent(time));
        let expected = wanted.instances.unwrap_or(recent.count().max(1));
        let held = inquiry.count(slot, KEEP).min(found).max(inquiry.count(slot, FOUND));
        // A further instance may come at any time, but a pose that has withstood searches will withstand more.
        let patience = if wanted.instances.is_some() { 4f64.powi(object.idle_searches) } else { 1.0 };
        let is_due =
            held < expected || (time - object.last_search >= period * patience && !inquiry.has_all(slot, SURE));
        if is_due {
            (object.last_search, object.idle_searches) =
                (time, if held < expected { 0 } else { object.idle_searches.saturating_add(1) });
        }
        is_due
    }

    pub(super) fn learn(&mut self, inquiry: &Inquiry, attempts: &[Attempt]) {
        self.objects.iter_mut().for_each(|object| object.selector.forget());
        for &Attempt { cue, slot, share, is_hit } in attempts {
            let object = inquiry.wanted[slot].object;
            let mut poses = inquiry.candidates.iter().filter(|candidate| candidate.object == object);
            // A miss weighs fully where something else has shown the object, and by the even prior where not.
            let in_view = if poses.any(|candidate| candidate.interpretation.weight >= FOUND) { 1.0 } else { 0.5 };
            let selector = &mut self.objects[object].selector;
            if is_hit { selector.hit(cue) } else { selector.miss(cue, in_view * share) }
        }
    }
}
