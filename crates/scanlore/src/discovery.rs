//! From clouds to classes.

use rayon::prelude::*;
use scanlore_clustering::Clusterer;
use scanlore_features::Descriptor;
use scanlore_geometry::{Cloud, Ground, Voxels, own_frame};
use scanlore_inference::{CATALOGUE_FORMAT, Catalogue, Evidence, Strategy};
use scanlore_segtree::Segmenter;

use crate::inventory::Inventory;
use crate::objects::Findings;
use crate::{Error, Labels, Object, Settings, Stage, Watch};

/// The stages of discovery. Start from a preset, and replace any of them.
pub struct Discovery {
    /// The preset's settings, which the catalogue records. Use [`Discovery::new`] to change them.
    pub settings: Settings,
    /// Takes the ground out as class 1, and gives the rest their heights.
    pub ground: Option<Box<dyn Ground>>,
    /// Splits the rest into nested segments.
    pub segmenter: Box<dyn Segmenter>,
    /// Gives each segment a vector.
    pub descriptor: Box<dyn Descriptor>,
    /// Groups the vectors.
    pub clusterer: Box<dyn Clusterer>,
    /// Turns the groups into ranked classes.
    pub strategy: Box<dyn Strategy>,
}

/// The result of discovery.
#[derive(Clone, Debug, PartialEq)]
pub struct Discovered {
    /// The classes, which all clouds share.
    pub catalogue: Catalogue,
    /// The labels of each cloud. No two clouds share an instance.
    pub labels: Vec<Labels>,
    /// Every instance, measured, in the order of their ids.
    pub objects: Vec<Object>,
}

impl Discovery {
    /// Finds the classes that `clouds` share. To join the scans of a drive, pass [`Cloud::merged`].
    pub fn discover(&self, clouds: &[Cloud]) -> Result<Discovered, Error> {
        self.discover_watched(clouds, &mut Watch::default())
    }

    /// The same, with progress and times.
    pub fn discover_watched(&self, clouds: &[Cloud], watch: &mut Watch) -> Result<Discovered, Error> {
        Ok(self.discover_in_full(clouds, watch)?.0)
    }

    /// Also gives the voxels and trees that the labels come from.
    pub(crate) fn discover_in_full(
        &self,
        clouds: &[Cloud],
        watch: &mut Watch,
    ) -> Result<(Discovered, Findings), Error> {
        self.settings.check()?;
        let needs_intensity =
            self.wants_intensity() && clouds.iter().any(has_points) && clouds.iter().all(serves_intensity);
        let size = self.settings.voxel_size();
        let voxels = watch.each(Stage::Voxels, clouds, |cloud| {
            Ok(Voxels::in_frame(cloud.points(), size, own_frame(cloud.points()))?)
        })?;
        let scenes = self.describe(clouds, &voxels, needs_intensity, watch)?;
        let clusters = watch.run(Stage::Clustering, |progress| {
            self.clusterer.cluster_weighted(&scenes.features, &scenes.weights, progress)
        })?;
        watch.run(Stage::Inference, |_| {
            let classes = self.strategy.infer(&Evidence::new(&scenes.trees, &scenes.features, &clusters)?)?;
            let ground = u32::from(scenes.has_ground(&voxels));
            let ranked = (ground + 1..).zip(classes.iter().map(|class| class.members.as_slice()));
            let of_voxels = scenes.label(&voxels, ranked, ground)?;
            let mut labels = vec![Labels::default(); clouds.len()];
            (&mut labels, &voxels, &of_voxels)
                .into_par_iter()
                .for_each(|(labels, voxels, own)| labels.refill(voxels, own));
            let catalogue = Catalogue {
                format: CATALOGUE_FORMAT,
                maker: concat!("scanlore ", env!("CARGO_PKG_VERSION")).into(),
                settings: serde_json::json!(self.settings),
                descriptor: self.descriptor.name(),
                needs_intensity,
                classes: Inventory::new(clouds, &voxels, &of_voxels).entries(ground > 0, &classes),
            };
            let members = classes.into_iter().map(|class| class.members).collect();
            let findings = Findings { voxels, scenes, members, of_voxels };
            let objects = findings.objects(clouds, &catalogue)?;
            Ok::<_, Error>((Discovered { catalogue, labels, objects }, findings))
        })
    }

    pub(crate) fn wants_intensity(&self) -> bool {
        self.settings.allows_intensity() && self.descriptor.uses_intensity()
    }
}

pub(crate) fn has_points(cloud: &Cloud) -> bool {
    cloud.len() > cloud.skipped().total()
}

/// Whether the cloud has intensity, or at most one usable point and so nothing to use it on.
pub(crate) fn serves_intensity(cloud: &Cloud) -> bool {
    cloud.intensity().is_some() || cloud.len() <= cloud.skipped().total() + 1
}
