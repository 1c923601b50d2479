//! Object models, locating and tracking.

use std::path::PathBuf;
use std::sync::Mutex;

use numpy::PyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use scanlore::camera::{Mesh, Paint};
use scanlore::perception::{self, FrameReport, State};
use scanlore::recognition::{Settings, learn};
use scanlore::{files, object};

use crate::arrays::{Any, is_of, matrix, untyped, values};
use crate::calls::{at_length, briefly_with, exception, keys};
use crate::frame::Frame;

/// What is known of one object, learnt from V×3 vertices in metres, T×3 triangles and perhaps V×3 colours of uint8.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Model(pub(crate) object::Model);

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (vertices, triangles, *, colours = None, name = "object"))]
    fn new(vertices: &Any, triangles: &Any, colours: Option<&Any>, name: &str) -> PyResult<Self> {
        let points = values::<f32>(vertices, "vertices", &[0, 3])?
            .as_chunks()
            .0
            .iter()
            .map(|&place: &[f32; 3]| place.into())
            .collect();
        let corner = |index: i64| u32::try_from(index).unwrap_or(u32::MAX);
        let triangles = values::<i64>(triangles, "triangles", &[0, 3])?
            .as_chunks()
            .0
            .iter()
            .map(|indices| indices.map(corner))
            .collect();
        let paint = match colours {
            Some(colours) if !is_of::<u8>(&untyped(colours)?) => {
                return Err(PyValueError::new_err("colours must be uint8"));
            }
            Some(colours) => Paint::Vertices(values(colours, "colours", &[0, 3])?.as_chunks().0.to_vec()),
            None => Paint::None,
        };
        let name = name.to_owned();
        at_length(vertices.py(), move |_| learn(&name, Mesh::new(points, triangles, paint)?)).map(Self)
    }

    /// Reads a model, or learns one from a .ply, .obj or .stl file in these units.
    #[staticmethod]
    #[pyo3(signature = (path, units = "m"))]
    fn load(py: Python, path: PathBuf, units: &str) -> PyResult<Self> {
        let unit = units.parse().map_err(exception)?;
        at_length(py, move |_| files::read_model(&path, unit)).map(Self)
    }

    /// Writes it whole or not at all, in the place of any file of that name.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| files::write_whole(&path, &self.0.to_bytes()?)).map_err(exception)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The width of a ball that holds it.
    #[getter]
    fn diameter(&self) -> f32 {
        self.0.target().diameter
    }
}

/// One instance of an object in a frame.
#[pyclass(frozen, get_all, module = "scanlore")]
pub(crate) struct Estimate {
    /// The place of its model.
    object: usize,
    /// Its number, which a tracker keeps from frame to frame.
    id: u32,
    /// "found", "tentative" or "lost".
    state: String,
    probability: f32,
    camera_from_object: Py<PyArray2<f64>>,
    /// Of x, y and z and the turns about them, along the camera's axes.
    covariance: Py<PyArray2<f64>>,
}

/// Finds objects in frames, and follows them. The settings are the keys of a settings file.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Tracker(Mutex<perception::Tracker>);

#[pymethods]
impl Tracker {
    #[new]
    #[pyo3(signature = (models, **settings))]
    fn new(py: Python, models: Vec<PyRef<Model>>, settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let (settings, models): (Settings, Vec<_>) =
            (keys(settings)?, models.iter().map(|model| model.0.clone()).collect());
        at_length(py, move |_| settings.tracker(models)).map(|tracker| Self(Mutex::new(tracker)))
    }

    /// The instances in the next frame, each object's best first. A frame that is refused changes nothing.
    fn track(&self, py: Python, frame: &Frame) -> PyResult<Vec<Estimate>> {
        let report = frame.lend(py, |frame| {
            briefly_with(py, &self.0, |tracker| Ok(tracker.track(frame, &tracker.engine().everything())?))
        });
        report.map(|report| estimates(py, &report))
    }

    /// The same for a frame on its own. What is being tracked is neither used nor changed.
    fn locate(&self, py: Python, frame: &Frame) -> PyResult<Vec<Estimate>> {
        let report = frame.lend(py, |frame| {
            briefly_with(py, &self.0, |tracker| Ok(tracker.engine().locate(frame, &tracker.engine().everything())?))
        });
        report.map(|report| estimates(py, &report))
    }

    /// Forgets what is being tracked, for a new sequence.
    fn reset(&self, py: Python) -> PyResult<()> {
        briefly_with(py, &self.0, |tracker| {
            tracker.reset();
            Ok(())
        })
    }
}

fn estimates(py: Python, report: &FrameReport) -> Vec<Estimate> {
    let convert = |(object, estimate): (usize, &perception::Estimate)| Estimate {
        object,
        id: estimate.id,
        state: format!("{:?}", estimate.state).to_lowercase(),
        probability: estimate.probability,
        camera_from_object: matrix(py, &estimate.camera_from_object.to_matrix()),
        covariance: matrix(py, &estimate.covariance),
    };
    let all =
        report.objects.iter().flat_map(|report| report.instances.iter().map(|estimate| (report.object, estimate)));
    all.filter(|(_, estimate)| estimate.state != State::Searching).map(convert).collect()
}
