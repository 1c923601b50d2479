//! The rectangle that a segment stands on.

use scanlore_geometry::{PlanVector, Point, Vector};

use crate::UprightFrame;

/// The heading is chosen on at most this many points, among this many angles of a quarter turn.
const SAMPLE_SIZE: usize = 100;
const ANGLES: usize = 18;

/// The upright box whose sides lie closest to some points.
///
/// Unlike the principal axes, it is not turned diagonally when only two sides of a thing were seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UprightBox {
    /// Its middle.
    pub centre: Point,
    /// Its length, width and height in metres. The length is the longer side.
    pub size: [f32; 3],
    /// The angle from x to its length, from 0 to π.
    pub heading: f32,
}

impl UprightBox {
    /// The box around `points`, which is empty if there are none.
    pub fn around(points: &[Point]) -> Self {
        let frame = tightest_frame(points);
        let first = points.first().map_or(Vector::zeros(), |&point| frame.locate(point));
        let places = points.iter().map(|&point| frame.locate(point));
        let (low, high) = places.fold((first, first), |(low, high), place| (low.inf(&place), high.sup(&place)));
        let (size, middle, (x, y)) = (high - low, (low + high) / 2.0, (frame.heading.x, frame.heading.y));
        let heading = if size.x >= size.y { y.atan2(x) } else { x.atan2(-y) };
        Self {
            centre: frame.centroid + Vector::new(x * middle.x - y * middle.y, y * middle.x + x * middle.y, middle.z),
            size: [size.x.max(size.y), size.x.min(size.y), size.z],
            heading: heading.rem_euclid(std::f32::consts::PI),
        }
    }
}

/// The size of the [`UprightBox`] around `points`.
pub fn box_size(points: &[Point]) -> [f32; 3] {
    UprightBox::around(points).size
}

fn tightest_frame(points: &[Point]) -> UprightFrame {
    let sample = || points.iter().copied().step_by(points.len() / SAMPLE_SIZE + 1);
    let principal = UprightFrame::new(sample());
    let turned = |step: usize| {
        let (sine, cosine) = (step as f32 * std::f32::consts::FRAC_PI_2 / ANGLES as f32).sin_cos();
        let (x, y) = (principal.heading.x, principal.heading.y);
        UprightFrame { heading: PlanVector::new(x * cosine - y * sine, x * sine + y * cosine), ..principal }
    };
    let slack = |frame: &UprightFrame| {
        let places = || sample().map(|point| frame.locate(point).xy());
        let zero = PlanVector::zeros();
        let (low, high) = places().fold((zero, zero), |(low, high), place| (low.inf(&place), high.sup(&place)));
        places().map(|place| (place - low).inf(&(high - place)).min()).sum::<f32>()
    };
    let tightest = (0..ANGLES).map(turned).map(|frame| (slack(&frame), frame)).min_by(|a, b| a.0.total_cmp(&b.0));
    tightest.map_or(principal, |(_, frame)| frame)
}
