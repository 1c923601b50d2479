//! The two presets: their settings, and the stages that they stand for.

use scanlore_clustering::{KMeans, MAX_CLUSTERS, MeanShift};
use scanlore_features::{MetricFeatures, PaperFeatures};
use scanlore_geometry::{BlendedCost, LowestSurface};
use scanlore_inference::{BestFit, LargestFirst, MostPlausibleFirst};
use scanlore_segtree::{RegionGrowing, StandingObjects};
use serde::{Deserialize, Serialize};

use crate::Discovery;

/// A preset with its settings, as a configuration file and a catalogue hold them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "preset", rename_all = "lowercase")]
pub enum Settings {
    /// Ground, objects that hold together, metric features and k-means.
    Default(DefaultSettings),
    /// The method of Moosmann and Sauerland.
    Paper(PaperSettings),
}

/// The settings of the default preset.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DefaultSettings {
    /// The most classes to find, the ground included; from 2 to 200.
    pub classes: usize,
    /// Whether to use intensity when every cloud has it.
    pub intensity: bool,
    /// Decides the random starts of the clustering.
    pub seed: u64,
    /// The side of a voxel, in metres.
    pub voxel_size: f64,
    /// See [`LowestSurface::thickness`].
    pub ground_thickness: f64,
    /// See [`StandingObjects::cohesion`].
    pub cohesion: f64,
}

impl Default for DefaultSettings {
    fn default() -> Self {
        Self { classes: 20, intensity: true, seed: 0, voxel_size: 0.1, ground_thickness: 0.15, cohesion: 30.0 }
    }
}

/// The settings of the paper's preset.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PaperSettings {
    /// How clusters become classes.
    pub strategy: PaperStrategy,
    /// The side of a voxel, in metres.
    pub voxel_size: f64,
    /// The fewest voxels of a segment.
    pub min_voxels: usize,
    /// The mean shift's diameter in feature space.
    pub diameter: f64,
}

impl Default for PaperSettings {
    fn default() -> Self {
        Self { strategy: PaperStrategy::A, voxel_size: 0.15, min_voxels: 20, diameter: 4.0 }
    }
}

/// The paper's inference strategies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PaperStrategy {
    /// [`LargestFirst`].
    #[serde(alias = "A")]
    A,
    /// [`MostPlausibleFirst`].
    #[serde(alias = "B")]
    B,
}

impl Default for Settings {
    fn default() -> Self {
        Self::Default(DefaultSettings::default())
    }
}

impl Settings {
    /// From the keys of a settings file. The preset may be left out, and a strategy implies that of the paper.
    pub fn from_keys(mut keys: serde_json::Map<String, serde_json::Value>) -> Result<Self, crate::Error> {
        let has_strategy = keys.contains_key("strategy");
        let preset = keys.entry("preset").or_insert(if has_strategy { "paper" } else { "default" }.into());
        *preset = preset.as_str().map_or(preset.clone(), |name| name.to_lowercase().into());
        if has_strategy && preset == "default" {
            return Err(crate::Error::Setting("a strategy can only be chosen with the preset \"paper\""));
        }
        serde_json::from_value(keys.into()).map_err(|error| crate::Error::Keys(error.to_string()))
    }

    pub(crate) fn voxel_size(&self) -> f32 {
        let (Self::Default(DefaultSettings { voxel_size, .. }) | Self::Paper(PaperSettings { voxel_size, .. })) = self;
        *voxel_size as f32
    }

    pub(crate) fn allows_intensity(&self) -> bool {
        !matches!(self, Self::Default(DefaultSettings { intensity: false, .. }))
    }

    pub(crate) fn check(&self) -> Result<(), crate::Error> {
        match self {
            Self::Default(settings) if !(2..=MAX_CLUSTERS).contains(&settings.classes) => {
                Err(crate::Error::Setting("the number of classes must be from 2 to 200"))
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for Settings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Default(_) => f.write_str("default preset"),
            Self::Paper(settings) => write!(f, "paper preset, strategy {:?}", settings.strategy),
        }
    }
}

impl Discovery {
    /// The stages of a preset.
    pub fn new(settings: Settings) -> Self {
        match settings {
            Settings::Default(DefaultSettings { classes, seed, ground_thickness, cohesion, .. }) => Self {
                settings,
                ground: Some(Box::new(LowestSurface { thickness: ground_thickness as f32, ..Default::default() })),
                segmenter: Box::new(StandingObjects { cohesion: cohesion as f32, ..Default::default() }),
                descriptor: Box::new(MetricFeatures),
                clusterer: Box::new(KMeans { seed, ..KMeans::new(classes.saturating_sub(1)) }),
                strategy: Box::new(BestFit::default()),
            },
            Settings::Paper(PaperSettings { strategy, min_voxels, diameter, .. }) => Self {
                settings,
                ground: None,
                segmenter: Box::new(RegionGrowing { min_points: min_voxels, ..RegionGrowing::new(BlendedCost) }),
                descriptor: Box::new(PaperFeatures::default()),
                clusterer: Box::new(MeanShift { diameter: diameter as f32 }),
                strategy: match strategy {
                    PaperStrategy::A => Box::new(LargestFirst { scale_row: Some(PaperFeatures::SCALE_ROW) }),
                    PaperStrategy::B => Box::new(MostPlausibleFirst),
                },
            },
        }
    }
}

impl Default for Discovery {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}
