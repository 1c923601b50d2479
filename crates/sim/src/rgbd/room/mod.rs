//! A furnished room with an object in it, for a robot that starts at the origin and faces along x.

mod builder;
mod furniture;

use std::f32::consts::{FRAC_PI_4, PI};
use std::sync::Arc;

use nalgebra::Point2;
use scanlore_camera::Mesh;

pub use furniture::Furniture;

use super::Tabletop;

/// Nothing stands this near to the start.
const CLEAR: f32 = 0.7;

/// Where the object is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    /// Anywhere in the sector, in view from the start.
    Visible,
    /// Anywhere in the sector, out of view from the start.
    Hidden,
    /// At this x and y, on whatever furniture is there.
    At {
        /// The place.
        position: [f32; 2],
        /// Whether a box is put in front of it.
        is_hidden: bool,
    },
}

/// What a room should hold.
#[derive(Clone, Debug)]
pub struct RoomPlan {
    /// The object to be found.
    pub object: Arc<Mesh>,
    /// Where it goes.
    pub placement: Placement,
    /// Whether it is taken away again, which leaves the room as it would be with it.
    pub is_absent: bool,
    /// Things that look like it.
    pub decoys: Vec<Arc<Mesh>>,
    /// The number of other things.
    pub clutter: usize,
    /// The furniture. Without any, some is drawn at random.
    pub furniture: Vec<Furniture>,
    /// The share of ordinary light.
    pub light: f32,
    /// The reach of the sector in which things lie.
    pub range: f32,
    /// The angle from its middle to its sides.
    pub half_angle: f32,
    /// The height from which the object is hidden or in view.
    pub eye_height: f32,
}

/// A [`RoomPlan`] that cannot be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the room cannot be laid out: {0}")]
pub struct RoomError(&'static str);

impl RoomPlan {
    /// The object in view, among twelve other things, in the sector of 4 m and 90°.
    pub fn new(object: Arc<Mesh>) -> Self {
        Self {
            object,
            placement: Placement::Visible,
            is_absent: false,
            decoys: Vec::new(),
            clutter: 12,
            furniture: Vec::new(),
            light: 1.0,
            range: 4.0,
            half_angle: FRAC_PI_4,
            eye_height: 1.1,
        }
    }

    /// The room of a seed. Its one object, if it is there, is the one to be found.
    pub fn build(&self, seed: u64) -> Result<Tabletop, RoomError> {
        self.check()?;
        builder::build(self, seed)
    }

    fn check(&self) -> Result<(), RoomError> {
        let is_sound = |piece: &Furniture| {
            piece.size.iter().all(|side| (0.1..20.0).contains(side))
                && piece.heading.is_finite()
                && (CLEAR..30.0).contains(&piece.gap(Point2::origin()))
        };
        let faults = [
            ("the sector must reach 1.5 to 10 m", (1.5..=10.0).contains(&self.range)),
            ("the sector's half angle must be up to half a turn", self.half_angle > 0.0 && self.half_angle <= PI),
            ("the light must be from 0 to 10", (0.0..=10.0).contains(&self.light)),
            ("it can hold 200 things and 200 pieces of furniture", self.clutter.max(self.furniture.len()) <= 200),
            (
                "furniture needs sides of 0.1 to 20 m, and must be 0.7 to 30 m from the start",
                self.furniture.iter().all(is_sound),
            ),
        ];
        faults.into_iter().find(|(_, is_met)| !is_met).map_or(Ok(()), |(cause, _)| Err(RoomError(cause)))
    }
}
