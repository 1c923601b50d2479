//! Lens distortion, and removing it from frames.

use nalgebra::Vector3;

use crate::{Capture, Error, Frame, Image, Intrinsics, Pixel, Point, Rgb};

/// A lens, with OpenCV's coefficients.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distortion {
    /// `k1 k2 p1 p2 k3 k4 k5 k6`. ROS's `plumb_bob` is the first five, and its `rational_polynomial` all eight.
    Rational([f32; 8]),
    /// `k1 k2 k3 k4` of `cv::fisheye`, which ROS calls `equidistant`.
    Fisheye([f32; 4]),
}

impl Distortion {
    /// Where the lens moves a position on the plane of depth 1.
    pub fn apply(&self, ideal: Pixel) -> Pixel {
        let square = ideal.norm_squared();
        let series = |x: f32, terms: &[f32]| 1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) * x);
        match *self {
            Self::Rational([k1, k2, p1, p2, k3, k4, k5, k6]) => {
                let radial = series(square, &[k1, k2, k3]) / series(square, &[k4, k5, k6]);
                ideal * (radial + 2.0 * (p1 * ideal.y + p2 * ideal.x)) + Pixel::new(p2, p1) * square
            }
            Self::Fisheye(_) if square == 0.0 => ideal,
            Self::Fisheye(terms) => {
                let angle = square.sqrt().atan();
                ideal * (angle * series(angle * angle, &terms) / square.sqrt())
            }
        }
    }
}

/// Turns the frames of a real lens into those of a pinhole camera with the same intrinsics.
#[derive(Clone, Debug)]
pub struct Undistorter {
    intrinsics: Intrinsics,
    sources: Image<Pixel>,
}

impl Undistorter {
    /// Works out, once, where each pixel comes from.
    pub fn new(intrinsics: Intrinsics, distortion: Distortion) -> Result<Self, Error> {
        intrinsics.check()?;
        let source = |at| {
            let moved = distortion.apply(intrinsics.lift(at, 1.0).xy().coords);
            intrinsics.project(&Point::new(moved.x, moved.y, 1.0))
        };
        Ok(Self { intrinsics, sources: Image::from_fn(intrinsics.size, source) })
    }

    /// Colour is interpolated. Depth is not, as a mean of two surfaces lies on neither.
    pub fn apply(&self, frame: &Frame) -> Result<Capture, Error> {
        let raw = Capture::try_from(frame)?;
        self.intrinsics.check_size("depth image", raw.depth.size())?;
        Ok(Capture {
            colour: raw.colour.as_ref().map(|image| self.colour(image)),
            depth: self.nearest(&raw.depth),
            ..raw
        })
    }

    /// A colour image alone.
    pub fn colour(&self, image: &Image<Rgb>) -> Image<Rgb> {
        Image::par_from_fn(self.sources.size(), |at| image.blend(self.sources[at]))
    }

    /// An image of values that must not be mixed, such as a mask.
    pub fn nearest<T: Copy + Default>(&self, image: &Image<T>) -> Image<T> {
        self.sources.map(|&source| image.at(source).copied().unwrap_or_default())
    }
}

impl Image<Rgb> {
    /// The bilinear blend of the four pixels around a position. The border's pixels go on outside the image.
    pub fn blend(&self, position: Pixel) -> Rgb {
        let [(x, right, across), (y, below, down)] = [0, 1].map(|axis| {
            let last = self.size()[axis].saturating_sub(1);
            let first = (position[axis] as usize).min(last);
            (first, (first + 1).min(last), (position[axis] - first as f32).clamp(0.0, 1.0))
        });
        let colour = |at| Vector3::from(self[at].map(f32::from));
        let row = |y| colour([x, y]).lerp(&colour([right, y]), across);
        row(y).lerp(&row(below), down).map(|value| (value + 0.5) as u8).into()
    }
}
