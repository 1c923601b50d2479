//! Measuring each instance: where it stands, its box, and how well it fits its classes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scanlore_features::UprightBox;
use scanlore_geometry::{self as geometry, Cloud, Point, Vector, Voxels};
use scanlore_inference::{Catalogue, Evidence, Label, Member, Segment};
use scanlore_segtree::Form;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::scene::Scenes;

/// A stem's foot is the middle of this many metres at its bottom.
const FOOT_HEIGHT: f32 = 0.7;

/// One instance, in metres with z up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// Its id in the labels.
    pub instance: u32,
    /// The place of its cloud among those that were given.
    pub cloud: usize,
    /// The point of the ground under its stem, or under the middle of its box if it has none.
    pub foot: [f64; 3],
    /// The length and width of its box, and the height of its top above its foot.
    pub size: [f32; 3],
    /// The angle from x to its length, from 0 to π.
    pub heading: f32,
    /// Its share of each class, in order of rank.
    pub parts: Vec<Part>,
}

/// The points of an object that are in one class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The rank of the class, before any merging.
    pub rank: u32,
    /// The number of points.
    pub points: usize,
    /// The mean of [`Model::fit`](scanlore_inference::Model::fit) over them.
    pub fit: f32,
}

/// What a run worked out on the way to its labels.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) voxels: Vec<Voxels>,
    pub(crate) scenes: Scenes,
    /// The members of each class that has features.
    pub(crate) members: Vec<Vec<Member>>,
    /// Each voxel's label, by ranks.
    pub(crate) of_voxels: Vec<Vec<Label>>,
}

/// The segments of one instance, each with its class's rank and its fit.
type Pieces = Vec<(Segment, u32, f32)>;

impl Findings {
    pub(crate) fn objects(&self, clouds: &[Cloud], catalogue: &Catalogue) -> Result<Vec<Object>, Error> {
        geometry::Error::check_length("clouds", self.of_voxels.len(), clouds.len())?;
        for (cloud, voxels) in clouds.iter().zip(&self.voxels) {
            geometry::Error::check_length("points", voxels.of_points().len(), cloud.len())?;
        }
        if clouds.is_empty() {
            return Ok(Vec::new());
        }
        let evidence = Evidence::new(&self.scenes.trees, &self.scenes.features, &[])?;
        let models = catalogue.classes.iter().filter_map(|entry| Some((entry.rank, entry.features()?)));
        let mut pieces = vec![BTreeMap::<u32, Pieces>::new(); clouds.len()];
        for ((rank, model), members) in models.zip(&self.members) {
            for &Member { segment, .. } in members {
                let own =
                    self.kept(segment, rank).next().map(|(_, voxel)| self.of_voxels[segment.tree][voxel].instance);
                let fit = model.fit(evidence.vector(evidence.column(segment)));
                if let Some(instance @ 1..) = own {
                    pieces[segment.tree].entry(instance).or_default().push((segment, rank, fit));
                }
            }
        }
        let of_cloud = |(index, (cloud, pieces)): (usize, (&Cloud, BTreeMap<u32, Pieces>))| {
            let points = self.points_by_instance(index, cloud);
            let measure =
                |(instance, pieces): (u32, Pieces)| self.measure(instance, &pieces, points.get(&instance)?, cloud);
            pieces.into_par_iter().filter_map(measure).collect::<Vec<_>>()
        };
        let mut objects: Vec<Object> = (clouds, pieces).into_par_iter().enumerate().flat_map(of_cloud).collect();
        objects.sort_by_key(|object| object.instance);
        Ok(objects)
    }

    /// A segment's points that no better class has taken: each as its place in the tree and as its voxel.
    fn kept(&self, Segment { tree, node }: Segment, rank: u32) -> impl Iterator<Item = (usize, usize)> {
        let places = self.scenes.trees[tree].members(node).iter().map(|&place| place as usize);
        let pairs = places.map(move |place| (place, self.scenes.standing[tree][place] as usize));
        pairs.filter(move |&(_, voxel)| self.of_voxels[tree][voxel].class == rank)
    }

    fn points_by_instance(&self, index: usize, cloud: &Cloud) -> FxHashMap<u32, Vec<Point>> {
        let mut points: FxHashMap<u32, Vec<Point>> = FxHashMap::default();
        for (voxel, point) in self.voxels[index].of_points().zip(cloud.points()) {
            if let Some(instance @ 1..) = voxel.map(|voxel| self.of_voxels[index][voxel].instance) {
                points.entry(instance).or_default().push(*point);
            }
        }
        points
    }

    fn measure(&self, instance: u32, pieces: &Pieces, points: &[Point], cloud: &Cloud) -> Option<Object> {
        let index = pieces.first()?.0.tree;
        let (voxels, tree, heights) = (&self.voxels[index], &self.scenes.trees[index], &self.scenes.heights[index]);
        let mut parts: Vec<Part> = Vec::new();
        for same in pieces.chunk_by(|a, b| a.1 == b.1) {
            let count = |&(segment, rank, _): &(Segment, u32, f32)| {
                self.kept(segment, rank).map(|(_, voxel)| voxels.counts()[voxel] as usize).sum::<usize>()
            };
            let (points, fits) = same
                .iter()
                .map(|piece| (count(piece), piece.2))
                .fold((0, 0.0), |sum, (count, fit)| (sum.0 + count, sum.1 + count as f32 * fit));
            parts.push(Part { rank: same[0].1, points, fit: fits / points as f32 });
        }

        // The voxels that it stands on: those of its largest stem, or else all of them.
        let is_stem = |piece: &&(Segment, u32, f32)| tree.nodes()[piece.0.node].form == Form::Stem;
        let stem = pieces.iter().filter(is_stem).max_by_key(|piece| tree.members(piece.0.node).len());
        let support = stem
            .map_or(&pieces[..], std::slice::from_ref)
            .iter()
            .flat_map(|&(segment, rank, _)| self.kept(segment, rank));
        let place = |(place, voxel): (usize, usize)| {
            (voxels.grid_from_cloud().inverse_transform_point(&voxels.centroids()[voxel]), heights.get(place).copied())
        };
        let support: Vec<(Point, Option<f32>)> = support.map(place).collect();
        let &(lowest, clearance) = support.iter().min_by(|a, b| a.0.z.total_cmp(&b.0.z))?;
        let bottom = || support.iter().map(|(point, _)| point.coords).filter(|point| point.z <= lowest.z + FOOT_HEIGHT);

        let UprightBox { centre, size, heading } = UprightBox::around(points);
        let mut foot = if stem.is_some() { bottom().sum::<Vector>() / bottom().count() as f32 } else { centre.coords };
        foot.z = clearance.map_or(f32::INFINITY, |clearance| lowest.z - clearance).min(centre.z - size[2] / 2.0);
        let size = [size[0], size[1], centre.z + size[2] / 2.0 - foot.z];
        Some(Object { instance, cloud: index, foot: (cloud.origin() + foot.cast()).into(), size, heading, parts })
    }
}
