//! Cluttered tables and rooms with truth, seen by a simulated RGB-D or stereo camera, and a robot to carry it.
//!
//! The world frame is in metres, with z up. Its origin is in the middle of a table's top, or on a room's floor.
//!
//! ```
//! use scanlore_sim::rgbd::{Sensor, Tabletop, things};
//!
//! let table = Tabletop::arrange(&[things::carton([0.1, 0.05, 0.15], 1).into()], 4, 7);
//! let seen = Sensor::default().capture(&table, &table.viewpoint(0.0, 0.8, 0.8), 0.0);
//! assert!(seen.visible[0] > 0.2);
//! ```

mod base;
mod degrade;
mod room;
mod sensor;
mod stereo;
mod tabletop;
pub mod things;

pub use base::Base;
pub use degrade::Degradation;
pub use room::{Furniture, Placement, RoomError, RoomPlan};
pub use sensor::{Seen, Sensor};
pub use stereo::StereoSensor;
pub use tabletop::{Light, Prop, Tabletop};
