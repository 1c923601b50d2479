//! Seeded streets with truth, seen by a simulated LiDAR, and the tables of [`rgbd`], seen by a depth camera.
//!
//! The street frame is in metres: x runs along the street from 0, y is to the left of the lane,
//! and z is up. The same settings give the same points at any thread count.
//!
//! ```
//! use scanlore_sim::{Kind, Scanner, Street, StreetSettings};
//!
//! let street = Street::generate(&StreetSettings { seed: 7, ..StreetSettings::default() });
//! let scan = street.scan(&Scanner::default(), 40.0);
//!
//! let on_a_car = scan.truth.iter().find(|truth| truth.kind == Kind::Car).unwrap();
//! let car = street.objects()[on_a_car.instance as usize - 1];
//! assert_eq!(car.kind, Kind::Car);
//! ```

mod lidar;
mod part;
pub mod rgbd;
mod shape;
mod street;
mod truth;

pub use lidar::{Scan, Scanner};
pub use street::{Street, StreetSettings};
pub use truth::{Kind, Object, Truth};
