//! Generated objects, in metres.

use std::f32::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Image, Mesh, Paint, PaintedTriangle, Point, Pose, Rgb, Vector, Window};

use super::sensor::waves;

const FACETS: usize = 48;
/// The side in pixels of one face of a printed thing.
const TILE: usize = 192;

/// A box that is printed differently on each face.
pub fn carton(sides: [f32; 3], seed: u64) -> Mesh {
    let places = (0..6).flat_map(|face| {
        let at = |[u, v]: [f32; 2]| [(face as f32 + u) / 6.0, v];
        [[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]].map(at), [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(at)]
    });
    printed(Mesh::cuboid(sides), print([6 * TILE, TILE], seed), places)
}

/// A box with a faint grain of one scale on all faces, like wood, carpet or plaster.
pub fn grained(sides: [f32; 3], colour: Rgb, seed: u64) -> Mesh {
    const SIDE: usize = 192;
    const METRES_PER_PIXEL: f32 = 0.008;
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let octaves = [2, 6, 24].map(|spacing| waves([SIDE; 2], spacing, &mut random));
    let shade = |at| 1.0 + 0.05 * octaves.iter().map(|octave| octave[at]).sum::<f32>();
    let image = Image::from_fn([SIDE; 2], |at| colour.map(|value| (f32::from(value) * shade(at)) as u8));
    let mesh = Mesh::cuboid(sides);
    let place = |index: usize| {
        mesh.corners(index).map(|at| [1, 2].map(|turn| at[(index / 4 + turn) % 3] / (METRES_PER_PIXEL * SIDE as f32)))
    };
    printed(mesh.clone(), image, (0..12).map(place))
}

/// A printed cylinder about z.
pub fn can(radius: f32, height: f32, seed: u64) -> Mesh {
    let half = height / 2.0;
    let mesh = turned(&[[0.0, -half], [radius, -half], [radius, half], [0.0, half]]);
    // The wall takes the left of the print, and each lid a square of the rest.
    let place = |index: u32| {
        let (ring, facet) = (index as usize / (FACETS + 1), index as usize % (FACETS + 1));
        [0.6 * facet as f32 / FACETS as f32, (ring as f32 - 1.0).clamp(0.0, 1.0)]
    };
    let on_lid =
        |corner: Point| [0.8 + 0.1 * corner.z.signum() + 0.1 * corner.x / radius, 0.5 + 0.5 * corner.y / radius];
    let places: Vec<_> = (mesh.triangles().iter().enumerate())
        .map(
            |(index, triangle)| {
                if index / (2 * FACETS) == 1 { triangle.map(place) } else { mesh.corners(index).map(on_lid) }
            },
        )
        .collect();
    printed(mesh, print([5 * TILE, TILE], seed), places.into_iter())
}

/// The surface that a profile of `[radius, z]` sweeps about z.
pub fn turned(profile: &[[f32; 2]]) -> Mesh {
    swept(profile.len(), |ring, angle| {
        Point::new(profile[ring][0] * angle.cos(), profile[ring][0] * angle.sin(), profile[ring][1])
    })
}

/// An open bowl, which looks the same after any turn about z.
pub fn bowl(radius: f32) -> Mesh {
    let profile =
        [[0.0, 0.0], [0.5, 0.0], [0.8, 0.25], [1.0, 0.7], [0.94, 0.7], [0.75, 0.29], [0.48, 0.06], [0.0, 0.06]];
    turned(&profile.map(|at| at.map(|share| share * radius)))
}

/// A cup with a handle.
pub fn mug(height: f32) -> Mesh {
    let profile = [[0.0, 0.0], [0.45, 0.0], [0.45, 1.0], [0.4, 1.0], [0.4, 0.06], [0.0, 0.06]];
    let handle = swept(13, |ring, angle| {
        let (along, reach) = (TAU * (ring as f32 / 24.0 - 0.25), 0.32 + 0.06 * angle.cos());
        Point::new(0.43 + reach * along.cos(), 0.08 * angle.sin(), 0.5 + reach * along.sin()) * height
    });
    joined(&[(turned(&profile.map(|at| at.map(|share| share * height))), Pose::identity()), (handle, Pose::identity())])
}

/// A machined part without symmetry: a plate with an upright and a boss. `length` is its longest side.
pub fn bracket(length: f32) -> Mesh {
    let at = |x: f32, y: f32, z: f32| Pose::translation(x * length, y * length, z * length);
    let boss = turned(&[[0.15, 0.0], [0.15, 0.22], [0.0, 0.22]].map(|at| at.map(|share| share * length)));
    joined(&[
        (Mesh::cuboid([1.0, 0.65, 0.22].map(|side| side * length)), at(0.5, 0.325, 0.11)),
        (Mesh::cuboid([0.22, 0.45, 0.5].map(|side| side * length)), at(0.11, 0.225, 0.47)),
        (boss, at(0.72, 0.42, 0.22)),
    ])
}

/// A smooth lump about the origin, about `size` across.
pub fn lump(size: f32, seed: u64) -> Mesh {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut vector = |reach: f32| Vector::from_fn(|_, _| random.random_range(-reach..reach));
    let (waves, stretch) = ([(); 4].map(|()| (vector(3.0), vector(3.0).x)), vector(0.3).add_scalar(1.0));
    swept(25, |ring, angle| {
        let (sine, cosine) = (ring as f32 * TAU / 48.0).sin_cos();
        let direction = Vector::new(sine * angle.cos(), sine * angle.sin(), -cosine);
        let swell: f32 = waves.iter().map(|(wave, phase)| (wave.dot(&direction) + phase).sin()).sum();
        (direction.component_mul(&stretch) * size * (0.42 + 0.05 * swell)).into()
    })
}

/// The same shape in one colour.
pub fn dyed(mesh: Mesh, colour: Rgb) -> Mesh {
    let paint = Paint::Vertices(vec![colour; mesh.vertices().len()]);
    valid(mesh.painted(paint))
}

/// Several shapes as one, without colours.
pub fn joined(parts: &[(Mesh, Pose)]) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (mesh, whole_from_part) in parts {
        triangles.extend(mesh.triangles().iter().map(|triangle| triangle.map(|index| index + vertices.len() as u32)));
        vertices.extend(mesh.vertices().iter().map(|vertex| whole_from_part * vertex));
    }
    valid(Mesh::new(vertices, triangles, Paint::None))
}

/// Rings of vertices, each at `place(ring, angle)`, joined to the next.
fn swept(rings: usize, place: impl Fn(usize, f32) -> Point) -> Mesh {
    let angle = |facet: usize| TAU * (facet % FACETS) as f32 / FACETS as f32;
    let vertices = Window::whole([FACETS + 1, rings]).grid(1).map(|[facet, ring]| place(ring, angle(facet))).collect();
    let quad = |[facet, ring]: [usize; 2]| {
        let [first, above] = [ring, ring + 1].map(|ring| (ring * (FACETS + 1) + facet) as u32);
        [[first, first + 1, above + 1], [first, above + 1, above]]
    };
    valid(Mesh::new(vertices, Window::whole([FACETS, rings - 1]).grid(1).flat_map(quad).collect(), Paint::None))
}

fn printed(mesh: Mesh, image: Image<Rgb>, places: impl Iterator<Item = [[f32; 2]; 3]>) -> Mesh {
    let triangles = places.map(|corners| PaintedTriangle { image: 0, corners }).collect();
    valid(mesh.painted(Paint::Textures { images: vec![image], triangles }))
}

/// Blocks and spots in a few inks, from large to small, like packaging.
fn print(size: [usize; 2], seed: u64) -> Image<Rgb> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let inks: [Rgb; 5] = [ink(&mut random), ink(&mut random), ink(&mut random), [235, 232, 225], [30, 28, 32]];
    let (mut image, marks) = (Image::filled(size, inks[0]), size[0] * size[1] / 600);
    for mark in 0..marks {
        let reach = 3.0 + 40.0 * (1.0 - mark as f32 / marks as f32).powi(6);
        let [x, y] = size.map(|side| random.random_range(0..side));
        let [wide, high] = [(); 2].map(|()| reach * random.random_range(0.6..2.0));
        let (colour, power) = (inks[random.random_range(0..inks.len())], [2, 8][random.random_range(0..2)]);
        for at in (Window { x: x..x, y: y..y }).widened(2 * reach as usize + 2, size).grid(1) {
            if ((at[0] as f32 - x as f32) / wide).powi(power) + ((at[1] as f32 - y as f32) / high).powi(power) < 1.0 {
                image[at] = colour;
            }
        }
    }
    image
}

pub(super) fn ink(random: &mut Pcg64Mcg) -> Rgb {
    [(); 3].map(|()| random.random_range(25..235))
}

/// The sizes are a programmer's own, so a fault here is a bug and not bad input.
fn valid(mesh: Result<Mesh, scanlore_camera::Error>) -> Mesh {
    mesh.expect("a generated mesh needs finite sizes and at least one face")
}
