//! Which way to look from a place, to have the most in the picture.

use std::f32::consts::{PI, TAU};

use scanlore_camera::Point;

use super::{Knowledge, Place, View};

const YAWS: usize = 48;
/// The share of the field of view that counts.
const INNER: f32 = 0.92;

/// The gains of all directions from one place.
pub(super) struct Aim {
    eye: Point,
    half_field: [f32; 2],
    /// Each tilt, with the gain of each yaw.
    gains: Vec<(f32, [f32; YAWS])>,
}

impl Aim {
    pub(super) fn new(knowledge: &Knowledge, place: &Place) -> Self {
        let (half_field, [lowest, highest]) = (knowledge.eyesight.half_field(), knowledge.settings.robot.tilt);
        // The level view comes first, and wins ties: it also shows the way ahead up to the robot's top.
        let tilt = |step: f32| (knowledge.level_tilt() + step * half_field[1]).clamp(lowest, highest);
        let gains = [0.0, -0.6, -1.3, 0.7, 1.7].map(|step| (tilt(step), [0.0; YAWS])).into();
        Self { eye: knowledge.eye(place), half_field, gains }
    }

    /// Adds a gain to the directions that have a ball of this radius in the picture.
    pub(super) fn add(&mut self, point: &Point, radius: f32, gain: f32) {
        let way = point - self.eye;
        let (yaw, rise, margin) = (way.y.atan2(way.x), way.z.atan2(way.xy().norm()), radius / way.norm());
        // Away from the horizon, the same width of picture spans more yaw.
        let half = ((INNER * self.half_field[0] - margin).max(TAU / YAWS as f32) / rise.cos().max(0.7)).min(PI / 2.0);
        let [first, last] = [yaw - half, yaw + half].map(|end| ((end / TAU + 2.0) * YAWS as f32) as usize);
        for (_, gains) in
            self.gains.iter_mut().filter(|(tilt, _)| (rise - *tilt).abs() < 0.98 * self.half_field[1] - margin)
        {
            (first + 1..=last).for_each(|step| gains[step % YAWS] += gain);
        }
    }

    /// The best view, with its gain. Of equal yaws it takes the middle.
    pub(super) fn best(&self) -> (View, f32) {
        let mut best = (View { place: self.eye.xy(), yaw: 0.0, tilt: self.gains[0].0 }, 0.0);
        for (tilt, gains) in &self.gains {
            let smooth = |step: &usize| {
                gains[*step]
                    + 0.02 * (1..3).map(|by| gains[(step + by) % YAWS] + gains[(step + YAWS - by) % YAWS]).sum::<f32>()
            };
            let step = (0..YAWS).max_by(|a, b| smooth(a).total_cmp(&smooth(b))).unwrap_or(0);
            if gains[step] > 1.05 * best.1 {
                best = (View { place: self.eye.xy(), yaw: TAU * step as f32 / YAWS as f32, tilt: *tilt }, gains[step]);
            }
        }
        best
    }
}
