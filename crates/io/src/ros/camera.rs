//! `sensor_msgs/CameraInfo`.

use super::wire::Wire;

/// A camera, for the images as they are sent: binning and the region of interest are applied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CameraInfo {
    pub(crate) frame: String,
    /// The width and height, or zeros.
    pub(crate) size: [usize; 2],
    /// `fx`, `fy`, `cx` and `cy` of raw images, and of rectified ones.
    pub(crate) raw: [f64; 4],
    pub(crate) rectified: [f64; 4],
    pub(crate) model: String,
    pub(crate) coefficients: Vec<f64>,
}

impl CameraInfo {
    pub(super) fn decode(mut wire: Wire) -> Option<Self> {
        let (header, height, width, model) = (wire.header()?, wire.size()?, wire.size()?, wire.text()?);
        let coefficients = wire.size().and_then(|count| wire.doubles(count))?;
        let (k, _turn, p) = (wire.doubles(9)?, wire.doubles(9)?, wire.doubles(12)?);
        let bins = [wire.size()?.max(1), wire.size()?.max(1)];
        let (corner, rows, columns) = ([wire.size()?, wire.size()?], wire.size()?, wire.size()?);
        let size = if rows > 0 && columns > 0 { [columns, rows] } else { [width, height] };
        let as_sent = |values: [f64; 4]| {
            std::array::from_fn(|at| {
                (values[at] - if at < 2 { 0.0 } else { corner[at % 2] as f64 }) / bins[at % 2] as f64
            })
        };
        let raw = as_sent([k[0], k[4], k[2], k[5]]);
        let rectified = if p[0] > 0.0 { as_sent([p[0], p[5], p[2], p[6]]) } else { raw };
        Some(Self {
            frame: header.frame,
            size: [size[0] / bins[0], size[1] / bins[1]],
            raw,
            rectified,
            model,
            coefficients,
        })
    }
}
