//! A cloud seen from above.
//!
//! A pixel holds a 16-bit key, with the height above the colour, so the greatest key is the highest
//! point whatever the order of the points. A height step is 1/512 of the cloud's usual height, and
//! of two points in one step the later class wins.

pub(crate) mod frame;

use self::frame::Frame;
use crate::colour::DISTINCT;
use crate::{CloudView, Error, class_colour};

/// The low bits of a key or a palette index: 0 for the background, otherwise the rank plus 1.
const COLOUR_BITS: u16 = 5;
const COLOUR_MASK: u16 = (1 << COLOUR_BITS) - 1;
const SHADES: u16 = 256 >> COLOUR_BITS;
/// Height steps over the cloud's usual heights. As many lie below them, and twice as many above.
const STEPS: u16 = 512;

/// A PNG of the cloud from above, coloured by class and darker with height.
///
/// x is to the right and y is up. The long side is 900 pixels, and outlying points are cut off.
///
/// # Errors
/// If the cloud does not have one class for each point.
pub fn plan_png(cloud: &CloudView) -> Result<Vec<u8>, Error> {
    cloud.check()?;
    let frame = Frame::around(cloud.points);
    let mut keys = vec![0_u16; frame.width * frame.height];
    let steps_per_metre = f32::from(STEPS) / frame.rise;
    for (point, &rank) in cloud.points.iter().zip(cloud.classes) {
        let Some(corner) = frame.dot_corner(point) else { continue };
        let step = (point.z - frame.floor) * steps_per_metre + f32::from(STEPS);
        let colour = rank.min(DISTINCT + 1) as u16 + 1;
        let key = (step as u16).min(4 * STEPS - 1) << COLOUR_BITS | colour;
        if frame.dot == 1 {
            // Dense clouds take this path, which is much faster than the loops.
            keys[corner] = keys[corner].max(key);
            continue;
        }
        for row in 0..frame.dot {
            for pixel in &mut keys[corner + row * frame.width..][..frame.dot] {
                *pixel = key.max(*pixel);
            }
        }
    }
    let indices: Vec<u8> = keys.into_iter().map(palette_index).collect();
    encode(&frame, &indices).map_err(|e| Error::Picture { cloud: cloud.name.into(), cause: e.to_string() })
}

fn palette_index(key: u16) -> u8 {
    let shade = (key >> COLOUR_BITS).saturating_sub(STEPS) / (STEPS / SHADES);
    (shade.min(SHADES - 1) << COLOUR_BITS | key & COLOUR_MASK) as u8
}

fn palette() -> Vec<u8> {
    let entry = |index: u16| {
        let Some(rank) = (index & COLOUR_MASK).checked_sub(1) else { return [255; 3] };
        // Mild, so that a shade is still recognised in the class table.
        let brightness = 1.0 - 0.03 * f32::from(index >> COLOUR_BITS);
        class_colour(rank.into()).map(|channel| (f32::from(channel) * brightness) as u8)
    };
    (0..256).flat_map(entry).collect()
}

fn encode(frame: &Frame, indices: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width as u32, frame.height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette());
    encoder.set_compression(png::Compression::Fastest);
    // The fast compressor packs runs of zeros, which is what the background already is.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(indices)?;
    writer.finish()?;
    Ok(bytes)
}
