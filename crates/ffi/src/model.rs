//! Object models.

use std::ffi::c_char;

use scanlore::camera::{Mesh, Paint, Point};
use scanlore::object::Model;
use scanlore::{files, recognition};

use crate::arguments::{self, create, free, given, slice, text};
use crate::points::ScanlorePoints;
use crate::status::{ScanloreStatus, guard, parallel};

/// What is known of one object.
pub struct ScanloreModel(pub(crate) Model);

/// Reads a model, or learns one from a .ply, .obj or .stl file in `units`: "m", "cm", "mm", "ft" or "us-ft", or null for "m".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_model_load(
    path: *const c_char,
    units: *const c_char,
    out: *mut *mut ScanloreModel,
) -> ScanloreStatus {
    guard(|| unsafe {
        create(out, || {
            let (path, unit) =
                (arguments::path(path)?, if units.is_null() { "m" } else { text(units, "units")? }.parse()?);
            parallel(|| files::read_model(path, unit)).map(ScanloreModel)
        })
    })
}

/// Learns a mesh. `triangles` has three indices for each of `triangle_count`. `colours` is null, or has a byte of red,
/// green and blue for each vertex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_model_learn(
    name: *const c_char,
    vertices: *const ScanlorePoints,
    triangles: *const u32,
    triangle_count: usize,
    colours: *const u8,
    out: *mut *mut ScanloreModel,
) -> ScanloreStatus {
    guard(|| unsafe {
        create(out, || {
            let (name, vertices) = (text(name, "name")?, given(vertices, "vertices")?);
            let places = (0..vertices.count)
                .map(vertices.positions()?)
                .map(|place| Point::from(place.map(|value| value as f32)));
            let paint = if colours.is_null() {
                Paint::None
            } else {
                Paint::Vertices(slice(colours.cast(), vertices.count, "colours")?.to_vec())
            };
            let mesh =
                Mesh::new(places.collect(), slice(triangles.cast(), triangle_count, "triangles")?.to_vec(), paint)?;
            parallel(|| recognition::learn(name, mesh)).map(ScanloreModel)
        })
    })
}

/// Writes it whole or not at all, in the place of any file of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_model_save(model: *const ScanloreModel, path: *const c_char) -> ScanloreStatus {
    guard(|| unsafe { Ok(files::write_whole(arguments::path(path)?, &given(model, "model")?.0.to_bytes()?)?) })
}

/// Frees it. Trackers and searches have their own copies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_model_free(model: *mut ScanloreModel) {
    unsafe { free(model) }
}
