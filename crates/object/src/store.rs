//! The model's file: a magic line, the format, a CRC-32 of the rest, and the rest in postcard's encoding.

use std::collections::BTreeMap;

use scanlore_camera::Mesh;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

pub(crate) const MAGIC: &[u8] = b"scanlore object model\n";
const FORMAT: u32 = 1;

/// Format 1. The encoding has no field names, so any change here or in [`Mesh`] is a new format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub(crate) name: String,
    pub(crate) made_by: String,
    pub(crate) mesh: Mesh,
    pub(crate) sections: BTreeMap<String, StoredSection>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredSection {
    version: u32,
    bytes: Vec<u8>,
}

impl StoredSection {
    pub(crate) fn new(name: &'static str, version: u32, section: &impl Serialize) -> Result<Self, Error> {
        Ok(Self { version, bytes: encode(name, section)? })
    }
}

impl Stored {
    pub(crate) fn section<T: DeserializeOwned>(&self, name: &str, version: u32) -> Option<T> {
        postcard::from_bytes(&self.sections.get(name).filter(|section| section.version == version)?.bytes).ok()
    }
}

pub(crate) fn write(stored: &Stored) -> Result<Vec<u8>, Error> {
    let body = encode("mesh", stored)?;
    Ok([MAGIC, &FORMAT.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

pub(crate) fn read(bytes: &[u8]) -> Result<Stored, Error> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAModel)?;
    let (format, rest) = rest.split_first_chunk().ok_or(Error::Damaged)?;
    let (sum, body) = rest.split_first_chunk().ok_or(Error::Damaged)?;
    match u32::from_le_bytes(*format) {
        FORMAT if u32::from_le_bytes(*sum) == crc32fast::hash(body) => {
            postcard::from_bytes(body).or(Err(Error::Damaged))
        }
        ..=FORMAT => Err(Error::Damaged),
        newer => Err(Error::Newer(newer)),
    }
}

fn encode(name: &'static str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_allocvec(value).map_err(|cause| Error::Section { name, cause: cause.to_string() })
}
