//! Discovering classes, and labelling further clouds with them.

use std::sync::{Arc, Mutex};

use numpy::{IntoPyArray, PyArray1, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use scanlore::{Cloud, Discovery, Object, Settings};

use crate::arrays::{Any, cloud, untyped};
use crate::calls::{at_length, exception, keys, with_shared};
use crate::catalogue::Catalogue;
use crate::tree::replacing;

/// The class and the instance of each point of a cloud. 0 is none.
#[pyclass(frozen, get_all, module = "scanlore")]
pub(crate) struct Labels {
    classes: Py<PyArray1<u32>>,
    instances: Py<PyArray1<u32>>,
}

impl Labels {
    fn new(py: Python, scanlore::Labels { classes, instances }: scanlore::Labels) -> Self {
        Self { classes: classes.into_pyarray(py).unbind(), instances: instances.into_pyarray(py).unbind() }
    }
}

/// The result of discovery.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Discovered {
    /// The classes, which all clouds share.
    #[pyo3(get)]
    catalogue: Py<Catalogue>,
    /// The labels of each cloud.
    #[pyo3(get)]
    labels: Py<PyList>,
    objects: Vec<Object>,
}

#[pymethods]
impl Discovered {
    /// Each instance, with its cloud, foot, size, heading and parts.
    #[getter]
    fn objects<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        Ok(pythonize::pythonize(py, &self.objects)?)
    }
}

/// Finds the classes of one N×3 cloud, or those that a list of clouds share, with an intensity and a sensor for each.
///
/// `descriptor` takes a `Tree`, and gives a row of features for each segment. The settings are the keys of a settings file.
#[pyfunction]
#[pyo3(signature = (clouds, *, intensity = None, sensor = None, descriptor = None, **settings))]
pub(crate) fn discover(
    clouds: &Any,
    intensity: Option<&Any>,
    sensor: Option<&Any>,
    descriptor: Option<&Any>,
    settings: Option<&Bound<PyDict>>,
) -> PyResult<Discovered> {
    let (py, settings) = (clouds.py(), Settings::from_keys(keys(settings)?).map_err(exception)?);
    let (stages, clouds) =
        (replacing(descriptor)?(Discovery::new(settings)), one_or_several(clouds, intensity, sensor)?);
    let scanlore::Discovered { catalogue, labels, objects } =
        at_length(py, move |watch| stages.discover_watched(&clouds, watch))?;
    let labels = PyList::new(py, labels.into_iter().map(|labels| Labels::new(py, labels)))?.unbind();
    Ok(Discovered { catalogue: Py::new(py, Catalogue(catalogue))?, labels, objects })
}

fn one_or_several(clouds: &Any, intensity: Option<&Any>, sensor: Option<&Any>) -> PyResult<Vec<Cloud>> {
    let is_list = clouds.is_instance_of::<PyList>() || clouds.is_instance_of::<PyTuple>();
    if !is_list || clouds.len()? == 0 || untyped(&clouds.get_item(0)?)?.ndim() < 2 {
        return Ok(vec![cloud(clouds, intensity, sensor)?]);
    }
    let count = clouds.len()?;
    if [intensity, sensor].into_iter().flatten().any(|each| each.len().ok() != Some(count)) {
        return Err(PyValueError::new_err(format!(
            "intensity and sensor need an entry for each of the {count} clouds"
        )));
    }
    let one = |index: usize| {
        let [intensity, sensor] = [intensity, sensor].map(|each| each.map(|each| each.get_item(index)).transpose());
        let [intensity, sensor] = [intensity?, sensor?].map(|own| own.filter(|own| !own.is_none()));
        cloud(&clouds.get_item(index)?, intensity.as_ref(), sensor.as_ref())
    };
    (0..count).map(one).collect()
}

/// Labels one cloud after another with its own copy of a catalogue, and the descriptor that made that.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Classifier(Arc<Mutex<scanlore::Classifier>>);

#[pymethods]
impl Classifier {
    #[new]
    #[pyo3(signature = (catalogue, *, descriptor = None))]
    fn new(catalogue: &Catalogue, descriptor: Option<&Any>) -> PyResult<Self> {
        let classifier =
            scanlore::Classifier::with_stages(catalogue.0.clone(), replacing(descriptor)?).map_err(exception)?;
        Ok(Self(Arc::new(Mutex::new(classifier))))
    }

    /// The labels of N×3 points.
    #[pyo3(signature = (points, *, intensity = None, sensor = None))]
    fn classify(&self, points: &Any, intensity: Option<&Any>, sensor: Option<&Any>) -> PyResult<Labels> {
        let cloud = cloud(points, intensity, sensor)?;
        let labels = with_shared(points.py(), self.0.clone(), |classifier, watch| {
            Ok(classifier.classify_watched(&[cloud], watch)?[0].clone())
        })?;
        Ok(Labels::new(points.py(), labels))
    }
}

/// The labels of one cloud. For many, keep a `Classifier`.
#[pyfunction]
#[pyo3(signature = (catalogue, points, *, intensity = None, sensor = None, descriptor = None))]
pub(crate) fn classify(
    catalogue: &Catalogue,
    points: &Any,
    intensity: Option<&Any>,
    sensor: Option<&Any>,
    descriptor: Option<&Any>,
) -> PyResult<Labels> {
    Classifier::new(catalogue, descriptor)?.classify(points, intensity, sensor)
}
