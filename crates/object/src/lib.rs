//! Object models, a cue that needs only depth, and the refining and checking of poses.
//!
//! A [`Model`] is learnt from a mesh alone, which [`views`] can make from frames or photographs. [`DepthCue`] and [`Checker`] plug into the engine of
//! `scanlore-perception`. Work runs on the current rayon pool, and gives the same result on any number of threads.
//!
//! ```
//! use scanlore_camera::Mesh;
//! use scanlore_object::Model;
//!
//! let model = Model::learn("brick", Mesh::cuboid([0.2, 0.1, 0.05]))?;
//! assert_eq!(model.target().symmetry.turns.len(), 3);
//! assert_eq!(Model::from_bytes(&model.to_bytes()?)?.name(), "brick");
//! # Ok::<(), scanlore_object::Error>(())
//! ```

mod check;
mod depth_cue;
mod error;
mod model;
mod shape;
mod sight;
mod store;
mod studio;
mod surfel;
mod symmetries;
pub mod views;

pub use check::Checker;
pub use check::agreement::{Agreement, SurfaceAgreement};
pub use check::colours::{ColourAgreement, Likeness};
pub use check::outline::OutlineAgreement;
pub use depth_cue::DepthCue;
pub use error::Error;
pub use model::{MAX_TRIANGLES, Model, Section};
pub use studio::{Shot, Studio};
pub use surfel::Surfel;
