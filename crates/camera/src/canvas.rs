//! Rendering meshes, by one ray through each pixel's centre.
//!
//! Triangles are two-sided, and may reach behind the camera. Those that share an edge leave no crack.

use crate::{Image, Intrinsics, Mesh, Pixel, Point, Pose, Rgb, Vector};

/// Nothing nearer than this, in metres, is drawn.
const NEAR: f32 = 1e-4;

/// A depth image that also knows which triangle each pixel shows.
#[derive(Clone, Debug)]
pub struct Canvas {
    intrinsics: Intrinsics,
    depth: Image<f32>,
    /// Triangles are numbered through all meshes, in the order of drawing.
    triangles: Image<u32>,
    /// For each mesh drawn, its first number and `object_from_camera`.
    drawn: Vec<(u32, Pose)>,
    count: u32,
}

/// What a pixel shows, in the frame of its mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The point on the surface.
    pub point: Point,
    /// The triangle's unit normal, on the camera's side.
    pub normal: Vector,
    /// The colour, if the mesh has any.
    pub colour: Option<Rgb>,
}

impl Canvas {
    /// An empty image of a camera.
    pub fn new(intrinsics: Intrinsics) -> Self {
        let (depth, triangles) = (Image::filled(intrinsics.size, 0.0), Image::filled(intrinsics.size, 0));
        Self { intrinsics, depth, triangles, drawn: Vec::new(), count: 0 }
    }

    /// The camera.
    pub fn intrinsics(&self) -> &Intrinsics {
        &self.intrinsics
    }

    /// The depth of each pixel, or 0 where nothing is drawn.
    pub fn depth(&self) -> &Image<f32> {
        &self.depth
    }

    /// Which call of [`Canvas::draw`] a pixel shows, counting from 0.
    pub fn owner(&self, at: [usize; 2]) -> Option<usize> {
        (self.depth[at] > 0.0).then(|| self.drawn.partition_point(|(first, _)| *first <= self.triangles[at]) - 1)
    }

    /// What a pixel shows. `mesh` must be that of its [`Canvas::owner`].
    pub fn hit(&self, at: [usize; 2], mesh: &Mesh) -> Option<Hit> {
        let (first, object_from_camera) = &self.drawn[self.owner(at)?];
        let triangle = Some((self.triangles[at] - first) as usize).filter(|&index| index < mesh.triangles().len())?;
        let point = object_from_camera * self.intrinsics.lift(at, self.depth[at]);
        let [a, b, c] = mesh.corners(triangle);
        let normal = (b - a).cross(&(c - a)).try_normalize(0.0)?;
        let side = normal.dot(&(object_from_camera.translation.vector - point.coords));
        Some(Hit { point, normal: normal * side.signum(), colour: mesh.colour(triangle, &point) })
    }

    /// Adds a mesh, where it is nearer than what is there.
    pub fn draw(&mut self, mesh: &Mesh, camera_from_object: &Pose) {
        let (rotation, shift) = (camera_from_object.rotation.to_rotation_matrix(), camera_from_object.translation);
        let camera = self.intrinsics;
        let place = |vertex: &Point| Corner::new(rotation * vertex + shift.vector, &camera);
        let corners: Vec<Corner> = mesh.vertices().iter().map(place).collect();
        let columns: Vec<f32> = (0..camera.size[0]).map(|x| camera.lift([x, 0], 1.0).x).collect();
        let rows: Vec<f32> = (0..camera.size[1]).map(|y| camera.lift([0, y], 1.0).y).collect();
        for (number, triangle) in (self.count..).zip(mesh.triangles()) {
            let [a, b, c] = triangle.map(|index| &corners[index as usize]);
            let [x, y] = [0, 1].map(|axis| {
                let start = a.start[axis].min(b.start[axis]).min(c.start[axis]);
                start as usize..a.end[axis].max(b.end[axis]).max(c.end[axis]) as usize
            });
            if x.is_empty() || y.is_empty() || [a, b, c].iter().all(|corner| corner.point.z < NEAR) {
                continue;
            }
            let (a, b, c) = (a.point, b.point, c.point);
            let normal = (b - a).cross(&(c - a));
            let offset = normal.dot(&a);
            // A ray is inside when it is on one side of the three planes through the eye and an edge.
            let edges = [a.cross(&b), b.cross(&c), c.cross(&a)].map(|edge| edge * offset.signum());
            for y in y {
                let bases = edges.map(|edge| edge.y * rows[y] + edge.z);
                let base = normal.y * rows[y] + normal.z;
                let depths = &mut self.depth.row_mut(y)[x.clone()];
                let numbers = &mut self.triangles.row_mut(y)[x.clone()];
                for ((old, owner), &across) in depths.iter_mut().zip(numbers).zip(&columns[x.clone()]) {
                    let is_within = |edge: usize| edges[edge].x * across + bases[edge] >= 0.0;
                    let depth = offset / (normal.x * across + base);
                    let is_nearer = (depth > NEAR) & (depth < f32::INFINITY) & ((*old == 0.0) | (depth < *old));
                    let wins = is_within(0) & is_within(1) & is_within(2) & is_nearer;
                    (*old, *owner) = if wins { (depth, number) } else { (*old, *owner) };
                }
            }
        }
        self.drawn.push((self.count, camera_from_object.inverse()));
        self.count += mesh.triangles().len() as u32;
    }
}

/// A vertex in the camera's frame, with the columns and rows at which a triangle of it may start and end.
struct Corner {
    point: Vector,
    start: [u32; 2],
    end: [u32; 2],
}

impl Corner {
    #[inline]
    fn new(point: Point, camera: &Intrinsics) -> Self {
        let size = camera.size.map(|side| side as u32);
        if point.z < NEAR {
            return Self { point: point.coords, start: [0; 2], end: size };
        }
        // Rounding in the edge tests may move a border by a small part of a pixel.
        let position: Pixel = camera.project(&point);
        let bound = |slack: f32| [0, 1].map(|axis| ((position[axis] + slack) as u32).min(size[axis]));
        Self { point: point.coords, start: bound(0.95), end: bound(1.05) }
    }
}
