//! Any bytes as a file with the extension in `$EXTENSION`; see docs/files.md.

#![no_main]

#[path = "../tests/files/exercise.rs"]
mod exercise;

use std::sync::LazyLock;

use scanlore_io::Format;

const FORMATS: [Format; 6] = [Format::Ply, Format::Pcd, Format::Las, Format::Laz, Format::Csv, Format::Xyz];

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));

// libFuzzer's own hook would also stop at the LAZ decoder's panics, which the reader turns into errors.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| {
    let extension = std::env::var("EXTENSION").expect("EXTENSION must name a format");
    let (mut bytes, path) = (bytes.to_vec(), FOLDER.path().join("a").with_extension(&extension));
    // The pages of E57 must pass their checksums before any parser sees them.
    for page in bytes.as_chunks_mut::<1024>().0.iter_mut().filter(|_| extension == "e57") {
        let checksum = crc32c::crc32c(&page[..1020]);
        page[1020..].copy_from_slice(&checksum.to_be_bytes());
    }
    std::fs::write(&path, &bytes).expect("room for the file");
    let sum: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    exercise::exercise(&path, FORMATS[sum % FORMATS.len()]);
});
