//! A cloud for each instance, in a folder for each class, with an index.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use scanlore_io::exports::csv_cell;
use scanlore_io::{CloudFile, Format};

use super::{Context, Labelled};
use crate::Error;
use crate::files::loaded::write_cloud;

const FOLDER: &str = "examples";
const INDEX: &str = "examples/index.csv";
const HEADER: &str = "file,id,class,points,fit,source";

pub(super) struct Examples {
    format: Format,
    /// For each class of the naming.
    folders: Vec<String>,
    /// The path and the index's line of each instance so far.
    rows: BTreeMap<u32, (String, String)>,
    /// The positions and intensities so far of each instance of a map, whose points are in several files.
    gathered: BTreeMap<u32, (Vec<[f64; 3]>, Vec<f32>)>,
}

impl Examples {
    pub(super) fn new(context: &Context) -> Result<Self, Error> {
        let format = context.job.format.unwrap_or(Format::Ply);
        if format == Format::Label {
            return Err(Error::Export(
                "examples need a format that holds points; for .label files, give --to labels".into(),
            ));
        }
        let mut taken = HashSet::new();
        let folder = |(id, name): &(u32, String)| {
            let mut folder = folder_name(name);
            while folder.is_empty() || !taken.insert(folder.to_lowercase()) {
                folder = format!("{folder}_{id}");
            }
            folder
        };
        Ok(Self {
            format,
            folders: context.naming.classes.iter().map(folder).collect(),
            rows: BTreeMap::new(),
            gathered: BTreeMap::new(),
        })
    }

    /// The clouds of a map must come in order.
    pub(super) fn add(&mut self, context: &Context, scene: usize, labelled: &Labelled) -> Result<(), Error> {
        let (instances, source) = (labelled.instances(context), &labelled.record.source);
        let Some(map_from_scan) = labelled.record.pose else {
            labelled.file.check_format(self.format)?;
            return self.write(context, source, instances, |places| Ok(labelled.file.select(&places)));
        };
        let cloud = labelled.file.to_cloud(&context.axes)?;
        for (instance, places) in instances {
            let (positions, intensity) = self.gathered.entry(instance).or_default();
            for place in places.into_iter().map(|place| place as usize) {
                positions.push((map_from_scan * (cloud.origin() + cloud.points()[place].coords.cast())).into());
                intensity.push(cloud.intensity().map_or(0.0, |values| values[place]));
            }
        }
        if context.run.scenes[scene].clouds.last().is_some_and(|last| std::ptr::eq(last, labelled.record)) {
            let whole = std::mem::take(&mut self.gathered);
            let source = context.run.scenes[scene].source();
            self.write(context, &source, whole, |(positions, intensity)| {
                Ok(CloudFile::from_scan(&positions, &intensity)?)
            })?;
        }
        Ok(())
    }

    fn write<T: Send>(
        &mut self,
        context: &Context,
        source: &str,
        instances: BTreeMap<u32, T>,
        cloud: impl Fn(T) -> Result<CloudFile, Error> + Sync,
    ) -> Result<(), Error> {
        let write = |(id, points): (u32, T)| {
            let ((class, fit), file, format) = (context.chosen[&id], cloud(points)?, self.format);
            let path = format!("{}/{id:06}.{format}", self.folders[class]);
            write_cloud(&context.output, &Path::new(FOLDER).join(&path), &file, format, |out| file.write(format, out))?;
            let line = format!(
                "{path},{id},{},{},{fit:.3},{}",
                csv_cell(&context.naming.classes[class].1),
                file.len(),
                csv_cell(source)
            );
            Ok((id, (path, line)))
        };
        let rows: Vec<_> = instances.into_par_iter().map(write).collect::<Result<_, Error>>()?;
        self.rows.extend(rows);
        Ok(())
    }

    /// Also removes the examples of an earlier index that are not made again, as their names may have changed.
    pub(super) fn finish(self, context: &Context) -> Result<PathBuf, Error> {
        let earlier = std::fs::read_to_string(context.job.out.join(INDEX))
            .ok()
            .filter(|text| text.starts_with(HEADER))
            .unwrap_or_default();
        let current: HashSet<&str> = self.rows.values().map(|(path, _)| path.as_str()).collect();
        let is_example = |path: &&str| {
            path.split_once('/').is_some_and(|(folder, file)| folder == folder_name(folder) && !file.contains('/'))
        };
        let listed: HashSet<&str> =
            earlier.lines().filter_map(|line| line.split(',').next()).filter(is_example).collect();
        listed.difference(&current).try_for_each(|path| context.output.remove(&Path::new(FOLDER).join(path)))?;
        let lines = [HEADER].into_iter().chain(self.rows.values().map(|(_, line)| line.as_str()));
        context.output.write(INDEX.as_ref(), |out| lines.into_iter().try_for_each(|line| writeln!(out, "{line}")))?;
        Ok(FOLDER.into())
    }
}

/// Letters, digits, `_` and inner `-`, and not one of the devices of Windows.
fn folder_name(name: &str) -> String {
    let letter = |(place, letter): (usize, char)| {
        if letter.is_alphanumeric() || (letter == '-' && place > 0) { letter } else { '_' }
    };
    let folder: String = name.chars().take(50).enumerate().map(letter).collect();
    let stem = folder.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_lowercase();
    if ["con", "prn", "aux", "nul", "com", "lpt"].contains(&&*stem) { folder + "_" } else { folder }
}
