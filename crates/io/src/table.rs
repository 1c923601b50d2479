//! Points as packed little-endian records, which is how most files already hold them.

use scanlore_geometry::MAX_POINTS;

use crate::error::Parsed;

/// The most values that one point may have.
pub(crate) const MAX_FIELDS: usize = 65_536;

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
}

impl Field {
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

    pub(crate) fn push(&mut self, name: &str, scalar: Scalar, coding: Coding) {
        self.fields.push(Field { name: name.into(), scalar, at: self.stride, coding });
        self.stride += scalar.size();
    }

    /// Adds `count` plain values: `name` if there is one, or else `name_0`, `name_1` and so on.
    pub(crate) fn push_array(&mut self, name: &str, scalar: Scalar, count: u64) -> Parsed<()> {
        if count > MAX_FIELDS.saturating_sub(self.fields.len()) as u64 || name.len() > 1024 {
            return Err(format!("the header gives a point more than {MAX_FIELDS} values, or an overlong name"));
        }
        match count {
            1 => self.push(name, scalar, Coding::Plain),
            _ => (0..count).for_each(|index| self.push(&format!("{name}_{index}"), scalar, Coding::Plain)),
        }
        Ok(())
    }

    /// The index of the field with this name, or failing that with this name in another letter case.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let exact = self.fields.iter().position(|field| field.name == name);
        exact.or_else(|| self.fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)))
    }

    /// The indices of x, y and z.
    pub(crate) fn coordinates(&self) -> Parsed<[usize; 3]> {
        if let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(|name| self.find(name)) {
            return Ok([x, y, z]);
        }
        let names: Vec<_> = self.fields.iter().take(8).map(|field| field.name.as_str()).collect();
        Err(format!("it has no x, y and z coordinates; its fields start with {}", crate::error::quote(names.join(" "))))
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
