//! The MCAP container: one pass over its messages, and a way back to each.
//!
//! Only the data section is read, so a file needs no index. Every size is checked against the file before use.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::wire::{Encoding, Wire};
use crate::error::{Parsed, quote};
use crate::table::first;
use crate::{Error, disk};

const MAGIC: &[u8; 8] = b"\x89MCAP0\r\n";
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const FOOTER: u8 = 2;
const SCHEMA: u8 = 3;
const CHANNEL: u8 = 4;
const MESSAGE: u8 = 5;
const CHUNK: u8 = 6;
const DATA_END: u8 = 15;
/// An opcode and a length.
const HEAD: usize = 9;
/// The most bytes that a chunk or a message may unpack to.
const MAX_UNPACKED: u64 = 4 << 30;

const CUT_OFF: &str = "it is cut off or damaged; `mcap recover` saves what is left of a recording that never finished";

pub(super) struct Channel {
    pub(super) topic: String,
    /// The messages' type, without ROS 2's `msg/`.
    pub(super) kind: String,
    /// Nothing for messages that are not ROS's.
    pub(super) encoding: Option<Encoding>,
}

/// One file, with the chunk that was last unpacked from it.
struct Volume {
    path: PathBuf,
    last: Mutex<(u64, Arc<Vec<u8>>)>,
}

/// Where a message is.
#[derive(Clone)]
pub(crate) struct Place {
    volume: Arc<Volume>,
    /// The compressed chunk that it is in, if any.
    chunk: Option<Range<u64>>,
    /// Its bytes within the unpacked chunk, or else within the file.
    bytes: Range<u64>,
    encoding: Encoding,
}

/// A message as the pass meets it.
pub(super) struct Message<'a> {
    /// When it was recorded, in seconds.
    pub(super) logged: f64,
    pub(super) bytes: &'a [u8],
    pub(super) place: Option<Place>,
}

/// A record of the data section, with its opcode and length.
struct Unit {
    start: u64,
    record: Vec<u8>,
}

/// Calls `visit` for each message, in the order of the file.
pub(super) fn each_message(path: &Path, mut visit: impl FnMut(&Channel, Message) -> Parsed<()>) -> Result<(), Error> {
    let mut units = Units::open(path)?;
    let volume = Arc::new(Volume { path: path.into(), last: Mutex::default() });
    let (mut kinds, mut channels) = (HashMap::new(), HashMap::new());
    loop {
        let batch = units.batch().map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Error::malformed(path)(CUT_OFF),
            _ => Error::io(path)(cause),
        })?;
        if batch.is_empty() {
            return Ok(());
        }
        let contents: Vec<_> = batch.par_iter().map(Unit::contents).collect();
        for (unit, contents) in batch.iter().zip(contents) {
            let contents = contents.map_err(Error::malformed(path))?;
            let (mut wire, is_packed) = (Wire::plain(&contents), matches!(contents, Cow::Owned(_)));
            let place = |bytes: &[u8], encoding| {
                let (base, start) = if is_packed { (&*contents, 0) } else { (&*unit.record, unit.start) };
                let start = start + (bytes.as_ptr().addr() - base.as_ptr().addr()) as u64;
                let chunk = is_packed.then(|| unit.start..unit.start + unit.record.len() as u64);
                Place { volume: volume.clone(), chunk, bytes: start..start + bytes.len() as u64, encoding }
            };
            let mut next = || {
                let opcode = wire.u8()?;
                let mut body = Wire::plain(wire.u64().and_then(|size| wire.take(size.try_into().ok()?))?);
                match opcode {
                    SCHEMA => _ = kinds.insert(body.u16()?, body.text()?.replace("/msg/", "/")),
                    CHANNEL => _ = channels.insert(body.u16()?, channel(&mut body, &kinds)?),
                    MESSAGE => {
                        let channel = channels.get(&body.u16()?)?;
                        let (_sequence, logged, _published) = (body.size()?, body.u64()? as f64 * 1e-9, body.u64()?);
                        let place = channel.encoding.map(|encoding| place(body.rest(), encoding));
                        return Some((
                            visit(channel, Message { logged, bytes: body.rest(), place }),
                            wire.rest().is_empty(),
                        ));
                    }
                    _ => {}
                }
                Some((Ok(()), wire.rest().is_empty()))
            };
            let mut is_done = contents.is_empty();
            while !is_done {
                let (visited, is_last) = next().ok_or_else(|| Error::malformed(path)(CUT_OFF))?;
                is_done = visited.map(|()| is_last).map_err(Error::malformed(path))?;
            }
        }
    }
}

fn channel(body: &mut Wire, kinds: &HashMap<u16, String>) -> Option<Channel> {
    let (kind, topic) = (kinds.get(&body.u16()?).cloned().unwrap_or_default(), body.text()?);
    let encoding = match &*body.text()? {
        "ros1" => Some(Encoding::Ros1),
        "cdr" => Some(Encoding::Cdr),
        _ => None,
    };
    Some(Channel { topic, kind, encoding })
}

struct Units {
    file: BufReader<File>,
    at: u64,
    size: u64,
    is_done: bool,
}

impl Units {
    fn open(path: &Path) -> Result<Self, Error> {
        let size = path.metadata().map_err(Error::io(path))?.len();
        let part = |start, size: u64| disk::read_part(path, start, size.min(8) as usize).map_err(Error::io(path));
        match part(0, size)? {
            start if start.is_empty() => return Err(Error::malformed(path)("the file is empty")),
            start if start != MAGIC => return Err(Error::malformed(path)("it does not start as an MCAP file does")),
            _ if size < 16 || part(size - 8, 8)? != MAGIC => return Err(Error::malformed(path)(CUT_OFF)),
            _ => {}
        }
        let mut file = BufReader::new(File::open(path).map_err(Error::io(path))?);
        file.seek_relative(8).map_err(Error::io(path))?;
        Ok(Self { file, at: 8, size, is_done: false })
    }

    /// The next records that matter: a chunk for each thread and one more, or many small ones.
    fn batch(&mut self) -> io::Result<Vec<Unit>> {
        let (mut batch, mut chunks, start) = (Vec::new(), 0, self.at);
        while !self.is_done
            && (batch.is_empty() || (chunks <= rayon::current_num_threads() && self.at - start < 16 << 20))
        {
            let mut head = [0; HEAD];
            self.file.read_exact(&mut head)?;
            let length = u64::from_le_bytes(first(&head[1..]));
            if length > self.size.saturating_sub(self.at + HEAD as u64) {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if (SCHEMA..=CHUNK).contains(&head[0]) {
                let mut record = head.to_vec();
                record.try_reserve_exact(length as usize)?;
                self.file.by_ref().take(length).read_to_end(&mut record)?;
                batch.push(Unit { start: self.at, record });
            } else {
                self.file.seek_relative(length as i64)?;
            }
            (self.at, chunks) = (self.at + HEAD as u64 + length, chunks + usize::from(head[0] == CHUNK));
            self.is_done = matches!(head[0], DATA_END | FOOTER);
        }
        Ok(batch)
    }
}

impl Unit {
    /// Its records, which are borrowed unless they had to be unpacked.
    fn contents(&self) -> Parsed<Cow<'_, [u8]>> {
        if self.record.first() != Some(&CHUNK) {
            return Ok((&self.record).into());
        }
        let mut wire = Wire::plain(&self.record);
        let mut fields = || {
            let (_times, size, checksum, method) = (wire.take(HEAD + 16)?, wire.u64()?, wire.size()?, wire.text()?);
            Some((size, checksum, method, wire.u64().and_then(|size| wire.take(size.try_into().ok()?))?))
        };
        let (size, checksum, method, packed) = fields().ok_or(CUT_OFF)?;
        if size > MAX_UNPACKED {
            return Err(format!("a chunk claims {size} bytes, which is over the limit of 4 GiB"));
        }
        let contents: Cow<[u8]> = match &*method {
            "" => packed.into(),
            "zstd" => unpack(zstd::Decoder::with_buffer(packed), size)?.into(),
            "lz4" => unpack(Ok(lz4_flex::frame::FrameDecoder::new(packed)), size)?.into(),
            _ => return Err(format!("its compression {} is neither zstd nor lz4", quote(method))),
        };
        let is_sound =
            contents.len() as u64 == size && (checksum == 0 || crc32fast::hash(&contents) as usize == checksum);
        if is_sound {
            Ok(contents)
        } else {
            Err("a chunk does not match its size or checksum; the file is damaged".into())
        }
    }
}

/// Memory grows with what there really is, and not with what a header claims.
fn unpack(decoder: io::Result<impl Read>, limit: u64) -> Parsed<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit.min(16 << 20) as usize + 1);
    let read = decoder.and_then(|decoder| decoder.take(limit + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|cause| format!("its compressed data is damaged ({cause})"))
}

impl Place {
    pub(crate) fn path(&self) -> &Path {
        &self.volume.path
    }

    pub(crate) fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    /// Reads the message again, and decodes it.
    pub(crate) fn load<T>(&self, decode: impl FnOnce(Wire) -> Parsed<T>) -> Result<T, Error> {
        let path = self.path();
        let read = |span: &Range<u64>| {
            disk::read_part(path, span.start, (span.end - span.start) as usize).map_err(Error::io(path))
        };
        let Some(chunk) = &self.chunk else {
            return self.decode(&read(&self.bytes)?, decode).map_err(Error::malformed(path));
        };
        let last = || self.volume.last.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, mut contents) = last().clone();
        if start != chunk.start {
            let unit = Unit { start: chunk.start, record: read(chunk)? };
            contents = Arc::new(unit.contents().map_err(Error::malformed(path))?.into_owned());
            *last() = (chunk.start, contents.clone());
        }
        let bytes = contents.get(self.bytes.start as usize..self.bytes.end as usize).ok_or(CUT_OFF.into());
        bytes.and_then(|bytes| self.decode(bytes, decode)).map_err(Error::malformed(path))
    }

    /// Decodes the message from its `bytes`. rosbag2 can compress each message by itself.
    pub(super) fn decode<T>(&self, bytes: &[u8], decode: impl FnOnce(Wire) -> Parsed<T>) -> Parsed<T> {
        let is_packed = self.encoding == Encoding::Cdr && bytes.starts_with(&ZSTD_MAGIC);
        let unpacked = is_packed.then(|| unpack(zstd::Decoder::with_buffer(bytes), MAX_UNPACKED)).transpose()?;
        decode(Wire::new(unpacked.as_deref().unwrap_or(bytes), self.encoding).ok_or("a message is not in plain CDR")?)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        (self.path(), &self.chunk, &self.bytes) == (other.path(), &other.chunk, &other.bytes)
    }
}

impl std::fmt::Debug for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Place").field("path", &self.path()).field("bytes", &self.bytes).finish_non_exhaustive()
    }
}
