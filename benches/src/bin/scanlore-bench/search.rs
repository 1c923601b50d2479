//! The tables of the search.

use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use scanlore::episode::{CameraKind, Episode, Policy};
use scanlore::perception::Wanted;
use scanlore::scenario::Scenario;
use scanlore_bench::search::{Ending, Score, episodes, ratios, scores};

use crate::heading;
use crate::recognition::quantile;

/// Seeds that nothing was tuned on.
const PRESENT: Range<u64> = 10_000..10_100;
const ABSENT: Range<u64> = 20_000..20_050;
const NAMED: Range<u64> = 10_000..10_005;
/// The episodes whose views are timed, one at a time.
const TIMED: usize = 12;

/// The three policies in random rooms.
pub(crate) fn search() -> Result<()> {
    let (present, absent) = (episodes(Scenario::Random, PRESENT)?, episodes(Scenario::Absent, ABSENT)?);
    let (mut planning, mut locating) = (Vec::new(), Vec::new());
    rayon::scope(|_| {
        present[..TIMED].iter().try_for_each(|episode| {
            let timed = episode.run(Policy::Default, |capture, search| {
                let start = Instant::now();
                episode.engine.locate(&capture.frame(), &[Wanted { object: 0, instances: Some(1) }])?;
                locating.push(start.elapsed().as_secs_f64() * 1000.0);
                planning.push(search.planning_time().as_secs_f64() * 1000.0);
                Ok(())
            });
            timed.map(drop)
        })
    })?;
    heading(&["For one view", "Median ms", "99th percentile"]);
    for (name, times) in [("The map, the belief and the next view", &planning), ("`locate` on its frame", &locating)] {
        println!("| {name} | {:.1} | {:.1} |", quantile(times.clone(), 0.5), quantile(times.clone(), 0.99));
    }
    let quicker = planning.iter().zip(&locating).filter(|(planning, locating)| planning < locating).count();
    println!("\nChoosing took less time than `locate` in {quicker} of {} views.", planning.len());

    start_table();
    let mut solved = Vec::new();
    for policy in [Policy::Default, Policy::Paper, Policy::Random] {
        solved.push(row(&format!("{policy:?}, object present"), &present, policy)?);
        row(&format!("{policy:?}, no object"), &absent, policy)?;
    }
    heading(&["Default, against", "Episodes that both solve", "Share of the views", "Share of the path"]);
    for (name, theirs) in [("Paper", &solved[1]), ("Random", &solved[2])] {
        let ([views, path], count) = ratios(&solved[0], theirs);
        println!("| {name} | {count} | {views:.2} | {path:.2} |");
    }
    Ok(())
}

/// The default policy in the named scenarios, with each camera.
pub(crate) fn scenarios() -> Result<()> {
    start_table();
    for (name, scenario) in &Scenario::ALL[..4] {
        let mut episodes = episodes(*scenario, NAMED)?;
        row(&format!("`{name}`"), &episodes, Policy::Default)?;
        episodes.iter_mut().for_each(|episode| episode.camera = CameraKind::Stereo);
        row(&format!("`{name}`, stereo"), &episodes, Policy::Default)?;
    }
    Ok(())
}

fn start_table() {
    heading(&["Episodes", "Found", "False finds", "Absent", "Gave up", "Collisions", "Mean views", "Mean path (m)"]);
}

fn row(name: &str, episodes: &[Episode], policy: Policy) -> Result<Vec<Score>> {
    let all = scores(episodes, policy)?;
    let count = |ending| all.iter().filter(|score| score.ending == ending).count().to_string();
    let endings = [Ending::Right, Ending::False, Ending::Absent, Ending::GaveUp].map(count).join(" | ");
    let mean = |of: fn(&Score) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
    let collisions: usize = all.iter().map(|score| score.collisions).sum();
    println!(
        "| {name} | {endings} | {collisions} | {:.1} | {:.1} |",
        mean(|score| score.views as f64),
        mean(|score| score.path)
    );
    Ok(all)
}
