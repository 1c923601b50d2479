//! A simulated search, written to a folder with its report.

mod page;
mod scenario_file;

use std::io::Write;
use std::path::{Path, PathBuf};

use scanlore_io::OutputDir;
use scanlore_perception::search::{Reason, Verdict};
use serde::Serialize;

use super::in_file;
use crate::episode::{CameraKind, Episode, Policy, Run, Step};
use crate::recognition::Settings;
use crate::scenario::{Quarry, Scenario};
use crate::{Error, Stage, Watch};

const REPORT: &str = "report.html";
const LOG: &str = "search.json";

/// What to simulate, and where to write.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchJob {
    /// The name of a [`Scenario`], or a TOML file.
    pub scenario: PathBuf,
    /// Decides the room, the noise and the drift.
    pub seed: u64,
    /// Chooses the views.
    pub policy: Policy,
    /// The camera, if not the scenario's.
    pub camera: Option<CameraKind>,
    /// The most views, if not the scenario's.
    pub max_views: Option<usize>,
    /// The folder for the results.
    pub out: PathBuf,
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "they are those of a Verdict")]
pub enum Ending {
    Found,
    Absent,
    GaveUp,
}

/// What a search did and wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Searched {
    /// The object's name.
    pub object: String,
    /// The verdict.
    pub outcome: Ending,
    /// Why it gave up, if it did.
    pub reason: Option<Reason>,
    /// Whether the object is in the room. The search does not know this.
    pub present: bool,
    /// The frames that it took.
    pub views: usize,
    /// The metres that it drove.
    pub path_length: f64,
    /// The times that it ran into something.
    pub collisions: usize,
    /// The farthest that a point of the found object is from its true place, in diameters, modulo symmetry.
    pub pose_error: Option<f32>,
    /// The object's diameter in metres.
    pub diameter: f32,
    /// The page.
    pub report: PathBuf,
    /// All of this, with each view.
    pub log: PathBuf,
}

#[derive(Serialize)]
struct Log<'a> {
    #[serde(flatten)]
    searched: &'a Searched,
    cues: Vec<&'a str>,
    steps: &'a [Step],
}

/// Writes `report.html` and `search.json`.
pub fn search(job: &SearchJob, settings: &Settings, watch: &mut Watch) -> Result<Searched, Error> {
    let output = OutputDir::stage(&job.out, std::slice::from_ref(&job.scenario))?;
    [REPORT, LOG].iter().try_for_each(|name| output.check(name.as_ref()))?;
    let mut episode = watch.run(Stage::Learn, |_| episode(&job.scenario, job.seed, settings))?;
    episode.camera = job.camera.unwrap_or(episode.camera);
    episode.settings.max_views = job.max_views.unwrap_or(episode.settings.max_views);
    let mut pictures = Vec::new();
    let run = watch.run(Stage::Search, |progress| {
        episode.run(job.policy, |capture, search| {
            pictures.push(page::picture(&episode, capture, search));
            let share = search.views().len() as f32 / episode.settings.max_views as f32;
            if progress(share).is_break() { Err(Error::Cancelled) } else { Ok(()) }
        })
    })?;
    let searched = Searched::new(&episode, &run, &job.out);
    watch.run(Stage::Report, |_| {
        let cues: Vec<&str> = episode.engine.evidence.iter().map(|evidence| evidence.cue.name()).collect();
        let html = page::page(job, &episode, &run, &searched, &cues, pictures)?;
        output.write(REPORT.as_ref(), |out| out.write_all(html.as_bytes()))?;
        let log = Log { searched: &searched, cues, steps: &run.steps };
        Ok::<_, Error>(output.write(LOG.as_ref(), |out| Ok(serde_json::to_writer(out, &log)?))?)
    })?;
    output.commit()?;
    Ok(searched)
}

fn episode(scenario: &Path, seed: u64, settings: &Settings) -> Result<Episode, Error> {
    match Scenario::ALL.into_iter().find(|(name, _)| scenario.as_os_str().eq_ignore_ascii_case(name)) {
        Some((_, scenario)) => scenario.episode(&Quarry::generated(scenario.quarry(seed), settings)?, seed),
        None if scenario.is_file() => scenario_file::read(scenario, seed, settings),
        None => {
            let names = Scenario::ALL.map(|(name, _)| name).join(", ");
            Err(in_file(scenario)(Error::Objects(format!("it is neither a file nor one of the scenarios {names}"))))
        }
    }
}

impl Searched {
    fn new(episode: &Episode, run: &Run, out: &Path) -> Self {
        let (outcome, reason) = match run.verdict {
            Verdict::Found { .. } => (Ending::Found, None),
            Verdict::Absent { .. } => (Ending::Absent, None),
            Verdict::GaveUp(reason) => (Ending::GaveUp, Some(reason)),
        };
        Self {
            object: episode.model().name().into(),
            outcome,
            reason,
            present: run.truth.is_some(),
            views: run.steps.len(),
            path_length: run.base.driven,
            collisions: run.base.collisions,
            pose_error: run.pose_error(episode.model()),
            diameter: episode.model().target().diameter,
            report: out.join(REPORT),
            log: out.join(LOG),
        }
    }

    /// The verdict in words, held against the truth.
    pub fn verdict(&self) -> String {
        match (self.outcome, self.reason, self.pose_error) {
            (Ending::Found, _, Some(error)) => {
                format!("found, {:.1} mm or {error:.3} diameters from the truth", 1000.0 * error * self.diameter)
            }
            (Ending::Found, ..) => "found, but it is not in the room".into(),
            (_, Some(reason), _) => format!("gave up: {reason}"),
            _ if self.present => "absent, but it is in the room".into(),
            _ => "absent".into(),
        }
    }
}
