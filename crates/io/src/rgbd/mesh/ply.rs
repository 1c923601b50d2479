//! PLY meshes, with colours on vertices or faces, or with textures as BOP and MeshLab write them.

use std::io::{self, Write};

use scanlore_camera::{Mesh, Paint, Point, Rgb};

use super::polygons::{Material, Polygons, to_rgb};
use crate::error::{Parsed, quote};
use crate::formats::ply_header::{Element, Encoding, Header, header};
use crate::formats::rows::{self, Lines};
use crate::table::Scalar;

/// All the values of one property.
struct Column<'a> {
    name: &'a str,
    scalar: Scalar,
    values: Vec<f64>,
    /// For a list, its length in each row.
    lengths: Vec<u32>,
}

struct Columns<'a>(Vec<Column<'a>>);

pub(super) fn read(bytes: &[u8]) -> Parsed<Polygons> {
    let mut lines = Lines::new(bytes);
    let Header { encoding, elements, comments } = header(&mut lines)?;
    let (mut vertices, mut faces) = (Columns(Vec::new()), Columns(Vec::new()));
    for element in &elements {
        let columns = Columns::read(&mut lines, element, encoding)
            .ok_or_else(|| format!("it is cut off or damaged in element {}", quote(&element.name)))?;
        match &*element.name.to_lowercase() {
            "vertex" => vertices = columns,
            "face" => faces = columns,
            _ => {}
        }
    }
    let positions = vertices.rows(["x", "y", "z"]).ok_or("its vertices have no x, y and z")?;
    let indices = ["vertex_indices", "vertex_index"].iter().find_map(|name| faces.find(name));
    let indices = indices.ok_or("it has no faces, so it is a point cloud and not a mesh")?;
    let corners: Vec<u32> =
        indices.values.iter().map(|&index| if index < 0.0 { u32::MAX } else { index as u32 }).collect();
    let mut polygons = Polygons {
        vertices: positions.into_iter().map(Point::from).collect(),
        colours: vertices.colours().unwrap_or_default(),
        sides: indices.lengths.clone(),
        ..Polygons::default()
    };
    let by_corner = faces.find("texcoord").filter(|column| column.values.len() == 2 * corners.len());
    let by_vertex =
        [["texture_u", "texture_v"], ["s", "t"], ["u", "v"]].into_iter().find_map(|names| vertices.rows(names));
    polygons.places = match (by_corner, by_vertex) {
        (Some(column), _) => {
            column.values.as_chunks().0.iter().map(|place: &[f64; 2]| place.map(|at| at as f32)).collect()
        }
        (_, Some(places)) => {
            corners.iter().map(|&index| places.get(index as usize).copied().unwrap_or_default()).collect()
        }
        _ => Vec::new(),
    };
    let textures = comments.iter().filter_map(|comment| comment.split_once(char::is_whitespace));
    let textures = textures.filter(|(key, _)| key.eq_ignore_ascii_case("TextureFile") && !polygons.places.is_empty());
    polygons.materials = textures.map(|(_, name)| Material::Texture(name.trim().into())).collect();
    polygons.material_of =
        faces.rows(["texnumber"]).unwrap_or_default().iter().map(|[number]| *number as u32).collect();
    if let Some(colours) = faces.colours().filter(|_| polygons.materials.is_empty() && polygons.colours.is_empty()) {
        polygons.material_of = (0..colours.len() as u32).collect();
        polygons.materials = colours.into_iter().map(Material::Plain).collect();
    }
    Ok(Polygons { corners, ..polygons })
}

impl<'a> Columns<'a> {
    fn read(lines: &mut Lines, element: &'a Element, encoding: Encoding) -> Option<Self> {
        let properties = element.properties.iter();
        let mut columns: Vec<Column> = properties
            .map(|of| Column { name: &of.name, scalar: of.scalar, values: Vec::new(), lengths: Vec::new() })
            .collect();
        let mut words = Vec::new();
        // Each value takes at least a byte, so the loops end with the file.
        for _ in 0..if columns.is_empty() { 0 } else { element.count } {
            if encoding == Encoding::Ascii {
                rows::split(lines.next()?, &mut words)?;
            }
            let mut words = words.iter();
            let mut next = |scalar: Scalar| match encoding {
                Encoding::Ascii => words.next()?.parse().ok(),
                _ => encoding.take(scalar, &mut lines.rest),
            };
            for (column, property) in columns.iter_mut().zip(&element.properties) {
                let length = property.length.map_or(Some(1.0), &mut next)? as u32;
                column.lengths.extend(property.length.map(|_| length));
                (0..length).try_for_each(|_| next(property.scalar).map(|value| column.values.push(value)))?;
            }
            if words.next().is_some() {
                return None;
            }
        }
        Some(Self(columns))
    }

    fn find(&self, name: &str) -> Option<&Column<'a>> {
        self.0.iter().find(|column| column.name.eq_ignore_ascii_case(name))
    }

    /// The values of these single properties in each row.
    fn rows<const N: usize>(&self, names: [&str; N]) -> Option<Vec<[f32; N]>> {
        let single = |name: &&str| self.find(name).filter(|column| column.lengths.is_empty());
        let columns: Vec<&Column> = names.iter().map(single).collect::<Option<_>>()?;
        Some((0..columns[0].values.len()).map(|row| std::array::from_fn(|at| columns[at].values[row] as f32)).collect())
    }

    fn colours(&self) -> Option<Vec<Rgb>> {
        let names = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
        let (first, rows) = names.into_iter().find_map(|names| Some((self.find(names[0])?, self.rows(names)?)))?;
        let full = match (first.scalar, rows.as_flattened().iter().copied().fold(0.0, f32::max)) {
            (Scalar::F32 | Scalar::F64, ..=1.5) => 1.0,
            (_, ..=255.0) => 255.0,
            _ => 65535.0,
        };
        Some(rows.into_iter().map(|colour| to_rgb(colour, full)).collect())
    }
}

/// Writes a mesh in metres as text. A mesh with textures must have one, which the caller saves as `texture_file`.
pub fn write_mesh_ply(out: &mut dyn Write, mesh: &Mesh, texture_file: &str) -> io::Result<()> {
    let (comment, of_vertex, of_face) = match mesh.paint() {
        Paint::None => (String::new(), "", ""),
        Paint::Vertices(_) => (String::new(), "property uchar red\nproperty uchar green\nproperty uchar blue\n", ""),
        Paint::Textures { .. } => {
            (format!("comment TextureFile {texture_file}\n"), "", "property list uchar float texcoord\n")
        }
    };
    writeln!(out, "ply\nformat ascii 1.0\n{comment}element vertex {}", mesh.vertices().len())?;
    writeln!(
        out,
        "property float x\nproperty float y\nproperty float z\n{of_vertex}element face {}",
        mesh.triangles().len()
    )?;
    writeln!(out, "property list uchar int vertex_indices\n{of_face}end_header")?;
    for (index, vertex) in mesh.vertices().iter().enumerate() {
        write!(out, "{} {} {}", vertex.x, vertex.y, vertex.z)?;
        if let Paint::Vertices(colours) = mesh.paint() {
            colours[index].iter().try_for_each(|value| write!(out, " {value}"))?;
        }
        writeln!(out)?;
    }
    for (index, [a, b, c]) in mesh.triangles().iter().enumerate() {
        write!(out, "3 {a} {b} {c}")?;
        if let Paint::Textures { triangles, .. } = mesh.paint() {
            write!(out, " 6")?;
            triangles[index].corners.as_flattened().iter().try_for_each(|value| write!(out, " {value}"))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
