//! How well a pose agrees with a frame, in depth, free space, outline and colour.

use scanlore_camera::{Palette, Rgb, Vector};

use super::claims::Claims;
use super::moments::Moments;
use super::placed::{Placed, Probe, contrast};
use crate::surfel::TINT_SCALE;
use crate::tune;

/// The evidence for a pose. Shares are of the object's picture, or of its outline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    /// The share where the depth is on the surface.
    pub on: f32,
    /// The mean closeness of those depths, from 0 to 1.
    pub fit: f32,
    /// The mean closeness of the normals there, from 0 to 1.
    pub facing: f32,
    /// The share where the camera sees through the object.
    pub through: f32,
    /// The share just under another surface.
    pub buried: f32,
    /// The share well behind another surface, or outside the image.
    pub hidden: f32,
    /// The share that another object has claimed.
    pub taken: f32,
    /// The share without depth.
    pub holes: f32,
    /// The share of the outline with a step back in depth.
    pub stepped: f32,
    /// The share with a hollow crease or holes.
    pub creased: f32,
    /// The share across which the surface goes on.
    pub leaking: f32,
    /// The share with an edge of colour, beyond what is found off it.
    pub edged: f32,
    /// The share of the outline in sight.
    pub outlined: f32,
    /// Mean hue error.
    pub hue_error: f32,
    /// Saturation.
    pub saturation: f32,
    /// Gain.
    pub gain: f32,
    /// Pattern.
    pub pattern: f32,
    /// Contrast of the model.
    pub own_contrast: f32,
    /// Contrast of the image.
    pub seen_contrast: f32,
    /// Detail.
    pub detail: f32,
    /// Detail of the model.
    pub own_detail: f32,
    /// Detail of the image.
    pub seen_detail: f32,
    /// Variety of normals.
    pub variety: f32,
    /// Size over tolerance.
    pub size: f32,
    /// Whether colours were compared.
    pub coloured: f32,
}

impl Agreement {
    /// The log odds that the pose is right.
    pub fn log_odds(&self) -> f32 {
        let known = (1.0 - self.holes).max(0.3);
        let shape = 5.0 * (self.on / known + 0.02).ln() + 10.0 * (self.fit - 0.7) + 8.0 * (self.facing - 0.7) - 25.0 * self.through / known
            - 8.0 * self.buried / known - 20.0 * self.taken + 4.0 * self.stepped + 2.0 * self.creased - 10.0 * self.leaking + 3.0 * self.edged;
        let textured = self.own_contrast / (self.own_contrast + 15.0);
        let detailed = self.own_detail / (self.own_detail + 8.0);
        shape + self.coloured * (3.0 - 14.0 * self.hue_error + 8.0 * textured * (self.pattern - 0.45) + 6.0 * detailed * (self.detail - 0.1))
    }
}

/// The colours at one surfel.
struct Pair {
    own: Vector,
    seen: Vector,
    own_detail: f32,
    seen_detail: f32,
}

impl Placed<'_> {
    /// A quick measure of the depths alone, from -1 to 1.
    pub(super) fn depth_score(&self, slack: f32) -> f32 {
        let tolerance = self.tolerance * slack;
        let score = |probe: Probe| match probe.gap / tolerance {
            _ if probe.texel.depth == 0.0 => 0.2,
            gap @ -1.0..1.0 => 1.0 - 0.7 * gap * gap,
            _ if probe.behind > 0.0 => -1.0,
            _ => 0.0,
        };
        self.surfels.iter().filter_map(|surfel| self.probe(surfel)).map(score).sum::<f32>() / (self.surfels.len() as f32 + 1.0)
    }

    pub(super) fn log_odds(&self) -> f32 {
        self.agreement(None).log_odds()
    }

    pub(super) fn agreement(&self, claims: Option<&Claims>) -> Agreement {
        let mut agreement = Agreement { size: self.area.sqrt() / self.tolerance, ..Agreement::default() };
        let pairs = self.judge_surface(&mut agreement, claims);
        self.judge_outline(&mut agreement);
        if pairs.len() >= 8 {
            self.judge_colours(&mut agreement, &pairs);
        }
        agreement
    }

    fn judge_surface(&self, agreement: &mut Agreement, claims: Option<&Claims>) -> Vec<Pair> {
        let wide = self.view.level_for(self.model.shape.width * TINT_SCALE * 1.3, self.centre.z);
        let reach = (tune!("nreach", 1.0) * self.tolerance / self.level.intrinsics.footprint(self.centre.z) + 0.5).clamp(1.0, 3.0) as isize;
        let (share, has_colour) = (1.0 / self.surfels.len().max(1) as f32, self.palette() != Palette::None);
        let (mut pairs, mut normals) = (Vec::with_capacity(self.surfels.len()), Vector::zeros());
        for surfel in self.surfels {
            let Some(probe) = self.probe(surfel) else {
                agreement.hidden += share;
                continue;
            };
            let gap = (probe.gap.abs().max(probe.behind.abs() / 3.0)) / self.tolerance;
            if probe.texel.depth == 0.0 {
                agreement.holes += share;
            } else if gap < 1.0 && claims.is_some_and(|claims| claims.holds(&probe.point)) {
                agreement.taken += share;
                continue;
            } else if gap < 1.0 {
                let cosine = self.level.normal(probe.at, reach).map_or(0.9, |normal| normal.dot(&probe.normal));
                agreement.on += share;
                agreement.fit += share * (1.0 - gap * gap).powi(2);
                agreement.facing += share * (1.0 - (1.0 - cosine) / 0.25).max(0.0);
                normals += probe.normal * share;
            } else if probe.behind > 0.0 {
                agreement.through += share * (gap - 0.5).min(1.0);
            } else {
                *(if gap < 2.5 { &mut agreement.buried } else { &mut agreement.hidden }) += share;
                continue;
            }
            if has_colour && let Some(seen) = wide.colour(wide.intrinsics.project(&probe.point)) {
                let own = to_vector(surfel.tint);
                let fine = self.level.intensity(probe.position).map_or(seen.mean(), |(intensity, _)| intensity);
                pairs.push(Pair { own, seen, own_detail: to_vector(surfel.colour).mean() - own.mean(), seen_detail: fine - seen.mean() });
            }
        }
        let on = agreement.on.max(1e-3);
        (agreement.fit, agreement.facing, agreement.variety) = (agreement.fit / on, agreement.facing / on, 1.0 - normals.norm() / on);
        pairs
    }

    fn judge_outline(&self, agreement: &mut Agreement) {
        let stride = (tune!("jstride", 0.7) * self.tolerance).max(1.5 * self.view.full().intrinsics.footprint(self.centre.z));
        let (level, share) = (self.view.level_for(0.8 * stride, self.centre.z), 1.0 / self.rims.len().max(1) as f32);
        for crossing in self.rims.iter().filter_map(|rim| self.crossing(rim, level, stride)) {
            let [Some(deep), Some(inner), Some(outer), Some(far)] = [-2.5, -1.0, 1.0, 2.5].map(|steps| crossing.at(steps)) else { continue };
            let depth = crossing.point.z;
            let inside = if inner.depth > 0.0 { inner.depth } else { deep.depth };
            let band = 2.0 * self.tolerance + 0.12 * self.diameter;
            let is_covered = |seen: f32| seen > 0.0 && seen < depth - band;
            if is_covered(inside) || is_covered(far.depth) {
                continue;
            }
            agreement.outlined += share;
            let across = contrast(inner, outer);
            agreement.edged += share * across / (across + 0.5 * (contrast(deep, inner) + contrast(outer, far)) + 30.0);
            if far.depth == 0.0 || inside == 0.0 {
                continue;
            }
            if inside > depth + band {
                agreement.leaking += share;
                continue;
            }
            // Where the inner surface would be if it went on.
            let slope = if deep.depth > 0.0 && inner.depth > 0.0 { ((inner.depth - deep.depth) / 1.5).clamp(-2.0 * stride, 2.0 * stride) } else { 0.0 };
            let beyond = far.depth - (inside + 3.5 * slope);
            if far.depth > depth.max(inside) + self.tolerance + 3.0 * stride && beyond > self.tolerance {
                agreement.stepped += share;
            } else if beyond.abs() > 1.2 * self.tolerance || outer.depth == 0.0 {
                agreement.creased += share;
            } else {
                agreement.leaking += share;
            }
        }
    }

    fn judge_colours(&self, agreement: &mut Agreement, pairs: &[Pair]) {
        let is_grey = self.palette() == Palette::Grey;
        let lit = |own: &Vector, gain: f32| (if is_grey { Vector::repeat(own.mean()) } else { *own } * gain).map(|value| value.min(255.0));
        // The gain at which the model, clipped as the camera clips, is as bright as the image.
        let seen: f32 = pairs.iter().map(|pair| pair.seen.sum()).sum();
        let closer = |gain: f32, _| (gain * seen / (pairs.iter().map(|pair| lit(&pair.own, gain).sum()).sum::<f32>() + 1.0)).clamp(0.05, 8.0);
        let gain = (0..4).fold(1.0, closer);
        let (mut channels, mut detail) = ([Moments::default(); 3], Moments::default());
        let share = 1.0 / pairs.len() as f32;
        for pair in pairs {
            let own = lit(&pair.own, gain);
            (0..3).for_each(|channel| channels[channel].add(own[channel], pair.seen[channel]));
            detail.add(pair.own_detail * gain * (1.0 - (own.min() / 255.0).powi(8)), pair.seen_detail);
            let chroma = |colour: Vector| colour.add_scalar(-colour.mean()) / (colour.max() + 40.0);
            let (own, seen) = (chroma(own), chroma(pair.seen));
            // Cameras differ in saturation far more than in hue.
            let scale = (own.dot(&seen) / (own.norm_squared() + 1e-6)).clamp(tune!("slo", 0.6), tune!("shi", 1.7));
            agreement.hue_error += share * (seen - own * scale).norm().min(0.4);
            agreement.saturation += share * own.norm().min(seen.norm());
        }
        let [own, seen, both] = (channels.iter().map(|moments| Vector::from(moments.spreads())).sum::<Vector>() / 3.0).into();
        let [own_detail, seen_detail, _] = detail.spreads();
        (agreement.own_contrast, agreement.seen_contrast) = (own.sqrt(), seen.sqrt());
        agreement.pattern = both / ((own + 9.0) * (seen + 9.0)).sqrt();
        (agreement.own_detail, agreement.seen_detail) = (own_detail.sqrt(), seen_detail.sqrt());
        (agreement.detail, agreement.gain, agreement.coloured) = (detail.correlation(2.0, 2.0), gain, 1.0);
    }
}

#[inline(always)]
fn to_vector(colour: Rgb) -> Vector {
    Vector::from(colour.map(f32::from))
}
