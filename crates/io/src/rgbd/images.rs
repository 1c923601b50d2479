//! Colour, depth and texture images.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader};
use scanlore_camera::{Image, Rgb};
use tiff::decoder::{Decoder, DecodingResult};

use crate::Error;
use crate::error::Parsed;

/// A texture is shrunk to this side, which is more than a camera resolves of an object.
const TEXTURE_SIDE: u32 = 1024;

pub(super) fn decode(path: &Path) -> Result<DynamicImage, Error> {
    open(path)?.decode().map_err(Error::malformed(path))
}

fn open(path: &Path) -> Result<ImageReader<io::BufReader<std::fs::File>>, Error> {
    ImageReader::open(path).and_then(ImageReader::with_guessed_format).map_err(Error::io(path))
}

pub(super) fn rgb(image: DynamicImage) -> Parsed<Image<Rgb>> {
    let size = [image.width() as usize, image.height() as usize];
    Image::new(size, image.into_rgb8().as_chunks().0.to_vec()).map_err(|cause| cause.to_string())
}

fn to_rgb(image: DynamicImage, path: &Path) -> Result<Image<Rgb>, Error> {
    rgb(image).map_err(Error::malformed(path))
}

pub(super) fn read_colour(path: &Path) -> Result<Image<Rgb>, Error> {
    to_rgb(decode(path)?, path)
}

pub(super) fn read_texture(path: &Path) -> Result<Image<Rgb>, Error> {
    let image = decode(path)?;
    let [width, height] = [image.width(), image.height()];
    let is_large = width.max(height) > TEXTURE_SIDE;
    to_rgb(
        if is_large { image.thumbnail_exact(width.min(TEXTURE_SIDE), height.min(TEXTURE_SIDE)) } else { image },
        path,
    )
}

/// A phone stores its pictures as the sensor lies, and notes which way is up. The photograph keeps its proportions.
pub(super) fn read_photo(path: &Path) -> Result<Image<Rgb>, Error> {
    let orientation =
        open(path)?.into_decoder().and_then(|mut decoder| decoder.orientation()).map_err(Error::malformed(path))?;
    let mut image = decode(path)?;
    if image.width().max(image.height()) > TEXTURE_SIDE {
        image = image.thumbnail(TEXTURE_SIDE, TEXTURE_SIDE);
    }
    image.apply_orientation(orientation);
    to_rgb(image, path)
}

/// Depths in metres. Without a scale, whole numbers are millimetres and floats are metres.
pub(super) fn read_depth(path: &Path, metres_per_count: Option<f32>) -> Result<Image<f32>, Error> {
    if let Some(values) = read_float_tiff(path) {
        return Ok(values.map(|value| value * metres_per_count.unwrap_or(1.0)));
    }
    depths(decode(path)?, metres_per_count).map_err(Error::malformed(path))
}

pub(super) fn depths(image: DynamicImage, metres_per_count: Option<f32>) -> Parsed<Image<f32>> {
    let DynamicImage::ImageLuma16(counts) = image else {
        return Err(format!(
            "a depth image needs one channel of 16 bits or of floats, but this is {:?}",
            image.color()
        ));
    };
    let (size, scale) = ([counts.width() as usize, counts.height() as usize], metres_per_count.unwrap_or(0.001));
    let metres = counts.iter().map(|&count| if count == u16::MAX { 0.0 } else { f32::from(count) * scale });
    Image::new(size, metres.collect()).map_err(|cause| cause.to_string())
}

/// The `image` crate has no type for one channel of floats.
fn read_float_tiff(path: &Path) -> Option<Image<f32>> {
    let mut decoder = Decoder::new(io::BufReader::new(std::fs::File::open(path).ok()?)).ok()?;
    let (width, height) = decoder
        .dimensions()
        .ok()
        .filter(|_| decoder.colortype().is_ok_and(|kind| kind == tiff::ColorType::Gray(32)))?;
    let DecodingResult::F32(values) = decoder.read_image().ok()? else { return None };
    Image::new([width as usize, height as usize], values).ok()
}

/// Writes a colour image without loss.
pub fn write_png(out: &mut dyn Write, image: &Image<Rgb>) -> io::Result<()> {
    encode(PngEncoder::new(out), image.pixels().as_flattened(), image.size(), ExtendedColorType::Rgb8)
}

/// Writes a colour image small.
pub fn write_jpeg(out: &mut dyn Write, image: &Image<Rgb>) -> io::Result<()> {
    encode(JpegEncoder::new_with_quality(out, 88), image.pixels().as_flattened(), image.size(), ExtendedColorType::Rgb8)
}

/// Writes depths in metres as 16-bit millimetres.
pub fn write_depth_png(out: &mut dyn Write, depth: &Image<f32>) -> io::Result<()> {
    let counts = depth.map(|metres| ((metres * 1000.0).round() as u16).to_ne_bytes());
    encode(PngEncoder::new(out), counts.pixels().as_flattened(), depth.size(), ExtendedColorType::L16)
}

fn encode(
    encoder: impl ImageEncoder,
    bytes: &[u8],
    [width, height]: [usize; 2],
    kind: ExtendedColorType,
) -> io::Result<()> {
    encoder.write_image(bytes, width as u32, height as u32, kind).map_err(io::Error::other)
}
