//! The stages that see one cloud at a time, and the way back from their voxels to its points.

use std::ops::Range;

use rayon::prelude::*;
use scanlore_features::Features;
use scanlore_geometry::{self as geometry, Cloud, Point, Surface, Terrain, Voxels, own_frame};
use scanlore_inference::{Label, Member, label_points};
use scanlore_segtree::SegmentTree;

use crate::{Discovery, Error, Stage, Watch};

/// The size of a voxel's neighbourhood, itself included.
const NEIGHBOURS: usize = 16;
/// Clouds go through the stages together up to this many points for each thread, which bounds memory.
const BATCH_POINTS: usize = 1_000_000;

/// The class and instance of every point of a cloud, in its order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    /// The rank of each point's class, from 1; 0 for none.
    pub classes: Vec<u32>,
    /// Each point's instance, from 1; 0 for none, as on the ground.
    pub instances: Vec<u32>,
}

impl Labels {
    /// Gives each point its voxel's label.
    pub(crate) fn refill(&mut self, voxels: &Voxels, of_voxels: &[Label]) {
        let labels = || voxels.of_points().map(|voxel| voxel.map_or(Label::default(), |voxel| of_voxels[voxel]));
        self.classes.clear();
        self.classes.extend(labels().map(|label| label.class));
        self.instances.clear();
        self.instances.extend(labels().map(|label| label.instance));
    }
}

/// One cloud's nested segments.
#[derive(Debug)]
pub struct Segmented {
    /// The cloud's voxels, in a frame of its own.
    pub voxels: Voxels,
    /// Those that are not ground.
    pub standing: Vec<u32>,
    /// Their surface.
    pub surface: Surface,
    /// The tree over that.
    pub tree: SegmentTree,
}

/// The segments of several clouds.
#[derive(Debug, Default)]
pub(crate) struct Scenes {
    /// For each cloud, the voxels that are not ground. The trees are over these.
    pub(crate) standing: Vec<Vec<u32>>,
    /// Their heights above the ground, or nothing if the ground was not looked for.
    pub(crate) heights: Vec<Vec<f32>>,
    pub(crate) trees: Vec<SegmentTree>,
    /// A column and a weight for each segment, tree after tree.
    pub(crate) features: Features,
    pub(crate) weights: Vec<f32>,
}

impl Scenes {
    /// Whether any voxel is ground.
    pub(crate) fn has_ground(&self, voxels: &[Voxels]) -> bool {
        self.standing.iter().zip(voxels).any(|(standing, voxels)| standing.len() < voxels.counts().len())
    }

    /// The voxels' labels, from each class's rank and members, and from the ground's rank.
    pub(crate) fn label<'a>(
        &self,
        voxels: &[Voxels],
        classes: impl IntoIterator<Item = (u32, &'a [Member])>,
        ground: u32,
    ) -> Result<Vec<Vec<Label>>, Error> {
        let label_cloud = |(cloud, of_standing): (usize, Vec<Label>)| {
            let mut of_voxels = vec![Label { class: ground, instance: 0 }; voxels[cloud].counts().len()];
            self.standing[cloud].iter().zip(of_standing).for_each(|(&voxel, label)| of_voxels[voxel as usize] = label);
            of_voxels
        };
        Ok(label_points(&self.trees, classes)?.into_iter().enumerate().map(label_cloud).collect())
    }
}

impl Discovery {
    /// The stages up to the tree, for one cloud. The descriptor takes its surface and tree.
    pub fn segment(&self, cloud: &Cloud) -> Result<Segmented, Error> {
        let voxels = Voxels::in_frame(cloud.points(), self.settings.voxel_size(), own_frame(cloud.points()))?;
        let (standing, surface) =
            standing_surface(cloud, &voxels, self.terrain(voxels.centroids())?, self.wants_intensity())?;
        Ok(Segmented { tree: self.segmenter.segment(&surface)?, voxels, standing, surface })
    }

    /// Segments and describes each cloud, from its voxels.
    pub(crate) fn describe(
        &self,
        clouds: &[Cloud],
        voxels: &[Voxels],
        with_intensity: bool,
        watch: &mut Watch,
    ) -> Result<Scenes, Error> {
        let (mut scenes, mut features) = (Scenes::default(), Vec::new());
        for batch in batches(clouds.iter().map(Cloud::len)) {
            let (clouds, voxels) = (&clouds[batch.clone()], &voxels[batch]);
            let terrains = watch.each(Stage::Ground, voxels, |voxels| self.terrain(voxels.centroids()))?;
            let surfaces = watch.each(Stage::Normals, (clouds, voxels, terrains), |(cloud, voxels, terrain)| {
                Ok(standing_surface(cloud, voxels, terrain, with_intensity)?)
            })?;
            let (standing, surfaces): (Vec<_>, Vec<_>) = surfaces.into_iter().unzip();
            let heights =
                |surface: &Surface| if self.ground.is_some() { surface.heights().to_vec() } else { Vec::new() };
            scenes.heights.extend(surfaces.iter().map(heights));
            let trees = watch.each(Stage::Tree, &surfaces, |surface| Ok(self.segmenter.segment(surface)?))?;
            let described = watch.each(Stage::Features, (surfaces, &trees), |(surface, tree)| {
                Ok((self.descriptor.describe(&surface, tree)?, self.strategy.weights(&surface, tree)))
            })?;
            for (columns, weights) in described {
                features.push(columns);
                scenes.weights.extend(weights);
            }
            scenes.standing.extend(standing);
            scenes.trees.extend(trees);
        }
        Ok(Scenes { features: side_by_side(&features, &scenes.trees)?, ..scenes })
    }

    fn terrain(&self, points: &[Point]) -> Result<Option<Terrain>, Error> {
        Ok(self.ground.as_ref().map(|ground| ground.find(points)).transpose()?)
    }
}

/// Runs of clouds, of the given sizes, that are worked on together.
pub(crate) fn batches(sizes: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let (mut batches, mut room) = (Vec::<Range<usize>>::new(), 0);
    for (index, size) in sizes.enumerate() {
        match batches.last_mut().filter(|_| size <= room) {
            Some(batch) => batch.end += 1,
            None => {
                batches.push(index..index + 1);
                room = BATCH_POINTS * rayon::current_num_threads();
            }
        }
        room = room.saturating_sub(size);
    }
    batches
}

/// The voxels that are not ground, and their surface.
fn standing_surface(
    cloud: &Cloud,
    voxels: &Voxels,
    terrain: Option<Terrain>,
    with_intensity: bool,
) -> Result<(Vec<u32>, Surface), geometry::Error> {
    let count = voxels.counts().len();
    if let Some(Terrain { heights, is_ground }) = &terrain {
        geometry::Error::check_length("heights", count, heights.len())?;
        geometry::Error::check_length("ground flags", count, is_ground.len())?;
    }
    let stands = |&voxel: &u32| terrain.as_ref().is_none_or(|terrain| !terrain.is_ground[voxel as usize]);
    let standing: Vec<u32> = (0..count as u32).filter(stands).collect();
    let points = pick(voxels.centroids(), &standing);
    let mut surface = match (cloud.sensor(), cloud.sensor_of(0)) {
        (None, Some(_)) => Surface::seen_from(points, NEIGHBOURS, &pick(&nearest_sensors(cloud, voxels), &standing))?,
        (sensor, _) => Surface::new(points, NEIGHBOURS, sensor.map(|sensor| voxels.grid_from_cloud() * sensor))?,
    };
    surface = surface.with_counts(pick(voxels.counts(), &standing))?;
    if let Some(terrain) = terrain {
        surface = surface.with_heights(pick(&terrain.heights, &standing))?;
    }
    if let Some(intensity) = cloud.intensity().filter(|_| with_intensity) {
        surface = surface.with_intensity(pick(&voxels.intensity(intensity)?, &standing))?;
    }
    Ok((standing, surface))
}

/// For each voxel of a merged drive, the nearest place that it was seen from.
fn nearest_sensors(cloud: &Cloud, voxels: &Voxels) -> Vec<Point> {
    let mut sensors = vec![Point::from([f32::INFINITY; 3]); voxels.counts().len()];
    let seen = voxels.of_points().enumerate().filter_map(|(point, voxel)| voxel.zip(cloud.sensor_of(point)));
    for (voxel, sensor) in seen {
        let sensor = voxels.grid_from_cloud() * sensor;
        let distance = |sensor: Point| (sensor - voxels.centroids()[voxel]).norm_squared();
        if distance(sensor) < distance(sensors[voxel]) {
            sensors[voxel] = sensor;
        }
    }
    sensors
}

fn pick<T: Copy + Send + Sync>(values: &[T], places: &[u32]) -> Vec<T> {
    places.par_iter().with_min_len(1 << 16).map(|&place| values[place as usize]).collect()
}

fn side_by_side(features: &[Features], trees: &[SegmentTree]) -> Result<Features, Error> {
    let length = features.iter().find(|columns| columns.ncols() > 0).map_or(0, Features::nrows);
    for (columns, tree) in features.iter().zip(trees) {
        let (rows, count) = columns.shape();
        if count != tree.len() {
            return Err(Error::Descriptor(format!("{count} vectors for {} segments", tree.len())));
        }
        if rows != length && count > 0 {
            return Err(Error::Descriptor(format!("{length} features in one cloud, and {rows} in another")));
        }
    }
    Ok(Features::from_iterator(length, trees.iter().map(SegmentTree::len).sum(), features.iter().flatten().copied()))
}
