//! Meshes from PLY, OBJ and STL files.

mod obj;
mod ply;
mod polygons;

use std::io::Cursor;
use std::path::Path;

use scanlore_camera::{Mesh, Point};

use super::folder::extension;
use crate::error::Parsed;
use crate::{Error, Unit};
pub use ply::write_mesh_ply;
use polygons::Polygons;

/// Reads a mesh whose coordinates are in `unit`, with its colours or textures, and gives it in metres.
pub fn read_mesh(path: &Path, unit: Unit) -> Result<Mesh, Error> {
    let bytes = || std::fs::read(path).map_err(Error::io(path));
    let folder = path.parent().unwrap_or(path);
    let polygons = match &*extension(path) {
        "ply" => ply::read(&bytes()?),
        "obj" => obj::read(&bytes()?, folder),
        "stl" => read_stl(&bytes()?),
        "step" | "stp" | "iges" | "igs" => Err("a STEP or IGES file holds surfaces, not a mesh; convert it to STL, \
            with your CAD program's export or with `gmsh part.step -2 -o part.stl`"
            .into()),
        _ => Err("a mesh must be a .ply, .obj or .stl file".into()),
    };
    let mesh = polygons.map_err(Error::malformed(path))?.into_mesh(path)?;
    mesh.mapped(|vertex| vertex * unit.metres() as f32).map_err(Error::malformed(path))
}

fn read_stl(bytes: &[u8]) -> Parsed<Polygons> {
    let mesh =
        stl_io::read_stl(&mut Cursor::new(bytes)).map_err(|cause| format!("it is not a whole STL file: {cause}"))?;
    Ok(Polygons {
        vertices: mesh.vertices.iter().map(|vertex| Point::from(vertex.0)).collect(),
        corners: mesh.faces.iter().flat_map(|face| face.vertices.map(|index| index as u32)).collect(),
        sides: vec![3; mesh.faces.len()],
        ..Polygons::default()
    })
}
