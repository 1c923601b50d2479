//! Looking for an object with a robot that can move: the paper's section IV, and a policy that plans its views.
//!
//! [`Search`] is a state machine. The robot tells it an [`Event`], and gets an [`Action`] at once; it never waits or
//! drives. Inside, and for a [`SearchPolicy`], everything is in the frame of the robot's first stance.

mod aim;
mod belief;
mod eyesight;
mod leads;
mod map;
mod observer;
mod pilot;
mod policy;
mod protocol;
mod routes;
mod settings;
mod watchdog;

use std::sync::Arc;
use std::time::{Duration, Instant};

use nalgebra::{Isometry3, Point3};
use scanlore_camera::{Frame, Point, Pose, Pyramid, Stance, Vector};

pub use belief::Site;
pub use eyesight::Eyesight;
pub use leads::Lead;
pub use map::{CELL, Footing, Map};
pub use policy::{Decision, GainPolicy, Knowledge, PaperPolicy, RandomWalk, SearchPolicy, View};
pub use protocol::{Action, Event, Motion, Purpose, Reason, Verdict};
pub use routes::VIEW_COST;
pub use settings::{Robot, SearchSettings, Sector};

use crate::{Engine, Error, ObjectReport};
use observer::Observer;
use pilot::Leg;
use routes::Routes;
use watchdog::{Ending, Order, Watchdog, turn};

/// An x and y on the floor, in the start's frame.
pub type Place = nalgebra::Point2<f32>;

/// With more of the sector unseen, "absent" would be a guess.
const MOST_UNSEEN: f32 = 0.3;
/// The routes that may turn out to be blind between two frames.
const MAX_DETOURS: usize = 24;

/// One search for one object.
pub struct Search {
    observer: Observer,
    policy: Box<dyn SearchPolicy>,
    settings: SearchSettings,
    map: Map,
    world_from_start: Option<Isometry3<f64>>,
    views: Vec<View>,
    refused: Vec<View>,
    /// The motion under way.
    pending: Option<Pending>,
    watchdog: Watchdog,
    verdict: Option<Verdict>,
    planning: Duration,
}

struct Pending {
    order: Order,
    view: View,
    /// The voxels that it is to show.
    voxels: Vec<pilot::Voxel>,
    has_failed: bool,
}

impl Search {
    /// A search for one of an engine's objects, by the default policy. Fails on a setting that is out of range.
    pub fn new(engine: impl Into<Arc<Engine>>, object: usize, settings: SearchSettings) -> Result<Self, Error> {
        settings.check()?;
        let (observer, map) = (Observer::new(engine.into(), object)?, Map::new(&settings));
        Ok(Self {
            observer,
            policy: Box::new(GainPolicy),
            settings,
            map,
            world_from_start: None,
            views: Vec::new(),
            refused: Vec::new(),
            pending: None,
            watchdog: Watchdog::default(),
            verdict: None,
            planning: Duration::ZERO,
        })
    }

    /// The same search by another policy.
    pub fn with_policy(self, policy: Box<dyn SearchPolicy>) -> Self {
        Self { policy, ..self }
    }

    /// The room as it has seen it.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// What may be the object: open leads first, and the most probable first.
    pub fn leads(&self) -> &[Lead] {
        &self.observer.leads
    }

    /// The views that it has used.
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// The conditions and the cues of the last view.
    pub fn report(&self) -> Option<&ObjectReport> {
        self.observer.report.as_ref()
    }

    /// The time that the last view took apart from recognition: the map, the belief, and the choice of the next.
    pub fn planning_time(&self) -> Duration {
        self.planning
    }

    /// Takes what has happened, and says what to do. The first event is a frame from the start.
    ///
    /// A frame or stance that is not valid gives an error and changes nothing.
    pub fn step(&mut self, event: Event) -> Result<Action, Error> {
        if let Some(verdict) = self.verdict {
            return Ok(Action::Stop(verdict));
        }
        let action = match event {
            Event::Frame { frame, stance } => self.take(frame, &stance)?,
            Event::NoFrame => self.watchdog.stalled().map(|()| Action::Look),
            Event::MotionFailed => match &mut self.pending {
                Some(Pending { has_failed: has_failed @ false, .. }) => {
                    *has_failed = true;
                    Ok(Action::Look)
                }
                _ => self.watchdog.moved(Ending::Short).map(|()| Action::Look),
            },
        };
        let action = action.unwrap_or_else(|reason| Action::Stop(Verdict::GaveUp(reason)));
        if let Action::Stop(verdict) = action {
            self.verdict = Some(verdict);
        }
        Ok(action)
    }

    fn take(&mut self, frame: &Frame, stance: &Stance) -> Result<Result<Action, Reason>, Error> {
        if !stance.camera_from_world(1.0).to_matrix().sum().is_finite() {
            return Err(scanlore_camera::Error::Invalid("stance").into());
        }
        let (pyramid, robot) = (Pyramid::new(frame)?, self.settings.robot);
        let world_from_start = self.world_from_start.unwrap_or(stance.world_from_base());
        let camera_from_world = frame.camera_from_world.unwrap_or(stance.camera_from_world(robot.camera_height.into()));
        let camera_from_start: Pose = (camera_from_world * world_from_start).cast();
        let base: Pose = world_from_start.inv_mul(&stance.world_from_base()).cast();
        let (place, heading) = (Place::from(base.translation.vector.xy()), base.rotation.euler_angles().2);
        let eye = camera_from_start.inverse_transform_point(&Point::origin());
        if (eye - Point::new(place.x, place.y, robot.camera_height)).norm() > robot.radius + 0.3 {
            return Err(Error::Setting(
                "the frame's camera_from_world is not on the robot; it must be in the stance's frame, with the floor at z = 0",
            ));
        }
        if !self.watchdog.is_fresh(&pyramid, frame.time) {
            return Ok(self.watchdog.stalled().map(|()| Action::Look));
        }
        self.world_from_start = Some(world_from_start);
        let axis = camera_from_start.inverse_transform_vector(&Vector::z());
        let view = View { place, yaw: axis.y.atan2(axis.x), tilt: axis.z.clamp(-1.0, 1.0).asin() };
        if let Err(reason) = self.arrive(&view, heading) {
            return Ok(Err(reason));
        }
        // A base that steers by odometry arrives where it was sent even after a jump. Only the frame can tell.
        let start = Instant::now();
        let surfaces = self.map.surfaces(&pyramid, &camera_from_start);
        if !self.views.is_empty() && self.map.is_contradicted(&surfaces) {
            return Ok(Err(Reason::OdometryJumped));
        }
        self.planning = start.elapsed();
        let eyesight = self.observer.observe(&pyramid, &camera_from_start, self.map.slip, &self.settings.sector)?;
        let start = Instant::now();
        self.views.push(view);
        self.map.add(&pyramid, &camera_from_start, &surfaces, &eyesight);
        self.map.age();
        self.map.clear(&place, robot.radius);
        let action = self.plan(&eyesight, &camera_from_start, heading);
        self.planning += start.elapsed();
        Ok(action)
    }

    /// Compares where the robot is with where it was sent.
    fn arrive(&mut self, view: &View, heading: f32) -> Result<(), Reason> {
        let Some(pending) = self.pending.take() else { return Ok(()) };
        let is_aimed = turn(view.yaw, pending.view.yaw).abs().max((view.tilt - pending.view.tilt).abs()) < 0.25;
        let ending = match pending.order.ending(&view.place, heading, pending.has_failed) {
            Ending::Arrived if pending.has_failed || !is_aimed => Ending::Short,
            ending => ending,
        };
        let (order, robot) = (&pending.order, &self.settings.robot);
        // A base that is off its orders, and does not know why, may be that far off on the map too.
        self.map.slip +=
            robot.drift * order.length() + if pending.has_failed { 0.0 } else { order.error(&view.place, heading) };
        if ending == Ending::Arrived {
            self.map.tried(&pending.voxels);
        } else {
            let was_stopped = (view.place - order.path[0]).norm() > CELL || !self.refused.is_empty();
            let onwards = order.onwards(&view.place).filter(|_| pending.has_failed && was_stopped && !order.is_free);
            onwards.into_iter().for_each(|way| self.map.bar(&(view.place + way * (robot.radius + 2.5 * CELL))));
            self.refused.push(pending.view);
        }
        self.watchdog.moved(ending)
    }

    fn plan(&mut self, eyesight: &Eyesight, camera_from_start: &Pose, heading: f32) -> Result<Action, Reason> {
        let present = self.views[self.views.len() - 1].place;
        let (start, mut routes) = (self.map.column(&present).ok_or(Reason::NoWay)?, None);
        for _ in 0..MAX_DETOURS + self.leads().len() {
            let knowledge = Knowledge {
                settings: &self.settings,
                map: &self.map,
                leads: &self.observer.leads,
                eyesight,
                views: &self.views,
                refused: &self.refused,
                routes: routes.take().unwrap_or_else(|| Routes::new(&self.map, &self.settings.robot, start)),
            };
            match self.policy.decide(&knowledge) {
                Decision::Object(index) => return self.found(index, camera_from_start),
                Decision::Spent => return self.spent(knowledge.out_of_reach()),
                Decision::NotAnObject(index) => {
                    routes = Some(knowledge.routes);
                    self.observer.dismiss(index);
                }
                Decision::Go(..) if self.views.len() >= self.settings.max_views => return Err(Reason::OutOfViews),
                Decision::Go(view, purpose) => match pilot::next_leg(&knowledge, &view.place).ok_or(Reason::NoWay)? {
                    Leg::Whole(corners) => return Ok(self.send(corners, view, heading, purpose, Vec::new())),
                    Leg::Look(corners, view, voxels) => {
                        return Ok(self.send(corners, view, heading, Purpose::Way, voxels));
                    }
                    Leg::Blind(voxels) => self.map.tried(&voxels),
                },
            }
        }
        Err(Reason::NoWay)
    }

    fn found(&self, index: usize, camera_from_start: &Pose) -> Result<Action, Reason> {
        let lead = self.leads().get(index).ok_or(Reason::Unsure)?;
        Ok(Action::Stop(Verdict::Found {
            camera_from_object: camera_from_start * lead.start_from_object(),
            world_from_object: self.world_from_start.unwrap_or_default() * lead.start_from_object().cast(),
            probability: lead.probability(),
        }))
    }

    fn spent(&self, out_of_reach: f32) -> Result<Action, Reason> {
        let unseen = self.map.unseen(&self.settings.sector).max(out_of_reach);
        match unseen {
            _ if self.leads().iter().any(|lead| lead.probability() > 0.95) => Err(Reason::Unsure),
            ..MOST_UNSEEN => Ok(Action::Stop(Verdict::Absent { unseen })),
            _ => Err(Reason::NoWay),
        }
    }

    /// The base keeps the heading of its last leg, as far as the head can pan.
    fn send(
        &mut self,
        corners: Vec<Place>,
        view: View,
        heading: f32,
        purpose: Purpose,
        voxels: Vec<pilot::Voxel>,
    ) -> Action {
        let (present, robot) = (self.views[self.views.len() - 1].place, &self.settings.robot);
        let last = corners.last().copied().unwrap_or(present);
        let via = if robot.own_navigation { &[] } else { &corners[..corners.len().saturating_sub(1)] };
        let leg = last - via.last().unwrap_or(&present);
        let pan =
            turn(if corners.is_empty() { heading } else { leg.y.atan2(leg.x) }, view.yaw).clamp(-robot.pan, robot.pan);
        let world_from_start = self.world_from_start.unwrap_or_default();
        let in_world = |place: &Place| (world_from_start * Point3::new(place.x, place.y, 0.0).cast()).xy().into();
        let goal = Stance {
            position: in_world(&last),
            heading: turn(0.0, world_from_start.rotation.euler_angles().2 as f32 + view.yaw - pan).into(),
            pan: pan.into(),
            tilt: view.tilt.clamp(robot.tilt[0], robot.tilt[1]).into(),
        };
        let motion = Motion { via: via.iter().map(in_world).collect(), goal, purpose };
        let order = Order {
            path: [&[present], via, &[last]].concat(),
            headings: [heading, view.yaw - pan],
            is_free: robot.own_navigation,
        };
        self.pending =
            Some(Pending { order, view: View { tilt: goal.tilt as f32, ..view }, voxels, has_failed: false });
        Action::Move(motion)
    }
}
