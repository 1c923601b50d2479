//! Packed little-endian rows, as PLY and PCD have them.

use std::io::{self, Write};

use super::Label;
use super::columns::written_as;
use crate::CloudFile;
use crate::table::{Coding, Field, Scalar};

/// Rows are put together in blocks that stay in the cache.
const BLOCK_BYTES: usize = 128 << 10;

/// A column and the type that it is written as.
pub(super) type Typed<'a> = (&'a Field, Scalar);

pub(super) fn typed(columns: &[Field]) -> Vec<Typed<'_>> {
    columns.iter().map(|column| (column, written_as(column))).collect()
}

pub(super) fn write(file: &CloudFile, out: &mut dyn Write, columns: &[Typed], labels: &[Label]) -> io::Result<()> {
    let steps = steps(columns);
    let labels_at: usize = columns.iter().map(|(_, scalar)| scalar.size()).sum();
    let (stride, width) = (file.layout.stride, labels_at + 4 * labels.len());
    let block_rows = (BLOCK_BYTES / width).max(1);
    let mut block = vec![0; block_rows * width];
    for (number, records) in file.records.chunks(block_rows * stride).enumerate() {
        let block = &mut block[..records.len() / stride * width];
        for (step, to) in &steps {
            step.run(records.chunks_exact(stride).zip(block.chunks_exact_mut(width).map(|row| &mut row[*to..])));
        }
        add_labels(block, width, labels, number * block_rows);
        out.write_all(block)?;
    }
    Ok(())
}

/// Fills the end of each row with the labels of the points from `first` on.
pub(super) fn add_labels(rows: &mut [u8], width: usize, labels: &[Label], first: usize) {
    for (index, label) in labels.iter().enumerate() {
        let at = width - 4 * (labels.len() - index);
        for (row, value) in rows.chunks_exact_mut(width).zip(&label.values[first..]) {
            row[at..][..4].copy_from_slice(&value.to_le_bytes());
        }
    }
}

/// How some bytes of every output row are made.
enum Step<'a> {
    Copy { from: usize, size: usize },
    Convert(Typed<'a>),
}

/// The steps and their places in a row. Neighbouring fields that need no conversion are copied as one.
fn steps<'a>(columns: &[Typed<'a>]) -> Vec<(Step<'a>, usize)> {
    let (mut steps, mut to) = (Vec::new(), 0);
    for &(column, scalar) in columns {
        let is_verbatim = column.coding == Coding::Plain && scalar == column.scalar;
        match steps.last_mut() {
            Some((Step::Copy { from, size }, _)) if is_verbatim && *from + *size == column.at => *size += scalar.size(),
            _ if is_verbatim => steps.push((Step::Copy { from: column.at, size: scalar.size() }, to)),
            _ => steps.push((Step::Convert((column, scalar)), to)),
        }
        to += scalar.size();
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
            Self::Convert((field, scalar)) => rows.for_each(|(record, row)| scalar.store(field.value(record), row)),
        }
    }
}
