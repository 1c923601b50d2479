//! Voxels that are free, solid or unseen, each with the chance that the object there would have been missed.
//!
//! A column keeps its voxels as bits. Layer 0 is the floor.

use scanlore_camera::{Image, Level, Point, Pose, Pyramid, Vector, Window};

use super::{Eyesight, Place, SearchSettings, Sector};

/// The side of a voxel, in metres.
pub const CELL: f32 = 0.05;
/// The layer that lies on the floor, as a bit.
pub(super) const ON_FLOOR: u64 = 1 << 1;
/// The room around the sector in which the robot may drive.
const SURROUND: f32 = 1.3;
/// The frame is halved until it has no more pixels.
const MAX_PIXELS: usize = 100_000;
/// Noisier depths place no surface.
const WORST_NOISE: f32 = 0.07;
/// What is lower than the first, plus the second for each metre of range, plus the third times the noise, is floor.
/// A low thing that is taken for it still keeps its voxels from being seen through.
const FLOOR: [f32; 3] = [0.025, 0.002, 4.5];
/// The tallest hole that is bridged, as a share of the image.
const BRIDGE: f32 = 0.15;
/// The most that an obstacle is taken to have drifted.
const MOST_DRIFT: f32 = 0.6;
/// A surface this far from any known one does not fit the map. A person who steps in fills fewer columns than these.
const MISFIT: f32 = 0.2;
const MANY_COLUMNS: usize = 50;
/// The chance that the object gives no depth where it is.
const NO_RETURN: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column {
    pub(super) free: u64,
    /// The free voxels that are safe to drive through, as drift cannot have filled them since.
    pub(super) fresh: u64,
    pub(super) solid: u64,
    /// Solid voxels whose surface is steep, so that they are no support.
    pub(super) upright: u64,
    /// Solid voxels that one frame has seen through. A second one, or a near one, frees them.
    fading: u64,
    /// Voxels that the robot has tried to see, to drive through them.
    pub(super) tried: u64,
    /// The slip when the floor or something solid was last seen here.
    seen_at: f32,
    /// Whether the robot was stopped here by something that it cannot see.
    is_barred: bool,
}

/// A pixel that shows something above the floor.
pub(super) struct Surface {
    at: [usize; 2],
    layer: usize,
    is_upright: bool,
}

/// What the robot knows of the floor at one place, up to its own height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    /// All of it was seen to be empty.
    Free,
    /// Some of it was never seen.
    Unseen,
    /// Something is there.
    Blocked,
}

/// The room as the robot has seen it, in the frame of its start.
#[derive(Clone, Debug)]
pub struct Map {
    /// The middle of the first column.
    origin: Place,
    pub(super) layers: usize,
    /// The layers that the robot passes through.
    pub(super) body: u64,
    pub(super) columns: Image<Column>,
    misses: Vec<f32>,
    /// The metres by which the odometry may have gone wrong so far.
    pub(super) slip: f32,
}

impl Map {
    pub(super) fn new(SearchSettings { robot, sector, .. }: &SearchSettings) -> Self {
        let side = if sector.half_angle.cos() < 0.0 { 1.0 } else { sector.half_angle.sin() };
        let origin =
            Place::new(sector.range * sector.half_angle.cos().min(0.0) - SURROUND, -sector.range * side - SURROUND);
        let size = [sector.range + SURROUND - origin.x, -2.0 * origin.y].map(|metres| (metres / CELL) as usize + 1);
        let top = (robot.top() / CELL - 0.25) as usize;
        let layers = top.max((sector.height / CELL) as usize) + 2;
        let (columns, misses) = (Image::filled(size, Column::default()), vec![1.0; size[0] * size[1] * layers]);
        let mut map = Self { origin, layers, body: (2 << top) - 2, columns, misses, slip: 0.0 };
        map.clear(&Place::origin(), robot.clearance);
        map
    }

    /// The number of columns along x and y.
    pub fn size(&self) -> [usize; 2] {
        self.columns.size()
    }

    /// The middle of a column.
    #[inline]
    pub fn place(&self, [x, y]: [usize; 2]) -> Place {
        Place::new(self.origin.x + x as i32 as f32 * CELL, self.origin.y + y as i32 as f32 * CELL)
    }

    /// The column at a place, if that is on the map.
    #[inline]
    pub fn column(&self, place: &Place) -> Option<[usize; 2]> {
        self.columns.nearest((place - self.origin) * (1.0 / CELL))
    }

    /// What is known of a column.
    pub fn footing(&self, at: [usize; 2]) -> Footing {
        match self.columns[at] {
            column if column.is_barred || column.solid & self.body != 0 => Footing::Blocked,
            column if !column.fresh & self.body != 0 => Footing::Unseen,
            _ => Footing::Free,
        }
    }

    pub(super) fn voxel(&self, at: [usize; 2], layer: usize) -> Point {
        let place = self.place(at);
        Point::new(place.x, place.y, layer as f32 * CELL)
    }

    pub(super) fn misses(&self, [x, y]: [usize; 2]) -> &[f32] {
        &self.misses[(y * self.size()[0] + x) * self.layers..][..self.layers]
    }

    /// The columns within a radius.
    pub(super) fn around(&self, centre: &Place, radius: f32) -> Vec<[usize; 2]> {
        let corners = [-radius, radius].map(|reach| (centre - self.origin).add_scalar(reach) / CELL);
        Window::around(corners, self.size()).grid(1).filter(|&at| (self.place(at) - centre).norm() <= radius).collect()
    }

    /// The robot's height is known to be free within a radius, unless something was seen there.
    pub(super) fn clear(&mut self, centre: &Place, radius: f32) {
        for at in self.around(centre, radius) {
            let column = &mut self.columns[at];
            column.free |= self.body & !column.solid;
            column.fresh |= self.body & !column.solid;
        }
    }

    /// Those of these voxels that stay unseen will bar the way.
    pub(super) fn tried(&mut self, voxels: &[([usize; 2], usize)]) {
        voxels.iter().for_each(|&(at, layer)| self.columns[at].tried |= 1 << layer);
    }

    /// Free space that drift may have moved an obstacle into must be seen again before it is driven through.
    pub(super) fn age(&mut self) {
        let (open, beyond) = (self.beyond_obstacles(0.0), self.beyond_obstacles(1.0));
        let is_stale = |&at: &[usize; 2]| beyond[at] < 0.0 && open[at] < self.doubt(at);
        for at in Window::whole(self.size()).grid(1).filter(is_stale).collect::<Vec<_>>() {
            let column = &mut self.columns[at];
            (column.tried, column.fresh) = (column.tried & !column.fresh, 0);
        }
    }

    /// How far what was seen in a column may have drifted.
    fn doubt(&self, at: [usize; 2]) -> f32 {
        (self.slip - self.columns[at].seen_at).min(MOST_DRIFT)
    }

    /// The distance to the nearest obstacle, each grown by its doubt this many times.
    pub(super) fn beyond_obstacles(&self, times: f32) -> Image<f32> {
        self.distances(|at| (self.columns[at].solid != 0).then(|| -times * self.doubt(at)))
    }

    /// Whether most of what a frame shows of known places stands where the map is free, and far from any obstacle.
    pub(super) fn is_contradicted(&self, surfaces: &[Surface]) -> bool {
        let (beyond, mut fits) = (self.beyond_obstacles(2.0), self.columns.map(|_| None));
        for &Surface { at, layer, .. } in surfaces {
            if beyond[at] < MISFIT || self.columns[at].free >> layer & 1 != 0 {
                fits[at] = Some(beyond[at] < MISFIT);
            }
        }
        let count = |kind| fits.pixels().iter().filter(|&&fit| fit == Some(kind)).count();
        count(false) > count(true).max(MANY_COLUMNS)
    }

    /// Something that depth does not show, such as glass, is in the way here.
    pub(super) fn bar(&mut self, place: &Place) {
        self.around(place, 2.0 * CELL).into_iter().for_each(|at| self.columns[at].is_barred = true);
    }

    /// For each column, the least of a source's value plus the distance to it, by a chamfer that never overstates it.
    pub(super) fn distances(&self, source: impl Fn([usize; 2]) -> Option<f32>) -> Image<f32> {
        const STRAIGHT: f32 = 0.924 * CELL;
        const DIAGONAL: f32 = std::f32::consts::SQRT_2 * STRAIGHT;
        let (mut field, [width, height]) = (Image::from_fn(self.size(), |at| source(at).unwrap_or(100.0)), self.size());
        for _ in 0..2 {
            for y in 1..height {
                let (above, row) = field.pixels_mut()[(y - 1) * width..][..2 * width].split_at_mut(width);
                for (own, near) in row[1..].iter_mut().zip(above.windows(3)) {
                    *own = own.min(near[1] + STRAIGHT).min(near[0].min(near[2]) + DIAGONAL);
                }
                (1..width).for_each(|x| row[x] = row[x].min(row[x - 1] + STRAIGHT));
            }
            field.pixels_mut().reverse();
        }
        field
    }

    /// The columns of a sector.
    pub(super) fn within(&self, sector: &Sector) -> impl Iterator<Item = [usize; 2]> {
        Window::whole(self.size()).grid(1).filter(move |&at| sector.gap(&self.place(at)) < CELL)
    }

    /// The share of a sector's voxels that no view has reached.
    pub(super) fn unseen(&self, sector: &Sector) -> f32 {
        let unseen = |at| (Self::layers_of(sector) & !(self.columns[at].free | self.columns[at].solid)).count_ones();
        let (count, all) = self
            .within(sector)
            .fold((0, 0), |(count, all), at| (count + unseen(at), all + Self::layers_of(sector).count_ones()));
        count as f32 / all as f32
    }

    /// The layers in which the object may be.
    pub(super) fn layers_of(sector: &Sector) -> u64 {
        (2 << (sector.height / CELL + 0.01) as usize) - 2
    }

    /// Takes in a frame.
    pub(super) fn add(&mut self, view: &Pyramid, camera_from_start: &Pose, surfaces: &[Surface], eyesight: &Eyesight) {
        self.carve(view, &view.levels()[view.index_within(MAX_PIXELS)], camera_from_start, eyesight);
        for &Surface { at, layer, is_upright } in surfaces {
            let (column, bit) = (&mut self.columns[at], 1 << layer);
            (column.solid, column.free, column.fading) = (column.solid | bit, column.free & !bit, column.fading & !bit);
            column.upright |= u64::from(is_upright) << layer;
            column.seen_at = self.slip;
        }
    }

    fn carve(&mut self, view: &Pyramid, level: &Level, camera_from_start: &Pose, eyesight: &Eyesight) {
        let (bridged, camera, [width, _]) = (bridge_holes(level), level.intrinsics, self.size());
        let rotation = camera_from_start.rotation.to_rotation_matrix();
        let (rise, reach) = (rotation * Vector::z() * CELL, camera.size.map(|side| side as f32));
        for at in Window::whole(self.size()).grid(1) {
            let foot = rotation * self.voxel(at, 0) + camera_from_start.translation.vector;
            let head = foot + rise * self.layers as f32;
            let is_beyond = |side: f32, edge: f32| {
                [foot, head]
                    .iter()
                    .all(|end| side * (end.x * camera.focal[0] + (camera.centre[0] - edge) * end.z) > 0.0)
            };
            if is_beyond(-1.0, 0.0) || is_beyond(1.0, reach[0]) {
                continue;
            }
            let (misses, mut through) = (&mut self.misses[(at[1] * width + at[0]) * self.layers..][..self.layers], 0);
            for (layer, miss) in misses.iter_mut().enumerate().skip(1) {
                let point = foot + rise * layer as f32;
                let position = camera.project(&point);
                let Some(pixel) = bridged.nearest(position).filter(|_| point.z > CELL) else { continue };
                let slack = 2.0 * view.noise().at(point.z);
                through |= u64::from(bridged[pixel] > point.z + slack) << layer;
                let depth = level.texels[pixel].depth;
                if depth == 0.0 {
                    *miss *= if bridged[pixel] > 0.0 && bridged[pixel] < 0.7 * point.z { 1.0 } else { NO_RETURN };
                } else if depth > point.z - CELL - slack {
                    // An object that the border cuts is seldom found.
                    let border = position.x.min(reach[0] - position.x).min(position.y).min(reach[1] - position.y);
                    let whole = (border * camera.footprint(point.z) / (0.5 * eyesight.diameter)).min(1.0);
                    *miss = missed_again(*miss, eyesight.chance(point.coords.norm()) * whole);
                }
            }
            let column = &mut self.columns[at];
            let gone = if view.noise().at(foot.z) < 0.2 * CELL { through } else { column.fading & through };
            (column.solid, column.upright) = (column.solid & !gone, column.upright & !gone);
            column.fading = (column.fading | through) & column.solid;
            column.free |= through & !column.solid;
            column.fresh |= through & !column.solid;
            if through & ON_FLOOR != 0 && column.solid == 0 {
                column.seen_at = self.slip;
            }
        }
    }

    /// What a frame shows above the floor.
    pub(super) fn surfaces(&self, view: &Pyramid, camera_from_start: &Pose) -> Vec<Surface> {
        let (level, start_from_camera) =
            (&view.levels()[view.index_within(MAX_PIXELS / 4)], camera_from_start.inverse());
        let (rotation, eye) = (start_from_camera.rotation.to_rotation_matrix(), start_from_camera.translation.vector);
        let surface = |pixel| {
            let seen = level.point(pixel).filter(|seen| view.noise().at(seen.z) < WORST_NOISE)?;
            let point = rotation * seen + eye;
            let floor = FLOOR[0] + FLOOR[1] * seen.z + FLOOR[2] * view.noise().at(seen.z) * eye.z / seen.z.max(eye.z);
            let layer = ((point.z / CELL + 0.5) as usize).max(1);
            let is_raised = point.z > floor && layer < self.layers;
            let at = self.column(&point.xy()).filter(|_| is_raised)?;
            Some(Surface {
                at,
                layer,
                is_upright: level.normal(pixel, 1).is_some_and(|normal| (rotation * normal).z < 0.8),
            })
        };
        Window::whole(level.intrinsics.size).grid(1).filter_map(surface).collect()
    }
}

/// The chance of a miss after one more look. Looks share their faults, so a further one counts by half.
#[inline]
pub(super) fn missed_again(miss: f32, chance: f32) -> f32 {
    (miss * (1.0 - 0.5 * chance)).min(1.0 - chance)
}

/// The depths, with short gaps in each column of pixels filled by their nearer end.
///
/// Table tops and floors give no depth at a glancing angle, and the space before them would stay unseen.
fn bridge_holes(level: &Level) -> Image<f32> {
    let mut depths = level.texels.map(|texel| texel.depth);
    let [width, height] = depths.size();
    let mut last_rows: Vec<Option<usize>> = vec![None; width];
    for [x, y] in Window::whole([width, height]).grid(1) {
        if depths[[x, y]] > 0.0 {
            let above = last_rows[x].replace(y);
            let gap = above.map_or(0, |above| above + 1)..y;
            if !gap.is_empty() && (gap.len() as f32) < BRIDGE * height as f32 {
                let nearer = above.map_or(f32::MAX, |above| depths[[x, above]]).min(depths[[x, y]]);
                gap.for_each(|y| depths[[x, y]] = nearer);
            }
        }
    }
    depths
}
