//! Objects learnt from views, in place of their meshes.

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use scanlore::camera::{Canvas, Capture, Image, Mesh, Point, Pose, Vector, look_at, sphere_directions};
use scanlore::object::Model;
use scanlore::object::views::{Cutout, Region, scan};
use scanlore::recognition::learn;
use scanlore::sim::rgbd::{Sensor, Tabletop};

use super::{PoseSet, TrueFrame};

const VIEWS: usize = 12;
/// From the camera to the object, in metres.
const DISTANCE: f32 = 0.55;

/// How twelve views of an object are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shoot {
    /// From all around, with masks and the camera's poses.
    Around,
    /// Turned alone on a table under a fixed camera, without masks or poses. Its underside is never seen.
    Turned,
}

impl PoseSet {
    /// The same set, with each model learnt from rendered views of its mesh. It is then moved into the mesh's frame, by
    /// the first view's truth, so that it can be scored.
    pub fn learnt(&self, shoot: Shoot) -> Result<Self> {
        let relearn = |(model, seed): (&Model, u64)| {
            let (views, truths) = shoot.views(model.mesh(), seed).with_context(|| model.name().to_owned())?;
            in_frame_of(model.name(), &views, &truths[0]).with_context(|| model.name().to_owned())
        };
        let models: Vec<Model> = self.models.iter().zip(0..).map(relearn).collect::<Result<_>>()?;
        Ok(Self { models: models.into(), ..self.clone() })
    }

    /// One object, learnt from the frames of one scene with masks from its truth, and the frames of another scene.
    pub fn learnt_from_scene(&self, name: &str, [from, to]: [u32; 2]) -> Result<Self> {
        let object = self.models.iter().position(|model| model.name() == name).context("no such object")?;
        let truth = |frame: &TrueFrame| frame.truth.iter().find(|truth| truth.0 == object).map(|truth| truth.1);
        let seen =
            self.frames.iter().filter(|frame| frame.scene == from).filter_map(|frame| Some((frame, truth(frame)?)));
        let cut =
            |(frame, pose): (&TrueFrame, Pose)| Ok((cut_out(&frame.capture, self.models[object].mesh(), &pose)?, pose));
        let (views, truths): (Vec<Cutout>, Vec<Pose>) = seen.map(cut).collect::<Result<_>>()?;
        let mut models = self.models.to_vec();
        models[object] = in_frame_of(name, &views, truths.first().context("the scene does not show it")?)?;
        let mut frames: Vec<TrueFrame> = self.frames.iter().filter(|frame| frame.scene == to).cloned().collect();
        frames.iter_mut().for_each(|frame| frame.listed.retain(|wanted| wanted.object == object));
        Ok(Self { models: models.into(), frames, ..self.clone() })
    }
}

impl Shoot {
    /// The views, each with its true `camera_from_object`.
    fn views(self, mesh: &Mesh, seed: u64) -> Result<(Vec<Cutout>, Vec<Pose>)> {
        let mut table = Tabletop::arrange(&[Arc::new(mesh.clone())], 0, seed);
        let (rest, centre) = (table.objects[0].world_from_object, mesh.ball().0);
        if self == Self::Around {
            // The object hangs in the air before a floor.
            table.others.drain(..1);
        }
        let view = |(index, direction): (usize, Vector)| {
            let (mut table, camera_from_world) = (table.clone(), table.viewpoint(0.0, 0.7, DISTANCE));
            table.objects[0].world_from_object = match self {
                Self::Turned => Pose::rotation(Vector::z() * TAU * index as f32 / VIEWS as f32) * rest,
                Self::Around => {
                    camera_from_world.inverse() * look_at(&Point::from(centre.coords + direction * DISTANCE), &centre)
                }
            };
            let seen = Sensor::default().capture(&table, &camera_from_world, index as f64);
            let (truth, camera_from_world) = (seen.poses[0], (self == Self::Around).then(|| seen.poses[0].cast()));
            let capture = Capture { camera_from_world, ..seen.capture };
            Ok((
                if self == Self::Turned {
                    Cutout::new(&capture, &Region::Alone)?
                } else {
                    cut_out(&capture, mesh, &truth)?
                },
                truth,
            ))
        };
        let directions: Vec<_> = sphere_directions(VIEWS).enumerate().collect();
        Ok(directions.into_par_iter().map(view).collect::<Result<Vec<_>>>()?.into_iter().unzip())
    }
}

/// By a mask of the mesh's picture, less what something else hides.
fn cut_out(capture: &Capture, mesh: &Mesh, pose: &Pose) -> Result<Cutout> {
    let mut canvas = Canvas::new(capture.intrinsics);
    canvas.draw(mesh, pose);
    let is_own = |at| canvas.depth()[at] > 0.0 && capture.depth[at] > canvas.depth()[at] - 0.015;
    Ok(Cutout::new(capture, &Region::Mask(Image::from_fn(capture.depth.size(), is_own)))?)
}

fn in_frame_of(name: &str, views: &[Cutout], first_truth: &Pose) -> Result<Model> {
    let scanned = scan(views)?;
    let truth_from_own = first_truth.inv_mul(&scanned.camera_from_object[0].context("the first view has a pose")?);
    Ok(learn(name, scanned.mesh.mapped(|vertex| truth_from_own * vertex)?)?)
}
