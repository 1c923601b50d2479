//! A coloured mesh from RGB-D views of an object, or from photographs of a box's faces.

mod align;
mod carton;
mod cut;
mod fuse;
mod piece;
mod skin;

use nalgebra::{Isometry3, UnitQuaternion};
use scanlore_camera::{Capture, Image, Mesh, Pose, Pyramid, Vector, Window};

pub use carton::{FACES, photographed_box};

use crate::Error;
use piece::Piece;

/// The most views that an object is learnt from.
pub const MAX_VIEWS: usize = 48;

/// Which part of a frame is the object.
#[derive(Clone, Debug, PartialEq)]
pub enum Region {
    /// The pixels that are true.
    Mask(Image<bool>),
    /// What stands out from its surroundings within this rectangle.
    Box(Window),
    /// The only thing that stands on a table or floor, whole in the picture.
    Alone,
}

/// The object in one frame, cut out.
#[derive(Clone, Debug)]
pub struct Cutout {
    piece: Piece,
    camera_from_world: Option<Isometry3<f64>>,
}

/// What [`scan`] made.
#[derive(Clone, Debug)]
pub struct Scanned {
    /// The surface that the views show, and no more. Its origin is the middle of its bounding box. Its x is to the
    /// right in the first view, its y away from that camera, and its z up in that image.
    pub mesh: Mesh,
    /// The mesh's pose in each view. One that overlaps no other has none, and is left out.
    pub camera_from_object: Vec<Option<Pose>>,
}

impl Cutout {
    /// Fails if the region holds no depths, or no one object.
    pub fn new(capture: &Capture, region: &Region) -> Result<Self, Error> {
        let view = Pyramid::new(&capture.frame())?;
        Ok(Self {
            piece: Piece::new(&view, &cut::object_pixels(&view, region)?)?,
            camera_from_world: capture.camera_from_world,
        })
    }
}

/// Fuses up to [`MAX_VIEWS`] views of one object.
///
/// If all have a `camera_from_world`, the object must not have moved in that world. If not, the views are aligned, and
/// each must share about a third of what it shows with another.
pub fn scan(views: &[Cutout]) -> Result<Scanned, Error> {
    if !(1..=MAX_VIEWS).contains(&views.len()) {
        return Err(Error::Views(format!("there are {} views, and 1 to {MAX_VIEWS} are needed", views.len())));
    }
    let pieces: Vec<&Piece> = views.iter().map(|view| &view.piece).collect();
    let given = |view: &Cutout| Some((view.camera_from_world? * views[0].camera_from_world?.inverse()).cast());
    let camera_from_first = match views.iter().map(given).collect::<Option<Vec<Pose>>>() {
        Some(poses) => align::confirm(&pieces, poses)?,
        None => align::find(&pieces),
    };
    let upright = Pose::from_parts(Default::default(), UnitQuaternion::new(Vector::x() * std::f32::consts::FRAC_PI_2));
    let placed = pieces.iter().zip(&camera_from_first).filter_map(|(piece, pose)| Some((*piece, (*pose)? * upright)));
    let placed: Vec<(&Piece, Pose)> = placed.collect();
    let mesh = skin::painted(&fuse::surface(&placed), &placed).map_err(|_| Error::NoSurface)?;
    let centre = mesh.ball().0.coords;
    let camera_from_object =
        camera_from_first.iter().map(|pose| Some((*pose)? * upright * Pose::from(centre))).collect();
    Ok(Scanned { mesh: mesh.mapped(|vertex| vertex - centre)?, camera_from_object })
}
