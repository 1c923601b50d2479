//! The pinhole camera.

use crate::{Error, Pixel, Point, Vector, Window};

/// The most pixels that an image may have.
pub const MAX_PIXELS: usize = 1 << 26;

/// A pinhole camera without distortion, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// The width and height of its images.
    pub size: [usize; 2],
    /// `fx` and `fy`.
    pub focal: [f32; 2],
    /// `cx` and `cy`.
    pub centre: [f32; 2],
}

impl Intrinsics {
    /// A camera with square pixels, whose axis goes through the middle of the image.
    pub fn centred(size: [usize; 2], focal: f32) -> Self {
        Self { size, focal: [focal; 2], centre: size.map(|side| (side as f32 - 1.0) / 2.0) }
    }

    /// Fails on values that no camera has.
    pub fn check(&self) -> Result<(), Error> {
        let [width, height] = self.size;
        if !(1..=MAX_PIXELS).contains(&width.saturating_mul(height)) {
            return Err(Error::Pixels(self.size));
        }
        // A tenth of the image's side is a field of view of 157°.
        let least = width.min(height) as f32 / 10.0;
        if !self.focal.iter().all(|focal| (least..1e7).contains(focal)) {
            return Err(Error::Intrinsics("fx and fy must be focal lengths in pixels"));
        }
        if !self.centre.iter().all(|centre| centre.abs() < 1e6) {
            return Err(Error::Intrinsics("cx and cy must be a position in pixels"));
        }
        Ok(())
    }

    /// Where a point in front of the camera appears.
    #[inline]
    pub fn project(&self, point: &Point) -> Pixel {
        let nearness = 1.0 / point.z;
        Pixel::new(
            point.x * nearness * self.focal[0] + self.centre[0],
            point.y * nearness * self.focal[1] + self.centre[1],
        )
    }

    /// The point of depth 1 that appears at a position.
    #[inline]
    pub fn ray(&self, position: Pixel) -> Vector {
        Vector::new((position.x - self.centre[0]) / self.focal[0], (position.y - self.centre[1]) / self.focal[1], 1.0)
    }

    /// The point that a pixel shows at a depth.
    #[inline]
    pub fn lift(&self, [x, y]: [usize; 2], depth: f32) -> Point {
        (self.ray(Pixel::new(x as i32 as f32, y as i32 as f32)) * depth).into()
    }

    /// The width in metres of a pixel at a depth.
    #[inline]
    pub fn footprint(&self, depth: f32) -> f32 {
        depth / self.focal[0]
    }

    /// The pixels in which a ball may appear.
    pub fn window_of(&self, centre: &Point, radius: f32) -> Window {
        if centre.z <= radius {
            return if centre.z < -radius { Window::whole([0, 0]) } else { Window::whole(self.size) };
        }
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        let corner = |[side, depth]: [f32; 2]| self.project(&(centre + Vector::new(side, side, depth) * radius));
        Window::around(corners.map(corner), self.size)
    }

    /// The camera of an image in which each 2×2 pixels have become one. An odd last row or column is dropped.
    pub fn halved(&self) -> Self {
        Self {
            size: self.size.map(|side| side / 2),
            focal: self.focal.map(|focal| focal / 2.0),
            centre: self.centre.map(|centre| (centre - 0.5) / 2.0),
        }
    }

    /// The camera of a part of the image.
    pub fn cropped(&self, window: &Window) -> Self {
        let centre = [self.centre[0] - window.x.start as f32, self.centre[1] - window.y.start as f32];
        Self { size: window.size(), focal: self.focal, centre }
    }

    /// Fails unless an image, which the message calls `what`, has this camera's size.
    pub fn check_size(&self, what: &'static str, size: [usize; 2]) -> Result<(), Error> {
        let mismatch = Error::Size { what, size, other: "camera's calibration", expected: self.size };
        if size == self.size { Ok(()) } else { Err(mismatch) }
    }
}
