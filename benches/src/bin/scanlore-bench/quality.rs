//! The tables of scores.

use anyhow::Result;
use scanlore::{Discovery, PaperSettings, PaperStrategy, Settings};
use scanlore_bench::change::Change;
use scanlore_bench::metrics::Scores;
use scanlore_bench::{Set, ablation, feet};

use crate::{Programs, heading};

/// Scores move by a few hundredths with the voxel grid, so the ablation averages this many grids.
const GRIDS: u64 = 4;

fn figures(scores: &Scores) -> [Option<f64>; 3] {
    [scores.s_assoc, scores.named_miou, scores.vehicle_f1]
}

/// The mean of each figure.
fn cell(runs: &[Scores], digits: usize) -> String {
    let mean = |index: usize| {
        runs.iter().map(|run| figures(run)[index]).sum::<Option<f64>>().map(|sum| sum / runs.len() as f64)
    };
    [0, 1, 2].map(|index| mean(index).map_or("–".into(), |value| format!("{value:.digits$}"))).join(" / ")
}

pub(crate) fn beside_the_peer(sets: &[Set], programs: &Programs) -> Result<()> {
    let paper = |strategy| Discovery::new(Settings::Paper(PaperSettings { strategy, ..Default::default() }));
    let mut groups = Vec::new();
    heading(&["Set", "Default", "Peer script", "Paper, A", "Paper, B"]);
    for set in sets {
        let default = set.score(&Discovery::default())?;
        groups.push(default.iou.iter().map(|(name, iou)| format!("{name} {iou:.2}")).collect::<Vec<_>>().join(", "));
        let peer = set.score_labels(&programs.script(set)?.0);
        let runs = [default, peer, set.score(&paper(PaperStrategy::A))?, set.score(&paper(PaperStrategy::B))?];
        println!("| {} | {} |", set.name, runs.map(|run| cell(&[run], 3)).join(" | "));
    }
    heading(&["Set", "The default's IoU by group"]);
    sets.iter().zip(groups).for_each(|(set, groups)| println!("| {} | {groups} |", set.name));
    Ok(())
}

pub(crate) fn generated() -> Result<()> {
    heading(&["Streets", "Scores", "Tree F1", "Pole F1"]);
    // The stages were developed on seeds below 10.
    for set in [Set::generated_maps(100..106)?, Set::generated_scans(100..112)?] {
        let labels = Discovery::default().discover(&set.clouds())?.labels;
        let counts = feet::trees_and_poles(&set, &labels).map(|count| {
            format!("{:.2} ({} of {}; {} claimed)", count.f1(), count.matched, count.present, count.claimed)
        });
        println!("| {} | {} | {} |", set.name, cell(&[set.score_labels(&labels)], 2), counts.join(" | "));
    }
    Ok(())
}

pub(crate) fn robustness(set: &Set) -> Result<()> {
    heading(&[&set.name, "Seed 1", "Seed 2", "Seed 3"]);
    for change in Change::ALL {
        let run = |seed| Ok(cell(&[change.apply(set, seed)?.score(&Discovery::default())?], 3));
        println!("| {change:?} | {} |", (1..=3).map(run).collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

pub(crate) fn transfer(set: &Set) -> Result<()> {
    heading(&["Scored on", "With the other half's catalogue and names", "Discovered there"]);
    let [first, second] = set.halves();
    for (learnt, applied) in [(&first, &second), (&second, &first)] {
        let runs = [learnt.score_transfer(applied, |stages| stages)?, applied.score(&Discovery::default())?];
        println!("| {} | {} |", applied.name, runs.map(|run| cell(&[run], 2)).join(" | "));
    }
    Ok(())
}

pub(crate) fn ablation(sets: &[Set]) -> Result<()> {
    let grids = |set| (1..=GRIDS).map(|seed| Change::Regridded.apply(set, seed)).collect::<Result<Vec<_>>>();
    let regridded: Vec<Vec<Set>> = sets.iter().map(grids).collect::<Result<_>>()?;
    heading(&std::iter::once("Variant").chain(sets.iter().map(|set| set.name.as_str())).collect::<Vec<_>>());
    for (name, stages) in ablation::variants() {
        let mean =
            |grids: &Vec<Set>| Ok(cell(&grids.iter().map(|set| set.score(&stages)).collect::<Result<Vec<_>>>()?, 3));
        println!("| {name} | {} |", regridded.iter().map(mean).collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}
