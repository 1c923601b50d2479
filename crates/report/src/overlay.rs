//! Poses drawn over the frame that they were found in.

use scanlore_camera::{Canvas, Capture, Image, Intrinsics, Mesh, Point, Pose, Rgb, Vector, Window};

/// A step in depth of this many radii is an outline within an object.
const STEP: f32 = 0.15;

/// An object to draw.
#[derive(Clone, Copy, Debug)]
pub struct Outline<'a> {
    /// Its shape.
    pub mesh: &'a Mesh,
    /// Its pose.
    pub camera_from_object: Pose,
    /// The line's colour.
    pub colour: Rgb,
    /// An unsure pose is dashed.
    pub is_sure: bool,
}

/// The frame's colour image, or else its depth in grey, with an outline around each object.
pub fn overlay(capture: &Capture, outlines: &[Outline]) -> Image<Rgb> {
    let grey = |&depth: &f32| [if depth > 0.0 { (255.0 / (1.0 + depth * depth)) as u8 } else { 0 }; 3];
    let mut image = capture.colour.clone().unwrap_or_else(|| capture.depth.map(grey));
    for outline in outlines {
        let (centre, radius) = outline.mesh.ball();
        let window =
            capture.intrinsics.window_of(&(outline.camera_from_object * centre), radius).widened(2, image.size());
        let mut canvas = Canvas::new(capture.intrinsics.cropped(&window));
        canvas.draw(outline.mesh, &outline.camera_from_object);
        let depth = canvas.depth();
        let is_edge = |&at: &[usize; 2]| {
            let falls = |offset| {
                depth.beside(at, offset).is_some_and(|&other| other == 0.0 || other > depth[at] + STEP * radius)
            };
            depth[at] > 0.0 && [[1, 0], [-1, 0], [0, 1], [0, -1]].into_iter().any(falls)
        };
        let edge = Window::whole(window.size())
            .grid(1)
            .filter(is_edge)
            .filter(|[x, y]| outline.is_sure || (x / 6 + y / 6) % 2 == 0);
        let edge: Vec<[usize; 2]> = edge.map(|[x, y]| [x + window.x.start, y + window.y.start]).collect();
        // A pale halo keeps the line clear of an object in the same colour.
        for (radius, colour) in [(2, [255; 3]), (1, outline.colour)] {
            edge.iter().for_each(|&at| dot(&mut image, at, radius, colour));
        }
    }
    image
}

/// Draws x, y and z from a point of an object's frame, in red, green and blue.
pub fn draw_axes(image: &mut Image<Rgb>, camera: &Intrinsics, camera_from_object: &Pose, from: &Point, length: f32) {
    const STEPS: usize = 400;
    for (axis, colour) in [[220, 38, 38], [35, 154, 59], [36, 86, 245]].into_iter().enumerate() {
        for step in 0..=STEPS {
            let point = camera_from_object * (from + Vector::ith(axis, length * step as f32 / STEPS as f32));
            if let Some(at) = image.nearest(camera.project(&point)).filter(|_| point.z > 0.0) {
                dot(image, at, 1, colour);
            }
        }
    }
}

fn dot(image: &mut Image<Rgb>, [x, y]: [usize; 2], radius: usize, colour: Rgb) {
    (Window { x: x..x, y: y..y }).widened(radius, image.size()).grid(1).for_each(|at| image[at] = colour);
}
