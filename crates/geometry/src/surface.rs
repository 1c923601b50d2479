//! Points with their local geometry: what edge costs and descriptors read.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::{Error, Neighbours, Plane, Point, Texture, Vector, fit_planes, ground, orientation};

/// Points with their neighbours, oriented planes, planarity and spacing.
///
/// The neighbourhoods assume even sampling, so thin a raw scan with [`Voxels`](crate::Voxels) first.
#[derive(Clone, Debug)]
pub struct Surface {
    points: Vec<Point>,
    neighbours: Neighbours,
    planes: Vec<Plane>,
    mean_planarity: Vec<f32>,
    spacing: Vec<f32>,
    mean_spacing: f32,
    heights: Vec<f32>,
    counts: Vec<u32>,
    intensity: Option<Vec<f32>>,
    textures: OnceLock<Vec<Texture>>,
}

impl Surface {
    /// Analyses the `k` nearest points of each of `points`, which must be finite.
    ///
    /// Normals face `sensor`, or without one the side that shows more free space.
    pub fn new(points: Vec<Point>, k: usize, sensor: Option<Point>) -> Result<Self, Error> {
        Self::analyse(points, k, sensor.map(|sensor| move |_| sensor))
    }

    /// As [`Surface::new`], for a map in which each point was seen from a place of its own.
    pub fn seen_from(points: Vec<Point>, k: usize, sensors: &[Point]) -> Result<Self, Error> {
        Error::check_length("sensor positions", points.len(), sensors.len())?;
        Self::analyse(points, k, Some(|index| sensors[index]))
    }

    fn analyse(points: Vec<Point>, k: usize, sensor: Option<impl Fn(usize) -> Point>) -> Result<Self, Error> {
        let neighbours = Neighbours::find(&points, k)?;
        let mut planes = fit_planes(&points, &neighbours)?;
        match sensor {
            Some(sensor) => orientation::face_sensor(&points, &mut planes, sensor),
            None => orientation::face_free_space(&points, &neighbours, &mut planes),
        }
        let planarity: Vec<f32> = planes.iter().map(Plane::planarity).collect();
        let (mean_planarity, spacing): (Vec<f32>, Vec<f32>) = (0..points.len())
            .into_par_iter()
            .map(|index| {
                let distance = |other: usize| (points[other] - points[index]).norm();
                let around = neighbours.around(index);
                (mean_over(around, |other| planarity[other]), mean_over(around, distance))
            })
            .unzip();
        let mean_spacing = spacing.iter().map(|&value| f64::from(value)).sum::<f64>() / points.len().max(1) as f64;
        Ok(Self {
            heights: ground::heights_above_lowest(&points),
            counts: vec![1; points.len()],
            intensity: None,
            textures: OnceLock::new(),
            mean_spacing: mean_spacing as f32,
            points,
            neighbours,
            planes,
            mean_planarity,
            spacing,
        })
    }

    /// Sets each point's height above the ground, which must be finite.
    pub fn with_heights(self, heights: Vec<f32>) -> Result<Self, Error> {
        Error::check_length("heights", self.len(), heights.len())?;
        match heights.iter().position(|height| !height.is_finite()) {
            Some(index) => Err(Error::Unusable { index }),
            None => Ok(Self { heights, ..self }),
        }
    }

    /// Sets how many measured points each point stands for.
    pub fn with_counts(self, counts: Vec<u32>) -> Result<Self, Error> {
        Error::check_length("counts", self.len(), counts.len())?;
        Ok(Self { counts, ..self })
    }

    /// Sets each point's return strength, on the scale of [`Voxels::intensity`](crate::Voxels::intensity).
    pub fn with_intensity(self, intensity: Vec<f32>) -> Result<Self, Error> {
        Error::check_length("intensities", self.len(), intensity.len())?;
        Ok(Self { intensity: Some(intensity), textures: OnceLock::new(), ..self })
    }

    /// The positions.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The nearest points of each point.
    pub fn neighbours(&self) -> &Neighbours {
        &self.neighbours
    }

    /// The plane of each point, its normal pointing to free space.
    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// The normal of point `index`.
    #[inline]
    pub fn normal(&self, index: usize) -> Vector {
        self.planes[index].normal
    }

    /// For each point, the mean [`Plane::planarity`] of its neighbours.
    pub fn mean_planarity(&self) -> &[f32] {
        &self.mean_planarity
    }

    /// For each point, the mean distance to its neighbours in metres.
    pub fn spacing(&self) -> &[f32] {
        &self.spacing
    }

    /// The mean of [`Surface::spacing`] over the scene.
    pub fn mean_spacing(&self) -> f32 {
        self.mean_spacing
    }

    /// Each point's height above the ground; above the lowest point unless they were set.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// How many measured points each point stands for; 1 unless they were set.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// Each point's return strength, if it was set.
    pub fn intensity(&self) -> Option<&[f32]> {
        self.intensity.as_deref()
    }

    /// The texture around each point, worked out on the first call.
    pub fn textures(&self) -> &[Texture] {
        // Not in parallel: a thread that waits here could steal a task that asks for the same lock.
        self.textures.get_or_init(|| {
            let texture = |(index, plane)| {
                let around = self.neighbours.of(index).iter().map(|&other| self.points[other as usize]);
                Texture::new(plane, around, self.intensity().map_or(0.0, |intensity| intensity[index]))
            };
            self.planes.iter().enumerate().map(texture).collect()
        })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }
}

fn mean_over(indices: &[u32], value: impl Fn(usize) -> f32) -> f32 {
    indices.iter().map(|&index| value(index as usize)).sum::<f32>() / indices.len().max(1) as f32
}
