//! The steps of a robot's search.

use std::sync::Mutex;

use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use scanlore::camera::Stance;
use scanlore::perception::search::{self, Event, SearchSettings, Verdict};
use scanlore::recognition::Settings;

use crate::arrays::matrix;
use crate::calls::{at_length, briefly_with, keys};
use crate::frame::Frame;
use crate::recognition::Model;

/// What the robot should do, with the fields that belong to that order. The others are None or empty.
#[derive(Default)]
#[pyclass(frozen, get_all, module = "scanlore")]
pub(crate) struct Action {
    /// "look" or "move", each followed by a frame; or the end: "found", "absent" or "gave_up".
    order: &'static str,
    /// move: the corners to drive straight through before the goal.
    via: Vec<(f64, f64)>,
    /// move: x, y, heading, pan and tilt.
    goal: Option<(f64, f64, f64, f64, f64)>,
    camera_from_object: Option<Py<PyArray2<f64>>>,
    world_from_object: Option<Py<PyArray2<f64>>>,
    probability: Option<f32>,
    /// absent: the share of the sector that no view has reached.
    unseen: Option<f32>,
    reason: Option<String>,
}

/// One search for one object. `robot` and `sector` have the keys of a scenario, and the settings those of a `Tracker`.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Search(Mutex<search::Search>);

#[pymethods]
impl Search {
    #[new]
    #[pyo3(signature = (model, *, robot = None, sector = None, max_views = None, **settings))]
    fn new(
        py: Python,
        model: &Model,
        robot: Option<&Bound<PyDict>>,
        sector: Option<&Bound<PyDict>>,
        max_views: Option<usize>,
        settings: Option<&Bound<PyDict>>,
    ) -> PyResult<Self> {
        let own = SearchSettings {
            robot: keys(robot)?,
            sector: keys(sector)?,
            max_views: max_views.unwrap_or(SearchSettings::default().max_views),
        };
        let (settings, model): (Settings, _) = (keys(settings)?, model.0.clone());
        at_length(py, move |_| Ok(Self(Mutex::new(search::Search::new(settings.engine([model])?, 0, own)?))))
    }

    /// Takes a frame from a robot that stands still, with its x, y, heading, pan and tilt. This comes first.
    fn step(&self, py: Python, frame: &Frame, stance: [f64; 5]) -> PyResult<Action> {
        let [x, y, heading, pan, tilt] = stance;
        frame.lend(py, |frame| {
            self.tell(py, Event::Frame { frame, stance: Stance { position: [x, y], heading, pan, tilt } })
        })
    }

    /// The robot refused the motion, or could not finish it.
    fn motion_failed(&self, py: Python) -> PyResult<Action> {
        self.tell(py, Event::MotionFailed)
    }

    /// The camera gave no frame in time.
    fn no_frame(&self, py: Python) -> PyResult<Action> {
        self.tell(py, Event::NoFrame)
    }
}

impl Search {
    fn tell(&self, py: Python, event: Event) -> PyResult<Action> {
        let plain = |order| Action { order, ..Action::default() };
        Ok(match briefly_with(py, &self.0, |search| Ok(search.step(event)?))? {
            search::Action::Look => plain("look"),
            search::Action::Move(motion) => {
                let Stance { position: [x, y], heading, pan, tilt } = motion.goal;
                Action {
                    via: motion.via.into_iter().map(Into::into).collect(),
                    goal: Some((x, y, heading, pan, tilt)),
                    ..plain("move")
                }
            }
            search::Action::Stop(Verdict::Found { camera_from_object, world_from_object, probability }) => Action {
                camera_from_object: Some(matrix(py, &camera_from_object.to_matrix())),
                world_from_object: Some(matrix(py, &world_from_object.to_matrix())),
                probability: Some(probability),
                ..plain("found")
            },
            search::Action::Stop(Verdict::Absent { unseen }) => Action { unseen: Some(unseen), ..plain("absent") },
            search::Action::Stop(Verdict::GaveUp(reason)) => {
                Action { reason: Some(reason.to_string()), ..plain("gave_up") }
            }
        })
    }
}
