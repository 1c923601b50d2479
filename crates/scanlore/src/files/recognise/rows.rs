//! A frame's results as text: rows in BOP's format, and a line of JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use scanlore_perception::{Conditions, CueReport, Estimate, ObjectReport, State};
use serde::Serialize;

use super::{Done, Run};

pub(super) const CSV_HEADER: &str = "scene_id,im_id,obj_id,score,R,t,time";

#[derive(Serialize)]
struct FrameLine<'a> {
    scene: u32,
    frame: u32,
    time: f64,
    seconds: f64,
    objects: Vec<ObjectLine<'a>>,
}

#[derive(Serialize)]
struct ObjectLine<'a> {
    id: u32,
    name: &'a str,
    state: State,
    conditions: Conditions,
    cues: BTreeMap<&'a str, CueReport>,
    instances: Vec<InstanceLine>,
}

#[derive(Serialize)]
struct InstanceLine {
    id: u32,
    state: State,
    probability: f32,
    pose: [[f32; 4]; 4],
    covariance: [[f32; 6]; 6],
}

impl Run<'_> {
    /// A listed object is known to be there, so its best guess is a result even when it is only tentative.
    pub(super) fn results<'d>(&self, done: &'d Done) -> impl Iterator<Item = (usize, &'d Estimate)> {
        let least = if self.plan.has_targets() { State::Tentative } else { State::Found };
        let all = done
            .report
            .objects
            .iter()
            .flat_map(|report| report.instances.iter().map(|estimate| (report.object, estimate)));
        all.filter(move |(_, estimate)| estimate.state <= least)
    }

    pub(super) fn write_rows(&self, out: &mut dyn Write, done: &Done) -> io::Result<()> {
        let words = |values: &[f32]| values.iter().map(f32::to_string).collect::<Vec<_>>().join(" ");
        for (object, Estimate { probability, camera_from_object: pose, .. }) in self.results(done) {
            let rotation = words(pose.rotation.to_rotation_matrix().transpose().matrix().as_slice());
            let (shift, id) = (words((pose.translation.vector * 1000.0).as_slice()), self.plan.ids[object]);
            writeln!(out, "{},{},{id},{probability},{rotation},{shift},{:.6}", done.scene, done.frame, done.seconds)?;
        }
        Ok(())
    }

    pub(super) fn write_line(&self, out: &mut dyn Write, done: &Done) -> io::Result<()> {
        let instance = |&Estimate { id, state, probability, camera_from_object, covariance }: &Estimate| {
            let pose = camera_from_object.to_matrix().transpose().into();
            InstanceLine { id, state, probability, pose, covariance: covariance.into() }
        };
        let names = self.tracker.engine().evidence.iter().map(|evidence| evidence.cue.name());
        let object = |report: &ObjectReport| ObjectLine {
            id: self.plan.ids[report.object],
            name: self.models[report.object].name(),
            state: report.state(),
            conditions: report.conditions,
            cues: names.clone().zip(report.cues.iter().copied()).collect(),
            instances: report.instances.iter().map(instance).collect(),
        };
        let Done { scene, frame, seconds, .. } = *done;
        let objects = done.report.objects.iter().map(object).collect();
        serde_json::to_writer(&mut *out, &FrameLine { scene, frame, time: done.capture.time, seconds, objects })?;
        writeln!(out)
    }
}
