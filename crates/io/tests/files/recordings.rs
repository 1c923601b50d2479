use std::path::PathBuf;

use scanlore_io::rgbd::{Layout, Recording};
use scanlore_io::{Inputs, Topics};

use crate::Written;

/// `bags.py` among the command's tests wrote these.
fn fixtures() -> [PathBuf; 3] {
    ["ros1", "ros2", "ros2-lz4"].map(|name| format!("{}/../../fixtures/{name}.mcap", env!("CARGO_MANIFEST_DIR")).into())
}

pub(crate) fn samples() -> [Vec<u8>; 3] {
    fixtures().map(|path| std::fs::read(path).unwrap())
}

fn in_odom() -> Topics {
    Topics { frame: Some("/odom".into()), ..Topics::default() }
}

#[test]
fn a_cloud_has_its_fields_and_its_pose() {
    for path in fixtures() {
        let (scans, _) = Inputs::find(&[path]).unwrap().scans(&in_odom()).unwrap();
        assert_eq!(scans[0].frame_from_scan.unwrap().translation.x, 1.0);
        let written = Written::of(&scans[0].read().unwrap());
        assert_eq!([written.column("float x"), written.column("ushort ring")], [[1.0, 2.0, 3.0, 4.0], [7.0; 4]]);
    }
}

#[test]
fn a_frame_is_paired_registered_and_placed() {
    for path in fixtures() {
        let recording = Recording::open(&path, &Layout { topics: in_odom(), ..Layout::default() }).unwrap();
        let frame = &recording.sequences[0].frames[0];
        let capture = frame.load().unwrap();
        assert_eq!((capture.depth.row(0), capture.colour.unwrap()[[0, 0]]), (&[0.0, 1.0, 1.0, 1.0][..], [3, 2, 1]));
        assert_eq!(frame.frame_from_camera.unwrap().translation, [2.0, 0.0, 1.0].into());
        assert_eq!(capture.camera_from_world.unwrap().translation, [-2.0, 0.0, -1.0].into());
    }
}
