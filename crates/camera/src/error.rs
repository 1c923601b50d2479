//! What can be wrong with a camera, a frame or a mesh.

/// An input that cannot be used. The message is one line, with the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the intrinsics are not usable: {0}")]
    Intrinsics(&'static str),
    #[error("the image size is {}×{}, but it must have 1 to {} pixels", .0[0], .0[1], crate::MAX_PIXELS)]
    Pixels([usize; 2]),
    #[error("the sizes do not match: the {what} is {}×{}, but the {other} is {}×{}", size[0], size[1], expected[0], expected[1])]
    Size { what: &'static str, size: [usize; 2], other: &'static str, expected: [usize; 2] },
    #[error("the {what} has {held} values, which does not fit its size and stride")]
    Buffer { what: &'static str, held: usize },
    #[error(
        "the median depth is {0} m, which no depth camera gives; the depth scale is probably off by a factor of 1,000"
    )]
    DepthScale(f32),
    #[error("the frame's {0} is not valid")]
    Invalid(&'static str),
    #[error("the stereo calibration is not usable: {0}")]
    Rig(&'static str),
    #[error("the mesh is not usable: {0}")]
    Mesh(&'static str),
}
