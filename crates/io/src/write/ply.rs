//! Binary little-endian PLY.

use std::io::{self, Write};

use super::columns::{columns, in_ascii};
use super::{Label, binary};
use crate::CloudFile;
use crate::table::{Coding, Field, Scalar};

pub(super) fn write(file: &CloudFile, out: &mut dyn Write, labels: &[Label]) -> io::Result<()> {
    let columns = columns(file, labels, |field| halves(in_ascii(field)));
    let mut typed = binary::typed(&columns);
    // Only a coordinate can still have 64 bits.
    typed.iter_mut().filter(|(_, scalar)| scalar.size() == 8).for_each(|(_, scalar)| *scalar = Scalar::F64);

    let mut header = String::from("ply\nformat binary_little_endian 1.0\n");
    header.extend(file.comment_lines(&columns).iter().map(|line| format!("comment {line}\n")));
    header += &format!("element vertex {}\n", file.len());
    let properties = typed.iter().map(|(column, scalar)| (column.name.as_str(), *scalar));
    for (name, scalar) in properties.chain(labels.iter().map(|label| (label.name, Scalar::U32))) {
        let kind = match scalar {
            Scalar::U8 => "uchar",
            Scalar::I8 => "char",
            Scalar::U16 => "ushort",
            Scalar::I16 => "short",
            Scalar::U32 => "uint",
            Scalar::I32 => "int",
            Scalar::F32 => "float",
            Scalar::U64 | Scalar::I64 | Scalar::F64 => "double",
        };
        header += &format!("property {kind} {name}\n");
    }
    out.write_all((header + "end_header\n").as_bytes())?;
    binary::write(file, out, &typed, labels)
}

/// PLY has no integers of 64 bits, and a double would round a time in nanoseconds.
fn halves(field: Field) -> Vec<Field> {
    let half = |suffix, scalar, at| Field::new(format!("{}_{suffix}", field.name), scalar, at, Coding::Plain);
    match field.scalar {
        Scalar::U64 => vec![half("low", Scalar::U32, field.at), half("high", Scalar::U32, field.at + 4)],
        Scalar::I64 => vec![half("low", Scalar::U32, field.at), half("high", Scalar::I32, field.at + 4)],
        _ => vec![field],
    }
}
