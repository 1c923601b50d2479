//! Recognition on a folder of frames, a few at a time, so that memory does not grow with their number.

mod page;
mod plan;
mod rows;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use nalgebra::Isometry3;
use rayon::prelude::*;
use scanlore_camera::Capture;
use scanlore_io::rgbd::{FrameFiles, Layout, Recording, Sequence};
use scanlore_io::{OutputDir, Unit};
use scanlore_object::Model;
use scanlore_perception::{Estimate, FrameReport, State, Tracker, Wanted};
use scanlore_report::{Outline, class_colour, object_rank, overlay};
use serde::Serialize;

use super::darkroom::{Darkroom, Raw};
use super::{in_file, io_in};
use crate::recognition::Settings;
use crate::{Error, Stage, Watch};
use page::Diary;
use plan::Plan;

const POSES: &str = "poses.csv";
const FRAMES: &str = "frames.jsonl";
const REPORT: &str = "report.html";
const OVERLAYS: &str = "overlays";
/// The frames that are decoded together.
const BATCH: usize = 8;

/// What to read, and where to write.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecognitionJob {
    /// A BOP folder, a plain folder of RGB-D frames or stereo pairs, or a ROS recording.
    pub input: PathBuf,
    /// The folder for the results.
    pub out: PathBuf,
    /// Models or meshes. Without any, a BOP folder's own meshes are used.
    pub models: Vec<PathBuf>,
    /// The unit of meshes, if not the millimetre for a BOP folder and the metre otherwise.
    pub units: Option<Unit>,
    /// A BOP targets file, which lists the objects of each frame.
    pub targets: Option<PathBuf>,
    /// What the input does not say of itself.
    pub layout: Layout,
    /// Whether to ignore the camera's poses.
    pub no_odometry: bool,
    /// Whether to leave out the pictures.
    pub no_overlays: bool,
}

/// Whether frames are taken on their own or together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Each frame on its own.
    Locate,
    /// Fused over each sequence.
    Track,
}

/// What a run found and wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recognised {
    /// The number of frames that have results.
    pub frames: usize,
    /// The number that were passed over because one of their images, or a pose that was asked for, is missing.
    pub dropped: usize,
    /// The cues that were there to choose from.
    pub cues: Vec<String>,
    /// The objects.
    pub objects: Vec<ObjectOutcome>,
    /// The poses, in BOP's format.
    pub poses: PathBuf,
    /// A line of JSON for each frame.
    pub log: PathBuf,
    /// The folder of pictures, if there is one.
    pub overlays: Option<PathBuf>,
    /// The report.
    pub report: PathBuf,
}

/// One object, over all frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ObjectOutcome {
    /// Its id in the results.
    pub id: u32,
    /// Its model's name.
    pub name: String,
    /// The frames in which it was looked for.
    pub wanted: usize,
    /// Those in which it was found.
    pub found: usize,
    /// Those in which it was only tentative. In the rest it was absent or hidden.
    pub tentative: usize,
}

struct Run<'a> {
    job: &'a RecognitionJob,
    mode: Mode,
    plan: Plan,
    models: Arc<[Model]>,
    tracker: Tracker,
    output: &'a OutputDir,
    darkroom: Darkroom,
    diary: Diary,
    outcome: Recognised,
}

/// A frame with its results.
struct Done {
    scene: u32,
    frame: u32,
    capture: Capture,
    report: FrameReport,
    /// The camera's pose in the frame that results are given in, unless that is its own.
    frame_from_camera: Option<Isometry3<f64>>,
    /// From the decoded images to the poses.
    seconds: f64,
}

/// Writes `poses.csv`, `frames.jsonl`, `overlays/` and `report.html`.
pub fn recognise(
    job: &RecognitionJob,
    mode: Mode,
    settings: &Settings,
    watch: &mut Watch,
) -> Result<Recognised, Error> {
    let recording = Recording::open(&job.input, &job.layout)?;
    let output = OutputDir::stage(&job.out, &Vec::from_iter(job.models.iter().chain(&job.targets).cloned()))?;
    [POSES, FRAMES, REPORT].iter().try_for_each(|name| output.check(name.as_ref()))?;
    let (plan, models) = Plan::new(job, &recording, watch)?;
    let models: Arc<[Model]> = models.into();
    let tracker = watch.run(Stage::Learn, |_| settings.tracker(models.clone()))?;
    let object =
        |(model, &id): (&Model, _)| ObjectOutcome { id, name: model.name().into(), ..ObjectOutcome::default() };
    let outcome = Recognised {
        frames: 0,
        dropped: recording.sequences.iter().map(|sequence| sequence.dropped).sum(),
        cues: tracker.engine().evidence.iter().map(|evidence| evidence.cue.name().into()).collect(),
        objects: models.iter().zip(&plan.ids).map(object).collect(),
        poses: job.out.join(POSES),
        log: job.out.join(FRAMES),
        overlays: (!job.no_overlays).then(|| job.out.join(OVERLAYS)),
        report: job.out.join(REPORT),
    };
    let listed = |sequence: &Sequence| {
        sequence.frames.iter().filter(|files| plan.wanted(sequence.id, files.id).is_some()).count()
    };
    let diary = Diary::new(recording.sequences.iter().map(listed).sum(), models.len());
    let mut run =
        Run { job, mode, plan, models, tracker, output: &output, darkroom: Darkroom::default(), diary, outcome };
    stream(&output, POSES, |poses| {
        writeln!(poses, "{}", rows::CSV_HEADER).map_err(io_in(&job.out))?;
        stream(&output, FRAMES, |log| {
            recording.sequences.iter().try_for_each(|sequence| run.sequence(sequence, poses, log, watch))
        })
    })?;
    let Run { outcome, diary, .. } = run;
    let page = watch.run(Stage::Report, |_| diary.into_html(job, mode, &outcome))?;
    output.write(REPORT.as_ref(), |out| out.write_all(page.as_bytes()))?;
    output.commit()?;
    Ok(outcome)
}

/// Stages a file whose filling may fail for other causes than its writing.
fn stream(output: &OutputDir, name: &str, fill: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
    let mut filled = Ok(());
    let written = output.write(name.as_ref(), |out| {
        filled = fill(out);
        Ok(())
    });
    filled.and(written.map_err(Into::into))
}

impl Run<'_> {
    fn sequence(
        &mut self,
        sequence: &Sequence,
        poses: &mut dyn Write,
        log: &mut dyn Write,
        watch: &mut Watch,
    ) -> Result<(), Error> {
        self.tracker.reset();
        let (scene, plan) = (sequence.id, &self.plan);
        let wanted = |files: &FrameFiles| match plan.wanted(scene, files.id) {
            Some(wanted) => Some((wanted, true)),
            None => plan.upcoming(scene, files.id).filter(|_| self.mode == Mode::Track).map(|wanted| (wanted, false)),
        };
        let frames: Vec<_> = sequence.frames.iter().filter_map(|files| Some((files, wanted(files)?))).collect();
        for (index, batch) in frames.chunks(BATCH).enumerate() {
            let raws = watch.unheard(|watch| watch.each(Stage::Read, batch, |(files, _)| Raw::load(files)))?;
            let mut done = Vec::new();
            for (place, (raw, (files, (wanted, is_listed)))) in (index * BATCH..).zip(raws.into_iter().zip(batch)) {
                let share = place as f32 / frames.len() as f32;
                let work = || self.frame(scene, files, raw, wanted).map_err(in_file(&files.depth));
                done.extend(Some(watch.step(Stage::Recognise, share, work)?).filter(|_| *is_listed));
            }
            for done in &done {
                self.write_rows(poses, done).and_then(|()| self.write_line(log, done)).map_err(io_in(&self.job.out))?;
                self.tally(&done.report);
            }
            let first = self.outcome.frames - done.len();
            let draw = |(place, done)| self.draw(done, self.diary.wants_picture(first + place));
            let pictures = watch.unheard(|watch| watch.each(Stage::Write, done.par_iter().enumerate(), draw))?;
            (first..)
                .zip(&done)
                .zip(pictures)
                .for_each(|((place, done), picture)| self.diary.add(place, done, picture));
        }
        Ok(())
    }

    fn frame(&mut self, scene: u32, files: &FrameFiles, raw: Raw, wanted: &[Wanted]) -> Result<Done, Error> {
        self.darkroom.prepare(files, &raw)?;
        let start = Instant::now();
        let mut capture = self.darkroom.develop(files, raw)?;
        capture.camera_from_world.take_if(|_| self.job.no_odometry);
        let report = match self.mode {
            Mode::Locate => self.tracker.engine().locate(&capture.frame(), wanted)?,
            Mode::Track => self.tracker.track(&capture.frame(), wanted)?,
        };
        Ok(Done {
            scene,
            frame: files.id,
            capture,
            report,
            frame_from_camera: files.frame_from_camera,
            seconds: start.elapsed().as_secs_f64(),
        })
    }

    fn tally(&mut self, report: &FrameReport) {
        self.outcome.frames += 1;
        for report in &report.objects {
            let object = &mut self.outcome.objects[report.object];
            object.wanted += 1;
            object.found += usize::from(report.state() == State::Found);
            object.tentative += usize::from(report.state() == State::Tentative);
        }
    }

    /// Writes a frame's overlay, and gives one for the report if asked to.
    fn draw(&self, done: &Done, is_for_report: bool) -> Result<Option<Vec<u8>>, Error> {
        if self.job.no_overlays {
            return Ok(None);
        }
        let outline = |(object, estimate): (usize, &Estimate)| Outline {
            mesh: self.models[object].outline_mesh(),
            camera_from_object: estimate.camera_from_object,
            colour: class_colour(object_rank(object)),
            is_sure: estimate.state == State::Found,
        };
        let picture = overlay(&done.capture, &self.results(done).map(outline).collect::<Vec<_>>());
        let path = format!("{OVERLAYS}/{:06}/{:06}.jpg", done.scene, done.frame);
        let jpeg = page::jpeg(&picture).map_err(io_in(&self.job.out))?;
        self.output.write(path.as_ref(), |out| out.write_all(&jpeg))?;
        is_for_report.then(|| page::shrunk(&picture, jpeg)).transpose().map_err(io_in(&self.job.out))
    }
}
