//! Labelling new clouds from a catalogue.

use scanlore_geometry::{Cloud, Voxels, own_frame};
use scanlore_inference::{self as inference, Catalogue, Evidence, Model};

use crate::discovery::serves_intensity;
use crate::{Discovery, Error, Labels, Settings, Stage, Watch};

/// Labels one scan after another with the classes of a catalogue. What fits no class gets class 0.
///
/// The buffers that grow with a scan's points are kept from one call to the next.
pub struct Classifier {
    stages: Discovery,
    catalogue: Catalogue,
    models: Vec<Model>,
    /// The id of each model's class, and that of the ground or 0.
    ids: Vec<u32>,
    ground: u32,
    voxels: Vec<Voxels>,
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
        let (mut models, mut ids, mut ground) = (Vec::new(), Vec::new(), 0);
        for (entry, id) in catalogue.classes.iter().zip(catalogue.ids()) {
            match entry.features() {
                Some(model) => {
                    models.push(model.clone());
                    ids.push(id);
                }
                None => ground = id,
            }
        }
        Ok(Self { stages, catalogue, models, ids, ground, voxels: Vec::new(), labels: Vec::new() })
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
        self.voxels.resize_with(clouds.len(), Voxels::default);
        let size = self.stages.settings.voxel_size();
        watch.each(Stage::Voxels, (clouds, &mut self.voxels), |(cloud, voxels)| {
            Ok(voxels.refill(cloud.points(), size, own_frame(cloud.points()))?)
        })?;
        let scenes = self.stages.describe(clouds, &self.voxels, self.catalogue.needs_intensity, watch)?;
        watch.run(Stage::Inference, |_| {
            let evidence = Evidence::new(&scenes.trees, &scenes.features, &[])?;
            let members = self.stages.strategy.recognise(&self.models, &evidence)?;
            let classes = self.ids.iter().copied().zip(members.iter().map(Vec::as_slice));
            scenes.label(&self.voxels, classes, self.ground, &mut self.labels)
        })?;
        Ok(&self.labels)
    }
}
