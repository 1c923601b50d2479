//! Which objects a run has, and which of them it wants in each frame.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use scanlore_io::Unit;
use scanlore_io::rgbd::{BopTarget, Recording, object_id, read_targets};
use scanlore_object::Model;
use scanlore_perception::Wanted;

use super::RecognitionJob;
use crate::files::{in_file, read_model};
use crate::{Error, Stage, Watch};

pub(super) struct Plan {
    /// The id of each model in the results.
    pub(super) ids: Vec<u32>,
    /// The wanted objects of each scene and frame, if a file lists them.
    targets: Option<BTreeMap<(u32, u32), Vec<Wanted>>>,
}

impl Plan {
    /// Also reads or learns the models.
    pub(super) fn new(
        job: &RecognitionJob,
        recording: &Recording,
        watch: &mut Watch,
    ) -> Result<(Self, Vec<Model>), Error> {
        let rows = job.targets.as_deref().map(read_targets).transpose()?;
        let in_targets = |cause: String| in_file(job.targets.as_deref().unwrap_or(&job.input))(Error::Objects(cause));
        let frames = recording.sequences.iter().flat_map(|scene| scene.frames.iter().map(|frame| (scene.id, frame.id)));
        let frames: BTreeSet<(u32, u32)> = frames.collect();
        if rows.as_ref().is_some_and(|rows| !rows.iter().any(|row| frames.contains(&(row.scene_id, row.im_id)))) {
            return Err(in_targets("none of its scenes and frames is in the input".into()));
        }
        let rows =
            rows.map(|rows| Vec::from_iter(rows.into_iter().filter(|row| frames.contains(&(row.scene_id, row.im_id)))));
        let is_listed =
            |id: u32| rows.as_ref().is_none_or(|rows| rows.iter().any(|row| row.obj_id.is_none_or(|own| own == id)));
        let listed = recording.meshes.iter().filter(|(id, _)| is_listed(*id)).map(|(_, path)| path);
        let files: Vec<&PathBuf> = if job.models.is_empty() { listed.collect() } else { job.models.iter().collect() };
        if files.is_empty() && recording.meshes.is_empty() {
            let cause = "there is no object to look for; give --model, or --models for a BOP folder's meshes";
            return Err(in_file(&job.input)(Error::Objects(cause.into())));
        }
        let unit = job.units.unwrap_or(if recording.is_bop { Unit::Millimetre } else { Unit::Metre });
        let models = watch.each(Stage::Learn, &files, |file| read_model(file, unit))?;

        let named = files.iter().zip(&models).map(|(file, model)| {
            file.file_stem().and_then(|stem| object_id(stem.to_str()?)).or(object_id(model.name()))
        });
        let ids = number(named.collect())?;
        let missing = rows.iter().flatten().filter_map(|row| row.obj_id).filter(|id| !ids.contains(id));
        // With --model, the user has narrowed the list down, so one of its objects is enough.
        if let Some(id) = missing.min().filter(|_| job.models.is_empty() || !ids.iter().any(|&id| is_listed(id))) {
            return Err(in_targets(format!(
                "it lists object {id}, which has no model; that of obj_{id:06}.ply would have this id"
            )));
        }
        let targets = rows.map(|rows| by_frame(&rows, &ids));
        Ok((Self { ids, targets }, models))
    }

    pub(super) fn has_targets(&self) -> bool {
        self.targets.is_some()
    }

    /// Nothing if the frame is not listed.
    pub(super) fn wanted(&self, scene: u32, frame: u32) -> Option<Vec<Wanted>> {
        let everything = || (0..self.ids.len()).map(|object| Wanted { object, instances: None }).collect();
        self.targets.as_ref().map_or_else(|| Some(everything()), |targets| targets.get(&(scene, frame)).cloned())
    }

    /// What to follow through a frame that is not listed: the objects of the next one that is.
    pub(super) fn upcoming(&self, scene: u32, frame: u32) -> Option<Vec<Wanted>> {
        Some(self.targets.as_ref()?.range((scene, frame)..=(scene, u32::MAX)).next()?.1.clone())
    }
}

/// Models without an id of their own take the lowest free ones, in order.
fn number(named: Vec<Option<u32>>) -> Result<Vec<u32>, Error> {
    let mut taken = BTreeSet::new();
    if let Some(id) = named.iter().flatten().find(|id| !taken.insert(**id)) {
        return Err(Error::Objects(format!("two models have the id {id}")));
    }
    let mut free = (1..).filter(|id| !taken.contains(id));
    Ok(named.into_iter().filter_map(|id| id.or_else(|| free.next())).collect())
}

fn by_frame(rows: &[BopTarget], ids: &[u32]) -> BTreeMap<(u32, u32), Vec<Wanted>> {
    let mut frames: BTreeMap<(u32, u32), Vec<Wanted>> = BTreeMap::new();
    for row in rows {
        for object in (0..ids.len()).filter(|&object| row.obj_id.is_none_or(|id| id == ids[object])) {
            let wanted = frames.entry((row.scene_id, row.im_id)).or_default();
            if wanted.iter().all(|earlier| earlier.object != object) {
                wanted.push(Wanted { object, instances: row.inst_count });
            }
        }
    }
    frames
}
