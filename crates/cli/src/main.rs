//! The `scanlore` command: arguments in, results out.

mod args;
mod config;
mod progress;
mod show;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use scanlore::files::{self, Outcome};
use scanlore::{Discovery, Error, Stage, Watch};
use serde::Serialize;

use args::{Cli, Command};
use progress::{INTERRUPTED_CODE, Progress};

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {}", format!("{error:#}").trim_end());
    if matches!(error.downcast_ref(), Some(Error::Cancelled)) { INTERRUPTED_CODE.into() } else { ExitCode::FAILURE }
}

fn run(Cli { command, threads, json, quiet }: Cli) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into()).build_global()?;
    let timed = match command {
        Command::Info { file } => return print(&scanlore::io::read(&file)?.summary(), json, quiet, show::summary),
        Command::Discover { files, poses, method } => {
            let stages = Discovery::new(config::settings(&method)?);
            watched(quiet, |watch| files::discover(&files.into(), poses.as_deref(), &stages, watch))?
        }
        Command::Classify { catalogue, files } => {
            let mut classifier = files::read_classifier(&catalogue)?;
            watched(quiet, |watch| files::classify(&files.into(), &mut classifier, watch))?
        }
        Command::Demo { out, method } => {
            let stages = Discovery::new(config::settings(&method)?);
            watched(quiet, |watch| files::demo(&out, method.seed.unwrap_or(0).into(), &stages, watch))?
        }
    };
    print(&timed, json, quiet, |out, timed| show::outcome(out, &timed.outcome))
}

#[derive(Serialize)]
struct Timed {
    #[serde(flatten)]
    outcome: Outcome,
    seconds: BTreeMap<Stage, f64>,
}

fn watched(quiet: bool, job: impl FnOnce(&mut Watch) -> Result<Outcome, Error> + Send) -> Result<Timed> {
    let progress = Progress::start(quiet)?;
    let listener = |stage, share| progress.show(stage, share);
    let mut watch = Watch::new(&listener);
    // On a thread of the pool, the many short parallel steps need not wake this one.
    let outcome = rayon::scope(|_| job(&mut watch))?;
    Ok(Timed { outcome, seconds: watch.times().iter().map(|(&stage, time)| (stage, time.as_secs_f64())).collect() })
}

fn print<T: Serialize>(
    result: &T,
    json: bool,
    quiet: bool,
    as_text: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
) -> Result<()> {
    let out = &mut io::stdout().lock();
    if json {
        writeln!(out, "{}", serde_json::to_string(result)?)?;
    } else if !quiet {
        as_text(out, result)?;
    }
    Ok(())
}
