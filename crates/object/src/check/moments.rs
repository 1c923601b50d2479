//! How two series of numbers vary together.

/// Sums over pairs of the model's value and the image's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    count: f32,
    sums: [f32; 2],
    squares: [f32; 2],
    product: f32,
}

impl Moments {
    #[inline(always)]
    pub(super) fn add(&mut self, own: f32, seen: f32) {
        self.count += 1.0;
        self.sums = [self.sums[0] + own, self.sums[1] + seen];
        self.squares = [self.squares[0] + own * own, self.squares[1] + seen * seen];
        self.product += own * seen;
    }

    pub(super) fn count(&self) -> f32 {
        self.count
    }

    fn means(&self) -> [f32; 2] {
        self.sums.map(|sum| sum / self.count.max(1.0))
    }

    /// The two variances, then the covariance.
    pub(super) fn spreads(&self) -> [f32; 3] {
        let ([own, seen], count) = (self.means(), self.count.max(1.0));
        let variance = |square: f32, mean: f32| (square / count - mean * mean).max(0.0);
        [variance(self.squares[0], own), variance(self.squares[1], seen), self.product / count - own * seen]
    }

    /// Pearson's correlation, which falls to 0 for series that vary by less than these noises.
    pub(super) fn correlation(&self, own_noise: f32, seen_noise: f32) -> f32 {
        let [own, seen, both] = self.spreads();
        both / ((own + own_noise * own_noise) * (seen + seen_noise * seen_noise)).sqrt()
    }

    /// The gain and offset that best give the image's values, and the standard deviation of what is left.
    pub(super) fn line(&self) -> (f32, f32, f32) {
        let ([own, seen, both], means) = (self.spreads(), self.means());
        let gain = both / own.max(1e-6);
        (gain, means[1] - gain * means[0], (seen - gain * both).max(0.0).sqrt())
    }
}
