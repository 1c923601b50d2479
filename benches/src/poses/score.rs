//! Recall, share found and precision of a run.

use std::collections::BTreeMap;

use scanlore::camera::Pose;
use scanlore::perception::State;

use super::{Ask, PoseRun, PoseSet};

/// A pose is right within this surface error.
const RIGHT: f32 = 0.2;

/// How well a run did. Each placement weighs the same, however many frames show it.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseScores {
    /// The mean of BOP's average recalls by MSSD and MSPD.
    pub recall: f32,
    /// The share of true instances that have a right pose.
    pub found: f32,
    /// The share of poses that are right. Each scene weighs the same.
    pub precision: f32,
    /// The recall of each scene, object and instance.
    pub placements: BTreeMap<(u32, usize, usize), f32>,
}

impl PoseSet {
    /// Scores the poses that the command would write.
    pub fn score(&self, run: &PoseRun) -> PoseScores {
        let least = if run.ask == Ask::Listed { State::Tentative } else { State::Found };
        let poses = run.reports.iter().map(|report| {
            let all = report.objects.iter().flat_map(|of| of.instances.iter().map(|estimate| (of.object, estimate)));
            all.filter(|(_, estimate)| estimate.state <= least)
                .map(|(object, estimate)| (object, estimate.camera_from_object))
                .collect()
        });
        self.score_poses(&poses.collect::<Vec<_>>())
    }

    /// Each frame's poses, best first, take in turn the nearest true instance that is still free.
    pub fn score_poses(&self, poses: &[Vec<(usize, Pose)>]) -> PoseScores {
        let (mut placements, mut claims) = (BTreeMap::<_, Vec<[f32; 2]>>::new(), BTreeMap::<_, Vec<f32>>::new());
        for (frame, poses) in self.frames.iter().zip(poses) {
            let mut results = vec![None; frame.truth.len()];
            for (object, pose) in poses {
                let (gauge, camera) = (&self.gauges[*object], &frame.capture.intrinsics);
                let free = frame
                    .truth
                    .iter()
                    .enumerate()
                    .filter(|(index, truth)| truth.0 == *object && results[*index].is_none());
                let errors = free.map(|(index, (_, truth))| (gauge.surface_error(pose, truth), index));
                let nearest = errors.min_by(|a, b| a.0.total_cmp(&b.0));
                claims.entry(frame.scene).or_default().push(f32::from(nearest.is_some_and(|(error, _)| error < RIGHT)));
                if let Some((error, index)) = nearest {
                    let recall =
                        |error: f32, step: f32| mean((1..11).map(|steps| f32::from(error < step * steps as f32)));
                    let in_image = gauge.image_error(pose, &frame.truth[index].1, camera);
                    results[index] =
                        Some([(recall(error, 0.05) + recall(in_image, 5.0)) / 2.0, f32::from(error < RIGHT)]);
                }
            }
            for wanted in &frame.listed {
                let own = frame.truth.iter().zip(&results).filter(|(truth, _)| truth.0 == wanted.object);
                for (instance, (_, result)) in own.enumerate() {
                    placements
                        .entry((frame.scene, wanted.object, instance))
                        .or_default()
                        .push(result.unwrap_or_default());
                }
            }
        }
        let over_frames = |frames: &Vec<[f32; 2]>, part: usize| mean(frames.iter().map(|frame| frame[part]));
        PoseScores {
            recall: mean(placements.values().map(|frames| over_frames(frames, 0))),
            found: mean(placements.values().map(|frames| over_frames(frames, 1))),
            precision: mean(claims.values().map(|rows| mean(rows.iter().copied()))),
            placements: placements.iter().map(|(key, frames)| (*key, over_frames(frames, 0))).collect(),
        }
    }
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1);
    values.sum::<f32>() / count as f32
}
