//! Points as lines of text, one value for each field.

use crate::error::{Parsed, quote};
use crate::table::{Layout, Scalar, cut_off, within_limit, zeroed};

/// The lines of a text that are neither blank nor `#` comments, trimmed.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    /// What follows the last line given.
    pub(crate) rest: &'a [u8],
    /// The number of the last line given, from 1.
    pub(crate) number: usize,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(file: &'a [u8]) -> Self {
        Self { rest: file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file), number: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        while !self.rest.is_empty() {
            let end = self.rest.iter().position(|&byte| byte == b'\n').map_or(self.rest.len(), |at| at + 1);
            let line = self.rest[..end].trim_ascii();
            self.rest = &self.rest[end..];
            self.number += 1;
            if !line.is_empty() && !line.starts_with(b"#") {
                return Some(line);
            }
        }
        None
    }
}

/// Refuses what follows the last point, unless it is padding: reading on would drop points silently.
pub(super) fn expect_end(rest: &[u8], count: u64) -> Parsed<()> {
    if rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        return Ok(());
    }
    Err(format!("more data follows the {count} points that the header claims, so its count or its fields are wrong"))
}

/// Reads `count` lines. A float field whose text has digits that `f32` would lose becomes a double in `layout`.
pub(super) fn read(lines: &mut Lines, layout: &mut Layout, count: u64) -> Parsed<Vec<u8>> {
    let xyz = layout.coordinates()?;
    // A value takes at least a digit and a separator.
    let room = ((lines.rest.len() + 1) / (2 * layout.fields.len())) as u64;
    if count > room {
        return Err(cut_off(count, room.min(lines.clone().count() as u64)));
    }
    let count = within_limit(count)?;
    // The first lines nearly always show which fields need doubles, which saves a second pass.
    let mut limit = count.min(100);
    loop {
        let mut after = lines.clone();
        let (records, mut lossy) = parse(&mut after, layout, limit, count)?;
        if limit == count && !lossy.contains(&true) {
            *lines = after;
            return Ok(records);
        }
        if xyz.iter().any(|&axis| lossy[axis]) {
            xyz.iter().for_each(|&axis| lossy[axis] = true);
        }
        let fields = layout.fields.iter().zip(lossy);
        *layout =
            Layout::of(fields.map(|(field, lossy)| (&*field.name, if lossy { Scalar::F64 } else { field.scalar })));
        limit = count;
    }
}

/// The first `limit` records, and for each field whether it lost digits.
fn parse(lines: &mut Lines, layout: &Layout, limit: usize, count: usize) -> Parsed<(Vec<u8>, Vec<bool>)> {
    let mut records = zeroed(limit * layout.stride)?;
    let mut lossy = vec![false; layout.fields.len()];
    let mut values = Vec::new();
    for (index, record) in records.chunks_exact_mut(layout.stride).enumerate() {
        let line = lines.next().ok_or_else(|| cut_off(count as u64, index as u64))?;
        let (number, expected) = (lines.number, layout.fields.len());
        split(line, &mut values).ok_or_else(|| format!("line {number} is not text"))?;
        if values.len() != expected {
            let hint = if lines.rest.is_empty() && values.len() < expected { "; the file may be cut off" } else { "" };
            return Err(format!("line {number} does not have the header's {expected} values: {}{hint}", quote(line)));
        }
        for ((field, text), lossy) in layout.fields.iter().zip(&values).zip(&mut lossy) {
            *lossy |= store(text, field.scalar, &mut record[field.at..]).ok_or_else(|| {
                format!(
                    "line {number}: {} is not a valid {:?} for field {}",
                    quote(text),
                    field.scalar,
                    quote(&field.name)
                )
            })?;
        }
    }
    Ok((records, lossy))
}

/// PDAL separates values by commas. A line never mixes separators, so decimal commas cannot pass as values.
pub(crate) fn split<'a>(line: &'a [u8], values: &mut Vec<&'a str>) -> Option<()> {
    let line = str::from_utf8(line).ok()?;
    values.clear();
    if line.contains(',') {
        values.extend(line.split_terminator(',').map(str::trim));
    } else {
        values.extend(line.split_ascii_whitespace());
    }
    Some(())
}

/// Stores a number at the start of `out`, and tells whether it lost digits.
fn store(text: &str, scalar: Scalar, out: &mut [u8]) -> Option<bool> {
    let size = scalar.size();
    match scalar {
        Scalar::F64 => out[..8].copy_from_slice(&float(text)?.to_le_bytes()),
        Scalar::F32 => {
            let value = float(text)?;
            out[..4].copy_from_slice(&(value as f32).to_le_bytes());
            return Some(loses_digits(text, value));
        }
        _ => {
            // Some writers print integers as `255.000`.
            let whole = || float(text).filter(|value| value.fract() == 0.0 && value.abs() < 9e15);
            let value: i128 = text.parse().ok().or_else(|| whole().map(|value| value as i128))?;
            let is_signed = matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64);
            let least = if is_signed { -(1 << (8 * size - 1)) } else { 0 };
            (least..least + (1 << (8 * size))).contains(&value).then_some(())?;
            out[..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
    Some(false)
}

fn float(text: &str) -> Option<f64> {
    // Microsoft's C library prints NaN in its own ways.
    let is_nan = || ["nan(", "1.#QNAN", "1.#IND"].iter().any(|nan| text.trim_start_matches('-').starts_with(nan));
    text.parse().ok().or_else(|| is_nan().then_some(f64::NAN))
}

/// Whether the nearest `f32` differs from `value` in a digit that `text` gives.
fn loses_digits(text: &str, value: f64) -> bool {
    let error = (f64::from(value as f32) - value).abs();
    if error.is_nan() || error <= value.abs() * 1e-15 {
        return false;
    }
    let (digits, exponent) = text.split_once(['e', 'E']).map_or((text, 0), |(a, b)| (a, b.parse().unwrap_or(0i16)));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.trim_end_matches('0').len().min(400));
    error > 0.51 * 10f64.powi(i32::from(exponent) - decimals as i32)
}
