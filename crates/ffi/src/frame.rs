//! The caller's images, in place.

use std::ffi::c_void;

use scanlore::camera::{Channels, Colour, Depth, Frame, Intrinsics, pose_from_rows};

use crate::arguments::{optional, slice, span, stride_or_packed};
use crate::points::ScanloreScalar;
use crate::status::{Failure, Outcome};

/// The bytes of a colour pixel. A `cv::Mat` has BGR.
#[repr(C)]
#[allow(dead_code, reason = "C passes these as numbers")]
pub enum ScanloreChannels {
    Bgr,
    Rgb,
    Bgra,
    Rgba,
    Grey,
}

/// In the order of [`ScanloreChannels`], with their bytes.
const CHANNELS: [(Channels, usize); ScanloreChannels::Grey as usize + 1] =
    [(Channels::Bgr, 3), (Channels::Rgb, 3), (Channels::Bgra, 4), (Channels::Rgba, 4), (Channels::Grey, 1)];

/// Colour and depth of the same size, pixel for pixel, without distortion. Start from all zeros.
#[repr(C)]
pub struct ScanloreFrame {
    /// The pixels of a row.
    pub width: usize,
    /// The rows.
    pub height: usize,
    /// fx and fy, in pixels.
    pub focal: [f32; 2],
    /// cx and cy, in pixels.
    pub centre: [f32; 2],
    /// The depths. Zeros, and values that are not finite, are holes.
    pub depth: *const c_void,
    /// The bytes from one row of them to the next, or 0 if there is no gap.
    pub depth_stride: usize,
    /// A `ScanloreScalar`: F32 in metres, or U16.
    pub depth_scalar: u32,
    /// For U16, the metres in one count, or 0 for millimetres.
    pub depth_scale: f32,
    /// The colours, or null.
    pub colour: *const u8,
    /// The bytes from one row of them to the next, or 0 if there is no gap.
    pub colour_stride: usize,
    /// A `ScanloreChannels`.
    pub channels: u32,
    /// In seconds, on any clock.
    pub time: f64,
    /// The odometry as 16 numbers, or null.
    pub camera_from_world: *const f64,
}

impl ScanloreFrame {
    pub(crate) unsafe fn frame(&self) -> Outcome<Frame<'_>> {
        let (size, scale) = ([self.width, self.height], if self.depth_scale == 0.0 { 0.001 } else { self.depth_scale });
        let intrinsics = Intrinsics { size, focal: self.focal, centre: self.centre };
        intrinsics.check()?;
        let depth = if self.depth_scalar == ScanloreScalar::U16 as u32 {
            let (counts, stride) = unsafe { self.image(self.depth.cast(), self.depth_stride, 1, "depth") }?;
            Depth::counts(counts, size, scale).with_stride(stride)
        } else if self.depth_scalar == ScanloreScalar::F32 as u32 {
            let (metres, stride) = unsafe { self.image(self.depth.cast(), self.depth_stride, 1, "depth") }?;
            Depth::metres(metres, size).with_stride(stride)
        } else {
            return Err(Failure::argument("depth_scalar must be SCANLORE_SCALAR_U16 or SCANLORE_SCALAR_F32"));
        };
        let colour = (!self.colour.is_null()).then(|| {
            let &(channels, bytes) =
                CHANNELS.get(self.channels as usize).ok_or(Failure::argument("channels is not a ScanloreChannels"))?;
            let (pixels, stride) = unsafe { self.image(self.colour, self.colour_stride, bytes, "colour") }?;
            Ok::<_, Failure>(Colour::new(pixels, size, channels).with_stride(stride))
        });
        let camera_from_world =
            unsafe { optional(self.camera_from_world.cast(), "camera_from_world") }?.map(pose_from_rows).transpose()?;
        Ok(Frame { camera_from_world, ..Frame::new(intrinsics, colour.transpose()?, depth, self.time) })
    }

    /// An image's values, and how many there are from one row to the next.
    unsafe fn image<T>(&self, values: *const T, stride: usize, per_pixel: usize, name: &str) -> Outcome<(&[T], usize)> {
        let (size, row) = (size_of::<T>(), self.width * per_pixel * size_of::<T>());
        let stride = stride_or_packed(stride, row);
        if !stride.is_multiple_of(size) {
            return Err(Failure::argument(format!("the stride of {name} is not a multiple of {size} bytes")));
        }
        Ok((unsafe { slice(values, span(self.height, stride, row, name)? / size, name) }?, stride / size))
    }
}
