//! The values of options, from their text.

use scanlore::camera::Window;

pub(super) type Ids = Vec<(String, u32)>;

/// A name may hold commas, so a pair ends only at a number.
pub(super) fn ids(text: &str) -> Result<Ids, &'static str> {
    let (mut ids, mut start, mut end) = (Vec::new(), 0, 0);
    for part in text.split(',') {
        end += part.len();
        if let Some((name, Ok(id))) = text[start..end].rsplit_once('=').map(|(name, id)| (name, id.trim().parse())) {
            ids.push((name.into(), id));
            start = end + 1;
        }
        end += 1;
    }
    if start >= text.trim_end().len() && !ids.is_empty() {
        Ok(ids)
    } else {
        Err("expected names with whole numbers from 0, such as car=10,tree=70")
    }
}

pub(super) fn positive(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0).ok_or("expected a number above 0")
}

pub(super) fn position(text: &str) -> Result<[f64; 3], &'static str> {
    numbers(text).ok_or("expected three numbers, such as 0,0,1.8")
}

pub(super) fn sides(text: &str) -> Result<[f64; 3], &'static str> {
    let sides = numbers(text).filter(|sides| sides.iter().all(|side| *side > 0.0));
    sides.ok_or("expected a width, a height and a depth, such as 0.16,0.21,0.06; for a box in the picture, give --crop")
}

pub(super) fn rectangle(text: &str) -> Result<Window, &'static str> {
    let values = numbers(text).filter(|[_, _, width, height]| width.min(*height) >= 1.0);
    let [x, y, width, height] =
        values.ok_or("expected the left, top, width and height in pixels, such as 200,120,160,240")?;
    Ok(Window { x: x as usize..(x + width) as usize, y: y as usize..(y + height) as usize })
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |value: &str| value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}
