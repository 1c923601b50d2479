//! The three image cues of Kim, Lee and Lee, on OpenCV: SIFT, lines and colour. Also depth from stereo.
//!
//! Each cue learns its own section of a [`Model`], and gives rough poses for the engine of
//! `scanlore-perception` to check. This is the only crate that links OpenCV.
//!
//! ```
//! use scanlore_camera::Mesh;
//! use scanlore_object::Model;
//!
//! let mut model = Model::learn("brick", Mesh::cuboid([0.2, 0.1, 0.05]))?;
//! scanlore_vision::keep_sections(&mut model)?;
//! assert_eq!(model.sections().collect::<Vec<_>>(), ["colour", "lines", "shape", "sift"]);
//! # Ok::<(), scanlore_object::Error>(())
//! ```

mod align;
mod colour;
mod glue;
mod lines;
mod sift;
mod stereo;

pub use colour::ColourCue;
pub use lines::LineCue;
pub use sift::SiftCue;
pub use stereo::{StereoError, StereoMatcher};

use scanlore_object::{Error, Model};

/// Learns what the three cues need, and keeps it in the model.
pub fn keep_sections(model: &mut Model) -> Result<(), Error> {
    model.keep::<sift::Features>()?;
    model.keep::<lines::Edges>()?;
    model.keep::<colour::Patches>()
}

/// Limits OpenCV's own threads, for the whole process. Results do not depend on them.
pub fn set_opencv_threads(count: usize) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    // Asked for more threads than there are cores, its TBB prints a warning.
    Ok(opencv::core::set_num_threads(count.min(std::thread::available_parallelism()?.get()) as i32)?)
}
