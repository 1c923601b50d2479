//! From a mesh, views or photographs to a model file and its preview.

use std::io::Write;
use std::path::{Path, PathBuf};

use scanlore_camera::{Image, Mesh, Point, Rgb, Vector};
use scanlore_io::rgbd::{read_mesh, read_photos, write_png};
use scanlore_io::{OutputDir, Unit};
use scanlore_object::Model;
use scanlore_object::views::{FACES, photographed_box};
use scanlore_report::draw_axes;
use serde::Serialize;

use super::{UsedView, Views, in_file, io_in};
use crate::{Error, Stage, Watch, recognition};

const MESH_EXTENSIONS: [&str; 7] = ["ply", "obj", "stl", "step", "stp", "iges", "igs"];
const PREVIEW_SIDE: usize = 320;

/// What [`learn`] wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Learnt {
    /// The object's name, which is its mesh's or its folder's.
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
    /// The frames that it was learnt from, if any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<UsedView>,
    /// The faces of a box that have no photograph.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plain_faces: Vec<String>,
    /// The model's file.
    pub model: PathBuf,
    /// Four views of it, with the axes of its frame.
    pub preview: PathBuf,
}

/// Learns a mesh into the file `out`, with a preview at `<out>.preview.png`.
pub fn learn(mesh: &Path, unit: Unit, out: &Path, watch: &mut Watch) -> Result<Learnt, Error> {
    save(mesh, out, watch, |_| Ok(read_mesh(mesh, unit)?))
}

/// The same from frames of an object. Its surface is what they show, and no more.
pub fn learn_views(views: &Views, out: &Path, watch: &mut Watch) -> Result<Learnt, Error> {
    let mut used = Vec::new();
    let learnt = save(&views.input, out, watch, |watch| {
        let mesh;
        (mesh, used) = views.scan(watch)?;
        Ok(mesh)
    })?;
    Ok(Learnt { views: used, ..learnt })
}

/// The same from a box's width, height and depth in metres, and a folder of photographs named after its [`FACES`].
pub fn learn_box(sides: [f32; 3], photos: &Path, out: &Path, watch: &mut Watch) -> Result<Learnt, Error> {
    let mut plain_faces = Vec::new();
    let learnt = save(photos, out, watch, |_| {
        let images = read_photos(photos, FACES)?;
        plain_faces
            .extend(FACES.iter().zip(&images).filter(|(_, image)| image.is_none()).map(|(face, _)| face.to_string()));
        photographed_box(sides, &images).map_err(in_file(photos))
    })?;
    Ok(Learnt { plain_faces, ..learnt })
}

/// The output is checked before the mesh is made.
fn save(
    input: &Path,
    out: &Path,
    watch: &mut Watch,
    mesh: impl FnOnce(&mut Watch) -> Result<Mesh, Error>,
) -> Result<Learnt, Error> {
    let file = out
        .file_name()
        .filter(|_| !is_mesh(out))
        .ok_or(Error::Setting("--out must name the model's file, such as part.model"))?;
    let (file, mut preview) = (Path::new(file), PathBuf::from(file));
    preview.as_mut_os_string().push(".preview.png");
    let output = OutputDir::stage(&out.with_file_name(""), &[input.into()])?;
    [file, &preview].into_iter().try_for_each(|path| output.check(path))?;
    if out.exists() && !Model::is_model(&read_bytes(out)?) && out.metadata().is_ok_and(|data| data.len() > 0) {
        return Err(in_file(out)(Error::Setting("it is not a model, so it is not replaced; choose another name")));
    }
    let mesh = mesh(watch)?;
    let model = watch.run(Stage::Learn, |_| learn_mesh(input, mesh))?;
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
        views: Vec::new(),
        plain_faces: Vec::new(),
        model: out.into(),
        preview: out.with_file_name(preview),
    })
}

/// Reads a model, or learns one from a mesh in `unit`.
pub fn read_model(path: &Path, unit: Unit) -> Result<Model, Error> {
    if is_mesh(path) {
        learn_mesh(path, read_mesh(path, unit)?)
    } else {
        Model::from_bytes(&read_bytes(path)?).map_err(in_file(path))
    }
}

fn is_mesh(path: &Path) -> bool {
    path.extension().is_some_and(|own| MESH_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(io_in(path))
}

/// It is named after its file or folder.
fn learn_mesh(input: &Path, mesh: Mesh) -> Result<Model, Error> {
    let whole = std::path::absolute(input).map_err(io_in(input))?;
    recognition::learn(&whole.file_stem().unwrap_or_default().to_string_lossy(), mesh).map_err(in_file(input))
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
