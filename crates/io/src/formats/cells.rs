//! The cells of a line of text, and the numbers in them.

/// How a file writes its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dialect {
    /// What parts the cells, unless runs of spaces and tabs do.
    pub(super) separator: Option<u8>,
    pub(super) has_decimal_commas: bool,
}

impl Dialect {
    /// The cells, trimmed and without their quotes. A doubled quote within one stays doubled.
    #[inline]
    pub(super) fn cells(self, line: &[u8]) -> Cells<'_> {
        Cells { rest: Some(line), separator: self.separator }
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled(self, line: &[u8]) -> usize {
        self.cells(line).zip(1..).filter(|(cell, _)| !cell.is_empty()).last().map_or(0, |(_, count)| count)
    }

    #[inline]
    pub(super) fn number(self, cell: &[u8]) -> Option<f64> {
        if !self.has_decimal_commas {
            return fast_float2::parse(cell).ok().or_else(|| unusual_number(cell));
        }
        let mut buffer = [0; 48];
        let swapped = buffer.get_mut(..cell.len())?;
        for (out, &byte) in swapped.iter_mut().zip(cell) {
            // A point among decimal commas parts thousands, or is from another file.
            *out = match byte {
                b',' => b'.',
                b'.' => b',',
                other => other,
            };
        }
        fast_float2::parse(&*swapped).ok().or_else(|| unusual_number(swapped))
    }
}

/// Microsoft's spellings of NaN, and numbers with a typographic minus or no-break spaces around them.
#[cold]
fn unusual_number(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?.trim();
    if ["nan(", "1.#QNAN", "1.#IND"].iter().any(|nan| text.trim_start_matches('-').starts_with(nan)) {
        return Some(f64::NAN);
    }
    text.strip_prefix('\u{2212}').map_or_else(|| text.parse().ok(), |size| size.parse().ok().map(|size: f64| -size))
}

pub(super) struct Cells<'a> {
    rest: Option<&'a [u8]>,
    separator: Option<u8>,
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let (rest, separator) = (self.rest?, self.separator);
        let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t') && Some(*byte) != separator;
        let rest = &rest[rest.iter().take_while(|byte| is_blank(byte)).count()..];
        if rest.is_empty() && separator.is_none() {
            return None;
        }
        let quoted = if rest.first() == Some(&b'"') { quoted_length(rest) } else { 0 };
        let end = match separator {
            Some(separator) => rest[quoted..].iter().position(|&byte| byte == separator),
            None => rest[quoted..].iter().position(is_blank),
        };
        self.rest = end.map(|end| &rest[quoted + end + 1..]);
        let cell = end.map_or(rest, |end| &rest[..quoted + end]).trim_ascii_end();
        Some(if quoted > 0 && quoted == cell.len() { cell[1..quoted - 1].trim_ascii() } else { cell })
    }
}

/// The bytes up to and including the closing quote, or 0 if there is none.
fn quoted_length(cell: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = cell[at..].iter().position(|&byte| byte == b'"') {
        at += found + 1;
        if cell.get(at) != Some(&b'"') {
            return at;
        }
        at += 1;
    }
    0
}
