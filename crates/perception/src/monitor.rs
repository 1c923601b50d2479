//! In-situ monitoring: the paper's Algorithm 1.

use scanlore_camera::{Image, Pyramid, Window};
use serde::Serialize;

use crate::canny;

/// What the camera's view is like, in the whole frame or in a part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Conditions {
    /// The share of pixels that are edges.
    pub texture: f32,
    /// The mean intensity of HSI, from 0 to 1.
    pub illumination: f32,
    /// The mean distance of the pixels that have a depth, in metres.
    pub distance: Option<f32>,
}

/// Measures the conditions.
pub trait Monitor: Send + Sync {
    /// The conditions in a window of the full resolution.
    fn observe(&self, view: &Pyramid, window: &Window) -> Conditions;
}

/// The paper's monitor.
///
/// Edges are found after a dim image is brightened, so that texture does not repeat what illumination says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InSitu {
    /// Canny's low and high thresholds.
    pub thresholds: [u16; 2],
    /// The frame is halved until it has no more pixels, so that texture means the same at any resolution.
    pub max_pixels: usize,
}

impl Default for InSitu {
    fn default() -> Self {
        Self { thresholds: [60, 150], max_pixels: 160_000 }
    }
}

impl Monitor for InSitu {
    fn observe(&self, view: &Pyramid, window: &Window) -> Conditions {
        let index = view.index_within(self.max_pixels);
        let level = &view.levels()[index];
        let window = window.halved(index).widened(0, level.intrinsics.size);
        let intensity = |[x, y]: [usize; 2]| level.texels[[window.x.start + x, window.y.start + y]].intensity;
        let image = Image::from_fn(window.size(), intensity);
        let edges = canny(&image, self.thresholds[0], self.thresholds[1]);
        let area = window.area().max(1) as f32;
        let light: u64 = image.pixels().iter().copied().map(u64::from).sum();
        let ranges = window.grid(2).filter_map(|at| level.point(at)).map(|point| f64::from(point.coords.norm()));
        let (sum, count) = ranges.fold((0.0, 0.0), |(sum, count), range| (sum + range, count + 1.0));
        Conditions {
            texture: edges.pixels().iter().filter(|&&is_edge| is_edge).count() as f32 / area,
            illumination: light as f32 / (255.0 * area * view.gain()),
            distance: (count > 0.0).then(|| (sum / count) as f32),
        }
    }
}
