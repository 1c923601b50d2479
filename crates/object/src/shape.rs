//! What every model learns, whatever its cues.

use scanlore_camera::{Mesh, Pose};
use scanlore_perception::Symmetry;
use serde::{Deserialize, Serialize};

use crate::{Error, Studio, Surfel, surfel, symmetries};

/// The coarse mesh's detail, as a share of the diameter.
const DETAIL: f32 = 1.0 / 36.0;
const FEWEST_SURFELS: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) coarse: Mesh,
    pub(crate) surfels: Vec<Surfel>,
    /// The width of a surfel, in metres.
    pub(crate) width: f32,
    /// The share of the surface that is not flat.
    pub(crate) relief: f32,
    pub(crate) has_colour: bool,
    pub(crate) symmetry: Symmetry,
    /// Motions, other than symmetries, after which most of the shape is where it was. Only detail or colour tells them apart.
    pub(crate) look_alikes: Vec<Pose>,
}

impl Shape {
    pub(crate) const NAME: &str = "shape";
    pub(crate) const VERSION: u32 = 1;

    pub(crate) fn learn(studio: &Studio) -> Result<Self, Error> {
        let (surfels, width) = surfel::sample(studio);
        if surfels.len() < FEWEST_SURFELS {
            return Err(Error::NoSurface);
        }
        let grey = surfels[0].colour[0];
        let has_colour = surfels.iter().flat_map(|surfel| surfel.colour).any(|value| value.abs_diff(grey) > 2);
        let (symmetry, look_alikes) = symmetries::find(&surfels, width, studio.diameter);
        // Thin parts, such as a pen's or a wire's, need a finer grid than the diameter alone would give.
        let coarse = studio.mesh.simplified((DETAIL * studio.diameter).min(2.5 * width));
        let relief = surfels.iter().map(|surfel| 1.0 - surfel.flatness).sum::<f32>() / surfels.len() as f32;
        Ok(Self { coarse, surfels, width, relief, has_colour, symmetry, look_alikes })
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.surfels.len() >= FEWEST_SURFELS && self.width > 0.0
    }
}
