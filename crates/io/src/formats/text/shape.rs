//! What the top of a text says of its shape: the separator, the decimal mark, the header and the first row.

use std::collections::BTreeMap;

use super::kinds::is_spreadsheet_error;
use super::names;
use crate::error::{Parsed, quote};
use crate::formats::blocks::{lines, offset_in};
use crate::formats::cells::Dialect;
use crate::table::MAX_FIELDS;
use crate::units::Stated;

/// The shape is judged on this many lines.
const SAMPLE: usize = 400;
/// Where several fit, the rarest wins: commas and spaces also turn up within cells.
const SEPARATORS: [Option<u8>; 5] = [Some(b'\t'), Some(b';'), Some(b'|'), Some(b','), None];

pub(super) struct Shape<'a> {
    pub(super) dialect: Dialect,
    /// The line of names, if there is one.
    pub(super) header: Option<&'a [u8]>,
    /// A name for each column, which is empty where the file gives none.
    pub(super) names: Vec<String>,
    pub(super) xyz: [usize; 3],
    pub(super) units: Stated,
    /// The bytes before the first row.
    pub(super) start: usize,
}

/// The first lines of a text, and what most of them are like.
struct Sample<'a> {
    text: &'a [u8],
    lines: Vec<&'a [u8]>,
    dialect: Dialect,
    /// The lines that could be points.
    data: Vec<&'a [u8]>,
    /// For each cell of a typical one, whether it is a number. Empty if there is none.
    is_number: Vec<bool>,
}

impl<'a> Shape<'a> {
    pub(super) fn of(text: &'a [u8]) -> Parsed<Self> {
        let sample = Sample::of(text);
        if sample.is_number.len() > MAX_FIELDS {
            return Err(format!("its rows have more than {MAX_FIELDS} values"));
        }
        let first = sample.first_row();
        sample.under_header(first).map_or_else(|| sample.without_header(first), Ok)
    }
}

impl<'a> Sample<'a> {
    fn of(text: &'a [u8]) -> Self {
        let lines: Vec<&[u8]> = lines(text).filter(|line| !is_blank(line)).take(SAMPLE).collect();
        let rows: Vec<&[u8]> = lines.iter().copied().filter(|line| !is_comment(line)).collect();
        let fit = |dialect: &Dialect| rows.iter().filter(|row| is_data(*dialect, row)).count();
        let dialects = SEPARATORS.map(|separator| with_decimal_mark(separator, &rows));
        let dialect = dialects.into_iter().rev().max_by_key(fit).unwrap_or(dialects[0]);
        let mut data: Vec<&[u8]> = rows.into_iter().filter(|row| is_data(dialect, row)).collect();
        // Names may be numbers too, such as wavelengths.
        data.drain(..usize::from(data.first().is_some_and(|first| header(first, dialect, 0).is_some())));

        let mut widths = BTreeMap::new();
        data.iter().for_each(|row| *widths.entry(dialect.filled(row)).or_insert(0) += 1);
        let width = widths.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width);
        let typical = data.iter().rev().find(|row| dialect.filled(row) == width);
        let is_number = typical.map_or(Vec::new(), |row| numeric(dialect, row).take(width).collect());
        Self { text, lines, dialect, data, is_number }
    }

    /// The place of the first line that is no title or header, or the number of lines.
    fn first_row(&self) -> usize {
        let is_row =
            |line: &&[u8]| !is_comment(line) && !self.data.is_empty() && !is_title(self.dialect, line, &self.is_number);
        let past_numbers = |first| first + usize::from(is_numbered_header(self.dialect, self.lines[first], &self.data));
        self.lines.iter().position(is_row).map_or(self.lines.len(), past_numbers)
    }

    /// The shape, if a line above the `first` row names the coordinates.
    fn under_header(&self, first: usize) -> Option<Shape<'a>> {
        let Self { text, dialect, .. } = *self;
        let named = |place: usize| Some((place, header(self.lines[place], dialect, self.is_number.len())?));
        let (place, (names, xyz, units)) = (0..first).rev().find_map(named)?;
        let below = Some(&self.lines[place + 1..]).filter(|below| below.is_empty() || !self.data.is_empty())?;
        // Below a header, only a row of units or a count is not a point.
        let is_point =
            |line: &&&[u8]| !is_comment(line) && numeric(dialect, line).any(|is| is) && dialect.filled(line) > 1;
        let start = below.iter().find(is_point).map_or(text.len(), |row| offset_in(text, row));
        Some(Shape { dialect, header: Some(self.lines[place]), names, xyz, units, start })
    }

    fn without_header(&self, first: usize) -> Parsed<Shape<'a>> {
        let (dialect, width, above) = (self.dialect, self.is_number.len(), self.lines[..first].last());
        let Some(row) = self.lines.get(first) else {
            return Err(format!(
                "no line has the three numbers of a point, parted by commas, semicolons, tabs or spaces, \
                 with no separators of thousands; one is {}",
                quote(above.copied().unwrap_or_default())
            ));
        };
        let is_names = |line: &&&[u8]| {
            let has_all =
                dialect.filled(line) == width && dialect.cells(line).filter(|cell| !cell.is_empty()).count() >= 3;
            has_all && dialect.separator.is_some() && !is_comment(line) && !numeric(dialect, line).any(|is| is)
        };
        if let Some(line) = above.filter(is_names) {
            return Err(format!(
                "its header does not name x, y and z, or easting, northing and elevation: {}",
                quote(line)
            ));
        }
        // pandas numbers its rows in a column whose name is empty.
        let numbered = above.filter(|line| is_numbered_header(dialect, line, &self.data));
        let index = numbered.map_or(0, |line| dialect.cells(line).take_while(|cell| cell.is_empty()).count());
        let numbers: Vec<usize> = (index..width).filter(|&column| self.is_number[column]).collect();
        let xyz = *numbers.first_chunk().ok_or("its rows have fewer than three coordinates")?;
        let (names, start) = (vec![String::new(); width], offset_in(self.text, row));
        Ok(Shape { dialect, header: None, names, xyz, units: Stated::Nothing, start })
    }
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    (line.starts_with(b"#") && !is_spreadsheet_error(line)) || line.starts_with(b"//") || line.starts_with(b"%")
}

/// A spreadsheet saves an empty row as separators alone.
#[inline]
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| b",;|\t \"".contains(byte))
}

fn numeric(dialect: Dialect, line: &[u8]) -> impl Iterator<Item = bool> {
    dialect.cells(line).map(move |cell| dialect.number(cell).is_some())
}

/// Three numbers, and no cell that is itself a row of numbers.
fn is_data(dialect: Dialect, line: &[u8]) -> bool {
    let spaced = Dialect { separator: None, ..dialect };
    let is_row = |cell| spaced.filled(cell) > 1 && numeric(spaced, cell).all(|is| is);
    numeric(dialect, line).filter(|&is| is).count() >= 3
        && !(dialect.separator == Some(b'\t') && dialect.cells(line).any(is_row))
}

/// A title may hold a date or a count, but a line of mostly numbers is a point, even if a damaged one.
fn is_title(dialect: Dialect, line: &[u8], typical: &[bool]) -> bool {
    let count = |flags: &[bool]| flags.iter().filter(|&&is| is).count();
    let own: Vec<bool> = numeric(dialect, line).take(dialect.filled(line)).collect();
    let starts_with_word = typical.first() == Some(&true)
        && dialect.cells(line).next().is_some_and(|cell| cell.first().is_some_and(u8::is_ascii_alphabetic))
        && !own[0];
    count(&own) < 2 || starts_with_word || (2 * count(&own) < own.len() && count(&own) < count(typical))
}

/// pandas names the columns of a bare array 0, 1, 2 and so on.
fn is_numbered_header(dialect: Dialect, line: &[u8], data: &[&[u8]]) -> bool {
    let mut cells = dialect.cells(line).skip_while(|cell| cell.is_empty()).zip(0..);
    let has_fractions = |row: &&[u8]| row.contains(if dialect.has_decimal_commas { &b',' } else { &b'.' });
    let counts_up = cells.all(|(cell, number): (_, usize)| cell == number.to_string().as_bytes());
    counts_up && data.len() > 1 && data[1..].iter().all(has_fractions)
}

/// The mark that more of the cells have.
fn with_decimal_mark(separator: Option<u8>, rows: &[&[u8]]) -> Dialect {
    let [points, commas] = [false, true].map(|has_decimal_commas| Dialect { separator, has_decimal_commas });
    let numbers = |dialect| rows.iter().flat_map(|row| numeric(dialect, row)).filter(|&is| is).count();
    if numbers(commas) > numbers(points) { commas } else { points }
}

/// The names, if the line has those of the coordinates. NumPy and CloudCompare write them as a comment, and not
/// always with the rows' separator. Prose that mentions x, y and z has another number of words than a row has cells.
fn header(line: &[u8], rows: Dialect, width: usize) -> Option<(Vec<String>, [usize; 3], Stated)> {
    let bare = &line[line.iter().take_while(|byte| b"#/% ".contains(byte)).count()..];
    [rows.separator].into_iter().chain(SEPARATORS).find_map(|separator| {
        let dialect = Dialect { separator, ..rows };
        let names: Vec<String> =
            dialect.cells(bare).take(dialect.filled(bare).min(MAX_FIELDS)).map(super::word).collect();
        let is_sure = separator == rows.separator && !is_comment(line) && (separator.is_some() || names.len() <= width);
        let (xyz, units) = names::coordinates(&names)
            .filter(|_| names.len() == width || width == 0 || is_sure || line.starts_with(b"//X"))?;
        Some((names, xyz, units))
    })
}
