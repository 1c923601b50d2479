use scanlore_camera::Image;
use scanlore_io::rgbd::{Layout, Recording, find_masks, read_mask, read_photos, write_depth_png, write_jpeg};

use crate::{Folder, assert_fails};

#[test]
fn masks_go_with_frames_by_name_or_number() {
    let masks_of = |names: &[&str]| {
        let (folder, mut depth) = (Folder::new(), Vec::new());
        write_depth_png(&mut depth, &Image::filled([8, 6], 1.0)).unwrap();
        folder.write("camera.yaml", "fx: 9\nfy: 9\ncx: 4\ncy: 3");
        ["depth/000001.png", "depth/000002.png"].iter().for_each(|name| drop(folder.write(name, &depth)));
        names.iter().for_each(|name| drop(folder.write(name, "")));
        let frames = Recording::open(folder.0.path(), &Layout::default()).unwrap().sequences.remove(0).frames;
        find_masks(folder.0.path(), None, &frames)
            .map(|masks| masks.map(|masks| Vec::from_iter(masks.iter().map(Option::is_some))))
    };
    assert_eq!(masks_of(&[]).unwrap(), None);
    for name in ["masks/000002.png", "Mask/2.PNG", "mask_000002.png", "mask/000002_000000.png"] {
        assert_eq!(masks_of(&[name]).unwrap(), Some(vec![false, true]), "{name}");
    }
    assert_fails(masks_of(&["mask/000002_000000.png", "mask/000002_000001.png"]), "frame 2 has 2 masks");
    assert_fails(masks_of(&["masks/7.png"]), "no mask has");
}

#[test]
fn a_mask_is_one_bright_object() {
    let read = |[outside, left, right]: [u8; 3]| {
        let (folder, level) = (Folder::new(), |[x, y]: [usize; 2]| {
            if y != 1 {
                outside
            } else if x < 2 {
                left
            } else {
                right
            }
        });
        folder.write_png("mask.png", &Image::from_fn([4, 3], |at| [level(at), 0, 0]));
        read_mask(&folder.0.path().join("mask.png"))
    };
    for levels in [[0, 255, 255], [0, 1, 1], [3, 250, 255]] {
        assert_eq!(read(levels).unwrap(), Image::from_fn([4, 3], |[_, y]| y == 1));
    }
    assert_fails(read([0, 1, 2]), "several levels");
    assert_fails(read([255, 0, 0]), "corners are bright");
}

#[test]
fn a_phones_photograph_is_turned_upright() {
    let (folder, mut jpeg) = (Folder::new(), Vec::new());
    write_jpeg(&mut jpeg, &Image::filled([2048, 1024], [90; 3])).unwrap();
    // An Exif segment whose one entry is orientation 6: a quarter turn.
    jpeg.splice(2..2, *b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0");
    folder.write("Box Front.JPG", &jpeg);
    folder.write("desktop.jpg", &jpeg);
    let photos = read_photos(folder.0.path(), ["front", "top"]).unwrap();
    assert_eq!(photos.map(|photo| photo.map(|photo| photo.size())), [Some([512, 1024]), None]);
    folder.write("front2.jpg", &jpeg);
    assert_fails(read_photos(folder.0.path(), ["front"]), "several images");
}
