//! One moment of an RGB-D camera, in the caller's own buffers.

use nalgebra::Isometry3;

use crate::{Error, Image, Intrinsics, Rgb};

/// Colour and depth of the same size, pixel for pixel, without distortion.
///
/// [`Undistorter`](crate::Undistorter) and [`register_depth`](crate::register_depth) make them so.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The camera of both images.
    pub intrinsics: Intrinsics,
    /// The colour or grey image, if the camera has one.
    pub colour: Option<Colour<'a>>,
    /// The depth image.
    pub depth: Depth<'a>,
    /// When it was taken, in seconds on any clock.
    pub time: f64,
    /// Odometry. Only its change between frames is used, so it may drift.
    pub camera_from_world: Option<Isometry3<f64>>,
    /// How far a depth may be off.
    pub noise: DepthNoise,
}

impl<'a> Frame<'a> {
    /// A frame without odometry, from a sensor of ordinary noise.
    pub fn new(intrinsics: Intrinsics, colour: Option<Colour<'a>>, depth: Depth<'a>, time: f64) -> Self {
        Self { intrinsics, colour, depth, time, camera_from_world: None, noise: DepthNoise::default() }
    }

    /// Fails on sizes that disagree, short buffers, and values that are not finite.
    pub fn check(&self) -> Result<(), Error> {
        let Depth { size, stride, values } = self.depth;
        if let Some(colour) = &self.colour {
            if colour.size != size {
                return Err(Error::Size { what: "depth image", size, other: "colour image", expected: colour.size });
            }
            colour.check()?;
        }
        self.intrinsics.check()?;
        self.intrinsics.check_size("depth image", size)?;
        let (held, scale) = match values {
            Values::Counts(counts, scale) => (counts.len(), scale),
            Values::Metres(metres) => (metres.len(), 1.0),
        };
        check_buffer("depth image", held, size, stride)?;
        let DepthNoise { floor, growth } = self.noise;
        let faults = [
            ("depth scale", scale > 0.0 && scale.is_finite()),
            ("time", self.time.is_finite()),
            ("odometry", self.camera_from_world.is_none_or(|pose| pose.to_matrix().sum().is_finite())),
            ("depth noise", floor > 0.0 && growth >= 0.0 && (floor + growth).is_finite()),
        ];
        faults.iter().find(|(_, is_valid)| !is_valid).map_or(Ok(()), |(what, _)| Err(Error::Invalid(what)))
    }
}

fn check_buffer(what: &'static str, held: usize, [row, rows]: [usize; 2], stride: usize) -> Result<(), Error> {
    let needed = stride.saturating_mul(rows.saturating_sub(1)).saturating_add(row);
    if stride >= row && held >= needed { Ok(()) } else { Err(Error::Buffer { what, held }) }
}

/// The bytes of one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Channels {
    Grey,
    Rgb,
    Bgr,
    Rgba,
    Bgra,
}

impl Channels {
    fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Bgra => 4,
        }
    }
}

/// A borrowed image of 8 bits a channel.
#[derive(Clone, Copy, Debug)]
pub struct Colour<'a> {
    bytes: &'a [u8],
    size: [usize; 2],
    stride: usize,
    channels: Channels,
}

impl<'a> Colour<'a> {
    /// An image whose rows follow each other without a gap. `size` is width and height.
    pub fn new(bytes: &'a [u8], size: [usize; 2], channels: Channels) -> Self {
        Self { bytes, size, stride: size[0].saturating_mul(channels.count()), channels }
    }

    /// The same, with this many bytes from the start of one row to the next.
    pub fn with_stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// A copy. Fails if the buffer is too short for the size and stride.
    pub fn to_image(&self) -> Result<Image<Rgb>, Error> {
        self.check()?;
        let mut image = Image::filled(self.size, [0; 3]);
        (0..self.size[1]).for_each(|y| self.read_row(y, image.row_mut(y)));
        Ok(image)
    }

    fn check(&self) -> Result<(), Error> {
        let row = self.size[0].saturating_mul(self.channels.count());
        check_buffer("colour image", self.bytes.len(), [row, self.size[1]], self.stride)
    }

    pub(crate) fn read_row(&self, y: usize, out: &mut [Rgb]) {
        fn convert<const N: usize>(bytes: &[u8], out: &mut [Rgb], order: [usize; 3]) {
            out.iter_mut().zip(bytes.as_chunks::<N>().0).for_each(|(out, pixel)| *out = order.map(|at| pixel[at]));
        }
        let bytes = &self.bytes[y * self.stride..];
        match self.channels {
            Channels::Grey => convert::<1>(bytes, out, [0, 0, 0]),
            Channels::Rgb => out.copy_from_slice(&bytes.as_chunks().0[..out.len()]),
            Channels::Bgr => convert::<3>(bytes, out, [2, 1, 0]),
            Channels::Rgba => convert::<4>(bytes, out, [0, 1, 2]),
            Channels::Bgra => convert::<4>(bytes, out, [2, 1, 0]),
        }
    }
}

impl<'a> From<&'a Image<Rgb>> for Colour<'a> {
    fn from(image: &'a Image<Rgb>) -> Self {
        Self::new(image.pixels().as_flattened(), image.size(), Channels::Rgb)
    }
}

/// A borrowed depth image. Values that are zero, negative or not finite are holes.
#[derive(Clone, Copy, Debug)]
pub struct Depth<'a> {
    values: Values<'a>,
    size: [usize; 2],
    stride: usize,
}

#[derive(Clone, Copy, Debug)]
enum Values<'a> {
    Counts(&'a [u16], f32),
    Metres(&'a [f32]),
}

impl<'a> Depth<'a> {
    /// Whole numbers, as most cameras give them: `metres_per_count` is 0.001 for millimetres.
    ///
    /// 65,535 is a hole too, as some drivers mark one so.
    pub fn counts(counts: &'a [u16], size: [usize; 2], metres_per_count: f32) -> Self {
        Self { values: Values::Counts(counts, metres_per_count), size, stride: size[0] }
    }

    /// Depths in metres.
    pub fn metres(metres: &'a [f32], size: [usize; 2]) -> Self {
        Self { values: Values::Metres(metres), size, stride: size[0] }
    }

    /// The same, with this many values from the start of one row to the next.
    pub fn with_stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    pub(crate) fn read_row(&self, y: usize, out: &mut [f32]) {
        match self.values {
            Values::Counts(counts, scale) => {
                for (out, &count) in out.iter_mut().zip(&counts[y * self.stride..]) {
                    *out = if count == u16::MAX { 0.0 } else { f32::from(count) * scale };
                }
            }
            Values::Metres(metres) => {
                for (out, &depth) in out.iter_mut().zip(&metres[y * self.stride..]) {
                    *out = if depth > 0.0 && depth < f32::INFINITY { depth } else { 0.0 };
                }
            }
        }
    }
}

/// The standard deviation of a depth `z`, which is `floor + growth · z²` for any triangulating sensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthNoise {
    /// In metres.
    pub floor: f32,
    /// In metres at a depth of one metre.
    pub growth: f32,
}

impl Default for DepthNoise {
    /// A consumer camera, with its distortions of shape.
    fn default() -> Self {
        Self { floor: 0.001, growth: 0.0015 }
    }
}

impl DepthNoise {
    /// The standard deviation at a depth.
    #[inline]
    pub fn at(&self, depth: f32) -> f32 {
        self.floor + self.growth * depth * depth
    }
}

/// A [`Frame`] that owns its images.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    /// The camera of both images.
    pub intrinsics: Intrinsics,
    /// The colour image, if there is one.
    pub colour: Option<Image<Rgb>>,
    /// Depths in metres.
    pub depth: Image<f32>,
    /// When it was taken, in seconds.
    pub time: f64,
    /// Odometry.
    pub camera_from_world: Option<Isometry3<f64>>,
    /// How far a depth may be off.
    pub noise: DepthNoise,
}

impl Capture {
    /// A frame without odometry, from a sensor of ordinary noise.
    pub fn new(intrinsics: Intrinsics, colour: Option<Image<Rgb>>, depth: Image<f32>, time: f64) -> Self {
        Self { intrinsics, colour, depth, time, camera_from_world: None, noise: DepthNoise::default() }
    }

    /// Lends the images.
    pub fn frame(&self) -> Frame<'_> {
        let Self { intrinsics, time, camera_from_world, noise, .. } = *self;
        let (colour, depth) =
            (self.colour.as_ref().map(Colour::from), Depth::metres(self.depth.pixels(), self.depth.size()));
        Frame { intrinsics, colour, depth, time, camera_from_world, noise }
    }
}

impl TryFrom<&Frame<'_>> for Capture {
    type Error = Error;

    fn try_from(frame: &Frame) -> Result<Self, Error> {
        frame.check()?;
        let Frame { intrinsics, time, camera_from_world, noise, .. } = *frame;
        let mut depth = Image::filled(intrinsics.size, 0.0);
        (0..intrinsics.size[1]).for_each(|y| frame.depth.read_row(y, depth.row_mut(y)));
        let colour = frame.colour.as_ref().map(Colour::to_image).transpose()?;
        Ok(Self { intrinsics, colour, depth, time, camera_from_world, noise })
    }
}
