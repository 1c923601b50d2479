//! The command, run as a user would.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod bad_input;
mod classify;
mod discover;
mod export;
mod recognise;
mod search;
mod views;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use scanlore::io::CloudFile;
use scanlore::sim::{Scan, Scanner, Street, StreetSettings};
use serde_json::Value;

/// A folder to run the command in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn write_ply(&self, name: &str, points: &[[f64; 3]], intensity: &[f32]) {
        let mut bytes = Vec::new();
        CloudFile::from_scan(points, intensity).unwrap().write_ply(&mut bytes).unwrap();
        self.write(name, bytes);
    }

    /// As a KITTI scan, about its sensor.
    fn write_bin(&self, name: &str, scan: &Scan) {
        let [x, y, z] = scan.sensor.unwrap();
        let row = |(point, &strength): (&[f64; 3], _)| {
            [(point[0] - x) as f32, (point[1] - y) as f32, (point[2] - z) as f32, strength]
        };
        self.write(
            name,
            scan.points.iter().zip(&scan.intensity).flat_map(row).flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
        );
    }

    fn run(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_scanlore")).current_dir(self.0.path()).args(line.split(' ')).output().unwrap()
    }

    #[track_caller]
    fn text(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!((String::from_utf8_lossy(&output.stderr).as_ref(), output.status.code()), ("", Some(0)));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// Checks that the command fails with a message that has all of `words`, and leaves no `failed` folder.
    #[track_caller]
    fn fails(&self, line: &str, words: &[&str]) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{message}");
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
        assert!(!self.path("failed").exists());
    }

    /// The class and instance of each point of a labelled cloud, which are its last two fields.
    fn labels(&self, name: &str) -> Vec<[u32; 2]> {
        let (bytes, count) = (self.read(name), scanlore::io::read(&self.path(name)).unwrap().len());
        let body = bytes.windows(11).position(|window| window == b"end_header\n").unwrap() + 11;
        let rows = bytes[body..].chunks(((bytes.len() - body) / count.max(1)).max(1));
        rows.map(|row| [8, 4].map(|back| u32::from_le_bytes(row[row.len() - back..][..4].try_into().unwrap())))
            .collect()
    }
}

fn scan(seed: u64, along: f32) -> Scan {
    Street::generate(&StreetSettings { seed, ..Default::default() })
        .scan(&Scanner { columns: 900, ..Default::default() }, along)
}
