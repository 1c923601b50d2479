//! The SIFT cue. With depth, each keypoint has a size in metres and a frame, so one match gives a whole pose.

mod keypoints;

use std::sync::Arc;

use fearless_simd::dispatch;
use rayon::prelude::*;
use scanlore_camera::{Image, Palette, Pixel, Point, Pyramid, Vector, Window};
use scanlore_object::{Model, Section, Shot};
use scanlore_perception::{Cost, Cue, Curve, Curves, Error, Evidence, Interpretation, ObjectCurves};
use serde::{Deserialize, Serialize};

use crate::align::align;
use crate::glue::{grey, in_cue, in_section, sections};
use keypoints::{Feature, detect};

const VIEWS: usize = 32;
const SIDE: usize = 256;
/// The frame is halved until it has no more pixels.
const MAX_PIXELS: usize = 1_000_000;
/// The pixels around a window that its keypoints' descriptors may need.
const MARGIN: usize = 16;
/// Features match only if their sizes are within this factor, and their descriptors within this distance.
const SIZE_FACTOR: f32 = 1.45;
const SAME_LOOK: u32 = 330;
/// Views add nothing where they repeat a feature within this distance.
const REPEATED: u32 = 180;
const MAX_MATCHES: usize = 400;
/// This many matches agree by chance. Each further one doubles a pose's odds, up to a limit, as prints repeat.
const BY_CHANCE: f32 = 3.0;
const MAX_EVIDENCE: f32 = 16.0;

/// Finds textured objects, even when most of them is hidden.
pub struct SiftCue {
    models: Arc<[Model]>,
    features: Vec<Features>,
}

/// A model's features in its own frame, smallest first.
#[derive(Serialize, Deserialize)]
pub(crate) struct Features(Vec<Feature>);

impl Section for Features {
    const NAME: &'static str = "sift";
    const VERSION: u32 = 1;

    fn learn(model: &Model) -> Result<Self, scanlore_object::Error> {
        let mut kept: Vec<Feature> = Vec::new();
        for features in model.studio().all_around(if model.has_colour() { VIEWS } else { 0 }, SIDE, features_of) {
            let is_new = |feature: &Feature| {
                let mut near =
                    kept.iter().filter(|other| (other.point() - feature.point()).norm_squared() < feature.size.powi(2));
                near.all(|other| other.distance(feature) > REPEATED * REPEATED)
            };
            let new: Vec<Feature> = features.map_err(in_section::<Self>)?.into_par_iter().filter(is_new).collect();
            kept.extend(new);
        }
        kept.sort_by(|a, b| a.size.total_cmp(&b.size));
        Ok(Self(kept))
    }
}

/// The picture is unlit, on the object's mean intensity, so that only its own texture makes features.
fn features_of(shot: Shot) -> opencv::Result<Vec<Feature>> {
    let intensity = |at| Some(shot.hit(at)?.colour?.into_iter().map(u32::from).sum::<u32>() / 3);
    let own = Image::from_fn([SIDE; 2], intensity);
    let mask = own.map(|intensity| u8::from(intensity.is_some()));
    let mean = own.pixels().iter().flatten().sum::<u32>() / own.pixels().iter().flatten().count().max(1) as u32;
    let surface = |position: Pixel, _| {
        let at = mask.nearest(position)?;
        Some((shot.canvas.depth()[at], shot.camera_from_object * shot.hit(at)?.normal))
            .filter(|(_, normal)| normal.z < -0.35)
    };
    let features =
        detect(&own.map(|intensity| intensity.unwrap_or(mean) as u8), &mask, shot.canvas.intrinsics(), surface)?;
    let to_object = |feature: Feature| Feature { frame: shot.camera_from_object.inv_mul(&feature.frame), ..feature };
    Ok(features.into_iter().map(to_object).collect())
}

impl SiftCue {
    /// The paper's likelihood: best at 0.6 m, in middling light, and with much texture.
    pub const PAPER: Curves = Curves {
        distance: Curve::Bell { peak: 0.6, below: 0.3, above: 0.3 },
        texture: Curve::Rising(0.15),
        illumination: Curve::Bell { peak: 0.5, below: 0.2, above: 0.2 },
    };

    /// Reads or learns each model's features.
    pub fn new(models: Arc<[Model]>) -> Result<Self, scanlore_object::Error> {
        Ok(Self { features: sections(&models)?, models })
    }

    /// The cue with its likelihood, which grows with the number of an object's features.
    pub fn into_evidence(self) -> Evidence {
        let curves = Curves {
            distance: Curve::Bell { peak: 0.45, below: 1.0, above: 0.45 },
            texture: Curve::Rising(0.04),
            illumination: Curve::Bell { peak: 0.45, below: 0.25, above: 0.4 },
        };
        let aptitude = |(model, Features(features)): (&Model, &Features)| {
            (model.target().diameter, 0.9 * (features.len() as f32 / 1000.0).min(1.0))
        };
        let objects = self.models.iter().zip(&self.features).map(aptitude).collect();
        Evidence { cue: Box::new(self), model: Box::new(ObjectCurves { curves, objects }) }
    }

    fn poses(&self, seen: &[Feature], object: usize) -> Vec<Interpretation> {
        let (Features(own), diameter) = (&self.features[object], self.models[object].target().diameter);
        let level = fearless_simd::Level::new();
        let best = |feature| dispatch!(level, _simd => nearest(own, feature));
        let mut matches: Vec<Match> = seen.par_iter().with_min_len(64).filter_map(best).collect();
        matches.sort_by_key(|found| found.distance);
        matches.truncate(MAX_MATCHES);
        let group = |first: &Match| {
            let pose = first.seen.frame * first.own.frame.inverse();
            let agrees = |other: &&Match| {
                let apart = (other.own.point() - first.own.point()).norm();
                (pose * other.own.point() - other.seen.point()).norm() < 0.03 * diameter + 0.35 * apart
                    && (pose.rotation * other.own.frame.rotation).dot(&other.seen.frame.rotation).abs() > 0.9
            };
            let group: Vec<&Match> = matches.iter().filter(agrees).collect();
            // A step along each normal and orientation lets even one match fix the pose.
            let arms = [Vector::zeros(), Vector::y(), Vector::z()].map(|arm| Point::from(arm * 0.05 * diameter));
            let pairs: Vec<_> =
                group.iter().flat_map(|one| arms.map(|arm| (one.own.frame * arm, one.seen.frame * arm))).collect();
            Some(Interpretation::rough(
                align(&pairs)?,
                diameter,
                (group.len() as f32 - BY_CHANCE).exp2().clamp(1.0, MAX_EVIDENCE),
            ))
        };
        matches.iter().filter_map(group).collect()
    }
}

struct Match<'a> {
    own: &'a Feature,
    seen: &'a Feature,
    distance: u32,
}

#[inline(always)]
fn nearest<'a>(features: &'a [Feature], seen: &'a Feature) -> Option<Match<'a>> {
    let start = features.partition_point(|own| own.size < seen.size / SIZE_FACTOR);
    let mut best = None;
    let mut limit = SAME_LOOK * SAME_LOOK;
    for own in features[start..].iter().take_while(|own| own.size < seen.size * SIZE_FACTOR) {
        let distance = own.distance(seen);
        if distance < limit {
            (best, limit) = (Some(Match { own, seen, distance }), distance);
        }
    }
    best
}

impl Cue for SiftCue {
    fn name(&self) -> &str {
        Features::NAME
    }

    fn cost(&self, window: &Window, size: [usize; 2]) -> Cost {
        let (pixels, whole) = (window.widened(MARGIN, size).area() as f32, (size[0] * size[1]) as f32);
        let scale = (MAX_PIXELS as f32 / whole).min(1.0);
        Cost { shared: pixels * scale / 3800.0, each: 20.0 * pixels / whole + 25.0 * (pixels / whole).sqrt() }
    }

    fn interpret(&self, view: &Pyramid, window: &Window, objects: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error> {
        if view.palette() == Palette::None {
            return Ok(vec![Vec::new(); objects.len()]);
        }
        let index = view.index_within(MAX_PIXELS);
        let (level, inner) = (&view.levels()[index], window.halved(index));
        let outer = inner.widened(MARGIN, level.intrinsics.size);
        let is_inner =
            |[x, y]: [usize; 2]| inner.x.contains(&(outer.x.start + x)) && inner.y.contains(&(outer.y.start + y));
        let camera = level.intrinsics.cropped(&outer);
        let surface = |position: Pixel, size: f32| {
            let ray = Point::from(camera.ray(position));
            // Coarser levels bridge holes.
            view.levels().iter().skip(index + 1 + usize::from(size > 8.0)).take(3).find_map(|level| {
                let at = level.texels.nearest(level.intrinsics.project(&ray))?;
                Some((level.point(at)?.z, level.normal(at, 2)?))
            })
        };
        let mask = Image::from_fn(outer.size(), |at| u8::from(is_inner(at)));
        let seen = detect(&grey(level, &outer), &mask, &camera, surface).map_err(in_cue::<Features>)?;
        Ok(objects.par_iter().map(|&object| self.poses(&seen, object)).collect())
    }
}
