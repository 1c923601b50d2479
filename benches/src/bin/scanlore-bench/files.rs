//! The table of readers beside the fastest peer, and that of writers.

use std::time::Instant;

use anyhow::Result;
use scanlore::io::{self, Format};
use scanlore::sim::{Scanner, Street, StreetSettings};

use crate::{Programs, heading};

const POINTS: usize = 5_000_000;

pub(crate) fn beside_the_peers(programs: &Programs) -> Result<()> {
    let (scratch, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let street = Street::generate(&StreetSettings { length: 500.0, ..StreetSettings::default() });
    let survey = street.survey(&Scanner::default(), 60);
    let rows = survey.points.iter().zip(&survey.intensity).cycle().take(POINTS);
    let floats = rows.flat_map(|(&[x, y, z], &strength)| [x as f32, y as f32, z as f32, strength]);
    let source = scratch.path().join("points.bin");
    std::fs::write(&source, floats.flat_map(f32::to_le_bytes).collect::<Vec<_>>())?;

    heading(&["File", "MB", "Ours", "With its bounds", "Fastest peer", "Ratio"]);
    for peers in programs.readers(&source, folder.path())?.chunk_by(|a, b| a.0 == b.0) {
        let path = folder.path().join(&peers[0].0);
        let mut peers: Vec<_> = peers.iter().map(|(_, name, time)| (name.as_str(), *time)).collect();
        if path.extension().is_some_and(|extension| extension == "pcd" || extension == "ply") {
            peers.push(("PCL", programs.pcl_reading(&path)?));
        }
        let (peer, theirs) = peers.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let ours = least_milliseconds(|| Ok(io::read(&path)?))?;
        let bounded = least_milliseconds(|| Ok(io::read(&path)?.summary()))?;
        let (name, size) = (path.file_name().unwrap_or_default().display(), path.metadata()?.len() / 1_000_000);
        println!(
            "| {name} | {size} | {ours:.0} ms | {bounded:.0} ms | {peer}, {theirs:.0} ms | {:.1}x |",
            theirs / ours
        );
    }

    let formats = [Format::Ply, Format::Pcd, Format::Las, Format::Laz, Format::Csv];
    heading(&["Labelled copy of", "PLY", "PCD", "LAS", "LAZ", "CSV"]);
    for path in [source, folder.path().join("survey.las")] {
        let (file, labels) = (io::read(&path)?, Vec::from_iter((0..POINTS as u32).map(|index| index / 1000)));
        let time = |format| {
            let out = || std::fs::File::create(scratch.path().join("copy"));
            Ok(format!(
                "{:.0} ms",
                least_milliseconds(|| Ok(file.write_labelled(format, &mut out()?, &labels, &labels)?))?
            ))
        };
        println!(
            "| {} | {} |",
            file.summary().format,
            formats.map(time).into_iter().collect::<Result<Vec<_>>>()?.join(" | ")
        );
    }
    Ok(())
}

/// Of up to five runs, as for the peers.
fn least_milliseconds<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let mut times = Vec::new();
    while times.len() < 5 && times.iter().sum::<f64>() < 2000.0 {
        let start = Instant::now();
        std::hint::black_box(work()?);
        times.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(times.into_iter().fold(f64::INFINITY, f64::min))
}
