//! From the folder of a run to what the next tool opens.

mod examples;
mod inventory;
mod prelabels;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rustc_hash::FxHashMap;
use scanlore_inference::{Catalogue, Entry};
use scanlore_io::{Axes, CloudFile, Format, OutputDir};
use serde::Serialize;

use super::discover::CATALOGUE;
use super::naming::Naming;
use super::run::{Run, RunCloud};
use super::{in_file, read_catalogue};
use crate::scene::batches;
use crate::{Error, Labels, Stage, Watch};
use examples::Examples;
use prelabels::Prelabels;

/// What to export, from where and to where.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportJob {
    /// The folder that [`discover`](super::discover) or [`classify`](super::classify) wrote.
    pub input: PathBuf,
    /// The folder for the results.
    pub out: PathBuf,
    /// The catalogue with the names, if not the run's own.
    pub catalogue: Option<PathBuf>,
    /// The classes to export, by name or rank. Without any, all that are not hidden.
    pub classes: Vec<String>,
    /// What to write.
    pub products: Vec<Product>,
    /// The id of each class in pre-labels. If there are any, other classes are left out of those.
    pub ids: Vec<(String, u32)>,
    /// The format of the examples, if not PLY.
    pub format: Option<Format>,
}

/// Something that [`export`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// `inventory.csv` and `inventory.fgb`: a row for each instance.
    Inventory,
    /// `labels/`: SemanticKITTI's `.label` files.
    Labels,
    /// `cuboids/`: a Datumaro data set, for CVAT.
    Cuboids,
    /// `las/`: the clouds with LAS's standard classification set.
    Las,
    /// `examples/`: a cloud for each instance, in a folder for each class.
    Examples,
}

impl FromStr for Product {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let all = [Self::Inventory, Self::Labels, Self::Cuboids, Self::Las, Self::Examples];
        let found = all.into_iter().find(|product| format!("{product:?}").eq_ignore_ascii_case(text.trim()));
        found.ok_or(Error::Setting("expected inventory, labels, cuboids, las or examples"))
    }
}

/// What an export wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Exported {
    /// The number of instances of each exported class.
    pub classes: BTreeMap<String, usize>,
    /// The files and folders.
    pub written: Vec<PathBuf>,
}

/// What all products share.
struct Context<'a> {
    job: &'a ExportJob,
    run: &'a Run,
    axes: Axes,
    naming: Naming,
    /// For each instance that is exported, the place of its class in the naming, and its fit.
    chosen: FxHashMap<u32, (usize, f32)>,
    output: OutputDir,
}

/// A labelled cloud, read back.
struct Labelled<'a> {
    record: &'a RunCloud,
    /// Its path below `clouds/`, without the extension.
    stem: String,
    file: CloudFile,
    labels: Labels,
}

/// Writes the products of `job`. Nothing appears unless all of them are whole.
pub fn export(job: &ExportJob, watch: &mut Watch) -> Result<Exported, Error> {
    let run = watch.run(Stage::Read, |_| Run::read(&job.input))?;
    let mut naming = Naming::new(&catalogue(job, &run)?);
    naming.choose(&job.classes)?;
    let mut prelabels = Prelabels::new(job, &naming)?;
    let clouds: Vec<(usize, &RunCloud)> = run
        .scenes
        .iter()
        .enumerate()
        .flat_map(|(index, scene)| scene.clouds.iter().map(move |cloud| (index, cloud)))
        .collect();
    let needs_clouds = job.products.iter().any(|product| *product != Product::Inventory);
    if needs_clouds {
        naming.check_against(&run.catalogue)?;
    }
    let inputs = clouds.iter().flat_map(|(_, cloud)| [job.input.join(&cloud.file), cloud.source.clone().into()]);
    let output = OutputDir::stage(&job.out, &Vec::from_iter(inputs.chain(job.catalogue.clone())))?;
    let chosen = run.objects.iter().filter_map(|object| Some((object.instance, naming.class_of(object)?))).collect();
    let context = Context { job, run: &run, axes: run.axes()?, naming, chosen, output };

    let mut written = Vec::new();
    if job.products.contains(&Product::Inventory) {
        written.extend(watch.run(Stage::Write, |_| inventory::write(&context))?);
    }
    let mut examples = job.products.contains(&Product::Examples).then(|| Examples::new(&context)).transpose()?;
    for batch in batches(clouds.iter().filter(|_| needs_clouds).map(|(_, cloud)| cloud.points)) {
        let loaded = watch.each(Stage::Read, &clouds[batch.clone()], |(_, cloud)| Labelled::read(&job.input, cloud))?;
        for (cloud, &(scene, _)) in loaded.iter().zip(&clouds[batch]) {
            examples
                .iter_mut()
                .try_for_each(|examples| watch.run(Stage::Write, |_| examples.add(&context, scene, cloud)))?;
        }
        let frames = watch.each(Stage::Write, loaded, |cloud| prelabels.write(&context, cloud))?;
        prelabels.frames.extend(frames.into_iter().flatten());
    }
    written.extend(prelabels.finish(&context)?);
    written.extend(examples.map(|examples| examples.finish(&context)).transpose()?);

    let Context { naming, chosen, output, .. } = context;
    output.commit()?;
    let mut counts = vec![0; naming.classes.len()];
    chosen.values().for_each(|&(place, _)| counts[place] += 1);
    let rows = naming.classes.into_iter().zip(counts).zip(naming.is_chosen).filter(|(_, is_chosen)| *is_chosen);
    let classes = rows.map(|(((_, name), count), _)| (name, count)).collect();
    Ok(Exported { classes, written: written.iter().map(|path| job.out.join(path)).collect() })
}

/// The names to use. They must be for the very classes that the run used; some may have been deleted.
fn catalogue(job: &ExportJob, run: &Run) -> Result<Catalogue, Error> {
    let own = Some(job.input.join(CATALOGUE)).filter(|path| run.is_discovery && path.is_file());
    let Some(path) = job.catalogue.clone().or(own) else { return Ok(run.catalogue.clone()) };
    let catalogue = read_catalogue(&path)?;
    let known: FxHashMap<u32, &Entry> = run.catalogue.classes.iter().map(|entry| (entry.rank, entry)).collect();
    let differs = |entry: &Entry| known.get(&entry.rank).map(|known| known.model != entry.model);
    let has_shared = catalogue.classes.iter().any(|entry| differs(entry) == Some(false) && entry.features().is_some());
    let is_own =
        (has_shared || known.len() <= 1) && !catalogue.classes.iter().any(|entry| differs(entry) == Some(true));
    if !is_own {
        let cause = format!("it is from another run than {}; classify the clouds with it first", job.input.display());
        return Err(in_file(&path)(Error::Export(cause)));
    }
    Ok(catalogue)
}

impl<'a> Labelled<'a> {
    fn read(folder: &Path, record: &'a RunCloud) -> Result<Self, Error> {
        let (path, relative) = (folder.join(&record.file), Path::new(&record.file));
        let refuse = |cause: &str| in_file(&path)(Error::Export(cause.into()));
        if Format::for_input(&path) == Format::Label {
            return Err(refuse(
                "it holds no points, so only an inventory can be made; run again with another --format",
            ));
        }
        let file = scanlore_io::read(&path)?;
        if file.len() != record.points {
            return Err(refuse("it has changed since the run, as its number of points shows"));
        }
        let [classes, instances] = file.labels()?;
        let stem =
            relative.with_extension("").iter().skip(1).map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        Ok(Self { record, stem, file, labels: Labels { classes, instances } })
    }

    /// The places of the points of each instance that is exported.
    fn instances(&self, context: &Context) -> BTreeMap<u32, Vec<u32>> {
        let mut places: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for (place, instance) in
            (0..).zip(&self.labels.instances).filter(|(_, instance)| context.chosen.contains_key(instance))
        {
            places.entry(*instance).or_default().push(place);
        }
        places.into_iter().collect()
    }
}
