//! Keeping an even choice of a run's frames for its report, so that neither memory nor the page grows with them.

use std::io;

use scanlore_camera::{Image, Rgb};
use scanlore_io::rgbd::write_jpeg;
use scanlore_perception::{ObjectReport, State};
use scanlore_report::{Moment, RecognitionReport, Sighting, Standing, WatchedObject};

use super::{Done, Mode, Recognised, RecognitionJob};
use crate::Error;

/// The most frames that are plotted, the most sightings over all objects, and the most pictures.
const MAX_MOMENTS: usize = 1000;
const MAX_SIGHTINGS: usize = 12_000;
const MAX_PICTURES: usize = 200;
/// A wider picture is shrunk.
const MAX_WIDTH: usize = 800;

pub(super) struct Diary {
    /// Every this many frames one is kept, and one gets a picture.
    steps: [usize; 2],
    moments: Vec<Moment>,
}

impl Diary {
    pub(super) fn new(frames: usize, objects: usize) -> Self {
        let step = frames.div_ceil((MAX_SIGHTINGS / objects.max(1)).clamp(1, MAX_MOMENTS)).max(1);
        Self { steps: [step, step * frames.div_ceil(step * MAX_PICTURES).max(1)], moments: Vec::new() }
    }

    pub(super) fn wants_picture(&self, place: usize) -> bool {
        place.is_multiple_of(self.steps[1])
    }

    pub(super) fn add(&mut self, place: usize, done: &Done, jpeg: Option<Vec<u8>>) {
        let sighting = |report: &ObjectReport| Sighting {
            object: report.object,
            standing: match report.state() {
                State::Found => Standing::Found,
                State::Tentative => Standing::Tentative,
                State::Lost => Standing::Lost,
                State::Searching => Standing::Searching,
            },
            probability: report.instances.iter().map(|estimate| estimate.probability).fold(0.0, f32::max),
            conditions: [
                report.conditions.texture,
                report.conditions.illumination,
                report.conditions.distance.unwrap_or(f32::NAN),
            ],
            cues: report.cues.iter().map(|cue| (cue.probability, cue.ran)).collect(),
        };
        if place.is_multiple_of(self.steps[0]) {
            let sightings = done.report.objects.iter().map(sighting).collect();
            self.moments.push(Moment { scene: done.scene, frame: done.frame, sightings, jpeg });
        }
    }

    pub(super) fn into_html(self, job: &RecognitionJob, mode: Mode, outcome: &Recognised) -> Result<String, Error> {
        let objects = outcome.objects.iter().map(|object| WatchedObject {
            name: &object.name,
            wanted: object.wanted,
            found: object.found,
        });
        let report = RecognitionReport {
            input: &job.input.file_name().unwrap_or(job.input.as_os_str()).to_string_lossy(),
            method: if mode == Mode::Locate { "each frame on its own" } else { "tracked over time" },
            frames: outcome.frames,
            cues: &outcome.cues,
            objects: objects.collect(),
            moments: self.moments,
        };
        Ok(report.to_html()?)
    }
}

pub(super) fn jpeg(picture: &Image<Rgb>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_jpeg(&mut bytes, picture).map(|()| bytes)
}

/// `whole`, which is the picture as a JPEG, or a smaller one.
pub(super) fn shrunk(picture: &Image<Rgb>, whole: Vec<u8>) -> io::Result<Vec<u8>> {
    let step = picture.size()[0].div_ceil(MAX_WIDTH);
    let pixel = |[x, y]: [usize; 2]| picture.blend([x, y].map(|at| (at as f32 + 0.5) * step as f32 - 0.5).into());
    if step <= 1 { Ok(whole) } else { jpeg(&Image::from_fn(picture.size().map(|side| side.div_ceil(step)), pixel)) }
}
