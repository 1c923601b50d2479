//! A spinning multi-beam scanner.

mod column;

use std::f64::consts::TAU;

use nalgebra::{Point3, Vector3};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use self::column::Column;
use crate::shape::Ray;
use crate::{Street, Truth};

const INTENSITY_NOISE: f64 = 0.04;

/// A scanner that spins about the vertical and stands still for each turn.
///
/// Settings that describe no ray, such as zero beams or a NaN range, give an empty scan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scanner {
    /// The number of beams, spread evenly from the lowest to the highest.
    pub beams: usize,
    /// The lowest beam's angle above the horizontal, in radians.
    pub min_elevation: f32,
    /// The highest beam's angle above the horizontal, in radians.
    pub max_elevation: f32,
    /// How many times each beam fires in one turn.
    pub columns: usize,
    /// The farthest return, in metres.
    pub max_range: f32,
    /// The standard deviation of a range, in metres.
    pub range_noise: f32,
    /// Height above the road, in metres.
    pub height: f32,
}

impl Default for Scanner {
    fn default() -> Self {
        Self {
            beams: 64,
            min_elevation: -25_f32.to_radians(),
            max_elevation: 15_f32.to_radians(),
            columns: 1800,
            max_range: 80.0,
            range_noise: 0.015,
            height: 1.8,
        }
    }
}

impl Scanner {
    fn elevation(&self, beam: usize) -> f64 {
        let share = beam as f64 / (self.beams - 1).max(1) as f64;
        f64::from(self.min_elevation) + share * f64::from(self.max_elevation - self.min_elevation)
    }
}

/// Returns in firing order. A ray that hits nothing leaves no point.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan {
    /// Positions in the street frame, in metres.
    pub points: Vec<[f64; 3]>,
    /// Each point's intensity, from 0 to 1.
    pub intensity: Vec<f32>,
    /// What each point lies on.
    pub truth: Vec<Truth>,
    /// Where the scanner stood, or `None` for a survey.
    pub sensor: Option<[f64; 3]>,
}

impl Scan {
    fn merge(scans: impl IntoIterator<Item = Self>, sensor: Option<[f64; 3]>) -> Self {
        let mut all = Self { sensor, ..Self::default() };
        for scan in scans {
            all.points.extend(scan.points);
            all.intensity.extend(scan.intensity);
            all.truth.extend(scan.truth);
        }
        all
    }
}

impl Street {
    /// One turn of the scanner from the middle of the lane, `along` metres down the street.
    pub fn scan(&self, scanner: &Scanner, along: f32) -> Scan {
        let (x, height) = (f64::from(along), f64::from(scanner.height));
        let level_origin = Point3::new(x, 0.0, height);
        let sensor = Point3::new(x, 0.0, height + self.slope * x);
        let angles = [scanner.min_elevation, scanner.max_elevation];
        if !(sensor.z.is_finite() && angles.iter().all(|angle| angle.cos() > 0.0)) {
            return Scan::merge([], Some(sensor.into()));
        }
        let max_range = f64::from(scanner.max_range);
        let beams: Vec<_> = (0..scanner.beams).map(|i| scanner.elevation(i).sin_cos()).collect();
        let stop_seed = Pcg64Mcg::seed_from_u64(self.seed).next_u64() ^ x.to_bits();

        let fire = |index: usize| {
            // A generator for each column keeps the noise apart from how work is shared out.
            let rng = &mut Pcg64Mcg::seed_from_u64(stop_seed.wrapping_add(index as u64));
            let (sin, cos) = (TAU * index as f64 / scanner.columns as f64).sin_cos();
            let column = Column::new(&self.parts, level_origin, [cos, sin], max_range);
            let mut scan = Scan::default();
            for &(up, out) in &beams {
                let direction = Vector3::new(out * cos, out * sin, up);
                let level_direction = direction - Vector3::z() * self.slope * direction.x;
                let ray = Ray { origin: level_origin, direction: level_direction };
                let Some(hit) = column.cast(&ray, rng) else { continue };
                let [range_noise, intensity_noise] = normal_pair(rng);
                let range = hit.range + range_noise * f64::from(scanner.range_noise);
                if range > 0.0 && range <= max_range {
                    let intensity = hit.reflectance + (INTENSITY_NOISE * intensity_noise) as f32;
                    scan.points.push((sensor + direction * range).into());
                    scan.intensity.push(intensity.clamp(0.0, 1.0));
                    scan.truth.push(hit.truth);
                }
            }
            scan
        };
        let columns: Vec<Scan> = (0..scanner.columns).into_par_iter().map(fire).collect();
        Scan::merge(columns, Some(sensor.into()))
    }

    /// Scans from the middles of `stops` equal stretches of the street, merged into one cloud.
    pub fn survey(&self, scanner: &Scanner, stops: usize) -> Scan {
        let along = |stop| (self.length * (stop as f64 + 0.5) / stops as f64) as f32;
        Scan::merge((0..stops).map(|stop| self.scan(scanner, along(stop))), None)
    }
}

/// Two independent standard normal values, by the Box-Muller transform.
fn normal_pair(rng: &mut impl Rng) -> [f64; 2] {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    let (sin, cos) = (TAU * rng.random::<f64>()).sin_cos();
    [radius * cos, radius * sin]
}
