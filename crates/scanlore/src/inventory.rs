//! Counting and measuring what was labelled, for the catalogue.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scanlore_features::{UprightFrame, box_size};
use scanlore_geometry::{Cloud, Point, Voxels};
use scanlore_inference::{Class, Entry, Exemplar, Label, Rule};

const EXEMPLARS: usize = 5;

/// What each class holds, by rank.
pub(crate) struct Inventory(FxHashMap<u32, Holdings>);

#[derive(Default)]
struct Holdings {
    points: usize,
    /// The class's share of each instance, with its number of points.
    pieces: Vec<(usize, Exemplar)>,
}

impl Inventory {
    pub(crate) fn new(clouds: &[Cloud], voxels: &[Voxels], labels: &[Vec<Label>]) -> Self {
        let pieces_of = |(index, (cloud, voxels, labels)): (usize, (&Cloud, &Voxels, &Vec<Label>))| {
            let mut members: FxHashMap<[u32; 2], (usize, Vec<Point>)> = FxHashMap::default();
            for ((label, &centroid), &count) in labels.iter().zip(voxels.centroids()).zip(voxels.counts()) {
                let (points, centroids) = members.entry([label.class, label.instance]).or_default();
                *points += count as usize;
                centroids.extend((label.instance > 0).then_some(centroid));
            }
            let measure = |([class, instance], (points, centroids)): ([u32; 2], (usize, Vec<Point>))| {
                let centre = UprightFrame::new(centroids.iter().copied()).centroid;
                let centre = cloud.origin() + voxels.grid_from_cloud().inverse_transform_point(&centre).coords.cast();
                let position = <[f64; 3]>::from(centre).map(|value| (value * 100.0).round() / 100.0);
                let size = box_size(&centroids).map(|side| (side * 100.0).round() / 100.0);
                (class, points, Exemplar { cloud: index, instance, position, size })
            };
            members.into_par_iter().map(measure).collect::<Vec<_>>()
        };
        let mut pieces: Vec<_> = (clouds, voxels, labels).into_par_iter().enumerate().flat_map(pieces_of).collect();
        pieces.sort_by_key(|(_, _, piece)| piece.instance);
        let mut classes: FxHashMap<u32, Holdings> = FxHashMap::default();
        for (class, points, piece) in pieces {
            let holdings = classes.entry(class).or_default();
            holdings.points += points;
            holdings.pieces.extend((piece.instance > 0).then_some((points, piece)));
        }
        Self(classes)
    }

    /// The catalogue's entries: the ground if there is one, and then `classes`.
    pub(crate) fn entries(mut self, has_ground: bool, classes: &[Class]) -> Vec<Entry> {
        let ground = has_ground.then_some((Rule::Ground, 1.0, 0));
        // Instances are counted on the members, since a better class can hide them in the labels.
        let rule = |class: &Class| {
            let objects = class.members.iter().filter_map(|member| Some((member.segment.tree, member.object?)));
            (Rule::Features(class.model.clone()), class.plausibility, objects.collect::<FxHashSet<_>>().len())
        };
        let rules = ground.into_iter().chain(classes.iter().map(rule));
        let entry = |((model, plausibility, instances), rank)| {
            let holdings = self.0.remove(&rank).unwrap_or_default();
            let (points, size) = (holdings.points, holdings.typical_size());
            let exemplars = holdings.most_like(size);
            Entry { rank, name: String::new(), hidden: false, plausibility, instances, points, size, exemplars, model }
        };
        rules.zip(1..).map(entry).collect()
    }
}

impl Holdings {
    /// The median, with well-seen members counting for more than distant glimpses.
    fn typical_size(&self) -> [f32; 3] {
        std::array::from_fn(|axis| {
            let mut sides: Vec<(f32, f64)> =
                self.pieces.iter().map(|(points, piece)| (piece.size[axis], (*points as f64).sqrt())).collect();
            sides.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut left = sides.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
            let middle = sides.iter().find(|(_, weight)| {
                left -= weight;
                left <= 0.0
            });
            middle.map_or(0.0, |&(side, _)| side)
        })
    }

    fn most_like(mut self, size: [f32; 3]) -> Vec<Exemplar> {
        let unlikeness = |piece: &Exemplar| -> f32 {
            piece.size.iter().zip(size).map(|(own, typical)| ((own + 0.3) / (typical + 0.3)).ln().abs()).sum()
        };
        self.pieces.sort_by(|a, b| unlikeness(&a.1).total_cmp(&unlikeness(&b.1)));
        self.pieces.into_iter().take(EXEMPLARS).map(|(_, piece)| piece).collect()
    }
}
