//! A user's own scenario, in TOML.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use scanlore_io::Unit;
use scanlore_perception::search::{Robot, SearchSettings, Sector};
use scanlore_sim::rgbd::{Furniture, Placement, RoomPlan};
use serde::Deserialize;

use crate::Error;
use crate::episode::{CameraKind, Episode};
use crate::files::{in_file, read_model, read_text};
use crate::recognition::Settings;
use crate::scenario::Quarry;

/// docs/searching.md describes the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    object: PathBuf,
    #[serde(default)]
    decoys: Vec<PathBuf>,
    units: Option<String>,
    placement: Option<String>,
    position: Option<[f32; 2]>,
    clutter: Option<usize>,
    light: Option<f32>,
    camera: Option<String>,
    drift: Option<f32>,
    max_views: Option<usize>,
    #[serde(default)]
    tables: Vec<Piece>,
    #[serde(default)]
    boxes: Vec<Piece>,
    #[serde(default)]
    robot: Robot,
    #[serde(default)]
    sector: Sector,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Piece {
    position: [f32; 2],
    size: [f32; 3],
    #[serde(default)]
    heading: f32,
}

/// Meshes are sought beside the file.
pub(super) fn read(path: &Path, seed: u64, settings: &Settings) -> Result<Episode, Error> {
    let file: ScenarioFile =
        toml::from_str(&read_text(path)?).map_err(|cause| in_file(path)(Error::Objects(cause.to_string())))?;
    file.episode(path, seed, settings).map_err(in_file(path))
}

impl ScenarioFile {
    fn episode(&self, path: &Path, seed: u64, settings: &Settings) -> Result<Episode, Error> {
        let word = |value: &Option<String>| value.as_deref().map(|word| word.trim().to_lowercase());
        let (is_hidden, is_absent) = match word(&self.placement).as_deref() {
            None | Some("visible") => (false, false),
            Some("hidden") => (true, false),
            Some("absent") => (false, true),
            _ => return Err(Error::Setting("the placement must be visible, hidden or absent")),
        };
        let camera = match word(&self.camera).as_deref() {
            None | Some("rgbd" | "rgb-d") => CameraKind::Rgbd,
            Some("stereo") => CameraKind::Stereo,
            _ => return Err(Error::Setting("the camera must be rgbd or stereo")),
        };
        if self.tables.iter().chain(&self.boxes).any(|piece| piece.heading.abs() > TAU) {
            return Err(Error::Setting("a heading is in radians, and at most a turn"));
        }
        let max_views = self.max_views.unwrap_or(SearchSettings::default().max_views);
        let search = SearchSettings { robot: self.robot, sector: self.sector, max_views };
        search.check()?;

        let unit = self.units.as_deref().map_or(Ok(Unit::Metre), str::parse)?;
        let read = |file: &PathBuf| read_model(&path.with_file_name("").join(file), unit);
        let decoys = self.decoys.iter().map(|file| Ok(read(file)?.mesh().clone())).collect::<Result<_, Error>>()?;
        let quarry = Quarry::new(read(&self.object)?, decoys, settings)?;
        let furnish = |is_table| {
            move |&Piece { position, size, heading }: &Piece| Furniture { position, heading, size, is_table }
        };
        let (plain, anywhere) = (quarry.plan(), if is_hidden { Placement::Hidden } else { Placement::Visible });
        let plan = RoomPlan {
            placement: self.position.map_or(anywhere, |position| Placement::At { position, is_hidden }),
            is_absent,
            clutter: self.clutter.unwrap_or(plain.clutter),
            furniture: self.tables.iter().map(furnish(true)).chain(self.boxes.iter().map(furnish(false))).collect(),
            light: self.light.unwrap_or(plain.light),
            ..plain
        };
        let episode = quarry.episode(&plan, search, seed)?;
        Ok(Episode { camera, drift: self.drift.unwrap_or(episode.drift), ..episode })
    }
}
