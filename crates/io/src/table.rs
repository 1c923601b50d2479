//! Points as packed little-endian records, which is how most files already hold them.

use std::sync::Arc;

use rayon::prelude::*;
use scanlore_geometry::MAX_POINTS;

use crate::error::Parsed;

/// The most values that one point may have.
pub(crate) const MAX_FIELDS: usize = 65_536;

/// The points that are worth handing to another thread.
pub(crate) const GRAIN: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Scalar {
    pub(crate) fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The smallest type that has these whole numbers.
    pub(crate) fn holding(least: i64, most: i64) -> Self {
        let holds = |scalar: &Self| scalar.range().contains(&least.into()) && scalar.range().contains(&most.into());
        [Self::U8, Self::I8, Self::U16, Self::I16, Self::U32, Self::I32].into_iter().find(holds).unwrap_or(Self::I64)
    }

    /// The values of a type of whole numbers.
    pub(crate) fn range(self) -> std::ops::Range<i128> {
        let least = if self.is_signed() { -(1 << (8 * self.size() - 1)) } else { 0 };
        least..least + (1 << (8 * self.size()))
    }

    /// Puts the nearest value of this type at the start of `out`.
    #[inline]
    pub(crate) fn store(self, value: f64, out: &mut [u8]) {
        match self {
            Self::F32 => out[..4].copy_from_slice(&(value as f32).to_le_bytes()),
            Self::F64 => out[..8].copy_from_slice(&value.to_le_bytes()),
            _ => self.store_whole(value as i64, out),
        }
    }

    /// Puts the low bytes of a whole number at the start of `out`.
    #[inline]
    pub(crate) fn store_whole(self, value: i64, out: &mut [u8]) {
        match self.size() {
            1 => out[0] = value as u8,
            2 => out[..2].copy_from_slice(&(value as u16).to_le_bytes()),
            4 => out[..4].copy_from_slice(&(value as u32).to_le_bytes()),
            _ => out[..8].copy_from_slice(&value.to_le_bytes()),
        }
    }

    /// The value that `bytes` start with.
    #[inline]
    pub(crate) fn load(self, bytes: &[u8]) -> f64 {
        match self {
            Self::U8 => bytes[0].into(),
            Self::I8 => i8::from_le_bytes(first(bytes)).into(),
            Self::U16 => u16::from_le_bytes(first(bytes)).into(),
            Self::I16 => i16::from_le_bytes(first(bytes)).into(),
            Self::U32 => u32::from_le_bytes(first(bytes)).into(),
            Self::I32 => i32::from_le_bytes(first(bytes)).into(),
            Self::U64 => u64::from_le_bytes(first(bytes)) as f64,
            Self::I64 => i64::from_le_bytes(first(bytes)) as f64,
            Self::F32 => f32::from_le_bytes(first(bytes)).into(),
            Self::F64 => f64::from_le_bytes(first(bytes)),
        }
    }
}

/// The first `N` bytes, which the caller knows to be there.
#[inline]
pub(crate) fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut array = [0; N];
    array.copy_from_slice(&bytes[..N]);
    array
}

/// How the stored number becomes the field's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coding {
    Plain,
    Bits { shift: u8, width: u8 },
    Scaled { scale: f64, offset: f64 },
}

/// One value of every point.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) scalar: Scalar,
    /// Bytes from the start of the record.
    pub(crate) at: usize,
    pub(crate) coding: Coding,
    /// Its place in an array, whose name is its own without `_` and this number.
    pub(crate) element: Option<usize>,
    /// For a column of text, the words that its values number.
    pub(crate) words: Option<Arc<[String]>>,
}

impl Field {
    pub(crate) fn new(name: impl Into<String>, scalar: Scalar, at: usize, coding: Coding) -> Self {
        Self { name: name.into(), scalar, at, coding, element: None, words: None }
    }

    /// The whole numbers that it holds, if it is neither a float nor scaled.
    pub(crate) fn range(&self) -> std::ops::Range<i128> {
        if let Coding::Bits { width, .. } = self.coding { 0..1 << width } else { self.scalar.range() }
    }

    /// Sets a value of that range, or any if it is a float.
    #[inline]
    pub(crate) fn store(&self, value: f64, record: &mut [u8]) {
        match self.coding {
            Coding::Bits { shift, width } => {
                record[self.at] = record[self.at] & !(((1 << width) - 1) << shift) | (value as u8) << shift
            }
            _ => self.scalar.store(value, &mut record[self.at..]),
        }
    }

    /// Whether it is PCL's colour, which is four bytes whatever its type says.
    pub(crate) fn is_packed_colour(&self) -> bool {
        matches!(&*self.name, "rgb" | "rgba") && self.scalar.size() == 4 && self.words.is_none()
    }

    #[inline]
    pub(crate) fn value(&self, record: &[u8]) -> f64 {
        match self.coding {
            Coding::Plain => self.scalar.load(&record[self.at..]),
            Coding::Bits { shift, width } => ((record[self.at] >> shift) & ((1 << width) - 1)).into(),
            Coding::Scaled { scale, offset } => self.scalar.load(&record[self.at..]) * scale + offset,
        }
    }
}

/// The fields of a record. Bytes that no field covers are padding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) fields: Vec<Field>,
    pub(crate) stride: usize,
}

impl Layout {
    pub(crate) fn of<'a>(fields: impl IntoIterator<Item = (&'a str, Scalar)>) -> Self {
        let mut layout = Self::default();
        fields.into_iter().for_each(|(name, scalar)| layout.push(name, scalar, Coding::Plain));
        layout
    }

    pub(crate) fn xyz(scalar: Scalar) -> Self {
        Self::of(["x", "y", "z"].map(|axis| (axis, scalar)))
    }

    pub(crate) fn push(&mut self, name: &str, scalar: Scalar, coding: Coding) {
        self.fields.push(Field::new(name, scalar, self.stride, coding));
        self.stride += scalar.size();
    }

    /// Adds `count` plain values: `name` if there is one, or else `name_0`, `name_1` and so on.
    pub(crate) fn push_array(&mut self, name: &str, scalar: Scalar, count: u64) -> Parsed<()> {
        if count > MAX_FIELDS.saturating_sub(self.fields.len()) as u64 || name.len() > 1024 {
            return Err(format!("the header gives a point more than {MAX_FIELDS} values, or an overlong name"));
        }
        match count {
            1 => self.push(name, scalar, Coding::Plain),
            _ => (0..count as usize).for_each(|index| {
                let field = Field::new(format!("{name}_{index}"), scalar, self.stride, Coding::Plain);
                self.fields.push(Field { element: Some(index), ..field });
                self.stride += scalar.size();
            }),
        }
        Ok(())
    }

    /// The index of the field with this name, or failing that with this name in another letter case.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let exact = self.fields.iter().position(|field| field.name == name);
        exact.or_else(|| self.fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)))
    }

    /// That field itself.
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.find(name).map(|index| &self.fields[index])
    }

    /// The indices of x, y and z.
    pub(crate) fn coordinates(&self) -> Parsed<[usize; 3]> {
        if let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(|name| self.find(name)) {
            return Ok([x, y, z]);
        }
        let names: Vec<_> = self.fields.iter().take(8).map(|field| field.name.as_str()).collect();
        Err(format!("it has no x, y and z coordinates; its fields start with {}", crate::error::quote(names.join(" "))))
    }

    /// Turns big-endian records into little-endian ones.
    pub(crate) fn swap_bytes(&self, records: &mut [u8]) {
        records.par_chunks_exact_mut(self.stride).with_min_len(GRAIN).for_each(|record| {
            self.fields.iter().for_each(|field| record[field.at..][..field.scalar.size()].reverse());
        });
    }

    /// The bytes that `count` records take, if `available` bytes hold them.
    pub(crate) fn size_within(&self, count: u64, available: usize) -> Parsed<usize> {
        let held = available / self.stride.max(1);
        if count > held as u64 {
            return Err(cut_off(count, held as u64));
        }
        Ok(within_limit(count)? * self.stride)
    }
}

/// Records in the buffer that they were read into, so that dropping a header moves nothing.
#[derive(Clone, Default)]
pub(crate) struct Records {
    bytes: Vec<u8>,
    start: usize,
}

impl Records {
    pub(crate) fn within(mut bytes: Vec<u8>, start: usize, size: usize) -> Self {
        bytes.truncate(start + size);
        Self { bytes, start }
    }
}

impl From<Vec<u8>> for Records {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, start: 0 }
    }
}

impl std::ops::Deref for Records {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

impl std::ops::DerefMut for Records {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }
}

pub(crate) fn cut_off(claimed: u64, held: u64) -> String {
    format!("the header claims {claimed} points, but the file holds at most {held}; it is cut off or damaged")
}

pub(crate) fn within_limit(count: u64) -> Parsed<usize> {
    if count > MAX_POINTS as u64 {
        return Err(scanlore_geometry::Error::TooManyPoints { count: count as usize }.to_string());
    }
    Ok(count as usize)
}

/// A zeroed buffer whose pages cost nothing until they are written.
pub(crate) fn zeroed(size: usize) -> Parsed<Vec<u8>> {
    // `vec!` aborts when memory is refused, so ask politely first.
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(size).map_err(|_| format!("its points need {size} bytes, which is more than is free"))?;
    drop(std::hint::black_box(probe));
    Ok(vec![0; size])
}
