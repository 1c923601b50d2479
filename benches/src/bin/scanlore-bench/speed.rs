//! The tables of times and memory. Our commands are timed whole, with their files; the peers without.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use scanlore::{Classifier, Discovery, geometry};
use scanlore_bench::Set;

use crate::peers::run;
use crate::{Programs, heading};

pub(crate) fn beside_the_peers(sets: &[Set], programs: &Programs) -> Result<()> {
    let (folder, cores) = (tempfile::tempdir()?, rayon::current_num_threads());
    let out = folder.path();
    heading(&["Job", "Ours", "Peer", "Ratio"]);
    let is_kitti = |file: &&Path| file.extension().is_some_and(|extension| extension == "bin");
    let mut samples = sets.iter().flat_map(|set| &set.samples);
    if let Some((scan, cloud)) =
        samples.find_map(|sample| Some((sample.file.as_deref().filter(is_kitti)?, &sample.cloud)))
    {
        for threads in [1, cores] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let ours = pool.install(|| median_milliseconds(9, || Ok(geometry::normals(cloud.points(), 16)?)))?;
            row(
                &format!("Normals of one scan, threads: {threads}"),
                ours,
                "small_gicp",
                programs.small_gicp(scan, threads)?,
            );
        }
        let pcl = programs.pcl(scan, cores)?;
        for preset in ["paper", "default"] {
            let ours =
                median_milliseconds(9, || run(Command::new(&programs.command).args(discover(preset, out)).arg(scan)))?;
            row(&format!("`discover` on one scan, {preset} preset"), ours, "PCL", pcl);
        }
    }
    for set in sets {
        let ours = median_milliseconds(5, || {
            run(Command::new(&programs.command).args(discover("default", out)).args(set.files()))
        })?;
        row(&format!("`discover` on {}", set.name), ours, "script", programs.script(set)?.1);
    }
    heading(&["Set", "`classify`, a cloud", "`Classifier`, a cloud", "Peak bytes a point: default", "Paper"]);
    sets.iter().try_for_each(|set| without_a_peer(set, &programs.command, out))
}

fn without_a_peer(set: &Set, program: &Path, out: &Path) -> Result<()> {
    let clouds = set.clouds();
    let peak = |preset| {
        let file = out.join("peak");
        run(Command::new("time")
            .args(["-f", "%M", "-o"])
            .arg(&file)
            .arg(program)
            .args(discover(preset, out))
            .args(set.files()))?;
        let kibibytes: usize = std::fs::read_to_string(file)?.trim().parse()?;
        anyhow::Ok(kibibytes * 1024 / clouds.iter().map(|cloud| cloud.len()).sum::<usize>())
    };
    let (paper, default) = (peak("paper")?, peak("default")?);
    let mut classify = Command::new(program);
    classify.arg("classify").arg("--catalogue").arg(out.join("catalogue.json")).arg("--out").arg(out).args(set.files());
    let command = median_milliseconds(5, || run(&mut classify))? / clouds.len() as f64;

    let mut classifier = Classifier::new(Discovery::default().discover(&clouds)?.catalogue)?;
    let each = || Ok(clouds.iter().try_for_each(|cloud| classifier.classify(cloud).map(drop))?);
    let library = median_milliseconds(5, each)? / clouds.len() as f64;
    println!("| {} | {command:.0} ms | {library:.0} ms | {default} | {paper} |", set.name);
    Ok(())
}

fn discover<'a>(preset: &'a str, out: &'a Path) -> [&'a std::ffi::OsStr; 5] {
    ["discover".as_ref(), "--preset".as_ref(), preset.as_ref(), "--out".as_ref(), out.as_os_str()]
}

fn row(job: &str, ours: f64, peer: &str, theirs: f64) {
    println!("| {job} | {ours:.0} ms | {peer}, {theirs:.0} ms | {:.1}x |", theirs / ours);
}

fn median_milliseconds<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(work()?);
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    };
    let mut times = (0..runs).map(time).collect::<Result<Vec<f64>>>()?;
    Ok(*times.select_nth_unstable_by(runs / 2, f64::total_cmp).1)
}
