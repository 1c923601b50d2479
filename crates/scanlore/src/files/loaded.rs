//! Reading the inputs, and writing their labelled copies.

use std::path::{Path, PathBuf};

use scanlore_geometry::Cloud;
use scanlore_io::{CloudFile, OutputDir, output_stems};

use super::{CloudOutcome, Job};
use crate::{Error, Labels, Stage, Watch};

/// An input, and the place of its labelled copy within the output folder.
pub(super) struct Route {
    pub(super) input: PathBuf,
    pub(super) output: PathBuf,
}

impl Route {
    /// Fails, before any work is done, if a copy could not be written.
    pub(super) fn plan(files: &[PathBuf], output: &OutputDir) -> Result<Vec<Self>, Error> {
        let route = |(input, stem): (&PathBuf, PathBuf)| {
            let mut path = Path::new("clouds").join(stem);
            path.as_mut_os_string().push(".ply");
            output.check(&path)?;
            Ok(Self { input: input.clone(), output: path })
        };
        files.iter().zip(output_stems(files)?).map(route).collect()
    }
}

/// Some inputs, in memory.
pub(super) struct Loaded<'a> {
    routes: &'a [Route],
    files: Vec<CloudFile>,
    pub(super) clouds: Vec<Cloud>,
}

impl<'a> Loaded<'a> {
    pub(super) fn read(routes: &'a [Route], job: &Job, watch: &mut Watch) -> Result<Self, Error> {
        let read = |route: &Route| {
            let file = scanlore_io::read(&route.input)?;
            let cloud = file.to_cloud(&job.axes)?;
            Ok((file, cloud))
        };
        let (files, clouds) = watch.each(Stage::Read, routes, read)?.into_iter().unzip();
        Ok(Self { routes, files, clouds })
    }

    pub(super) fn write(
        &self,
        labels: &[Labels],
        job: &Job,
        output: &OutputDir,
        watch: &mut Watch,
    ) -> Result<Vec<CloudOutcome>, Error> {
        watch.each(Stage::Write, (self.routes, &self.files, &self.clouds, labels), |(route, file, cloud, labels)| {
            output.write(&route.output, |out| file.write_labelled_ply(out, &labels.classes, &labels.instances))?;
            Ok(CloudOutcome {
                input: route.input.display().to_string(),
                output: job.out.join(&route.output).display().to_string(),
                points: cloud.len(),
                labelled: labels.classes.iter().filter(|&&class| class > 0).count(),
                skipped: cloud.skipped(),
            })
        })
    }
}
