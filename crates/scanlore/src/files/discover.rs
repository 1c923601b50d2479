//! Discovery on files.

use std::io::Write;
use std::path::Path;

use scanlore_geometry::{Cloud, Point};
use scanlore_inference::Catalogue;
use scanlore_report::{ClassRow, CloudView, DiscoveryReport};

use super::loaded::{Joining, Loaded, Plan, Route};
use super::{Job, Outcome, in_file, read_text};
use crate::discovery::has_points;
use crate::{Discovered, Discovery, Error, Stage, Watch};

const CATALOGUE: &str = "catalogue.json";
const REPORT: &str = "report.html";

/// Writes `clouds/`, `catalogue.json` and `report.html`.
///
/// With `poses`, on a SemanticKITTI sequence folder, or in a tf frame in which the sensor moves, the scans are joined
/// into one map first.
pub fn discover(job: &Job, poses: Option<&Path>, stages: &Discovery, watch: &mut Watch) -> Result<Outcome, Error> {
    let Plan { routes, output, unused } = Plan::new(job, Joining::ByPoses(poses))?;
    [CATALOGUE, REPORT].iter().try_for_each(|name| output.check(name.as_ref()))?;
    protect_names(&job.out.join(CATALOGUE))?;

    let loaded = Loaded::read(&routes, job, watch)?;
    let clouds = &loaded.clouds;
    if !clouds.iter().any(has_points) {
        return Err(routes.first().map_or(Error::NoPoints, |first| in_file(&first.scan.path)(Error::NoPoints)));
    }
    let names: Vec<String> = loaded.scenes.iter().map(|scene| scene_name(scene)).collect();
    let found = stages.discover_watched(clouds, watch)?;
    watch.run(Stage::Report, |_| {
        let (page, catalogue) =
            (report(&stages.settings.to_string(), &names, clouds, &found)?, found.catalogue.to_json()?);
        output.write(REPORT.as_ref(), |out| out.write_all(page.as_bytes()))?;
        Ok::<_, Error>(output.write(CATALOGUE.as_ref(), |out| out.write_all(catalogue.as_bytes()))?)
    })?;
    let clouds = loaded.write(&found.labels, job, &output, watch)?;
    output.commit()?;
    let classes = found.catalogue.classes.iter().map(Into::into).collect();
    Ok(Outcome {
        clouds,
        unused,
        classes,
        catalogue: Some(job.out.join(CATALOGUE)),
        report: Some(job.out.join(REPORT)),
    })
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

fn scene_name(scene: &[Route]) -> String {
    match scene {
        [Route { scan, .. }] if scan.time.is_some() => scan.stem.display().to_string(),
        [Route { scan, .. }] => scan.path.file_name().unwrap_or_default().to_string_lossy().into(),
        _ => format!("{} scans, joined by their poses", scene.len()),
    }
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
