//! Running the engine on each view, and keeping the leads.

use std::sync::Arc;

use rayon::prelude::*;
use scanlore_camera::{Pose, Pyramid};

use super::leads::{self, DECISIVE, Look};
use super::{Eyesight, Lead, Sector};
use crate::engine::{Attempt, Inquiry};
use crate::{Effort, Engine, Error, Interpretation, ObjectReport, Selector, Wanted};

/// The instances that a view makes room for. Look-alikes must not crowd out the object.
const ROOM: usize = 3;
/// The least log odds of a lead. From afar, the object itself has hardly more.
const FAINTEST: f32 = -7.0;
/// The leads whose poses are checked again in a view.
const FOLLOWED: usize = 4;
/// The chance that the object is in a view that shows no lead.
const IN_ANY_VIEW: f32 = 0.1;

pub(super) struct Observer {
    engine: Arc<Engine>,
    object: usize,
    selector: Selector,
    pub(super) leads: Vec<Lead>,
    pub(super) report: Option<ObjectReport>,
}

impl Observer {
    pub(super) fn new(engine: Arc<Engine>, object: usize) -> Result<Self, Error> {
        if object >= engine.targets.len() {
            return Err(Error::Object { index: object, count: engine.targets.len() });
        }
        Ok(Self { selector: engine.selector(), engine, object, leads: Vec::new(), report: None })
    }

    /// The cues are chosen for the best lead in view, or else for the whole frame.
    pub(super) fn observe(
        &mut self,
        view: &Pyramid,
        camera_from_start: &Pose,
        slip: f32,
        sector: &Sector,
    ) -> Result<Eyesight, Error> {
        let (engine, object, camera) = (&*self.engine, self.object, view.full().intrinsics);
        let (target, wanted) = (&engine.targets[object], [Wanted { object, instances: Some(ROOM) }]);
        let mut inquiry = Inquiry::new(engine, view, &wanted)?;
        inquiry.least = FAINTEST.exp();
        let open = self.leads.iter().filter(|lead| !lead.is_dismissed);
        let predicted = open.map(|lead| (camera_from_start * lead.start_from_object(), lead));
        let predicted: Vec<_> = predicted.filter(|(pose, _)| target.window([pose], &camera).is_some()).collect();
        let whole = engine.monitor.observe(view, &inquiry.whole());
        let region = target.window(predicted.first().map(|(pose, _)| pose), &camera);
        let there = region.map(|window| engine.monitor.observe(view, &window)).filter(|there| there.distance.is_some());
        inquiry.select(there.unwrap_or(whole), &self.selector);
        let follow = |(pose, _): &(Pose, f32)| {
            let guess = [Interpretation::rough(camera_from_start * pose, target.diameter, 1.0)];
            engine.verifier.check(view, object, &guess, Effort::Follow)
        };
        let followed: Vec<_> =
            predicted.par_iter().take(FOLLOWED).flat_map(|(_, lead)| &lead.poses).map(follow).collect();
        inquiry.add(object, followed.concat());
        let attempts = inquiry.search(&[0])?;

        self.selector.forget();
        let in_view = predicted.first().map_or(0.0, |(_, lead)| lead.probability()).max(IN_ANY_VIEW);
        for Attempt { cue, is_hit, .. } in attempts {
            if is_hit { self.selector.hit(cue) } else { self.selector.miss(cue, in_view) }
        }
        let eyesight = Eyesight::new(engine, object, whole, camera, view.noise());
        let (start_from_camera, exposure) =
            (camera_from_start.inverse(), |pose: &Pose| engine.verifier.exposure(view, object, pose));
        let look = Look { target, eyesight: &eyesight, start_from_camera, slip, exposure: &exposure };
        let mut sightings = inquiry.sightings(0);
        // Outside the sector, the corners of walls and shelves would keep the robot busy.
        sightings.retain(|sighting| {
            let centre = look.start_from_camera * sighting.poses[0].pose * target.centre;
            let beyond = sector.gap(&centre.xy()).max(centre.z - sector.height);
            beyond < target.diameter + slip || sighting.odds.ln() >= DECISIVE
        });
        leads::update(&mut self.leads, &sightings, &look);
        self.report = inquiry.reports.pop();
        Ok(eyesight)
    }

    pub(super) fn dismiss(&mut self, index: usize) {
        self.leads.iter_mut().skip(index).take(1).for_each(|lead| lead.is_dismissed = true);
        self.leads.sort_by_key(|lead| lead.is_dismissed);
    }
}
