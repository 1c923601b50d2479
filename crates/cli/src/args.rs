//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use scanlore::files::Job;
use scanlore::io::{Axes, Unit, Up};

/// Finds the object classes that repeat in outdoor point clouds, without labels or training.
#[derive(Debug, Parser)]
#[command(name = "scanlore", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Print no progress and no table
    #[arg(long, short, global = true)]
    pub(crate) quiet: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Find the classes that the inputs share; write labelled clouds, a catalogue and a report
    Discover {
        #[command(flatten)]
        files: Files,
        /// Join the scans into one map by these poses: a 3×4 matrix a line, or TUM's format
        #[arg(long, value_name = "FILE")]
        poses: Option<PathBuf>,
        #[command(flatten)]
        method: Method,
    },
    /// Label new clouds with the classes of a catalogue
    Classify {
        /// The catalogue.json of a discovery run
        #[arg(long, value_name = "FILE")]
        catalogue: PathBuf,
        #[command(flatten)]
        files: Files,
    },
    /// Show a file's point count, bounds, fields and units
    Info {
        /// A .bin, .pcd, .ply, .las or .laz file
        file: PathBuf,
    },
    /// Discover the classes of a generated street
    Demo {
        /// The folder for the results
        #[arg(long, value_name = "DIR", default_value = "scanlore-demo")]
        out: PathBuf,
        #[command(flatten)]
        method: Method,
    },
}

#[derive(Debug, Args)]
pub(crate) struct Files {
    /// Clouds (.bin, .pcd, .ply, .las, .laz), or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The format of the labelled clouds
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The inputs' unit: m, cm, mm, ft or us-ft [default: what the file states, or m]
    #[arg(long)]
    units: Option<Unit>,
    /// The axis that points up: z, y, x, -y or -z
    #[arg(long, value_name = "AXIS", default_value = "z", allow_hyphen_values = true)]
    up: Up,
    /// Where the sensor stood, in the inputs' own coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    sensor: Option<[f64; 3]>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Ply,
}

impl From<Files> for Job {
    fn from(Files { inputs, out, format: None | Some(Format::Ply), units, up, sensor }: Files) -> Self {
        Self { inputs, out, axes: Axes { units, up, sensor } }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Method {
    /// The method: ours, or that of Moosmann and Sauerland
    #[arg(long, ignore_case = true, value_parser = ["default", "paper"])]
    pub(crate) preset: Option<String>,
    /// The paper's strategy: largest first, or most plausible first. Implies --preset paper
    #[arg(long, ignore_case = true, value_parser = ["a", "b"])]
    pub(crate) strategy: Option<String>,
    /// Ignore intensity, so that the catalogue also serves clouds that have none
    #[arg(long)]
    pub(crate) no_intensity: bool,
    /// Decides what is random: the clustering's starts, and the demo's street
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u32>,
    /// Settings in TOML. Options on the command line overrule them
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}

fn position(text: &str) -> Result<[f64; 3], &'static str> {
    let finite = |value: &str| value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    let values: Option<Vec<f64>> = text.split(',').map(finite).collect();
    values.and_then(|values| values.try_into().ok()).ok_or("expected three numbers, such as 0,0,1.8")
}
