//! A BOP data set with its truth, which only the benchmarks read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nalgebra::{Matrix3, Matrix4, Rotation3, UnitQuaternion};
use rayon::prelude::*;
use scanlore::camera::{Pose, Vector};
use scanlore::files::read_model;
use scanlore::io::Unit;
use scanlore::io::rgbd::{Layout, Recording, read_targets};
use scanlore::object::Model;
use scanlore::perception::Wanted;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Gauge, PoseSet, TrueFrame};

#[derive(Deserialize)]
struct Info {
    diameter: f32,
    #[serde(default)]
    symmetries_discrete: Vec<[f32; 16]>,
    #[serde(default)]
    symmetries_continuous: Vec<Axis>,
}

#[derive(Deserialize)]
struct Axis {
    axis: [f32; 3],
    offset: [f32; 3],
}

#[derive(Deserialize)]
struct Placement {
    obj_id: u32,
    #[serde(rename = "cam_R_m2c")]
    rotation: [f32; 9],
    #[serde(rename = "cam_t_m2c")]
    shift: [f32; 3],
}

impl PoseSet {
    /// Reads the frames that `test_targets_bop19.json` lists, and learns every model.
    pub fn read(root: &Path) -> Result<Self> {
        let recording = Recording::open(root, &Layout::default())?;
        let targets = read_targets(&root.join("test_targets_bop19.json"))?;
        let models: Vec<Model> = recording
            .meshes
            .par_iter()
            .map(|(_, mesh)| read_model(mesh, Unit::Millimetre))
            .collect::<Result<_, _>>()?;
        let object =
            |id: u32| recording.meshes.iter().position(|mesh| mesh.0 == id).with_context(|| format!("no mesh {id}"));
        let infos: BTreeMap<u32, Info> = read_json(root.join("models/models_info.json"))?;
        let gauge = |(model, (id, _)): (&Model, &(u32, PathBuf))| Some(infos.get(id)?.gauge(model));
        let gauges =
            models.iter().zip(&recording.meshes).map(gauge).collect::<Option<_>>().context("a mesh has no info")?;

        let mut frames = Vec::new();
        for scene in &recording.sequences {
            let truths: BTreeMap<u32, Vec<Placement>> =
                read_json(root.join(format!("test/{:06}/scene_gt.json", scene.id)))?;
            for files in &scene.frames {
                let rows = targets.iter().filter(|row| (row.scene_id, row.im_id) == (scene.id, files.id));
                let listed =
                    rows.map(|row| Ok(Wanted { object: object(row.obj_id.unwrap_or(0))?, instances: row.inst_count }));
                let listed: Vec<Wanted> = listed.collect::<Result<_>>()?;
                let place = |at: &Placement| {
                    Ok((object(at.obj_id)?, pose(Matrix3::from_row_slice(&at.rotation), at.shift.into())))
                };
                let truth = truths.get(&files.id).into_iter().flatten().map(place).collect::<Result<_>>()?;
                if !listed.is_empty() {
                    frames.push(TrueFrame { scene: scene.id, capture: files.load()?, truth, listed });
                }
            }
        }
        Ok(Self {
            name: root.file_name().unwrap_or_default().to_string_lossy().into(),
            models: models.into(),
            gauges,
            frames,
        })
    }
}

impl Info {
    fn gauge(&self, model: &Model) -> Gauge {
        let flip = |values: &[f32; 16]| {
            let matrix = Matrix4::from_row_slice(values);
            pose(matrix.fixed_view::<3, 3>(0, 0).into(), matrix.column(3).xyz())
        };
        let spin = |of: &Axis| (of.axis.into(), (Vector::from(of.offset) / 1000.0).into());
        let (flips, spins) = (self.symmetries_discrete.iter().map(flip), self.symmetries_continuous.iter().map(spin));
        Gauge::new(model, self.diameter / 1000.0, &flips.collect::<Vec<_>>(), &spins.collect::<Vec<_>>())
    }
}

fn pose(rotation: Matrix3<f32>, millimetres: Vector) -> Pose {
    let rotation = UnitQuaternion::from(Rotation3::from_matrix_unchecked(rotation));
    Pose::from_parts((millimetres / 1000.0).into(), UnitQuaternion::new_normalize(*rotation))
}

fn read_json<T: DeserializeOwned>(path: PathBuf) -> Result<T> {
    Ok(serde_json::from_slice(&std::fs::read(&path).with_context(|| path.display().to_string())?)?)
}
