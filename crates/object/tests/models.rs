//! Learning a model, and keeping it in a file.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use scanlore_camera::{Mesh, Paint, Point, Pose, Vector, Window};
use scanlore_object::{Error, Model, Section};
use scanlore_perception::Spin;
use scanlore_sim::rgbd::things;
use serde::{Deserialize, Serialize};

/// The mesh far from its origin and askew, as CAD exports are.
fn askew(mesh: Mesh) -> (Model, Pose) {
    let pose = Pose::new(Vector::new(0.7, -1.2, 0.3), Vector::new(0.9, -0.4, 1.7));
    (Model::learn("part", mesh.mapped(|vertex| pose * vertex).unwrap()).unwrap(), pose)
}

fn star(sides: u32) -> Mesh {
    let bar = Mesh::cuboid([0.06, 0.016, 0.03]);
    let spoke = |index| {
        (
            bar.clone(),
            Pose::rotation(Vector::z() * std::f32::consts::TAU * index as f32 / sides as f32)
                * Pose::translation(0.03, 0.0, 0.0),
        )
    };
    things::joined(&(0..sides).map(spoke).collect::<Vec<_>>())
}

#[test]
fn separate_symmetries_are_counted() {
    let cases = [
        (Mesh::cuboid([0.1; 3]), 24),
        (Mesh::cuboid([0.1, 0.1, 0.2]), 8),
        (Mesh::cuboid([0.1, 0.06, 0.2]), 4),
        (star(5), 10),
        (things::bracket(0.1), 1),
        (things::mug(0.1), 1),
        (things::carton([0.1; 3], 1), 1),
        (things::can(0.04, 0.1, 1), 1),
    ];
    for (index, (mesh, poses)) in cases.into_iter().enumerate() {
        let symmetry = askew(mesh).0.target().symmetry.clone();
        assert_eq!((symmetry.turns.len() + 1, symmetry.spin), (poses, Spin::None), "case {index}");
    }
}

#[test]
fn spins_are_found_with_their_axis() {
    let cylinder = things::turned(&[[0.0, 0.0], [0.03, 0.0], [0.03, 0.1], [0.0, 0.1]]);
    for (mesh, flips) in [(things::bowl(0.08), 0), (cylinder, 1)] {
        let (model, pose) = askew(mesh);
        let symmetry = &model.target().symmetry;
        let Spin::About(axis) = symmetry.spin else { panic!("{symmetry}") };
        assert!(axis.dot(&(pose * Vector::z())).abs() > 0.9999 && symmetry.turns.len() == flips);
        assert!(pose.inverse_transform_point(&symmetry.centre).xy().coords.norm() < 3e-4);
    }
    let arc: Vec<[f32; 2]> = (0..=24)
        .map(|step| (step as f32 * std::f32::consts::PI / 24.0).sin_cos())
        .map(|(x, z)| [0.05 * x, 0.05 * z])
        .collect();
    assert_eq!(askew(things::turned(&arc)).0.target().symmetry.spin, Spin::Any);
}

#[test]
fn surfels_face_outwards_whatever_the_winding_and_skip_inner_faces() {
    let nested =
        things::joined(&[(Mesh::cuboid([0.1; 3]), Pose::identity()), (Mesh::cuboid([0.05; 3]), Pose::identity())]);
    let mixed = nested
        .triangles()
        .iter()
        .enumerate()
        .map(|(index, &[a, b, c])| if index % 3 == 0 { [a, c, b] } else { [a, b, c] });
    let model =
        Model::learn("box", Mesh::new(nested.vertices().into(), mixed.collect(), Paint::None).unwrap()).unwrap();
    assert!(model.surfels().len() > 2000);
    assert!(model.surfels().iter().all(|surfel| (surfel.point.coords.dot(&surfel.normal) - 0.05).abs() < 1e-4));
}

#[test]
fn one_grey_is_no_colour() {
    let has_colour = |colour| Model::learn("brick", things::dyed(Mesh::cuboid([0.1; 3]), colour)).unwrap().has_colour();
    assert_eq!([[102; 3], [200, 40, 40]].map(has_colour), [false, true]);
}

#[test]
fn wrong_units_and_empty_shapes_are_refused() {
    assert!(matches!(Model::learn("", Mesh::cuboid([100.0; 3])), Err(Error::TooLarge(_))));
    assert!(matches!(Model::learn("", Mesh::cuboid([0.0001; 3])), Err(Error::TooSmall(_))));
    let line =
        Mesh::new([0.0, 0.1, 0.2].map(|x| Point::new(x, 0.0, 0.0)).into(), vec![[0, 1, 2]], Paint::None).unwrap();
    assert_eq!(Model::learn("", line).unwrap_err(), Error::NoSurface);
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Stamp<const VERSION: u32>(u32);

impl<const V: u32> Section for Stamp<V> {
    const NAME: &'static str = "stamp";
    const VERSION: u32 = V;

    fn learn(model: &Model) -> Result<Self, Error> {
        Ok(Self(10 * V + model.sections().count() as u32))
    }
}

#[test]
fn sections_are_kept_and_other_versions_learnt_again() {
    let mut model = Model::learn("brick", Mesh::cuboid([0.1, 0.2, 0.3])).unwrap();
    model.keep::<Stamp<1>>().unwrap();
    let bytes = model.to_bytes().unwrap();
    let read = Model::from_bytes(&bytes).unwrap();
    assert_eq!((read.section(), read.section()), (Ok(Stamp::<1>(11)), Ok(Stamp::<2>(22))));
    assert!(read.to_bytes().unwrap() == bytes && read.target() == model.target());
}

#[test]
fn a_damaged_or_newer_file_is_refused() {
    let bytes = Model::learn("brick", Mesh::cuboid([0.1; 3])).unwrap().to_bytes().unwrap();
    let changed = |at: usize| {
        let mut bytes = bytes.clone();
        bytes[at] += 1;
        Model::from_bytes(&bytes).unwrap_err()
    };
    assert_eq!([0, 22, 60].map(changed), [Error::NotAModel, Error::Newer(2), Error::Damaged]);
    for length in [23, 31, bytes.len() - 1] {
        assert_eq!(Model::from_bytes(&bytes[..length]).unwrap_err(), Error::Damaged);
    }
}

#[test]
fn format_1_opens_whole() {
    let model = Model::from_bytes(include_bytes!("../../../fixtures/model-format-1.model")).unwrap();
    assert_eq!((model.name(), model.mesh().triangles().len(), model.has_colour()), ("box", 12, true));
    assert_eq!(model.sections().collect::<Vec<_>>(), ["colour", "lines", "shape", "sift"]);
    assert!((model.target().diameter - 0.14).abs() < 1e-4);
    let shot = model.studio().shot(&Point::new(0.0, 0.0, 1.0), 32);
    assert!(Window::whole([32; 2]).grid(1).filter_map(|at| shot.hit(at)?.colour).any(|colour| colour == [200, 40, 30]));
}
