//! How good a discovery run is, against SemanticKITTI-style truth.
//!
//! A truth label holds the class id in its low half and the instance in its high half.
//! Points with class id 0 or 1 are unlabelled, and are left out of every figure.

use std::collections::{BTreeMap, BTreeSet};

/// A person names this many classes.
const NAMED_CLASSES: usize = 20;
/// True instances of this many points or fewer are too small to be asked for.
const SMALLEST_INSTANCE: usize = 50;
/// A group with fewer points is left out of the mean.
const SMALLEST_GROUP: usize = 500;

/// The names that a class can get, with the truth ids that each stands for.
const GROUPS: [(&str, &[u32]); 8] = [
    ("ground", &[40, 44, 48, 49, 60, 72]),
    ("building", &[50]),
    ("fence", &[51]),
    ("vegetation", &[70]),
    ("trunk", &[71]),
    ("pole", &[80, 81]),
    ("vehicle", &[10, 13, 16, 18, 20, 252, 256, 257, 258, 259]),
    ("person", &[11, 15, 30, 31, 32, 253, 254, 255]),
];
const GROUND: usize = 0;
const VEHICLE: usize = 6;
const OTHER: usize = GROUPS.len();

/// One cloud's truth and result, point by point.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<'a> {
    /// The truth labels.
    pub truth: &'a [u32],
    /// The rank of each point's class, or 0.
    pub classes: &'a [u32],
    /// Each point's instance, or 0.
    pub instances: &'a [u32],
}

/// The figures of one run. Each is `None` where the truth cannot give it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// Over true instances, the mean of `sum(overlap × IoU) / size` over the predicted instances that touch one.
    pub s_assoc: Option<f64>,
    /// The mean of `iou`.
    pub named_miou: Option<f64>,
    /// The F1 of instances named "vehicle" against true vehicles, at IoU 0.5.
    pub vehicle_f1: Option<f64>,
    /// The IoU of each group, once the first 20 classes have their names.
    pub iou: Vec<(&'static str, f64)>,
}

/// The group that each of the first 20 classes is named as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names([usize; NAMED_CLASSES + 1]);

impl Names {
    /// Names each class after most of its points, as a person would.
    pub fn by_majority(clouds: &[Labelled]) -> Self {
        let mut names = confusion(clouds).map(|votes| {
            (0..=OTHER).rev().filter(|&group| votes[group] > 0).max_by_key(|&group| votes[group]).unwrap_or(OTHER)
        });
        names[0] = OTHER;
        Self(names)
    }

    /// The name of a class.
    pub fn of(&self, class: u32) -> &'static str {
        GROUPS.get(self.group_of(class)).map_or("other", |(name, _)| name)
    }

    fn group_of(&self, class: u32) -> usize {
        self.0.get(class as usize).copied().unwrap_or(OTHER)
    }
}

/// Scores `clouds` under `names`, which may come from another run with the same classes.
pub fn score(clouds: &[Labelled], names: &Names) -> Scores {
    let iou = group_ious(clouds, names);
    let association = clouds.iter().flat_map(|cloud| true_instances(cloud, |_| true)).filter(TrueInstance::is_large);
    Scores {
        s_assoc: mean(association.map(|instance| instance.association())),
        named_miou: mean(iou.iter().map(|&(_, value)| value)),
        vehicle_f1: vehicle_f1(clouds, names),
        iou,
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Labelled<'_> {
    fn known_points(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        let points = self.truth.iter().zip(self.classes).zip(self.instances);
        points.map(|((&truth, &class), &instance)| (truth, class, instance)).filter(|point| point.0 & 0xffff > 1)
    }

    fn instance_sizes(&self, counts: impl Fn(u32) -> bool) -> BTreeMap<u32, usize> {
        let mut sizes = BTreeMap::new();
        for (_, _, instance) in self.known_points().filter(|&(_, class, instance)| instance > 0 && counts(class)) {
            *sizes.entry(instance).or_default() += 1;
        }
        sizes
    }
}

/// Whether a truth label is of the group "ground".
pub fn is_ground(truth: u32) -> bool {
    true_group(truth) == GROUND
}

fn true_group(truth: u32) -> usize {
    GROUPS.iter().position(|(_, ids)| ids.contains(&(truth & 0xffff))).unwrap_or(OTHER)
}

/// Points by class and true group. Row 0 holds those of no named class.
fn confusion(clouds: &[Labelled]) -> [[usize; OTHER + 1]; NAMED_CLASSES + 1] {
    let mut counts = [[0; OTHER + 1]; NAMED_CLASSES + 1];
    for (truth, class, _) in clouds.iter().flat_map(Labelled::known_points) {
        counts[if class as usize <= NAMED_CLASSES { class as usize } else { 0 }][true_group(truth)] += 1;
    }
    counts
}

fn group_ious(clouds: &[Labelled], names: &Names) -> Vec<(&'static str, f64)> {
    let counts = confusion(clouds);
    let iou_of = |(group, &(name, _)): (usize, &(&'static str, _))| {
        let named = || counts.iter().zip(names.0).filter(|&(_, name)| name == group).map(|(row, _)| row);
        let hits: usize = named().map(|row| row[group]).sum();
        let claimed: usize = named().flatten().sum();
        let present: usize = counts.iter().map(|row| row[group]).sum();
        (present >= SMALLEST_GROUP).then(|| (name, hits as f64 / (claimed + present - hits) as f64))
    };
    GROUPS.iter().enumerate().filter_map(iou_of).collect()
}

struct TrueInstance {
    label: u32,
    size: usize,
    /// Each predicted instance that touches it: its id, the points they share, and their IoU.
    overlaps: Vec<(u32, usize, f64)>,
}

impl TrueInstance {
    fn is_large(&self) -> bool {
        self.size > SMALLEST_INSTANCE
    }

    fn association(&self) -> f64 {
        self.overlaps.iter().map(|&(_, shared, iou)| shared as f64 * iou).sum::<f64>() / self.size as f64
    }
}

/// Only points whose class `counts` are part of a predicted instance.
fn true_instances(cloud: &Labelled, counts: impl Fn(u32) -> bool) -> Vec<TrueInstance> {
    let sizes = cloud.instance_sizes(&counts);
    let mut shared: BTreeMap<u32, BTreeMap<u32, usize>> = BTreeMap::new();
    for (truth, class, instance) in cloud.known_points().filter(|point| point.0 >> 16 > 0) {
        *shared.entry(truth).or_default().entry(if counts(class) { instance } else { 0 }).or_default() += 1;
    }
    let summarise = |(label, shared): (u32, BTreeMap<u32, usize>)| {
        let size = shared.values().sum();
        let overlap = |(&id, &both): (&u32, &usize)| (id, both, both as f64 / (size + sizes[&id] - both) as f64);
        TrueInstance { label, size, overlaps: shared.range(1..).map(overlap).collect() }
    };
    shared.into_iter().map(summarise).collect()
}

fn vehicle_f1(clouds: &[Labelled], names: &Names) -> Option<f64> {
    let is_vehicle = |class| names.group_of(class) == VEHICLE;
    let (mut matched, mut present, mut claimed) = (0, 0, 0);
    for cloud in clouds {
        let sizes = cloud.instance_sizes(is_vehicle).into_iter();
        let mut claims: BTreeSet<u32> = sizes.filter(|&(_, size)| size > SMALLEST_INSTANCE).map(|(id, _)| id).collect();
        for vehicle in true_instances(cloud, is_vehicle).iter().filter(|truth| true_group(truth.label) == VEHICLE) {
            let hit = vehicle.overlaps.iter().find(|overlap| overlap.2 > 0.5).map(|overlap| overlap.0);
            if vehicle.is_large() {
                present += 1;
                matched += usize::from(hit.is_some());
                claims.extend(hit);
            } else if let Some(id) = hit {
                // Finding a vehicle that was too small to ask for is no error.
                claims.remove(&id);
            }
        }
        claimed += claims.len();
    }
    (present > 0).then(|| 2.0 * matched as f64 / (present + claimed) as f64)
}
