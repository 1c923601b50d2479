//! The default strategy: cut each tree where its segments look most like what repeats elsewhere.

use scanlore_clustering::{Cluster, squared_distance};
use scanlore_geometry::Surface;
use scanlore_segtree::{Form, SegmentTree, StandingObjects};

use crate::{Class, Error, Evidence, Member, Model, Segment, Strategy};

/// A smaller segment, in points of the surface, teaches nothing; a smaller object is no instance.
const MIN_SIZE: usize = 10;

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
        Self { object_level: StandingObjects::OBJECT_LEVEL, caution: t("CAUTION", 1e9), stem_weight: t("STEMW", 2.5) }
    }
}

impl Strategy for BestFit {
    fn weights(&self, surface: &Surface, tree: &SegmentTree) -> Vec<f32> {
        let mut weights = vec![0.0; tree.len()];
        let units = tree.at_level(self.object_level).flat_map(|object| units(tree, object));
        for unit in units.filter(|&unit| tree.members(unit).len() >= MIN_SIZE) {
            let points: f32 = tree.members(unit).iter().map(|&point| surface.counts()[point as usize] as f32).sum();
            weights[unit] = points * match tree.nodes()[unit].form { Form::Stem => self.stem_weight, Form::Compact => t("COMPW", 0.6), _ => 1.0 };
        }
        weights
    }

    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error> {
        let mut clusters: Vec<&Cluster> = evidence.clusters().iter().collect();
        clusters.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let models: Vec<Model> = clusters.iter().map(|cluster| model_of(cluster, evidence)).collect();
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
        let variance = models.iter().map(|model| model.spread.powi(2)).sum::<f32>() / models.len().max(1) as f32;
        let mut members = vec![Vec::new(); models.len()];
        for (index, tree) in evidence.trees().iter().enumerate().filter(|_| !models.is_empty()) {
            let segment = |node| Segment { tree: index, node };
            let nearest = |node| Model::nearest(models, evidence.vector(evidence.column(segment(node))), squared_distance);
            let fits: Vec<(usize, f32)> = (0..tree.len()).filter_map(nearest).collect();
            let cut = Cut { tree, fits: &fits, object_level: self.object_level, toll: self.caution * variance };
            for root in (0..tree.len()).filter(|&node| tree.nodes()[node].parent.is_none()) {
                for (unit, object) in cut.best(root).1 {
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

/// A way to cover a node: its misfit, and its units, each with its object.
type Choice = (f32, Vec<(usize, usize)>);

struct Cut<'a> {
    tree: &'a SegmentTree,
    /// Each node's nearest class, and its squared distance.
    fits: &'a [(usize, f32)],
    object_level: usize,
    /// The misfit that each point is charged for leaving the object level.
    toll: f32,
}

impl Cut<'_> {
    fn best(&self, node: usize) -> Choice {
        let children = || self.tree.children(node);
        if self.tree.nodes()[node].level > self.object_level {
            let apart = together(children().map(|child| self.best(child)));
            return cheaper(apart, self.alone(node));
        }
        let plain = |node: usize, units: Vec<usize>, object| {
            (units.iter().map(|&unit| self.misfit(unit)).sum::<f32>() + 0.0 * node as f32, units.iter().map(|&unit| (unit, object)).collect())
        };
        if self.tree.nodes()[node].form == Form::Assembly {
            // A core may leave the assembly; a part never does.
            let stay = |child| plain(child, self.tree.leaves(child).collect(), node);
            let is_core = |child: usize| self.tree.subtree(child).len() > 1 || self.tree.nodes()[child].level > 0;
            together(children().map(|child| if is_core(child) { cheaper(stay(child), self.alone(child)) } else { stay(child) }))
        } else {
            let covered: usize = children().map(|child| self.tree.members(child).len()).sum();
            let whole = plain(node, vec![node], node);
            if covered == self.tree.members(node).len() { cheaper(whole, together(children().map(|child| self.alone(child)))) } else { whole }
        }
    }

    /// The node as an object of its own, away from the object level.
    fn alone(&self, node: usize) -> Choice {
        (self.misfit(node) + self.toll * self.tree.members(node).len() as f32, vec![(node, node)])
    }

    fn misfit(&self, node: usize) -> f32 {
        self.fits[node].1 * self.tree.members(node).len() as f32
    }
}

fn cheaper(usual: Choice, other: Choice) -> Choice {
    if other.0 < usual.0 { other } else { usual }
}

fn together(choices: impl Iterator<Item = Choice>) -> Choice {
    choices.fold((0.0, Vec::new()), |(misfit, mut units), choice| {
        units.extend(choice.1);
        (misfit + choice.0, units)
    })
}

fn model_of(cluster: &Cluster, evidence: &Evidence) -> Model {
    let distances = || cluster.members.iter().map(|&column| squared_distance(evidence.vector(column), &cluster.centre));
    let spread = (distances().sum::<f32>() / cluster.members.len() as f32).sqrt();
    Model { centre: cluster.centre.clone(), spread, reach: t("REACH", 3.0) * spread.max(t("FLOOR", 1.0)) }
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
fn t(n: &str, d: f32) -> f32 { std::env::var(n).map_or(d, |v| v.parse().unwrap()) } // TUNE
