//! Floors of the search. `cargo xtask bench search` has the full figures.

use anyhow::Result;
use scanlore::episode::{CameraKind, Policy};
use scanlore::scenario::Scenario;
use scanlore_bench::search::{Ending, episodes, scores};

#[test]
fn the_papers_experiments_succeed_with_either_camera_and_one_in_the_dark() -> Result<()> {
    for (name, scenario) in &Scenario::ALL[..4] {
        let mut all = episodes(*scenario, 0..2)?;
        all[1].camera = if *scenario == Scenario::Dark { CameraKind::Rgbd } else { CameraKind::Stereo };
        for score in scores(&all, Policy::Default)? {
            assert_eq!((score.ending, score.collisions), (Ending::Right, 0), "{name}: {score:?}");
        }
    }
    Ok(())
}

#[test]
fn each_object_is_found_hidden_or_not_and_is_absent_without_a_false_find() -> Result<()> {
    for score in scores(&episodes(Scenario::Random, 8..16)?, Policy::Default)? {
        assert_eq!((score.ending, score.collisions), (Ending::Right, 0), "{score:?}");
    }
    for score in scores(&episodes(Scenario::Absent, 1..3)?, Policy::Default)? {
        assert_eq!((score.ending, score.collisions), (Ending::Absent, 0), "{score:?}");
    }
    Ok(())
}
