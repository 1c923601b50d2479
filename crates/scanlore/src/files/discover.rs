//! Discovery on files.

use std::io::Write;
use std::path::Path;

use scanlore_geometry::{Cloud, Point};
use scanlore_inference::Catalogue;
use scanlore_io::{Inputs, OutputDir};
use scanlore_report::{ClassRow, CloudView, DiscoveryReport};

use super::loaded::{Loaded, Route};
use super::{Job, Outcome, in_file, read_text};
use crate::discovery::has_points;
use crate::{Discovered, Discovery, Error, Labels, Stage, Watch};

const CATALOGUE: &str = "catalogue.json";
const REPORT: &str = "report.html";

/// Writes `clouds/`, `catalogue.json` and `report.html`.
///
/// With `poses`, or on a SemanticKITTI sequence folder, the scans are joined into one map first.
pub fn discover(job: &Job, poses: Option<&Path>, stages: &Discovery, watch: &mut Watch) -> Result<Outcome, Error> {
    let inputs = Inputs::find(&job.inputs)?;
    let poses = poses.or(inputs.sequence_poses.as_deref()).map(|path| inputs.poses(path)).transpose()?;
    let output = OutputDir::stage(&job.out, &inputs.files)?;
    let routes = Route::plan(&inputs.files, &output)?;
    [CATALOGUE, REPORT].iter().try_for_each(|name| output.check(name.as_ref()))?;
    protect_names(&job.out.join(CATALOGUE))?;

    let loaded = Loaded::read(&routes, job, watch)?;
    if !loaded.clouds.iter().any(has_points) {
        return Err(inputs.files.first().map_or(Error::NoPoints, |first| in_file(first)(Error::NoPoints)));
    }
    let map = poses.map(|poses| Cloud::merged(&loaded.clouds.iter().zip(poses).collect::<Vec<_>>())).transpose()?;
    let (clouds, names) = match &map {
        Some(map) => (std::slice::from_ref(map), vec![format!("{} scans, joined by their poses", routes.len())]),
        None => (loaded.clouds.as_slice(), routes.iter().map(|route| file_name(&route.input)).collect()),
    };
    let found = stages.discover_watched(clouds, watch)?;
    watch.run(Stage::Report, |_| {
        let (page, catalogue) =
            (report(&stages.settings.to_string(), &names, clouds, &found)?, found.catalogue.to_json()?);
        output.write(REPORT.as_ref(), |out| out.write_all(page.as_bytes()))?;
        Ok::<_, Error>(output.write(CATALOGUE.as_ref(), |out| out.write_all(catalogue.as_bytes()))?)
    })?;
    let labels = if map.is_some() { by_scan(&found.labels[0], &loaded.clouds) } else { found.labels };
    let clouds = loaded.write(&labels, job, &output, watch)?;
    output.commit()?;
    let classes = found.catalogue.classes.iter().map(Into::into).collect();
    Ok(Outcome { clouds, classes, catalogue: Some(job.out.join(CATALOGUE)), report: Some(job.out.join(REPORT)) })
}

/// Names are a person's work. A catalogue that cannot be read may hold some too.
fn protect_names(path: &Path) -> Result<(), Error> {
    if !path.exists() {
        return Ok(());
    }
    let is_named = |catalogue: Catalogue| catalogue.classes.iter().any(|entry| !entry.name.trim().is_empty());
    match Catalogue::from_json(&read_text(path)?).map(is_named) {
        Ok(false) => Ok(()),
        _ => Err(in_file(path)(Error::WouldLoseNames)),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn by_scan(map: &Labels, scans: &[Cloud]) -> Vec<Labels> {
    let mut end = 0;
    let cut = |scan: &Cloud| {
        end += scan.len();
        let span = end - scan.len()..end;
        Labels { classes: map.classes[span.clone()].to_vec(), instances: map.instances[span].to_vec() }
    };
    scans.iter().map(cut).collect()
}

fn report(method: &str, names: &[String], clouds: &[Cloud], found: &Discovered) -> Result<String, Error> {
    let view = |index: usize| {
        let points: &[Point] = clouds[index].points();
        let (classes, skipped) = (&found.labels[index].classes, clouds[index].skipped().total());
        CloudView { name: &names[index], points, classes, skipped }
    };
    let row = |entry: &scanlore_inference::Entry| {
        let scanlore_inference::Entry { rank, instances, points, plausibility, size, .. } = *entry;
        ClassRow { rank, name: None, instances, points, plausibility, size }
    };
    let classes = found.catalogue.classes.iter().map(row).collect();
    Ok(DiscoveryReport { method, clouds: (0..clouds.len()).map(view).collect(), classes }.to_html()?)
}
