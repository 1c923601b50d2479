//! The canvas and meshes, against plain ray casting and known shapes.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use scanlore_camera::*;

/// Möller and Trumbore's test, for a ray from the origin.
fn depth_along(ray: Vector, [a, b, c]: [Point; 3]) -> Option<f32> {
    let matrix = nalgebra::Matrix3::from_columns(&[ray, a - b, a - c]);
    let [depth, u, v] = (matrix.try_inverse()? * a.coords).into();
    (depth > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(depth)
}

#[test]
fn random_triangles_match_ray_casting_even_behind_the_camera() {
    let camera = Intrinsics { size: [61, 47], focal: [50.0, 55.0], centre: [28.0, 25.5] };
    for seed in 0..20 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut vector = || Vector::from_fn(|_, _| random.random_range(-1.5..1.5));
        let triangles = (0..8).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        let mesh = Mesh::new((0..24).map(|_| vector().into()).collect(), triangles, Paint::None).unwrap();
        let pose = Pose::new(Vector::z(), vector());
        let mut canvas = Canvas::new(camera);
        canvas.draw(&mesh, &pose);
        let differs = |&at: &[usize; 2]| {
            let depths = (0..8)
                .filter_map(|index| depth_along(camera.lift(at, 1.0).coords, mesh.corners(index).map(|at| pose * at)));
            (depths.reduce(f32::min).unwrap_or(0.0) - canvas.depth()[at]).abs() > 1e-3
        };
        assert!(Window::whole(camera.size).grid(1).filter(differs).count() <= 1, "seed {seed}");
        assert!(canvas.depth().pixels().iter().any(|&depth| depth > 0.0));
    }
}

#[test]
fn a_room_seen_from_inside_has_no_crack() {
    for turn in 0..20 {
        let mut canvas = Canvas::new(Intrinsics::centred([101, 101], 40.0));
        canvas.draw(&Mesh::cuboid([4.0; 3]), &Pose::rotation(Vector::new(0.3, 0.2, 0.1) * turn as f32));
        assert!(canvas.depth().pixels().iter().all(|&depth| depth > 0.0));
    }
}

#[test]
fn a_hit_has_its_owner_point_normal_and_texture() {
    let vertices = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, y]| Point::new(x, y, 0.0));
    let corners = [[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]], [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0]]];
    let image = Image::from_fn([8, 8], |[x, y]| [if x < 4 { 0 } else { 255 }, if y < 4 { 0 } else { 255 }, 7]);
    let paint = Paint::Textures {
        images: vec![image],
        triangles: corners.map(|corners| PaintedTriangle { image: 0, corners }).into(),
    };
    let poster = Mesh::new(vertices.into(), vec![[0, 1, 2], [0, 2, 3]], paint).unwrap();
    let mut canvas = Canvas::new(Intrinsics::centred([41, 41], 20.0));
    canvas.draw(&Mesh::cuboid([0.2; 3]), &Pose::translation(0.0, 0.0, 1.0));
    canvas.draw(&poster, &Pose::translation(0.0, 0.0, 2.0));

    assert_eq!([[20, 20], [25, 15], [0, 0]].map(|at| canvas.owner(at)), [Some(0), Some(1), None]);
    let hit = canvas.hit([25, 15], &poster).unwrap();
    approx::assert_abs_diff_eq!(hit.point, Point::new(0.5, -0.5, 0.0), epsilon = 1e-5);
    assert_eq!((hit.normal, hit.colour), (-Vector::z(), Some([255, 0, 7])));
}

#[test]
fn a_simplified_box_keeps_its_corners() {
    let cube = Mesh::cuboid([1.0; 3]);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for [a, b, c] in (0..12).step_by(2).map(|index| cube.corners(index)) {
        for [x, y] in Window::whole([40, 40]).grid(1) {
            let first = vertices.len() as u32;
            let corner = |[i, j]: [usize; 2]| a + (b - a) * (x + i) as f32 / 40.0 + (c - b) * (y + j) as f32 / 40.0;
            vertices.extend([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner));
            triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|corner| first + corner)));
        }
    }
    let coarse = Mesh::new(vertices, triangles, Paint::None).unwrap().simplified(0.21);
    assert!(coarse.triangles().len() < 400);
    assert!(coarse.used_vertices().all(|vertex| (vertex.coords.amax() - 0.5).abs() < 0.005));
    assert!((coarse.ball().1 - 0.75f32.sqrt()).abs() < 0.01);
}

#[test]
fn broken_meshes_are_refused() {
    let vertices = vec![Point::origin(); 3];
    let message = |vertices: &[Point], triangles: &[[u32; 3]], paint| {
        Mesh::new(vertices.into(), triangles.into(), paint).unwrap_err().to_string()
    };
    assert!(message(&vertices, &[], Paint::None).contains("no faces"));
    assert!(message(&vertices, &[[0, 1, 3]], Paint::None).contains("does not exist"));
    assert!(message(&[Point::new(f32::NAN, 0.0, 0.0)], &[[0; 3]], Paint::None).contains("not finite"));
    assert!(message(&vertices, &[[0, 1, 2]], Paint::Vertices(vec![])).contains("colours"));
}

#[test]
fn a_camera_looks_at_its_target_with_z_up() {
    let (eye, target) = (Point::new(1.0, 2.0, 1.0), Point::new(0.0, -1.0, 0.0));
    let camera_from_world = look_at(&eye, &target);
    approx::assert_abs_diff_eq!(camera_from_world * target, Point::new(0.0, 0.0, 11f32.sqrt()), epsilon = 1e-5);
    assert!((camera_from_world * Vector::z()).y < -0.9);
    assert!((look_at(&Point::new(0.0, 0.0, 2.0), &Point::origin()) * Point::origin()).z > 1.99);
}
