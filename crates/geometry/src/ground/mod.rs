//! Finding the ground, and every point's height above it.

mod elevation;
mod feet;
mod floor;
mod support;
mod trend;

use crate::{Error, Point, neighbours::check_points};
use floor::Floor;

/// Tells the ground from what stands on it.
pub trait Ground: Send + Sync {
    /// The terrain under `points`, which are finite.
    fn find(&self, points: &[Point]) -> Result<Terrain, Error>;
}

/// The ground as each point sees it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terrain {
    /// Each point's height above the ground, in metres.
    pub heights: Vec<f32>,
    /// Whether each point is part of the ground.
    pub is_ground: Vec<bool>,
}

/// Ground as the lowest smooth surface. It needs no sensor position, and holds up to slopes of 40°.
///
/// The lowest points of a grid are joined into a mesh. Those that nothing stands on and that rise
/// gently from their surroundings support the ground, which is stretched under the rest. A cloud
/// with no such surface has no ground, and its heights count from its lowest point.
///
/// ```
/// use scanlore_geometry::{Ground, LowestSurface, Point};
///
/// // A hillside, and a lamp 3 m above it.
/// let hill = (0..2500).map(|i| [(i % 50) as f32 * 0.3, (i / 50) as f32 * 0.3]);
/// let mut points: Vec<Point> = hill.map(|[x, y]| Point::new(x, y, 0.4 * x)).collect();
/// points.push(Point::new(5.0, 5.0, 5.0));
///
/// let terrain = LowestSurface::default().find(&points)?;
/// assert!(terrain.is_ground[..2500].iter().all(|&is_ground| is_ground));
/// assert!((terrain.heights[2500] - 3.0).abs() < 0.05);
/// # Ok::<(), scanlore_geometry::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LowestSurface {
    /// Points lower than this, in metres, are ground. The default takes in a kerb.
    pub thickness: f32,
    /// A low point within this many metres of an object's side is that object's foot, and not ground.
    pub foot_radius: f32,
}

impl Default for LowestSurface {
    fn default() -> Self {
        Self { thickness: 0.15, foot_radius: 0.15 }
    }
}

impl Ground for LowestSurface {
    fn find(&self, points: &[Point]) -> Result<Terrain, Error> {
        check_points(points)?;
        for (name, value) in [("the ground's thickness", self.thickness), ("the foot radius", self.foot_radius)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(Error::Setting { name, value: value.into(), allowed: "from 0 to 1 m" });
            }
        }
        let floor = Floor::new(points);
        let support = support::find(&floor, points);
        if !support.bears.contains(&true) {
            return Ok(Terrain { heights: heights_above_lowest(points), is_ground: vec![false; points.len()] });
        }
        let heights = elevation::heights(&floor, &support, points);
        let is_ground = heights.iter().map(|&height| height < self.thickness).collect();
        let mut terrain = Terrain { heights, is_ground };
        feet::give_back(&mut terrain, points, self.foot_radius);
        Ok(terrain)
    }
}

pub(crate) fn heights_above_lowest(points: &[Point]) -> Vec<f32> {
    let lowest = points.iter().map(|point| point.z).fold(f32::INFINITY, f32::min);
    points.iter().map(|point| point.z - lowest).collect()
}
