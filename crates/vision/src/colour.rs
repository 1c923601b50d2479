//! The colour cue: blobs of an object's main hue whose size in metres is right.
//!
//! A blob's place, spread and direction are compared with those of the hue in views from all around.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use nalgebra::{Matrix2, UnitQuaternion};
use opencv::core::{CV_32S, Mat};
use opencv::imgproc::connected_components;
use opencv::prelude::*;
use rayon::prelude::*;
use scanlore_camera::{Image, Intrinsics, Palette, Pixel, Point, Pose, Pyramid, Rgb, Vector, Window};
use scanlore_object::{Model, Section, Shot};
use scanlore_perception::{Cost, Cue, Curve, Curves, Error, Evidence, Interpretation, ObjectCurves};
use serde::{Deserialize, Serialize};

use crate::glue::{as_mat, in_cue, in_section, sections};

const VIEWS: usize = 80;
const SIDE: usize = 48;
const MAX_PIXELS: usize = 100_000;
/// The cosine of the largest angle between hues that are the same: 25°.
const SAME_HUE: f32 = 0.906;
const LEAST_SATURATION: f32 = 0.3;
const FEWEST_PIXELS: usize = 20;
const MAX_POSES: usize = 1000;

/// Finds objects of a strong colour, even small and far ones.
pub struct ColourCue {
    models: Arc<[Model]>,
    patches: Vec<Patches>,
}

/// Where a model shows its main hue.
#[derive(Serialize, Deserialize)]
pub(crate) struct Patches {
    /// A unit vector in the plane of chroma.
    hue: Pixel,
    /// The share of the surface that has it.
    share: f32,
    /// How it looks from all around, in the object's frame.
    blobs: Vec<Blob>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Blob {
    /// At its centroid, with z along the line of sight and x along its length.
    frame: Pose,
    /// The standard deviations along its length and width, in metres.
    spreads: [f32; 2],
}

/// The direction of a colour in the plane of chroma, unless it is too grey or dark to have one.
fn hue_of(colour: Rgb) -> Option<Pixel> {
    let [red, green, blue] = colour.map(f32::from);
    let chroma = Pixel::new(red - (green + blue) / 2.0, 0.866 * (green - blue));
    chroma.try_normalize(LEAST_SATURATION * red.max(green).max(blue).max(50.0))
}

fn has_hue(colour: Rgb, hue: &Pixel) -> bool {
    hue_of(colour).is_some_and(|own| own.dot(hue) > SAME_HUE)
}

impl Blob {
    fn of(points: &[Point]) -> Option<Self> {
        let centroid = points.iter().map(|point| point.coords).sum::<Vector>() / points.len() as f32;
        let facing = (points.len() >= FEWEST_PIXELS).then(|| UnitQuaternion::face_towards(&centroid, &Vector::y()))?;
        let across = points.iter().map(|point| (facing.inverse() * (point.coords - centroid)).xy());
        let scatter = across.map(|offset| offset * offset.transpose()).sum::<Matrix2<f32>>() / points.len() as f32;
        let lean = Pixel::new((scatter.m11 - scatter.m22) / 2.0, scatter.m12);
        let rotation = facing * UnitQuaternion::new(Vector::z() * lean.y.atan2(lean.x) / 2.0);
        let spreads = [1.0, -1.0].map(|side| (scatter.trace() / 2.0 + side * lean.norm()).max(1e-10).sqrt());
        Some(Self { frame: Pose::from_parts(centroid.into(), rotation), spreads })
    }

    /// From 1 for the size of the model's blob to 0 for a clearly other one. Occlusion makes blobs smaller.
    fn likeness(&self, model: &Self) -> f32 {
        let error = |axis: usize| (self.spreads[axis] / model.spreads[axis]).ln();
        (1.0 - [0, 1]
            .map(|axis| (error(axis) / if error(axis) > 0.0 { 0.35 } else { 0.7 }).powi(2))
            .iter()
            .sum::<f32>())
        .max(0.0)
    }
}

impl Section for Patches {
    const NAME: &'static str = "colour";
    const VERSION: u32 = 1;

    fn learn(model: &Model) -> Result<Self, scanlore_object::Error> {
        let hues: Vec<Pixel> = model.surfels().iter().filter_map(|surfel| hue_of(surfel.colour)).collect();
        let near = |hue: Pixel| hues.iter().filter(move |other| other.dot(&hue) > SAME_HUE);
        let commonest = hues.iter().take(100).max_by_key(|hue| near(**hue).count());
        let Some(hue) = commonest.map(|hue| near(*hue).sum::<Pixel>().normalize()) else {
            return Ok(Self { hue: Pixel::x(), share: 0.0, blobs: Vec::new() });
        };
        let largest_blob = |shot: Shot| {
            let depth = |at| {
                shot.hit(at)
                    .and_then(|hit| hit.colour)
                    .filter(|colour| has_hue(*colour, &hue))
                    .map_or(0.0, |_| shot.canvas.depth()[at])
            };
            let regions = regions(&Image::from_fn([SIDE; 2], depth), shot.canvas.intrinsics())?;
            let blob = regions.iter().max_by_key(|points| points.len()).and_then(|points| Blob::of(points));
            Ok(blob.map(|blob| Blob { frame: shot.camera_from_object.inv_mul(&blob.frame), ..blob }))
        };
        let blobs: opencv::Result<Vec<_>> = model.studio().all_around(VIEWS, SIDE, largest_blob).into_iter().collect();
        let blobs = blobs.map_err(in_section::<Self>)?.into_iter().flatten().collect();
        Ok(Self { hue, share: near(hue).count() as f32 / model.surfels().len() as f32, blobs })
    }
}

/// The points of each connected region of pixels that have a depth. A step in depth parts two regions.
fn regions(depth: &Image<f32>, camera: &Intrinsics) -> opencv::Result<Vec<Vec<Point>>> {
    let is_inside = |at: [usize; 2]| {
        let is_far_behind = |offset| {
            depth
                .beside(at, offset)
                .is_some_and(|&other| other > 0.0 && depth[at] > other + 8.0 * camera.footprint(other))
        };
        u8::from(depth[at] > 0.0 && ![[1, 0], [-1, 0], [0, 1], [0, -1]].into_iter().any(is_far_behind))
    };
    let mut labels = Mat::default();
    let count = connected_components(&as_mat(&Image::from_fn(depth.size(), is_inside))?, &mut labels, 4, CV_32S)?;
    let mut regions = vec![Vec::new(); count as usize];
    for (at, &label) in
        Window::whole(depth.size()).grid(1).zip(labels.data_typed::<i32>()?).filter(|(_, label)| **label > 0)
    {
        regions[label as usize].push(camera.lift(at, depth[at]));
    }
    Ok(regions)
}

impl ColourCue {
    /// The paper's likelihood: best at 1 m and falling faster beyond, little moved by light, and not at all by texture.
    pub const PAPER: Curves = Curves {
        distance: Curve::Bell { peak: 1.0, below: 1.0, above: 0.7 },
        texture: Curve::Flat,
        illumination: Curve::Bell { peak: 0.5, below: 0.4, above: 0.4 },
    };

    /// Reads or learns each model's main hue.
    pub fn new(models: Arc<[Model]>) -> Result<Self, scanlore_object::Error> {
        Ok(Self { patches: sections(&models)?, models })
    }

    /// The cue with its likelihood, which grows with the share of an object that has one hue.
    pub fn into_evidence(self) -> Evidence {
        let curves = Curves {
            distance: Curve::Bell { peak: 1.0, below: 2.0, above: 3.0 },
            texture: Curve::Flat,
            illumination: Curve::Bell { peak: 0.4, below: 0.3, above: 0.35 },
        };
        let aptitude = |(model, patches): (&Model, &Patches)| (model.target().diameter, 0.55 * patches.share);
        let objects = self.models.iter().zip(&self.patches).map(aptitude).collect();
        Evidence { cue: Box::new(self), model: Box::new(ObjectCurves { curves, objects }) }
    }

    fn poses(&self, view: &Pyramid, window: &Window, object: usize) -> opencv::Result<Vec<Interpretation>> {
        let (patches, diameter) = (&self.patches[object], self.models[object].target().diameter);
        if view.palette() != Palette::Full || patches.blobs.is_empty() {
            return Ok(Vec::new());
        }
        let level = &view.levels()[view.index_within(MAX_PIXELS)];
        let depth = level.texels.map(|texel| if has_hue(texel.colour, &patches.hue) { texel.depth } else { 0.0 });
        let is_in_window = |blob: &Blob| {
            let at = view.full().texels.nearest(view.full().intrinsics.project(&blob.frame.translation.vector.into()));
            at.is_some_and(|[x, y]| window.x.contains(&x) && window.y.contains(&y))
        };
        let mut poses = Vec::new();
        for seen in
            regions(&depth, &level.intrinsics)?.iter().filter_map(|points| Blob::of(points)).filter(is_in_window)
        {
            // A round blob has no direction.
            let step = if seen.spreads[0] > 1.4 * seen.spreads[1] { PI } else { PI / 4.0 };
            for own in patches.blobs.iter().filter(|own| seen.likeness(own) > 0.0) {
                let pose = |turn| seen.frame * Pose::rotation(Vector::z() * step * turn as f32) * own.frame.inverse();
                poses.extend(
                    (0..(TAU / step).round() as usize)
                        .map(|turn| Interpretation::rough(pose(turn), diameter, seen.likeness(own))),
                );
            }
        }
        poses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        poses.truncate(MAX_POSES);
        Ok(poses)
    }
}

impl Cue for ColourCue {
    fn name(&self) -> &str {
        Patches::NAME
    }

    fn cost(&self, window: &Window, size: [usize; 2]) -> Cost {
        Cost { shared: 0.0, each: 1.5 + 28.0 * (window.area() as f32 / (size[0] * size[1]) as f32).sqrt() }
    }

    fn interpret(&self, view: &Pyramid, window: &Window, objects: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error> {
        objects.par_iter().map(|&object| self.poses(view, window, object).map_err(in_cue::<Patches>)).collect()
    }
}
