//! Pose files as people save them, and KITTI's sequence folders.

use std::fs;
use std::path::PathBuf;

use nalgebra::{Isometry3, Point3};
use scanlore_io::{Error, Inputs};

/// A quarter turn about z, and then a shift.
const MATRIX: &str = "0 -1 0 5 1 0 0 6 0 0 1 7";
const STILL: &str = "1 0 0 0 0 1 0 0 0 0 1 0";

fn poses(files: &[&str], text: &str) -> Result<Vec<Isometry3<f64>>, Error> {
    let folder = tempfile::tempdir().expect("a folder");
    fs::write(folder.path().join("poses.txt"), text).expect("a file");
    Inputs { files: files.iter().map(PathBuf::from).collect(), ..Inputs::default() }
        .poses(&folder.path().join("poses.txt"))
}

fn shifts(files: &[&str], text: &str) -> Vec<f64> {
    poses(files, text).expect("poses").iter().map(|pose| pose.translation.x).collect()
}

#[test]
fn every_spelling_gives_the_same_pose() {
    let spellings = [
        MATRIX.to_string(),
        format!("{MATRIX} 0 0 0 1"),
        format!("\u{feff}Drive 3 of 2024\r\n\r\n# poses\r\n{}\r\n\r\n", MATRIX.replace(' ', ", ")),
        format!("{};\n", MATRIX.replace(' ', ";")),
        "timestamp tx ty tz qx qy qz qw\n17.5\t5\t6\t7\t0\t0\t0.70711\t0.70711 # last".into(),
    ];
    for text in spellings {
        let moved = poses(&["a.bin"], &text).unwrap()[0] * Point3::new(1.0, 0.0, 0.0);
        assert!((moved - Point3::new(5.0, 7.0, 7.0)).norm() < 1e-4, "{text}");
    }
}

#[test]
fn faults_are_named() {
    let cases = [
        ("", "no pose"),
        ("0 -1 0 5 1 0 0 6 0 0 1", "line 1 has 11 numbers"),
        ("0 -1 0 5 1 0 0 6 0 0 1 nan", "not a finite number"),
        ("0 -1 0 five 1 0 0 6 0 0 1 7", "\"five\""),
        ("0 1 0 -1 0 0 0 0 1 5 6 7", "not a rotation"),
        ("1 5 6 7 0 0 0 0", "unit quaternion"),
        ("1,0;5,5;6,0;7,0;0,0;0,0;0,0;1,0", "decimal points"),
        (&format!("{MATRIX}\n1 5 6 7 0 0 0 1"), "line 2 has 8 values"),
        (&format!("{MATRIX}\n{MATRIX}"), "2 poses, but there are 1 scans"),
    ];
    for (text, cause) in cases {
        let message = poses(&["a.bin"], text).unwrap_err().to_string();
        assert!(message.contains("poses.txt") && message.contains(cause), "{message}");
    }
}

#[test]
fn scans_find_their_poses_by_order_frame_or_time() {
    let text = "100.0 0 0 0 0 0 0 1\n100.1 1 0 0 0 0 0 1\n100.2 2 0 0 0 0 0 1\n";
    assert_eq!(shifts(&["c.bin", "a.bin", "b.bin"], text), [0.0, 1.0, 2.0]);
    assert_eq!(shifts(&["10.bin", "8.bin", "9.bin"], text), [2.0, 0.0, 1.0]);
    assert_eq!(shifts(&["000002.bin", "000000.bin"], text), [2.0, 0.0]);
    assert_eq!(shifts(&["100.101.pcd", "100.199.pcd"], text), [1.0, 2.0]);
    assert!(poses(&["100.15.pcd"], text).is_err());
}

#[cfg(feature = "kitti")]
#[test]
fn a_sequence_turns_its_camera_poses_into_the_scanners() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("velodyne")).unwrap();
    ["000001.bin", "000000.bin", "._000000.bin", "notes.md"]
        .iter()
        .for_each(|name| write(&format!("velodyne/{name}"), ""));
    write("poses.txt", &format!("{STILL}\n1 0 0 0 0 1 0 0 0 0 1 3\n"));
    write("odometry.txt", &format!("{STILL}\n1 0 0 3 0 1 0 0 0 0 1 0\n"));

    let inputs = Inputs::find(&[folder.path().into()]).unwrap();
    assert_eq!(inputs.files, ["000000.bin", "000001.bin"].map(|name| folder.path().join("velodyne").join(name)));
    let camera = inputs.sequence_poses.clone().unwrap();
    assert!(inputs.poses(&camera).unwrap_err().to_string().contains("calib.txt"));

    write("calib.txt", "P0: 1 2 3\nTr: 0 -1 0 0 0 0 -1 -0.1 1 0 0 -0.3\n");
    for file in [camera, folder.path().join("odometry.txt")] {
        let pose = inputs.poses(&file).unwrap()[1];
        assert!((pose * Point3::origin() - Point3::new(3.0, 0.0, 0.0)).norm() < 1e-9);
    }
}
