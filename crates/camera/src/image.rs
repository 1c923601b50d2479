//! Owned images, and rectangles in them.

use std::ops::{Index, IndexMut, Range};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, Pixel};

/// Pixels in rows, top first. It is indexed by `[x, y]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image<T> {
    size: [usize; 2],
    pixels: Vec<T>,
}

impl<T> Image<T> {
    /// Fails unless `pixels` has one value for each pixel of `size`, which is width and height.
    pub fn new(size: [usize; 2], pixels: Vec<T>) -> Result<Self, Error> {
        let image = Self { size, pixels };
        if image.is_whole() { Ok(image) } else { Err(Error::Buffer { what: "image", held: image.pixels.len() }) }
    }

    /// An image of one value.
    pub fn filled(size: [usize; 2], value: T) -> Self
    where
        T: Clone,
    {
        Self { size, pixels: vec![value; size[0] * size[1]] }
    }

    /// An image of what `pixel` gives for each `[x, y]`, in rows.
    pub fn from_fn(size: [usize; 2], mut pixel: impl FnMut([usize; 2]) -> T) -> Self {
        let mut pixels = Vec::with_capacity(size[0] * size[1]);
        (0..size[1]).for_each(|y| pixels.extend((0..size[0]).map(|x| pixel([x, y]))));
        Self { size, pixels }
    }

    /// The same as [`Image::from_fn`], on all threads.
    pub fn par_from_fn(size: [usize; 2], pixel: impl Fn([usize; 2]) -> T + Sync) -> Self
    where
        T: Clone + Default + Send,
    {
        let mut image = Self::filled(size, T::default());
        image.pixels.par_chunks_mut(size[0].max(1)).enumerate().with_min_len(16).for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, value)| *value = pixel([x, y]));
        });
        image
    }

    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// All pixels, row after row.
    pub fn pixels(&self) -> &[T] {
        &self.pixels
    }

    /// All pixels, row after row.
    pub fn pixels_mut(&mut self) -> &mut [T] {
        &mut self.pixels
    }

    /// One row.
    pub fn row(&self, y: usize) -> &[T] {
        &self.pixels[y * self.size[0]..][..self.size[0]]
    }

    /// One row.
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.pixels[y * self.size[0]..][..self.size[0]]
    }

    /// The pixel at an offset from `[x, y]`, if that is in the image.
    #[inline]
    pub fn beside(&self, [x, y]: [usize; 2], [right, down]: [isize; 2]) -> Option<&T> {
        let at = [x.wrapping_add_signed(right), y.wrapping_add_signed(down)];
        (at[0] < self.size[0] && at[1] < self.size[1]).then(|| &self[at])
    }

    /// The `[x, y]` nearest to a position, if that is in the image.
    #[inline]
    pub fn nearest(&self, position: Pixel) -> Option<[usize; 2]> {
        // One more than is needed, so that truncation rounds down left of the image, and NaN falls outside.
        let at = [position.x, position.y].map(|value| ((value + 1.5) as i32 as usize).wrapping_sub(1));
        (at[0] < self.size[0] && at[1] < self.size[1]).then_some(at)
    }

    /// The pixel nearest to a position, if that is in the image.
    #[inline]
    pub fn at(&self, position: Pixel) -> Option<&T> {
        self.nearest(position).map(|at| &self[at])
    }

    /// An image of what `convert` makes of each pixel.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Image<U> {
        Image { size: self.size, pixels: self.pixels.iter().map(convert).collect() }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.size[0].checked_mul(self.size[1]) == Some(self.pixels.len())
    }
}

impl<T> Index<[usize; 2]> for Image<T> {
    type Output = T;

    #[inline]
    fn index(&self, [x, y]: [usize; 2]) -> &T {
        &self.pixels[y * self.size[0] + x]
    }
}

impl<T> IndexMut<[usize; 2]> for Image<T> {
    #[inline]
    fn index_mut(&mut self, [x, y]: [usize; 2]) -> &mut T {
        &mut self.pixels[y * self.size[0] + x]
    }
}

/// A rectangle of pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// Its columns.
    pub x: Range<usize>,
    /// Its rows.
    pub y: Range<usize>,
}

impl Window {
    /// All of an image.
    pub fn whole([width, height]: [usize; 2]) -> Self {
        Self { x: 0..width, y: 0..height }
    }

    /// The pixels of an image that the bounding box of `positions` touches.
    pub fn around(positions: impl IntoIterator<Item = Pixel>, size: [usize; 2]) -> Self {
        let none = (Pixel::repeat(f32::MAX), Pixel::repeat(f32::MIN));
        let (low, high) = positions.into_iter().fold(none, |(low, high), at| (low.inf(&at), high.sup(&at)));
        let [x, y] = [0, 1].map(|axis| {
            let end = ((high[axis] + 1.5) as usize).min(size[axis]);
            ((low[axis] + 0.5) as usize).min(end)..end
        });
        Self { x, y }
    }

    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.x.len(), self.y.len()]
    }

    /// The number of its pixels.
    pub fn area(&self) -> usize {
        self.x.len() * self.y.len()
    }

    /// The window with a margin, as far as the image has one.
    pub fn widened(&self, margin: usize, size: [usize; 2]) -> Self {
        let widen = |span: &Range<usize>, end: usize| span.start.saturating_sub(margin)..(span.end + margin).min(end);
        Self { x: widen(&self.x, size[0]), y: widen(&self.y, size[1]) }
    }

    /// The same part of an image that has been halved `times`. Windows that tile an image still do.
    pub fn halved(&self, times: usize) -> Self {
        Self { x: self.x.start >> times..self.x.end >> times, y: self.y.start >> times..self.y.end >> times }
    }

    /// Every `step`th `[x, y]` of every `step`th row.
    pub fn grid(&self, step: usize) -> impl Iterator<Item = [usize; 2]> + use<> {
        let columns = self.x.clone();
        self.y.clone().step_by(step).flat_map(move |y| columns.clone().step_by(step).map(move |x| [x, y]))
    }

    /// The window cut into columns and rows of tiles.
    pub fn tiles(&self, counts: [usize; 2]) -> impl Iterator<Item = Self> {
        let part = |span: &Range<usize>, index: usize, count: usize| {
            span.start + span.len() * index / count..span.start + span.len() * (index + 1) / count
        };
        let tile = move |[x, y]: [usize; 2]| Self { x: part(&self.x, x, counts[0]), y: part(&self.y, y, counts[1]) };
        Self::whole(counts).grid(1).map(tile)
    }
}
