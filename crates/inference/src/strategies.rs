//! The two strategies of Moosmann and Sauerland (section 2.4).

use scanlore_clustering::Cluster;

use crate::{Class, Error, Evidence, Segment, Strategy, plausibility::Positions};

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

        let positions = Positions::new(evidence);
        let mut claimed = vec![false; features.ncols()];
        let mut classes = Vec::new();
        for (_, cluster) in by_scale {
            let instances = evidence.outermost(cluster.members.iter().copied().filter(|&column| !claimed[column]));
            let Some(class) = class_of(cluster, instances, &positions) else { continue };
            for &Segment { tree, node } in &class.instances {
                let nodes = &evidence.trees()[tree];
                for node in nodes.subtree(node).chain(nodes.path_to_root(node)) {
                    claimed[evidence.column(Segment { tree, node })] = true;
                }
            }
            classes.push(class);
        }
        Ok(classes)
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

/// Strategy B: every cluster that repeats is a class, ranked by plausibility. A point can be in several.
#[derive(Clone, Copy, Debug, Default)]
pub struct MostPlausibleFirst;

impl Strategy for MostPlausibleFirst {
    fn infer(&self, evidence: &Evidence) -> Result<Vec<Class>, Error> {
        let positions = Positions::new(evidence);
        let as_class =
            |cluster: &Cluster| class_of(cluster, evidence.outermost(cluster.members.iter().copied()), &positions);
        let mut classes: Vec<Class> = evidence.clusters().iter().filter_map(as_class).collect();
        classes.sort_by(|a, b| b.plausibility.total_cmp(&a.plausibility));
        Ok(classes)
    }
}

fn class_of(cluster: &Cluster, instances: Vec<Segment>, positions: &Positions) -> Option<Class> {
    (instances.len() >= MIN_INSTANCES).then(|| Class {
        plausibility: positions.plausibility(&instances),
        centre: cluster.centre.clone(),
        instances,
    })
}
