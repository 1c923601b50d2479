use scanlore_camera::{Distortion, Image};
use scanlore_io::rgbd::{Layout, Recording, StereoCalibration};

use crate::{Folder, assert_fails};

const INTRINSICS: &str = "%YAML:1.0\n---\nM1: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   data: [ 600., 0., 3.5, 0., 600., 2.5, 0., 0., 1. ]\n\
    D1: [0.1, 0, 0, 0, 0]\nM2: [610, 0, 4.5, 0, 610, 2.5, 0, 0, 1]\nD2: [0, 0, 0, 0, 0]\n";
const EXTRINSICS: &str =
    "R: [0.8, 0, 0.6, 0, 1, 0, -0.6, 0, 0.8]\nT: [-0.125, 0, 0]\nR1: [1, 0, 0, 0, 1, 0, 0, 0, 1]\n";
const MIDDLEBURY: &str = "cam0=[600 0 3.5; 0 600 2.5; 0 0 1]\ncam1=[600 0 4.5; 0 600 2.5; 0 0 1]\ndoffs=1\nbaseline=125\nwidth=8\nheight=6\n";

fn read(name: &str, text: &str, scale: Option<f32>) -> Result<StereoCalibration, scanlore_io::Error> {
    StereoCalibration::read(&[Folder::new().write(name, text)], scale)
}

#[test]
fn opencvs_names_and_units_give_the_same_rig() {
    let whole = format!("{INTRINSICS}{EXTRINSICS}");
    let rig = read("a.yml", &whole, None).unwrap().rig([8, 6]);
    assert_eq!((rig.cameras[1].focal, rig.lenses[1], rig.baseline()), ([610.0; 2], None, 0.125));
    assert_eq!(rig.lenses[0], Some(Distortion::Rational([0.1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])));
    assert!((rig.right_from_left.rotation.scaled_axis().y - 0.6f32.asin()).abs() < 1e-5);
    let renamed = |names: [&str; 4]| {
        ["M1:", "D1:", "M2:", "D2:"]
            .iter()
            .zip(names)
            .fold(whole.clone(), |text, (old, new)| text.replace(old, &format!("{new}:")))
    };
    for (text, scale) in [
        (renamed(["K1", "d1", "K2", "d2"]), None),
        (renamed(["cameraMatrix1", "distCoeffs1", "cameraMatrix2", "distCoeffs2"]), None),
        (renamed(["K_left", "D_left", "right_camera_matrix", "distR"]), None),
        (whole.replace("-0.125", "-125"), None),
        (whole.replace("-0.125", "-12.5"), Some(0.01)),
    ] {
        let other = read("a.yml", &text, scale).unwrap().rig([8, 6]);
        assert!(
            (other.baseline() - 0.125).abs() < 1e-6 && (other.cameras, other.lenses) == (rig.cameras, rig.lenses),
            "{text}"
        );
    }
    assert_fails(read("a.yml", &whole.replace("-0.125", "-12.5"), None), "no clear unit");
    assert_fails(read("a.yml", INTRINSICS, None), "needs R");
    assert_fails(read("a.yml", &whole.replace("0.8, 0, 0.6", "8, 0, 6"), None), "needs R");
    assert_fails(read("a.yml", &whole.replace("D2", "lens"), None), "right lens");
    assert_fails(read("a.yml", EXTRINSICS, None), "left camera's intrinsics");
}

#[test]
fn a_middlebury_file_is_read_however_it_is_spaced() {
    let rig = read("calib.txt", MIDDLEBURY, None).unwrap().rig([0, 0]);
    assert_eq!((rig.cameras[1].centre, rig.cameras[0].size, rig.baseline()), ([4.5, 2.5], [8, 6], 0.125));
    let loose =
        format!("\u{feff}My rig\r\n\r\n{}", MIDDLEBURY.replace('=', " = ").replace('\n', " \r\n ").to_uppercase());
    assert_eq!(read("calib.txt", &loose, None).unwrap().rig([0, 0]), rig);
    assert_fails(read("calib.txt", &MIDDLEBURY.replace("125", "125,5"), None), "baseline is not");
    assert_fails(read("calib.txt", "P0: 1 2 3", None), "not a Middlebury");
}

#[test]
fn left_and_right_images_pair_in_folders_or_by_name() {
    let opencv = [("intrinsics.yml", INTRINSICS), ("extrinsics.yml", EXTRINSICS)];
    for (images, files, frames) in [
        (&["left/1.png", "left/2.png", "left/3.png", "right/1.png", "right/3.png"][..], &opencv[..], 2),
        (&["Left01.png", "Right01.png"], &opencv, 1),
        (&["im0.png", "im1.png", "im1E.png", "mask0nocc.png"], &[("calib.txt", MIDDLEBURY)], 1),
    ] {
        let folder = Folder::new();
        let is_left = |name: &str| name.contains("eft") || name.contains("im0");
        images.iter().for_each(|name| folder.write_png(name, &Image::filled([8, 6], [u8::from(is_left(name)); 3])));
        files.iter().for_each(|(name, text)| drop(folder.write(name, text)));
        let sequence = Recording::open(folder.0.path(), &Layout::default()).unwrap().sequences.remove(0);
        assert_eq!(sequence.frames.len(), frames);
        assert_eq!(sequence.frames[0].load_pair().unwrap().map(|image| image[[0, 0]][0]), [1, 0]);
        assert_fails(sequence.frames[0].load(), "stereo pair");
    }
}
