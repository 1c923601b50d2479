//! From a mesh file to a model file and its preview.

use std::io::Write;
use std::path::{Path, PathBuf};

use scanlore_camera::{Image, Point, Rgb, Vector};
use scanlore_io::rgbd::{read_mesh, write_png};
use scanlore_io::{OutputDir, Unit};
use scanlore_object::Model;
use scanlore_report::draw_axes;
use serde::Serialize;

use super::in_file;
use crate::{Error, Stage, Watch, recognition};

const MESH_EXTENSIONS: [&str; 7] = ["ply", "obj", "stl", "step", "stp", "iges", "igs"];
const PREVIEW_SIDE: usize = 320;

/// What [`learn`] wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Learnt {
    /// The object's name, which is its mesh's.
    pub name: String,
    /// The width of a ball that holds it, in metres.
    pub diameter: f32,
    /// The triangles of its mesh.
    pub triangles: usize,
    /// Whether its colours are known.
    pub has_colour: bool,
    /// Its symmetry, in words.
    pub symmetry: String,
    /// What was learnt: the shape, and a section for each image cue.
    pub sections: Vec<String>,
    /// The model's file.
    pub model: PathBuf,
    /// Four views of it, with the axes of its frame.
    pub preview: PathBuf,
}

/// Learns a mesh into the file `out`, with a preview at `<out>.preview.png`.
pub fn learn(mesh: &Path, unit: Unit, out: &Path, watch: &mut Watch) -> Result<Learnt, Error> {
    let file = out
        .file_name()
        .filter(|_| !is_mesh(out))
        .ok_or(Error::Setting("--out must name the model's file, such as part.model"))?;
    let (file, mut preview) = (Path::new(file), PathBuf::from(file));
    preview.as_mut_os_string().push(".preview.png");
    let output = OutputDir::stage(&out.with_file_name(""), &[mesh.into()])?;
    [file, &preview].into_iter().try_for_each(|path| output.check(path))?;
    if out.exists() && !Model::is_model(&read_bytes(out)?) && out.metadata().is_ok_and(|data| data.len() > 0) {
        return Err(in_file(out)(Error::Setting("it is not a model, so it is not replaced; choose another name")));
    }
    let model = watch.run(Stage::Learn, |_| learn_mesh(mesh, unit))?;
    watch.run(Stage::Write, |_| {
        let bytes = model.to_bytes()?;
        output.write(file, |out| out.write_all(&bytes))?;
        Ok::<_, Error>(output.write(&preview, |out| write_png(out, &draw_preview(&model)))?)
    })?;
    output.commit()?;
    Ok(Learnt {
        name: model.name().into(),
        diameter: model.target().diameter,
        triangles: model.mesh().triangles().len(),
        has_colour: model.has_colour(),
        symmetry: model.target().symmetry.to_string(),
        sections: model.sections().map(Into::into).collect(),
        model: out.into(),
        preview: out.with_file_name(preview),
    })
}

/// Reads a model, or learns one from a mesh in `unit`.
pub fn read_model(path: &Path, unit: Unit) -> Result<Model, Error> {
    if is_mesh(path) { learn_mesh(path, unit) } else { Model::from_bytes(&read_bytes(path)?).map_err(in_file(path)) }
}

fn is_mesh(path: &Path) -> bool {
    path.extension().is_some_and(|own| MESH_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    Ok(std::fs::read(path).map_err(|cause| scanlore_io::Error::Io { path: path.into(), cause })?)
}

fn learn_mesh(path: &Path, unit: Unit) -> Result<Model, Error> {
    recognition::learn(&path.file_stem().unwrap_or_default().to_string_lossy(), read_mesh(path, unit)?)
        .map_err(in_file(path))
}

/// The axes start at the mesh's origin, or at its centre if the origin is out of the picture.
fn draw_preview(model: &Model) -> Image<Rgb> {
    let (studio, target) = (model.studio(), model.target());
    let from = if target.centre.coords.norm() <= 0.51 * target.diameter { Point::origin() } else { target.centre };
    let views = [[1.0, -1.0, 0.7], [-1.0, 1.0, 0.7], [1.0, 1.0, -0.7], [-1.0, -1.0, -0.7]].map(|direction| {
        let shot = studio.shot(&studio.eye(&Vector::from(direction).normalize()), PREVIEW_SIDE);
        let mut picture = shot.picture([255; 3]);
        draw_axes(&mut picture, shot.canvas.intrinsics(), &shot.camera_from_object, &from, 0.4 * target.diameter);
        picture
    });
    Image::from_fn([views.len() * PREVIEW_SIDE, PREVIEW_SIDE], |[x, y]| views[x / PREVIEW_SIDE][[x % PREVIEW_SIDE, y]])
}
