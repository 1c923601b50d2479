//! Moving a depth image into another camera.

use crate::{Capture, Depth, Error, Frame, Image, Intrinsics, Pose, Vector, Window};

/// The depth image that the colour camera would have taken. Both cameras must be free of distortion.
///
/// Each depth pixel covers its whole footprint, so a finer colour image gets no cracks. The nearest surface wins.
pub fn register_depth(
    depth: Depth,
    depth_camera: Intrinsics,
    colour_camera: Intrinsics,
    colour_from_depth: &Pose,
) -> Result<Image<f32>, Error> {
    colour_camera.check()?;
    let source = Capture::try_from(&Frame::new(depth_camera, None, depth, 0.0))?.depth;
    let mut registered = Image::filled(colour_camera.size, 0.0f32);
    for at in Window::whole(source.size()).grid(1).filter(|&at| source[at] > 0.0) {
        let point = colour_from_depth * depth_camera.lift(at, source[at]);
        let half = Vector::new(1.0 / depth_camera.focal[0], 1.0 / depth_camera.focal[1], 0.0) * source[at] / 2.0;
        if point.z < 0.1 * source[at] {
            continue;
        }
        // The pixels whose centres it covers, with a little overlap.
        let corners = [-1.1, 1.1].map(|side| colour_camera.project(&(point + half * side)));
        let span = |axis: usize| {
            corners[0][axis].ceil() as usize..((corners[1][axis] + 1.0) as usize).min(colour_camera.size[axis])
        };
        for target in (Window { x: span(0), y: span(1) }).grid(1) {
            if registered[target] == 0.0 || point.z < registered[target] {
                registered[target] = point.z;
            }
        }
    }
    Ok(registered)
}
