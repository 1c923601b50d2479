//! Writing every point and attribute of a file, with or without labels.

mod binary;
mod columns;
mod kitti_label;
#[cfg(feature = "las")]
pub(crate) mod las;
mod pcd;
mod ply;
pub(crate) mod text;

use std::io::{self, Write};
use std::path::Path;
use std::{fmt, str::FromStr};

use crate::axes::choose;
use crate::error::quote;
use crate::{CloudFile, Error, disk};

/// A format without text numbers the words of a column, and lists this many at most in its header.
const MAX_WORDS: usize = 10_000;

/// A format that clouds are written in, spelled as its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Binary little-endian PLY.
    Ply,
    /// PCD: binary, or ascii if the coordinates need doubles.
    Pcd,
    /// LAS, with labels in extra bytes.
    Las,
    /// The same, compressed. A COPC file stays one.
    Laz,
    /// Text parted by commas.
    Csv,
    /// Text parted by spaces.
    Xyz,
    /// Text parted by spaces.
    Txt,
    /// Text parted by tabs.
    Tsv,
    /// SemanticKITTI's labels, without the points. Instances are numbered afresh in each file.
    Label,
}

impl Format {
    const ALL: [Self; 9] =
        [Self::Ply, Self::Pcd, Self::Las, Self::Laz, Self::Csv, Self::Xyz, Self::Txt, Self::Tsv, Self::Label];

    /// The format of an input if that can hold labels, or else the nearest that can.
    pub fn for_input(path: &Path) -> Self {
        let extension = disk::extension(path);
        if extension == "asc" { Self::Txt } else { extension.parse().unwrap_or(Self::Ply) }
    }

    /// Whether it has no place for a CRS, which then goes into a `.prj` file; see [`CloudFile::wkt`].
    pub fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Xyz | Self::Txt | Self::Tsv)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &Self::ALL)
    }
}

/// A further column of unsigned numbers.
#[derive(Clone, Copy)]
struct Label<'a> {
    name: &'static str,
    description: &'static str,
    values: &'a [u32],
}

impl CloudFile {
    /// Fails if `format` cannot hold all of this file.
    pub fn check_format(&self, format: Format) -> Result<(), Error> {
        self.misfit(format).map_or(Ok(()), |cause| Err(Error::malformed(&self.path)(cause)))
    }

    /// Writes every point in order, with exact coordinates and all its attributes.
    pub fn write(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        self.write_with(format, out, &[])
    }

    /// As [`CloudFile::write`], plus `class` and `instance`, which need one value for each point.
    ///
    /// Fields that had those names become `input_class` and `input_instance`.
    pub fn write_labelled(
        &self,
        format: Format,
        out: &mut impl Write,
        classes: &[u32],
        instances: &[u32],
    ) -> io::Result<()> {
        if classes.len() != self.len() || instances.len() != self.len() {
            let cause =
                format!("{} classes and {} instances for {} points", classes.len(), instances.len(), self.len());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let labels = [
            Label { name: "class", description: "Discovered class; 0 is none", values: classes },
            Label { name: "instance", description: "Object id; 0 is none", values: instances },
        ];
        self.write_with(format, out, &labels)
    }

    /// [`CloudFile::write`] as PLY.
    pub fn write_ply(&self, out: &mut impl Write) -> io::Result<()> {
        self.write(Format::Ply, out)
    }

    /// [`CloudFile::write_labelled`] as PLY.
    pub fn write_labelled_ply(&self, out: &mut impl Write, classes: &[u32], instances: &[u32]) -> io::Result<()> {
        self.write_labelled(Format::Ply, out, classes, instances)
    }

    fn write_with(&self, format: Format, out: &mut dyn Write, labels: &[Label]) -> io::Result<()> {
        if let Some(cause) = self.misfit(format) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        match format {
            Format::Ply => ply::write(self, out, labels),
            Format::Pcd => pcd::write(self, out, labels),
            #[cfg(feature = "las")]
            Format::Las | Format::Laz => las::write(self, out, labels, format == Format::Laz),
            #[cfg(not(feature = "las"))]
            Format::Las | Format::Laz => Err(io::Error::other("this build lacks the feature `las`")),
            Format::Csv => text::write(self, out, labels, b','),
            Format::Xyz | Format::Txt => text::write(self, out, labels, b' '),
            Format::Tsv => text::write(self, out, labels, b'\t'),
            Format::Label => kitti_label::write(out, labels),
        }
    }

    fn misfit(&self, format: Format) -> Option<String> {
        #[cfg(feature = "las")]
        if matches!(format, Format::Las | Format::Laz) && !las::has_room(self) {
            return Some("its points have more attributes than LAS can describe; use --format ply".into());
        }
        let mut fields = self.layout.fields.iter().filter(|_| !format.is_text() && format != Format::Label);
        let name = quote(&fields.find(|field| field.words.as_ref().is_some_and(|words| words.len() > MAX_WORDS))?.name);
        Some(format!("its column {name} has over {MAX_WORDS} different texts, too many for {format}; use --format csv"))
    }
}
