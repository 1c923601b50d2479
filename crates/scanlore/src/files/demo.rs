//! Discovery on a generated street, and tracking on a generated table.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use scanlore_camera::{Intrinsics, Paint};
use scanlore_io::rgbd::{write_depth_png, write_mesh_ply, write_png};
use scanlore_io::{CloudFile, OutputDir};
use scanlore_sim::rgbd::{Sensor, Tabletop, things};
use scanlore_sim::{Scanner, Street, StreetSettings};

use super::{Job, Mode, Outcome, Recognised, RecognitionJob, discover, recognise};
use crate::recognition::Settings;
use crate::{Discovery, Error, Stage, Watch};

/// The scanner stops this many times along the street.
const STOPS: usize = 8;
/// The camera takes this many frames on its way round the table.
const FRAMES: usize = 12;

/// Surveys the street of `seed` into `out/generated-street.ply`, and discovers its classes.
pub fn demo(out: &Path, seed: u64, stages: &Discovery, watch: &mut Watch) -> Result<Outcome, Error> {
    let name = Path::new("generated-street.ply");
    let street = Street::generate(&StreetSettings { seed, length: 120.0, ..StreetSettings::default() });
    let survey = street.survey(&Scanner::default(), STOPS);
    let (file, output) = (CloudFile::from_scan(&survey.points, &survey.intensity)?, OutputDir::stage(out, &[])?);
    output.write(name, |out| file.write_ply(out))?;
    output.commit()?;
    discover(&Job { inputs: vec![out.join(name)], out: out.into(), ..Job::default() }, None, stages, watch)
}

/// Films the table of `seed` into `out/generated-table/`, with its objects' meshes, and tracks them into `out/tracked/`.
pub fn demo_table(out: &Path, seed: u64, watch: &mut Watch) -> Result<Recognised, Error> {
    let input = out.join("generated-table");
    let output = OutputDir::stage(&input, &[])?;
    let objects = [
        ("carton", things::carton([0.12, 0.05, 0.17], seed)),
        ("mug", things::dyed(things::mug(0.09), [200, 45, 40])),
        ("bracket", things::bracket(0.1)),
    ];
    for (name, mesh) in &objects {
        output.write(format!("meshes/{name}.ply").as_ref(), |out| write_mesh_ply(out, mesh, &format!("{name}.png")))?;
        if let Paint::Textures { images, .. } = mesh.paint() {
            output.write(format!("meshes/{name}.png").as_ref(), |out| write_png(out, &images[0]))?;
        }
    }
    let models = objects.iter().map(|(name, _)| input.join(format!("meshes/{name}.ply"))).collect();
    let (table, sensor) = (Tabletop::arrange(&objects.map(|(_, mesh)| Arc::new(mesh)), 5, seed), Sensor::default());
    let Intrinsics { focal: [fx, fy], centre: [cx, cy], .. } = sensor.intrinsics;
    output
        .write("camera.yaml".as_ref(), |out| writeln!(out, "camera_matrix: [{fx}, 0, {cx}, 0, {fy}, {cy}, 0, 0, 1]"))?;
    watch.each(Stage::Write, 0..FRAMES, |frame| {
        let viewpoint = table.viewpoint(0.04 * frame as f32, 0.9, 0.7);
        let capture = sensor.capture(&table, &viewpoint, frame as f64 / 30.0).capture;
        let colour = |out: &mut dyn Write| capture.colour.iter().try_for_each(|image| write_png(out, image));
        output.write(format!("rgb/{frame:06}.png").as_ref(), |out| colour(out))?;
        Ok(output.write(format!("depth/{frame:06}.png").as_ref(), |out| write_depth_png(out, &capture.depth))?)
    })?;
    output.commit()?;
    let job = RecognitionJob { input, out: out.join("tracked"), models, ..RecognitionJob::default() };
    recognise(&job, Mode::Track, &Settings { seed, ..Settings::default() }, watch)
}
