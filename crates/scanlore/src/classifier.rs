//! Labelling new clouds from a catalogue.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scanlore_geometry::{Cloud, Voxels, own_frame};
use scanlore_inference::{self as inference, Catalogue, Evidence, Label, Model};

use crate::discovery::serves_intensity;
use crate::objects::Findings;
use crate::{Discovery, Error, Labels, Object, Settings, Stage, Watch};

/// Labels one scan after another with the classes of a catalogue. What fits no class, or a hidden one, gets class 0.
///
/// The buffers that grow with a scan's points are kept from one call to the next.
pub struct Classifier {
    stages: Discovery,
    catalogue: Catalogue,
    models: Vec<Model>,
    /// The rank of each model's class, and that of the ground or 0.
    ranks: Vec<u32>,
    ground: u32,
    /// The id of each rank.
    ids: FxHashMap<u32, u32>,
    findings: Findings,
    labels: Vec<Labels>,
}

impl Classifier {
    /// Uses the preset and settings that the catalogue was made with.
    pub fn new(catalogue: Catalogue) -> Result<Self, Error> {
        Self::with_stages(catalogue, |stages| stages)
    }

    /// The same, after `replace` has put in the caller's own stages. Fails unless the descriptor is
    /// the one that made the catalogue.
    pub fn with_stages(catalogue: Catalogue, replace: impl FnOnce(Discovery) -> Discovery) -> Result<Self, Error> {
        catalogue.check()?;
        let settings: Settings = serde_json::from_value(catalogue.settings.clone())
            .map_err(|error| inference::Error::DamagedCatalogue(format!("in its settings, {error}")))?;
        let stages = replace(Discovery::new(settings));
        if stages.descriptor.name() != catalogue.descriptor {
            return Err(Error::OtherDescriptor { stored: catalogue.descriptor, given: stages.descriptor.name() });
        }
        let (ranks, models) =
            catalogue.classes.iter().filter_map(|entry| Some((entry.rank, entry.features()?.clone()))).unzip();
        let ground = catalogue.classes.iter().rfind(|entry| entry.features().is_none()).map_or(0, |entry| entry.rank);
        let ids = catalogue.classes.iter().map(|entry| entry.rank).zip(catalogue.ids()).collect();
        Ok(Self { stages, catalogue, models, ranks, ground, ids, findings: Findings::default(), labels: Vec::new() })
    }

    /// The classes that it knows.
    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Fails if the catalogue needs a field that `cloud` lacks.
    pub fn check(&self, cloud: &Cloud) -> Result<(), Error> {
        if self.catalogue.needs_intensity && !serves_intensity(cloud) { Err(Error::NeedsIntensity) } else { Ok(()) }
    }

    /// The labels of one scan. Its instances are numbered from 1.
    pub fn classify(&mut self, cloud: &Cloud) -> Result<&Labels, Error> {
        Ok(&self.classify_watched(std::slice::from_ref(cloud), &mut Watch::default())?[0])
    }

    /// The labels of several clouds, with progress and times. No two clouds share an instance.
    pub fn classify_watched(&mut self, clouds: &[Cloud], watch: &mut Watch) -> Result<&[Labels], Error> {
        clouds.iter().try_for_each(|cloud| self.check(cloud))?;
        let Findings { voxels, scenes, members, of_voxels } = &mut self.findings;
        of_voxels.clear();
        voxels.resize_with(clouds.len(), Voxels::default);
        let size = self.stages.settings.voxel_size();
        watch.each(Stage::Voxels, (clouds, &mut *voxels), |(cloud, voxels)| {
            Ok(voxels.refill(cloud.points(), size, own_frame(cloud.points()))?)
        })?;
        *scenes = self.stages.describe(clouds, voxels, self.catalogue.needs_intensity, watch)?;
        watch.run(Stage::Inference, |_| {
            *members =
                self.stages.strategy.recognise(&self.models, &Evidence::new(&scenes.trees, &scenes.features, &[])?)?;
            *of_voxels =
                scenes.label(voxels, self.ranks.iter().copied().zip(members.iter().map(Vec::as_slice)), self.ground)?;
            let renamed = |label: &Label| match self.ids.get(&label.class) {
                Some(&class) if class > 0 => Label { class, ..*label },
                _ => Label::default(),
            };
            self.labels.resize_with(clouds.len(), Labels::default);
            (&mut self.labels, &*voxels, &*of_voxels).into_par_iter().for_each(|(labels, voxels, own)| {
                labels.refill(voxels, &own.iter().map(renamed).collect::<Vec<_>>());
            });
            Ok::<_, Error>(())
        })?;
        Ok(&self.labels)
    }

    /// Measures the instances of the `clouds` that were last classified, those of hidden classes too.
    pub fn objects(&self, clouds: &[Cloud]) -> Result<Vec<Object>, Error> {
        self.findings.objects(clouds, &self.catalogue)
    }
}
