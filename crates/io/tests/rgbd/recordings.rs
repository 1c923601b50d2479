use scanlore_camera::{Distortion, Image};
use scanlore_io::rgbd::{Calibration, Layout, Recording, write_depth_png, write_jpeg};

use crate::{Folder, assert_fails};

const OPENCV: &str = "%YAML:1.0\n---\nimage_width: 8\nimage_height: 6\ncameraMatrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   \
    data: [ 6.0e+02, 0., 3.5, 0.,\n       601., 2.5, 0., 0., 1. ]\ndistCoeffs: !!opencv-matrix\n   rows: 1\n   cols: 5\n   dt: d\n   data: [ 0.1, 0., 0., 0., 0. ]\n";
const ROS: &str = "image_width: 8\nimage_height: 6\ncamera_name: rgb\ncamera_matrix:\n  rows: 3\n  cols: 3\n  data: [600, 0, 3.5, 0, 601, 2.5, 0, 0, 1]\n\
    distortion_model: plumb_bob\ndistortion_coefficients:\n  rows: 1\n  cols: 5\n  data: [0.1, 0, 0, 0, 0]\n";
const ECHOED: &str = "header:\n  frame_id: a\nheight: 6\nwidth: 8\nd:\n- 0.1\n- 0.0\nk: [600.0, 0.0, 3.5, 0.0, 601.0, 2.5, 0.0, 0.0, 1.0]\n---\n";
const CAMERAS: &str = r#"{"3": {"cam_K": [600, 0, 3.5, 0, 601, 2.5, 0, 0, 1], "depth_scale": 0.5, "cam_R_w2c": [0, -1, 0, 1, 0, 0, 0, 0, 1],
    "cam_t_w2c": [10, 20, 30]}, "10": {"cam_K": [600, 0, 3.5, 0, 601, 2.5, 0, 0, 1]}, "11": {"cam_K": [600, 0, 3.5, 0, 601, 2.5, 0, 0, 1]}}"#;

impl Folder {
    fn with_images(colours: &[&str], depths: &[&str]) -> Self {
        let (folder, mut colour, mut depth) = (Self::new(), Vec::new(), Vec::new());
        write_jpeg(&mut colour, &Image::filled([8, 6], [90; 3])).unwrap();
        write_depth_png(&mut depth, &Image::filled([8, 6], 1.5)).unwrap();
        for (names, bytes) in [(colours, colour), (depths, depth)] {
            names.iter().for_each(|name| drop(folder.write(name, &bytes)));
        }
        folder
    }

    fn open(&self) -> Result<Recording, scanlore_io::Error> {
        Recording::open(self.0.path(), &Layout::default())
    }
}

#[test]
fn opencv_and_ros_files_give_the_same_camera() {
    let read = |text: &str| Calibration::read(&Folder::new().write("a.yaml", text));
    let distortion = Some(Distortion::Rational([0.1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]));
    let camera =
        Calibration { focal: [600.0, 601.0], centre: [3.5, 2.5], size: Some([8, 6]), distortion, depth_scale: None };
    for text in [OPENCV, ROS, ECHOED, &format!("\u{feff}{}", OPENCV.replace('\n', "\r\n")), &ROS.to_uppercase()] {
        assert_eq!(read(text).unwrap(), camera, "{text}");
    }
    assert_eq!(
        read(&ROS.replace("plumb_bob", "equidistant")).unwrap().distortion,
        Some(Distortion::Fisheye([0.1, 0.0, 0.0, 0.0]))
    );
    assert_fails(read("image_width: 8"), "intrinsics are missing");
    assert_fails(read(&ROS.replace("601", "x")), "not all numbers");
    assert_fails(read(&ROS.replace("plumb_bob", "omni")), "not supported");
    assert_fails(read("k: [600, 0, 0, 0, 601, 0, 3.5, 2.5, 1]"), "nine numbers");
}

#[test]
fn plain_folders_pair_by_name_and_pass_over_dropped_frames() {
    let folders = Folder::with_images(
        &["Color/2.jpg", "Color/10.JPG", "Color/11.jpg"],
        &["depth/2.png", "depth/9.png", "depth/10.png"],
    );
    let flat =
        Folder::with_images(&["f2-color.jpg", "f10-color.jpg"], &["f2-depth.png", "f9-depth.png", "f10-depth.png"]);
    for folder in [folders, flat] {
        assert_fails(folder.open(), "intrinsics are missing");
        folder.write("any.yml", ROS);
        folder.write("poses.txt", [1, 2, 3].map(|x| format!("0 {x} 0 0 0 0 0 1\n")).concat());
        let sequence = folder.open().unwrap().sequences.remove(0);
        let frames: Vec<_> =
            sequence.frames.iter().map(|at| (at.id, at.time, at.camera_from_world.unwrap().translation.x)).collect();
        assert_eq!((frames, sequence.dropped), (vec![(2, 2.0 / 30.0, -1.0), (10, 10.0 / 30.0, -3.0)], 1));
        let capture = sequence.frames[0].load().unwrap();
        assert_eq!((capture.depth[[0, 0]], capture.colour.unwrap()[[0, 0]]), (1.5000001, [90; 3]));
    }
}

#[test]
fn names_that_are_times_pair_by_time() {
    let folder = Folder::with_images(
        &["rgb/100.5.jpg", "rgb/100.25.jpg"],
        &["depth/100.51.png", "depth/100.24.png", "depth/100.4.png"],
    );
    folder.write("camera.yaml", ROS);
    let frames = folder.open().unwrap().sequences.remove(0).frames;
    assert_eq!(frames.iter().map(|at| at.time).collect::<Vec<_>>(), [100.24, 100.51]);
    assert!(frames[0].colour.as_ref().unwrap().ends_with("100.25.jpg"));
}

#[test]
fn a_bop_folder_gives_its_scenes_meshes_and_odometry() {
    let scene = "test_primesense/000007";
    let names =
        |folder: &str, extension: &str, ids: [u32; 2]| ids.map(|id| format!("{scene}/{folder}/{id:06}.{extension}"));
    let (colours, depths) = (names("gray", "jpg", [3, 10]), names("depth", "png", [3, 10]));
    let folder = Folder::with_images(&[&colours[0], &colours[1]], &[&depths[0], &depths[1]]);
    assert_fails(folder.open(), "no scene_camera.json");
    folder.write(&format!("{scene}/scene_camera.json"), CAMERAS);
    let mesh = folder.write("models_cad/obj_000012.ply", "");
    let layout = Layout { models: Some("models_cad".into()), ..Layout::default() };
    let recording = Recording::open(folder.0.path(), &layout).unwrap();
    assert_eq!((recording.meshes, recording.sequences[0].id, recording.sequences[0].dropped), (vec![(12, mesh)], 7, 1));
    let captures: Vec<_> = recording.sequences[0].frames.iter().map(|frame| frame.load().unwrap()).collect();
    assert_eq!(
        captures.iter().map(|capture| (capture.depth[[0, 0]] * 1000.0).round()).collect::<Vec<_>>(),
        [750.0, 1500.0]
    );
    let moved = captures[0].camera_from_world.unwrap() * nalgebra::Point3::new(1.0, 0.0, 0.0);
    assert!((moved - nalgebra::Point3::new(0.01, 1.02, 0.03)).norm() < 1e-9);

    assert_eq!(Recording::open(&folder.0.path().join(scene), &layout).unwrap().meshes.len(), 1);
    assert_fails(
        Recording::open(folder.0.path(), &Layout { split: Some("val".into()), ..layout }),
        "[test_primesense]",
    );
}

#[test]
fn tiff_frames_are_read_and_pictures_of_depth_refused() {
    let folder = Folder::with_images(&["rgb/0.jpg", "rgb/1.jpg", "rgb/2.jpg", "rgb/3.jpg", "depth/1.jpg"], &[]);
    folder.write("camera.yaml", ROS);
    for (name, width) in [("depth/0.tif", 8), ("depth/2.tif", 4)] {
        image::ImageBuffer::from_pixel(width, 6, image::Luma([2000u16])).save(folder.0.path().join(name)).unwrap();
    }
    let floats = std::fs::File::create(folder.0.path().join("depth/3.tiff")).unwrap();
    tiff::encoder::TiffEncoder::new(floats)
        .unwrap()
        .write_image::<tiff::encoder::colortype::Gray32Float>(8, 6, &[1.25; 48])
        .unwrap();
    let frames = folder.open().unwrap().sequences.remove(0).frames;
    assert_eq!([0, 3].map(|index| frames[index].load().unwrap().depth[[7, 5]]), [2.0, 1.25]);
    assert_fails(frames[1].load(), "16 bits");
    assert_fails(frames[2].load(), "is 4×6, but the colour image is 8×6");
}
