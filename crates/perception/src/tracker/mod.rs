//! Following objects through a sequence.

mod fuse;
mod search;
mod sweep;
mod track;

use nalgebra::Isometry3;
use rayon::prelude::*;
use scanlore_camera::{Frame, Pose, Pyramid};

use crate::engine::Inquiry;
use crate::{Engine, Error, FrameReport, MotionModel, Selector, State, StillOrMoving, Wanted};
use sweep::Sweep;
use track::Track;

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
}
