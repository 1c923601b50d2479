//! A point cloud as `f32` offsets from an `f64` origin, so that UTM coordinates keep their millimetres.

use nalgebra::{Isometry3, Point3, Vector3};
use serde::Serialize;

use crate::{Error, Point};

/// How far from a cloud's middle a point may lie along any axis, in metres. `f32` still resolves 8 mm there.
pub const MAX_REACH: f64 = 100_000.0;

/// The most points that a cloud may hold.
pub const MAX_POINTS: usize = 250_000_000;

/// The origin snaps to this grid, so a scan around its own sensor keeps its coordinates exactly.
const ORIGIN_STEP: f64 = 64.0;

/// Points in metres with z up, in their input order.
///
/// A point that cannot be used keeps its place as NaN and is counted in [`Cloud::skipped`].
#[derive(Clone, Debug)]
pub struct Cloud {
    origin: Point3<f64>,
    points: Vec<Point>,
    intensity: Option<Vec<f32>>,
    /// Each sensor position, with the index of the first point that was seen from it.
    sensors: Vec<(usize, Point)>,
    skipped: Skipped,
}

/// The points of a cloud that no stage uses, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// A coordinate is NaN or infinite.
    pub non_finite: usize,
    /// Exactly (0, 0, 0), which scanners write for a beam that never came back.
    pub no_return: usize,
    /// Strays beyond [`MAX_REACH`].
    pub far: usize,
}

impl Skipped {
    /// All skipped points.
    pub fn total(&self) -> usize {
        self.non_finite + self.no_return + self.far
    }
}

impl std::ops::Add for Skipped {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            non_finite: self.non_finite + other.non_finite,
            no_return: self.no_return + other.no_return,
            far: self.far + other.far,
        }
    }
}

impl Cloud {
    /// A cloud of world positions. Fails as [`Cloud::from_fn`] does.
    pub fn new<T: Copy + Into<f64>>(positions: &[[T; 3]]) -> Result<Self, Error> {
        Self::from_fn(positions.len(), |index| positions[index].map(Into::into))
    }

    /// A cloud of `len` world positions in any layout. `position` is called several times a point.
    ///
    /// Fails above [`MAX_POINTS`], or when more than a few strays lie beyond [`MAX_REACH`].
    pub fn from_fn(len: usize, position: impl Fn(usize) -> [f64; 3]) -> Result<Self, Error> {
        if len > MAX_POINTS {
            return Err(Error::TooManyPoints { count: len });
        }
        let origin = snapped_median(len, &position);
        let mut skipped = Skipped::default();
        let localise = |world: [f64; 3]| {
            let offset: Vector3<f64> = Point3::from(world) - origin;
            let cause = if !is_finite(world) {
                &mut skipped.non_finite
            } else if world == [0.0; 3] {
                &mut skipped.no_return
            } else if offset.amax() > MAX_REACH {
                &mut skipped.far
            } else {
                return Point::from(offset.cast());
            };
            *cause += 1;
            Point::from([f32::NAN; 3])
        };
        let points = (0..len).map(&position).map(localise).collect();
        if skipped.far > (len / 100).max(1) {
            return Err(Error::TooWide { far: skipped.far, count: len });
        }
        Ok(Self { origin, points, intensity: None, sensors: Vec::new(), skipped })
    }

    /// One map of several scans, each with its pose, `map_from_scan`. Points keep their order and
    /// their sensor, which stands at a scan's (0, 0, 0) unless it is known. Intensity is kept if all have it.
    pub fn merged(scans: &[(&Self, Isometry3<f64>)]) -> Result<Self, Error> {
        let count = scans.iter().map(|(scan, _)| scan.len()).sum();
        if count > MAX_POINTS {
            return Err(Error::TooManyPoints { count });
        }
        let origin = snapped_median(scans.len(), &|index| (scans[index].1 * scans[index].0.origin).into());
        let (mut points, mut sensors, mut skipped) = (Vec::with_capacity(count), Vec::new(), Skipped::default());
        for (scan, map_from_scan) in scans {
            let place =
                |local: Point3<f64>| Point::from((map_from_scan * (scan.origin + local.coords) - origin).cast());
            let sensor = place(scan.sensor().map_or(-scan.origin, |sensor| sensor.cast()));
            if !sensor.iter().all(|value| f64::from(value.abs()) < MAX_REACH) {
                return Err(Error::TooWide { far: scan.len(), count });
            }
            sensors.push((points.len(), sensor));
            points.extend(scan.points.iter().map(|point| place(point.cast())));
            skipped = skipped + scan.skipped;
        }
        let intensity = scans.iter().map(|(scan, _)| scan.intensity()).collect::<Option<Vec<_>>>();
        Ok(Self { origin, points, intensity: intensity.map(|scans| scans.concat()), sensors, skipped })
    }

    /// Adds the return strength of every point, on any scale. Values that are all the same, as in a
    /// LAS file that never had any, count as none.
    pub fn with_intensity(mut self, intensity: Vec<f32>) -> Result<Self, Error> {
        Error::check_length("intensities", self.len(), intensity.len())?;
        let is_blank = intensity.len() > 1 && intensity.iter().all(|&value| value == intensity[0] || value.is_nan());
        self.intensity = (!is_blank).then_some(intensity);
        Ok(self)
    }

    /// Adds the world position that the points were seen from.
    pub fn with_sensor(self, world: [f64; 3]) -> Result<Self, Error> {
        self.with_sensors([(0, world)])
    }

    /// Adds several such positions, each with the index of the first point that was seen from it.
    pub fn with_sensors(mut self, stations: impl IntoIterator<Item = (usize, [f64; 3])>) -> Result<Self, Error> {
        let localise = |(first, world): (usize, [f64; 3])| {
            let sensor = Point::from((Point3::from(world) - self.origin).cast());
            let is_finite = sensor.iter().all(|value| value.is_finite());
            if is_finite { Ok((first, sensor)) } else { Err(Error::Sensor { position: world }) }
        };
        self.sensors = stations.into_iter().map(localise).collect::<Result<_, _>>()?;
        self.sensors.sort_by_key(|&(first, _)| first);
        Ok(self)
    }

    /// The world position that [`Cloud::points`] are measured from.
    pub fn origin(&self) -> Point3<f64> {
        self.origin
    }

    /// Every point, relative to the origin; NaN where skipped.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The return strength of every point, if known.
    pub fn intensity(&self) -> Option<&[f32]> {
        self.intensity.as_deref()
    }

    /// The sensor's position relative to the origin, if it is known and there was only one.
    pub fn sensor(&self) -> Option<Point> {
        self.sensor_of(0).filter(|_| self.sensors.len() == 1)
    }

    /// The position, relative to the origin, that a point was seen from.
    pub fn sensor_of(&self, point: usize) -> Option<Point> {
        self.sensors[..self.sensors.partition_point(|&(first, _)| first <= point)].last().map(|&(_, sensor)| sensor)
    }

    /// The counts of unusable points.
    pub fn skipped(&self) -> Skipped {
        self.skipped
    }

    /// The number of points, skipped ones included.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there is no point at all.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }
}

pub(crate) fn is_finite(world: [f64; 3]) -> bool {
    world.iter().all(|value| value.is_finite())
}

/// The median, because one stray would drag a mean or a bounding box away.
pub(crate) fn snapped_median(len: usize, position: &impl Fn(usize) -> [f64; 3]) -> Point3<f64> {
    let mut axes = [(); 3].map(|()| Vec::with_capacity(len));
    for world in (0..len).map(position).filter(|&world| is_finite(world) && world != [0.0; 3]) {
        for (steps, value) in axes.iter_mut().zip(world) {
            steps.push((value / ORIGIN_STEP + 0.5f64.copysign(value)) as i32);
        }
    }
    Point3::from(axes.map(|mut steps| match steps.len() {
        0 => 0.0,
        count => f64::from(*steps.select_nth_unstable(count / 2).1) * ORIGIN_STEP,
    }))
}
