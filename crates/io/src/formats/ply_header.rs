//! The header of PLY files, for clouds and meshes.

use super::rows::Lines;
use crate::error::{Parsed, quote};
use crate::table::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Ascii,
    Little,
    Big,
}

pub(crate) struct Header {
    pub(crate) encoding: Encoding,
    pub(crate) elements: Vec<Element>,
    pub(crate) comments: Vec<String>,
}

pub(crate) struct Element {
    pub(crate) name: String,
    pub(crate) count: u64,
    pub(crate) properties: Vec<Property>,
}

pub(crate) struct Property {
    pub(crate) name: String,
    pub(crate) scalar: Scalar,
    /// The type of the length, for a list.
    pub(crate) length: Option<Scalar>,
}

pub(crate) fn header(lines: &mut Lines) -> Parsed<Header> {
    if !lines.next().is_some_and(|line| line.eq_ignore_ascii_case(b"ply")) {
        return Err("it does not start with the line \"ply\", so it is not a PLY file".into());
    }
    let (mut encoding, mut elements, mut comments) = (None, Vec::<Element>::new(), Vec::new());
    loop {
        let line = lines.next().filter(|&line| line == b"end_header" || !lines.rest.is_empty());
        let line = String::from_utf8_lossy(line.ok_or("its header has no end_header line, so it is cut off")?);
        let invalid = || format!("line {} of its PLY header is not valid: {}", lines.number, quote(&*line));
        let scalar = |name| scalar(name).ok_or_else(invalid);
        match (line.split_ascii_whitespace().collect::<Vec<_>>().as_slice(), elements.last_mut()) {
            (["end_header"], _) => break,
            (["format", "ascii", ..], _) => encoding = Some(Encoding::Ascii),
            (["format", "binary_little_endian", ..], _) => encoding = Some(Encoding::Little),
            (["format", "binary_big_endian", ..], _) => encoding = Some(Encoding::Big),
            (["comment", ..], _) => comments.push(line["comment".len()..].trim().into()),
            (["obj_info", ..], _) => {}
            (&["element", name, count], _) => {
                let count = count.parse().map_err(|_| invalid())?;
                elements.push(Element { name: name.into(), count, properties: Vec::new() });
            }
            (&["property", "list", length, kind, name], Some(element)) => {
                let length = Some(scalar(length)?);
                element.properties.push(Property { name: name.into(), scalar: scalar(kind)?, length });
            }
            (["property", kind, name @ ..], Some(element)) if !name.is_empty() => {
                element.properties.push(Property { name: name.join("_"), scalar: scalar(kind)?, length: None });
            }
            _ => return Err(invalid()),
        }
    }
    Ok(Header { encoding: encoding.ok_or("its PLY header has no format line")?, elements, comments })
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "uchar" | "uint8" => Scalar::U8,
        "char" | "int8" => Scalar::I8,
        "ushort" | "uint16" => Scalar::U16,
        "short" | "int16" => Scalar::I16,
        "uint" | "uint32" => Scalar::U32,
        "int" | "int32" => Scalar::I32,
        "uint64" => Scalar::U64,
        "int64" => Scalar::I64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return None,
    })
}

impl Encoding {
    /// Takes one binary value off the front of `bytes`.
    pub(crate) fn take(self, scalar: Scalar, bytes: &mut &[u8]) -> Option<f64> {
        let mut value = [0; 8];
        value[..scalar.size()].copy_from_slice(bytes.split_off(..scalar.size())?);
        if self == Self::Big {
            value[..scalar.size()].reverse();
        }
        Some(scalar.load(&value))
    }
}
