//! What can go wrong with a model.

/// Why a model could not be learnt, read or written. The message is one line, with the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the mesh is {0} m across, and the limit is 5 m; if its unit is the millimetre, give --units mm")]
    TooLarge(f32),
    #[error("the mesh is {0} m across, and the least is 5 mm; if its unit is the metre, give --units m")]
    TooSmall(f32),
    #[error("the mesh has {0} triangles, and the limit is {limit}", limit = crate::MAX_TRIANGLES)]
    TooManyTriangles(usize),
    #[error("the mesh has almost no surface: its faces are too thin or too far apart to be seen")]
    NoSurface,
    #[error("{0}")]
    Views(String),
    #[error(transparent)]
    Camera(#[from] scanlore_camera::Error),
    #[error("it is not an object model; `scanlore learn` makes one")]
    NotAModel,
    #[error("the model has format {0}, which needs a newer Scanlore")]
    Newer(u32),
    #[error("the model is cut off or damaged")]
    Damaged,
    #[error("the model's {name} section could not be made: {cause}")]
    Section { name: &'static str, cause: String },
}
