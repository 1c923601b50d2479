//! The type of a column of text, which is the smallest that holds all of its cells.

use crate::formats::cells::Dialect;
use crate::table::Scalar;

/// The kinds of cell that a column has, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Kinds(u8);

const MISSING: u8 = 1;
const BYTE: u8 = 2;
const SHORT: u8 = 4;
const INT: u8 = 8;
/// A whole number that a double holds, and one that it would round.
const LONG: u8 = 16;
const WIDE: u8 = 32;
const FRACTION: u8 = 64;
const WORD: u8 = 128;

/// How a column is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Number(Scalar),
    Words,
}

/// Whether a cell stands for no value.
pub(super) fn is_missing(cell: &[u8]) -> bool {
    is_spreadsheet_error(cell)
        || ["", "na", "n/a", "null"].iter().any(|missing| cell.eq_ignore_ascii_case(missing.as_bytes()))
}

/// Whether text starts with what a spreadsheet saves for a formula that failed.
pub(super) fn is_spreadsheet_error(text: &[u8]) -> bool {
    ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!"]
        .iter()
        .any(|error| text.starts_with(error.as_bytes()))
}

impl Kinds {
    /// Notes a cell's kind, and stores its number if `storage` is for numbers.
    #[inline]
    pub(super) fn take(&mut self, cell: &[u8], dialect: Dialect, storage: Storage, out: &mut [u8]) {
        let number = dialect.number(cell);
        let value = number.unwrap_or(f64::NAN);
        let mut whole = value as i64;
        self.0 |= match whole {
            _ if number.is_none() && is_missing(cell) => MISSING,
            _ if number.is_none() => WORD,
            _ if value.abs() >= 9e15 && cell.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-')) => {
                let exact = str::from_utf8(cell).ok().and_then(|text| text.parse().ok());
                whole = exact.unwrap_or(0);
                if exact.is_some() { WIDE } else { WORD }
            }
            _ if whole as f64 != value || value.abs() >= 9e15 => FRACTION,
            0..=255 => BYTE,
            256..=65_535 => SHORT,
            _ if i32::try_from(whole).is_ok() => INT,
            _ => LONG,
        };
        match storage {
            Storage::Number(Scalar::F64) => Scalar::F64.store(value, out),
            Storage::Number(scalar) => scalar.store_whole(whole, out),
            Storage::Words => {}
        }
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == MISSING
    }

    pub(super) fn storage(self) -> Storage {
        let has = |kinds: u8| self.0 & kinds != 0;
        if has(WORD) || (has(WIDE) && has(MISSING | FRACTION)) {
            return Storage::Words;
        }
        let widest =
            [(WIDE, Scalar::I64), (MISSING | FRACTION | LONG, Scalar::F64), (INT, Scalar::I32), (SHORT, Scalar::U16)];
        Storage::Number(widest.into_iter().find(|&(kinds, _)| has(kinds)).map_or(Scalar::U8, |(_, scalar)| scalar))
    }
}
