//! `sensor_msgs/Image` and `CompressedImage`, as far as their bytes.

use super::wire::Wire;
use crate::error::{Parsed, quote};
use crate::table::Scalar;

pub(crate) const SHORT: &str = "an image message is cut off or damaged";

/// An image that is not compressed.
pub(crate) struct RawImage<'a> {
    pub(crate) size: [usize; 2],
    /// In lower case.
    pub(crate) encoding: String,
    is_big_endian: bool,
    step: usize,
    data: &'a [u8],
}

impl<'a> RawImage<'a> {
    pub(crate) fn decode(mut wire: Wire<'a>) -> Parsed<Self> {
        let mut fields = || {
            let (_, height, width, encoding) =
                (wire.header()?, wire.size()?, wire.size()?, wire.text()?.to_lowercase());
            Some(Self {
                size: [width, height],
                encoding,
                is_big_endian: wire.u8()? != 0,
                step: wire.size()?,
                data: wire.bytes()?,
            })
        };
        fields().ok_or(SHORT.into())
    }

    /// The rows without their padding, if the data holds them all.
    pub(crate) fn rows(&self, pixel_bytes: usize) -> Parsed<Vec<&'a [u8]>> {
        let ([width, height], row) = (self.size, self.size[0] * pixel_bytes);
        let step = self.step.max(row);
        if row == 0 || height == 0 || self.data.len() / step < height {
            return Err(format!(
                "an image claims {width}×{height} pixels of {}, but has {} bytes",
                quote(&self.encoding),
                self.data.len()
            ));
        }
        Ok(self.data.chunks(step).take(height).map(|bytes| &bytes[..row]).collect())
    }

    /// Depths in metres, with 0 for none. Whole numbers are millimetres (REP 118), unless there is a scale.
    pub(crate) fn depths(&self, scale: Option<f64>) -> Parsed<Vec<f64>> {
        let scalar = depth_type(&self.encoding).ok_or_else(|| {
            format!("a depth image needs 16UC1, mono16 or 32FC1, but this is {}", quote(&self.encoding))
        })?;
        let scale = scale.unwrap_or(if scalar.is_float() { 1.0 } else { 0.001 });
        let metres = |pixel: &[u8]| {
            let swapped = || std::array::from_fn::<_, 8, _>(|at| pixel.iter().rev().nth(at).copied().unwrap_or(0));
            let value = if self.is_big_endian { scalar.load(&swapped()) } else { scalar.load(pixel) };
            let is_hole = !(value > 0.0 && value.is_finite()) || (scalar == Scalar::U16 && value == 65_535.0);
            if is_hole { 0.0 } else { value * scale }
        };
        let mut depths = Vec::new();
        self.rows(scalar.size())?.iter().for_each(|row| depths.extend(row.chunks_exact(scalar.size()).map(metres)));
        Ok(depths)
    }
}

/// The type of a depth, if an encoding or a compressed image's format is one of depth.
pub(crate) fn depth_type(format: &str) -> Option<Scalar> {
    match format.split(';').next()?.trim() {
        "16uc1" | "mono16" => Some(Scalar::U16),
        "32fc1" => Some(Scalar::F32),
        "64fc1" => Some(Scalar::F64),
        _ => None,
    }
}

/// A compressed image's format in lower case, and its bytes.
pub(crate) fn compressed(mut wire: Wire<'_>) -> Parsed<(String, &[u8])> {
    wire.header().and_then(|_| Some((wire.text()?.to_lowercase(), wire.bytes()?))).ok_or(SHORT.into())
}
