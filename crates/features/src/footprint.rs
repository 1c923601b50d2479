//! The rectangle that a segment stands on.

use scanlore_geometry::{PlanVector, Point};

use crate::UprightFrame;

/// The heading is chosen on at most this many points, among this many angles of a quarter turn.
const SAMPLE_SIZE: usize = 100;
const ANGLES: usize = 18;

/// The length, width and height in metres of the upright box whose sides lie closest to `points`.
///
/// Unlike the principal axes, it is not turned diagonally when only two sides of a thing were seen.
pub fn box_size(points: &[Point]) -> [f32; 3] {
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
    let size = tightest.map_or(principal, |(_, frame)| frame).size_of(points.iter().copied());
    [size.x.max(size.y), size.x.min(size.y), size.z]
}
