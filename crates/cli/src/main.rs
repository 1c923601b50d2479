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
use scanlore::files::{self, Job, Learnt, Mode, Outcome, Recognised, SearchJob, Searched};
use scanlore::io::Topics;
use scanlore::{Discovery, Error, Stage, Watch};
use serde::Serialize;

use args::{Cli, Command, Learn};
use progress::{INTERRUPTED_CODE, Progress};

fn main() -> ExitCode {
    // The LAZ decoder panics on some damaged files, and the reader turns that into an error of its own.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("laz-")) {
            report(panic);
        }
    }));
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {}", format!("{error:#}").trim_end());
    if matches!(error.downcast_ref(), Some(Error::Cancelled)) { INTERRUPTED_CODE.into() } else { ExitCode::FAILURE }
}

fn run(Cli { command, threads, json, quiet }: Cli) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into()).build_global()?;
    #[cfg(feature = "vision")]
    scanlore::vision::set_opencv_threads(rayon::current_num_threads()).map_err(anyhow::Error::from_boxed)?;
    let console = Console { json, quiet };
    let recognise =
        |job, mode, settings| console.run(|watch| files::recognise(&job, mode, &settings, watch), show::recognised);
    match command {
        Command::Info { file, topic } => {
            let file = scanlore::io::read_topic(&file, &Topics { cloud: topic, ..Topics::default() })?;
            console.print(&file.summary(), show::summary)
        }
        Command::Discover { files, poses, method } => {
            let stages = Discovery::new(config::settings(&method)?);
            console.run(|watch| files::discover(&files.into(), poses.as_deref(), &stages, watch), show::outcome)
        }
        Command::Classify { catalogue, files, ids } => {
            let mut classifier = files::read_classifier(&catalogue)?;
            let job = Job { ids: ids.concat(), ..files.into() };
            console.run(|watch| files::classify(&job, &mut classifier, watch), show::outcome)
        }
        Command::Export(export) => console.run(|watch| files::export(&export.into(), watch), show::exported),
        Command::Learn(args) => console.run(|watch| learn(args, watch), show::learnt),
        Command::Search { search, cues } => {
            let settings = config::recognition(&cues, None)?;
            console.run(|watch| files::search(&search.into_job(&settings), &settings, watch), show::searched)
        }
        Command::Locate { frames, cues } => {
            recognise(frames.into_job(false), Mode::Locate, config::recognition(&cues, None)?)
        }
        Command::Track { frames, cues, budget, no_odometry } => {
            recognise(frames.into_job(no_odometry), Mode::Track, config::recognition(&cues, budget)?)
        }
        Command::Demo { out, method } => {
            let (stages, seed) = (Discovery::new(config::settings(&method)?), method.seed.unwrap_or(0).into());
            let room = SearchJob { scenario: "occluded".into(), seed, out: out.join("search"), ..SearchJob::default() };
            let all = |watch: &mut Watch| {
                Ok(Demo {
                    street: files::demo(&out, seed, &stages, watch)?,
                    table: files::demo_table(&out, seed, watch)?,
                    search: files::search(&room, &Default::default(), watch)?,
                })
            };
            console.run(all, |out, Demo { street, table, search }| {
                show::outcome(out, street).and_then(|()| writeln!(out))?;
                show::recognised(out, table).and_then(|()| writeln!(out))?;
                show::searched(out, search)
            })
        }
    }
}

fn learn(args: Learn, watch: &mut Watch) -> Result<Learnt, Error> {
    let out = args.out.clone();
    match args.sides {
        Some(sides) => {
            files::learn_box(sides.map(|side| (side * args.units.metres()) as f32), &args.input, &out, watch)
        }
        None if args.has_views() => files::learn_views(&args.into_views(), &out, watch),
        None => files::learn(&args.input, args.units, &out, watch),
    }
}

#[derive(Serialize)]
struct Demo {
    #[serde(flatten)]
    street: Outcome,
    table: Recognised,
    search: Searched,
}

#[derive(Serialize)]
struct Timed<T> {
    #[serde(flatten)]
    outcome: T,
    seconds: BTreeMap<Stage, f64>,
}

struct Console {
    json: bool,
    quiet: bool,
}

impl Console {
    /// Does a job behind a progress bar, and prints its outcome.
    fn run<T: Serialize + Send>(
        &self,
        job: impl FnOnce(&mut Watch) -> Result<T, Error> + Send,
        as_text: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
    ) -> Result<()> {
        let progress = Progress::start(self.quiet)?;
        let listener = |stage, share| progress.show(stage, share);
        let mut watch = Watch::new(&listener);
        // On a thread of the pool, the many short parallel steps need not wake this one.
        let outcome = rayon::scope(|_| job(&mut watch))?;
        let seconds = watch.times().iter().map(|(&stage, time)| (stage, time.as_secs_f64())).collect();
        drop(progress);
        self.print(&Timed { outcome, seconds }, |out, timed| as_text(out, &timed.outcome))
    }

    fn print<T: Serialize>(
        &self,
        result: &T,
        as_text: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
    ) -> Result<()> {
        let out = &mut io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(result)?)?;
        } else if !self.quiet {
            as_text(out, result)?;
        }
        Ok(())
    }
}
