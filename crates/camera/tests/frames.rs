//! Frames, pyramids, distortion and registration.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use approx::assert_abs_diff_eq;
use scanlore_camera::*;

const CAMERA: Intrinsics = Intrinsics { size: [65, 49], focal: [300.0, 310.0], centre: [30.0, 26.5] };

/// A slanted wall one metre from the camera.
fn wall() -> (Capture, Vector) {
    let normal = Vector::new(0.4, -0.3, -1.0).normalize();
    let depth = Image::from_fn(CAMERA.size, |at| -1.0 / normal.dot(&CAMERA.lift(at, 1.0).coords));
    let colour = Some(Image::from_fn(CAMERA.size, |[x, y]| [4 * x.min(63) as u8, 5 * y as u8, 240]));
    (Capture::new(CAMERA, colour, depth, 0.0), normal)
}

#[test]
fn every_level_shows_the_same_wall() {
    let (mut capture, normal) = wall();
    capture.depth[[9, 9]] = f32::NAN;
    let view = Pyramid::new(&capture.frame()).unwrap();
    assert_eq!(
        view.levels().iter().map(|level| level.intrinsics.size).collect::<Vec<_>>(),
        [[65, 49], [32, 24], [16, 12]]
    );
    assert!((view.full().texels[[9, 9]].depth - view.full().texels[[8, 9]].depth).abs() < 0.003, "the hole is filled");
    for level in view.levels() {
        assert_abs_diff_eq!(level.point([12, 7]).unwrap().coords.dot(&normal), -1.0, epsilon = 1e-4);
        assert_abs_diff_eq!(level.normal([12, 7], 1).unwrap(), normal, epsilon = 1e-2);
        let position = level.intrinsics.project(&CAMERA.lift([20, 30], 1.0));
        assert_abs_diff_eq!(level.colour(position).unwrap(), Vector::new(80.0, 150.0, 240.0), epsilon = 1.1);
    }
}

#[test]
fn two_surfaces_are_never_averaged() {
    let depth = Image::from_fn(CAMERA.size, |[x, _]| if x < 33 { 1.0 } else { 2.0 });
    let view = Pyramid::new(&Capture { depth, ..wall().0 }.frame()).unwrap();
    assert!(
        view.levels().iter().flat_map(|level| level.texels.pixels()).all(|texel| [1.0, 2.0].contains(&texel.depth))
    );
}

#[test]
fn padded_bgra_and_counts_read_as_rgb_and_metres() {
    let colour = [3, 2, 1, 0, 6, 5, 4, 0, 99, 9, 8, 7, 0, 12, 11, 10, 0];
    let depth = Depth::counts(&[500, 0, 77, 65535, 2000], [2, 2], 0.001).with_stride(3);
    let colour = Colour::new(&colour, [2, 2], Channels::Bgra).with_stride(9);
    let capture = Capture::try_from(&Frame::new(Intrinsics::centred([2, 2], 2.0), Some(colour), depth, 0.0)).unwrap();
    assert_eq!(capture.colour.unwrap().pixels().as_flattened(), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    assert_eq!(capture.depth.pixels(), [0.5, 0.0, 0.0, 2.0]);
}

#[test]
fn a_dim_image_is_brightened_and_a_blank_one_ignored() {
    let palette_and_gain = |change: fn(&Rgb) -> Rgb| {
        let view =
            Pyramid::new(&Capture { colour: Some(wall().0.colour.unwrap().map(change)), ..wall().0 }.frame()).unwrap();
        (view.palette(), view.gain().round())
    };
    assert_eq!(palette_and_gain(|colour| colour.map(|value| value / 8)), (Palette::Full, 7.0));
    assert_eq!(palette_and_gain(|colour| [colour[0]; 3]), (Palette::Grey, 1.0));
    assert_eq!(palette_and_gain(|_| [128; 3]), (Palette::None, 1.0));
}

#[test]
fn bad_frames_name_their_cause() {
    let (good, _) = wall();
    let message = |capture: Capture| Pyramid::new(&capture.frame()).unwrap_err().to_string();
    for scale in [1000.0, 0.001] {
        assert!(
            message(Capture { depth: good.depth.map(|depth| depth * scale), ..good.clone() }).contains("depth scale")
        );
    }
    assert!(
        message(Capture { colour: Some(Image::filled([4, 4], [0; 3])), ..good.clone() })
            .contains("65×49, but the colour image is 4×4")
    );
    assert!(message(Capture { intrinsics: CAMERA.halved(), ..good.clone() }).contains("calibration is 32×24"));
    assert!(
        message(Capture { intrinsics: Intrinsics { focal: [0.0; 2], ..CAMERA }, ..good.clone() }).contains("fx and fy")
    );
    assert!(message(Capture { time: f64::NAN, ..good.clone() }).contains("time"));
    assert!(matches!(
        Frame::new(CAMERA, None, Depth::metres(&[1.0; 9], CAMERA.size), 0.0).check(),
        Err(Error::Buffer { .. })
    ));
    assert!(
        Pyramid::new(&Capture { depth: good.depth.map(|_| 0.0), ..good }.frame()).is_ok(),
        "a frame of holes is a frame"
    );
}

#[test]
fn lenses_agree_with_opencv() {
    let ideal = Pixel::new(0.4, -0.3);
    let rational = Distortion::Rational([0.1, -0.2, 0.01, -0.02, 0.05, 0.03, 0.02, -0.01]);
    assert_abs_diff_eq!(rational.apply(ideal), Pixel::new(0.388_059, -0.292_294_3), epsilon = 1e-6);
    assert_abs_diff_eq!(
        Distortion::Fisheye([0.1, -0.05, 0.02, -0.01]).apply(ideal),
        Pixel::new(0.378_100_4, -0.283_575_3),
        epsilon = 1e-6
    );
}

#[test]
fn undistortion_moves_a_spot_to_its_pinhole_place() {
    let (camera, lens) =
        (Intrinsics::centred([200, 150], 150.0), Distortion::Rational([-0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]));
    let bent = lens.apply(camera.lift([180, 30], 1.0).xy().coords);
    let mut depth = Image::filled(camera.size, 2.0);
    let spot = depth.nearest(camera.project(&Point::new(bent.x, bent.y, 1.0))).unwrap();
    depth[spot] = 1.0;
    let raw = Capture {
        intrinsics: camera,
        colour: Some(depth.map(|&depth| [if depth < 1.5 { 255 } else { 0 }; 3])),
        depth,
        ..wall().0
    };
    let straight = Undistorter::new(camera, lens).unwrap().apply(&raw.frame()).unwrap();
    assert!(spot[0] < 175 && straight.depth[[180, 30]] == 1.0 && straight.colour.unwrap()[[180, 30]][0] > 60);
}

#[test]
fn registered_depth_is_what_the_colour_camera_would_measure() {
    let (depth_camera, colour_camera) =
        (Intrinsics::centred([160, 120], 120.0), Intrinsics::centred([320, 240], 330.0));
    let colour_from_depth = Pose::new(Vector::new(0.03, 0.0, 0.01), Vector::new(0.02, -0.03, 0.05));
    let render = |camera, from_depth: Pose| {
        let mut canvas = Canvas::new(camera);
        canvas.draw(&Mesh::cuboid([9.0, 9.0, 0.1]), &(from_depth * Pose::translation(0.0, 0.0, 2.0)));
        canvas.draw(&Mesh::cuboid([0.3; 3]), &(from_depth * Pose::translation(0.1, 0.0, 1.0)));
        canvas.depth().clone()
    };
    let (measured, truth) = (render(depth_camera, Pose::identity()), render(colour_camera, colour_from_depth));
    let registered = register_depth(
        Depth::metres(measured.pixels(), measured.size()),
        depth_camera,
        colour_camera,
        &colour_from_depth,
    )
    .unwrap();
    let right = registered.pixels().iter().zip(truth.pixels()).filter(|(ours, truth)| (*ours - *truth).abs() < 0.005);
    assert!(right.count() > 320 * 240 * 97 / 100);
}
