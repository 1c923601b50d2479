//! Scoring discovery against truth. Any [`Discovery`](scanlore::Discovery) can be scored, so stages
//! of one's own can be compared with the presets.
//!
//! ```
//! use scanlore::Discovery;
//! use scanlore_bench::Set;
//!
//! let scores = Set::generated_scans(0..2)?.score(&Discovery::default())?;
//! assert!(scores.named_miou > Some(0.5));
//! # Ok::<(), anyhow::Error>(())
//! ```

pub mod ablation;
pub mod change;
pub mod feet;
pub mod metrics;
pub mod poses;
pub mod search;
mod set;
pub mod stereo;

pub use set::{Sample, Set, data_folder};
