//! What can go wrong in a run.

use std::path::PathBuf;

/// Why a run failed. The message is one line, with the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the run was cancelled")]
    Cancelled,
    #[error("the catalogue was made with the descriptor {stored:?}, and cannot be used with {given:?}")]
    OtherDescriptor { stored: String, given: String },
    #[error(
        "the catalogue was learnt with intensity, which this cloud lacks; discover with --no-intensity for a catalogue that needs none"
    )]
    NeedsIntensity,
    #[error("the descriptor gave {0}")]
    Descriptor(String),
    #[error("{0}")]
    Setting(&'static str),
    #[error("there is no usable point: all are missing, not finite or at (0, 0, 0)")]
    NoPoints,
    #[error(
        "it may hold class names or hidden classes, which a new run would replace; move it, or choose another output folder"
    )]
    WouldLoseNames,
    #[error("{0}")]
    Objects(String),
    #[error("{0}")]
    Export(String),
    #[error("{0}")]
    Keys(String),
    #[error("threads could not be started: {0}")]
    Threads(String),
    #[error("stereo matching needs OpenCV, and this build lacks the feature `vision`")]
    NeedsOpenCv,
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: Box<Self> },
    #[error(transparent)]
    Geometry(#[from] scanlore_geometry::Error),
    #[error(transparent)]
    Segments(#[from] scanlore_segtree::Error),
    #[error(transparent)]
    Features(#[from] scanlore_features::Error),
    #[error(transparent)]
    Clustering(scanlore_clustering::Error),
    #[error(transparent)]
    Inference(#[from] scanlore_inference::Error),
    #[error(transparent)]
    Camera(#[from] scanlore_camera::Error),
    #[error(transparent)]
    Perception(#[from] scanlore_perception::Error),
    #[error(transparent)]
    Object(#[from] scanlore_object::Error),
    #[cfg(feature = "vision")]
    #[error(transparent)]
    Stereo(#[from] scanlore_vision::StereoError),
    #[cfg(feature = "sim")]
    #[error(transparent)]
    Room(#[from] scanlore_sim::rgbd::RoomError),
    #[cfg(feature = "files")]
    #[error(transparent)]
    Io(#[from] scanlore_io::Error),
    #[cfg(feature = "files")]
    #[error(transparent)]
    Report(#[from] scanlore_report::Error),
}

impl From<scanlore_clustering::Error> for Error {
    fn from(error: scanlore_clustering::Error) -> Self {
        if matches!(error, scanlore_clustering::Error::Cancelled) { Self::Cancelled } else { Self::Clustering(error) }
    }
}
