//! Changes to the input that should leave the scores alone.

use anyhow::Result;
use nalgebra::{Isometry3, Point3, Vector3};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use scanlore::Cloud;

use crate::{Sample, Set};

/// A change to every cloud of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Turned about z, each by an angle of its own.
    Turned,
    /// Its points in another order.
    Shuffled,
    /// Moved to UTM-sized coordinates, with its sensor.
    Shifted,
    /// The same, but the sensor is forgotten.
    ShiftedWithoutSensor,
    /// A random half of its points.
    Halved,
    /// Its last point thrown far away. That moves the voxel grid, and so shows how much of a score is chance.
    Regridded,
}

impl Change {
    /// Every change.
    pub const ALL: [Self; 6] =
        [Self::Turned, Self::Shuffled, Self::Shifted, Self::ShiftedWithoutSensor, Self::Halved, Self::Regridded];

    /// The changed set.
    pub fn apply(self, set: &Set, seed: u64) -> Result<Set> {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let samples = set.samples.iter().map(|sample| self.apply_to(sample, rng)).collect::<Result<_>>()?;
        Ok(Set { name: format!("{self:?}"), samples })
    }

    fn apply_to(self, sample: &Sample, rng: &mut Pcg64) -> Result<Sample> {
        let old = &sample.cloud;
        let mut kept: Vec<usize> = (0..old.len()).collect();
        let (mut motion, mut points) = (Isometry3::identity(), old.points().to_vec());
        match self {
            Self::Turned => motion = Isometry3::rotation(Vector3::z() * rng.random_range(0.0..std::f64::consts::TAU)),
            Self::Shuffled => kept.shuffle(rng),
            Self::Shifted | Self::ShiftedWithoutSensor => {
                let [x, y, z] = [5e5, 5e6, 300.0].map(|far: f64| far + rng.random_range(0.0..100.0));
                motion = Isometry3::translation(x, y, z);
            }
            Self::Halved => kept.retain(|_| rng.random()),
            Self::Regridded => {
                let stray =
                    Point3::new(rng.random_range(-5e3..5e3), rng.random_range(-5e3..5e3), rng.random_range(0.0..5e3));
                points.last_mut().into_iter().for_each(|last| *last = stray);
            }
        }
        let moved = |point: Point3<f32>| <[f64; 3]>::from(motion * (old.origin() + point.coords.cast()));
        let mut cloud = Cloud::from_fn(kept.len(), |index| moved(points[kept[index]]))?;
        if let Some(intensity) = old.intensity() {
            cloud = cloud.with_intensity(kept.iter().map(|&index| intensity[index]).collect())?;
        }
        if let Some(sensor) = old.sensor().filter(|_| self != Self::ShiftedWithoutSensor) {
            cloud = cloud.with_sensor(moved(sensor))?;
        }
        let truth = kept.iter().map(|&index| sample.truth[index]).collect();
        Ok(Sample { file: None, cloud, truth, objects: Vec::new() })
    }
}
