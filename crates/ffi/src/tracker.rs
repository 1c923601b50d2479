//! Locating and tracking.

use std::ffi::c_char;

use scanlore::camera::Pose;
use scanlore::perception::{Estimate, State, Tracker};
use scanlore::recognition::Settings;

use crate::arguments::{self, changeable, check, create, free, given, slice};
use crate::frame::ScanloreFrame;
use crate::model::ScanloreModel;
use crate::status::{Outcome, ScanloreStatus, guard, parallel};

/// Finds objects in frames, and follows them.
pub struct ScanloreTracker {
    inner: Tracker,
    estimates: Vec<ScanloreEstimate>,
}

/// How an instance stands.
#[repr(C)]
pub enum ScanloreState {
    /// It is seen in this frame, and is probably the object.
    Found,
    /// Something is seen that may be it, or that fits it in several poses.
    Tentative,
    /// It was found before, and is not seen now.
    Lost,
}

/// One instance of an object.
#[repr(C)]
pub struct ScanloreEstimate {
    /// The place of its model, from 0.
    pub object: usize,
    /// Its number, which a tracker keeps from frame to frame.
    pub id: u32,
    /// How it stands.
    pub state: ScanloreState,
    /// That it is the object, at about this pose.
    pub probability: f32,
    /// Its pose.
    pub camera_from_object: [f64; 16],
    /// Of x, y and z and the turns about them, along the camera's axes.
    pub covariance: [f32; 36],
}

pub(crate) fn rows(pose: &Pose) -> [f64; 16] {
    let matrix = pose.to_matrix();
    std::array::from_fn(|at| matrix[(at / 4, at % 4)].into())
}

/// Makes a tracker for `count` models. `settings` is null, or JSON such as `{"frame_budget": 25}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_tracker_new(
    models: *const *const ScanloreModel,
    count: usize,
    settings: *const c_char,
    out: *mut *mut ScanloreTracker,
) -> ScanloreStatus {
    guard(|| unsafe {
        create(out, || {
            let settings: Settings = arguments::settings(settings, "settings")?;
            let models = slice(models, count, "models")?.iter().map(|&model| Ok(given(model, "a model")?.0.clone()));
            let models = models.collect::<Outcome<Vec<_>>>()?;
            Ok(ScanloreTracker { inner: parallel(|| settings.tracker(models))?, estimates: Vec::new() })
        })
    })
}

/// Takes the next frame. The estimates belong to the tracker, and last until its next call. A refused frame changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_track(
    tracker: *mut ScanloreTracker,
    frame: *const ScanloreFrame,
    estimates: *mut *const ScanloreEstimate,
    count: *mut usize,
) -> ScanloreStatus {
    guard(|| unsafe { look(tracker, frame, estimates, count, true) })
}

/// The same for a frame on its own. What is being tracked is neither used nor changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_locate(
    tracker: *mut ScanloreTracker,
    frame: *const ScanloreFrame,
    estimates: *mut *const ScanloreEstimate,
    count: *mut usize,
) -> ScanloreStatus {
    guard(|| unsafe { look(tracker, frame, estimates, count, false) })
}

/// Forgets what is being tracked, for a new sequence.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_tracker_reset(tracker: *mut ScanloreTracker) -> ScanloreStatus {
    guard(|| unsafe { changeable(tracker, "tracker").map(|tracker| tracker.inner.reset()) })
}

/// Frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_tracker_free(tracker: *mut ScanloreTracker) {
    unsafe { free(tracker) }
}

unsafe fn look(
    tracker: *mut ScanloreTracker,
    frame: *const ScanloreFrame,
    out: *mut *const ScanloreEstimate,
    count: *mut usize,
    is_tracking: bool,
) -> Outcome {
    check(out, "estimates").and(check(count, "count"))?;
    unsafe {
        out.write(std::ptr::null());
        count.write(0);
    }
    let (ScanloreTracker { inner, estimates }, frame) =
        unsafe { (changeable(tracker, "tracker")?, given(frame, "frame")?.frame()?) };
    let wanted = inner.engine().everything();
    let report =
        parallel(|| if is_tracking { inner.track(&frame, &wanted) } else { inner.engine().locate(&frame, &wanted) })?;
    let convert = |object, estimate: &Estimate| {
        let state = match estimate.state {
            State::Found => ScanloreState::Found,
            State::Tentative => ScanloreState::Tentative,
            State::Lost => ScanloreState::Lost,
            State::Searching => return None,
        };
        let (camera_from_object, covariance) =
            (rows(&estimate.camera_from_object), std::array::from_fn(|at| estimate.covariance[at]));
        Some(ScanloreEstimate {
            object,
            id: estimate.id,
            state,
            probability: estimate.probability,
            camera_from_object,
            covariance,
        })
    };
    let all = report
        .objects
        .iter()
        .flat_map(|report| report.instances.iter().filter_map(|estimate| convert(report.object, estimate)));
    *estimates = all.collect();
    unsafe {
        out.write(estimates.as_ptr());
        count.write(estimates.len());
    }
    Ok(())
}
