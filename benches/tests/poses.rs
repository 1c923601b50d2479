//! Floors of recognition, a little under the figures of docs/benchmarks.md.

use anyhow::Result;
use scanlore::recognition::Settings;
use scanlore::sim::rgbd::Degradation;
use scanlore_bench::data_folder;
use scanlore_bench::poses::{Ask, PoseSet, Script, Shoot};
use scanlore_bench::stereo::DisparityScores;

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

fn recall(set: &PoseSet) -> Result<f32> {
    Ok(set.score(&set.locate(&Settings::default().engine(set.models.clone())?, Ask::Listed)?).recall)
}

#[test]
fn stereo_and_learnt_models_come_near_to_depth_and_meshes() -> Result<()> {
    let set = PoseSet::printed(0..4)?;
    let [usual, stereo, learnt] = [recall(&set)?, recall(&set.in_stereo()?)?, recall(&set.learnt(Shoot::Around)?)?];
    assert!(usual > 0.85 && stereo > usual - 0.1 && learnt > usual - 0.1, "{usual} {stereo} {learnt}");
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn the_sugar_box_is_learnt_from_one_scene_and_found_in_another() -> Result<()> {
    let set = PoseSet::read(&data_folder()?.join("rgbd/ycbv"))?.learnt_from_scene("obj_000003", [49, 1049])?;
    let run = set.locate(&Settings::default().engine(set.models.clone())?, Ask::Listed)?;
    assert!(set.score(&run).recall > 0.8 && run.reports.iter().all(|report| report.found().count() == 1));
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn the_motorcycles_disparities_are_right() -> Result<()> {
    let scores = DisparityScores::of(&data_folder()?.join("stereo/motorcycle"))?;
    assert!(scores.returned >= 0.9 && scores.right >= 0.95, "{scores:?}");
    Ok(())
}
