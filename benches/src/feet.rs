//! Counting trees and poles by where they stand.

use std::collections::BTreeMap;

use nalgebra::{Point3, Vector2};
use scanlore::Labels;
use scanlore::sim::Kind;

use crate::metrics::Names;
use crate::{Sample, Set};

/// A found foot is right within this many metres of a true one.
const TOLERANCE: f64 = 0.5;
/// An instance's foot is the mean of its points up to this many metres above its lowest.
const FOOT_HEIGHT: f64 = 0.5;

/// Found, true and matched objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    /// Instances that were named so.
    pub claimed: usize,
    /// True objects that were seen.
    pub present: usize,
    /// Those that an instance stands at.
    pub matched: usize,
}

impl Count {
    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        2.0 * self.matched as f64 / (self.claimed + self.present).max(1) as f64
    }
}

/// The counts of trees and of poles on generated streets.
///
/// An instance is a tree or a pole when it has points in classes that are named "trunk" or "pole",
/// by which of the two it has more of. Finding an object that was hardly seen is no error.
pub fn trees_and_poles(set: &Set, labels: &[Labels]) -> [Count; 2] {
    let names = Names::by_majority(&set.labelled(labels));
    let mut counts = [Count::default(); 2];
    for (sample, labels) in set.samples.iter().zip(labels) {
        let found = feet(sample, labels, &names);
        for (count, kind) in counts.iter_mut().zip([Kind::Tree, Kind::Pole]) {
            let mut left: Vec<Vector2<f64>> = found.iter().filter(|one| one.0 == kind).map(|one| one.1).collect();
            for (object, is_seen) in sample.objects.iter().filter(|(object, _)| object.kind == kind) {
                let foot = Vector2::new(object.foot[0], object.foot[1]);
                let hit = left.iter().position(|found| (found - foot).norm() < TOLERANCE).map(|at| left.remove(at));
                count.present += usize::from(*is_seen);
                count.matched += usize::from(*is_seen && hit.is_some());
            }
            count.claimed += left.len();
        }
    }
    counts.map(|count| Count { claimed: count.claimed + count.matched, ..count })
}

fn feet(sample: &Sample, labels: &Labels, names: &Names) -> Vec<(Kind, Vector2<f64>)> {
    let mut instances: BTreeMap<u32, Vec<(Point3<f64>, &str)>> = BTreeMap::new();
    for ((point, &class), &instance) in sample.cloud.points().iter().zip(&labels.classes).zip(&labels.instances) {
        if instance > 0 {
            instances.entry(instance).or_default().push((sample.cloud.origin() + point.coords.cast(), names.of(class)));
        }
    }
    let foot = |points: Vec<(Point3<f64>, &str)>| {
        let [trunk, pole] = ["trunk", "pole"].map(|name| points.iter().filter(|point| point.1 == name).count());
        let lowest = points.iter().map(|point| point.0.z).fold(f64::INFINITY, f64::min);
        let low: Vec<_> =
            points.iter().filter(|point| point.0.z < lowest + FOOT_HEIGHT).map(|point| point.0.coords.xy()).collect();
        let kind = if trunk > pole { Kind::Tree } else { Kind::Pole };
        (trunk + pole > 0).then(|| (kind, low.iter().sum::<Vector2<f64>>() / low.len() as f64))
    };
    instances.into_values().filter_map(foot).collect()
}
