//! Rendering an object on its own.

use rayon::prelude::*;
use scanlore_camera::{Canvas, Hit, Image, Intrinsics, Mesh, Point, Pose, Rgb, Vector, look_at, sphere_directions};

/// The usual distance of an eye, in diameters.
pub(crate) const DISTANCE: f32 = 4.0;

/// Renders a mesh so that it fills the picture.
#[derive(Clone, Copy, Debug)]
pub struct Studio<'a> {
    pub(crate) mesh: &'a Mesh,
    pub(crate) centre: Point,
    pub(crate) diameter: f32,
}

/// One picture of a [`Studio`].
#[derive(Clone, Debug)]
pub struct Shot<'a> {
    mesh: &'a Mesh,
    /// The rendering.
    pub canvas: Canvas,
    /// Where it was taken from.
    pub camera_from_object: Pose,
}

impl<'a> Studio<'a> {
    pub(crate) fn new(mesh: &'a Mesh, centre: Point, diameter: f32) -> Self {
        Self { mesh, centre, diameter }
    }

    /// A square picture from `eye`, which is in the object's frame. An eye inside the object's ball backs out.
    pub fn shot(&self, eye: &Point, side: usize) -> Shot<'a> {
        let direction = (eye - self.centre).try_normalize(0.0).unwrap_or(Vector::z());
        let (radius, distance) = (self.diameter / 2.0, (eye - self.centre).norm().max(0.7 * self.diameter));
        let focal = (side as f32 / 2.0 - 3.0) * (distance * distance - radius * radius).sqrt() / radius;
        let camera_from_object = look_at(&(self.centre + direction * distance), &self.centre);
        let mut canvas = Canvas::new(Intrinsics::centred([side; 2], focal));
        canvas.draw(self.mesh, &camera_from_object);
        Shot { mesh: self.mesh, canvas, camera_from_object }
    }

    /// What `take` makes of pictures from `count` directions all around.
    pub fn all_around<T: Send>(&self, count: usize, side: usize, take: impl Fn(Shot<'a>) -> T + Sync) -> Vec<T> {
        let eyes: Vec<Point> = sphere_directions(count).map(|direction| self.eye(&direction)).collect();
        eyes.par_iter().with_max_len(1).map(|eye| take(self.shot(eye, side))).collect()
    }

    /// The place of an eye in a unit direction from the centre.
    pub fn eye(&self, direction: &Vector) -> Point {
        self.centre + direction * DISTANCE * self.diameter
    }
}

impl Shot<'_> {
    /// What a pixel shows, in the object's frame.
    pub fn hit(&self, at: [usize; 2]) -> Option<Hit> {
        self.canvas.hit(at, self.mesh)
    }

    /// The picture, lit from the upper left. A mesh without colours is grey.
    pub fn picture(&self, background: Rgb) -> Image<Rgb> {
        let lamp = self.camera_from_object.inverse() * Vector::new(-0.3, -0.5, -0.8).normalize();
        let shade = |hit: Hit| {
            let light = 0.55 + 0.45 * hit.normal.dot(&lamp).max(0.0);
            hit.colour.unwrap_or([190; 3]).map(|value| (f32::from(value) * light) as u8)
        };
        Image::from_fn(self.canvas.depth().size(), |at| self.hit(at).map_or(background, shade))
    }
}
