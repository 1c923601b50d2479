//! The tables of recognition.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use scanlore::io::Unit;
use scanlore::recognition::{CueKind, Preset, Settings};
use scanlore::sim::rgbd::Degradation;
use scanlore_bench::data_folder;
use scanlore_bench::poses::{Ask, PoseRun, PoseScores, PoseSet, Script, Shoot, TrackScores};
use scanlore_bench::stereo::DisparityScores;

use crate::{Programs, heading};

/// Seeds that nothing was tuned on.
const TABLES: std::ops::Range<u32> = 1000..1024;
const SEQUENCES: std::ops::Range<u64> = 1000..1006;
/// In modelled milliseconds.
const BUDGET: f32 = 25.0;

fn real(name: &str) -> Result<PoseSet> {
    PoseSet::read(&data_folder()?.join("rgbd").join(name))
}

/// Quality and speed on the real sets, beside the peers.
pub(crate) fn poses(programs: &Programs) -> Result<()> {
    heading(&["Set", "Run", "Recall", "Found", "Precision", "Median ms a target"]);
    for (name, peers) in [("ycbv", &["sift"][..]), ("lmo", &["sift", "ppf"]), ("visp", &["sift"])] {
        let set = real(name)?;
        let row = |set: &PoseSet, run: &str, scores: PoseScores, times: Vec<f64>| {
            let time = quantile(times, 0.5);
            println!(
                "| {} | {run} | {:.3} | {:.3} | {:.3} | {time:.1} |",
                set.name, scores.recall, scores.found, scores.precision
            );
        };
        let ours = |set: &PoseSet, name: &str, run: PoseRun| row(set, name, set.score(&run), run.times_per_target());
        for method in peers {
            let (poses, times) = programs.pose(method, &data_folder()?.join("rgbd").join(name), set.frames.len())?;
            row(&set, &format!("Peer, {method}"), set.score_poses(&poses), times);
        }
        let mut tracker = Settings::default().tracker(set.models.clone())?;
        ours(&set, "`locate --targets`", set.locate(tracker.engine(), Ask::Listed)?);
        if name != "lmo" {
            for set in [set.clone(), set.without_odometry()] {
                ours(&set, "`track --targets`", set.track(&mut tracker, Ask::Listed)?);
            }
        }
        if name == "ycbv" {
            ours(&set, "`locate`, all 21 models", set.locate(tracker.engine(), Ask::Everything)?);
            for set in Degradation::ALL.map(|degradation| set.degraded(degradation)) {
                ours(&set, "`locate --targets`", set.locate(tracker.engine(), Ask::Listed)?);
            }
        }
        if name != "visp" {
            let set = PoseSet::rendered(
                &format!("{name}'s objects, rendered"),
                set.models.clone(),
                set.gauges.clone(),
                TABLES,
            );
            ours(&set, "`locate --targets`", set.locate(tracker.engine(), Ask::Listed)?);
        }
    }
    learning(&data_folder()?.join("rgbd/ycbv/models"))
}

/// From a mesh file to an engine that is ready.
fn learning(folder: &Path) -> Result<()> {
    let time = |id: u32| {
        let start = Instant::now();
        Settings::default()
            .engine([scanlore::files::read_model(&folder.join(format!("obj_{id:06}.ply")), Unit::Millimetre)?])?;
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    };
    let times: Vec<f64> = (1..=21).map(time).collect::<Result<_>>()?;
    println!(
        "\nPreparing a ycbv model: median {:.0} ms, slowest {:.0} ms.",
        quantile(times.clone(), 0.5),
        quantile(times, 1.0)
    );
    Ok(())
}

/// Each cue alone, all of them, and the selection, under each condition.
pub(crate) fn selection() -> Result<()> {
    let ycbv = real("ycbv")?.first_frames(2);
    let sets =
        [vec![ycbv.clone()], Degradation::ALL.map(|degradation| ycbv.degraded(degradation)).into(), vec![real("lmo")?]]
            .concat();
    let only = |cue| (format!("{cue:?} alone"), Settings { cues: vec![cue], ..Settings::default() });
    let mut methods = [CueKind::Sift, CueKind::Lines, CueKind::Colour, CueKind::Depth].map(only).to_vec();
    methods.push(("Paper preset".into(), Settings { preset: Preset::Paper, ..Settings::default() }));
    methods.push(("All cues".into(), Settings { all_cues: true, ..Settings::default() }));
    methods.push(("Selection (default)".into(), Settings::default()));
    heading(&["Cues", "Clean", "Dark", "Blurred", "Overexposed", "Holes", "lmo", "Mean", "Mean ms a target"]);
    for (name, settings) in methods {
        let engines = [settings.engine(ycbv.models.clone())?, settings.engine(sets[5].models.clone())?];
        let (mut recalls, mut times) = (Vec::new(), Vec::new());
        for set in &sets {
            let run = set.locate(&engines[usize::from(set.name == "lmo")], Ask::Listed)?;
            recalls.push(f64::from(set.score(&run).recall));
            times.extend(run.times_per_target());
        }
        let cells: String = recalls.iter().chain([&mean(&recalls)]).map(|recall| format!(" {recall:.3} |")).collect();
        println!("| {name} |{cells} {:.0} |", mean(&times));
    }
    Ok(())
}

/// Rendered sequences, which need no data.
pub(crate) fn tracking() -> Result<()> {
    let set = PoseSet::generated(TABLES)?;
    let engine = Settings::default().engine(set.models.clone())?;
    let [listed, all] =
        [set.locate(&engine, Ask::Listed)?, set.locate(&engine, Ask::Everything)?].map(|run| set.score(&run));
    println!(
        "\nGenerated tables: recall {:.3} with targets; found {:.3} and precision {:.3} without.",
        listed.recall, all.found, all.precision
    );
    heading(&[
        "Script",
        "Run",
        "Found",
        "False finds",
        "Switches",
        "In 95% region",
        "mm",
        "Degrees",
        "Frames to find: mean, most",
        "Median ms",
        "99% ms",
    ]);
    for script in Script::ALL {
        let runs = [("Odometry", true, None), ("None", false, None), ("Budget, and one absent", true, Some(BUDGET))];
        let mut results = runs.map(|_| (TrackScores::default(), Vec::new()));
        for seed in SEQUENCES {
            let scenario = script.render(seed)?;
            for ((_, has_odometry, frame_budget), (scores, times)) in runs.into_iter().zip(&mut results) {
                let set = if has_odometry { scenario.set.clone() } else { scenario.set.without_odometry() };
                let mut tracker = Settings { frame_budget, ..Settings::default() }.tracker(set.models.clone())?;
                let run =
                    set.track(&mut tracker, if frame_budget.is_some() { Ask::Everything } else { Ask::Listed })?;
                scores.add(scenario.score(&run));
                times.extend(run.times);
            }
        }
        for ((run, ..), (scores, times)) in runs.iter().zip(results) {
            let ([millimetres, degrees], delays) =
                (scores.mean_errors(), Vec::from_iter(scores.delays.iter().map(|&frames| frames as f64)));
            println!(
                "| {script:?} | {run} | {:.3} | {} | {} | {:.3} | {millimetres:.1} | {degrees:.1} | {:.1}, {} | {:.1} | {:.1} |",
                scores.found(),
                scores.false_finds,
                scores.switches,
                scores.held(),
                mean(&delays),
                quantile(delays.clone(), 1.0),
                quantile(times.clone(), 0.5),
                quantile(times, 0.99)
            );
        }
    }
    Ok(())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Objects learnt from views, beside their meshes.
pub(crate) fn views() -> Result<()> {
    start_recall_table();
    let set = PoseSet::coloured(TABLES)?;
    recall_row("Meshes", &set)?;
    for (name, shoot) in [("12 views from all around", Shoot::Around), ("12 turns on a table", Shoot::Turned)] {
        recall_row(name, &set.learnt(shoot)?)?;
    }
    let ycbv = real("ycbv")?;
    for (name, object) in [("Sugar box", 3), ("Tuna can", 6), ("Meat can", 9), ("Bowl", 13)] {
        recall_row(
            &format!("{name}, from scene 49"),
            &ycbv.learnt_from_scene(&format!("obj_{object:06}"), [49, 1049])?,
        )?;
    }
    Ok(())
}

/// Disparities against their truth, and poses beside those from a depth camera.
pub(crate) fn stereo() -> Result<()> {
    let DisparityScores { returned, right, milliseconds } =
        DisparityScores::of(&data_folder()?.join("stereo/motorcycle"))?;
    heading(&["Scene", "Returned", "Within 2 px", "ms"]);
    println!("| motorcycle | {returned:.3} | {right:.3} | {milliseconds:.1} |");
    start_recall_table();
    for (name, set) in [("Printed", PoseSet::printed(TABLES)?), ("Generated", PoseSet::generated(TABLES)?)] {
        recall_row(&format!("{name}, RGB-D"), &set)?;
        recall_row(&format!("{name}, stereo"), &set.in_stereo()?)?;
    }
    Ok(())
}

fn start_recall_table() {
    heading(&["Run", "Recall", "Found", "Precision"]);
}

fn recall_row(name: &str, set: &PoseSet) -> Result<()> {
    let scores = set.score(&set.locate(&Settings::default().engine(set.models.clone())?, Ask::Listed)?);
    println!("| {name} | {:.3} | {:.3} | {:.3} |", scores.recall, scores.found, scores.precision.abs());
    Ok(())
}

pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 - 1.0) * share).round() as usize).copied().unwrap_or(f64::NAN)
}
