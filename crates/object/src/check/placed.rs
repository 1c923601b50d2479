//! An object at a pose in a frame: what refining and judging both start from.

use nalgebra::Matrix3;
use scanlore_camera::{Level, Palette, Pixel, Point, Pose, Pyramid, Texel, Vector};

use crate::sight::{Rim, Sight};
use crate::surfel::TINT_SCALE;
use crate::{Model, Surfel};

/// Nothing nearer to the camera, in metres, is looked up.
const NEAR: f32 = 0.01;

pub(super) struct Placed<'a> {
    pub(super) model: &'a Model,
    pub(super) view: &'a Pyramid,
    pub(super) pose: Pose,
    pub(super) surfels: &'a [Surfel],
    pub(super) rims: &'a [Rim],
    /// The object's centre, in the camera's frame.
    pub(super) centre: Point,
    pub(super) diameter: f32,
    /// How far from the surface a depth on it may lie, in metres.
    pub(super) tolerance: f32,
    /// The level whose pixels are a little finer than the surfels.
    pub(super) level: &'a Level,
    rotation: Matrix3<f32>,
    pub(super) area: f32,
}

/// A surfel in the camera's frame, and what the camera measured there.
pub(super) struct Probe<'a> {
    pub(super) surfel: &'a Surfel,
    pub(super) point: Point,
    pub(super) normal: Vector,
    pub(super) position: Pixel,
    pub(super) at: [usize; 2],
    pub(super) texel: Texel,
    /// How far the measured point lies outside the surface, along its normal.
    pub(super) gap: f32,
    /// How far it lies behind the surfel, along the camera's axis.
    pub(super) behind: f32,
}

/// A line of pixels across the outline.
pub(super) struct Crossing<'a> {
    pub(super) point: Point,
    pub(super) outward: Vector,
    pub(super) normal: Vector,
    level: &'a Level,
    start: Pixel,
    step: Pixel,
}

impl<'a> Placed<'a> {
    /// With at most `samples` surfels and rims of a sight.
    pub(super) fn new(model: &'a Model, view: &'a Pyramid, pose: Pose, sight: &'a Sight, samples: [usize; 2]) -> Self {
        let (centre, diameter) = (pose * model.target().centre, model.target().diameter);
        let tolerance = ((0.021 * diameter).powi(2) + (1.4 * view.noise().at(centre.z)).powi(2)).sqrt();
        Self {
            model,
            view,
            pose,
            surfels: &sight.surfels[..samples[0].min(sight.surfels.len())],
            rims: &sight.rims[..samples[1].min(sight.rims.len())],
            centre,
            area: sight.area,
            diameter,
            tolerance,
            level: view.level_for(model.shape.width * 1.2, centre.z),
            rotation: pose.rotation.to_rotation_matrix().into_inner(),
        }
    }

    /// The same with a wider tolerance, for a pose that is not yet refined.
    pub(super) fn lenient(self, factor: f32) -> Self {
        Self { tolerance: self.tolerance * factor, ..self }
    }

    /// Whether the balls around two objects overlap in the image.
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        let radius = |placed: &Self| placed.diameter / 2.0 / placed.centre.coords.norm();
        self.centre.coords.angle(&other.centre.coords) < radius(self) + radius(other)
    }

    /// What colours can tell of this object in this frame.
    pub(super) fn palette(&self) -> Palette {
        if self.model.has_colour() { self.view.palette() } else { Palette::None }
    }

    /// The level that is about as blurred as the surfels' tints.
    pub(super) fn wide_level(&self) -> &'a Level {
        self.view.level_for(self.model.shape.width * TINT_SCALE * 1.3, self.centre.z)
    }

    /// A point of the object in the camera's frame.
    #[inline(always)]
    pub(super) fn place(&self, point: &Point) -> Point {
        self.rotation * point + self.pose.translation.vector
    }

    /// Nothing if the surfel is outside the image.
    #[inline(always)]
    pub(super) fn probe(&self, surfel: &'a Surfel) -> Option<Probe<'a>> {
        let (point, normal) = (self.place(&surfel.point), self.rotation * surfel.normal);
        let position = self.level.intrinsics.project(&point);
        let at = self.level.texels.nearest(position).filter(|_| point.z > NEAR)?;
        let texel = self.level.texels[at];
        let gap = normal.dot(&(self.level.intrinsics.lift(at, texel.depth) - point));
        Some(Probe { surfel, point, normal, position, at, texel, gap, behind: texel.depth - point.z })
    }

    /// The line across the outline at a rim, in steps of `stride` metres.
    #[inline(always)]
    pub(super) fn crossing(&self, rim: &Rim, level: &'a Level, stride: f32) -> Option<Crossing<'a>> {
        let (point, outward) = (self.place(&rim.point), self.rotation * rim.outward);
        let start = level.intrinsics.project(&point);
        let step = level.intrinsics.project(&(point + outward * stride)) - start;
        (point.z > NEAR).then_some(Crossing { point, outward, normal: self.rotation * rim.normal, level, start, step })
    }
}

impl Crossing<'_> {
    /// The pixel this many steps outside the outline.
    #[inline(always)]
    pub(super) fn at(&self, steps: f32) -> Option<&Texel> {
        self.level.texels.at(self.start + self.step * steps)
    }

    /// The point that it shows.
    #[inline(always)]
    pub(super) fn point_at(&self, steps: f32) -> Option<Point> {
        self.level.point(self.level.texels.nearest(self.start + self.step * steps)?)
    }

    /// The normal there.
    #[inline(always)]
    pub(super) fn normal_at(&self, steps: f32) -> Option<Vector> {
        self.level.normal(self.level.texels.nearest(self.start + self.step * steps)?, 2)
    }
}

/// The sum of the channels' differences.
#[inline(always)]
pub(super) fn contrast(a: &Texel, b: &Texel) -> f32 {
    f32::from((0..3).map(|channel| u16::from(a.colour[channel].abs_diff(b.colour[channel]))).sum::<u16>())
}
