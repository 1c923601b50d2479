//! Canny's edge detector.
//!
//! It follows `cv::Canny` with its defaults: 3×3 Sobel gradients, their L1 norm, thinning in four
//! directions, and hysteresis over eight neighbours. The image's outermost pixels are never edges.

use scanlore_camera::{Image, Window};

/// Marks the ridges of gradient over `low` that are joined to one over `high`.
pub fn canny(image: &Image<u8>, low: u16, high: u16) -> Image<bool> {
    let [width, height] = image.size();
    let inner = Window { x: 1..width.saturating_sub(1), y: 1..height.saturating_sub(1) };
    let mut gradients = Image::filled(image.size(), [0i16; 2]);
    for y in inner.y.clone().filter(|_| !inner.x.is_empty()) {
        let [above, here, below] = [y - 1, y, y + 1].map(|y| image.row(y).windows(3));
        for (((out, above), here), below) in gradients.row_mut(y)[1..].iter_mut().zip(above).zip(here).zip(below) {
            let rise = |from: u8, to: u8| i16::from(to) - i16::from(from);
            let across = rise(above[0], above[2]) + 2 * rise(here[0], here[2]) + rise(below[0], below[2]);
            *out = [across, rise(above[0], below[0]) + 2 * rise(above[1], below[1]) + rise(above[2], below[2])];
        }
    }
    let strengths = gradients.map(|[across, down]| across.unsigned_abs() + down.unsigned_abs());
    let (strengths, gradients) = (strengths.pixels(), gradients.pixels());

    let mut is_ridge = vec![false; strengths.len()];
    let mut pending = Vec::new();
    for (index, &strength) in strengths.iter().enumerate().filter(|(_, strength)| **strength > low) {
        let [across, down] = gradients[index].map(f32::from);
        let step = match down.abs() / across.abs() {
            ..0.414_213_57 => 1,
            2.414_213_7.. => width,
            _ if across * down > 0.0 => width + 1,
            _ => width - 1,
        };
        is_ridge[index] = strength > strengths[index - step] && strength >= strengths[index + step];
        pending.extend((is_ridge[index] && strength > high).then_some(index));
    }
    let mut edges = Image::filled(image.size(), false);
    while let Some(index) = pending.pop() {
        if std::mem::take(&mut is_ridge[index]) {
            edges.pixels_mut()[index] = true;
            let around = [index - width, index, index + width].into_iter().flat_map(|at| at - 1..=at + 1);
            pending.extend(around.filter(|&at| is_ridge[at]));
        }
    }
    edges
}
