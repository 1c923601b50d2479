//! Laying out a room: the furniture, then the things, then the object and what hides it.

use std::f32::consts::PI;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Mesh, Point, Pose, Vector, look_at};

use super::{CLEAR, Furniture, Placement, RoomError, RoomPlan};
use crate::rgbd::tabletop::{Rest, any_thing};
use crate::rgbd::things::{self, ink};
use crate::rgbd::{Light, Prop, Sensor, Tabletop};

/// The least gap between pieces of furniture that are not given, and the least room behind the sector.
const AISLE: f32 = 0.9;
const WALL_HEIGHT: f32 = 2.5;
/// The largest share of a hidden object that shows from the start, and the least of one in view.
const HIDDEN: f32 = 0.02;
const IN_VIEW: f32 = 0.7;
const TRIES: usize = 400;

struct Builder<'a> {
    plan: &'a RoomPlan,
    random: Pcg64Mcg,
    furniture: Vec<Furniture>,
    props: Vec<Prop>,
    /// The foot and radius of each loose thing.
    taken: Vec<(Point, f32)>,
}

pub(super) fn build(plan: &RoomPlan, seed: u64) -> Result<Tabletop, RoomError> {
    let random = Pcg64Mcg::seed_from_u64(seed);
    let mut builder = Builder { plan, random, furniture: plan.furniture.clone(), props: Vec::new(), taken: Vec::new() };
    builder.furnish();
    for decoy in &plan.decoys {
        builder.scatter(decoy.clone())?;
    }
    // Clutter is never tiny or huge, whatever the object is.
    let size = (2.0 * plan.object.ball().1).clamp(0.12, 0.3);
    for _ in 0..plan.clutter {
        let thing = any_thing(size * builder.random.random_range(0.8..1.4), &mut builder.random);
        builder.scatter(thing.into())?;
    }
    // A box that hides nothing keeps the one that does from giving the object away.
    let blind = builder.blind(plan.object.ball().1, 0.3);
    builder.scatter_upright(blind);
    let object = builder.place_object()?;
    builder.enclose();
    let mut light = Light::any(&mut builder.random);
    light.gains *= plan.light.powf(1.0 / light.contrast);
    Ok(Tabletop { objects: Vec::from_iter((!plan.is_absent).then_some(object)), others: builder.props, light, seed })
}

impl Builder<'_> {
    fn furnish(&mut self) {
        let kinds: &[bool] = if self.furniture.is_empty() { &[true, true, false, true] } else { &[] };
        for &is_table in kinds {
            let piece = (0..TRIES / 10).find_map(|_| {
                let sides = if is_table { [0.6..0.9, 0.8..1.4, 0.45..0.75] } else { [0.3..0.5, 0.4..0.8, 0.4..0.9] };
                let size = sides.map(|side| self.random.random_range(side));
                let (position, heading) = (self.anywhere().into(), self.random.random_range(0.0..PI));
                let piece = Furniture { position, heading, size, is_table };
                let is_clear = |a: &Furniture, b: &Furniture| a.corners().iter().all(|&corner| b.gap(corner) > AISLE);
                let has_room = self.furniture.iter().all(|other| is_clear(&piece, other) && is_clear(other, &piece));
                (has_room && piece.gap(Point2::origin()) > AISLE).then_some(piece)
            });
            self.furniture.extend(piece);
        }
        for piece in self.furniture.clone() {
            let [x, y] = piece.position;
            self.add_blocks(&Pose::new(Vector::new(x, y, 0.0), Vector::z() * piece.heading), piece.blocks());
        }
    }

    /// The floor and the walls, which leave an aisle around everything.
    fn enclose(&mut self) {
        let RoomPlan { range, half_angle, .. } = *self.plan;
        let rim = (-8..=8).map(|step| polar(range, half_angle * step as f32 / 8.0)).chain([Point2::origin()]);
        let corners = self.furniture.iter().flat_map(Furniture::corners);
        let all = rim.chain(corners).chain(self.taken.iter().map(|(foot, _)| foot.xy()));
        let (low, high) =
            all.fold((Point2::origin(), Point2::origin()), |(low, high), at| (low.inf(&at), high.sup(&at)));
        let mut margin = || Vector2::from_fn(|_, _| AISLE + self.random.random_range(0.0..0.6));
        let (low, high) = (low - margin(), high + margin());
        let (size, middle) = (high - low, nalgebra::center(&low, &high));
        let room = Pose::translation(middle.x, middle.y, 0.0);
        self.add_blocks(&room, vec![([size.x, size.y, 0.1], Vector::z() * -0.05)]);
        let walls = [-0.5, 0.5].map(|side| {
            let at = |x: f32, y: f32| Vector::new(x, y, WALL_HEIGHT / 2.0);
            [([0.1, size.y, WALL_HEIGHT], at(side * size.x, 0.0)), ([size.x, 0.1, WALL_HEIGHT], at(0.0, side * size.y))]
        });
        self.add_blocks(&room, walls.concat());
    }

    fn add_blocks(&mut self, world_from_piece: &Pose, blocks: Vec<([f32; 3], Vector)>) {
        let (colour, seed) = (ink(&mut self.random).map(|value| value / 3 + 105), self.random.random());
        for (sides, middle) in blocks {
            let mesh = things::grained(sides, colour, seed).into();
            self.props.push(Prop { mesh, world_from_object: world_from_piece * Pose::from(middle), colour });
        }
    }

    /// Evenly over the sector.
    fn anywhere(&mut self) -> Point2<f32> {
        let RoomPlan { range, half_angle, .. } = *self.plan;
        polar(self.random.random_range(1.0..range * range).sqrt(), self.random.random_range(-half_angle..half_angle))
    }

    /// A place in the sector. Most things lie on furniture.
    fn any_spot(&mut self) -> Point2<f32> {
        let is_raised = self.random.random_bool(0.7);
        let mut spots = std::iter::repeat_with(|| self.anywhere()).take(40).collect::<Vec<_>>().into_iter();
        let first = spots.next().unwrap_or_default();
        spots.find(|&spot| is_raised && self.furniture.iter().any(|piece| piece.gap(spot) < -0.05)).unwrap_or(first)
    }

    /// Where a thing of this radius would stand, unless something is in its way or it would overhang.
    fn foot(&self, spot: Point2<f32>, radius: f32) -> Option<Point> {
        let mut near = self.furniture.iter().filter(|piece| piece.gap(spot) < radius);
        let height = near
            .try_fold(0.0f32, |height, piece| (piece.gap(spot) < -0.6 * radius).then(|| height.max(piece.size[2])))?;
        let is_free = self.taken.iter().all(|(other, reach)| (other.xy() - spot).norm() > radius + reach);
        (is_free && spot.coords.norm() > CLEAR + radius).then(|| Point::new(spot.x, spot.y, height))
    }

    fn lay(&mut self, mesh: &Arc<Mesh>, spot: Point2<f32>) -> Option<(Prop, Point, f32)> {
        let rest = Rest::any(mesh, &mut self.random);
        let radius = rest.outline.iter().map(|arm| arm.xy().norm()).fold(0.0, f32::max);
        let foot = self.foot(spot, radius)?;
        Some((
            Prop { mesh: mesh.clone(), world_from_object: rest.at(&foot), colour: ink(&mut self.random) },
            foot,
            radius,
        ))
    }

    fn keep(&mut self, (prop, foot, radius): (Prop, Point, f32)) {
        self.props.push(prop);
        self.taken.push((foot, radius));
    }

    fn scatter(&mut self, mesh: Arc<Mesh>) -> Result<(), RoomError> {
        let laid = (0..TRIES).find_map(|_| {
            let spot = self.any_spot();
            self.lay(&mesh, spot)
        });
        self.keep(laid.ok_or(RoomError("there is no room for all the things"))?);
        Ok(())
    }

    /// The sides of a box that hides a ball of this radius, and is at least this high.
    fn blind(&mut self, radius: f32, height: f32) -> [f32; 3] {
        let [depth, width, extra] = [0.06..0.14, 2.3..3.4, 0.0..0.1].map(|range| self.random.random_range(range));
        [depth, width * radius + 0.04, height + extra]
    }

    /// An upright box that faces the start.
    fn stand(&mut self, sides: [f32; 3], spot: Point2<f32>) -> Option<(Prop, Point, f32)> {
        let foot = self.foot(spot, sides[1] / 3.0)?;
        let world_from_object =
            Pose::new(foot.coords + Vector::z() * sides[2] / 2.0, Vector::z() * spot.y.atan2(spot.x));
        let mesh = things::carton(sides, self.random.random()).into();
        Some((Prop { mesh, world_from_object, colour: [0; 3] }, foot, sides[1] / 2.0))
    }

    fn scatter_upright(&mut self, sides: [f32; 3]) {
        let stood = (0..TRIES).find_map(|_| {
            let spot = self.any_spot();
            self.stand(sides, spot)
        });
        stood.into_iter().for_each(|stood| self.keep(stood));
    }

    fn place_object(&mut self) -> Result<Prop, RoomError> {
        let (position, is_hidden) = match self.plan.placement {
            Placement::Visible => (None, false),
            Placement::Hidden => (None, true),
            Placement::At { position, is_hidden } => (Some(Point2::from(position)), is_hidden),
        };
        if let Some(position) = position {
            if !(CLEAR..30.0).contains(&position.coords.norm()) {
                return Err(RoomError("the object must be 0.7 to 30 m from the start"));
            }
            self.make_way(position);
        }
        let placed = (0..TRIES).find_map(|_| {
            let spot = position.unwrap_or_else(|| self.any_spot());
            let (object, foot, radius) = self.lay(&self.plan.object, spot)?;
            let share = self.share_in_view(&object, None);
            if is_hidden && share > HIDDEN {
                let blind = self.blind_for(&object, foot, radius)?;
                (self.share_in_view(&object, Some(&blind.0)) <= HIDDEN).then(|| self.keep(blind))?;
            }
            (is_hidden || position.is_some() || share >= IN_VIEW).then_some((object, foot, radius))
        });
        let (object, foot, radius) =
            placed.ok_or(RoomError("there is no room for the object, or for a box in front of it"))?;
        self.taken.push((foot, radius));
        Ok(object)
    }

    /// Takes away the things that lie at a given place, or just in front of it.
    fn make_way(&mut self, position: Point2<f32>) {
        let radius = self.plan.object.ball().1;
        let front = position - position.coords.normalize() * (radius + 0.2);
        let first = self.props.len() - self.taken.len();
        for index in (0..self.taken.len()).rev() {
            let (foot, reach) = self.taken[index];
            if [position, front].iter().any(|spot| (foot.xy() - spot).norm() < reach + 1.2 * radius) {
                self.taken.remove(index);
                self.props.remove(first + index);
            }
        }
    }

    fn blind_for(&mut self, object: &Prop, foot: Point, radius: f32) -> Option<(Prop, Point, f32)> {
        let heights = object.mesh.used_vertices().map(|vertex| (object.world_from_object * vertex).z);
        let (top, range) = (heights.fold(foot.z, f32::max), foot.xy().coords.norm());
        let gap = radius + self.random.random_range(0.08..0.2);
        let sight_line = top + (self.plan.eye_height - top).max(0.0) * (gap + radius) / range;
        let sides = self.blind(radius, sight_line - foot.z);
        self.stand(sides, foot.xy() * (1.0 - gap / range)).filter(|(_, own, _)| own.z == foot.z)
    }

    fn share_in_view(&self, object: &Prop, blind: Option<&Prop>) -> f32 {
        let centre = object.world_from_object * object.mesh.ball().0;
        let camera_from_world = look_at(&Point::new(0.0, 0.0, self.plan.eye_height), &centre);
        Sensor::default().share_in_view(object, self.props.iter().chain(blind), &camera_from_world)
    }
}

fn polar(range: f32, angle: f32) -> Point2<f32> {
    Point2::new(range * angle.cos(), range * angle.sin())
}
