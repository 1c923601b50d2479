//! `run.json`: what a run of discovery or classifying read and found, which is what an export starts from.

use std::path::Path;

use nalgebra::Isometry3;
use scanlore_inference::Catalogue;
use scanlore_io::{Axes, OutputDir, System};
use serde::{Deserialize, Serialize};

use super::{Job, in_file, read_text};
use crate::{Error, Object};

pub(super) const RUN: &str = "run.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    format: u32,
    /// Whether `catalogue.json` beside it is this run's, and so may have newer names.
    pub(super) is_discovery: bool,
    /// As it was when the clouds were labelled.
    pub(super) catalogue: Catalogue,
    /// `--units` and `--up`.
    units: Option<String>,
    up: String,
    pub(super) systems: Vec<System>,
    pub(super) scenes: Vec<RunScene>,
    /// The cloud of each is a scene.
    pub(super) objects: Vec<Object>,
}

/// A map, or a cloud that is in none.
#[derive(Serialize, Deserialize)]
pub(super) struct RunScene {
    /// Its place among the systems.
    pub(super) system: usize,
    pub(super) clouds: Vec<RunCloud>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunCloud {
    pub(super) source: String,
    /// The labelled copy, within the run's folder.
    pub(super) file: String,
    pub(super) points: usize,
    /// `scene_from_cloud`, in metres with z up.
    pub(super) pose: Option<Isometry3<f64>>,
}

impl RunScene {
    /// Its input, or the first and last of them.
    pub(super) fn source(&self) -> String {
        let [first, last] =
            [self.clouds.first(), self.clouds.last()].map(|cloud| cloud.map_or("", |cloud| &cloud.source));
        if first == last { first.into() } else { format!("{first} to {last}") }
    }
}

impl Run {
    pub(super) fn new(catalogue: Catalogue, job: &Job, is_discovery: bool) -> Self {
        let (units, up) = (job.axes.units.map(|unit| unit.to_string()), job.axes.up.to_string());
        Self {
            format: FORMAT,
            is_discovery,
            catalogue,
            units,
            up,
            systems: Vec::new(),
            scenes: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, scene: RunScene, system: System) {
        let known = self.systems.iter().position(|known| *known == system);
        self.scenes.push(RunScene { system: known.unwrap_or(self.systems.len()), ..scene });
        self.systems.extend(known.is_none().then_some(system));
    }

    pub(super) fn write(&self, output: &OutputDir) -> Result<(), Error> {
        Ok(output.write(RUN.as_ref(), |out| Ok(serde_json::to_writer(out, self)?))?)
    }

    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let path = folder.join(RUN);
        if !path.is_file() {
            return Err(in_file(folder)(Error::Export(format!(
                "it has no {RUN}; give the folder that discover or classify wrote"
            ))));
        }
        let (text, refuse) = (read_text(&path)?, |cause: String| in_file(&path)(Error::Export(cause)));
        let damaged = |error: serde_json::Error| refuse(format!("it is damaged: {error}"));
        if serde_json::from_str::<Header>(&text).map_err(damaged)?.format > FORMAT {
            return Err(refuse("a newer version of Scanlore wrote it".into()));
        }
        let run: Self = serde_json::from_str(&text).map_err(damaged)?;
        let has_scenes = run.scenes.iter().all(|scene| scene.system < run.systems.len() && !scene.clouds.is_empty());
        if !has_scenes || run.objects.iter().any(|object| object.cloud >= run.scenes.len()) {
            return Err(refuse("it is damaged: it refers to a cloud that it does not list".into()));
        }
        Ok(run)
    }

    pub(super) fn axes(&self) -> Result<Axes, Error> {
        Ok(Axes { units: self.units.as_deref().map(str::parse).transpose()?, up: self.up.parse()?, sensor: None })
    }
}
