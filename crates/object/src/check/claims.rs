//! The pixels that accepted poses have explained.

use scanlore_camera::{Canvas, Point};

use super::placed::Placed;

#[derive(Default)]
pub(super) struct Claims(Vec<Claim>);

/// A rendering of one pose, of just its part of the image.
struct Claim {
    canvas: Canvas,
    tolerance: f32,
    is_probable: bool,
}

impl Claims {
    pub(super) fn add(&mut self, placed: &Placed, odds: f32) {
        let camera = &placed.view.level_for(placed.diameter / 48.0, placed.centre.z).intrinsics;
        let mut canvas = Canvas::new(camera.cropped(&camera.window_of(&placed.centre, placed.diameter / 2.0)));
        canvas.draw(&placed.model.shape.coarse, &placed.pose);
        self.0.push(Claim { canvas, tolerance: 2.0 * placed.tolerance, is_probable: odds >= 1.0 });
    }

    /// Whether a point in the camera's frame is on a claimed surface.
    pub(super) fn holds(&self, point: &Point) -> bool {
        self.0.iter().any(|claim| claim.holds(point))
    }

    /// Whether a measured point is on an object that is probably there.
    pub(super) fn explains(&self, point: Option<Point>) -> bool {
        point.is_some_and(|point| self.0.iter().any(|claim| claim.is_probable && claim.holds(&point)))
    }
}

impl Claim {
    fn holds(&self, point: &Point) -> bool {
        let depth = self.canvas.depth().at(self.canvas.intrinsics().project(point));
        depth.is_some_and(|depth| (depth - point.z).abs() < self.tolerance)
    }
}
