//! Normals, the tree of segments, and their features: ours, or those of a function in Python.

use std::sync::Arc;

use numpy::{IntoPyArray, Ix2, PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods, ToPyArray};
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use scanlore::features::{self, Descriptor, Features};
use scanlore::geometry::{Surface, normals_from_fn};
use scanlore::segtree::SegmentTree;
use scanlore::{Discovery, Segmented, Settings};

use crate::arrays::{Any, Points, cloud, table, typed};
use crate::calls::{at_length, briefly, exception, keys};

/// Up to this many points, normals take too little time for Ctrl-C to matter, and so need no copy.
const BRIEF_POINTS: usize = 1_000_000;

/// The upward unit normal of each of N×3 points, from its `k` nearest, itself included. One that is not finite gets NaN.
#[pyfunction]
#[pyo3(signature = (points, k = 16))]
pub(crate) fn normals<'py>(points: &Any<'py>, k: usize) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (py, array) = (points.py(), Points::new(points)?);
    let (count, positions) = array.positions();
    let found = if count <= BRIEF_POINTS {
        briefly(py, move || Ok(normals_from_fn(count, positions, k)?))?
    } else {
        let copy: Vec<[f64; 3]> = py.detach(move || (0..count).map(positions).collect());
        at_length(py, move |_| Ok(normals_from_fn(count, |index| copy[index], k)?))?
    };
    table(py, found.into_iter().map(Into::into).collect())
}

/// Nested segments over the voxels of a cloud that are not ground. Each array is made anew when it is asked for.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Tree {
    parts: Arc<(Surface, SegmentTree)>,
    places: Option<Vec<i64>>,
    settings: Settings,
}

#[pymethods]
impl Tree {
    /// The V×3 centroids of the voxels, in a frame of the cloud's own with z up.
    #[getter]
    fn points<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        table(py, self.parts.0.points().iter().map(|&point| point.into()).collect())
    }

    /// Their normals.
    #[getter]
    fn normals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        table(py, self.parts.0.planes().iter().map(|plane| plane.normal.into()).collect())
    }

    /// Their heights above the ground.
    #[getter]
    fn heights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.parts.0.heights().to_pyarray(py)
    }

    /// The number of points in each.
    #[getter]
    fn counts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        self.parts.0.counts().to_pyarray(py)
    }

    /// Their intensity from 0 to 2, if the cloud has any.
    #[getter]
    fn intensity<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f32>>> {
        self.parts.0.intensity().map(|values| values.to_pyarray(py))
    }

    /// Every voxel once, ordered so that each segment's are side by side.
    #[getter]
    fn order<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        self.parts.1.order().to_pyarray(py)
    }

    /// For each segment, the start and the end of its voxels in `order`.
    #[getter]
    fn spans<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        table(py, self.parts.1.nodes().iter().map(|node| [node.span.start as i64, node.span.end as i64]).collect())
    }

    /// For each segment, the smallest that holds it, or -1.
    #[getter]
    fn parents<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.parts.1.nodes().iter().map(|node| node.parent.map_or(-1, |parent| parent as i64)))
    }

    /// For each segment, the level at which it forms; 0 is the finest.
    #[getter]
    fn levels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.parts.1.nodes().iter().map(|node| node.level as i64))
    }

    /// For each input point its voxel, or -1 if it is ground or unusable. None within a descriptor.
    #[getter]
    fn places<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
        self.places.as_ref().map(|places| places.to_pyarray(py))
    }

    /// The voxels of a segment.
    fn members<'py>(&self, py: Python<'py>, segment: usize) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let tree = Some(&self.parts.1).filter(|tree| segment < tree.len());
        Ok(tree
            .ok_or_else(|| PyIndexError::new_err(format!("there is no segment {segment}")))?
            .members(segment)
            .to_pyarray(py))
    }

    fn __len__(&self) -> usize {
        self.parts.1.len()
    }
}

/// The tree of a cloud's segments. The settings are those of `discover`.
#[pyfunction]
#[pyo3(signature = (points, *, intensity = None, sensor = None, **settings))]
pub(crate) fn tree(
    points: &Any,
    intensity: Option<&Any>,
    sensor: Option<&Any>,
    settings: Option<&Bound<PyDict>>,
) -> PyResult<Tree> {
    let (settings, cloud) =
        (Settings::from_keys(keys(settings)?).map_err(exception)?, cloud(points, intensity, sensor)?);
    at_length(points.py(), move |_| {
        let Segmented { voxels, standing, surface, tree } = Discovery::new(settings).segment(&cloud)?;
        let mut of_voxels = vec![-1; voxels.counts().len()];
        standing.iter().zip(0..).for_each(|(&voxel, place)| of_voxels[voxel as usize] = place);
        let places = voxels.of_points().map(|voxel| voxel.map_or(-1, |voxel| of_voxels[voxel])).collect();
        Ok(Tree { parts: Arc::new((surface, tree)), places: Some(places), settings })
    })
}

/// The features of the tree's preset, as a row for each segment.
#[pyfunction]
#[pyo3(name = "features")]
pub(crate) fn describe<'py>(py: Python<'py>, tree: &Tree) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (parts, settings) = (tree.parts.clone(), tree.settings);
    // A descriptor that calls this is already on a thread of the pool, and must not wait for another.
    let columns = match tree.places {
        Some(_) => at_length(py, move |_| Ok(Discovery::new(settings).descriptor.describe(&parts.0, &parts.1)?))?,
        None => briefly(py, || Ok(Discovery::new(settings).descriptor.describe(&parts.0, &parts.1)?))?,
    };
    let (length, count) = columns.shape();
    Vec::from(columns.data).into_pyarray(py).reshape([count, length])
}

/// A function from a tree to a row for each of its segments.
struct PythonDescriptor {
    function: Py<PyAny>,
    name: String,
    settings: Settings,
}

/// What puts a function, if there is one, in the place of a preset's descriptor.
pub(crate) fn replacing(function: Option<&Any>) -> PyResult<impl FnOnce(Discovery) -> Discovery + Send + use<>> {
    let named = |function: &Any| {
        if !function.is_callable() {
            return Err(PyTypeError::new_err("the descriptor must be a function of a Tree"));
        }
        let name = function.getattr("__name__").or_else(|_| function.get_type().getattr("__name__"))?;
        Ok((function.clone().unbind(), format!("python:{name}")))
    };
    let own = function.map(named).transpose()?;
    Ok(move |stages: Discovery| match own {
        Some((function, name)) => {
            Discovery { descriptor: Box::new(PythonDescriptor { function, name, settings: stages.settings }), ..stages }
        }
        None => stages,
    })
}

impl Descriptor for PythonDescriptor {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn describe(&self, surface: &Surface, tree: &SegmentTree) -> Result<Features, features::Error> {
        if tree.is_empty() {
            return Ok(Features::zeros(0, 0));
        }
        let tree = Tree { parts: Arc::new((surface.clone(), tree.clone())), places: None, settings: self.settings };
        let rows = Python::try_attach(|py| {
            let rows = typed::<f32, Ix2>(
                self.function.call1(py, (tree,))?.bind(py),
                "the descriptor's result",
                &[0, 0],
                "CA",
            )?;
            PyResult::Ok(Features::from_vec(rows.shape()[1], rows.shape()[0], rows.to_vec()?))
        });
        rows.ok_or(features::Error::Setting("Python is shutting down"))?
            .map_err(|error| features::Error::Other(error.into()))
    }
}
