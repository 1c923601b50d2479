//! Objects at rest on a table, among clutter.

use std::f32::consts::TAU;
use std::sync::Arc;

use nalgebra::UnitQuaternion;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Mesh, Point, Pose, Rgb, Vector, look_at, sphere_directions};

use super::things::{self, ink};

/// A mesh at its place.
#[derive(Clone, Debug)]
pub struct Prop {
    /// Its shape and colours.
    pub mesh: Arc<Mesh>,
    /// Its pose.
    pub world_from_object: Pose,
    /// Its colour, if the mesh has none.
    pub colour: Rgb,
}

/// One distant lamp and ambient light, with the camera's response.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The unit direction towards the lamp.
    pub lamp: Vector,
    /// The share of the light that is ambient.
    pub ambient: f32,
    /// The gain of red, green and blue.
    pub gains: Vector,
    /// The exponent of the camera's tone curve. Above 1, colours gain contrast and saturation.
    pub contrast: f32,
}

/// A scene. Move or remove its props to animate it.
#[derive(Clone, Debug)]
pub struct Tabletop {
    /// The objects whose truth is kept.
    pub objects: Vec<Prop>,
    /// The furniture, the floor and the clutter.
    pub others: Vec<Prop>,
    /// The light.
    pub light: Light,
    /// Decides the sensor's noise.
    pub seed: u64,
}

impl Light {
    pub(super) fn any(random: &mut Pcg64Mcg) -> Self {
        let exposure = random.random_range(0.8..1.25);
        Self {
            lamp: Vector::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0), 1.0).normalize(),
            ambient: random.random_range(0.35..0.7),
            gains: Vector::from_fn(|_, _| exposure * random.random_range(0.92..1.08)),
            contrast: random.random_range(0.9..1.4),
        }
    }
}

impl Tabletop {
    /// Lays the objects and `clutter` other things of about their size close together, each on a side that it can rest on.
    pub fn arrange(objects: &[Arc<Mesh>], clutter: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let size = objects.iter().map(|mesh| 2.0 * mesh.ball().1).sum::<f32>() / objects.len().max(1) as f32;
        let size = if objects.is_empty() { 0.15 } else { size };
        let things: Vec<Arc<Mesh>> = (0..clutter).map(|_| any_thing(size, &mut random).into()).collect();
        let mut taken = Vec::new();
        let mut lay = |mesh: &Arc<Mesh>| {
            let world_from_object = place(mesh, &mut taken, &mut random);
            Prop { mesh: mesh.clone(), world_from_object, colour: ink(&mut random) }
        };
        let (objects, mut others): (Vec<Prop>, Vec<Prop>) =
            (objects.iter().map(&mut lay).collect(), things.iter().map(lay).collect());
        for (sides, top) in [([1.6, 1.2, 0.04], 0.0), ([12.0, 12.0, 0.04], -0.75)] {
            let mesh =
                if random.random_bool(0.5) { things::carton(sides, random.random()) } else { Mesh::cuboid(sides) };
            let colour = ink(&mut random).map(|value| value / 3 + 110);
            others.push(Prop { mesh: mesh.into(), world_from_object: Pose::translation(0.0, 0.0, top - 0.02), colour });
        }
        Self { objects, others, light: Light::any(&mut random), seed }
    }

    /// `camera_from_world` of a camera that looks at the middle of the table, from these angles in radians.
    pub fn viewpoint(&self, azimuth: f32, elevation: f32, distance: f32) -> Pose {
        let direction = Vector::new(azimuth.cos() * elevation.cos(), azimuth.sin() * elevation.cos(), elevation.sin());
        let middle = Point::new(0.0, 0.0, 0.04 * distance);
        look_at(&(middle + direction * distance), &middle)
    }
}

pub(super) fn any_thing(size: f32, random: &mut Pcg64Mcg) -> Mesh {
    let ([a, b, c], seed) = ([(); 3].map(|()| size * random.random_range(0.2..0.9)), random.random());
    match random.random_range(0..6) {
        0 => things::carton([a, b, c], seed),
        1 => things::can(a / 2.0, b, seed),
        2 => Mesh::cuboid([a, b, c]),
        3 => things::turned(&[[0.0, 0.0], [a / 2.0, 0.0], [b / 2.0, c], [a / 6.0, 1.3 * c], [0.0, 1.3 * c]]),
        _ => things::lump(a + 0.2 * size, seed),
    }
}

/// Rests a mesh as near to the middle as the footprints in `taken` allow.
fn place(mesh: &Mesh, taken: &mut Vec<Vec<Point>>, random: &mut Pcg64Mcg) -> Pose {
    let (rest, mut reach) = (Rest::any(mesh, random), 0.01);
    loop {
        let spot = Point::new(random.random_range(-reach..reach), random.random_range(-reach..reach), 0.0);
        let own: Vec<Point> = rest.outline.iter().map(|arm| spot + arm).collect();
        let end =
            |points: &[Point], to: Vector| points.iter().map(|point| point.coords.dot(&to)).fold(f32::MIN, f32::max);
        if taken.iter().all(|other| around().any(|to| end(&own, to) + end(other, -to) < 0.0)) {
            taken.push(own);
            return rest.at(&spot);
        }
        reach += 0.002 * (1.0 + reach);
    }
}

/// One way for a mesh to lie on a level surface.
pub(super) struct Rest {
    /// Its pose when its centre is above the origin.
    pose: Pose,
    /// From its centre to the points that reach farthest to each side.
    pub(super) outline: Vec<Vector>,
}

impl Rest {
    pub(super) fn any(mesh: &Mesh, random: &mut Pcg64Mcg) -> Self {
        let centre = mesh.ball().0;
        let arms: Vec<Vector> =
            mesh.used_vertices().step_by(mesh.vertices().len().div_ceil(3000)).map(|at| at - centre).collect();
        let height = |down: &Vector| arms.iter().map(|arm| arm.dot(down)).fold(0.0, f32::max);
        // It tips over, in ever smaller steps, until its centre can get no lower.
        let mut down = Vector::from_fn(|_, _| random.random_range(-1.0..1.0)).normalize();
        for step in 0..40 {
            let tipped = sphere_directions(12).map(|tip| (down + tip * 0.2 * 0.9f32.powi(step)).normalize());
            down = tipped.chain([down]).min_by_key(|down| height(down).to_bits()).unwrap_or(down);
        }
        let upright = UnitQuaternion::face_towards(&-down, &down.cross(&Vector::new(0.6, 0.7, 0.1))).inverse();
        let rotation = UnitQuaternion::new(Vector::z() * random.random_range(0.0..TAU)) * upright;
        let farthest =
            |to: Vector| arms.iter().map(|arm| rotation * arm).max_by(|a, b| a.dot(&to).total_cmp(&b.dot(&to)));
        let pose = Pose::from_parts((Vector::z() * height(&down) - rotation * centre.coords).into(), rotation);
        Self { pose, outline: around().filter_map(farthest).collect() }
    }

    /// Its pose when its centre is above this point of the surface.
    pub(super) fn at(&self, foot: &Point) -> Pose {
        Pose::from(foot.coords) * self.pose
    }
}

fn around() -> impl Iterator<Item = Vector> {
    (0..16).map(|step| UnitQuaternion::new(Vector::z() * TAU * step as f32 / 16.0) * Vector::x())
}
