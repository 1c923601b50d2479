//! An object's mesh, with what each cue has learnt from it.

use std::collections::BTreeMap;

use scanlore_camera::{Mesh, Paint};
use scanlore_perception::Target;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::shape::Shape;
use crate::store::{self, Stored, StoredSection};
use crate::{Error, Studio, Surfel};

/// The most triangles that a mesh may have.
pub const MAX_TRIANGLES: usize = 20_000_000;

/// What a cue learns from a mesh, and keeps in the model's file.
///
/// A section is only a cache. One that is missing, or of another version, is learnt again from the stored mesh.
pub trait Section: Serialize + DeserializeOwned {
    /// Its key in the file.
    const NAME: &'static str;
    /// To be raised with any change of its layout or meaning.
    const VERSION: u32;

    /// Learns it.
    fn learn(model: &Model) -> Result<Self, Error>;
}

/// A known object. Poses are those of its mesh's own frame.
#[derive(Clone, Debug)]
pub struct Model {
    stored: Stored,
    pub(crate) shape: Shape,
    target: Target,
}

impl Model {
    /// Learns the shape and symmetries of a mesh in metres.
    ///
    /// Fails if it is under 5 mm or over 5 m across, as its unit is then probably wrong.
    pub fn learn(name: &str, mesh: Mesh) -> Result<Self, Error> {
        let made_by = concat!("scanlore ", env!("CARGO_PKG_VERSION")).into();
        Self::complete(Stored { name: name.into(), made_by, mesh, sections: BTreeMap::new() })
    }

    /// Reads what [`Model::to_bytes`] wrote, in this or an earlier release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::complete(store::read(bytes)?)
    }

    /// Whether bytes start as those of a model do.
    pub fn is_model(bytes: &[u8]) -> bool {
        bytes.starts_with(store::MAGIC)
    }

    /// The model's file, with every section, also those that this build does not know.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        store::write(&self.stored)
    }

    fn complete(mut stored: Stored) -> Result<Self, Error> {
        let (centre, radius) = stored.mesh.ball();
        match (2.0 * radius, stored.mesh.triangles().len()) {
            (_, count) if count > MAX_TRIANGLES => return Err(Error::TooManyTriangles(count)),
            (diameter @ ..0.005, _) => return Err(Error::TooSmall(diameter)),
            (diameter @ 5.0.., _) => return Err(Error::TooLarge(diameter)),
            _ => {}
        }
        let shape = match stored.section(Shape::NAME, Shape::VERSION).filter(Shape::is_whole) {
            Some(shape) => shape,
            None => {
                let shape = Shape::learn(&Studio::new(&stored.mesh, centre, 2.0 * radius))?;
                stored.sections.insert(Shape::NAME.into(), StoredSection::new(Shape::NAME, Shape::VERSION, &shape)?);
                shape
            }
        };
        let target = Target { centre, diameter: 2.0 * radius, symmetry: shape.symmetry.clone() };
        Ok(Self { stored, shape, target })
    }

    /// The stored section, or else a newly learnt one.
    pub fn section<T: Section>(&self) -> Result<T, Error> {
        self.stored.section(T::NAME, T::VERSION).map_or_else(|| T::learn(self), Ok)
    }

    /// Learns a section and keeps it, so that it need not be learnt at each start.
    pub fn keep<T: Section>(&mut self) -> Result<(), Error> {
        let section = StoredSection::new(T::NAME, T::VERSION, &self.section::<T>()?)?;
        self.stored.sections.insert(T::NAME.into(), section);
        Ok(())
    }

    /// The names of the sections that it keeps.
    pub fn sections(&self) -> impl Iterator<Item = &str> {
        self.stored.sections.keys().map(String::as_str)
    }

    /// What it is called.
    pub fn name(&self) -> &str {
        &self.stored.name
    }

    /// The mesh that it was learnt from.
    pub fn mesh(&self) -> &Mesh {
        &self.stored.mesh
    }

    /// A mesh of few triangles and no colours, which is quick to draw.
    pub fn outline_mesh(&self) -> &Mesh {
        &self.shape.coarse
    }

    /// Its centre, diameter and symmetries.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Samples of its outer surface. Any number of the first are evenly spread.
    pub fn surfels(&self) -> &[Surfel] {
        &self.shape.surfels
    }

    /// Whether its colours are known. One grey all over is an exporter's default, and says nothing.
    pub fn has_colour(&self) -> bool {
        !matches!(self.mesh().paint(), Paint::None) && self.shape.has_colour
    }

    /// A place to render it from any side.
    pub fn studio(&self) -> Studio<'_> {
        Studio::new(self.mesh(), self.target.centre, self.target.diameter)
    }
}
