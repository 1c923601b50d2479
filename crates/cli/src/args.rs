//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use scanlore::camera::Window;
use scanlore::episode::{CameraKind, Policy};
use scanlore::files::{ExportJob, Job, Product, RecognitionJob, SearchJob, Views};
use scanlore::io::rgbd::Layout;
use scanlore::io::{Axes, Format, Topics, Unit, Up};
use scanlore::recognition::{Preset, Settings};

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

type Ids = Vec<(String, u32)>;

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

#[derive(Debug, Args)]
pub(crate) struct Frames {
    /// A BOP data set or scene; a folder of colour and depth, or left and right, images with a camera file; or an MCAP recording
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
    #[command(flatten)]
    camera: Camera,
    /// The frames a second, where the files have numbers and not times
    #[arg(long, value_name = "N", default_value_t = Layout::default().rate, value_parser = positive)]
    fps: f64,
    /// Draw no pictures
    #[arg(long)]
    no_overlays: bool,
    /// The tf frame to give poses in [default: the camera's]
    #[arg(long, value_name = "NAME", help_heading = ROS)]
    frame: Option<String>,
}

impl Frames {
    pub(crate) fn into_job(self, no_odometry: bool) -> RecognitionJob {
        let Self { input, out, model, targets, units, split, models, camera, fps, no_overlays, frame } = self;
        let mut layout = Layout { split, models, rate: fps, ..camera.into() };
        layout.topics.frame = frame;
        RecognitionJob { input, out, models: model, units, targets, layout, no_odometry, no_overlays }
    }
}

#[derive(Debug, Args)]
struct Camera {
    /// The calibration, from OpenCV, ROS or Middlebury [default: the one in the folder or recording]
    #[arg(long, value_name = "FILE")]
    camera: Option<PathBuf>,
    /// The metres in one count of a depth image, or in one unit of a stereo baseline [default: what the camera file states, or 0.001]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    depth_scale: Option<f64>,
    /// The topic of colour images, or none for depth alone [default: the one that fits best]
    #[arg(long, alias = "color-topic", value_name = "NAME", help_heading = ROS)]
    colour_topic: Option<String>,
    /// The topic of depth images [default: the one that fits best]
    #[arg(long, value_name = "NAME", help_heading = ROS)]
    depth_topic: Option<String>,
    /// The CameraInfo topic of the colour images [default: the one beside them]
    #[arg(long, value_name = "NAME", help_heading = ROS)]
    info_topic: Option<String>,
    /// The CameraInfo topic of the depth images [default: the one beside them]
    #[arg(long, value_name = "NAME", help_heading = ROS)]
    depth_info_topic: Option<String>,
}

impl From<Camera> for Layout {
    fn from(Camera { camera, depth_scale, colour_topic, depth_topic, info_topic, depth_info_topic }: Camera) -> Self {
        let (colour, depth, info, depth_info) = (colour_topic, depth_topic, info_topic, depth_info_topic);
        let topics = Topics { colour, depth, info, depth_info, ..Topics::default() };
        Self { camera, depth_scale: depth_scale.map(|scale| scale as f32), topics, ..Self::default() }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Learn {
    /// A .ply, .obj or .stl file; RGB-D frames or stereo pairs in a folder or recording; or with --box, a folder of photographs
    #[arg(value_name = "MESH|VIEWS")]
    pub(crate) input: PathBuf,
    /// The model's file
    #[arg(long, value_name = "FILE")]
    pub(crate) out: PathBuf,
    /// The unit of the mesh, or of --box: m, cm, mm, ft or us-ft
    #[arg(long, default_value = "m")]
    pub(crate) units: Unit,
    /// Make a box of these sides, from photographs named front, back, left, right, top and bottom
    #[arg(long = "box", value_name = "W,H,D", value_parser = sides, conflicts_with_all = ["masks", "crop"])]
    pub(crate) sides: Option<[f64; 3]>,
    /// A folder of masks named like the frames, or one mask [default: the views' own, or else the lone object on a table]
    #[arg(long, alias = "mask", value_name = "PATH")]
    masks: Option<PathBuf>,
    /// A box around the object, in pixels; give it once, or once for each frame
    #[arg(long, value_name = "X,Y,W,H", value_parser = rectangle, conflicts_with = "masks")]
    crop: Vec<Window>,
    /// Ignore the camera's poses, and align the views
    #[arg(long)]
    no_odometry: bool,
    #[command(flatten)]
    camera: Camera,
}

impl Learn {
    pub(crate) fn has_views(&self) -> bool {
        let is_recording = self.input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mcap"));
        is_recording || self.input.is_dir() || self.masks.is_some() || !self.crop.is_empty()
    }

    pub(crate) fn into_views(self) -> Views {
        let Self { input, masks, crop, no_odometry, camera, .. } = self;
        Views { input, layout: camera.into(), masks, crops: crop, no_odometry }
    }
}

#[derive(Debug, Args)]
pub(crate) struct Simulation {
    /// ahead, occluded, diagonal, dark, absent or random; or a TOML file with your own meshes
    #[arg(long, value_name = "NAME|FILE", default_value = "random")]
    scenario: PathBuf,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "scanlore-search")]
    out: PathBuf,
    /// What chooses the views: ours, that of Kim, Lee and Lee, or a random walk [default: that of the preset]
    #[arg(long, ignore_case = true, value_parser = ["default", "paper", "random"])]
    policy: Option<String>,
    /// Give the robot a stereo camera
    #[arg(long)]
    stereo: bool,
    /// Give up after this many views [default: 60]
    #[arg(long, value_name = "N")]
    max_views: Option<usize>,
}

impl Simulation {
    pub(crate) fn into_job(self, settings: &Settings) -> SearchJob {
        let Self { scenario, out, policy, stereo, max_views } = self;
        let policy = match (policy.map(|name| name.to_lowercase()).as_deref(), settings.preset) {
            (Some("random"), _) => Policy::Random,
            (Some("paper"), _) | (None, Preset::Paper) => Policy::Paper,
            _ => Policy::Default,
        };
        SearchJob {
            scenario,
            seed: settings.seed,
            policy,
            camera: stereo.then_some(CameraKind::Stereo),
            max_views,
            out,
        }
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
    /// Decides what is random: the particles' noise, or a search's room
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u32>,
    /// Settings in TOML. Options on the command line overrule them
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}

/// A name may hold commas, so a pair ends only at a number.
fn ids(text: &str) -> Result<Ids, &'static str> {
    let (mut ids, mut start, mut end) = (Vec::new(), 0, 0);
    for part in text.split(',') {
        end += part.len();
        if let Some((name, Ok(id))) = text[start..end].rsplit_once('=').map(|(name, id)| (name, id.trim().parse())) {
            ids.push((name.into(), id));
            start = end + 1;
        }
        end += 1;
    }
    if start >= text.trim_end().len() && !ids.is_empty() {
        Ok(ids)
    } else {
        Err("expected names with whole numbers from 0, such as car=10,tree=70")
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0).ok_or("expected a number above 0")
}

fn position(text: &str) -> Result<[f64; 3], &'static str> {
    numbers(text).ok_or("expected three numbers, such as 0,0,1.8")
}

fn sides(text: &str) -> Result<[f64; 3], &'static str> {
    let sides = numbers(text).filter(|sides| sides.iter().all(|side| *side > 0.0));
    sides.ok_or("expected a width, a height and a depth, such as 0.16,0.21,0.06; for a box in the picture, give --crop")
}

fn rectangle(text: &str) -> Result<Window, &'static str> {
    let values = numbers(text).filter(|[_, _, width, height]| width.min(*height) >= 1.0);
    let [x, y, width, height] =
        values.ok_or("expected the left, top, width and height in pixels, such as 200,120,160,240")?;
    Ok(Window { x: x as usize..(x + width) as usize, y: y as usize..(y + height) as usize })
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |value: &str| value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}
