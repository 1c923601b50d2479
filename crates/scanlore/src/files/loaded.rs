//! Reading the inputs, and writing their labelled copies.

use std::io::Write;
use std::path::{Path, PathBuf};

use scanlore_geometry::{Cloud, Skipped};
use scanlore_io::{CloudFile, Format, Inputs, OutputDir, Scan, System, Up, check_upright};

use super::run::{RUN, Run, RunCloud, RunScene};
use super::{CloudOutcome, Job, Unused, in_file};
use crate::{Error, Labels, Object, Stage, Watch};

/// An input, and the place of its labelled copy within the output folder.
pub(super) struct Route {
    pub(super) scan: Scan,
    pub(super) format: Format,
    pub(super) output: PathBuf,
}

/// Which scans are joined into maps.
#[derive(Clone, Copy)]
pub(super) enum Joining<'a> {
    None,
    /// Those that this file, a sequence's own poses or tf place in one.
    ByPoses(Option<&'a Path>),
}

/// What a run reads, and where it writes.
pub(super) struct Plan {
    pub(super) routes: Vec<Route>,
    pub(super) output: OutputDir,
    pub(super) unused: Unused,
}

impl Plan {
    /// Fails, before any work is done, if a copy could not be written.
    pub(super) fn new(job: &Job, joining: Joining) -> Result<Self, Error> {
        let inputs = Inputs::find(&job.inputs)?;
        let (mut scans, unplaced) = inputs.scans(&job.topics)?;
        match joining {
            Joining::None => scans.iter_mut().for_each(|scan| scan.map = None),
            Joining::ByPoses(poses) => {
                poses
                    .or(inputs.sequence_poses.as_deref())
                    .into_iter()
                    .try_for_each(|path| inputs.place(&mut scans, path))?;
            }
        }
        let with_sidecars: Vec<_> =
            inputs.files.iter().flat_map(|file| [file.clone(), file.with_extension("prj")]).collect();
        let output = OutputDir::stage(&job.out, &with_sidecars)?;
        output.check(RUN.as_ref())?;
        let route = |scan: Scan| {
            let own = if scan.time.is_some() { Format::Ply } else { Format::for_input(&scan.path) };
            let (format, mut path) = (job.format.unwrap_or(own), Path::new("clouds").join(&scan.stem));
            path.as_mut_os_string().push(format!(".{format}"));
            output.check(&path)?;
            Ok(Route { scan, format, output: path })
        };
        let routes = scans.into_iter().map(route).collect::<Result<_, Error>>()?;
        let passed_over = inputs.passed_over.iter().map(|path| path.display().to_string()).collect();
        Ok(Self { routes, output, unused: Unused { passed_over, unplaced } })
    }
}

/// Some inputs, in memory.
pub(super) struct Loaded<'a> {
    routes: &'a [Route],
    files: Vec<(CloudFile, Skipped)>,
    /// What the algorithms see: each map, and each scan that is in none.
    pub(super) clouds: Vec<Cloud>,
    /// The scans of each of those.
    pub(super) scenes: Vec<&'a [Route]>,
}

impl<'a> Loaded<'a> {
    pub(super) fn read(routes: &'a [Route], job: &Job, watch: &mut Watch) -> Result<Self, Error> {
        let read = |route: &Route| {
            let file = route.scan.read()?;
            file.check_format(route.format)?;
            let cloud = file.to_cloud(&job.axes)?;
            file.check_units(&cloud, &job.axes)?;
            Ok(((file, cloud.skipped()), cloud))
        };
        let (files, scans): (_, Vec<Cloud>) = watch.each(Stage::Read, routes, read)?.into_iter().unzip();
        let scenes: Vec<_> = routes.chunk_by(|a, b| a.scan.map.is_some() && a.scan.map == b.scan.map).collect();
        let mut scans = scans.into_iter();
        let parts: Vec<Vec<Cloud>> = scenes.iter().map(|scene| scans.by_ref().take(scene.len()).collect()).collect();
        let clouds = watch
            .unheard(|watch| watch.each(Stage::Read, (&scenes, parts), |(scene, parts)| join(scene, parts, job)))?;
        Ok(Self { routes, files, clouds, scenes })
    }

    /// What to call each scene.
    pub(super) fn names(&self) -> Vec<String> {
        let name = |scene: &&[Route]| match scene {
            [Route { scan, .. }] if scan.time.is_some() => scan.stem.display().to_string(),
            [Route { scan, .. }] => scan.path.file_name().unwrap_or_default().to_string_lossy().into(),
            _ => format!("{} scans, joined by their poses", scene.len()),
        };
        self.scenes.iter().map(name).collect()
    }

    /// Adds these scenes, and the objects in them, to the record of a run.
    pub(super) fn record(&self, objects: Vec<Object>, job: &Job, run: &mut Run) -> Result<(), Error> {
        let (earlier, mut files) = (run.scenes.len(), self.files.iter());
        run.objects.extend(objects.into_iter().map(|object| Object { cloud: earlier + object.cloud, ..object }));
        for &scene in &self.scenes {
            let own: Vec<&CloudFile> = files.by_ref().take(scene.len()).map(|(file, _)| file).collect();
            let is_posed = scene[0].scan.frame_from_scan.is_some();
            let cloud = |(route, file): (&Route, &&CloudFile)| RunCloud {
                source: route.scan.path.display().to_string(),
                file: route.output.display().to_string(),
                points: file.len(),
                pose: route.scan.frame_from_scan,
            };
            let system = if is_posed { System::default() } else { own[0].system(&job.axes)? };
            run.add(RunScene { system: 0, clouds: scene.iter().zip(&own).map(cloud).collect() }, system);
        }
        Ok(())
    }

    /// `labels` are those of `clouds`.
    pub(super) fn write(
        &self,
        labels: &[Labels],
        job: &Job,
        output: &OutputDir,
        watch: &mut Watch,
    ) -> Result<Vec<CloudOutcome>, Error> {
        let (mut files, mut shares) = (self.files.iter(), Vec::new());
        for (scene, labels) in self.scenes.iter().zip(labels) {
            let mut end = 0;
            for (file, _) in files.by_ref().take(scene.len()) {
                let span = end..end + file.len();
                end = span.end;
                shares.push((&labels.classes[span.clone()], &labels.instances[span]));
            }
        }
        watch.each(
            Stage::Write,
            (self.routes, &self.files, shares),
            |(route, (file, skipped), (classes, instances))| {
                write_cloud(output, &route.output, file, route.format, |out| {
                    file.write_labelled(route.format, out, classes, instances)
                })?;
                Ok(CloudOutcome {
                    input: route.scan.path.display().to_string(),
                    output: job.out.join(&route.output).display().to_string(),
                    points: file.len(),
                    labelled: classes.iter().filter(|&&class| class > 0).count(),
                    skipped: *skipped,
                })
            },
        )
    }
}

/// Stages a cloud, and beside text its CRS.
pub(super) fn write_cloud(
    output: &OutputDir,
    path: &Path,
    file: &CloudFile,
    format: Format,
    fill: impl FnOnce(&mut std::io::BufWriter<std::fs::File>) -> std::io::Result<()>,
) -> Result<(), Error> {
    output.write(path, fill)?;
    if let Some(wkt) = format.is_text().then(|| file.wkt()).flatten() {
        output.write(&path.with_extension("prj"), |out| out.write_all(wkt.as_bytes()))?;
    }
    Ok(())
}

/// The scans of a scene as one cloud, each in its pose.
fn join(scene: &[Route], mut scans: Vec<Cloud>, job: &Job) -> Result<Cloud, Error> {
    let path = &scene[0].scan.path;
    let poses: Option<Vec<_>> = scene.iter().map(|route| route.scan.frame_from_scan).collect();
    let cloud = match poses {
        Some(poses) => Cloud::merged(&scans.iter().zip(poses).collect::<Vec<_>>()).map_err(in_file(path))?,
        None => scans.swap_remove(0),
    };
    if !job.is_up_certain && job.axes.up == Up::Z {
        check_upright(&cloud, path)?;
    }
    Ok(cloud)
}
