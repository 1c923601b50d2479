//! One Gauss-Newton step on a pose, from depth, outline and texture together.

use scanlore_camera::{Palette, Pose, Texel, Vector};
use scanlore_perception::{Covariance, spread};

use super::colours::intensity;
use super::equations::Normal;
use super::moments::Moments;
use super::placed::{Placed, Probe, contrast};

/// The pixels that are read across the outline, half of them on each side.
const LINE: usize = 10;
/// The weight of the whole outline against that of the whole surface.
const OUTLINE_WEIGHT: f32 = 0.7;
/// The difference of colour, summed over the channels, that counts as half an edge.
const CLEAR_CONTRAST: f32 = 60.0;
/// Neighbouring samples share their errors, so together they count as this many.
const INDEPENDENT: f32 = 40.0;
const ROUGHNESS: f32 = 0.05;

impl Placed<'_> {
    /// The pose that the equations ask for.
    pub(super) fn improved(&self, equations: &Normal) -> Pose {
        let damping = 0.004 * self.surfels.len() as f32 + 1e-3;
        equations.step(&self.pose, &self.model.target().centre, self.diameter, damping)
    }

    /// The uncertainty of this pose.
    pub(super) fn covariance(&self, equations: &Normal) -> Covariance {
        let samples = self.surfels.len() as f32 + 1.0;
        let noise = self.view.noise().at(self.centre.z).hypot(self.view.full().intrinsics.footprint(self.centre.z));
        let information = equations.information(self.diameter, 1e-4 * samples);
        // Rough normals give a little information even about a turn that nothing shows, so weak directions are weakened further.
        let inverse = information.try_inverse().unwrap_or_else(|| spread(self.diameter, 1.0));
        let roughness = Normal::default().information(self.diameter, ROUGHNESS * samples);
        (inverse + inverse * roughness * inverse) * (samples * noise * noise / INDEPENDENT)
    }

    /// What depth and outline ask for, within `reach` metres of this pose.
    pub(super) fn equations(&self, reach: f32, uses_outline: bool) -> Normal {
        let mut equations = Normal::default();
        self.pull_to_depth(&mut equations, reach);
        if uses_outline {
            self.pull_to_outline(&mut equations, reach);
        }
        equations
    }

    fn pull_to_depth(&self, equations: &mut Normal, reach: f32) {
        for probe in self.surfels.iter().filter_map(|surfel| self.probe(surfel)) {
            if probe.texel.depth > 0.0 && probe.gap.abs() < reach && probe.behind.abs() < 2.0 * reach {
                let weight = (1.0 - (probe.gap / reach).powi(2)).powi(2);
                equations.add(&probe.normal, &(probe.point - self.centre), probe.gap, weight);
            }
        }
    }

    /// Each rim goes to the best edge on its line: a step back in depth, a change of colour, or both.
    fn pull_to_outline(&self, equations: &mut Normal, reach: f32) {
        const HALF: f32 = (LINE / 2) as f32;
        let stride = (reach / (HALF - 1.0)).max(self.view.full().intrinsics.footprint(self.centre.z));
        let level = self.view.level_for(1.3 * stride, self.centre.z);
        let band = reach + 0.08 * self.diameter;
        let jump = (self.tolerance + 3.0 * stride).min(band);
        let share = OUTLINE_WEIGHT * self.surfels.len() as f32 / self.rims.len() as f32;
        for crossing in self.rims.iter().filter_map(|rim| self.crossing(rim, level, stride)) {
            let mut line = [Texel::default(); LINE];
            let read = |(index, texel): (usize, &mut Texel)| {
                crossing.at(index as f32 + 0.5 - HALF).map(|found| *texel = *found)
            };
            if line.iter_mut().enumerate().try_for_each(read).is_none() {
                continue;
            }
            let depth = crossing.point.z;
            if line[LINE / 2 - 1..].iter().any(|texel| texel.depth > 0.0 && texel.depth < depth - band) {
                continue;
            }
            // The edge lies between the last pixel on the object and the first behind it, with any holes between.
            let (mut last_on, mut step) = (None::<usize>, 0..0);
            for (index, texel) in line.iter().enumerate().filter(|(_, texel)| texel.depth > 0.0) {
                match last_on {
                    Some(last) if texel.depth > line[last].depth + jump => {
                        step = last..index;
                        break;
                    }
                    _ if (texel.depth - depth).abs() < band => last_on = Some(index),
                    _ => {}
                }
            }
            let (mut best, mut scores) = (0, [0.0; LINE - 1]);
            for index in 0..LINE - 1 {
                let colour = contrast(&line[index], &line[index + 1]);
                let is_near_step = index + 1 >= step.start && index <= step.end && !step.is_empty();
                let trust = if is_near_step { 1.0 } else { 0.55 };
                let strength = trust * colour * colour / (colour * colour + CLEAR_CONTRAST.powi(2))
                    + 0.25 * f32::from(step.contains(&index));
                scores[index] = strength * (1.0 - ((index as f32 + 1.0 - HALF) / (HALF + 0.5)).powi(2));
                best = if scores[index] > scores[best] { index } else { best };
            }
            if scores[best] > 0.05 {
                let [before, after] = [best.wrapping_sub(1), best + 1].map(|index| scores.get(index).unwrap_or(&0.0));
                let steps = best as f32 + 1.0 - HALF + (after - before) / (before + scores[best] + after);
                let weight = share * scores[best].min(1.0) * (1.0 - (steps / (HALF + 0.5)).powi(2));
                equations.add(&crossing.outward, &(crossing.point - self.centre), steps * stride, weight);
            }
        }
    }

    /// Aligns the model's intensities with the image's, after a gain and offset for each side. Only this turns a printed can.
    pub(super) fn pull_to_texture(&self, equations: &mut Normal, is_coarse: bool) {
        if self.palette() == Palette::None {
            return;
        }
        let level = if is_coarse { self.wide_level() } else { self.level };
        let (mut sides, mut samples) = ([Moments::default(); 6], Vec::with_capacity(self.surfels.len()));
        let probes = self.surfels.iter().filter_map(|surfel| self.probe(surfel));
        for probe in probes.filter(|probe| probe.texel.depth == 0.0 || probe.gap.abs() < self.tolerance) {
            let Some((seen, gradient)) = level.intensity(level.intrinsics.project(&probe.point)) else { continue };
            let own = intensity(if is_coarse { probe.surfel.tint } else { probe.surfel.colour });
            sides[probe.surfel.side()].add(own, seen);
            samples.push((probe, own, seen, gradient));
        }
        let fits = sides.map(|side| {
            Some((side.line(), side.correlation(8.0, 3.0) - 0.3)).filter(|fit| fit.1 > 0.0 && side.count() >= 20.0)
        });
        let [across, down] = level.intrinsics.focal;
        for (Probe { point, surfel, .. }, own, seen, gradient) in samples {
            let Some(((gain, offset, scatter), trust)) = fits[surfel.side()] else { continue };
            let (x, y) = (gradient.x * across / point.z, gradient.y * down / point.z);
            let (slope, gap) = (Vector::new(x, y, -(x * point.x + y * point.y) / point.z), gain * own + offset - seen);
            let weight = trust * (self.view.noise().at(point.z) / (scatter + 3.0)).powi(2);
            equations.add(&slope, &(point - self.centre), gap, weight / (1.0 + (gap / (2.0 * scatter + 3.0)).powi(2)));
        }
    }
}
