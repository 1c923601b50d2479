//! Clouds with truth.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scanlore::io::{self, Axes, Inputs};
use scanlore::sim::{Kind, Object, Scan, Scanner, Street, StreetSettings};
use scanlore::{Classifier, Cloud, Discovery, Labels, Watch};

use crate::metrics::{self, Labelled, Names, Scores};

/// A generated object counts as seen when it has more points than this.
const SEEN: usize = 50;

/// The folder that `SCANLORE_DATA` names. Its `lidar` folder holds a folder for each set.
pub fn data_folder() -> Result<PathBuf> {
    std::env::var_os("SCANLORE_DATA").map(PathBuf::from).context("SCANLORE_DATA is not set; see docs/benchmarks.md")
}

/// Clouds that are discovered together.
#[derive(Clone, Debug)]
pub struct Set {
    /// What to call it in a table.
    pub name: String,
    /// Its clouds.
    pub samples: Vec<Sample>,
}

/// A cloud with its truth.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The file that it was read from.
    pub file: Option<PathBuf>,
    /// The points.
    pub cloud: Cloud,
    /// A SemanticKITTI label for each point.
    pub truth: Vec<u32>,
    /// The objects of a generated street, each with whether it was seen.
    pub objects: Vec<(Object, bool)>,
}

impl Set {
    /// A folder of clouds with a `.label` file beside each, or a SemanticKITTI sequence.
    pub fn read(folder: &Path) -> Result<Self> {
        let read = |file: &PathBuf| {
            let cloud = io::read(file)?.to_cloud(&Axes::default())?;
            let beside = file.with_extension("label");
            let in_sequence = folder.join("labels").join(beside.file_name().unwrap_or_default());
            let path = if beside.exists() { beside } else { in_sequence };
            let bytes = std::fs::read(&path).with_context(|| path.display().to_string())?;
            ensure!(bytes.len() == 4 * cloud.len(), "{}: not one label for each point", path.display());
            let truth = bytes.as_chunks().0.iter().map(|&label| u32::from_le_bytes(label)).collect();
            Ok(Sample { file: Some(file.clone()), cloud, truth, objects: Vec::new() })
        };
        let samples = Inputs::find(&[folder.into()])?.files.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { name: folder.file_name().unwrap_or_default().to_string_lossy().into(), samples })
    }

    /// A survey of each seed's street, from six stops.
    pub fn generated_maps(seeds: Range<u64>) -> Result<Self> {
        Self::generated("generated maps", seeds, |street| street.survey(&Scanner::default(), 6))
    }

    /// One scan from the middle of each seed's street.
    pub fn generated_scans(seeds: Range<u64>) -> Result<Self> {
        Self::generated("generated scans", seeds, |street| street.scan(&Scanner::default(), 50.0))
    }

    fn generated(name: &str, seeds: Range<u64>, look: impl Fn(&Street) -> Scan) -> Result<Self> {
        let sample = |seed| {
            let slope = [0.05, 0.0, -0.15][seed as usize % 3];
            let street = Street::generate(&StreetSettings { seed, slope, length: 100.0 });
            let scan = look(&street);
            let mut points = vec![0; street.objects().len() + 1];
            scan.truth.iter().for_each(|truth| points[truth.instance as usize] += 1);
            // As in SemanticKITTI, only vehicles and people have instances.
            let label = |truth: &scanlore::sim::Truth| {
                let has_instance = matches!(truth.kind, Kind::Car | Kind::Person);
                u32::from(truth.semantic_kitti) | if has_instance { truth.instance << 16 } else { 0 }
            };
            Ok(Sample {
                file: None,
                truth: scan.truth.iter().map(label).collect(),
                cloud: Cloud::new(&scan.points)?.with_intensity(scan.intensity)?,
                objects: street.objects().iter().map(|&one| (one, points[one.instance as usize] > SEEN)).collect(),
            })
        };
        Ok(Self { name: name.into(), samples: seeds.map(sample).collect::<Result<_>>()? })
    }

    /// The first half of the clouds, and the second.
    pub fn halves(&self) -> [Self; 2] {
        let (first, second) = self.samples.split_at(self.samples.len() / 2);
        [("first", first), ("second", second)]
            .map(|(which, samples)| Self { name: format!("{}, {which} half", self.name), samples: samples.to_vec() })
    }

    /// The files that it was read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.samples.iter().filter_map(|sample| sample.file.as_deref())
    }

    /// The clouds alone.
    pub fn clouds(&self) -> Vec<Cloud> {
        self.samples.iter().map(|sample| sample.cloud.clone()).collect()
    }

    /// Discovers the set's classes, and scores them.
    pub fn score(&self, stages: &Discovery) -> Result<Scores> {
        Ok(self.score_labels(&stages.discover(&self.clouds())?.labels))
    }

    /// Scores a result, with each class named after most of its points.
    pub fn score_labels(&self, labels: &[Labels]) -> Scores {
        let labelled = self.labelled(labels);
        metrics::score(&labelled, &Names::by_majority(&labelled))
    }

    /// Discovers and names classes on this set, and scores them on `other`. `stages` changes the default preset.
    pub fn score_transfer(&self, other: &Self, stages: impl Fn(Discovery) -> Discovery) -> Result<Scores> {
        let found = stages(Discovery::default()).discover(&self.clouds())?;
        let names = Names::by_majority(&self.labelled(&found.labels));
        let mut classifier = Classifier::with_stages(found.catalogue, stages)?;
        Ok(metrics::score(
            &other.labelled(classifier.classify_watched(&other.clouds(), &mut Watch::default())?),
            &names,
        ))
    }

    pub(crate) fn labelled<'a>(&'a self, labels: &'a [Labels]) -> Vec<Labelled<'a>> {
        let pair = |(sample, labels): (&'a Sample, &'a Labels)| Labelled {
            truth: &sample.truth,
            classes: &labels.classes,
            instances: &labels.instances,
        };
        self.samples.iter().zip(labels).map(pair).collect()
    }
}
