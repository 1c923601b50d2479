//! A box from its sides and photographs of its faces: the object of Kim, Lee and Lee.

use scanlore_camera::{Image, Mesh, Paint, PaintedTriangle, Rgb, Vector};

use crate::Error;

/// The faces, in the order of their photographs: -x, +x, -y, +y, -z and +z.
pub const FACES: [&str; 6] = ["left", "right", "front", "back", "bottom", "top"];
/// For each face, the directions to the right and upwards in its photograph.
const PHOTO_AXES: [[[f32; 3]; 2]; 6] = [
    [[0.0, -1.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
    [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
    [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
];
/// A photograph whose shape is off by a larger factor is not cropped to its face, or is turned.
const SAME_SHAPE: f32 = 1.3;

/// A box about the origin, with its width along x, its depth along y and its height along z, in metres.
///
/// Each photograph is cropped to its face. The sides are upright. The top and bottom are as they appear when the box
/// is tipped towards or away from one who faces its front. A face without one gets the mean colour of the others.
pub fn photographed_box([width, height, depth]: [f32; 3], photos: &[Option<Image<Rgb>>; 6]) -> Result<Mesh, Error> {
    let sides = Vector::new(width, depth, height);
    let all = || photos.iter().flatten().flat_map(Image::pixels);
    if !sides.iter().all(|side| side.is_finite() && *side > 0.0) || all().next().is_none() {
        return Err(Error::Views(format!(
            "a box needs three sides above 0, and a photograph of a face: {}",
            FACES.join(", ")
        )));
    }
    let sum: nalgebra::Vector3<f64> = all().map(|colour| nalgebra::Vector3::from(colour.map(f64::from))).sum();
    let plain = Image::filled([1, 1], (sum / all().count() as f64).map(|value| value as u8).into());
    let axes = PHOTO_AXES.map(|axes| axes.map(|axis| Vector::from(axis).component_div(&sides)));
    for ((photo, [right, up]), name) in photos.iter().zip(axes).zip(FACES) {
        let Some([across, down]) = photo.as_ref().map(Image::size) else { continue };
        if (across as f32 * right.norm() / (down as f32 * up.norm())).ln().abs() > SAME_SHAPE.ln() {
            let [wide, high] = [right, up].map(|axis| 1000.0 / axis.norm());
            return Err(Error::Views(format!(
                "the photograph of the {name} is {across}×{down} pixels, but that face is {wide:.0}×{high:.0} mm; crop it to the face, upright"
            )));
        }
    }
    let mesh = Mesh::cuboid(sides.into());
    let place = |index: usize| PaintedTriangle {
        image: index as u32 / 2,
        corners: mesh.corners(index).map(|corner| axes[index / 2].map(|axis| 0.5 + axis.dot(&corner.coords))),
    };
    let images = photos.iter().map(|photo| photo.as_ref().unwrap_or(&plain).clone()).collect();
    Ok(mesh.clone().painted(Paint::Textures { images, triangles: (0..12).map(place).collect() })?)
}
