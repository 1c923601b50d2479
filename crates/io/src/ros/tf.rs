//! The tree of tf frames over time.

use std::collections::BTreeMap;

use nalgebra::Isometry3;

use super::wire::Wire;
use crate::error::quote;

/// A moving frame keeps its first and last pose for this many seconds, as recordings start topic by topic.
const HOLD: f64 = 0.1;
/// It is interpolated over gaps of up to this many seconds, which is as far as tf2 remembers.
const MAX_GAP: f64 = 10.0;
/// Deeper than any robot, so that a loop ends.
const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub(crate) struct Tf {
    /// The links of each child frame, in order of time.
    links: BTreeMap<String, Vec<Link>>,
}

struct Link {
    /// Nothing if it holds at all times.
    time: Option<f64>,
    parent: String,
    parent_from_child: Isometry3<f64>,
}

/// Where one frame is in another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Relation {
    pub(crate) target_from_source: Isometry3<f64>,
    /// Whether that changes during the recording.
    pub(crate) moves: bool,
}

impl Tf {
    /// Takes a `tf2_msgs/TFMessage`.
    pub(super) fn add(&mut self, mut wire: Wire, is_static: bool) -> Option<()> {
        for _ in 0..wire.size()? {
            let (header, child, pose) = (wire.header()?, wire.frame()?, wire.transform()?);
            let link = |parent_from_child| Link {
                time: (!is_static).then_some(header.stamp),
                parent: header.frame,
                parent_from_child,
            };
            self.links.entry(child).or_default().extend(pose.map(link));
        }
        Some(())
    }

    /// Orders the links. One that never changes holds at all times, whichever topic it came on.
    pub(super) fn finish(&mut self) {
        for links in self.links.values_mut() {
            let is_same = |pair: &[Link]| {
                (&pair[0].parent, pair[0].parent_from_child) == (&pair[1].parent, pair[1].parent_from_child)
            };
            if links.iter().any(|link| link.time.is_some()) && !links.windows(2).all(is_same) {
                links.retain(|link| link.time.is_some());
                links.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)));
            } else {
                *links = Vec::from_iter(links.pop().map(|link| Link { time: None, ..link }));
            }
        }
    }

    pub(crate) fn between(&self, target: &str, source: &str, time: f64) -> Option<Relation> {
        let above_target = self.ancestors(target, time);
        self.ancestors(source, time).into_iter().find_map(|(name, up)| {
            let (_, down) = above_target.iter().find(|(other, _)| *other == name)?;
            let target_from_source = down.target_from_source.inv_mul(&up.target_from_source);
            Some(Relation { target_from_source, moves: up.moves || down.moves })
        })
    }

    /// The frame that a sensor's odometry is best taken in: `odom`, which never jumps (REP 105), or else the root.
    #[cfg(feature = "rgbd")]
    pub(crate) fn world_of<'a>(&'a self, frame: &'a str) -> &'a str {
        let parent = |frame: &&str| Some(&*self.links.get(*frame)?.first()?.parent);
        let chain: Vec<&str> = std::iter::successors(Some(frame), parent).take(MAX_DEPTH).collect();
        chain.iter().find(|name| name.rsplit('/').next() == Some("odom")).or(chain.last()).copied().unwrap_or(frame)
    }

    /// Why no message in `source` could be placed in `target`.
    pub(crate) fn explain(&self, target: &str, source: &str) -> String {
        let parents = self.links.values().flatten().map(|link| &link.parent);
        let frames: std::collections::BTreeSet<_> = self.links.keys().chain(parents).collect();
        let frames: Vec<_> = frames.into_iter().take(40).map(quote).collect();
        let known =
            if frames.is_empty() { "it has no tf".into() } else { format!("its frames are {}", frames.join(", ")) };
        format!("tf does not lead from {} to {} at the messages' times; {known}", quote(source), quote(target))
    }

    /// The frame itself and those above it, each as a target.
    fn ancestors<'a>(&'a self, frame: &'a str, time: f64) -> Vec<(&'a str, Relation)> {
        let up = |(child, below): &(&str, Relation)| {
            let (parent, step) = self.step(child, time)?;
            let target_from_source = step.target_from_source * below.target_from_source;
            Some((parent, Relation { target_from_source, moves: step.moves || below.moves }))
        };
        std::iter::successors(Some((frame, Relation::default())), up).take(MAX_DEPTH).collect()
    }

    fn step(&self, child: &str, time: f64) -> Option<(&str, Relation)> {
        let links = self.links.get(child)?;
        let later = links.partition_point(|link| link.time.is_some_and(|own| own < time));
        let (before, after) = (later.checked_sub(1).map(|index| &links[index]), links.get(later));
        let gap = |link: &Link| link.time.map_or(0.0, |own| (own - time).abs());
        let (link, pose) = match before.zip(after) {
            Some((a, b)) if a.parent == b.parent && gap(a) + gap(b) <= MAX_GAP => {
                let between =
                    a.parent_from_child.try_lerp_slerp(&b.parent_from_child, gap(a) / (gap(a) + gap(b)), 1e-12);
                (a, between.unwrap_or(a.parent_from_child))
            }
            _ => {
                let nearest = before.into_iter().chain(after).min_by(|a, b| gap(a).total_cmp(&gap(b)));
                nearest.filter(|link| gap(link) <= HOLD).map(|link| (link, link.parent_from_child))?
            }
        };
        Some((&link.parent, Relation { target_from_source: pose, moves: link.time.is_some() }))
    }
}
