//! The vertex element of PLY files: ascii, and binary in both byte orders.

use super::ply_header::{Element, Encoding, Header, Property, header};
use super::rows::{self, Lines};
use crate::CloudFile;
use crate::error::{Parsed, quote};
use crate::table::{Coding, Layout, Records};

/// A list's length is laid out under this name, which no property can have, and dropped once it is checked.
const LENGTH: &str = " ";

const UNEVEN_LISTS: &str = "vertex properties that are lists of varying length are not supported";

pub(super) fn read(bytes: Vec<u8>) -> Parsed<CloudFile> {
    let mut lines = Lines::new(&bytes);
    let Header { encoding, elements, comments } = header(&mut lines)?;
    let index = elements.iter().position(|element| element.name.eq_ignore_ascii_case("vertex"));
    let index = index.ok_or("it has no vertex element")?;
    for element in &elements[..index] {
        skip(&mut lines, element, encoding)
            .ok_or_else(|| format!("it is cut off in element {}", quote(&element.name)))?;
    }
    let vertex = &elements[index];
    let mut layout = layout(lines.clone(), vertex, encoding)?;
    let is_last = elements[index + 1..].iter().all(|element| element.count == 0);
    let has_lists = vertex.properties.iter().any(|property| property.length.is_some());
    let explain = |cause| if has_lists { format!("{cause} (note that {UNEVEN_LISTS})") } else { cause };

    let records = if encoding == Encoding::Ascii {
        let records = rows::read(&mut lines, &mut layout, vertex.count).map_err(explain)?;
        rows::expect_end(lines.next().filter(|_| is_last).unwrap_or_default(), vertex.count)?;
        records.into()
    } else {
        let start = bytes.len() - lines.rest.len();
        binary(bytes, start, &layout, vertex.count, encoding, is_last).map_err(explain)?
    };
    for length in layout.fields.iter().filter(|field| field.name == LENGTH) {
        if records.chunks_exact(layout.stride).any(|record| length.value(record) != length.value(&records)) {
            return Err(UNEVEN_LISTS.into());
        }
    }
    layout.fields.retain(|field| field.name != LENGTH);

    let format = if encoding == Encoding::Ascii { "PLY ascii" } else { "PLY binary" };
    let mut file = CloudFile::new(format, layout, records)?;
    // Viewers would look for a texture that an output does not have.
    file.adopt_comments(comments.into_iter().filter(|comment| !comment.starts_with("TextureFile")));
    Ok(file)
}

fn skip(lines: &mut Lines, element: &Element, encoding: Encoding) -> Option<()> {
    // A row with properties takes at least a byte, so the loop ends with the file.
    for _ in 0..if element.properties.is_empty() { 0 } else { element.count } {
        row_lengths(lines, element, encoding)?;
    }
    Some(())
}

/// Passes over one row, and gives the number of values of each property.
fn row_lengths(lines: &mut Lines, element: &Element, encoding: Encoding) -> Option<Vec<usize>> {
    if encoding == Encoding::Ascii {
        let mut values = Vec::new();
        rows::split(lines.next()?, &mut values)?;
        let mut values = values.as_slice();
        let pass = |property: &Property| {
            let length = if property.length.is_some() { values.split_off_first()?.parse().ok()? } else { 1 };
            values = values.get(length..).unwrap_or_default();
            Some(length)
        };
        return element.properties.iter().map(pass).collect();
    }
    let pass = |property: &Property| {
        let length = property.length.map_or(Some(1.0), |scalar| encoding.take(scalar, &mut lines.rest))? as usize;
        lines.rest.split_off(..length.checked_mul(property.scalar.size())?).map(|_| length)
    };
    element.properties.iter().map(pass).collect()
}

/// Lists, which is how PCL writes descriptors, take their lengths from the first row.
fn layout(mut lines: Lines, vertex: &Element, encoding: Encoding) -> Parsed<Layout> {
    let lengths = row_lengths(&mut lines, vertex, encoding).unwrap_or_else(|| vec![1; vertex.properties.len()]);
    let mut layout = Layout::default();
    for (property, length) in vertex.properties.iter().zip(lengths) {
        if let Some(scalar) = property.length {
            layout.push(LENGTH, scalar, Coding::Plain);
        }
        layout.push_array(&property.name, property.scalar, length as u64)?;
    }
    layout.coordinates().map(|_| layout)
}

fn binary(
    mut bytes: Vec<u8>,
    start: usize,
    layout: &Layout,
    count: u64,
    order: Encoding,
    is_last: bool,
) -> Parsed<Records> {
    let end = start + layout.size_within(count, bytes.len() - start)?;
    if is_last {
        rows::expect_end(&bytes[end..], count)?;
    }
    bytes.truncate(end);
    bytes.shrink_to_fit();
    let mut records = Records::within(bytes, start, end - start);
    if order == Encoding::Big {
        layout.swap_bytes(&mut records);
    }
    Ok(records)
}
