//! The command line.

mod clouds;
mod frames;
mod values;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

pub(crate) use clouds::Method;
use clouds::{Export, Files};
pub(crate) use frames::{Cues, Learn};
use frames::{Frames, Simulation};
use values::{Ids, ids};

const ROS: &str = "ROS recordings";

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
        /// With --format label: the id to write for each class, such as car=10,tree=70 [default: its rank]
        #[arg(long, value_name = "NAME=ID,...", value_parser = ids)]
        ids: Vec<Ids>,
    },
    /// Turn a run into an inventory of objects, pre-labels or training examples
    Export(Export),
    /// Prepare an object's model from its mesh, from frames of it or from photographs, and draw a preview
    Learn(Learn),
    /// Find known objects and their poses in each RGB-D frame or stereo pair on its own
    Locate {
        #[command(flatten)]
        frames: Frames,
        #[command(flatten)]
        cues: Cues,
    },
    /// Follow known objects through RGB-D or stereo sequences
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
    /// Let a simulated robot look for an object, and write a report
    Search {
        #[command(flatten)]
        search: Simulation,
        #[command(flatten)]
        cues: Cues,
    },
    /// Show a file's point count, bounds, fields and units
    Info {
        /// A cloud, or a ROS recording
        file: PathBuf,
        /// The PointCloud2 topic whose first cloud is shown [default: the first]
        #[arg(long, value_name = "NAME")]
        topic: Option<String>,
    },
    /// Discover the classes of a generated street, track the objects on a table, and search a room
    Demo {
        /// The folder for the results
        #[arg(long, value_name = "DIR", default_value = "scanlore-demo")]
        out: PathBuf,
        #[command(flatten)]
        method: Method,
    },
}
