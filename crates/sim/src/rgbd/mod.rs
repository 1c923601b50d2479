//! Cluttered tables with truth, seen by a simulated RGB-D camera.
//!
//! The world frame is in metres, with z up and its origin in the middle of the table's top.
//!
//! ```
//! use scanlore_sim::rgbd::{Sensor, Tabletop, things};
//!
//! let table = Tabletop::arrange(&[things::carton([0.1, 0.05, 0.15], 1).into()], 4, 7);
//! let seen = Sensor::default().capture(&table, &table.viewpoint(0.0, 0.8, 0.8), 0.0);
//! assert!(seen.visible[0] > 0.2);
//! ```

mod degrade;
mod sensor;
mod tabletop;
pub mod things;

pub use degrade::Degradation;
pub use sensor::{Seen, Sensor};
pub use tabletop::{Light, Prop, Tabletop};
