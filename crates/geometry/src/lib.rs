//! Point clouds and their local geometry: voxels, exact neighbours, normals, planarity, edge costs and ground.
//!
//! Lengths are metres and z is up. Work runs on the current rayon pool, and gives the same result
//! on any number of threads.
//!
//! ```
//! use scanlore_geometry::{Cloud, EdgeCost, SmoothCost, Surface, Voxels};
//!
//! // A level yard in UTM coordinates.
//! let yard: Vec<[f64; 3]> =
//!     (0..2500).map(|i| [500_000.0 + f64::from(i % 50) * 0.1, 5_400_000.0 + f64::from(i / 50) * 0.1, 300.0]).collect();
//! let cloud = Cloud::new(&yard)?;
//! let voxels = Voxels::new(cloud.points(), 0.15)?;
//! let surface = Surface::new(voxels.centroids().to_vec(), 16, cloud.sensor())?;
//!
//! assert!(surface.normal(0).z > 0.999);
//! let nearest = surface.neighbours().around(0)[0] as usize;
//! assert!(SmoothCost.cost(&surface, 0, nearest) < 0.2);
//! # Ok::<(), scanlore_geometry::Error>(())
//! ```

mod cloud;
mod edge_cost;
mod error;
mod ground;
mod groups;
mod neighbours;
mod orientation;
mod own_frame;
mod plan;
mod planes;
mod surface;
mod texture;
mod voxels;

pub use cloud::{Cloud, MAX_POINTS, MAX_REACH, Skipped};
pub use edge_cost::{BlendedCost, CostTerms, EdgeCost, SmoothCost};
pub use error::Error;
pub use ground::{Ground, LowestSurface, Terrain};
pub use groups::Groups;
pub use neighbours::{MAX_NEIGHBOURS, Neighbours};
pub use own_frame::own_frame;
pub use plan::{PlanSpread, PlanVector, plan_cell};
pub use planes::{Plane, fit_planes, normals, normals_from_fn};
pub use surface::Surface;
pub use texture::Texture;
pub use voxels::{MIN_VOXEL_SIZE, Voxels};

/// A position in metres.
pub type Point = nalgebra::Point3<f32>;
/// A direction or an offset.
pub type Vector = nalgebra::Vector3<f32>;
