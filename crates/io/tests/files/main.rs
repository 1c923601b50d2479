//! Known answers on generated files, in one binary so that the tests link once.

#![cfg(all(feature = "e57", feature = "kitti", feature = "las", feature = "pcd", feature = "rgbd", feature = "text"))]
#![allow(clippy::unwrap_used, reason = "helpers fail as their tests do")]

mod axes;
mod damage;
mod e57;
mod exercise;
mod kitti;
mod las;
mod output;
mod pcd;
mod ply;
mod real;
mod recordings;
mod text;
mod writing;

use scanlore_io::{Axes, CloudFile, Error};

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<CloudFile, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    scanlore_io::read(&path)
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = read(name, bytes).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(cause) && !message.contains('\n'), "{message}");
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The first point as the algorithms see it.
fn first_point(file: &CloudFile, axes: Axes) -> [f64; 3] {
    let cloud = file.to_cloud(&axes).unwrap();
    (cloud.origin() + cloud.points()[0].coords.cast()).into()
}

/// A labelled PLY, taken apart without the crate's reader. Point `i` has class `i + 1` and instance 9.
struct Written {
    header: String,
    body: Vec<u8>,
}

impl Written {
    fn of(file: &CloudFile) -> Self {
        let mut bytes = Vec::new();
        let classes: Vec<_> = (1..=file.len() as u32).collect();
        file.write_labelled_ply(&mut bytes, &classes, &vec![9; file.len()]).unwrap();
        let body = bytes.split_off(bytes.windows(12).position(|bytes| bytes == b"\nend_header\n").unwrap() + 12);
        Self { header: String::from_utf8(bytes).unwrap(), body }
    }

    fn properties(&self) -> Vec<&str> {
        self.header.lines().filter_map(|line| line.strip_prefix("property ")).collect()
    }

    /// The values of a property such as `"float x"`.
    fn column(&self, property: &str) -> Vec<f64> {
        let size = |property: &&str| match property.split(' ').next().unwrap() {
            "char" | "uchar" => 1,
            "short" | "ushort" => 2,
            "double" => 8,
            _ => 4,
        };
        let all = self.properties();
        assert!(all.contains(&property), "no {property} in {all:?}");
        let at: usize = all.iter().take_while(|other| **other != property).map(size).sum();
        let value = |row: &[u8]| {
            let bits = row[at..at + size(&property)].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
            match property.split(' ').next().unwrap() {
                "double" => f64::from_bits(bits),
                "float" => f32::from_bits(bits as u32).into(),
                "int" => (bits as i32).into(),
                _ => bits as f64,
            }
        };
        self.body.chunks(all.iter().map(size).sum()).map(value).collect()
    }
}
