use rand::{RngExt, SeedableRng};
use scanlore_io::Axes;

use crate::{Written, assert_refused, floats, read};

/// The first `width` of x, y, z, intensity, ring, time and range.
pub(crate) fn scan(count: usize, width: usize, is_ordered: bool) -> Vec<u8> {
    let mut random = rand_pcg::Pcg32::seed_from_u64(count as u64);
    let point = |index: usize| {
        let angle = if is_ordered { index as f32 * 0.003 } else { random.random_range(0.0..6.3) };
        let (range, z): (f32, f32) = (random.random_range(3.0..40.0), random.random_range(-2.0..2.0));
        let (x, y) = (range * angle.cos(), range * angle.sin());
        floats(&[x, y, z, random.random(), (index % 32) as f32, index as f32 * 1e-5, range][..width])
    };
    (0..count).flat_map(point).collect()
}

#[test]
fn a_scan_comes_back_byte_for_byte() {
    let bytes = [floats(&[0.0, 0.0, 0.0, 0.5, f32::NAN, 1.0, f32::INFINITY, 0.25]), scan(20_000, 4, true)].concat();
    let file = read("a.BIN", &bytes).unwrap();
    assert_eq!((file.summary().points, file.summary().finite), (20_002, 20_001));
    let cloud = file.to_cloud(&Axes::default()).unwrap();
    assert_eq!((cloud.skipped().total(), &cloud.intensity().unwrap()[..2]), (2, &[0.5, 0.25][..]));
    assert_eq!(cloud.origin() + cloud.sensor().unwrap().coords.cast(), [0.0; 3].into());

    let written = Written::of(&file);
    assert_eq!(
        written.properties(),
        ["float x", "float y", "float z", "float intensity", "uint class", "uint instance"]
    );
    assert!(written.body.chunks(24).map(|row| &row[..16]).eq(bytes.chunks(16)));
    assert!(written.column("uint class").into_iter().eq((1..=20_002).map(f64::from)));
    assert_eq!(written.column("uint instance"), [9.0; 20_002]);
}

#[test]
fn four_floats_are_read_at_any_size_and_order() {
    for (count, is_ordered) in (1..200).chain([5000]).flat_map(|count| [(count, true), (count, false)]) {
        assert_eq!(read("a.bin", scan(count, 4, is_ordered)).unwrap().len(), count);
    }
}

#[test]
fn other_widths_are_never_taken_for_four() {
    for is_ordered in [true, false] {
        let summary = read("a.pcd.bin", scan(4000, 5, is_ordered)).unwrap().summary();
        assert_eq!((summary.points, &*summary.format), (4000, "nuScenes"));
        for width in [3, 6, 7] {
            assert_refused("a.bin", scan(4000, width, is_ordered), "seems to have");
        }
    }
    assert_refused("a.bin", &scan(4000, 5, true)[..79_984], "not seem to have four");
    assert_refused("a.bin", &scan(4000, 4, true)[..63_980], "cut off");
    let doubles: Vec<_> = (1..4001).flat_map(|index| f64::from(index).sqrt().to_le_bytes()).collect();
    assert_refused("a.bin", doubles, "not plausible 32-bit floats");
}
