//! RGB-D frames, whose pixels stay in NumPy's arrays.

use nalgebra::Isometry3;
use numpy::{PyArray2, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use scanlore::camera::{self, Channels, Colour, Depth, Intrinsics, pose_from_rows};

use crate::arrays::{Any, is_of, typed, untyped, values};
use crate::calls::exception;

/// Depth and colour of the same size, pixel for pixel, without distortion.
///
/// Depth is uint16 in millimetres or `depth_scale` metres, or floats in metres. Colour is uint8: grey, RGB or RGBA, or with
/// `bgr` as OpenCV has it. Contiguous arrays are not copied, so leave them unchanged while the frame is in use.
#[pyclass(frozen, module = "scanlore")]
pub(crate) struct Frame {
    intrinsics: Intrinsics,
    counts: Option<(Py<PyArray2<u16>>, f32)>,
    metres: Option<Py<PyArray2<f32>>>,
    colour: Option<(Py<PyArrayDyn<u8>>, Channels)>,
    time: f64,
    camera_from_world: Option<Isometry3<f64>>,
}

#[pymethods]
impl Frame {
    #[new]
    #[pyo3(signature = (depth, camera_matrix, colour = None, *, time = 0.0, bgr = false, depth_scale = None, camera_from_world = None))]
    fn new(
        depth: &Any,
        camera_matrix: &Any,
        colour: Option<&Any>,
        time: f64,
        bgr: bool,
        depth_scale: Option<f32>,
        camera_from_world: Option<&Any>,
    ) -> PyResult<Self> {
        let [fx, _, cx, 0.0, fy, cy, 0.0, 0.0, 1.0] = values::<f32>(camera_matrix, "camera_matrix", &[3, 3])?[..]
        else {
            return Err(PyValueError::new_err("camera_matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]"));
        };
        let array = untyped(depth)?;
        let (counts, metres) = match (array.dtype().kind(), array.dtype().itemsize(), depth_scale) {
            (b'u', 2, scale) => (Some((typed(depth, "depth", &[0, 0], "CA")?.unbind(), scale.unwrap_or(0.001))), None),
            (b'f', _, None) => (None, Some(typed(depth, "depth", &[0, 0], "CA")?.unbind())),
            _ => return Err(PyValueError::new_err("depth must be uint16, or floats in metres without a depth_scale")),
        };
        let [height, width] = [array.shape()[0], array.shape()[1]];
        let pose =
            |matrix| pose_from_rows(&values(matrix, "camera_from_world", &[4, 4])?.as_chunks().0[0]).map_err(exception);
        Ok(Self {
            intrinsics: Intrinsics { size: [width, height], focal: [fx, fy], centre: [cx, cy] },
            counts,
            metres,
            colour: colour.map(|colour| pixels(colour, [height, width], bgr)).transpose()?,
            time,
            camera_from_world: camera_from_world.map(pose).transpose()?,
        })
    }
}

fn pixels(colour: &Any, [height, width]: [usize; 2], is_bgr: bool) -> PyResult<(Py<PyArrayDyn<u8>>, Channels)> {
    let array = untyped(colour)?;
    if !is_of::<u8>(&array) {
        return Err(PyValueError::new_err("colour must be uint8"));
    }
    let (shape, channels) = match array.shape().get(2) {
        None => (vec![height, width], Channels::Grey),
        Some(4) => (vec![height, width, 4], if is_bgr { Channels::Bgra } else { Channels::Rgba }),
        Some(_) => (vec![height, width, 3], if is_bgr { Channels::Bgr } else { Channels::Rgb }),
    };
    Ok((typed(colour, "colour", &shape, "CA")?.unbind(), channels))
}

impl Frame {
    /// Lends the frame to `work`.
    pub(crate) fn lend<T>(&self, py: Python, work: impl FnOnce(&camera::Frame) -> PyResult<T>) -> PyResult<T> {
        let size = self.intrinsics.size;
        let counts = self
            .counts
            .as_ref()
            .map(|(array, scale)| array.bind(py).try_readonly().map(|array| (array, *scale)))
            .transpose()?;
        let metres = self.metres.as_ref().map(|array| array.bind(py).try_readonly()).transpose()?;
        let colour = self
            .colour
            .as_ref()
            .map(|(array, order)| array.bind(py).try_readonly().map(|array| (array, *order)))
            .transpose()?;
        let depth = match &counts {
            Some((counts, scale)) => Depth::counts(counts.as_slice()?, size, *scale),
            None => Depth::metres(metres.as_ref().map_or(Ok(&[][..]), |metres| metres.as_slice())?, size),
        };
        let colour = colour
            .as_ref()
            .map(|(array, order)| array.as_slice().map(|bytes| Colour::new(bytes, size, *order)))
            .transpose()?;
        work(&camera::Frame {
            camera_from_world: self.camera_from_world,
            ..camera::Frame::new(self.intrinsics, colour, depth, self.time)
        })
    }
}
