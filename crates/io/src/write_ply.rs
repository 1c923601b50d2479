//! Binary little-endian PLY with every point and attribute of a file.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::CloudFile;
use crate::table::{Coding, Field, Scalar};
use crate::units::Stated;

/// Starts the comment that lets a written file be read in the right units.
pub(crate) const UNITS_COMMENT: &str = "scanlore units ";

/// Open3D gives up on header lines of 1,024 bytes and on names of 256.
const MAX_COMMENT: usize = 900;
const MAX_NAME: usize = 200;

/// Rows are put together in blocks that stay in the cache.
const BLOCK_BYTES: usize = 128 << 10;

impl CloudFile {
    /// Writes every point in order, with exact coordinates and all its attributes.
    pub fn write_ply(&self, out: &mut impl Write) -> io::Result<()> {
        write(self, out, &[])
    }

    /// As [`CloudFile::write_ply`], plus `uint class` and `uint instance`, which need one value for each point.
    ///
    /// Fields that had those names become `input_class` and `input_instance`.
    pub fn write_labelled_ply(&self, out: &mut impl Write, classes: &[u32], instances: &[u32]) -> io::Result<()> {
        if classes.len() != self.len() || instances.len() != self.len() {
            let cause =
                format!("{} classes and {} instances for {} points", classes.len(), instances.len(), self.len());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        write(self, out, &[("class", classes), ("instance", instances)])
    }
}

fn write(file: &CloudFile, out: &mut impl Write, labels: &[(&str, &[u32])]) -> io::Result<()> {
    let columns = columns(file, labels);
    out.write_all(header(file, &columns, labels).as_bytes())?;

    let steps = steps(&columns);
    let labels_at: usize = columns.iter().map(|column| written_as(column).size()).sum();
    let (stride, width) = (file.layout.stride, labels_at + 4 * labels.len());
    let block_rows = (BLOCK_BYTES / width).max(1);
    let mut block = vec![0; block_rows * width];
    for (number, records) in file.records.chunks(block_rows * stride).enumerate() {
        let block = &mut block[..records.len() / stride * width];
        for (step, to) in &steps {
            step.run(records.chunks_exact(stride).zip(block.chunks_exact_mut(width).map(|row| &mut row[*to..])));
        }
        for (index, (_, values)) in labels.iter().enumerate() {
            for (row, value) in block.chunks_exact_mut(width).zip(&values[number * block_rows..]) {
                row[labels_at + 4 * index..][..4].copy_from_slice(&value.to_le_bytes());
            }
        }
        out.write_all(block)?;
    }
    Ok(())
}

/// The fields to write: coordinates first, every type one that PLY has, every name legal and unique.
fn columns(file: &CloudFile, labels: &[(&str, &[u32])]) -> Vec<Field> {
    let mut attributes = Vec::new();
    for (_, field) in file.layout.fields.iter().enumerate().filter(|(index, _)| !file.xyz.contains(index)) {
        let legal = |letter: char| if letter.is_ascii_graphic() { letter } else { '_' };
        let name: String = field.name.chars().take(MAX_NAME).map(legal).collect();
        let half = |suffix, scalar, at| Field { name: format!("{name}_{suffix}"), scalar, at, coding: Coding::Plain };
        match field.scalar {
            // A double would round a time in nanoseconds.
            Scalar::U64 | Scalar::I64 => {
                let high = if field.scalar == Scalar::U64 { Scalar::U32 } else { Scalar::I32 };
                attributes.extend([half("low", Scalar::U32, field.at), half("high", high, field.at + 4)]);
            }
            _ => attributes.push(Field { name, ..field.clone() }),
        }
    }
    let reserved: Vec<_> = ["x", "y", "z"].into_iter().chain(labels.iter().map(|label| label.0)).collect();
    rename_clashes(&mut attributes, &reserved);
    let named = |(field, name): (&Field, &&str)| Field { name: (*name).into(), ..field.clone() };
    file.coordinate_fields().into_iter().zip(&reserved).map(named).chain(attributes).collect()
}

fn rename_clashes(fields: &mut [Field], reserved: &[&str]) {
    let mut taken: HashSet<_> = reserved.iter().map(|&name| name.to_owned()).collect();
    let clashes: Vec<_> = fields.iter_mut().filter(|field| !taken.insert(field.name.clone())).collect();
    let mut number = 1;
    for field in clashes {
        let mut name = format!("input_{}", field.name);
        while !taken.insert(name.clone()) {
            number += 1;
            name = format!("input_{}_{number}", field.name);
        }
        field.name = name;
    }
}

fn written_as(field: &Field) -> Scalar {
    match (field.coding, field.scalar) {
        (Coding::Scaled { .. }, _) | (_, Scalar::U64 | Scalar::I64) => Scalar::F64,
        (_, scalar) => scalar,
    }
}

fn header(file: &CloudFile, columns: &[Field], labels: &[(&str, &[u32])]) -> String {
    let mut header = String::from("ply\nformat binary_little_endian 1.0\n");
    if file.units != Stated::Nothing {
        header += &format!("comment {UNITS_COMMENT}{}\n", file.units);
    }
    for (keyword, text) in &file.comments {
        push_comment(&mut header, keyword, text);
    }
    header += &format!("element vertex {}\n", file.len());
    let properties = columns.iter().map(|column| (column.name.as_str(), written_as(column)));
    for (name, scalar) in properties.chain(labels.iter().map(|label| (label.0, Scalar::U32))) {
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
    header + "end_header\n"
}

/// Writes `text` as ASCII lines that each start with `keyword`, and give the text again when joined.
fn push_comment(header: &mut String, keyword: &str, text: &str) {
    let escape = |letter: char| match letter {
        ' '..='~' => letter.to_string(),
        _ if letter.is_whitespace() => " ".into(),
        _ => letter.escape_unicode().to_string(),
    };
    let text: String = text.trim().chars().map(escape).collect();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        // Readers trim lines, so a cut beside a space would lose it.
        let clean = |&cut: &usize| rest.len() == cut || !rest[cut - 1..=cut].contains(' ');
        let longest = rest.len().min(MAX_COMMENT);
        let (line, later) = rest.split_at((1..=longest).rev().find(clean).unwrap_or(longest));
        *header += &format!("comment {keyword}{line}\n");
        rest = later;
    }
}

/// How some bytes of every output row are made.
enum Step<'a> {
    Copy { from: usize, size: usize },
    Byte(&'a Field),
    Double(&'a Field),
}

/// The steps and their places in a row. Neighbouring fields that need no conversion are copied as one.
fn steps(columns: &[Field]) -> Vec<(Step<'_>, usize)> {
    let (mut steps, mut to) = (Vec::new(), 0);
    for column in columns {
        let bytes = written_as(column).size();
        let is_verbatim = column.coding == Coding::Plain && written_as(column) == column.scalar;
        match steps.last_mut() {
            Some((Step::Copy { from, size }, _)) if is_verbatim && *from + *size == column.at => *size += bytes,
            _ if is_verbatim => steps.push((Step::Copy { from: column.at, size: bytes }, to)),
            _ if bytes == 1 => steps.push((Step::Byte(column), to)),
            _ => steps.push((Step::Double(column), to)),
        }
        to += bytes;
    }
    steps
}

impl Step<'_> {
    fn run<'a>(&self, rows: impl Iterator<Item = (&'a [u8], &'a mut [u8])>) {
        let copy = |from: usize, size: usize, (record, row): (&[u8], &mut [u8])| {
            row[..size].copy_from_slice(&record[from..][..size]);
        };
        match *self {
            // Constant sizes compile to plain moves.
            Self::Copy { from, size: 12 } => rows.for_each(|pair| copy(from, 12, pair)),
            Self::Copy { from, size: 16 } => rows.for_each(|pair| copy(from, 16, pair)),
            Self::Copy { from, size } => rows.for_each(|pair| copy(from, size, pair)),
            Self::Byte(field) => rows.for_each(|(record, row)| row[0] = field.value(record) as u8),
            Self::Double(field) => {
                rows.for_each(|(record, row)| row[..8].copy_from_slice(&field.value(record).to_le_bytes()));
            }
        }
    }
}
