//! The options of the commands on point clouds.

use std::path::PathBuf;

use clap::Args;
use scanlore::files::{ExportJob, Job, Product};
use scanlore::io::{Axes, Format, Topics, Unit, Up};

use super::ROS;
use super::values::{Ids, ids, position};

#[derive(Debug, Args)]
pub(crate) struct Files {
    /// Clouds (.bin, .pcd, .ply, .las, .laz, .e57, .xyz, .csv, .txt, .pts), folders of them, or MCAP recordings
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The format of the labelled clouds: ply, pcd, las, laz, csv, xyz, txt, tsv or label [default: the input's, or else ply]
    #[arg(long)]
    format: Option<Format>,
    /// The inputs' unit: m, cm, mm, ft or us-ft [default: what the file states, or m]
    #[arg(long)]
    units: Option<Unit>,
    /// The axis that points up: z, y, x, -y or -z [default: z, unless the cloud seems to lie on its side]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    up: Option<Up>,
    /// Where the sensor stood, in the inputs' own coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    sensor: Option<[f64; 3]>,
    /// A recording's PointCloud2 topic [default: the only one]
    #[arg(long, value_name = "NAME", help_heading = ROS)]
    topic: Option<String>,
    /// The tf frame to place the clouds in. If the sensor moves in it, discover joins them into one map
    #[arg(long, value_name = "NAME", help_heading = ROS, conflicts_with = "up")]
    frame: Option<String>,
}

impl From<Files> for Job {
    fn from(Files { inputs, out, format, units, up, sensor, topic, frame }: Files) -> Self {
        let (axes, is_up_certain) =
            (Axes { units, up: up.unwrap_or_default(), sensor }, up.is_some() || frame.is_some());
        Self {
            inputs,
            out,
            axes,
            is_up_certain,
            format,
            ids: Vec::new(),
            topics: Topics { cloud: topic, frame, ..Topics::default() },
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Export {
    /// The folder that discover or classify wrote
    #[arg(value_name = "DIR")]
    input: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The catalogue with your names [default: that of the run]
    #[arg(long, value_name = "FILE")]
    catalogue: Option<PathBuf>,
    /// Only these classes, by name or rank [default: all that are not hidden]
    #[arg(long, value_name = "NAME,...")]
    classes: Vec<String>,
    /// What to write: inventory, labels, cuboids, las or examples
    #[arg(long, value_name = "WHAT,...", value_delimiter = ',', default_value = "inventory")]
    to: Vec<Product>,
    /// For labels, cuboids and las: the id of each class, such as car=10,tree=70. Other classes are left out
    #[arg(long, value_name = "NAME=ID,...", value_parser = ids)]
    ids: Vec<Ids>,
    /// The format of the examples: ply, pcd, las, laz, csv, xyz, txt or tsv [default: ply]
    #[arg(long)]
    format: Option<Format>,
}

impl From<Export> for ExportJob {
    fn from(Export { input, out, catalogue, classes, to, ids, format }: Export) -> Self {
        Self { input, out, catalogue, classes, products: to, ids: ids.concat(), format }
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
