//! Meshes from views and photographs, against the meshes that the views show.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use scanlore_camera::{Canvas, Capture, Image, Intrinsics, Mesh, Pixel, Point, Pose, Vector, Window, look_at};
use scanlore_object::views::{Cutout, Region, Scanned, photographed_box, scan};
use scanlore_sim::rgbd::{Seen, Sensor, Tabletop, things};

const SIDES: [f32; 3] = [0.12, 0.06, 0.16];

fn table(clutter: usize) -> Tabletop {
    Tabletop::arrange(&[things::carton(SIDES, 1).into()], clutter, 2)
}

fn film(table: &Tabletop, azimuth: f32) -> Seen {
    Sensor::default().capture(table, &table.viewpoint(azimuth, 0.7, 0.6), azimuth.into())
}

fn mask(table: &Tabletop, seen: &Seen) -> Image<bool> {
    let mut canvas = Canvas::new(seen.capture.intrinsics);
    canvas.draw(&table.objects[0].mesh, &seen.poses[0]);
    canvas.depth().map(|&depth| depth > 0.0)
}

/// The share of the vertices that are within 4 mm of the true box.
fn share_on_box(scanned: &Scanned, first_truth: &Pose) -> f32 {
    let box_from_own = first_truth.inv_mul(&scanned.camera_from_object[0].unwrap());
    let gap = |vertex: &Point| ((box_from_own * vertex).coords.abs() - Vector::from(SIDES) / 2.0).max().abs();
    scanned.mesh.used_vertices().filter(|vertex| gap(vertex) < 0.004).count() as f32
        / scanned.mesh.used_vertices().count() as f32
}

#[test]
fn a_mask_a_box_and_a_bare_table_give_the_same_surface_in_the_documented_frame() {
    let table = table(0);
    let seen = film(&table, 0.4);
    let mask = mask(&table, &seen);
    let inside = Window::whole(mask.size()).grid(1).filter(|&at| mask[at]).map(|[x, y]| Pixel::new(x as f32, y as f32));
    let around = Window::around(inside, mask.size()).widened(12, mask.size());
    for region in [Region::Mask(mask), Region::Box(around), Region::Alone] {
        let scanned = scan(&[Cutout::new(&seen.capture, &region).unwrap()]).unwrap();
        let ((centre, radius), pose) = (scanned.mesh.ball(), scanned.camera_from_object[0].unwrap());
        assert!(share_on_box(&scanned, &seen.poses[0]) > 0.95 && (0.08..0.13).contains(&radius), "{radius}");
        assert!(centre.coords.norm() < 1e-5);
        assert!((pose * Vector::new(1.0, 2.0, 3.0) - Vector::new(1.0, -3.0, 2.0)).norm() < 1e-4);
    }
}

#[test]
fn views_are_aligned_without_poses_and_one_that_fits_no_other_is_left_out() {
    let (table, other) = (table(0), Tabletop::arrange(&[things::lump(0.15, 1).into()], 0, 2));
    let mut views: Vec<Seen> = [0.0, 0.5, 1.1, 1.5, 2.1].map(|azimuth| film(&table, azimuth)).into();
    views.insert(2, film(&other, 0.0));
    let cut = |seen: &Seen| {
        Cutout::new(&Capture { camera_from_world: None, ..seen.capture.clone() }, &Region::Alone).unwrap()
    };
    let scanned = scan(&views.iter().map(cut).collect::<Vec<_>>()).unwrap();
    assert!(share_on_box(&scanned, &views[0].poses[0]) > 0.95);
    let own_from_box = scanned.camera_from_object[0].unwrap().inv_mul(&views[0].poses[0]);
    for (index, (pose, seen)) in scanned.camera_from_object.iter().zip(&views).enumerate() {
        assert_eq!(pose.is_none(), index == 2);
        let error = pose.map_or(Pose::identity(), |pose| seen.poses[0].inv_mul(&(pose * own_from_box)));
        assert!(error.translation.vector.norm() < 0.003 && error.rotation.angle() < 0.03, "{index}: {error}");
    }
}

#[test]
fn poses_are_used_if_they_are_right_and_refused_if_the_object_has_moved() {
    let table = table(0);
    let views = [0.0, 2.1, 4.2].map(|azimuth| film(&table, azimuth));
    let cut = |capture: &Capture| Cutout::new(capture, &Region::Alone).unwrap();
    let scanned = scan(&views.each_ref().map(|seen| cut(&seen.capture))).unwrap();
    assert!(
        share_on_box(&scanned, &views[0].poses[0]) > 0.95 && scanned.camera_from_object.iter().all(Option::is_some)
    );

    let fixed = views
        .each_ref()
        .map(|seen| cut(&Capture { camera_from_world: Some(Default::default()), ..seen.capture.clone() }));
    assert!(scan(&fixed).unwrap_err().to_string().contains("--no-odometry"));
}

#[test]
fn a_region_without_one_object_is_refused() {
    let message = |table: &Tabletop, region| Cutout::new(&film(table, 0.0).capture, &region).unwrap_err().to_string();
    let (mut pair, mut bare) = (table(0), table(0));
    pair.objects.push(pair.objects[0].clone());
    pair.objects.iter_mut().zip([-0.14, 0.14]).for_each(|(prop, y)| prop.world_from_object.translation.y = y);
    bare.objects.clear();
    assert!(message(&pair, Region::Alone).contains("2 things"));
    assert!(message(&bare, Region::Alone).contains("no object"));
    assert!(message(&bare, Region::Box(Window { x: 200..400, y: 200..300 })).contains("nothing stands out"));
    assert!(message(&pair, Region::Box(Window { x: 900..990, y: 0..10 })).contains("nothing stands out"));
    assert!(message(&pair, Region::Mask(Image::filled([640, 480], false))).contains("no depths"));
    assert!(message(&pair, Region::Mask(Image::filled([64, 48], true))).contains("64×48"));
    assert!(scan(&[]).is_err());
}

#[test]
fn each_photograph_shows_on_its_face_upright_and_not_mirrored() {
    // Each has its own blue, is red on its right, and green at its top.
    let photo = |face: usize| {
        Some(Image::from_fn([20, 20], |[x, y]| [255 * u8::from(x > 9), 255 * u8::from(y < 10), 40 * face as u8]))
    };
    let mesh: Mesh = photographed_box([0.1; 3], &std::array::from_fn(photo)).unwrap();
    let eyes =
        [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [0.0, -0.1, -1.0], [0.0, -0.1, 1.0]];
    for (face, eye) in eyes.into_iter().enumerate() {
        let mut canvas = Canvas::new(Intrinsics::centred([64, 64], 500.0));
        canvas.draw(&mesh, &look_at(&eye.into(), &Point::origin()));
        let [upper_right, lower_left] = [[44, 20], [20, 44]].map(|at| canvas.hit(at, &mesh).unwrap().colour.unwrap());
        assert_eq!([upper_right, lower_left], [[255, 255, 40 * face as u8], [0, 0, 40 * face as u8]]);
    }
    let front = |size| std::array::from_fn(|face| (face == 2).then(|| Image::filled(size, [9; 3])));
    let mesh = photographed_box([0.1, 0.2, 0.05], &front([50, 100])).unwrap();
    assert_eq!(mesh.vertices()[7], Point::new(0.05, 0.025, 0.1));
    assert!(photographed_box([0.1, 0.2, 0.05], &front([100, 50])).unwrap_err().to_string().contains("100×200 mm"));
    assert!(photographed_box([0.1; 3], &[const { None }; 6]).is_err());
}
