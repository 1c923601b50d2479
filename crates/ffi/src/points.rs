//! The caller's points, in place, and their normals.

use std::ffi::c_void;

use scanlore::{Cloud, geometry};

use crate::arguments::{check, given, optional, slice, span, stride_or_packed};
use crate::status::{Failure, Outcome, ScanloreStatus, guard, parallel};

/// The type of a coordinate or a depth.
#[repr(C)]
pub enum ScanloreScalar {
    /// `float`.
    F32,
    /// `double`, for coordinates.
    F64,
    /// `uint16_t`, for depths.
    U16,
}

/// Points in any layout, in metres with z up. Start from all zeros.
#[repr(C)]
pub struct ScanlorePoints {
    /// The first point's x, which y and z follow.
    pub xyz: *const c_void,
    /// The number of points.
    pub count: usize,
    /// The bytes from one point to the next, or 0 if there is no gap.
    pub stride: usize,
    /// A `ScanloreScalar`.
    pub scalar: u32,
    /// The first point's intensity on any scale, or null.
    pub intensity: *const f32,
    /// The bytes from one intensity to the next, or 0 if there is no gap.
    pub intensity_stride: usize,
    /// The sensor's x, y and z, or null.
    pub sensor: *const f64,
}

impl ScanlorePoints {
    pub(crate) unsafe fn positions<'a>(&self) -> Outcome<impl Fn(usize) -> [f64; 3] + Send + use<'a>> {
        let is_double = self.scalar == ScanloreScalar::F64 as u32;
        if !is_double && self.scalar != ScanloreScalar::F32 as u32 {
            return Err(Failure::argument("the scalar of points must be SCANLORE_SCALAR_F32 or SCANLORE_SCALAR_F64"));
        }
        if self.count > geometry::MAX_POINTS {
            return Err(geometry::Error::TooManyPoints { count: self.count }.into());
        }
        let size = if is_double { 24 } else { 12 };
        let stride = stride_or_packed(self.stride, size);
        let bytes: &'a [u8] = unsafe { slice(self.xyz.cast(), span(self.count, stride, size, "xyz")?, "xyz") }?;
        Ok(move |index: usize| match &bytes[index * stride..][..size] {
            point if is_double => std::array::from_fn(|axis| f64::from_ne_bytes(point.as_chunks().0[axis])),
            point => std::array::from_fn(|axis| f32::from_ne_bytes(point.as_chunks().0[axis]).into()),
        })
    }

    pub(crate) unsafe fn cloud(&self) -> Outcome<Cloud> {
        let mut cloud = Cloud::from_fn(self.count, unsafe { self.positions() }?)?;
        if !self.intensity.is_null() {
            let stride = stride_or_packed(self.intensity_stride, 4);
            let bytes: &[u8] =
                unsafe { slice(self.intensity.cast(), span(self.count, stride, 4, "intensity")?, "intensity") }?;
            cloud = cloud.with_intensity(
                bytes.chunks(stride).map(|value| f32::from_ne_bytes(value.as_chunks().0[0])).collect(),
            )?;
        }
        match unsafe { optional(self.sensor.cast::<[f64; 3]>(), "sensor") }? {
            Some(&sensor) => Ok(cloud.with_sensor(sensor)?),
            None => Ok(cloud),
        }
    }
}

/// Writes each point's upward unit normal, from its `k` nearest points, itself included. One that is not finite gets NaN.
///
/// `normals` has room for `count` of them, which must be that of the points, as three floats every `stride` bytes, or
/// every 12 if that is 0. It may lie among the points, as in a `pcl::PointNormal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_normals(
    points: *const ScanlorePoints,
    k: usize,
    normals: *mut f32,
    count: usize,
    stride: usize,
) -> ScanloreStatus {
    guard(|| {
        let (points, stride) = (unsafe { given(points, "points") }?, stride_or_packed(stride, 12));
        expect_count(count, points.count)?;
        if span(count, stride, 12, "normals")? > 0 {
            check(normals.cast::<u8>(), "normals")?;
        }
        let positions = unsafe { points.positions() }?;
        let found = parallel(move || geometry::normals_from_fn(count, positions, k))?;
        for (index, normal) in found.into_iter().enumerate() {
            unsafe { normals.byte_add(index * stride).cast::<[f32; 3]>().write_unaligned(normal.into()) };
        }
        Ok(())
    })
}

pub(crate) fn expect_count(room: usize, points: usize) -> Outcome {
    if room == points {
        Ok(())
    } else {
        Err(Failure::argument(format!("count is {room}, but there are {points} points")))
    }
}
