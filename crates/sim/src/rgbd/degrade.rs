//! Bad conditions, for real frames as well as rendered ones.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Capture, Image, Rgb, Window};

use super::sensor::add_noise;

/// A way to spoil a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Degradation {
    /// Colours at 12%, with noise of 4 levels.
    Dark,
    /// Colours blurred by a Gaussian of 4 pixels.
    Blurred,
    /// Colours at 300%, clipped.
    Overexposed,
    /// A third of the depth missing, in squares of 2 to 32 pixels.
    Holes,
}

impl Degradation {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Dark, Self::Blurred, Self::Overexposed, Self::Holes];

    /// Spoils a frame.
    pub fn apply(self, capture: &mut Capture, seed: u64) {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        match (self, &mut capture.colour) {
            (Self::Dark, Some(colour)) => add_noise(colour, 0.12, 4.0, &mut random),
            (Self::Blurred, Some(colour)) => *colour = blurred(colour, 4.0),
            (Self::Overexposed, Some(colour)) => add_noise(colour, 3.0, 0.0, &mut random),
            (Self::Holes, _) => punch(&mut capture.depth, &mut random),
            (_, None) => {}
        }
    }
}

fn punch(depth: &mut Image<f32>, random: &mut Pcg64Mcg) {
    let mut left = depth.pixels().iter().filter(|&&depth| depth > 0.0).count() as isize / 3;
    while left > 0 {
        let [x, y] = depth.size().map(|side| random.random_range(0..side));
        for at in (Window { x: x..x, y: y..y }).widened(1 << random.random_range(0..5), depth.size()).grid(1) {
            left -= isize::from(std::mem::take(&mut depth[at]) > 0.0);
        }
    }
}

pub(super) fn blurred(image: &Image<Rgb>, deviation: f32) -> Image<Rgb> {
    let reach = (2.5 * deviation) as isize;
    let weights: Vec<_> =
        (-reach..=reach).map(|step| (step, (-0.5 * (step as f32 / deviation).powi(2)).exp())).collect();
    let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
    let pass = |image: &Image<Rgb>, [across, down]: [isize; 2]| {
        let (mut out, mut sums) = (image.clone(), vec![0.0; 3 * image.size()[0]]);
        for y in 0..image.size()[1] {
            let own = image.row(y).as_flattened();
            sums.fill(0.0);
            for &(step, weight) in &weights {
                // Beyond the border, a pixel stands in for its neighbour.
                let near = y.checked_add_signed(down * step).filter(|&y| y < image.size()[1]).unwrap_or(y);
                let (near, shift) =
                    (image.row(near).as_flattened(), (3 * (across * step).unsigned_abs()).min(own.len()));
                let (rest, mut sums) = (own.len() - shift, sums.iter_mut());
                let parts =
                    if across * step < 0 { [&own[..shift], &near[..rest]] } else { [&near[shift..], &own[rest..]] };
                for part in parts {
                    part.iter().zip(&mut sums).for_each(|(&value, sum)| *sum += f32::from(value) * weight);
                }
            }
            out.row_mut(y)
                .as_flattened_mut()
                .iter_mut()
                .zip(&sums)
                .for_each(|(value, sum)| *value = (sum / total + 0.5) as u8);
        }
        out
    };
    pass(&pass(image, [1, 0]), [0, 1])
}
