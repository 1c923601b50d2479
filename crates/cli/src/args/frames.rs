//! The options of the commands on frames and objects.

use std::path::PathBuf;

use clap::Args;
use scanlore::camera::Window;
use scanlore::episode::{CameraKind, Policy};
use scanlore::files::{RecognitionJob, SearchJob, Views};
use scanlore::io::rgbd::Layout;
use scanlore::io::{Topics, Unit};
use scanlore::recognition::{Preset, Settings};

use super::ROS;
use super::values::{positive, rectangle, sides};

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
