//! Discovery on files.

use std::io::Write;
use std::path::Path;

use scanlore_inference::Catalogue;

use super::loaded::{Joining, Loaded, Plan};
use super::run::Run;
use super::{Job, Outcome, in_file, page, read_text};
use crate::discovery::has_points;
use crate::{Discovery, Error, Stage, Watch};

pub(super) const CATALOGUE: &str = "catalogue.json";
const REPORT: &str = "report.html";

/// Writes `clouds/`, `catalogue.json`, `report.html` and `run.json`.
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
    let (found, findings) = stages.discover_in_full(clouds, watch)?;
    watch.run(Stage::Report, |_| {
        let page = page::discovery(&stages.settings.to_string(), &loaded.names(), clouds, &found, findings)?;
        let catalogue = found.catalogue.to_json()?;
        output.write(REPORT.as_ref(), |out| out.write_all(page.as_bytes()))?;
        Ok::<_, Error>(output.write(CATALOGUE.as_ref(), |out| out.write_all(catalogue.as_bytes()))?)
    })?;
    let clouds = loaded.write(&found.labels, job, &output, watch)?;
    let mut run = Run::new(found.catalogue.clone(), job, true);
    loaded.record(found.objects, job, &mut run)?;
    run.write(&output)?;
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
    let is_named =
        |catalogue: Catalogue| catalogue.classes.iter().any(|entry| entry.hidden || !entry.name.trim().is_empty());
    match Catalogue::from_json(&read_text(path)?).map(is_named) {
        Ok(false) => Ok(()),
        _ => Err(in_file(path)(Error::WouldLoseNames)),
    }
}
