//! Points with their local geometry: what edge costs and descriptors read.

use rayon::prelude::*;

use crate::{Error, Neighbours, Plane, Point, Vector, fit_planes, orientation};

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
}

impl Surface {
    /// Analyses the `k` nearest points of each of `points`, which must be finite.
    ///
    /// Normals face `sensor`, or without one the side that shows more free space.
    pub fn new(points: Vec<Point>, k: usize, sensor: Option<Point>) -> Result<Self, Error> {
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
        Ok(Self { points, neighbours, planes, mean_planarity, spacing, mean_spacing: mean_spacing as f32 })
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
