//! Floors of recognition, a little under the figures of docs/benchmarks.md.

use anyhow::Result;
use scanlore::recognition::Settings;
use scanlore::sim::rgbd::Degradation;
use scanlore_bench::data_folder;
use scanlore_bench::poses::{Ask, PoseSet, Script};

#[test]
fn generated_tables_are_recognised() -> Result<()> {
    let set = PoseSet::generated(1000..1006)?;
    let scores = set.score(&set.locate(&Settings::default().engine(set.models.clone())?, Ask::Listed)?);
    assert!(scores.recall > 0.75, "{scores:?}");

    let truth: Vec<_> = set.frames.iter().map(|frame| frame.truth.clone()).collect();
    assert_eq!((set.score_poses(&truth).recall, set.score_poses(&vec![Vec::new(); 6]).recall), (1.0, 0.0));
    Ok(())
}

#[test]
fn scripted_objects_are_followed_with_and_without_odometry() -> Result<()> {
    for script in Script::ALL {
        let scenario = script.render(0)?;
        let mut tracker = Settings::default().tracker(scenario.set.models.clone())?;
        for set in [scenario.set.clone(), scenario.set.without_odometry()] {
            let scores = scenario.score(&set.track(&mut tracker, Ask::Listed)?);
            assert!(scores.found() >= 0.9 && scores.held() >= 0.9, "{}: {scores:?}", set.name);
            assert_eq!((scores.false_finds, scores.switches), (0, 0), "{}", set.name);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn ycbv_is_located_and_tracked_in_all_conditions() -> Result<()> {
    let set = PoseSet::read(&data_folder()?.join("rgbd/ycbv"))?;
    let mut tracker = Settings::default().tracker(set.models.clone())?;
    assert!(set.score(&set.track(&mut tracker, Ask::Listed)?).recall >= 0.8);
    let few = set.first_frames(2);
    let score = |set: &PoseSet, ask| anyhow::Ok(set.score(&set.locate(tracker.engine(), ask)?));
    assert!(score(&few, Ask::Listed)?.recall >= 0.8);
    let few = set.first_frames(1);
    let unlisted = score(&few, Ask::Everything)?;
    assert!(unlisted.precision >= 0.85 && unlisted.found >= 0.7, "{unlisted:?}");
    for degradation in Degradation::ALL {
        assert!(score(&few.degraded(degradation), Ask::Listed)?.recall >= 0.7, "{degradation:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn plain_real_objects_are_located_and_tracked() -> Result<()> {
    let lmo = PoseSet::read(&data_folder()?.join("rgbd/lmo"))?;
    assert!(lmo.score(&lmo.locate(&Settings::default().engine(lmo.models.clone())?, Ask::Listed)?).recall >= 0.65);
    let visp = PoseSet::read(&data_folder()?.join("rgbd/visp"))?;
    let mut tracker = Settings::default().tracker(visp.models.clone())?;
    for set in [visp.without_odometry(), visp] {
        assert!(set.score(&set.track(&mut tracker, Ask::Listed)?).found >= 0.7, "{}", set.name);
    }
    Ok(())
}
