//! A frame's results as text: rows in BOP's format, and a line of JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nalgebra::{Matrix4, Matrix6};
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
    pose: [[f64; 4]; 4],
    covariance: [[f32; 6]; 6],
}

impl Done {
    /// An estimate's pose and covariance in the frame of the results. A map's coordinates need doubles.
    fn placed(&self, estimate: &Estimate) -> (Matrix4<f64>, Matrix6<f32>) {
        let pose = estimate.camera_from_object.to_matrix().cast::<f64>();
        let rounded = |pose: Matrix4<f64>| pose.map(|value| (value * 1e8).round() / 1e8);
        let Some(frame_from_camera) = self.frame_from_camera else { return (rounded(pose), estimate.covariance) };
        let (turn, mut both) = (frame_from_camera.rotation.to_rotation_matrix().cast::<f32>(), Matrix6::zeros());
        [0, 3].into_iter().for_each(|at| both.fixed_view_mut::<3, 3>(at, at).copy_from(turn.matrix()));
        (rounded(frame_from_camera.to_matrix() * pose), both * estimate.covariance * both.transpose())
    }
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
        let words = |values: &[f64]| values.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        for (object, estimate) in self.results(done) {
            let (pose, probability) = (done.placed(estimate).0, estimate.probability);
            let rotation = words(pose.fixed_view::<3, 3>(0, 0).transpose().as_slice());
            let millimetres = pose.column(3).xyz().map(|metres| (metres * 1e7).round() / 1e4);
            let (shift, id) = (words(millimetres.as_slice()), self.plan.ids[object]);
            writeln!(out, "{},{},{id},{probability},{rotation},{shift},{:.6}", done.scene, done.frame, done.seconds)?;
        }
        Ok(())
    }

    pub(super) fn write_line(&self, out: &mut dyn Write, done: &Done) -> io::Result<()> {
        let instance = |estimate @ &Estimate { id, state, probability, .. }: &Estimate| {
            let (pose, covariance) = done.placed(estimate);
            InstanceLine { id, state, probability, pose: pose.transpose().into(), covariance: covariance.into() }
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
