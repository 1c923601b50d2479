//! The default descriptor: sizes in metres, and texture.

use rustc_hash::FxHashMap;
use scanlore_geometry::{PlanSpread, Point, Surface, Texture, plan_cell};
use scanlore_segtree::{Form, SegmentTree};

use crate::{Descriptor, Error, Features, box_size, check_match, describe_each};

/// The side of the columns whose tops are measured, in metres.
const COLUMN: f32 = 0.5;
/// The thickness of the slices in which a stem's girth is measured, in metres.
const SLICE: f32 = 0.25;
/// Returns below this intensity are dark, as those from glass and glossy paint are.
const DARK: f32 = 0.1;

/// Features that hold up with range and in partial view: none is a count of points, heights are above the
/// ground, and an outline counts only where the segment's [`Form`] says that it is the thing's own.
///
/// Each row is scaled so that a step of about 1 is a difference that a person would notice.
///
/// | Rows | Of | Meaning |
/// |---|---|---|
/// | 0 to 3 | all | Mean [`Texture`]: levelness, scatter, thickness, intensity |
/// | 4 | all | How high its object reaches above it |
/// | 5 | all | Whether its points sit low or high within it |
/// | 6 | all | The length of its object |
/// | 7 to 10 | stems | Being one; girth; height; how much it carries |
/// | 11 to 13 | compact things | Width; the share of dark returns; height |
#[derive(Clone, Copy, Debug, Default)]
pub struct MetricFeatures;

impl MetricFeatures {
    /// The number of features.
    pub const LENGTH: usize = 14;
}

impl Descriptor for MetricFeatures {
    fn name(&self) -> String {
        "metric-14".into()
    }

    fn describe(&self, surface: &Surface, tree: &SegmentTree) -> Result<Features, Error> {
        check_match(surface, tree)?;
        let textures = surface.textures();
        let view = |node: usize| View { surface, members: tree.members(node) };
        let is_assembly = |&node: &usize| tree.nodes()[node].form == Form::Assembly;
        let assemblies: FxHashMap<usize, Outline> =
            (0..tree.len()).filter(is_assembly).map(|node| (node, view(node).outline())).collect();

        Ok(describe_each(tree, Self::LENGTH, |node, features| {
            let (segment, form) = (view(node), tree.nodes()[node].form);
            let own;
            let object = match tree.path_to_root(node).find(is_assembly).filter(|_| form != Form::Compact) {
                Some(assembly) => &assemblies[&assembly],
                None => {
                    own = segment.outline();
                    &own
                }
            };
            let texture =
                segment.points().fold(Texture::default(), |sum, point| sum + textures[point]) / segment.size();
            let (bottom, top) = segment.height_range();
            let reach = segment.mean(|point| object.tops[&segment.column_of(point)]);
            features[..7].copy_from_slice(&[
                3.5 * texture.levelness,
                6.0 * texture.scatter,
                2.0 * texture.log_thickness,
                texture.intensity,
                2.5 * log_length(reach),
                4.0 * (segment.mean(|point| surface.heights()[point]) - bottom + 0.05) / (top - bottom + 0.1),
                0.8 * log_length(object.length.min(8.0)),
            ]);
            match form {
                Form::Stem => {
                    let load = (object.size / segment.size()).min(8.0).ln();
                    features[7..11].copy_from_slice(&[
                        4.0,
                        2.5 * segment.log_girth(),
                        3.5 * (log_length(top) - 1.0),
                        load,
                    ]);
                }
                Form::Compact => {
                    let is_dark = |point: usize| surface.intensity().is_some_and(|intensity| intensity[point] < DARK);
                    features[11] = 2.0 * (segment.width().min(2.5) + 0.3).ln();
                    features[12] = 2.5 * segment.mean(|point| is_dark(point).into()).sqrt();
                    features[13] = 2.0 * (log_length(top) - 0.7);
                }
                Form::Stretch | Form::Assembly => {}
            }
        }))
    }
}

/// Lengths differ by their ratio, unless both are small.
fn log_length(metres: f32) -> f32 {
    (metres.max(0.0) + 0.5).ln()
}

/// What the parts of an object need to know about it.
struct Outline {
    size: f32,
    length: f32,
    /// The greatest height in each column.
    tops: FxHashMap<[i32; 2], f32>,
}

/// The points of one segment.
struct View<'a> {
    surface: &'a Surface,
    members: &'a [u32],
}

impl View<'_> {
    fn points(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|&point| point as usize)
    }

    fn size(&self) -> f32 {
        self.members.len() as f32
    }

    fn mean(&self, value: impl Fn(usize) -> f32) -> f32 {
        self.points().map(|point| f64::from(value(point))).sum::<f64>() as f32 / self.size()
    }

    fn position(&self, point: usize) -> Point {
        self.surface.points()[point]
    }

    fn column_of(&self, point: usize) -> [i32; 2] {
        plan_cell(self.position(point).coords.xy(), COLUMN)
    }

    fn height_range(&self) -> (f32, f32) {
        let heights = self.points().map(|point| self.surface.heights()[point]);
        heights.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), height| (low.min(height), high.max(height)))
    }

    fn outline(&self) -> Outline {
        let mut tops = FxHashMap::default();
        for point in self.points() {
            let top = tops.entry(self.column_of(point)).or_insert(0.0);
            *top = self.surface.heights()[point].max(*top);
        }
        let plan: PlanSpread = self.points().map(|point| self.position(point).coords.xy()).collect();
        Outline { size: self.size(), length: plan.length(), tops }
    }

    fn width(&self) -> f32 {
        box_size(&self.points().map(|point| self.position(point)).collect::<Vec<_>>())[1]
    }

    /// The median over slices, so that a lean or a sign does not thicken a post. It is 0 at about 0.3 m.
    fn log_girth(&self) -> f32 {
        let slice_of = |point: usize| (self.surface.heights()[point] / SLICE) as i32;
        let mut slices = FxHashMap::default();
        for point in self.points() {
            *slices.entry(slice_of(point)).or_insert(PlanSpread::EMPTY) +=
                PlanSpread::of(self.position(point).coords.xy());
        }
        let mut widths: Vec<f32> = slices.values().map(PlanSpread::length).collect();
        let middle = widths.len() / 2;
        1.0 + (*widths.select_nth_unstable_by(middle, f32::total_cmp).1 + 0.1).ln()
    }
}
