//! NumPy's arrays, of any layout, as Rust's points and back.

use nalgebra::{SMatrix, Scalar};
use numpy::ndarray::{Array2, Dimension};
use numpy::{
    Element, IntoPyArray, Ix1, Ix2, PyArray, PyArray2, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArray,
    PyUntypedArray, PyUntypedArrayMethods, dtype,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use scanlore::Cloud;

use crate::calls::briefly;

pub(crate) type Any<'py> = Bound<'py, PyAny>;

/// `value` as an array of its own type.
pub(crate) fn untyped<'py>(value: &Any<'py>) -> PyResult<Bound<'py, PyUntypedArray>> {
    Ok(value.py().import("numpy")?.call_method1("asarray", (value,))?.cast_into()?)
}

pub(crate) fn is_of<T: Element>(array: &Bound<PyUntypedArray>) -> bool {
    array.dtype().is_equiv_to(&dtype::<T>(array.py()))
}

/// `value` as an aligned array of `T`, copied only if need be. `flags` may also ask for "C" order.
///
/// A side of 0 in `shape` may have any length.
pub(crate) fn typed<'py, T: Element, D: Dimension>(
    value: &Any<'py>,
    name: &str,
    shape: &[usize],
    flags: &str,
) -> PyResult<Bound<'py, PyArray<T, D>>> {
    let array = untyped(value)?;
    if array.ndim() != shape.len() || array.shape().iter().zip(shape).any(|(&own, &side)| side > 0 && own != side) {
        let sides: Vec<_> = shape.iter().map(|&side| if side > 0 { side.to_string() } else { "N".into() }).collect();
        return Err(PyValueError::new_err(format!(
            "{name} must have the shape ({}), not {:?}",
            sides.join(", "),
            array.shape()
        )));
    }
    let arguments = (array, dtype::<T>(value.py()), flags.chars().collect::<Vec<_>>());
    Ok(value.py().import("numpy")?.call_method1("require", arguments)?.cast_into()?)
}

/// The values of an array of this shape, row by row.
pub(crate) fn values<T: Element + Copy>(value: &Any, name: &str, shape: &[usize]) -> PyResult<Vec<T>> {
    Ok(typed::<T, numpy::IxDyn>(value, name, shape, "CA")?.to_vec()?)
}

/// N×3 coordinates, in place.
pub(crate) enum Points<'py> {
    Single(PyReadonlyArray<'py, f32, Ix2>),
    Double(PyReadonlyArray<'py, f64, Ix2>),
}

impl<'py> Points<'py> {
    pub(crate) fn new(value: &Any<'py>) -> PyResult<Self> {
        Ok(match is_of::<f32>(&untyped(value)?) {
            true => Self::Single(typed(value, "points", &[0, 3], "A")?.try_readonly()?),
            false => Self::Double(typed(value, "points", &[0, 3], "A")?.try_readonly()?),
        })
    }

    /// The number of points, and each one's position.
    pub(crate) fn positions(&self) -> (usize, impl Fn(usize) -> [f64; 3] + Send) {
        let (single, double) = match self {
            Self::Single(array) => (Some(array.as_array()), None),
            Self::Double(array) => (None, Some(array.as_array())),
        };
        let count = single.map(|view| view.nrows()).or(double.map(|view| view.nrows())).unwrap_or(0);
        (count, move |index: usize| match (&single, &double) {
            (Some(view), _) => [0, 1, 2].map(|axis| view[[index, axis]].into()),
            (_, Some(view)) => [0, 1, 2].map(|axis| view[[index, axis]]),
            _ => [f64::NAN; 3],
        })
    }
}

pub(crate) fn cloud(points: &Any, intensity: Option<&Any>, sensor: Option<&Any>) -> PyResult<Cloud> {
    let array = Points::new(points)?;
    let (count, positions) = array.positions();
    let intensity =
        intensity.map(|own| PyResult::Ok(typed::<f32, Ix1>(own, "intensity", &[0], "CA")?.to_vec()?)).transpose()?;
    let sensor = sensor.map(|own| values::<f64>(own, "sensor", &[3])).transpose()?;
    briefly(points.py(), move || {
        let cloud = intensity.into_iter().try_fold(Cloud::from_fn(count, positions)?, Cloud::with_intensity)?;
        Ok(cloud.with_sensors(sensor.map(|sensor| (0, [sensor[0], sensor[1], sensor[2]])))?)
    })
}

/// Rows as an N×`N` array.
pub(crate) fn table<T: Element, const N: usize>(py: Python<'_>, rows: Vec<[T; N]>) -> PyResult<Bound<'_, PyArray2<T>>> {
    let count = rows.len();
    rows.into_flattened().into_pyarray(py).reshape([count, N])
}

pub(crate) fn matrix<T: Scalar + Copy + Into<f64>, const N: usize>(
    py: Python,
    matrix: &SMatrix<T, N, N>,
) -> Py<PyArray2<f64>> {
    Array2::from_shape_fn([N, N], |at| matrix[at].into()).into_pyarray(py).unbind()
}
