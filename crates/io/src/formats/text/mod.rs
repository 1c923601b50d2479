//! Tables of points as people and programs save them: XYZ, CSV, TXT and Leica's PTS.

mod kinds;
mod names;
mod shape;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::blocks::{Blocks, line_number, lines};
use crate::error::{Parsed, quote};
use crate::table::{Coding, Layout, Scalar, cut_off};
use crate::{CloudFile, poses};
use kinds::{Kinds, Storage, is_missing};
use shape::{Shape, is_blank, is_comment};

/// The types of the columns are first guessed from this many rows, which nearly always saves a second pass.
const GUESS_ROWS: usize = 2000;

pub(super) fn read(bytes: Vec<u8>) -> Parsed<CloudFile> {
    let mut file = table(decode(&bytes).as_bytes(), false)?;
    name_by_convention(&mut file, &[&["intensity"], &["red", "green", "blue"]]);
    Ok(file)
}

/// PTS has a line with the count before each scan.
pub(super) fn read_pts(bytes: Vec<u8>) -> Parsed<CloudFile> {
    let text = decode(&bytes);
    if lines(text.as_bytes()).map(count).eq([Some(0)]) {
        return CloudFile::new("PTS", Layout::xyz(Scalar::F64), Vec::new());
    }
    let mut file = table(text.as_bytes(), true)?;
    let claimed = lines(text.as_bytes()).filter_map(count).reduce(u64::saturating_add);
    match claimed.filter(|&claimed| claimed != file.len() as u64) {
        Some(claimed) if claimed > file.len() as u64 => return Err(cut_off(claimed, file.len() as u64)),
        Some(claimed) => return Err(format!("its counts add up to {claimed} points, but it has {}", file.len())),
        None => {}
    }
    name_by_convention(&mut file, &[&["intensity"], &["red", "green", "blue"], &["intensity", "red", "green", "blue"]]);
    Ok(CloudFile { format: "PTS", ..file })
}

/// Whether the top of a file is that of a cloud, and not of notes, poses or a list of objects.
pub(crate) fn is_cloud(top: &[u8]) -> bool {
    let text = decode(top);
    let text = text.rsplit_once(['\n', '\r']).map_or(&*text, |(whole_lines, _)| whole_lines);
    let Ok(shape) = Shape::of(text.as_bytes()) else { return false };
    let is_bare = shape.xyz[0] == 0 || shape.header.is_some();
    is_bare && !names::has_turns(&shape.names) && poses::parse(text).is_err()
}

/// UTF-8, or what a byte-order mark names.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn count(line: &[u8]) -> Option<u64> {
    line.iter().all(u8::is_ascii_digit).then(|| str::from_utf8(line).ok()?.parse().ok())?
}

/// The text of a cell.
fn word(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).trim().replace("\"\"", "\"")
}

fn table(text: &[u8], has_counts: bool) -> Parsed<CloudFile> {
    let shape = Shape::of(text)?;
    let body = &text[shape.start..];
    // Files that were joined repeat their header.
    let is_row = |line: &[u8]| {
        !(is_comment(line) || is_blank(line) || Some(line) == shape.header || (has_counts && count(line).is_some()))
    };
    let rows = Blocks::new(body, line_number(text, body) - 1, is_row);
    let width = shape.names.len();
    let guess = parse(&rows.first(GUESS_ROWS.min(body.len() / width + 1)).0, &shape, &vec![Kinds::default(); width])?;
    if rows.count() > body.len() / (width - 1) + 1 {
        return Err(format!("many of its lines have fewer than the {width} values of the first"));
    }
    let mut parsed = parse(&rows, &shape, &guess.kinds)?;
    if storages(&shape, &parsed.kinds) != storages(&shape, &guess.kinds) {
        parsed = parse(&rows, &shape, &std::mem::take(&mut parsed).kinds)?;
    }
    let Parse { mut layout, mut records, kinds, words } = parsed;
    number_words(&mut layout, &mut records, &storages(&shape, &kinds), &words);
    let mut kept =
        layout.fields.iter().flat_map(|field| field.words.iter().flat_map(|words| words.iter())).chain(&shape.names);
    if let Some(word) = kept.find(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(format!("{} is not UTF-8; save the file in that encoding", quote(word)));
    }
    for (field, name) in layout.fields.iter_mut().zip(&shape.names) {
        field.name = name.clone();
    }
    for (column, axis) in shape.xyz.into_iter().zip(["x", "y", "z"]) {
        layout.fields[column].name = axis.into();
    }
    let mut kinds = kinds.iter();
    layout.fields.retain(|field| !(kinds.next().is_some_and(|kinds| kinds.is_empty()) && field.name.is_empty()));
    for (field, number) in layout.fields.iter_mut().zip(1..).filter(|(field, _)| field.name.is_empty()) {
        field.name = unnamed(number);
    }
    let file = CloudFile { units: shape.units, ..CloudFile::new("text", layout, records)? };
    if shape.header.is_none() && starts_with_point_numbers(&file) {
        return Err(
            "its first column seems to number the points; add a header that names the columns, such as id,y,x,z".into(),
        );
    }
    Ok(file)
}

#[derive(Default)]
struct Parse<'a> {
    layout: Layout,
    records: Vec<u8>,
    kinds: Vec<Kinds>,
    /// For each block, the cells of the columns of words, row by row.
    words: Vec<Vec<&'a [u8]>>,
}

fn storages(shape: &Shape, kinds: &[Kinds]) -> Vec<Storage> {
    let storage =
        |column| if shape.xyz.contains(&column) { Storage::Number(Scalar::F64) } else { kinds[column].storage() };
    (0..kinds.len()).map(storage).collect()
}

/// Reads the rows as if their columns had these kinds, and finds the kinds that they do have.
fn parse<'a>(
    rows: &Blocks<'a, impl Fn(&[u8]) -> bool + Copy + Sync>,
    shape: &Shape,
    kinds: &[Kinds],
) -> Parsed<Parse<'a>> {
    let (storages, dialect, mut layout) = (storages(shape, kinds), shape.dialect, Layout::default());
    for storage in &storages {
        layout.push("", if let Storage::Number(scalar) = *storage { scalar } else { Scalar::U32 }, Coding::Plain);
    }
    let columns: Vec<_> =
        (0..kinds.len()).map(|at| (layout.fields[at].at, storages[at], shape.xyz.contains(&at))).collect();
    let fresh = || (vec![Kinds::default(); kinds.len()], Vec::new());
    let (records, states) = rows.parse(layout.stride, fresh, |(kinds, words), line, record| {
        let mut cells = dialect.cells(line);
        for (&(at, storage, is_coordinate), kinds) in columns.iter().zip(kinds) {
            let cell = cells.next().ok_or_else(|| uneven(line, shape))?;
            if is_coordinate {
                let value = dialect.number(cell).or_else(|| is_missing(cell).then_some(f64::NAN));
                Scalar::F64
                    .store(value.ok_or_else(|| not_a_number(cell, dialect.has_decimal_commas))?, &mut record[at..]);
            } else {
                kinds.take(cell, dialect, storage, &mut record[at..]);
                words.extend((storage == Storage::Words).then_some(cell));
            }
        }
        if cells.all(<[u8]>::is_empty) { Ok(()) } else { Err(uneven(line, shape)) }
    })?;
    let kinds = (0..kinds.len()).map(|at| states.iter().fold(Kinds::default(), |all, state| all.join(state.0[at])));
    Ok(Parse { layout, records, kinds: kinds.collect(), words: states.into_iter().map(|state| state.1).collect() })
}

fn uneven(line: &[u8], shape: &Shape) -> String {
    let (own, expected) = (shape.dialect.filled(line), shape.names.len());
    let hint = match shape.dialect.separator {
        Some(b',') if own > expected => "; commas cannot both part values and mark decimals",
        _ if own < expected => "; the file may be cut off",
        _ => "",
    };
    format!("has {own} values, but there are {expected} columns: {}{hint}", quote(line))
}

fn not_a_number(cell: &[u8], has_decimal_commas: bool) -> String {
    let mark = if has_decimal_commas { "comma" } else { "point" };
    format!("has the coordinate {}, which is not a number with a decimal {mark} and no other separator", quote(cell))
}

/// Gives each word of a column a number, in the order in which they first appear.
fn number_words(layout: &mut Layout, records: &mut [u8], storages: &[Storage], cells: &[Vec<&[u8]>]) {
    let fields = layout.fields.iter_mut().zip(storages).filter(|(_, storage)| **storage == Storage::Words);
    let mut columns: Vec<_> = fields.map(|(field, _)| (field, FxHashMap::default(), Vec::new())).collect();
    let mut cells = cells.iter().flatten();
    for record in records.chunks_exact_mut(layout.stride).take(if columns.is_empty() { 0 } else { usize::MAX }) {
        for ((field, numbers, words), &cell) in columns.iter_mut().zip(cells.by_ref()) {
            let number = *numbers.entry(cell).or_insert_with(|| {
                words.push(word(cell));
                words.len() - 1
            });
            Scalar::U32.store_whole(number as i64, &mut record[field.at..]);
        }
    }
    columns.into_iter().for_each(|(field, _, words)| field.words = Some(words.into()));
}

fn unnamed(number: usize) -> String {
    format!("column_{number}")
}

/// Surveyors' files start with a point number, and whether east or north comes next is a matter of habit.
fn starts_with_point_numbers(file: &CloudFile) -> bool {
    let fourth = file.layout.fields.get(file.xyz[2] + 1).filter(|field| field.scalar == Scalar::F64);
    let firsts = || file.positions().map(|[x, _, _]| x);
    let is_unlike = || {
        firsts().is_sorted_by(|a, b| a < b)
            || file.positions().filter(|[_, y, _]| y.fract() != 0.0).count() > file.len() / 2
    };
    fourth.is_some() && file.len() > 2 && firsts().all(|x| x.fract() == 0.0) && is_unlike()
}

/// Names the columns after the coordinates of a file without a header, if a convention has as many.
fn name_by_convention(file: &mut CloudFile, conventions: &[&[&str]]) {
    let rest = &mut file.layout.fields[3..];
    let fits = |names: &&&[&str]| {
        let mut columns = rest.iter().zip(**names).zip(4..);
        names.len() == rest.len()
            && columns.all(|((field, name), number)| {
                field.name == unnamed(number)
                    && field.words.is_none()
                    && (*name == "intensity" || field.scalar == Scalar::U8)
            })
    };
    let names = conventions.iter().find(fits).copied().unwrap_or_default();
    rest.iter_mut().zip(names).for_each(|(field, &name)| field.name = name.into());
}
