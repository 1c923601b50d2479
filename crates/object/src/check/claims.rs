//! The pixels that accepted poses have explained.

use scanlore_camera::{Canvas, Point, Pyramid};

use super::placed::Placed;

/// One rendering for each accepted pose, of just its part of the image.
#[derive(Default)]
pub(super) struct Claims(Vec<(Canvas, f32)>);

impl Claims {
    pub(super) fn add(&mut self, view: &Pyramid, placed: &Placed) {
        let camera = &view.level_for(placed.diameter / 48.0, placed.centre.z).intrinsics;
        let mut canvas = Canvas::new(camera.cropped(&camera.window_of(&placed.centre, placed.diameter / 2.0)));
        canvas.draw(&placed.model.shape.coarse, &placed.pose);
        self.0.push((canvas, 2.0 * placed.tolerance));
    }

    /// Whether a point in the camera's frame is on a claimed surface.
    pub(super) fn holds(&self, point: &Point) -> bool {
        self.0.iter().any(|(canvas, tolerance)| {
            canvas.depth().at(canvas.intrinsics().project(point)).is_some_and(|depth| (depth - point.z).abs() < *tolerance)
        })
    }
}
