//! The steps of a robot's search.

use std::ffi::{CString, c_char};

use scanlore::camera::Stance;
use scanlore::perception::search::{Action, Event, Search, Verdict};
use scanlore::recognition::Settings;

use crate::arguments::{self, changeable, check, create, free, given};
use crate::frame::ScanloreFrame;
use crate::model::ScanloreModel;
use crate::status::{Failure, ScanloreStatus, c_text, guard, parallel};
use crate::tracker::rows;

/// One search for one object.
pub struct ScanloreSearch {
    inner: Search,
    /// What the last action points to.
    via: Vec<[f64; 2]>,
    reason: CString,
}

/// What the robot has to tell.
#[repr(C)]
pub enum ScanloreEvent {
    /// It stands still, at the start or after a motion, and has taken a frame.
    Frame,
    /// It refused the motion, or could not finish it.
    MotionFailed,
    /// The camera gave no frame in time.
    NoFrame,
}

/// Where a base stands and where its head looks, in the odometry's frame. z is up, and the floor is at 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ScanloreStance {
    /// The x and y of the base's middle.
    pub position: [f64; 2],
    /// From x to the base's front, anticlockwise.
    pub heading: f64,
    /// From the base's front to the camera's axis, anticlockwise.
    pub pan: f64,
    /// Of the camera's axis above the horizon.
    pub tilt: f64,
}

/// What the robot should do. The last three end the search.
#[repr(C)]
pub enum ScanloreOrder {
    /// Stay, and take a frame.
    Look,
    /// Drive straight through `via` to `goal`, and then take a frame.
    Move,
    /// The object is in the last frame.
    Found,
    /// No view is left in which it is likely to show.
    Absent,
    /// It could not go on.
    GaveUp,
}

/// An order, with the fields that belong to it. The others are zero. Its pointers last until the next step.
#[repr(C)]
pub struct ScanloreAction {
    /// What to do.
    pub order: ScanloreOrder,
    /// MOVE: the x and y of each corner before the goal.
    pub via: *const f64,
    /// MOVE: the number of those corners.
    pub via_count: usize,
    /// MOVE: where to stand and look.
    pub goal: ScanloreStance,
    /// FOUND: the pose in the last frame.
    pub camera_from_object: [f64; 16],
    /// FOUND: the pose in the odometry's frame.
    pub world_from_object: [f64; 16],
    /// FOUND: that it is the object.
    pub probability: f32,
    /// ABSENT: the share of the sector that no view has reached.
    pub unseen: f32,
    /// GAVE_UP: why.
    pub reason: *const c_char,
}

/// Makes a search. `settings` is as for a tracker; `search` is null, or JSON such as
/// `{"robot": {"radius": 0.25, "camera_height": 1.2}, "sector": {"range": 3}, "max_views": 40}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_search_new(
    model: *const ScanloreModel,
    settings: *const c_char,
    search: *const c_char,
    out: *mut *mut ScanloreSearch,
) -> ScanloreStatus {
    guard(|| unsafe {
        create(out, || {
            let (settings, search): (Settings, _) =
                (arguments::settings(settings, "settings")?, arguments::settings(search, "search")?);
            let model = given(model, "model")?.0.clone();
            let inner = parallel(|| Ok::<_, scanlore::Error>(Search::new(settings.engine([model])?, 0, search)?))?;
            Ok(ScanloreSearch { inner, via: Vec::new(), reason: CString::default() })
        })
    })
}

/// Takes a `ScanloreEvent`, and says what to do. Only FRAME, which comes first, needs `frame` and `stance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_search_step(
    search: *mut ScanloreSearch,
    event: u32,
    frame: *const ScanloreFrame,
    stance: *const ScanloreStance,
    out: *mut ScanloreAction,
) -> ScanloreStatus {
    guard(|| unsafe {
        let search = check(out, "out").and(changeable(search, "search"))?;
        let seen;
        let event = if event == ScanloreEvent::Frame as u32 {
            let &ScanloreStance { position, heading, pan, tilt } = given(stance, "stance")?;
            seen = given(frame, "frame")?.frame()?;
            Event::Frame { frame: &seen, stance: Stance { position, heading, pan, tilt } }
        } else if event == ScanloreEvent::MotionFailed as u32 {
            Event::MotionFailed
        } else if event == ScanloreEvent::NoFrame as u32 {
            Event::NoFrame
        } else {
            return Err(Failure::argument("event is not a ScanloreEvent"));
        };
        let action = parallel(|| search.inner.step(event))?;
        out.write(search.keep(action));
        Ok(())
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_search_free(search: *mut ScanloreSearch) {
    unsafe { free(search) }
}

impl ScanloreSearch {
    fn keep(&mut self, action: Action) -> ScanloreAction {
        let plain = |order| ScanloreAction {
            order,
            via: std::ptr::null(),
            via_count: 0,
            goal: ScanloreStance::default(),
            camera_from_object: [0.0; 16],
            world_from_object: [0.0; 16],
            probability: 0.0,
            unseen: 0.0,
            reason: std::ptr::null(),
        };
        match action {
            Action::Look => plain(ScanloreOrder::Look),
            Action::Move(motion) => {
                let Stance { position, heading, pan, tilt } = motion.goal;
                self.via = motion.via;
                let (via, goal) = (self.via.as_ptr().cast(), ScanloreStance { position, heading, pan, tilt });
                ScanloreAction { via, via_count: self.via.len(), goal, ..plain(ScanloreOrder::Move) }
            }
            Action::Stop(Verdict::Found { camera_from_object, world_from_object, probability }) => {
                let (camera_from_object, world) =
                    (rows(&camera_from_object), world_from_object.to_matrix().transpose());
                ScanloreAction {
                    camera_from_object,
                    world_from_object: std::array::from_fn(|at| world[at]),
                    probability,
                    ..plain(ScanloreOrder::Found)
                }
            }
            Action::Stop(Verdict::Absent { unseen }) => ScanloreAction { unseen, ..plain(ScanloreOrder::Absent) },
            Action::Stop(Verdict::GaveUp(reason)) => {
                self.reason = c_text(&reason.to_string());
                ScanloreAction { reason: self.reason.as_ptr(), ..plain(ScanloreOrder::GaveUp) }
            }
        }
    }
}
