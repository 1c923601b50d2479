//! A frame at several resolutions, which all work on that frame shares.

use rayon::prelude::*;

use crate::{DepthNoise, Error, Frame, Image, Intrinsics, Pixel, Point, Rgb, Vector};

/// Median depths outside this range, in metres, come from a wrong scale. It spans a factor of 1,000.
const PLAUSIBLE_DEPTH: std::ops::Range<f32> = 0.03..30.0;
/// Depths that differ by more than this share lie on two surfaces, and are never averaged.
const SAME_SURFACE: f32 = 0.02;
const SMALLEST_SIDE: usize = 8;
/// The brightest pixels of a dim image are raised to this value, by at most [`MAX_GAIN`].
const WHITE: f32 = 230.0;
const MAX_GAIN: f32 = 16.0;
/// The rows from which exposure and depth scale are judged.
const SAMPLED_ROWS: usize = 32;
const ROWS_PER_TASK: usize = 64;

/// One pixel of a [`Level`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Texel {
    /// In metres, or 0 in a hole.
    pub depth: f32,
    /// After the pyramid's gain.
    pub colour: Rgb,
    /// The mean of the three channels: the I of HSI.
    pub intensity: u8,
}

/// What a frame's colour image can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Palette {
    /// There is no image, or it is blank.
    None,
    /// Brightness only.
    Grey,
    /// Hues too.
    Full,
}

/// A frame at one resolution.
#[derive(Clone, Debug)]
pub struct Level {
    /// The camera at this resolution.
    pub intrinsics: Intrinsics,
    /// The pixels.
    pub texels: Image<Texel>,
}

/// A checked frame, halved again and again. Dim images are brightened, and holes of a pixel or two are filled.
#[derive(Clone, Debug)]
pub struct Pyramid {
    levels: Vec<Level>,
    gain: f32,
    palette: Palette,
    noise: DepthNoise,
}

impl Pyramid {
    /// Fails if [`Frame::check`] does, or if the depths are a thousand times too large or small.
    pub fn new(frame: &Frame) -> Result<Self, Error> {
        frame.check()?;
        check_depth_scale(frame)?;
        let (gain, palette) = exposure(frame);
        let mut levels = vec![Level { intrinsics: frame.intrinsics, texels: read(frame, gain) }];
        while let Some(last) = levels.last_mut()
            && last.intrinsics.size.iter().all(|&side| side >= 2 * SMALLEST_SIDE)
        {
            let half = Level { intrinsics: last.intrinsics.halved(), texels: halve(&mut last.texels) };
            levels.push(half);
        }
        Ok(Self { levels, gain, palette, noise: frame.noise })
    }

    /// The levels, from the full resolution down. There is at least one.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The level of the full resolution.
    pub fn full(&self) -> &Level {
        &self.levels[0]
    }

    /// The index of the coarsest level whose pixels are no wider than `metres` at `depth`, or else 0.
    #[inline]
    pub fn index_for(&self, metres: f32, depth: f32) -> usize {
        let pixels = (metres / self.full().intrinsics.footprint(depth)) as u32;
        (pixels.max(1).ilog2() as usize).min(self.levels.len() - 1)
    }

    /// The level of [`Pyramid::index_for`].
    #[inline]
    pub fn level_for(&self, metres: f32, depth: f32) -> &Level {
        &self.levels[self.index_for(metres, depth)]
    }

    /// The index of the finest level of at most this many pixels, or else of the coarsest.
    pub fn index_within(&self, pixels: usize) -> usize {
        self.levels.iter().position(|level| level.texels.pixels().len() <= pixels).unwrap_or(self.levels.len() - 1)
    }

    /// The factor by which the colours were brightened.
    pub fn gain(&self) -> f32 {
        self.gain
    }

    /// What the colours can tell.
    pub fn palette(&self) -> Palette {
        self.palette
    }

    /// The frame's depth noise.
    pub fn noise(&self) -> DepthNoise {
        self.noise
    }
}

impl Level {
    /// The point that a pixel shows, unless it is a hole.
    #[inline]
    pub fn point(&self, at: [usize; 2]) -> Option<Point> {
        let depth = self.texels[at].depth;
        (depth > 0.0).then(|| self.intrinsics.lift(at, depth))
    }

    /// The unit normal towards the camera, from the pixels `reach` to each side that lie on the same surface.
    #[inline]
    pub fn normal(&self, at: [usize; 2], reach: isize) -> Option<Vector> {
        let depth = self.texels[at].depth;
        // A surface at 78° to the image climbs five pixel widths in a pixel.
        let limit = (5.0 * reach as f32 * self.intrinsics.footprint(depth)).max(0.4 * SAME_SURFACE * depth);
        let slope = |[x, y]: [isize; 2]| {
            let rise = |offset| Some(self.texels.beside(at, offset)?.depth - depth).filter(|rise| rise.abs() < limit);
            match (rise([-x, -y]), rise([x, y])) {
                (Some(before), Some(after)) => Some((after - before) / 2.0),
                (before, after) => after.or(before.map(|rise| -rise)),
            }
        };
        let Intrinsics { focal, .. } = self.intrinsics;
        let (across, down) = (slope([reach, 0])? * focal[0], slope([0, reach])? * focal[1]);
        let ray = self.intrinsics.lift(at, 1.0);
        Vector::new(across, down, -depth * reach as f32 - across * ray.x - down * ray.y).try_normalize(1e-12)
    }

    /// The intensity between pixels, with its gradient per pixel.
    #[inline]
    pub fn intensity(&self, position: Pixel) -> Option<(f32, Pixel)> {
        let (texels, x, y) = self.square(position)?;
        let [first, right, below, last] = texels.map(|texel| f32::from(texel.intensity));
        let (top, bottom) = (first + (right - first) * x, below + (last - below) * x);
        Some((top + (bottom - top) * y, Pixel::new((right - first) * (1.0 - y) + (last - below) * y, bottom - top)))
    }

    /// The colour between pixels.
    #[inline]
    pub fn colour(&self, position: Pixel) -> Option<Vector> {
        let (texels, x, y) = self.square(position)?;
        let [first, right, below, last] = texels.map(|texel| Vector::from(texel.colour.map(f32::from)));
        Some((first + (right - first) * x) * (1.0 - y) + (below + (last - below) * x) * y)
    }

    /// The four pixels around a position, in rows, and its offset from the first.
    #[inline(always)]
    fn square(&self, position: Pixel) -> Option<([Texel; 4], f32, f32)> {
        let [x, y] = self.texels.nearest(position.add_scalar(-0.5))?;
        let last = *self.texels.beside([x, y], [1, 1])?;
        let texels = [self.texels[[x, y]], self.texels[[x + 1, y]], self.texels[[x, y + 1]], last];
        Some((texels, position.x - x as i32 as f32, position.y - y as i32 as f32))
    }
}

/// Some values of evenly spread rows.
fn sample<T: Copy + Default>(frame: &Frame, read_row: impl Fn(usize, &mut [T])) -> Vec<T> {
    let [width, height] = frame.intrinsics.size;
    let (mut row, mut values) = (vec![T::default(); width], Vec::new());
    for y in (0..height).step_by(height.div_ceil(SAMPLED_ROWS)) {
        read_row(y, &mut row);
        values.extend(row.iter().step_by(width.div_ceil(4 * SAMPLED_ROWS)));
    }
    values
}

fn check_depth_scale(frame: &Frame) -> Result<(), Error> {
    let mut depths = sample(frame, |y, row| frame.depth.read_row(y, row));
    let sampled = depths.len();
    depths.retain(|&depth| depth > 0.0);
    // A few stray values in a frame of holes say nothing of the scale.
    if depths.len() * 50 <= sampled {
        return Ok(());
    }
    let middle = depths.len() / 2;
    let median = *depths.select_nth_unstable_by(middle, f32::total_cmp).1;
    // Far background may fill most of a right frame, but then something is near.
    let is_far_background = median >= PLAUSIBLE_DEPTH.end && depths.iter().any(|depth| (0.1..10.0).contains(depth));
    if PLAUSIBLE_DEPTH.contains(&median) || is_far_background { Ok(()) } else { Err(Error::DepthScale(median)) }
}

fn exposure(frame: &Frame) -> (f32, Palette) {
    let Some(colour) = &frame.colour else { return (1.0, Palette::None) };
    let colours = sample(frame, |y, row| colour.read_row(y, row));
    let mut values: Vec<u8> = colours.iter().map(|&[red, green, blue]| red.max(green).max(blue)).collect();
    let bright = values.len() * 199 / 200;
    let white = f32::from(*values.select_nth_unstable(bright).1);
    if white < 4.0 || colours.iter().all(|colour| *colour == colours[0]) {
        return (1.0, Palette::None);
    }
    let is_grey = colours.iter().all(|&[red, green, blue]| red == green && green == blue);
    ((WHITE / white).clamp(1.0, MAX_GAIN), if is_grey { Palette::Grey } else { Palette::Full })
}

fn read(frame: &Frame, gain: f32) -> Image<Texel> {
    let width = frame.intrinsics.size[0];
    let mut texels = Image::filled(frame.intrinsics.size, Texel::default());
    let gain = (gain * 16.0) as u16;
    texels.pixels_mut().par_chunks_mut(width * ROWS_PER_TASK).enumerate().for_each(|(task, rows)| {
        let (mut depths, mut colours) = (vec![0.0; width], vec![[0; 3]; width]);
        for (y, row) in (task * ROWS_PER_TASK..).zip(rows.chunks_exact_mut(width)) {
            frame.depth.read_row(y, &mut depths);
            frame.colour.iter().for_each(|colour| colour.read_row(y, &mut colours));
            for value in colours.as_flattened_mut() {
                *value = (u16::from(*value) * gain / 16).min(255) as u8;
            }
            for ((texel, &depth), &colour) in row.iter_mut().zip(&depths).zip(&colours) {
                let sum: u16 = colour.into_iter().map(u16::from).sum();
                *texel = Texel { depth, colour, intensity: (sum / 3) as u8 };
            }
        }
    });
    texels
}

/// The next level. Holes of `fine` take the depth of their 2×2 block.
fn halve(fine: &mut Image<Texel>) -> Image<Texel> {
    let [width, height] = fine.size();
    let mut coarse = Image::filled([width / 2, height / 2], Texel::default());
    let rows =
        coarse.pixels_mut().par_chunks_exact_mut(width / 2).zip(fine.pixels_mut().par_chunks_exact_mut(2 * width));
    rows.with_min_len(ROWS_PER_TASK / 2).for_each(|(row, pair)| {
        let (upper, lower) = pair.split_at_mut(width);
        for ((out, [a, b]), [c, d]) in row.iter_mut().zip(upper.as_chunks_mut().0).zip(lower.as_chunks_mut().0) {
            *out = merge([a, b, c, d]);
        }
    });
    coarse
}

#[inline]
fn merge(block: [&mut Texel; 4]) -> Texel {
    let depths = [block[0].depth, block[1].depth, block[2].depth, block[3].depth];
    // As integers, positive floats keep their order, and a hole less one is the largest.
    let nearest = depths.iter().fold(u32::MAX, |least, depth| least.min(depth.to_bits().wrapping_sub(1)));
    let limit = f32::from_bits(nearest.wrapping_add(1)) * (1.0 + SAME_SURFACE);
    let depth = if depths.iter().all(|&depth| depth > 0.0 && depth <= limit) {
        depths.iter().sum::<f32>() / 4.0
    } else {
        let near = depths.iter().filter(|&&depth| depth > 0.0 && depth <= limit);
        let (sum, count) = near.fold((0.0, 0.0f32), |(sum, count), depth| (sum + depth, count + 1.0));
        sum / count.max(1.0)
    };
    // The four bytes are averaged two at a time, each in 16 bits of a word.
    let (mut even, mut odd) = (0x0002_0002, 0x0002_0002);
    for texel in block {
        let word = u32::from_le_bytes([texel.colour[0], texel.colour[1], texel.colour[2], texel.intensity]);
        (even, odd) = (even + (word & 0x00ff_00ff), odd + (word >> 8 & 0x00ff_00ff));
        if texel.depth == 0.0 {
            texel.depth = depth;
        }
    }
    let [red, green, blue, intensity] = u32::to_le_bytes(even >> 2 & 0x00ff_00ff | (odd >> 2 & 0x00ff_00ff) << 8);
    Texel { depth, colour: [red, green, blue], intensity }
}
