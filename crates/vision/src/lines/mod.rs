//! The line cue. Two segments that are not parallel, laid on two of an object's straight edges, give a pose.

mod segment;

use std::sync::Arc;

use nalgebra::UnitQuaternion;
use rayon::prelude::*;
use scanlore_camera::{Image, Palette, Point, Pose, Pyramid, Vector, Window};
use scanlore_object::{Model, Section, Shot};
use scanlore_perception::{Cost, Cue, Curve, Curves, Error, Evidence, Interpretation, ObjectCurves};
use serde::{Deserialize, Serialize};

use crate::glue::{grey, in_cue, in_section, sections};
use segment::{Segment, detect};

const VIEWS: usize = 20;
const SIDE: usize = 160;
/// An edge must show in this many views. The outline of a round part moves from view to view, and does not.
const FEWEST_VIEWS: usize = 4;
const MAX_EDGES: usize = 16;
const MAX_PIXELS: usize = 400_000;
const MARGIN: usize = 24;
/// In diameters: the shortest useful segment, and how far one may lie from its edge.
const SHORTEST: f32 = 0.15;
const SLACK: f32 = 0.06;
const MAX_SEGMENTS: usize = 120;
const MAX_POSES: usize = 1500;

/// Finds objects that have straight edges, such as boxes, with or without texture.
pub struct LineCue {
    models: Arc<[Model]>,
    edges: Vec<Edges>,
}

/// A model's straight edges.
#[derive(Serialize, Deserialize)]
pub(crate) struct Edges(Vec<Segment>);

impl Section for Edges {
    const NAME: &'static str = "lines";
    const VERSION: u32 = 1;

    fn learn(model: &Model) -> Result<Self, scanlore_object::Error> {
        let diameter = model.target().diameter;
        let views: opencv::Result<Vec<_>> = model.studio().all_around(VIEWS, SIDE, segments_of).into_iter().collect();
        let mut rest = views.map_err(in_section::<Self>)?.concat();
        rest.retain(|segment| segment.length > SHORTEST * diameter);
        let lies_on = |edge: &Segment, other: &Segment| {
            other
                .ends()
                .iter()
                .all(|end| edge.place(end).1 < 0.03 * diameter && edge.place(end).0.abs() < 0.7 * edge.length)
        };
        let mut edges = Vec::new();
        while edges.len() < MAX_EDGES {
            let support = |edge: &Segment| rest.iter().filter(|other| lies_on(edge, other)).count();
            let repeated = rest.iter().map(|edge| (*edge, support(edge))).filter(|(_, views)| *views >= FEWEST_VIEWS);
            let Some((edge, _)) = repeated.max_by_key(|(edge, views)| (edge.length * *views as f32).to_bits()) else {
                break;
            };
            rest.retain(|other| !lies_on(&Segment { length: 1.3 * edge.length, ..edge }, other));
            edges.push(edge);
        }
        Ok(Self(edges))
    }
}

/// The picture is shaded by the normals alone, so that only creases and outlines make lines.
fn segments_of(shot: Shot) -> opencv::Result<Vec<Segment>> {
    let lamp = shot.camera_from_object.inverse() * Vector::new(0.6, -0.75, -0.3);
    let image =
        Image::from_fn([SIDE; 2], |at| shot.hit(at).map_or(0, |hit| (150.0 + 100.0 * hit.normal.dot(&lamp)) as u8));
    let segments = detect(&image, shot.canvas.intrinsics(), |at| shot.canvas.depth().at(at).copied().unwrap_or(0.0))?;
    let back = shot.camera_from_object.inverse();
    Ok(segments.iter().map(|at| Segment { middle: back * at.middle, direction: back * at.direction, ..*at }).collect())
}

/// Two directed segments, in terms that a rigid motion keeps.
struct Corner {
    /// At the middle of the shortest link between the lines, with z across both and y between their directions.
    frame: Pose,
    cosine: f32,
    /// The signed length of that link.
    skew: f32,
    /// For each, how far its middle lies along it from the link, and its length.
    spans: [(f32, f32); 2],
}

impl Corner {
    fn new(a: &Segment, b: &Segment) -> Option<Self> {
        let (cosine, offset) = (a.direction.dot(&b.direction), b.middle - a.middle);
        let across = a.direction.cross(&b.direction).try_normalize(0.5)?;
        let (on_a, on_b) = (offset.dot(&a.direction), offset.dot(&b.direction));
        let [to_a, to_b] = [on_a - cosine * on_b, cosine * on_a - on_b].map(|step| step / (1.0 - cosine * cosine));
        let middle = nalgebra::center(&(a.middle + a.direction * to_a), &(b.middle + b.direction * to_b));
        let frame =
            Pose::from_parts(middle.into(), UnitQuaternion::face_towards(&across, &(a.direction + b.direction)));
        Some(Self { frame, cosine, skew: offset.dot(&across), spans: [(-to_a, a.length), (-to_b, b.length)] })
    }

    /// The share of a model's two edges that these segments cover, if they lie within them.
    fn cover(&self, model: &Self, slack: f32) -> Option<f32> {
        let share = |((at, length), (own_at, own_length)): ((f32, f32), (f32, f32))| {
            ((at - own_at).abs() < (own_length - length) / 2.0 + slack).then_some((length / own_length).min(1.0))
        };
        let fits = (self.cosine - model.cosine).abs() < 0.2 && (self.skew - model.skew).abs() < slack;
        self.spans.into_iter().zip(model.spans).map(share).product::<Option<f32>>().filter(|_| fits)
    }
}

impl LineCue {
    /// The paper's likelihood: best at 1 m, little moved by texture, and hurt more by dark than by bright.
    pub const PAPER: Curves = Curves {
        distance: Curve::Bell { peak: 1.0, below: 0.4, above: 0.4 },
        texture: Curve::Bell { peak: 0.15, below: 0.2, above: 0.5 },
        illumination: Curve::Bell { peak: 0.5, below: 0.2, above: 0.4 },
    };

    /// Reads or learns each model's edges.
    pub fn new(models: Arc<[Model]>) -> Result<Self, scanlore_object::Error> {
        Ok(Self { edges: sections(&models)?, models })
    }

    /// The cue with its likelihood, which grows with the length of an object's straight edges.
    pub fn into_evidence(self) -> Evidence {
        let curves = Curves {
            distance: Curve::Bell { peak: 0.7, below: 1.0, above: 1.0 },
            texture: Curve::Rising(0.01),
            illumination: Curve::Bell { peak: 0.45, below: 0.25, above: 0.5 },
        };
        let aptitude = |(model, Edges(edges)): (&Model, &Edges)| {
            let (diameter, length) = (model.target().diameter, edges.iter().map(|edge| edge.length).sum::<f32>());
            (diameter, if corners_of(edges).is_empty() { 0.0 } else { 0.5 * (length / diameter / 5.0).min(1.0) })
        };
        let objects = self.models.iter().zip(&self.edges).map(aptitude).collect();
        Evidence { cue: Box::new(self), model: Box::new(ObjectCurves { curves, objects }) }
    }

    fn poses(&self, seen: &[Segment], most: usize, object: usize) -> Vec<Interpretation> {
        let (own, target) = (corners_of(&self.edges[object].0), self.models[object].target());
        let fitting = seen.iter().filter(|segment| (SHORTEST..1.1).contains(&(segment.length / target.diameter)));
        let segments: Vec<&Segment> = fitting.take(MAX_SEGMENTS).collect();
        let mut poses = Vec::new();
        for (index, a) in segments.iter().enumerate() {
            let near = segments[..index].iter().filter(|b| (a.middle - b.middle).norm() < target.diameter);
            for corner in near.filter_map(|b| Corner::new(a, b)) {
                for (cover, model) in
                    own.iter().filter_map(|model| Some((corner.cover(model, SLACK * target.diameter)?, model)))
                {
                    let pose = corner.frame * model.frame.inverse();
                    // Edges that are seen lie on the near side.
                    let farthest =
                        Point::from(corner.frame.translation.vector).coords.norm().min(a.middle.coords.norm());
                    if (pose * target.centre).coords.norm() > farthest - 0.1 * target.diameter {
                        poses.push(Interpretation::rough(pose, target.diameter, cover));
                    }
                }
            }
        }
        poses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        poses.truncate(most);
        poses
    }
}

/// Every pair of edges, in both orders and all directions.
fn corners_of(edges: &[Segment]) -> Vec<Corner> {
    let directed = || edges.iter().flat_map(|edge| [*edge, Segment { direction: -edge.direction, ..*edge }]);
    directed().flat_map(|a| directed().filter_map(move |b| Corner::new(&a, &b))).collect()
}

impl Cue for LineCue {
    fn name(&self) -> &str {
        Edges::NAME
    }

    fn cost(&self, window: &Window, size: [usize; 2]) -> Cost {
        let (pixels, whole) = (window.widened(MARGIN, size).area() as f32, (size[0] * size[1]) as f32);
        let scale = (MAX_PIXELS as f32 / whole).min(1.0);
        Cost { shared: pixels * scale / 11_000.0, each: 15.0 * pixels / whole + 22.0 * (pixels / whole).sqrt() }
    }

    fn interpret(&self, view: &Pyramid, window: &Window, objects: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error> {
        if view.palette() == Palette::None {
            return Ok(vec![Vec::new(); objects.len()]);
        }
        let index = view.index_within(MAX_PIXELS);
        let level = &view.levels()[index];
        let outer = window.halved(index).widened(MARGIN, level.intrinsics.size);
        let corner = scanlore_camera::Pixel::new(outer.x.start as f32, outer.y.start as f32);
        let depth = |at| level.texels.at(corner + at).map_or(0.0, |texel| texel.depth);
        let mut seen =
            detect(&grey(level, &outer), &level.intrinsics.cropped(&outer), depth).map_err(in_cue::<Edges>)?;
        seen.sort_by(|a, b| (b.length / b.middle.z).total_cmp(&(a.length / a.middle.z)));
        let most = MAX_POSES * outer.area() / level.texels.pixels().len();
        Ok(objects.par_iter().map(|&object| self.poses(&seen, most, object)).collect())
    }
}
