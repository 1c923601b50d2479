//! Whether a frame has a model's colours, under an unknown light and through an unknown camera.

use scanlore_camera::{Palette, Pixel, Rgb, Vector, Window};

use super::moments::Moments;
use super::placed::{Placed, Probe};

/// Fewer surfels say nothing of colour.
const FEWEST: usize = 8;
/// With this many, the image is also searched for a small shift, as colour and depth never register exactly.
const ENOUGH_TO_SHIFT: usize = 140;

/// The evidence of colour. Texture is compared within each of six sides, since each has its own light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ColourAgreement {
    /// The factor from the model's brightness to the image's.
    pub gain: f32,
    /// The mean error of hue and saturation, from 0 to 0.4.
    pub hue_error: f32,
    /// The mean saturation that both have.
    pub saturation: f32,
    /// How the hues vary over the object.
    pub hues: Likeness,
    /// How the brightness varies in large patches.
    pub pattern: Likeness,
    /// How it varies within those.
    pub detail: Likeness,
}

/// How a variation in the model compares with that in the image. Each is a share of the object, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Likeness {
    /// Where only the model varies.
    pub missing: f32,
    /// Where only the image varies.
    pub extra: f32,
    /// Where both vary.
    pub both: f32,
    /// The same, times their correlation.
    pub matching: f32,
}

impl ColourAgreement {
    /// What colour adds to the log odds.
    pub(super) fn log_odds(&self) -> f32 {
        let Self { gain, hue_error, saturation, hues, pattern, detail } = *self;
        let brightness = 7.0 * (0.6 / gain).ln().max(0.0) + 1.2 * (gain / 1.5).ln().max(0.0);
        (0.9 + 3.4 * saturation - 38.0 * hue_error - brightness)
            + (11.5 * hues.matching - 1.6 * hues.both - 17.0 * hues.missing)
            + (7.0 * pattern.matching - 1.7 * pattern.both - 1.4 * pattern.extra)
            + (8.7 * detail.matching - detail.both - 1.6 * detail.missing)
    }
}

impl Likeness {
    /// A standard deviation of `scale` counts as half varied.
    fn of(parts: &[Moments], scale: f32) -> Self {
        let (total, mut sum) = (parts.iter().map(Moments::count).sum::<f32>() + 1e-3, Self::default());
        for part in parts {
            let [own, seen, _] = part.spreads().map(|variance| variance / (variance + scale * scale));
            // A correlation of few samples is mostly chance.
            let share = (part.count() - 3.0).max(0.0) / total;
            sum.missing += share * (own - seen).max(0.0);
            sum.extra += share * (seen - own).max(0.0);
            sum.both += share * own.min(seen);
            sum.matching += share * own.min(seen) * part.correlation(0.1 * scale, 0.1 * scale);
        }
        sum
    }
}

/// One surfel's colours.
struct Pair {
    side: usize,
    own: Vector,
    seen: Vector,
    /// The intensity of the surfel itself, in the model and in the image.
    fine: [f32; 2],
}

impl Placed<'_> {
    pub(super) fn judge_colours(&self, probes: &[Probe]) -> ColourAgreement {
        let shift = if probes.len() >= ENOUGH_TO_SHIFT { self.best_shift(probes) } else { Pixel::zeros() };
        let (wide, is_grey) = (self.wide_level(), self.palette() == Palette::Grey);
        let scale = wide.intrinsics.focal[0] / self.level.intrinsics.focal[0];
        let pair = |probe: &Probe| {
            let (own, position) = (to_vector(probe.surfel.tint), probe.position + shift);
            Some(Pair {
                side: probe.surfel.side(),
                own: if is_grey { Vector::repeat(own.mean()) } else { own },
                seen: wide.colour((position.add_scalar(0.5) * scale).add_scalar(-0.5))?,
                fine: [intensity(probe.surfel.colour), self.level.intensity(position)?.0],
            })
        };
        let pairs: Vec<Pair> = probes.iter().filter_map(pair).collect();
        if pairs.len() < FEWEST {
            ColourAgreement { gain: 1.0, hue_error: 0.15, ..ColourAgreement::default() }
        } else {
            compare(&pairs)
        }
    }

    /// The shift, of up to about two surfels, at which the fine detail matches best.
    fn best_shift(&self, probes: &[Probe]) -> Pixel {
        let stride = 0.7 * self.model.shape.width.max(self.view.noise().at(self.centre.z))
            / self.level.intrinsics.footprint(self.centre.z);
        let details: Vec<f32> =
            probes.iter().map(|probe| intensity(probe.surfel.colour) - intensity(probe.surfel.tint)).collect();
        let merit = |shift: Pixel| {
            let mut moments = Moments::default();
            for (probe, &own) in probes.iter().zip(&details).take(2 * ENOUGH_TO_SHIFT) {
                self.level
                    .texels
                    .at(probe.position + shift * stride)
                    .iter()
                    .for_each(|texel| moments.add(own, texel.intensity.into()));
            }
            (shift * stride, moments.correlation(3.0, 3.0) - 0.015 * shift.norm())
        };
        let shifts = Window::whole([5, 5]).grid(1).map(|[x, y]| Pixel::new(x as f32 - 2.0, y as f32 - 2.0));
        shifts.map(merit).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
    }
}

fn compare(pairs: &[Pair]) -> ColourAgreement {
    let lit = |pair: &Pair, gain: f32| (pair.own * gain).map(|value| value.min(255.0));
    // The gain at which the model, clipped as the camera clips, is as bright as the image.
    let brightness: f32 = pairs.iter().map(|pair| pair.seen.sum()).sum();
    let closer = |gain: f32, _| {
        (gain * brightness / (pairs.iter().map(|pair| lit(pair, gain).sum()).sum::<f32>() + 1.0)).clamp(0.05, 8.0)
    };
    let gain = (0..4).fold(1.0, closer);

    let (mut hues, mut pattern, mut detail) =
        ([Moments::default(); 2], [Moments::default(); 6], [Moments::default(); 6]);
    let (mut errors, mut saturation) = (Vec::with_capacity(pairs.len()), 0.0);
    for pair in pairs {
        let own = lit(pair, gain);
        pattern[pair.side].add(own.mean(), pair.seen.mean());
        let unclipped = gain * (1.0 - (own.min() / 255.0).powi(8));
        detail[pair.side].add((pair.fine[0] - pair.own.mean()) * unclipped, pair.fine[1] - pair.seen.mean());
        let (own, seen) = (chroma(&own), chroma(&pair.seen));
        (0..2).for_each(|axis| hues[axis].add(own[axis], seen[axis]));
        // Cameras differ in saturation far more than in hue.
        errors.push(seen - own * (own.dot(&seen) / (own.norm_squared() + 1e-6)).clamp(0.6, 1.6));
        saturation += own.norm().min(seen.norm());
    }
    let count = pairs.len() as f32;
    let cast = (errors.iter().sum::<Pixel>() / count).cap_magnitude(0.05);
    ColourAgreement {
        gain,
        hue_error: errors.iter().map(|error| (error - cast).norm().min(0.4)).sum::<f32>() / count,
        saturation: saturation / count,
        hues: Likeness::of(&hues, 0.07),
        pattern: Likeness::of(&pattern, 15.0),
        detail: Likeness::of(&detail, 9.0),
    }
}

/// Hue and saturation as a vector, which shrinks for dark colours as their noise grows.
#[inline(always)]
fn chroma(colour: &Vector) -> Pixel {
    Pixel::new(0.816 * (colour.x - (colour.y + colour.z) / 2.0), 0.707 * (colour.y - colour.z))
        / (colour.x.max(colour.y).max(colour.z) + 40.0)
}

#[inline(always)]
fn to_vector(colour: Rgb) -> Vector {
    Vector::from(colour.map(f32::from))
}

#[inline(always)]
pub(super) fn intensity(colour: Rgb) -> f32 {
    to_vector(colour).sum() / 3.0
}
