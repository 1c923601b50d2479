//! Rows of text, with the fewest digits that give each number back exactly.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Label;
use super::binary::{Typed, typed};
use super::columns::columns;
use crate::CloudFile;
use crate::table::{Field, Scalar, first};

/// The values that one thread prints at a time.
const BLOCK_VALUES: usize = 1 << 16;

pub(super) fn write(file: &CloudFile, out: &mut dyn Write, labels: &[Label], separator: u8) -> io::Result<()> {
    let adapt = |field: Field| {
        let gap = if separator == b' ' { "_" } else { " " };
        vec![Field {
            name: field
                .name
                .replace(char::REPLACEMENT_CHARACTER, "_")
                .replace(|letter: char| letter.is_whitespace() || letter.is_control(), gap),
            ..unpunned(field)
        }]
    };
    let columns = columns(file, labels, adapt);
    let mut typed = typed(&columns);
    // Text has no types, so a float's own short digits would be read as another place.
    typed[..3].iter_mut().for_each(|(_, scalar)| *scalar = Scalar::F64);
    let names = columns.iter().map(|column| &*column.name).chain(labels.iter().map(|label| label.name));
    writeln!(
        out,
        "{}",
        names.map(|name| cell(name, separator)).collect::<Vec<_>>().join(&char::from(separator).to_string())
    )?;
    rows(file, out, &typed, labels, separator, true)
}

/// PCL's colour as the integer that it is. As a float it is often NaN, which would print as no colour.
pub(super) fn unpunned(field: Field) -> Field {
    if field.is_packed_colour() && field.scalar == Scalar::F32 { Field { scalar: Scalar::U32, ..field } } else { field }
}

/// Text as a cell that a spreadsheet neither splits nor takes for a formula.
pub(crate) fn cell(text: &str, separator: u8) -> String {
    let is_formula =
        text.len() > 1 && text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    let text = if is_formula { format!("'{text}") } else { text.into() };
    let is_plain =
        !text.contains([separator.into(), '"', ',', ';', '\t', '\n', '\r']) && (separator != b' ' || !text.is_empty());
    if is_plain { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// Without `in_words`, a column of text has the numbers of its words.
pub(super) fn rows(
    file: &CloudFile,
    out: &mut dyn Write,
    columns: &[Typed],
    labels: &[Label],
    separator: u8,
    in_words: bool,
) -> io::Result<()> {
    let (stride, block_rows) = (file.layout.stride, (BLOCK_VALUES / columns.len()).max(1));
    let cells = |words: &[String]| words.iter().map(|word| cell(word, separator)).collect::<Vec<_>>();
    let words: Vec<_> =
        columns.iter().map(|(field, _)| field.words.as_deref().filter(|_| in_words).map(cells)).collect();
    let print = |block: usize| {
        let mut text = Vec::with_capacity(12 * BLOCK_VALUES);
        for index in block * block_rows..file.len().min((block + 1) * block_rows) {
            let record = &file.records[index * stride..];
            for (&column, words) in columns.iter().zip(&words) {
                match words {
                    Some(words) => text.extend(words[column.0.value(record) as usize].as_bytes()),
                    None => push_number(&mut text, column, record),
                }
                text.push(separator);
            }
            for label in labels {
                text.extend(itoa::Buffer::new().format(label.values[index]).as_bytes());
                text.push(separator);
            }
            text.pop();
            text.push(b'\n');
        }
        text
    };
    let blocks: Vec<usize> = (0..file.len().div_ceil(block_rows)).collect();
    for some in blocks.chunks(4 * rayon::current_num_threads()) {
        some.par_iter()
            .map(|&block| print(block))
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

#[inline]
fn push_number(text: &mut Vec<u8>, (field, scalar): Typed, record: &[u8]) {
    let (value, mut digits, mut decimals) = (field.value(record), itoa::Buffer::new(), zmij::Buffer::new());
    let number = match scalar {
        _ if value.is_nan() => "nan",
        Scalar::U64 => digits.format(u64::from_le_bytes(first(&record[field.at..]))),
        Scalar::I64 => digits.format(i64::from_le_bytes(first(&record[field.at..]))),
        Scalar::F32 => decimals.format(value as f32),
        Scalar::F64 => decimals.format(value),
        _ => digits.format(value as i64),
    };
    text.extend(number.as_bytes());
}
