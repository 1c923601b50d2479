//! Following objects through a sequence.

use nalgebra::Isometry3;
use rayon::prelude::*;
use scanlore_camera::{Frame, Pose, Pyramid};

use crate::engine::{Attempt, FOUND, Inquiry, SURE, Sighting, UNANNOUNCED};
use crate::sweep::{self, Sweep};
use crate::track::{KEEP, Track};
use crate::{Engine, Error, FrameReport, MotionModel, ParticleFilter, Selector, State, StillOrMoving, Target, Wanted};

/// The modelled milliseconds of a frame's pyramid and monitor for a million pixels, and of following one instance.
const COST_PER_MEGAPIXEL: f32 = 5.0;
const COST_PER_TRACK: f32 = 1.5;
/// Poses within this many diameters of an instance's centre are that instance's.
const SAME_PLACE: f32 = 0.5;
/// The lost instances of an object that are remembered, beyond those that it is known to have.
const MAX_LOST: usize = 16;

/// How a [`Tracker`] works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackerSettings {
    /// The modelled milliseconds of a frame. With one, a search is spread over as many frames as it needs.
    pub budget: Option<f32>,
    /// The seconds between searches for further instances of an object, or for a better pose of an unsure one.
    pub search_period: f32,
    /// The particles of each instance.
    pub particles: usize,
    /// Decides the particles' noise.
    pub seed: u64,
}

impl Default for TrackerSettings {
    fn default() -> Self {
        Self { budget: None, search_period: 0.5, particles: 128, seed: 0 }
    }
}

/// Follows objects from frame to frame, and searches for those that are missing.
pub struct Tracker {
    engine: Engine,
    memory: Memory,
}

struct Memory {
    settings: TrackerSettings,
    motion: Box<dyn MotionModel>,
    objects: Vec<Object>,
    last: Option<(f64, Option<Isometry3<f64>>, [usize; 2])>,
    sweep: Sweep,
    last_id: u32,
}

struct Object {
    tracks: Vec<Track>,
    selector: Selector,
    last_search: f64,
    /// The searches since an instance was last missing.
    idle_searches: i32,
}

impl Tracker {
    /// Fails on a setting that is out of range.
    pub fn new(engine: Engine, settings: TrackerSettings) -> Result<Self, Error> {
        if !(settings.budget.is_none_or(|budget| budget > 0.0) && settings.search_period >= 0.0) {
            return Err(Error::Setting("the budget must be above 0, and the search period at least 0"));
        }
        if !(1..=100_000).contains(&settings.particles) {
            return Err(Error::Setting("the number of particles must be from 1 to 100,000"));
        }
        let motion = Box::new(StillOrMoving::default());
        let memory = Memory { settings, motion, objects: Vec::new(), last: None, sweep: Sweep::new(), last_id: 0 };
        let mut tracker = Self { engine, memory };
        tracker.reset();
        Ok(tracker)
    }

    /// The same tracker with another model of motion.
    pub fn with_motion(mut self, motion: Box<dyn MotionModel>) -> Self {
        self.memory.motion = motion;
        self
    }

    /// The engine.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Forgets everything, as for a new sequence.
    pub fn reset(&mut self) {
        let object = |_| Object {
            tracks: Vec::new(),
            selector: self.engine.selector(),
            last_search: f64::MIN,
            idle_searches: 0,
        };
        self.memory.objects = self.engine.targets.iter().map(object).collect();
        (self.memory.last, self.memory.last_id) = (None, 0);
        self.memory.sweep.clear();
    }

    /// Takes the next frame. A frame that is refused changes nothing, so the sequence can go on.
    pub fn track(&mut self, frame: &Frame, wanted: &[Wanted]) -> Result<FrameReport, Error> {
        let view = Pyramid::new(frame)?;
        let mut inquiry = Inquiry::new(&self.engine, &view, wanted)?;
        let memory = &mut self.memory;
        memory.predict(frame)?;
        memory.select(&mut inquiry);
        let followed = memory.follow(&mut inquiry, frame.time);
        let attempts = memory.search(&mut inquiry, followed, frame.time)?;
        memory.learn(&inquiry, &attempts);
        (0..wanted.len()).for_each(|slot| memory.fuse(&mut inquiry, slot, frame.time));
        Ok(FrameReport { objects: inquiry.reports })
    }
}

impl Memory {
    fn predict(&mut self, frame: &Frame) -> Result<(), Error> {
        if let Some((last, before_from_world, size)) = self.last {
            if frame.time < last {
                return Err(Error::TimeRunsBack { now: frame.time, last });
            }
            let both = frame.camera_from_world.zip(before_from_world);
            let odometry: Option<Pose> = both.map(|(now, before)| (now * before.inverse()).cast());
            for track in self.objects.iter_mut().flat_map(|object| &mut object.tracks) {
                track.filter.predict(&*self.motion, (frame.time - last) as f32, odometry.as_ref());
            }
            self.sweep.retain(|_| size == frame.intrinsics.size);
        }
        self.last = Some((frame.time, frame.camera_from_world, frame.intrinsics.size));
        Ok(())
    }

    /// Monitors each object's region of interest, and chooses its cues.
    fn select(&self, inquiry: &mut Inquiry) {
        let Inquiry { engine, view, wanted, .. } = *inquiry;
        let camera = &view.full().intrinsics;
        let observe = |wanted: &Wanted| {
            let seen = self.objects[wanted.object].tracks.iter().filter(|track| track.state != State::Lost);
            let window =
                engine.targets[wanted.object].window(seen.flat_map(|track| track.filter.particles()), camera)?;
            Some(engine.monitor.observe(view, &window)).filter(|conditions| conditions.distance.is_some())
        };
        let mut whole = None;
        for (conditions, wanted) in wanted.par_iter().map(observe).collect::<Vec<_>>().into_iter().zip(wanted) {
            let everywhere = || *whole.get_or_insert_with(|| engine.monitor.observe(view, &inquiry.whole()));
            inquiry.select(conditions.unwrap_or_else(everywhere), &self.objects[wanted.object].selector);
        }
    }

    /// Looks for each instance near its prediction, and gives their number.
    fn follow(&mut self, inquiry: &mut Inquiry, time: f64) -> usize {
        let Inquiry { engine, view, wanted, .. } = *inquiry;
        let objects = self.objects.iter_mut().enumerate();
        let objects = objects.filter(|(index, _)| wanted.iter().any(|wanted| wanted.object == *index));
        let tracks = objects.flat_map(|(index, object)| object.tracks.iter_mut().map(move |track| (index, track)));
        let tracks: Vec<_> = tracks.filter(|(_, track)| track.state != State::Lost || track.is_recent(time)).collect();
        let follow = |(object, track): (usize, &mut Track)| (object, track.follow(&*engine.verifier, view, object));
        let followed: Vec<_> = tracks.into_par_iter().with_max_len(1).map(follow).collect();
        let count = followed.len();
        followed.into_iter().for_each(|(object, poses)| inquiry.add(object, poses));
        count
    }

    fn search(&mut self, inquiry: &mut Inquiry, followed: usize, time: f64) -> Result<Vec<Attempt>, Error> {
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

    fn learn(&mut self, inquiry: &Inquiry, attempts: &[Attempt]) {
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

    /// Gives each pose that was seen to an instance, and reports them.
    fn fuse(&mut self, inquiry: &mut Inquiry, slot: usize, time: f64) {
        let Wanted { object, instances } = inquiry.wanted[slot];
        let (target, most) = (&inquiry.engine.targets[object], instances.unwrap_or(usize::MAX));
        let (mut seen, tracks) = (inquiry.sightings(slot), &mut self.objects[object].tracks);
        let is_held = |sighting: &Sighting| {
            tracks.iter().any(|track| track.state == State::Found && track.gap(sighting, target) < SAME_PLACE)
        };
        seen.retain(|sighting| {
            instances.is_some() || sighting.odds >= if is_held(sighting) { KEEP } else { UNANNOUNCED }
        });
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
