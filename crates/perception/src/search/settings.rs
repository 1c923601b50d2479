//! The robot, and where it should look.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use serde::Deserialize;

use crate::Error;

/// A round base that can turn on the spot, with a camera on a pan-tilt head above its middle.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Robot {
    /// The radius of a cylinder that holds it, in metres.
    pub radius: f32,
    /// The height of that cylinder, if the camera is not its top.
    pub height: Option<f32>,
    /// The height of the camera above the floor.
    pub camera_height: f32,
    /// How far the head pans to each side, in radians. The base turns for the rest.
    pub pan: f32,
    /// The lowest and highest tilt, in radians above the horizon.
    pub tilt: [f32; 2],
    /// The radius about the start that you know to be free. The camera cannot see the space right beside the robot.
    pub clearance: f32,
    /// How far its odometry may be off after a metre. Obstacles get a wider berth as their sighting ages.
    pub drift: f32,
    /// Whether it finds its own way. It is then given only the next view, which may lie in space that is not yet seen.
    pub own_navigation: bool,
}

impl Default for Robot {
    fn default() -> Self {
        Self {
            radius: 0.2,
            height: None,
            camera_height: 1.1,
            pan: FRAC_PI_2,
            tilt: [-1.2, 0.4],
            clearance: 0.6,
            drift: 0.02,
            own_navigation: false,
        }
    }
}

impl Robot {
    /// The height of its highest point.
    pub fn top(&self) -> f32 {
        self.height.unwrap_or(0.0).max(self.camera_height)
    }
}

/// Where the object may be: a sector in front of the robot's first stance.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sector {
    /// Its reach in metres.
    pub range: f32,
    /// The angle from its middle to its sides. π is all around.
    pub half_angle: f32,
    /// The highest that the object's middle may be above the floor.
    pub height: f32,
}

impl Default for Sector {
    fn default() -> Self {
        Self { range: 4.0, half_angle: FRAC_PI_4, height: 1.0 }
    }
}

impl Sector {
    /// How far a place in the start's frame is outside it, or 0.
    pub fn gap(&self, place: &super::Place) -> f32 {
        let angle = place.y.atan2(place.x);
        let edge = angle.clamp(-self.half_angle, self.half_angle);
        let (across, along) = (angle - edge).sin_cos();
        let (across, along) = (across * place.coords.norm(), along * place.coords.norm());
        across.hypot(along - along.clamp(0.0, self.range))
    }
}

/// How a [`Search`](super::Search) works.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// The robot.
    pub robot: Robot,
    /// Where the object may be.
    pub sector: Sector,
    /// The most frames that it takes before it gives up.
    pub max_views: usize,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { robot: Robot::default(), sector: Sector::default(), max_views: 60 }
    }
}

impl SearchSettings {
    /// Fails on a value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let Self { robot, sector, max_views } = self;
        let [lowest, highest] = robot.tilt;
        let faults = [
            ("the robot's radius must be from 0.05 to 1 m", (0.05..=1.0).contains(&robot.radius)),
            ("the robot and its camera must be from 0.1 to 3 m high", robot.camera_height >= 0.1 && robot.top() <= 3.0),
            ("the pan must be from 0 to half a turn", (0.0..=PI).contains(&robot.pan)),
            (
                "the tilts must be in order, and within a quarter turn of level",
                -FRAC_PI_2 <= lowest && lowest <= highest && highest <= FRAC_PI_2,
            ),
            ("the clearance must be from the robot's radius to 10 m", (robot.radius..=10.0).contains(&robot.clearance)),
            ("the drift must be from 0 to 0.5", (0.0..=0.5).contains(&robot.drift)),
            ("the sector's range must be from 0.5 to 10 m", (0.5..=10.0).contains(&sector.range)),
            (
                "the sector's half angle must be above 0 and up to half a turn",
                sector.half_angle > 0.0 && sector.half_angle <= PI + 0.01,
            ),
            ("the sector's height must be from 0.05 to 3 m", (0.05..=3.0).contains(&sector.height)),
            ("the most views must be from 1 to 10,000", (1..=10_000).contains(max_views)),
        ];
        faults.into_iter().find(|(_, is_met)| !is_met).map_or(Ok(()), |(cause, _)| Err(Error::Setting(cause)))
    }
}
