use rand::{RngExt, SeedableRng};
use scanlore_io::Format;

use crate::exercise::exercise;
use crate::{assert_refused, e57, kitti, las, pcd, ply, recordings, text};

fn samples() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let named = |name, samples: [Vec<u8>; 3]| samples.map(|bytes| (name, bytes));
    let scans = [3, 4, 5].map(|width| kitti::scan(40, width, true));
    [
        named("a.bin", scans),
        named("a.pcd", pcd::samples()),
        named("a.ply", ply::samples()),
        named("a.laz", las::samples()),
        named("a.mcap", recordings::samples()),
    ]
    .into_iter()
    .flatten()
    .chain([("a.e57", e57::sample())])
}

#[test]
fn mutated_files_never_panic() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let folder = tempfile::tempdir().unwrap();
    let texts = ["a.csv", "a.txt", "a.pts"].into_iter().zip(text::samples());
    for (name, sample) in samples().chain(texts) {
        for format in [Format::Ply, Format::Pcd, Format::Las, Format::Laz, Format::Csv, Format::Xyz].repeat(50) {
            let mut bytes = sample.clone();
            for _ in 0..random.random_range(1..4) {
                let at = random.random_range(0..bytes.len());
                match random.random_range(0..6) {
                    0 => bytes.truncate(at + 1),
                    1 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 255),
                    2 => bytes[at] = b"0 \n9-"[random.random_range(0..5)],
                    3 => _ = bytes.splice(at..at, *b"9999999999"),
                    _ => bytes[at] = random.random(),
                }
            }
            if name == "a.e57" {
                e57::seal(&mut bytes);
            }
            std::fs::write(folder.path().join(name), bytes).unwrap();
            exercise(&folder.path().join(name), format);
        }
    }
}

#[test]
fn empty_and_halved_files_are_refused() {
    for (name, sample) in samples() {
        assert_refused(name, [], "empty");
        assert_refused(name, &sample[..sample.len() / 2 + 1], "cut off");
    }
}

#[test]
fn other_inputs_get_the_list_of_formats() {
    let list = ".bin, .pcd, .ply, .las, .laz, .e57, .xyz";
    assert_refused("a.rcp", "?", list);
    let message = scanlore_io::read(tempfile::tempdir().unwrap().path()).unwrap_err().to_string();
    assert!(message.contains("folder") && message.contains(list));
}
