//! Depth from rendered pairs, against the exact depth.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use scanlore_camera::{Canvas, Distortion, Image, Intrinsics, Pose, StereoRig};
use scanlore_sim::rgbd::{Prop, StereoSensor, Tabletop, things};
use scanlore_vision::StereoMatcher;

fn camera() -> Intrinsics {
    Intrinsics::centred([480, 360], 420.0)
}

/// The share of the pixels that have a depth, and the share of those within three of the rig's standard deviations.
fn shares(sensor: &StereoSensor, light: f32) -> [f32; 2] {
    let mut table = Tabletop::arrange(&[things::carton([0.2, 0.1, 0.15], 1).into()], 0, 1);
    let top = things::grained([6.0, 6.0, 0.04], [150; 3], 1).into();
    table.others = vec![Prop { mesh: top, world_from_object: Pose::translation(0.0, 0.0, -0.02), colour: [0; 3] }];
    table.light.gains *= light;
    let viewpoint = table.viewpoint(0.3, 0.9, 1.0);
    let [left, right] = &sensor.pair(&table, &viewpoint, 0.0);
    let capture = StereoMatcher::new(sensor.rig()).unwrap().capture(&left.into(), &right.into(), 0.0).unwrap();
    assert_eq!((capture.intrinsics, capture.noise), (camera(), sensor.rig().noise()));
    let mut exact = Canvas::new(camera());
    table
        .objects
        .iter()
        .chain(&table.others)
        .for_each(|prop| exact.draw(&prop.mesh, &(viewpoint * prop.world_from_object)));
    let pairs: Vec<_> =
        capture.depth.pixels().iter().zip(exact.depth().pixels()).filter(|(depth, _)| **depth > 0.0).collect();
    let right = pairs.iter().filter(|&&(depth, &exact)| (depth - exact).abs() < 3.0 * capture.noise.at(exact)).count();
    [pairs.len() as f32 / capture.depth.pixels().len() as f32, right as f32 / pairs.len() as f32]
}

#[test]
fn depths_are_right_through_any_lens_and_baseline() {
    let usual = StereoSensor::unrectified(camera(), 0.12);
    let fisheye = StereoRig { lenses: [Some(Distortion::Fisheye([0.2, 0.02, 0.0, 0.0])); 2], ..*usual.rig() };
    for (name, sensor, light) in [
        ("rectified", StereoSensor::new(StereoRig::rectified(camera(), 0.12)), 1.0),
        ("narrow", StereoSensor::unrectified(camera(), 0.05), 1.0),
        ("fisheye", StereoSensor::new(fisheye), 1.0),
        ("dim", usual.clone(), 0.5),
        ("usual", usual, 1.0),
    ] {
        let [returned, right] = shares(&sensor, light);
        // The noise model is that of ordinary light.
        assert!(
            returned > 0.75 && right > if light < 1.0 { 0.85 } else { 0.93 },
            "{name}: {returned} returned, {right} right"
        );
    }
}

#[test]
fn the_noise_follows_the_baseline() {
    let [narrow, wide] = [0.06, 0.12].map(|baseline| StereoRig::rectified(camera(), baseline).noise().growth);
    assert!((narrow / wide - 2.0).abs() < 1e-5 && (wide - 0.2 / (420.0 * 0.12)).abs() < 1e-7);
}

#[test]
fn a_blank_wall_gives_holes_and_no_invented_depths() {
    let sensor = StereoSensor::unrectified(camera(), 0.12);
    let mut table = Tabletop::arrange(&[], 0, 1);
    let wall = scanlore_camera::Mesh::cuboid([9.0, 9.0, 0.1]).into();
    table.others = vec![Prop { mesh: wall, world_from_object: Pose::translation(0.0, 0.0, 1.05), colour: [150; 3] }];
    let [left, right] = &sensor.pair(&table, &Pose::identity(), 0.0);
    let depth = StereoMatcher::new(sensor.rig()).unwrap().capture(&left.into(), &right.into(), 0.0).unwrap().depth;
    let wrong = depth.pixels().iter().filter(|&&depth| depth > 0.0 && (depth - 1.0).abs() > 0.05).count();
    assert!(wrong < depth.pixels().len() / 100, "{wrong}");
}

#[test]
fn wrong_rigs_and_images_are_refused_and_tiny_ones_survived() {
    let message = |rig: StereoRig| StereoMatcher::new(&rig).unwrap_err().to_string();
    assert!(message(StereoRig::rectified(camera(), -0.1)).contains("left of its first"));
    assert!(message(StereoRig::rectified(camera(), 120.0)).contains("baseline"));
    assert!(message(StereoRig::rectified(camera(), 0.0)).contains("baseline"));
    let stacked =
        StereoRig { right_from_left: Pose::translation(0.0, -0.1, 0.0), ..StereoRig::rectified(camera(), 0.1) };
    assert!(message(stacked).contains("side by side"));

    for size in [[1, 1], [2, 300], [300, 2], [17, 17]] {
        let image = &Image::from_fn(size, |[x, y]| [(37 * x + 91 * y) as u8; 3]);
        let own = StereoMatcher::new(&StereoRig::rectified(Intrinsics::centred(size, 100.0), 0.1));
        let depths = own.and_then(|own| own.capture(&image.into(), &image.into(), 0.0));
        assert!(depths.is_ok_and(|capture| capture.depth.size() == size) || size.contains(&1) || size.contains(&2));
        let other = StereoMatcher::new(&StereoRig::rectified(camera(), 0.1)).unwrap();
        assert!(other.capture(&image.into(), &image.into(), 0.0).unwrap_err().to_string().contains("480×360"));
    }
}
