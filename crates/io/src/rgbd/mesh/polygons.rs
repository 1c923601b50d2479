//! Faces of any number of sides, as files hold them, and their cutting into triangles.

use std::path::Path;

use scanlore_camera::{Image, Mesh, Paint, PaintedTriangle, Point, Rgb, Vector};

use crate::Error;
use crate::rgbd::images::read_texture;

#[derive(Default)]
pub(super) struct Polygons {
    pub(super) vertices: Vec<Point>,
    /// The colour of each vertex, or none.
    pub(super) colours: Vec<Rgb>,
    /// The vertex of each corner, face after face.
    pub(super) corners: Vec<u32>,
    /// The number of corners of each face.
    pub(super) sides: Vec<u32>,
    /// The `[u, v]` of each corner, or none.
    pub(super) places: Vec<[f32; 2]>,
    /// If there are any, they overrule the vertices' colours.
    pub(super) materials: Vec<Material>,
    /// The material of each face. Without any, all have the first.
    pub(super) material_of: Vec<u32>,
}

pub(super) enum Material {
    Plain(Rgb),
    /// A path from the mesh's folder.
    Texture(String),
}

/// A colour from channels that run from 0 to `full`.
pub(super) fn to_rgb(channels: [f32; 3], full: f32) -> Rgb {
    channels.map(|value| (value * 255.0 / full).round() as u8)
}

impl Polygons {
    pub(super) fn into_mesh(self, path: &Path) -> Result<Mesh, Error> {
        let (mut triangles, mut painted, mut first) = (Vec::new(), Vec::new(), 0);
        for (face, &sides) in self.sides.iter().enumerate() {
            for corners in self.cut(first, sides as usize) {
                triangles.push(corners.map(|corner| self.corners[corner]));
                let image = self.material_of.get(face).copied().unwrap_or(0);
                let corners = corners.map(|corner| self.places.get(corner).copied().unwrap_or_default());
                painted.extend((!self.materials.is_empty()).then_some(PaintedTriangle { image, corners }));
            }
            first += sides as usize;
        }
        let image = |material: &Material| match material {
            Material::Plain(colour) => Ok(Image::filled([1, 1], *colour)),
            Material::Texture(name) => read_texture(&path.with_file_name("").join(name.replace('\\', "/")))
                .map_err(|cause| Error::malformed(path)(format!("its texture cannot be read: {cause}"))),
        };
        let paint = match self.materials.iter().map(image).collect::<Result<Vec<_>, _>>()? {
            images if !images.is_empty() => Paint::Textures { images, triangles: painted },
            _ if !self.colours.is_empty() => Paint::Vertices(self.colours),
            _ => Paint::None,
        };
        Mesh::new(self.vertices, triangles, paint).map_err(Error::malformed(path))
    }

    /// The corners of a face's triangles. A fan would fill the hollows of a concave face.
    fn cut(&self, first: usize, sides: usize) -> Vec<[usize; 3]> {
        let outline = self.corners[first..][..sides].iter().map(|&index| self.vertices.get(index as usize));
        let outline = outline.map(|vertex| vertex.filter(|vertex| vertex.coords.sum().is_finite()));
        let Some(outline) = outline.collect::<Option<Vec<&Point>>>().filter(|_| sides > 3) else {
            return (2..sides).map(|last| [first, first + last - 1, first + last]).collect();
        };
        let normal: Vector = outline.windows(2).map(|edge| (edge[0] - outline[0]).cross(&(edge[1] - outline[0]))).sum();
        let flat = outline.iter().map(|vertex| [1, 2].map(|turn| f64::from(vertex[(normal.iamax() + turn) % 3])));
        let mut corners: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(flat, &[], &mut corners);
        corners.as_chunks().0.iter().map(|triangle: &[usize; 3]| triangle.map(|corner| first + corner)).collect()
    }
}
