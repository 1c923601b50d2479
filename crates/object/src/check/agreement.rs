//! How well a pose agrees with a frame, in depth, free space, outline and colour.

use scanlore_camera::{Palette, Vector};

use super::claims::Claims;
use super::colours::ColourAgreement;
use super::outline::OutlineAgreement;
use super::placed::{Placed, Probe};

/// The evidence for a pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    /// What the depths say of the surface.
    pub surface: SurfaceAgreement,
    /// What depths and colours say of the outline.
    pub outline: OutlineAgreement,
    /// What the colours say, if both the model and the frame have them.
    pub colours: Option<ColourAgreement>,
}

/// Shares are of the object's picture. What is left of 1 is hidden, or outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceAgreement {
    /// The share where the depth is on the surface.
    pub on: f32,
    /// The share where the camera sees through the object.
    pub through: f32,
    /// The share just under another surface, as that of an object sunk into a table is.
    pub buried: f32,
    /// The share that another object has claimed.
    pub taken: f32,
    /// The share without depth, or behind an object that has been found.
    pub unknown: f32,
    /// The mean closeness of the depths that are on the surface, from 0 to 1.
    pub fit: f32,
    /// The mean closeness of the normals there, from 0 to 1.
    pub facing: f32,
    /// The spread of those normals, from 0 on a plane, which would fit anywhere.
    pub variety: f32,
    /// The width of the picture, in tolerances of depth. A narrow one would fit noise.
    pub size: f32,
    /// The share that is on the surface, times the object's share of edges and fine relief, which seldom fit by chance.
    pub relief: f32,
}

impl Agreement {
    /// The log odds that the pose is right. The weights are a logistic fit; docs/recognition-method.md says to what.
    pub fn log_odds(&self) -> f32 {
        self.shape_log_odds() + self.colours.as_ref().map_or(0.0, ColourAgreement::log_odds)
    }

    fn shape_log_odds(&self) -> f32 {
        let SurfaceAgreement { on, through, buried, unknown, fit, facing, variety, size, relief, .. } = self.surface;
        let OutlineAgreement { stepped, overshot, bent, leaking, edged } = self.outline;
        let (known, outlined) = ((1.0 - unknown).max(0.4), stepped + overshot + bent + leaking + 0.2);
        let support = 2.0 * (on / known + 0.05).ln() + 1.5 * fit + facing + 1.7 * stepped + 2.4 * edged;
        let conflict = 9.0 * (through / known + 0.01).sqrt()
            + 30.0 * buried / known
            + (18.0 * leaking + 12.0 * overshot) / outlined;
        let rarity = 6.0 * variety.min(0.3) + (5.8 + 8.2 * edged) * relief / known - 55.0 / (size + 1.0);
        support + rarity - conflict
    }
}

impl Placed<'_> {
    /// A quick measure of the depths alone, from -1 to 1.
    pub(super) fn depth_score(&self) -> f32 {
        let score = |probe: Probe| match probe.gap / self.tolerance {
            _ if probe.texel.depth == 0.0 => 0.2,
            gap @ -1.0..1.0 => 1.0 - 0.7 * gap * gap,
            _ if probe.behind > 0.0 => -1.0,
            _ => 0.0,
        };
        self.surfels.iter().filter_map(|surfel| self.probe(surfel)).map(score).sum::<f32>()
            / (self.surfels.len() as f32 + 1.0)
    }

    pub(super) fn agreement(&self, claims: Option<&Claims>) -> Agreement {
        let mut in_sight = Vec::with_capacity(self.surfels.len());
        let surface = self.judge_surface(claims, |probe| in_sight.push(probe));
        let colours = (self.palette() != Palette::None).then(|| self.judge_colours(&in_sight));
        Agreement { surface, outline: self.judge_outline(claims), colours }
    }

    /// Whether a depth right beside it is on the surface. A sensor's edges are ragged, and must not count against a pose.
    fn is_fringe(&self, probe: &Probe) -> bool {
        let reach = (0.6 * self.tolerance / self.level.intrinsics.footprint(self.centre.z) + 0.5).max(1.0) as isize;
        let beside = [[reach, 0], [-reach, 0], [0, reach], [0, -reach]]
            .into_iter()
            .filter_map(|to| self.level.texels.beside(probe.at, to));
        beside.into_iter().any(|texel| (texel.depth - probe.point.z).abs() < self.tolerance)
    }

    /// `in_sight` gets each surfel that nothing hides.
    pub(super) fn judge_surface<'s>(
        &'s self,
        claims: Option<&Claims>,
        mut in_sight: impl FnMut(Probe<'s>),
    ) -> SurfaceAgreement {
        let mut sum = SurfaceAgreement { size: self.area.sqrt() / self.tolerance, ..SurfaceAgreement::default() };
        let reach = (self.tolerance / self.level.intrinsics.footprint(self.centre.z) + 0.5).clamp(1.0, 3.0) as isize;
        let (share, mut normals, mut flat) = (1.0 / self.surfels.len().max(1) as f32, Vector::zeros(), 1e-3);
        for probe in self.surfels.iter().filter_map(|surfel| self.probe(surfel)) {
            let gap = probe.gap.abs().max(probe.behind.abs() / 3.0) / self.tolerance;
            if probe.texel.depth == 0.0 {
                sum.unknown += share;
            } else if gap < 1.0 && claims.is_some_and(|claims| claims.holds(&probe.point)) {
                sum.taken += share;
            } else if gap < 1.0 {
                (sum.on, sum.fit) = (sum.on + share, sum.fit + share * (1.0 - gap * gap).powi(2));
                normals += probe.normal * share;
                // A sensor rounds off edges and fine relief, so only flat parts can show their normals.
                if let Some(normal) = self.level.normal(probe.at, reach) {
                    sum.facing += probe.surfel.flatness * (1.0 - (1.0 - normal.dot(&probe.normal)) / 0.25).max(0.0);
                    flat += probe.surfel.flatness;
                }
            } else if probe.behind < 0.0 && claims.is_some_and(|claims| claims.explains(self.level.point(probe.at))) {
                sum.unknown += share;
                continue;
            } else if self.is_fringe(&probe) {
                continue;
            } else if probe.behind > 0.0 {
                sum.through += share * (gap - 0.5).min(1.0);
            } else {
                sum.buried += if gap < 2.5 { share } else { 0.0 };
                continue;
            }
            in_sight(probe);
        }
        let on = sum.on.max(1e-3);
        let relief = sum.on * self.model.shape.relief;
        SurfaceAgreement {
            fit: sum.fit / on,
            facing: sum.facing / flat,
            variety: (sum.on - normals.norm()) / on,
            relief,
            ..sum
        }
    }
}
