//! From what discovery found to its report.

use rayon::prelude::*;
use scanlore_geometry::{Cloud, Point};
use scanlore_inference::Entry;
use scanlore_report::{ClassRow, CloudView, DiscoveryReport, ObjectRow};

use crate::objects::Findings;
use crate::{Discovered, Error, Object};

/// Of more levels of the trees, an even choice is shown.
const MAX_LEVELS: usize = 6;

/// A cloud's voxels, with all that they are coloured by.
struct Sketch {
    points: Vec<Point>,
    classes: Vec<u32>,
    instances: Vec<u32>,
    levels: Vec<Vec<u8>>,
}

pub(super) fn discovery(
    method: &str,
    names: &[String],
    clouds: &[Cloud],
    found: &Discovered,
    findings: Findings,
) -> Result<String, Error> {
    let depth =
        findings.scenes.trees.iter().flat_map(|tree| tree.nodes()).map(|node| node.level + 1).max().unwrap_or(0);
    let shown = depth.min(MAX_LEVELS);
    let levels: Vec<usize> = (0..shown).map(|index| index * (depth - 1) / (shown - 1).max(1)).collect();
    let sketches: Vec<Sketch> =
        (0..clouds.len()).into_par_iter().map(|index| Sketch::new(&findings, index, &levels)).collect();
    drop(findings);
    let view = |index: usize| {
        let (Sketch { points, classes, instances, levels }, cloud) = (&sketches[index], &clouds[index]);
        let (total, skipped, origin) = (cloud.len(), cloud.skipped().total(), cloud.origin().into());
        CloudView { name: &names[index], points, classes, instances, levels, origin, total, skipped }
    };
    let class = |entry: &Entry| {
        let Entry { rank, instances, points, plausibility, size, .. } = *entry;
        ClassRow { rank, name: None, instances, points, plausibility, size }
    };
    let object = |object: &Object| {
        let points = object.parts.iter().map(|part| part.points).sum();
        let fit = object.parts.iter().max_by_key(|part| part.points).map_or(0.0, |part| part.fit);
        ObjectRow { instance: object.instance, foot: object.foot, size: object.size, points, fit }
    };
    let report = DiscoveryReport {
        method,
        clouds: (0..clouds.len()).map(view).collect(),
        classes: found.catalogue.classes.iter().map(class).collect(),
        objects: found.objects.iter().map(object).collect(),
        catalogue: &serde_json::to_string(&found.catalogue).map_err(|error| Error::Export(error.to_string()))?,
    };
    Ok(report.to_html()?)
}

impl Sketch {
    fn new(findings: &Findings, index: usize, levels: &[usize]) -> Self {
        let (voxels, labels) = (&findings.voxels[index], &findings.of_voxels[index]);
        let (tree, standing) = (&findings.scenes.trees[index], &findings.scenes.standing[index]);
        // From the coarsest down, so that what has no segment at a level keeps that of the one above.
        let mut tints = vec![0; labels.len()];
        let paint = |&level: &usize| {
            for node in tree.at_level(level) {
                tree.members(node)
                    .iter()
                    .for_each(|&place| tints[standing[place as usize] as usize] = (1 + node % 255) as u8);
            }
            tints.clone()
        };
        let mut levels: Vec<Vec<u8>> = levels.iter().rev().map(paint).collect();
        levels.reverse();
        let cloud_from_grid = voxels.grid_from_cloud().inverse().to_matrix();
        let place = |point: &Point| Point::from((cloud_from_grid * point.to_homogeneous()).xyz());
        let (classes, instances) = labels.iter().map(|label| (label.class, label.instance)).unzip();
        Self { points: voxels.centroids().iter().map(place).collect(), classes, instances, levels }
    }
}
