//! Pictures, decoded and read pixel by pixel.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

use std::io::Cursor;

use nalgebra::Point3;
use scanlore_report::{CloudView, class_colour, plan_png};

struct Picture {
    size: [usize; 2],
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn of(labelled: &[([f32; 3], u32)]) -> Self {
        let (points, classes): (Vec<_>, Vec<_>) =
            labelled.iter().map(|&(point, rank)| (Point3::from(point), rank)).unzip();
        let png = plan_png(&CloudView { name: "", points: &points, classes: &classes, ..CloudView::default() });
        let mut decoder = png::Decoder::new(Cursor::new(png.unwrap()));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let size = [info.width as usize, info.height as usize];
        Self { size, pixels: bytes.as_chunks().0.to_vec() }
    }

    /// Column and row of each pixel that has the unshaded colour of a class.
    fn find(&self, rank: u32) -> Vec<[usize; 2]> {
        let found = (0..self.pixels.len()).filter(|&i| self.pixels[i] == class_colour(rank));
        found.map(|i| [i % self.size[0], i / self.size[0]]).collect()
    }
}

/// A flat field of class 1, 100 m by 50 m.
fn field(columns: u16) -> Vec<([f32; 3], u32)> {
    let metres = move |i| f32::from(i) * 100.0 / f32::from(columns);
    let row = move |y| (0..=columns).map(move |x| ([metres(x), metres(y), 0.0], 1));
    (0..=columns / 2).flat_map(row).collect()
}

#[test]
fn x_is_to_the_right_and_y_is_up() {
    let picture = Picture::of(&[([0.0, 0.0, 0.0], 1), ([100.0, 50.0, 0.0], 2)]);
    assert_eq!(picture.size, [900, 450]);
    assert_eq!((picture.find(1)[0], picture.find(2)[0]), ([30, 430], [864, 14]));
    assert_eq!(Picture::of(&[([0.0; 3], 1), ([50.0, 100.0, 0.0], 2)]).size, [450, 900]);
}

#[test]
fn the_highest_point_wins_in_either_order() {
    for (under, over) in [(1, 2), (2, 1)] {
        let (low, high) = (([0.0; 3], under), ([0.0, 0.0, 0.1], over));
        for picture in [Picture::of(&[low, high]), Picture::of(&[high, low])] {
            assert!(picture.find(under).is_empty() && !picture.find(over).is_empty());
        }
    }
}

#[test]
fn a_stray_point_does_not_shrink_the_picture() {
    for columns in [10, 400] {
        let mut points = field(columns);
        points.insert(0, ([1e6, -1e6, 1e6], 2));
        let picture = Picture::of(&points);
        let found = picture.find(1);
        assert!(found[found.len() - 1][0] - found[0][0] > 800);
    }
}

#[test]
fn sparse_clouds_get_larger_dots() {
    let dot_area = |columns| {
        let mut points = field(columns);
        points.push(([50.0, 25.0, 0.1], 2));
        Picture::of(&points).find(2).len()
    };
    assert_eq!((dot_area(10), dot_area(500)), (36, 1));
}

#[test]
fn one_point_is_found_among_many_that_are_not_finite() {
    let mut points = vec![([f32::NAN; 3], 0); 10_000];
    points[77] = ([500.0, -300.0, 9.0], 3);
    assert_eq!(Picture::of(&points).find(3).len(), 36);
}

#[test]
fn the_first_twenty_colours_are_well_apart() {
    for a in 0..=21 {
        for b in 0..a {
            let channels = class_colour(a).into_iter().zip(class_colour(b));
            let distance: u32 = channels.map(|(a, b)| u32::from(a.abs_diff(b))).sum();
            assert!(distance >= 80, "ranks {a} and {b}");
        }
    }
    assert_eq!(class_colour(21), class_colour(u32::MAX));
}
