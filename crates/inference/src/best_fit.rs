//! The default strategy: cut each tree where its segments look most like what repeats elsewhere.

use scanlore_clustering::{Cluster, squared_distance};
use scanlore_geometry::Surface;
use scanlore_segtree::{Form, SegmentTree, StandingObjects};

use crate::cut::Cut;
use crate::{Class, Error, Evidence, Member, Model, Segment, Strategy};

/// A smaller segment, in points of the surface, teaches nothing; a smaller object is no instance.
const MIN_SIZE: usize = 10;
/// A segment fits a class up to this many spreads from its centre.
const REACH: f32 = 2.0;

/// Learns classes from the objects at one level of the trees, or from their parts if they are
/// assemblies. It then splits or joins objects wherever that makes them fit those classes clearly better.
///
/// Classes are ranked by their weight of evidence. Stems count extra, since they are rare in points
/// and are what people count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BestFit {
    /// The level of the trees that holds the likeliest objects.
    pub object_level: usize,
    /// How much better another level must fit, against the classes' mean variance. Infinity keeps
    /// the cut flat.
    pub caution: f32,
    /// How much more a stem's points count than others.
    pub stem_weight: f32,
}

impl Default for BestFit {
    /// For the trees of [`StandingObjects`].
    fn default() -> Self {
        Self { object_level: StandingObjects::OBJECT_LEVEL, caution: 0.5, stem_weight: 5.0 }
    }
}

impl Strategy for BestFit {
    fn weights(&self, surface: &Surface, tree: &SegmentTree) -> Vec<f32> {
        let mut weights = vec![0.0; tree.len()];
        let units = tree.at_level(self.object_level).flat_map(|object| units(tree, object));
        for unit in units.filter(|&unit| tree.members(unit).len() >= MIN_SIZE) {
            let points: f32 = tree.members(unit).iter().map(|&point| surface.counts()[point as usize] as f32).sum();
            weights[unit] = if tree.nodes()[unit].form == Form::Stem { points * self.stem_weight } else { points };
        }
        weights
    }

    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error> {
        let mut clusters: Vec<&Cluster> = evidence.clusters().iter().collect();
        clusters.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let models = models_of(&clusters, evidence);
        let members = self.recognise(&models, evidence)?;
        let class = |(index, members): (usize, Vec<Member>)| Class {
            plausibility: plausibility(index, &models, clusters[index], evidence),
            model: models[index].clone(),
            members,
        };
        Ok(members.into_iter().enumerate().map(class).collect())
    }

    fn recognise(&self, models: &[Model], evidence: &Evidence) -> Result<Vec<Vec<Member>>, Error> {
        evidence.check_models(models)?;
        let toll = self.caution * mean_square(models.iter().map(|model| model.spread));
        let mut members = vec![Vec::new(); models.len()];
        for (index, tree) in evidence.trees().iter().enumerate().filter(|_| !models.is_empty()) {
            let segment = |node| Segment { tree: index, node };
            let nearest =
                |node| Model::nearest(models, evidence.vector(evidence.column(segment(node))), squared_distance);
            let fits: Vec<(usize, f32)> = (0..tree.len()).filter_map(nearest).collect();
            let cut = Cut { tree, fits: &fits, object_level: self.object_level, toll };
            for root in (0..tree.len()).filter(|&node| tree.nodes()[node].parent.is_none()) {
                for (unit, object) in cut.best(root).units {
                    let (class, distance) = fits[unit];
                    let object = (tree.members(object).len() >= MIN_SIZE).then_some(object);
                    if distance.sqrt() <= models[class].reach {
                        members[class].push(Member { segment: segment(unit), object });
                    }
                }
            }
        }
        Ok(members)
    }
}

/// The segments that give an object its classes.
fn units(tree: &SegmentTree, object: usize) -> Vec<usize> {
    if tree.nodes()[object].form == Form::Assembly { tree.leaves(object).collect() } else { vec![object] }
}

fn models_of(clusters: &[&Cluster], evidence: &Evidence) -> Vec<Model> {
    let spread = |cluster: &&Cluster| {
        let distance = |&column: &usize| squared_distance(evidence.vector(column), &cluster.centre).sqrt();
        mean_square(cluster.members.iter().map(distance)).sqrt()
    };
    let spreads: Vec<f32> = clusters.iter().map(spread).collect();
    // A class of few members has not shown its true spread.
    let usual = mean_square(spreads.iter().copied()).sqrt();
    let model = |(cluster, spread): (&&Cluster, f32)| Model {
        centre: cluster.centre.clone(),
        spread,
        reach: REACH * spread.max(usual),
    };
    clusters.iter().zip(spreads).map(model).collect()
}

fn mean_square(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1) as f32;
    values.map(|value| value * value).sum::<f32>() / count
}

/// How much nearer the members lie to their own class than to the next, discounted when they are few.
fn plausibility(own: usize, models: &[Model], cluster: &Cluster, evidence: &Evidence) -> f32 {
    let margin = |&column: &usize| {
        let distance = |model: &Model| squared_distance(evidence.vector(column), &model.centre);
        let others = models.iter().enumerate().filter(|&(index, _)| index != own).map(|(_, model)| distance(model));
        (1.0 - distance(&models[own]) / others.fold(f32::INFINITY, f32::min)).max(0.0)
    };
    let count = cluster.members.len() as f32;
    cluster.members.iter().map(margin).sum::<f32>() / count * (1.0 - 1.0 / count)
}
