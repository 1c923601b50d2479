//! Meshes, camera files and folders of frames, on generated files.

#![cfg(feature = "rgbd")]
#![allow(clippy::unwrap_used, reason = "helpers fail as their tests do")]

mod meshes;
mod recordings;
mod stereo;
mod views;

use std::path::PathBuf;

use scanlore_camera::{Image, Rgb};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn write_png(&self, name: &str, image: &Image<Rgb>) {
        let mut bytes = Vec::new();
        scanlore_io::rgbd::write_png(&mut bytes, image).unwrap();
        self.write(name, bytes);
    }
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, scanlore_io::Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause) && !message.contains('\n'), "{message}");
}
