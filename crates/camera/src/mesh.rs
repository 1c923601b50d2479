//! Triangle meshes, with or without colour.

use serde::{Deserialize, Serialize};

use crate::{Error, Image, Pixel, Point, Rgb, Vector};

/// Triangles in any winding. It may be open, and may have parts that are never seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Mesh {
    vertices: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    paint: Paint,
}

#[derive(Deserialize)]
struct Unchecked {
    vertices: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    paint: Paint,
}

impl TryFrom<Unchecked> for Mesh {
    type Error = Error;

    fn try_from(Unchecked { vertices, triangles, paint }: Unchecked) -> Result<Self, Error> {
        Self::new(vertices, triangles, paint)
    }
}

/// The colours of a mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Paint {
    /// They are unknown.
    None,
    /// One for each vertex.
    Vertices(Vec<Rgb>),
    /// Images, which repeat outside 0 to 1.
    Textures {
        /// The images. One of a single pixel is a plain colour.
        images: Vec<Image<Rgb>>,
        /// The place of each triangle in them.
        triangles: Vec<PaintedTriangle>,
    },
}

/// The place of a triangle in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaintedTriangle {
    /// The index of the image.
    pub image: u32,
    /// The `[u, v]` of each corner, with `v` = 0 at the image's bottom.
    pub corners: [[f32; 2]; 3],
}

impl Mesh {
    /// Fails if there is no triangle, an index is out of range, or a coordinate is not finite.
    pub fn new(vertices: Vec<Point>, triangles: Vec<[u32; 3]>, paint: Paint) -> Result<Self, Error> {
        let is_painted_whole = match &paint {
            Paint::None => true,
            Paint::Vertices(colours) => colours.len() == vertices.len(),
            Paint::Textures { images, triangles: painted } => {
                images.iter().all(|image| image.is_whole() && !image.pixels().is_empty())
                    && painted.len() == triangles.len()
                    && painted.iter().all(|triangle| (triangle.image as usize) < images.len())
            }
        };
        let cause = if triangles.is_empty() {
            "it has no faces"
        } else if triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len()) {
            "a face names a vertex that does not exist"
        } else if !vertices.iter().all(|vertex| vertex.iter().all(|value| value.is_finite())) {
            "a vertex is not finite"
        } else if !is_painted_whole {
            "its colours do not fit its vertices and faces"
        } else {
            return Ok(Self { vertices, triangles, paint });
        };
        Err(Error::Mesh(cause))
    }

    /// A box about the origin. Its faces are -x, +x, -y, +y, -z and +z, of two triangles each.
    pub fn cuboid(sides: [f32; 3]) -> Self {
        let corner = |bits: usize| Vector::from_fn(|axis, _| sides[axis] * ((bits >> axis & 1) as f32 - 0.5)).into();
        let faces = [[2, 0, 4, 6], [1, 3, 7, 5], [0, 1, 5, 4], [3, 2, 6, 7], [2, 3, 1, 0], [4, 5, 7, 6]];
        let triangles = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self { vertices: (0..8).map(corner).collect(), triangles, paint: Paint::None }
    }

    /// The same shape in other colours.
    pub fn painted(self, paint: Paint) -> Result<Self, Error> {
        Self::new(self.vertices, self.triangles, paint)
    }

    /// The mesh with each vertex moved, such as to another unit.
    pub fn mapped(self, place: impl Fn(&Point) -> Point) -> Result<Self, Error> {
        Self::new(self.vertices.iter().map(place).collect(), self.triangles, self.paint)
    }

    /// The vertices.
    pub fn vertices(&self) -> &[Point] {
        &self.vertices
    }

    /// The vertex indices of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The colours.
    pub fn paint(&self) -> &Paint {
        &self.paint
    }

    /// The corners of a triangle.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Point; 3] {
        self.triangles[triangle].map(|index| self.vertices[index as usize])
    }

    /// The vertices that belong to a triangle, each at least once.
    pub fn used_vertices(&self) -> impl Iterator<Item = &Point> {
        let mut is_used = vec![false; self.vertices.len()];
        self.triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
        self.vertices.iter().zip(is_used).filter_map(|(vertex, is_used)| is_used.then_some(vertex))
    }

    /// The centre of the triangles' bounding box, and the radius of the ball about it that holds them.
    pub fn ball(&self) -> (Point, f32) {
        let first = self.corners(0)[0];
        let (low, high) = self.used_vertices().fold((first, first), |(low, high), at| (low.inf(at), high.sup(at)));
        let centre = nalgebra::center(&low, &high);
        (centre, self.used_vertices().map(|vertex| (vertex - centre).norm()).fold(0.0, f32::max))
    }

    /// The colour at a point of a triangle, if the mesh has colours.
    pub fn colour(&self, triangle: usize, point: &Point) -> Option<Rgb> {
        let [a, b, c] = self.corners(triangle).map(|corner| corner - point);
        let areas = Vector::new(b.cross(&c).norm(), c.cross(&a).norm(), a.cross(&b).norm()).add_scalar(1e-30);
        let weights = areas / areas.sum();
        match &self.paint {
            Paint::None => None,
            Paint::Vertices(colours) => {
                let corners = self.triangles[triangle].map(|index| colours[index as usize].map(f32::from));
                Some((nalgebra::Matrix3::from(corners) * weights).map(|value| (value + 0.5) as u8).into())
            }
            Paint::Textures { images, triangles } => {
                let PaintedTriangle { image, corners } = triangles[triangle];
                let image = &images[image as usize];
                let place = nalgebra::Matrix2x3::from(corners) * weights;
                let place =
                    place.map(|value| if (-1e-3..1.001).contains(&value) { value } else { value.rem_euclid(1.0) });
                let [width, height] = image.size().map(|side| side as f32);
                Some(image.blend(Pixel::new(place.x * width - 0.5, (1.0 - place.y) * height - 0.5)))
            }
        }
    }
}
