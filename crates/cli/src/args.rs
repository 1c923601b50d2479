//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use scanlore::files::{Job, RecognitionJob};
use scanlore::io::rgbd::Layout;
use scanlore::io::{Axes, Unit, Up};

/// Finds the object classes that repeat in point clouds, and known objects in RGB-D frames, without training.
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
    /// Prepare an object's model from its mesh, and draw a preview
    Learn {
        /// A .ply, .obj or .stl file
        mesh: PathBuf,
        /// The model's file
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// The mesh's unit: m, cm, mm, ft or us-ft
        #[arg(long, default_value = "m")]
        units: Unit,
    },
    /// Find known objects and their poses in each RGB-D frame on its own
    Locate {
        #[command(flatten)]
        frames: Frames,
        #[command(flatten)]
        cues: Cues,
    },
    /// Follow known objects through RGB-D sequences
    Track {
        #[command(flatten)]
        frames: Frames,
        #[command(flatten)]
        cues: Cues,
        /// Spread searches over frames, so that each takes about this many milliseconds on two desktop cores
        #[arg(long, value_name = "MS")]
        budget: Option<f32>,
        /// Ignore the camera's poses
        #[arg(long)]
        no_odometry: bool,
    },
    /// Show a file's point count, bounds, fields and units
    Info {
        /// A .bin, .pcd, .ply, .las or .laz file
        file: PathBuf,
    },
    /// Discover the classes of a generated street, and track the objects on a generated table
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
    /// Decides what is random: the clustering's starts, and the demo's scenes
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u32>,
    /// Settings in TOML. Options on the command line overrule them
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct Frames {
    /// A BOP data set or scene, or a folder of colour and depth images with a camera file
    input: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// An object's model or mesh; repeat it for more [default: a BOP folder's meshes]
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// A BOP targets file: look only for the objects that it lists for each frame
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// The unit of meshes: m, cm, mm, ft or us-ft [default: mm for a BOP folder, or else m]
    #[arg(long)]
    units: Option<Unit>,
    /// The BOP folder's scenes [default: test]
    #[arg(long, value_name = "DIR")]
    split: Option<PathBuf>,
    /// The BOP folder's meshes [default: models]
    #[arg(long, value_name = "DIR", conflicts_with = "model")]
    models: Option<PathBuf>,
    /// The calibration of a plain folder, from OpenCV or ROS [default: the YAML file in it]
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// The metres in one count of a depth image [default: what the camera file states, or 0.001]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    depth_scale: Option<f64>,
    /// The frames a second, where the files have numbers and not times
    #[arg(long, value_name = "N", default_value_t = Layout::default().rate, value_parser = positive)]
    fps: f64,
    /// Draw no pictures
    #[arg(long)]
    no_overlays: bool,
}

impl Frames {
    pub(crate) fn into_job(self, no_odometry: bool) -> RecognitionJob {
        let Self { input, out, model, targets, units, split, models, camera, depth_scale, fps, no_overlays } = self;
        let layout = Layout { split, models, camera, depth_scale: depth_scale.map(|scale| scale as f32), rate: fps };
        RecognitionJob { input, out, models: model, units, targets, layout, no_odometry, no_overlays }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Cues {
    /// The cues and their likelihoods: ours, or those of Kim, Lee and Lee
    #[arg(long, ignore_case = true, value_parser = ["default", "paper"])]
    pub(crate) preset: Option<String>,
    /// Choose only among these cues
    #[arg(long, ignore_case = true, value_delimiter = ',', value_parser = ["depth", "sift", "lines", "colour"])]
    pub(crate) cues: Vec<String>,
    /// Run every cue every time, with no selection
    #[arg(long)]
    pub(crate) all_cues: bool,
    /// Decides the particles' noise
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u32>,
    /// Settings in TOML. Options on the command line overrule them
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0).ok_or("expected a number above 0")
}

fn position(text: &str) -> Result<[f64; 3], &'static str> {
    let finite = |value: &str| value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    let values: Option<Vec<f64>> = text.split(',').map(finite).collect();
    values.and_then(|values| values.try_into().ok()).ok_or("expected three numbers, such as 0,0,1.8")
}
