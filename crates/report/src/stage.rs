//! What the 3D view shows: tiles as one map, or else a few clouds to choose from, sampled to fit the page.

use nalgebra::Vector3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::CloudView;
use crate::pack::Lattice;
use crate::page::{base64, spread};
use crate::plan::frame::usual_box;

/// The most clouds to choose from, and the most points in all, which a browser still turns smoothly.
const MAX_VIEWS: usize = 12;
const MAX_POINTS: usize = 800_000;

/// One choice of the view.
#[derive(Serialize)]
pub(crate) struct View {
    pub(crate) name: String,
    /// The points that are shown, and those of its clouds.
    pub(crate) count: usize,
    pub(crate) total: usize,
    levels: usize,
    /// The size of a step of the lattice, and the corners of where most points are, from the lattice's own.
    step: [f64; 3],
    usual: [[f64; 3]; 2],
    /// The instances in it that have a thumbnail.
    pub(crate) thumbnails: Vec<u32>,
    /// For each point: x, y, z and the class in 16 bits, the instance in 32, and a byte for each level.
    #[serde(skip)]
    pub(crate) base64: String,
    #[serde(skip)]
    pub(crate) instances: FxHashSet<u32>,
}

/// The lowest and highest corner of where a cloud's points usually are.
type Corners = [Vector3<f64>; 2];

/// The views of all `clouds`, in at most `bytes`.
pub(crate) fn views(clouds: &[CloudView], bytes: usize) -> Vec<View> {
    let place = |cloud| {
        let &CloudView { points, origin, .. } = cloud;
        let (ranges, finite) = usual_box(points);
        (finite > 0).then(|| (cloud, [0, 1].map(|end| Vector3::from_fn(|axis, _| ranges[axis][end] + origin[axis]))))
    };
    let placed: Vec<(&CloudView, Corners)> = clouds.par_iter().filter_map(place).collect();
    let groups: Vec<&[_]> = match are_tiles(&placed) {
        true => vec![&placed],
        false => spread(placed.len(), MAX_VIEWS).map(|index| &placed[index..=index]).collect(),
    };
    let levels = placed.iter().map(|(cloud, _)| cloud.levels.len()).min().unwrap_or(0);
    let all: usize = groups.iter().copied().flatten().map(|(cloud, _)| cloud.points.len()).sum();
    let share = MAX_POINTS.min(bytes * 3 / 4 / (12 + levels)) as f64 / all.max(1) as f64;
    groups.into_par_iter().map(|group| View::new(group, levels, share.min(1.0))).collect()
}

/// Tiles lie side by side, whereas scans each surround their own sensor.
fn are_tiles(placed: &[(&CloudView, Corners)]) -> bool {
    let area = |[low, high]: Corners| (high - low).xy().map(|side| side.max(0.0)).product();
    let is_alone = |index: usize| {
        let (own, others) = (placed[index].1, placed.iter().enumerate().filter(|(other, _)| *other != index));
        others
            .into_iter()
            .all(|(_, (_, other))| area([own[0].sup(&other[0]), own[1].inf(&other[1])]) <= 0.7 * area(own))
    };
    let covered: f64 = placed.iter().map(|&(_, corners)| area(corners)).sum();
    placed.len() > 1
        && area(around(placed)) < 200.0 * covered
        && spread(placed.len(), 200).filter(|&index| is_alone(index)).count() * 2 > placed.len().min(200)
}

fn around(placed: &[(&CloudView, Corners)]) -> Corners {
    placed.iter().map(|&(_, corners)| corners).reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])]).unwrap_or_default()
}

impl View {
    fn new(group: &[(&CloudView, Corners)], levels: usize, share: f64) -> Self {
        let [low, high] = around(group);
        // Room for what stands at the rim or towers above the rest, but not for strays.
        let margin = ((high - low) / 4.0).add_scalar(60.0);
        let lattice = Lattice::new(low - margin, high + margin);
        let (mut bytes, mut instances, mut last) = (Vec::new(), FxHashSet::default(), 0);
        for (cloud, _) in group {
            let (origin, wanted) = (cloud.origin.into(), (cloud.points.len() as f64 * share) as usize);
            bytes.reserve(wanted * (12 + levels));
            for index in spread(cloud.points.len(), wanted) {
                let Some(place) = lattice.pack(&cloud.points[index], &origin) else { continue };
                let instance = cloud.instance(index);
                bytes.extend_from_slice(place.as_flattened());
                bytes.extend_from_slice(&u16::try_from(cloud.classes[index]).unwrap_or(u16::MAX).to_le_bytes());
                bytes.extend_from_slice(&instance.to_le_bytes());
                bytes.extend(cloud.levels[..levels].iter().map(|level| level[index]));
                if instance > 0 && std::mem::replace(&mut last, instance) != instance {
                    instances.insert(instance);
                }
            }
        }
        Self {
            name: if let [(only, _)] = group { only.name.into() } else { format!("{} tiles", group.len()) },
            count: bytes.len() / (12 + levels),
            total: group.iter().map(|(cloud, _)| cloud.total.max(cloud.points.len())).fold(0, usize::saturating_add),
            levels,
            step: lattice.step.into(),
            usual: [low, high].map(|corner| (corner - lattice.low).into()),
            thumbnails: Vec::new(),
            base64: base64(&bytes),
            instances,
        }
    }
}
