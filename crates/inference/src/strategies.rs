//! The two strategies of Moosmann and Sauerland (section 2.4).

use scanlore_clustering::Cluster;

use crate::{Class, Error, Evidence, Member, Model, Segment, Strategy, plausibility::Positions};

/// What occurs once does not repeat.
const MIN_INSTANCES: usize = 2;

/// Strategy A: the cluster of the largest segments becomes a class and claims their points; then
/// the next largest of what is left. No point is in two classes.
#[derive(Clone, Copy, Debug, Default)]
pub struct LargestFirst {
    /// The feature that measures scale. Without one, the logarithm of the point count does.
    pub scale_row: Option<usize>,
}

impl Strategy for LargestFirst {
    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error> {
        let features = evidence.features();
        if let Some(row) = self.scale_row.filter(|&row| row >= features.nrows() && features.ncols() > 0) {
            return Err(Error::Mismatch(format!("the scale is in row {row}, but there are {}", features.nrows())));
        }
        let mut by_scale: Vec<(f64, &Cluster)> =
            evidence.clusters().iter().map(|cluster| (self.mean_scale(evidence, cluster), cluster)).collect();
        by_scale.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (positions, mut claims) = (Positions::new(evidence), Claims::new(evidence));
        let mut classes = Vec::new();
        for (_, cluster) in by_scale {
            let instances = claims.unclaimed(&cluster.members);
            let Some(class) = class_of(cluster, &instances, &positions, evidence) else { continue };
            claims.claim(&instances);
            classes.push(class);
        }
        Ok(classes)
    }

    fn recognise(&self, models: &[Model], evidence: &Evidence) -> Result<Vec<Vec<Member>>, Error> {
        let mut claims = Claims::new(evidence);
        let take = |columns: Vec<usize>| {
            let instances = claims.unclaimed(&columns);
            claims.claim(&instances);
            as_members(&instances)
        };
        Ok(columns_in_reach(models, evidence)?.into_iter().map(take).collect())
    }
}

impl LargestFirst {
    fn mean_scale(&self, evidence: &Evidence, cluster: &Cluster) -> f64 {
        let scale = |&column: &usize| match self.scale_row {
            Some(row) => f64::from(evidence.features()[(row, column)]),
            None => {
                let Segment { tree, node } = evidence.segment(column);
                (evidence.trees()[tree].members(node).len() as f64).ln()
            }
        };
        cluster.members.iter().map(scale).sum::<f64>() / cluster.members.len() as f64
    }
}

/// The segments that share a point with an instance of an earlier class.
struct Claims<'a> {
    evidence: &'a Evidence<'a>,
    is_claimed: Vec<bool>,
}

impl<'a> Claims<'a> {
    fn new(evidence: &'a Evidence<'a>) -> Self {
        Self { evidence, is_claimed: vec![false; evidence.features().ncols()] }
    }

    fn unclaimed(&self, columns: &[usize]) -> Vec<Segment> {
        self.evidence.outermost(columns.iter().copied().filter(|&column| !self.is_claimed[column]))
    }

    fn claim(&mut self, instances: &[Segment]) {
        for &Segment { tree, node } in instances {
            let nodes = &self.evidence.trees()[tree];
            for node in nodes.subtree(node).chain(nodes.path_to_root(node)) {
                self.is_claimed[self.evidence.column(Segment { tree, node })] = true;
            }
        }
    }
}

/// Strategy B: every cluster that repeats is a class, ranked by plausibility. A point can be in several.
#[derive(Clone, Copy, Debug, Default)]
pub struct MostPlausibleFirst;

impl Strategy for MostPlausibleFirst {
    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error> {
        let positions = Positions::new(evidence);
        let as_class = |cluster: &Cluster| {
            class_of(cluster, &evidence.outermost(cluster.members.iter().copied()), &positions, evidence)
        };
        let mut classes: Vec<Class> = evidence.clusters().iter().filter_map(as_class).collect();
        classes.sort_by(|a, b| b.plausibility.total_cmp(&a.plausibility));
        Ok(classes)
    }

    fn recognise(&self, models: &[Model], evidence: &Evidence) -> Result<Vec<Vec<Member>>, Error> {
        let members = |columns: Vec<usize>| as_members(&evidence.outermost(columns.into_iter()));
        Ok(columns_in_reach(models, evidence)?.into_iter().map(members).collect())
    }
}

fn class_of(cluster: &Cluster, instances: &[Segment], positions: &Positions, evidence: &Evidence) -> Option<Class> {
    let distances = || cluster.members.iter().map(|&column| manhattan(evidence.vector(column), &cluster.centre));
    (instances.len() >= MIN_INSTANCES).then(|| Class {
        model: Model {
            centre: cluster.centre.clone(),
            spread: distances().sum::<f32>() / cluster.members.len() as f32,
            reach: distances().fold(0.0, f32::max),
        },
        plausibility: positions.plausibility(instances),
        members: as_members(instances),
    })
}

fn as_members(instances: &[Segment]) -> Vec<Member> {
    instances.iter().map(|&segment| Member { segment, object: Some(segment.node) }).collect()
}

/// For each model, the segments that lie nearest to it and within its reach.
fn columns_in_reach(models: &[Model], evidence: &Evidence) -> Result<Vec<Vec<usize>>, Error> {
    evidence.check_models(models)?;
    let mut columns = vec![Vec::new(); models.len()];
    for column in 0..evidence.features().ncols() {
        let nearest = Model::nearest(models, evidence.vector(column), manhattan);
        if let Some((class, _)) = nearest.filter(|&(class, distance)| distance <= models[class].reach) {
            columns[class].push(column);
        }
    }
    Ok(columns)
}

fn manhattan(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}
