//! Classifying files, a few at a time, so that memory does not grow with their number.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;
use scanlore_inference::Catalogue;
use scanlore_io::Format;

use super::loaded::{Joining, Loaded, Plan};
use super::naming::{LABEL_IDS, Naming};
use super::run::Run;
use super::{ClassOutcome, Job, Outcome, in_file, read_catalogue};
use crate::scene::batches;
use crate::{Classifier, Error, Labels, Object, Stage, Watch};

/// A classifier with the catalogue in a file.
pub fn read_classifier(path: &Path) -> Result<Classifier, Error> {
    Classifier::new(read_catalogue(path)?).map_err(in_file(path))
}

/// Writes `clouds/` and `run.json`. Instances are numbered over all inputs, and none is in two.
pub fn classify(job: &Job, classifier: &mut Classifier, watch: &mut Watch) -> Result<Outcome, Error> {
    let catalogue = classifier.catalogue().clone();
    if !job.ids.is_empty() && job.format != Some(Format::Label) {
        return Err(Error::Export("--ids is for --format label".into()));
    }
    let ids =
        (job.format == Some(Format::Label)).then(|| Naming::new(&catalogue).ids(&job.ids, LABEL_IDS)).transpose()?;
    let mut run = Run::new(catalogue, job, false);
    let Plan { routes, output, unused } = Plan::new(job, Joining::None)?;
    let (mut clouds, mut tally) = (Vec::new(), Tally::default());
    // Points are guessed from the size: 8 bytes lies between a compressed point and a plain one.
    let sizes = routes.iter().map(|route| route.scan.size() as usize / 8);
    for batch in batches(sizes) {
        let loaded = Loaded::read(&routes[batch.clone()], job, watch)?;
        for (cloud, route) in loaded.clouds.iter().zip(&routes[batch]) {
            classifier.check(cloud).map_err(in_file(&route.scan.path))?;
        }
        let mut labels = classifier.classify_watched(&loaded.clouds, watch)?.to_vec();
        let mut objects = watch.unheard(|watch| watch.run(Stage::Inference, |_| classifier.objects(&loaded.clouds)))?;
        tally.add(&mut labels, &mut objects);
        loaded.record(objects, job, &mut run)?;
        ids.iter().for_each(|ids| labels.iter_mut().for_each(|labels| ids.apply(labels)));
        clouds.extend(loaded.write(&labels, job, &output, watch)?);
    }
    run.write(&output)?;
    output.commit()?;
    Ok(Outcome { clouds, unused, classes: tally.classes(classifier.catalogue()), catalogue: None, report: None })
}

#[derive(Default)]
struct Tally {
    /// The instances of the batches so far.
    instances: u32,
    /// The points and instances of each class.
    classes: BTreeMap<u32, [usize; 2]>,
}

impl Tally {
    /// Counts a batch, and numbers its instances after those of the earlier ones.
    fn add(&mut self, batch: &mut [Labels], objects: &mut [Object]) {
        let (earlier, mut seen) = (self.instances, FxHashSet::default());
        for object in objects {
            object.instance += earlier;
            self.instances = self.instances.max(object.instance);
        }
        for labels in batch {
            for (&class, instance) in labels.classes.iter().zip(&mut labels.instances) {
                let [points, instances] = self.classes.entry(class).or_default();
                *points += 1;
                if *instance > 0 {
                    *instances += usize::from(seen.insert((class, *instance)));
                    *instance += earlier;
                }
            }
        }
    }

    /// A row for each class that is not hidden, and has not merged into another.
    fn classes(&self, catalogue: &Catalogue) -> Vec<ClassOutcome> {
        let own = catalogue.classes.iter().zip(catalogue.ids()).filter(|(entry, id)| entry.rank == *id);
        let row = |(entry, id)| {
            let [points, instances] = self.classes.get(&id).copied().unwrap_or_default();
            ClassOutcome { points, instances, ..ClassOutcome::from(entry) }
        };
        own.map(row).collect()
    }
}
