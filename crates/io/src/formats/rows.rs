//! Points as lines of text under a header that gives their count and types.

use super::blocks::Blocks;
use super::cells::Dialect;
use crate::error::{Parsed, quote};
use crate::table::{Layout, Scalar, cut_off};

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
    let all = Blocks::new(lines.rest, lines.number, |line| !line.starts_with(b"#"));
    // A value takes at least a digit and a separator.
    let held = all.count().min((lines.rest.len() + 1) / (2 * layout.fields.len())) as u64;
    if count > held {
        return Err(cut_off(count, held));
    }
    let count = count as usize;
    // The first lines nearly always show which fields need doubles, which saves a second pass.
    let mut limit = count.min(100);
    loop {
        let (rows, rest) = all.first(limit);
        let fresh = || vec![false; layout.fields.len()];
        let (records, losses) = rows.parse(layout.stride, fresh, |lossy, line, record| {
            parse(line, layout, record, lossy).map_err(|cause| {
                let is_last = rest.is_empty() && std::ptr::eq(line.as_ptr_range().end, lines.rest.as_ptr_range().end);
                if is_last { format!("{cause}; the file may be cut off") } else { cause }
            })
        })?;
        let mut lossy: Vec<bool> = (0..layout.fields.len()).map(|at| losses.iter().any(|lossy| lossy[at])).collect();
        if limit == count && !lossy.contains(&true) {
            lines.rest = rest;
            return Ok(records);
        }
        if xyz.iter().any(|&axis| lossy[axis]) {
            xyz.iter().for_each(|&axis| lossy[axis] = true);
        }
        layout.stride = 0;
        for (field, is_lossy) in layout.fields.iter_mut().zip(lossy) {
            (field.at, field.scalar) = (layout.stride, if is_lossy { Scalar::F64 } else { field.scalar });
            layout.stride += field.scalar.size();
        }
        limit = count;
    }
}

/// Fills a record, and marks the fields that lost digits.
#[inline]
fn parse(line: &[u8], layout: &Layout, record: &mut [u8], lossy: &mut [bool]) -> Parsed<()> {
    let dialect = dialect(line);
    let uneven = || format!("does not have the header's {} values: {}", layout.fields.len(), quote(line));
    let mut cells = dialect.cells(line);
    for (field, lossy) in layout.fields.iter().zip(lossy) {
        let cell = cells.next().ok_or_else(uneven)?;
        *lossy |= store(cell, dialect, field.scalar, &mut record[field.at..]).ok_or_else(|| {
            if dialect.filled(line) != layout.fields.len() {
                return uneven();
            }
            format!("has {}, which is not a valid {:?} for field {}", quote(cell), field.scalar, quote(&field.name))
        })?;
    }
    if cells.all(<[u8]>::is_empty) { Ok(()) } else { Err(uneven()) }
}

/// PDAL separates values by commas. A line never mixes separators, so decimal commas cannot pass as values.
#[inline]
fn dialect(line: &[u8]) -> Dialect {
    Dialect { separator: memchr::memchr(b',', line).map(|_| b','), has_decimal_commas: false }
}

/// The values of a line, as text.
pub(crate) fn split<'a>(line: &'a [u8], values: &mut Vec<&'a str>) -> Option<()> {
    values.clear();
    for cell in dialect(line).cells(line).filter(|cell| !cell.is_empty()) {
        values.push(str::from_utf8(cell).ok()?);
    }
    Some(())
}

/// Stores a number at the start of `out`, and tells whether it lost digits.
#[inline]
fn store(cell: &[u8], dialect: Dialect, scalar: Scalar, out: &mut [u8]) -> Option<bool> {
    let value = dialect.number(cell)?;
    if scalar.is_float() {
        scalar.store(value, out);
        return Some(scalar == Scalar::F32 && loses_digits(cell, value));
    }
    // Some writers print integers as `255.000`.
    let whole = match value.abs() < 9e15 {
        true => Some(value as i64).filter(|&whole| whole as f64 == value)?.into(),
        false => str::from_utf8(cell).ok()?.parse::<i128>().ok()?,
    };
    scalar.range().contains(&whole).then(|| scalar.store_whole(whole as i64, out))?;
    Some(false)
}

/// Whether the nearest `f32` differs from `value` in a digit that `text` gives.
#[inline]
fn loses_digits(text: &[u8], value: f64) -> bool {
    const STEPS: [f64; 12] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11];
    let error = (f64::from(value as f32) - value).abs();
    if error.is_nan() || error <= value.abs() * 1e-15 {
        return false;
    }
    // A number with no exponent has no more decimals than this.
    let most = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    if text.len() > most
        && text[text.len() - most - 1] == b'.'
        && STEPS.get(most).is_some_and(|step| error <= 0.51 * step)
    {
        return false;
    }
    let text = String::from_utf8_lossy(text);
    let (digits, exponent) = text.split_once(['e', 'E']).map_or((&*text, 0), |(a, b)| (a, b.parse().unwrap_or(0i16)));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.trim_end_matches('0').len().min(400));
    error > 0.51 * 10f64.powi(i32::from(exponent) - decimals as i32)
}
