//! What an object is learnt from besides frames: masks, and photographs of a box.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use scanlore_camera::{Image, Rgb, Window};

use super::folder::{images_named, is_image, list, stem};
use super::plain::{MASK_NAMES, key};
use super::{FrameFiles, images};
use crate::Error;

/// The mask of each frame that has one, or nothing if there are no masks at all.
///
/// They are `given` as a folder, or as one file for all frames. If not, they are in the recording's `masks/` folder, or
/// have "mask" in their names. A mask has the name or the number of its frame.
pub fn find_masks(
    recording: &Path,
    given: Option<&Path>,
    frames: &[FrameFiles],
) -> Result<Option<Vec<Option<PathBuf>>>, Error> {
    let masks = match given {
        Some(file) if file.is_file() => return Ok(Some(vec![Some(file.into()); frames.len()])),
        Some(folder) => list(folder)?.into_iter().filter(|path| is_image(path)).collect(),
        None if recording.is_file() => Vec::new(),
        None => images_named(&list(recording)?, MASK_NAMES)?,
    };
    if masks.is_empty() && given.is_none() {
        return Ok(None);
    }
    let folder = given.unwrap_or(recording);
    // BOP's are named <frame>_<instance>.
    let name = |path: &Path| {
        key(path).split('_').next().and_then(|number| number.parse::<u32>().ok()).map_or(key(path), |id| id.to_string())
    };
    let mut by_name = BTreeMap::<String, Vec<&PathBuf>>::new();
    masks.iter().for_each(|mask| by_name.entry(name(mask)).or_default().push(mask));
    let own = |frame: &FrameFiles| {
        let own = if frame.messages.is_some() { frame.id.to_string() } else { name(&frame.depth) };
        let alike = by_name.get(&own).map_or(&[][..], Vec::as_slice);
        match (alike.iter().find(|mask| key(mask) == key(&frame.depth)), alike) {
            (Some(&mask), _) | (None, &[mask]) => Ok(Some(mask.clone())),
            (None, []) if masks.len() == 1 && frames.len() == 1 => Ok(masks.first().cloned()),
            (None, []) => Ok(None),
            _ => Err(Error::malformed(folder)(format!(
                "frame {} has {} masks; give those of one object as --masks",
                frame.id,
                alike.len()
            ))),
        }
    };
    let found: Vec<Option<PathBuf>> = frames.iter().map(own).collect::<Result<_, _>>()?;
    found
        .iter()
        .any(Option::is_some)
        .then_some(Some(found))
        .ok_or_else(|| Error::malformed(folder)("no mask has the name or number of a frame"))
}

/// The object is what is opaque, if any of the image is clear, or else what is bright.
pub fn read_mask(path: &Path) -> Result<Image<bool>, Error> {
    let image = images::decode(path)?.into_rgba16();
    let is_cut_out = image.pixels().any(|pixel| pixel[3] == 0);
    let level = |[x, y]: [usize; 2]| {
        let [red, green, blue, alpha] = image.get_pixel(x as u32, y as u32).0;
        u32::from(if is_cut_out { alpha } else { red.max(green).max(blue) })
    };
    let levels = Image::from_fn([image.width() as usize, image.height() as usize], level);
    let top = levels.pixels().iter().copied().max().unwrap_or(0);
    let count = |tenths: std::ops::Range<u32>| {
        levels.pixels().iter().filter(|&&level| (tenths.start * top..tenths.end * top).contains(&(10 * level))).count()
    };
    let (mask, [width, height]) = (levels.map(|level| 2 * level > top), levels.size());
    let corners = Window::whole([2, 2]).grid(1).map(|[x, y]| mask[[x * (width - 1), y * (height - 1)]]);
    match corners.filter(|&is_set| is_set).count() {
        _ if 5 * count(1..9) > count(9..11) => {
            Err("it has several levels, and a mask must be black but for one object")
        }
        3.. => Err("its corners are bright, and a mask must be black but for the object"),
        _ => Ok(mask),
    }
    .map_err(Error::malformed(path))
}

/// For each word, the image in a folder that has it in its name, turned upright as its camera noted.
pub fn read_photos<const N: usize>(folder: &Path, words: [&str; N]) -> Result<[Option<Image<Rgb>>; N], Error> {
    let (files, mut photos) = (list(folder)?, [const { None }; N]);
    for (photo, word) in photos.iter_mut().zip(words) {
        let is_named = |path: &&PathBuf| {
            is_image(path) && stem(path).split(|letter: char| !letter.is_alphabetic()).any(|part| part == word)
        };
        *photo = match files.iter().filter(is_named).collect::<Vec<_>>()[..] {
            [] => None,
            [file] => Some(images::read_photo(file)?),
            _ => return Err(Error::malformed(folder)(format!("several images have {word:?} in their names"))),
        };
    }
    Ok(photos)
}
