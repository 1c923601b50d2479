//! Runs from files to a folder of results, which appears whole or not at all.

mod classify;
mod darkroom;
#[cfg(feature = "demo")]
mod demo;
mod discover;
mod export;
mod learn;
mod loaded;
mod naming;
mod page;
mod recognise;
mod run;
#[cfg(feature = "demo")]
mod search;
mod views;

use std::io::Write;
use std::path::{Path, PathBuf};

use scanlore_geometry::Skipped;
use scanlore_inference::Catalogue;
use scanlore_io::{Axes, Format, OutputDir, Topics};
use serde::Serialize;

pub use classify::{classify, read_classifier};
#[cfg(feature = "demo")]
pub use demo::{demo, demo_table};
pub use discover::discover;
pub use export::{ExportJob, Exported, Product, export};
pub use learn::{Learnt, learn, learn_box, learn_views, read_model};
pub use recognise::{Mode, ObjectOutcome, Recognised, RecognitionJob, recognise};
#[cfg(feature = "demo")]
pub use search::{Ending, SearchJob, Searched, search};
pub use views::{UsedView, Views};

use crate::Error;

/// What to read, and where to write.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    /// Cloud files, folders of them, or ROS recordings.
    pub inputs: Vec<PathBuf>,
    /// The folder for the results.
    pub out: PathBuf,
    /// The units, up axis and sensor of every input.
    pub axes: Axes,
    /// Whether `axes.up` is known to be right. If not, a cloud that seems to lie on its side is refused.
    pub is_up_certain: bool,
    /// The format of the labelled clouds, if not that of each input.
    pub format: Option<Format>,
    /// For [`classify`] to [`Format::Label`], the id to write for each class name. Other classes then get 0.
    pub ids: Vec<(String, u32)>,
    /// What to take from recordings.
    pub topics: Topics,
}

/// What a run wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// The labelled clouds, in the order of the inputs.
    pub clouds: Vec<CloudOutcome>,
    /// What the inputs hold that was not used.
    #[serde(flatten)]
    pub unused: Unused,
    /// The classes in order of rank, counted on those clouds.
    pub classes: Vec<ClassOutcome>,
    /// The catalogue, if the run made one.
    pub catalogue: Option<PathBuf>,
    /// The report, if the run made one.
    pub report: Option<PathBuf>,
}

/// What a run's inputs hold besides the clouds that it labelled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Unused {
    /// The text files in folders that hold something other than points.
    pub passed_over: Vec<String>,
    /// The number of a recording's clouds that tf has no pose for.
    pub unplaced: usize,
}

/// One labelled cloud.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CloudOutcome {
    /// The file that was read.
    pub input: String,
    /// The file that was written.
    pub output: String,
    /// The number of points in both.
    pub points: usize,
    /// The number of points that have a class.
    pub labelled: usize,
    /// The points that could not be used. They are kept, without a class.
    pub skipped: Skipped,
}

/// One class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassOutcome {
    /// Its place in the ranking, which is its id.
    pub rank: u32,
    /// What a person called it, or nothing.
    pub name: String,
    /// The number of objects that have a part in it.
    pub instances: usize,
    /// The number of its points.
    pub points: usize,
    /// How strongly the evidence supports it, from 0 to 1.
    pub plausibility: f32,
    /// The typical length, width and height of a member when it was discovered, in metres.
    pub size: [f32; 3],
}

impl From<&scanlore_inference::Entry> for ClassOutcome {
    fn from(entry: &scanlore_inference::Entry) -> Self {
        let scanlore_inference::Entry { rank, instances, points, plausibility, size, .. } = *entry;
        Self { rank, name: entry.name.trim().into(), instances, points, plausibility, size }
    }
}

/// Reads a catalogue.
pub fn read_catalogue(path: &Path) -> Result<Catalogue, Error> {
    Catalogue::from_json(&read_text(path)?).map_err(in_file(path))
}

/// Writes one file, such as a catalogue or a model, whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let name = path.file_name().ok_or_else(|| in_file(path)(Error::Setting("it does not name a file")))?;
    let output = OutputDir::stage(&path.with_file_name(""), &[])?;
    output.write(name.as_ref(), |out| out.write_all(bytes))?;
    Ok(output.commit()?)
}

fn in_file<E: Into<Error>>(path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| Error::File { path: path.into(), cause: Box::new(cause.into()) }
}

fn read_text(path: &Path) -> Result<String, Error> {
    std::fs::read_to_string(path).map_err(io_in(path))
}

fn io_in(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| scanlore_io::Error::Io { path: path.into(), cause }.into()
}
