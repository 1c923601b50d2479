//! Wavefront OBJ, with vertex colours or the diffuse colours and textures of its materials.

use std::path::Path;

use scanlore_camera::Point;

use super::polygons::{Material, Polygons, to_rgb};
use crate::error::Parsed;

const UNPAINTED: [u8; 3] = [200; 3];

pub(super) fn read(bytes: &[u8], folder: &Path) -> Parsed<Polygons> {
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let text = String::from_utf8_lossy(bytes);
    let (parts, materials) =
        tobj::load_obj_buf(&mut text.trim_start_matches('\u{feff}').as_bytes(), &options, |name| {
            tobj::load_mtl(folder.join(name))
        })
        .map_err(|cause| format!("it is not a valid OBJ file: {cause}"))?;
    // Exporters name a material file whether or not it is passed on with the mesh.
    let materials = match materials {
        Err(tobj::LoadError::OpenFileFailed) => Vec::new(),
        other => other.map_err(|cause| format!("its material file is not valid: {cause}"))?,
    };
    let (mut polygons, mut colours) = (Polygons::default(), Vec::new());
    for tobj::Model { mesh, .. } in &parts {
        let first = polygons.vertices.len() as u32;
        polygons.vertices.extend(mesh.positions.as_chunks().0.iter().map(|&position| Point::from(position)));
        colours.extend_from_slice(mesh.vertex_color.as_chunks::<3>().0);
        polygons.corners.extend(mesh.indices.iter().map(|index| first + index));
        let triangles = if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 };
        polygons.sides.extend(mesh.face_arities.iter().copied().chain(std::iter::repeat_n(3, triangles)));
        let place = |index: &u32| mesh.texcoords.as_chunks().0.get(*index as usize).copied().unwrap_or_default();
        polygons.places.extend(mesh.texcoord_indices.iter().map(place));
        polygons.places.resize(polygons.corners.len(), [0.0; 2]);
        polygons.material_of.resize(polygons.sides.len(), mesh.material_id.unwrap_or(materials.len()) as u32);
    }
    let is_textured = materials.iter().any(|material| material.diffuse_texture.is_some());
    if colours.len() == polygons.vertices.len() && !is_textured {
        let full = if colours.as_flattened().iter().any(|&value| value > 1.5) { 255.0 } else { 1.0 };
        polygons.colours = colours.into_iter().map(|colour| to_rgb(colour, full)).collect();
    } else if !materials.is_empty() {
        let material = |(index, material): (usize, tobj::Material)| match material.diffuse_texture {
            Some(name) if polygons.material_of.contains(&(index as u32)) => Material::Texture(name),
            _ => Material::Plain(material.diffuse.map_or(UNPAINTED, |colour| to_rgb(colour, 1.0))),
        };
        polygons.materials =
            materials.into_iter().enumerate().map(material).chain([Material::Plain(UNPAINTED)]).collect();
    }
    Ok(polygons)
}
