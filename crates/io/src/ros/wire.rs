//! Values as ROS 1 and ROS 2 (CDR) put them on the wire. MCAP's own records are laid out as ROS 1's messages are.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

/// How a channel's messages are serialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Ros1,
    Cdr,
}

/// Every method gives nothing if the bytes end too soon.
pub(crate) struct Wire<'a> {
    bytes: &'a [u8],
    at: usize,
    encoding: Encoding,
    is_big_endian: bool,
}

/// What most messages start with.
pub(crate) struct Header {
    /// In seconds.
    pub(crate) stamp: f64,
    pub(crate) frame: String,
}

impl<'a> Wire<'a> {
    pub(crate) fn plain(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, encoding: Encoding::Ros1, is_big_endian: false }
    }

    pub(crate) fn new(message: &'a [u8], encoding: Encoding) -> Option<Self> {
        match (encoding, message) {
            (Encoding::Ros1, _) => Some(Self::plain(message)),
            (Encoding::Cdr, [0, order @ (0 | 1), _, _, bytes @ ..]) => {
                Some(Self { bytes, at: 0, encoding, is_big_endian: *order == 0 })
            }
            _ => None,
        }
    }

    pub(crate) fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.bytes.get(self.at..)?.get(..count)?;
        self.at += count;
        Some(bytes)
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at.min(self.bytes.len())..]
    }

    /// A number's bytes, lowest first. CDR aligns each to its size.
    fn number<const N: usize>(&mut self) -> Option<[u8; N]> {
        if self.encoding == Encoding::Cdr {
            self.at = self.at.next_multiple_of(N);
        }
        let mut bytes: [u8; N] = self.take(N)?.try_into().ok()?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    pub(crate) fn u8(&mut self) -> Option<u8> {
        self.number().map(u8::from_le_bytes)
    }

    pub(crate) fn u16(&mut self) -> Option<u16> {
        self.number().map(u16::from_le_bytes)
    }

    /// A `uint32`, which these messages use for sizes alone.
    pub(crate) fn size(&mut self) -> Option<usize> {
        self.number().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    pub(crate) fn u64(&mut self) -> Option<u64> {
        self.number().map(u64::from_le_bytes)
    }

    pub(crate) fn doubles(&mut self, count: usize) -> Option<Vec<f64>> {
        (0..count).map(|_| self.number().map(f64::from_le_bytes)).collect()
    }

    pub(crate) fn bytes(&mut self) -> Option<&'a [u8]> {
        self.size().and_then(|count| self.take(count))
    }

    pub(crate) fn text(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes()?).trim_end_matches('\0').into())
    }

    /// The name of a tf frame, which may start with a slash in ROS 1.
    pub(crate) fn frame(&mut self) -> Option<String> {
        Some(self.text()?.trim_start_matches('/').into())
    }

    pub(crate) fn header(&mut self) -> Option<Header> {
        if self.encoding == Encoding::Ros1 {
            let _sequence = self.size()?;
        }
        Some(Header { stamp: self.size()? as f64 + self.size()? as f64 * 1e-9, frame: self.frame()? })
    }

    /// A `geometry_msgs/Transform`, which is itself nothing if it is not a finite pose.
    pub(crate) fn transform(&mut self) -> Option<Option<Isometry3<f64>>> {
        let [x, y, z, i, j, k, w] = self.doubles(7)?[..] else { return None };
        let turn = UnitQuaternion::try_new(Quaternion::new(w, i, j, k), 0.5)
            .filter(|_| (x + y + z + i + j + k + w).is_finite());
        Some(turn.map(|turn| Isometry3::from_parts(Vector3::new(x, y, z).into(), turn)))
    }
}
