//! What a camera would see of an object from one place: samples of its surface and of its outline.

use rayon::prelude::*;
use scanlore_camera::{Image, Point, Pose, Vector, Window, sphere_directions};

use crate::surfel::side_of;
use crate::{Model, Shot, Studio, Surfel};

/// Surfaces more oblique than this cosine give no reliable depth.
const GRAZING: f32 = 0.15;
/// The directions of an [`Album`], which are about 11° apart.
const DIRECTIONS: usize = 320;
/// The cells along a side of the cube that finds the nearest direction.
const CELLS: usize = 24;

/// How finely a [`Sight`] is sampled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Density {
    pub(crate) pixels: usize,
    pub(crate) surfels: usize,
    pub(crate) rims: usize,
}

/// Samples in the object's frame, in proportion to the picture that they cover. Any number of the first are evenly spread.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sight {
    pub(crate) surfels: Vec<Surfel>,
    pub(crate) rims: Vec<Rim>,
    /// The area that the object covers, in m² at its distance.
    pub(crate) area: f32,
}

/// A point of the outline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rim {
    pub(crate) point: Point,
    /// The unit direction away from the object, across the line of sight.
    pub(crate) outward: Vector,
    /// The surface's normal a little inside.
    pub(crate) normal: Vector,
}

impl Sight {
    /// Renders the object from `eye`, which is in its frame.
    pub(crate) fn render(model: &Model, eye: &Point, density: Density) -> Self {
        let shot = Studio { mesh: &model.shape.coarse, ..model.studio() }.shot(eye, density.pixels);
        let (camera, depth) = (shot.canvas.intrinsics(), shot.canvas.depth());
        let footprint = camera.footprint((shot.camera_from_object * model.target().centre).z);
        let is_seen = |&(index, surfel): &(usize, &Surfel)| {
            let point = shot.camera_from_object * surfel.point;
            let facing = surfel.normal.dot(&(eye - surfel.point).normalize());
            // Keeps a surfel by the share of its area that faces the eye, with a little favour for oblique ones.
            let is_kept = facing > GRAZING && 1.3 * facing > (index as f32 * 0.618_034).fract();
            let slack = 0.5 * model.shape.width + footprint / facing;
            is_kept && depth.at(camera.project(&point)).is_some_and(|&front| front == 0.0 || point.z < front + slack)
        };
        let seen = model.surfels().iter().enumerate().filter(is_seen);
        Self {
            surfels: seen.map(|(_, surfel)| *surfel).take(density.surfels).collect(),
            rims: rims(&shot, model.target().diameter, density.rims),
            area: depth.pixels().iter().filter(|&&depth| depth > 0.0).count() as f32 * footprint * footprint,
        }
    }
}

fn rims(shot: &Shot, diameter: f32, count: usize) -> Vec<Rim> {
    let (camera, depth) = (shot.canvas.intrinsics(), shot.canvas.depth());
    let is_empty = |at, offset| depth.beside(at, offset).is_none_or(|&depth| depth == 0.0);
    let is_border =
        |&at: &[usize; 2]| depth[at] > 0.0 && [[1, 0], [-1, 0], [0, 1], [0, -1]].iter().any(|&to| is_empty(at, to));
    let mut border: Vec<[usize; 2]> = Window::whole(depth.size()).grid(1).filter(is_border).collect();
    let middle = depth.size()[0] as f32 / 2.0;
    border.sort_by_cached_key(|&[x, y]| ((y as f32 - middle).atan2(x as f32 - middle) * 1e4) as i32);
    let object_from_camera = shot.camera_from_object.inverse();
    let eye = object_from_camera * Point::origin();
    let rim = |index: u32| {
        // Reversed bits halve the largest gap each time.
        let at = *border.get(((u64::from(index.reverse_bits()) * border.len() as u64) >> 32) as usize)?;
        let around = Window::whole([5, 5]).grid(1).map(|at| at.map(|step| step as isize - 2));
        let empty = around.filter(|&offset| is_empty(at, offset)).map(|[x, y]| Vector::new(x as f32, y as f32, 0.0));
        let outward = empty.sum::<Vector>().try_normalize(3.0)?;
        // A sensor fills narrow gaps, so the outline counts only where there is room outside it.
        let beyond = |share: f32| [outward.x, outward.y].map(|step| (step * share * depth.size()[0] as f32) as isize);
        [0.04, 0.07, 0.1].into_iter().all(|share| is_empty(at, beyond(share))).then_some(())?;
        let inside = |share: f32| {
            let [x, y] = beyond(-share);
            depth
                .beside(at, [x, y])
                .and_then(|_| shot.hit([at[0].wrapping_add_signed(x), at[1].wrapping_add_signed(y)]))
        };
        let edge = shot.hit(at)?;
        let inner = [0.04, 0.02].into_iter().find_map(inside).unwrap_or(edge);
        // A round surface ends behind its last pixel, where it has turned edge-on. Rims that lay in front of that would
        // let a can's spin pass for a shift.
        let away = (edge.point - eye).normalize();
        let (facing, turned) = (-edge.normal.dot(&away), (edge.normal - inner.normal).dot(&away));
        let sunk = if turned > 0.05 { (edge.point - inner.point).dot(&away) * (facing / turned).min(2.0) } else { 0.0 };
        // A border pixel's centre lies half a pixel inside, on average.
        let outward = object_from_camera * outward;
        let point = edge.point + outward * 0.45 * camera.footprint(depth[at]) + away * sunk.clamp(0.0, 0.12 * diameter);
        Some(Rim { point, outward, normal: inner.normal })
    };
    (0..2 * count as u32).filter_map(rim).take(count).collect()
}

/// Sights from all around, for judging thousands of poses without rendering.
#[derive(Clone, Debug)]
pub(crate) struct Album {
    centre: Point,
    sights: Vec<Sight>,
    /// The nearest sight for each cell of a cube's six faces.
    nearest: Image<u16>,
}

impl Album {
    pub(crate) fn new(model: &Model, density: Density) -> Self {
        let directions: Vec<Vector> = sphere_directions(DIRECTIONS).collect();
        let sights = directions.par_iter().map(|to| Sight::render(model, &model.studio().eye(to), density)).collect();
        let nearest = Image::from_fn([CELLS, 6 * CELLS], |[x, y]| {
            let (face, mut direction) = (y / CELLS, Vector::zeros());
            direction[face / 2] = if face % 2 == 0 { -1.0 } else { 1.0 };
            for (turn, cell) in [(1, x), (2, y % CELLS)] {
                direction[(face / 2 + turn) % 3] = (2 * cell + 1) as f32 / CELLS as f32 - 1.0;
            }
            let closeness = |index: &usize| directions[*index].dot(&direction);
            (0..DIRECTIONS).max_by(|a, b| closeness(a).total_cmp(&closeness(b))).unwrap_or(0) as u16
        });
        Self { centre: model.target().centre, sights, nearest }
    }

    /// The sight that is nearest to what the camera has.
    pub(crate) fn at(&self, camera_from_object: &Pose) -> &Sight {
        let direction = camera_from_object.inverse_transform_point(&Point::origin()) - self.centre;
        let face = side_of(&direction);
        let axis = face / 2;
        let cell = |turn: usize| {
            (((direction[(axis + turn) % 3] / direction[axis].abs() + 1.0) * CELLS as f32 / 2.0) as usize)
                .min(CELLS - 1)
        };
        &self.sights[usize::from(self.nearest[[cell(1), face * CELLS + cell(2)]])]
    }
}
