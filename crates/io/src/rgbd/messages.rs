//! Decoding a frame's image messages, and moving its depth into the colour camera.

use std::sync::{Arc, OnceLock};

use nalgebra::Isometry3;
use scanlore_camera::{Depth, Image, Rgb, Undistorter, register_depth};

use super::{Calibration, images};
use crate::Error;
use crate::error::{Parsed, quote};
use crate::ros::Place;
use crate::ros::image::{RawImage, SHORT, compressed};
use crate::table::Scalar;

/// Where a frame's images are within a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Messages {
    pub(super) depth: Source,
    pub(super) colour: Option<Source>,
    pub(super) rig: Option<Arc<Rig>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Source {
    pub(super) place: Place,
    pub(super) is_compressed: bool,
}

/// A depth camera beside a colour camera.
#[derive(Debug)]
pub(super) struct Rig {
    /// Depth, then colour.
    cameras: [Calibration; 2],
    colour_from_depth: Isometry3<f64>,
    lenses: [OnceLock<Option<Undistorter>>; 2],
}

impl PartialEq for Rig {
    fn eq(&self, other: &Self) -> bool {
        (self.cameras, self.colour_from_depth) == (other.cameras, other.colour_from_depth)
    }
}

impl Rig {
    /// The last rig if nothing has changed, so that frames share its maps.
    pub(super) fn reuse(
        last: Option<Arc<Self>>,
        depth: Calibration,
        colour: Calibration,
        colour_from_depth: Isometry3<f64>,
    ) -> Arc<Self> {
        let rig = Self { cameras: [depth, colour], colour_from_depth, lenses: Default::default() };
        let is_same = |last: &Arc<Self>| {
            last.cameras == rig.cameras
                && (last.colour_from_depth.to_matrix() - colour_from_depth.to_matrix()).amax() < 1e-6
        };
        last.filter(is_same).unwrap_or_else(|| Arc::new(rig))
    }

    fn apply(&self, colour: Image<Rgb>, depth: Image<f32>) -> Result<(Image<Rgb>, Image<f32>), scanlore_camera::Error> {
        let [depth_camera, colour_camera] =
            [self.cameras[0].intrinsics(depth.size()), self.cameras[1].intrinsics(colour.size())];
        depth_camera.check_size("depth image", depth.size())?;
        colour_camera.check_size("colour image", colour.size())?;
        let lens = |index: usize, camera| {
            let make = || Undistorter::new(camera, self.cameras[index].distortion?).ok();
            self.lenses[index].get_or_init(make).as_ref()
        };
        let depth = lens(0, depth_camera).map(|lens| lens.nearest(&depth)).unwrap_or(depth);
        let moved = register_depth(
            Depth::metres(depth.pixels(), depth.size()),
            depth_camera,
            colour_camera,
            &self.colour_from_depth.cast(),
        )?;
        Ok((lens(1, colour_camera).map(|lens| lens.colour(&colour)).unwrap_or(colour), moved))
    }
}

impl Messages {
    pub(super) fn load(&self, scale: Option<f32>) -> Result<(Option<Image<Rgb>>, Image<f32>), Error> {
        let Source { place, is_compressed } = &self.depth;
        let depth = place.load(|wire| match is_compressed {
            true => compressed(wire).and_then(|(format, bytes)| compressed_depth(&format, bytes, scale)),
            false => {
                let image = RawImage::decode(wire)?;
                to_image(
                    image.size,
                    image.depths(scale.map(f64::from))?.into_iter().map(|metres| metres as f32).collect(),
                )
            }
        })?;
        let colour = self.colour.as_ref().map(|Source { place, is_compressed }| {
            place.load(|wire| match is_compressed {
                true => images::rgb(decode(compressed(wire)?.1)?),
                false => raw_colour(&RawImage::decode(wire)?),
            })
        });
        match (colour.transpose()?, &self.rig) {
            (Some(colour), Some(rig)) => {
                let (colour, depth) = rig.apply(colour, depth).map_err(Error::malformed(place.path()))?;
                Ok((Some(colour), depth))
            }
            (colour, _) => Ok((colour, depth)),
        }
    }
}

fn to_image<T>(size: [usize; 2], pixels: Vec<T>) -> Parsed<Image<T>> {
    Image::new(size, pixels).map_err(|cause| cause.to_string())
}

fn decode(bytes: &[u8]) -> Parsed<image::DynamicImage> {
    image::load_from_memory(bytes).map_err(|cause| format!("a compressed image cannot be decoded: {cause}"))
}

/// A 16-bit PNG, which `compressed_depth_image_transport` puts behind 12 bytes of its own.
fn compressed_depth(format: &str, bytes: &[u8], scale: Option<f32>) -> Parsed<Image<f32>> {
    if format.contains("rvl") {
        return Err("its depth is compressed with RVL, which is not supported; record it raw or as PNG".into());
    }
    if !format.contains("compresseddepth") || bytes.starts_with(b"\x89PNG") {
        return images::depths(decode(bytes)?, scale);
    }
    let (settings, png) = bytes.split_at_checked(12).ok_or(SHORT)?;
    if !format.starts_with("32fc1") {
        return images::depths(decode(png)?, scale);
    }
    // Floats are stored as quantised inverse depths.
    let [gain, shift] = [4, 8].map(|at| Scalar::F32.load(&settings[at..]) as f32);
    let metres = |&count: &f32| if count > 0.0 { gain / (count - shift) * scale.unwrap_or(1.0) } else { 0.0 };
    Ok(images::depths(decode(png)?, Some(1.0))?.map(metres))
}

fn raw_colour(image: &RawImage) -> Parsed<Image<Rgb>> {
    let channels = |bytes: usize, order: [usize; 3]| {
        let mut pixels = Vec::new();
        image
            .rows(bytes)?
            .iter()
            .for_each(|row| pixels.extend(row.chunks_exact(bytes).map(|pixel| order.map(|at| pixel[at]))));
        to_image(image.size, pixels)
    };
    match &*image.encoding {
        "mono8" | "8uc1" => channels(1, [0, 0, 0]),
        "rgb8" => channels(3, [0, 1, 2]),
        "bgr8" | "8uc3" => channels(3, [2, 1, 0]),
        "rgba8" => channels(4, [0, 1, 2]),
        "bgra8" | "8uc4" => channels(4, [2, 1, 0]),
        "yuv422" | "uyvy" => yuv(image, [1, 0, 2]),
        "yuv422_yuy2" | "yuyv" => yuv(image, [0, 1, 3]),
        "bayer_rggb8" => bayer(image, [0, 0]),
        "bayer_grbg8" => bayer(image, [1, 0]),
        "bayer_gbrg8" => bayer(image, [0, 1]),
        "bayer_bggr8" => bayer(image, [1, 1]),
        other => Err(format!(
            "colour images in {} are not supported; 8-bit grey, RGB, YUV 4:2:2 and Bayer are",
            quote(other)
        )),
    }
}

/// Pairs of pixels in four bytes, with the first brightness, U and V at these places. The colours are BT.601's.
fn yuv(image: &RawImage, [y, u, v]: [usize; 3]) -> Parsed<Image<Rgb>> {
    let pixel = |pair: &[u8], second: usize| {
        let (y, u, v) =
            (1.164 * (f32::from(pair[y + 2 * second]) - 16.0), f32::from(pair[u]) - 128.0, f32::from(pair[v]) - 128.0);
        [y + 1.596 * v, y - 0.391 * u - 0.813 * v, y + 2.018 * u].map(|value| (value + 0.5) as u8)
    };
    let pairs = image.rows(2)?.into_iter().flat_map(|row| row.chunks_exact(4));
    to_image(image.size, pairs.flat_map(|pair| [pixel(pair, 0), pixel(pair, 1)]).collect())
}

/// Each colour is the mean of its cells among a pixel's nine. `red` is that cell's place in the pattern.
fn bayer(image: &RawImage, red: [usize; 2]) -> Parsed<Image<Rgb>> {
    let (rows, [width, height]) = (image.rows(1)?, image.size);
    let channel = |x: usize, y: usize| (x + red[0]) % 2 + (y + red[1]) % 2;
    Ok(Image::par_from_fn(image.size, |[x, y]| {
        let mut sums = [(0u32, 0u32); 3];
        for (down, row) in rows.iter().enumerate().take(height.min(y + 2)).skip(y.saturating_sub(1)) {
            for across in x.saturating_sub(1)..width.min(x + 2) {
                let (sum, count) = &mut sums[channel(across, down)];
                (*sum, *count) = (*sum + u32::from(row[across]), *count + 1);
            }
        }
        sums[channel(x, y)] = (rows[y][x].into(), 1);
        sums.map(|(sum, count)| (sum / count.max(1)) as u8)
    }))
}
