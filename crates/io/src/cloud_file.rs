//! Everything that a file says about its points.

use std::path::PathBuf;

use rayon::prelude::*;
use scanlore_geometry::Cloud;
use serde::Serialize;

use crate::error::Parsed;
use crate::table::Coding::{Plain, Scaled};
use crate::table::{Field, GRAIN, Layout, Records, Scalar, first};
use crate::units::Stated;
use crate::{Axes, Error};

const INTENSITY_NAMES: [&str; 4] = ["intensity", "scalar_intensity", "reflectance", "remission"];

/// The points of a file in their order, with all their attributes, in the file's own units and axes.
#[derive(Clone)]
pub struct CloudFile {
    pub(crate) path: PathBuf,
    pub(crate) format: &'static str,
    pub(crate) layout: Layout,
    pub(crate) records: Records,
    /// The indices of the coordinates among the fields.
    pub(crate) xyz: [usize; 3],
    pub(crate) units: Stated,
    /// Well-known text, or `EPSG:` and a code.
    pub(crate) crs: Option<String>,
    /// Each sensor position, with the index of the first point that was seen from it.
    pub(crate) sensors: Vec<(usize, [f64; 3])>,
    /// The number of rows, if the points are an image, or else 1.
    pub(crate) height: usize,
    /// Text for an output's header, as (keyword, text).
    pub(crate) comments: Vec<(&'static str, String)>,
    /// All that a LAS file holds besides its points.
    #[cfg(feature = "las")]
    pub(crate) las: Option<std::sync::Arc<crate::formats::las::Envelope>>,
    /// What else the recording holds that the points are from.
    pub(crate) topics: Vec<Topic>,
}

/// A file at a glance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The format and its encoding, such as `PCD binary`.
    pub format: String,
    /// The number of points.
    pub points: usize,
    /// The number of points whose three coordinates are finite.
    pub finite: usize,
    /// The least coordinates of the finite points, in the file's own units.
    pub min: Option<[f64; 3]>,
    /// The greatest coordinates of the finite points, in the file's own units.
    pub max: Option<[f64; 3]>,
    /// The name of each value of a point.
    pub fields: Vec<String>,
    /// The units that the file states, such as `m, z in US survey ft`, `degrees` or `unstated`.
    pub units: String,
    /// The coordinate system, as well-known text or as `EPSG:` and a code.
    pub crs: Option<String>,
    /// A recording's topics. The other figures are then those of its first cloud or depth image.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<Topic>,
}

/// One topic of a recording.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Topic {
    /// Its name, such as `/points`.
    pub name: String,
    /// The type of its messages, without `msg/`: `sensor_msgs/PointCloud2`, for example.
    pub kind: String,
    /// The number of its messages.
    pub messages: usize,
}

impl CloudFile {
    pub(crate) fn new(format: &'static str, layout: Layout, records: impl Into<Records>) -> Parsed<Self> {
        Ok(Self {
            path: PathBuf::new(),
            format,
            xyz: layout.coordinates()?,
            layout,
            records: records.into(),
            units: Stated::Nothing,
            crs: None,
            sensors: Vec::new(),
            height: 1,
            comments: Vec::new(),
            #[cfg(feature = "las")]
            las: None,
            topics: Vec::new(),
        })
    }

    /// A generated scan, to be saved. Fails unless there is one intensity for each point.
    pub fn from_scan(points: &[[f64; 3]], intensity: &[f32]) -> Result<Self, Error> {
        let path = PathBuf::from("generated scan");
        if let Err(cause) = scanlore_geometry::Error::check_length("intensities", points.len(), intensity.len()) {
            return Err(Error::Geometry { path, cause });
        }
        let layout =
            Layout::of([("x", Scalar::F64), ("y", Scalar::F64), ("z", Scalar::F64), ("intensity", Scalar::F32)]);
        let mut records = Vec::with_capacity(points.len() * layout.stride);
        for (point, strength) in points.iter().zip(intensity) {
            records.extend_from_slice(point.map(f64::to_le_bytes).as_flattened());
            records.extend_from_slice(&strength.to_le_bytes());
        }
        match Self::new("generated", layout, records) {
            Ok(file) => Ok(Self { path, ..file }),
            Err(cause) => Err(Error::Malformed { path, cause }),
        }
    }

    /// The number of points, unusable ones included.
    pub fn len(&self) -> usize {
        self.records.len() / self.layout.stride
    }

    /// Whether there is no point at all.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Counts and bounds, measured on the points and not taken from the header.
    pub fn summary(&self) -> Summary {
        let (finite, min, max) = self.bounds();
        Summary {
            format: self.format.into(),
            points: self.len(),
            finite,
            min: (finite > 0).then_some(min),
            max: (finite > 0).then_some(max),
            fields: self.layout.fields.iter().map(|field| field.name.clone()).collect(),
            units: self.units.to_string(),
            crs: self.crs.clone(),
            topics: self.topics.clone(),
        }
    }

    /// The points in metres with z up, with their intensity and sensor where known.
    ///
    /// Fails on degrees and Earth-centred coordinates, and as [`Cloud::from_fn`] does.
    pub fn to_cloud(&self, axes: &Axes) -> Result<Cloud, Error> {
        let (xy, z) = self.metres_per_unit(axes)?;
        let up = axes.up;
        let convert = move |position: [f64; 3]| up.upright([position[0] * xy, position[1] * xy, position[2] * z]);
        let build = || {
            let mut cloud = self.cloud_of(convert)?;
            if let Some(field) = self.intensity() {
                cloud = cloud.with_intensity(self.column(field))?;
            }
            match axes.sensor {
                Some(sensor) => cloud.with_sensor(convert(sensor)),
                None => cloud.with_sensors(self.sensors.iter().map(|&(first, sensor)| (first, convert(sensor)))),
            }
        };
        build().map_err(|cause| Error::Geometry { path: self.path.clone(), cause })
    }

    pub(crate) fn intensity(&self) -> Option<&Field> {
        INTENSITY_NAMES.iter().filter_map(|name| self.layout.field(name)).find(|field| field.words.is_none())
    }

    /// The number of finite points, and their least and greatest coordinates.
    pub(crate) fn bounds(&self) -> Bounds {
        let (fields, stride) = (self.coordinate_fields(), self.layout.stride);
        let none = (0, [f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        let join = |a: Bounds, b: Bounds| {
            let least = std::array::from_fn(|axis| if b.1[axis] < a.1[axis] { b.1[axis] } else { a.1[axis] });
            (a.0 + b.0, least, std::array::from_fn(|axis| if b.2[axis] > a.2[axis] { b.2[axis] } else { a.2[axis] }))
        };
        let of_block = |block: &[u8]| {
            let positions = block.chunks_exact(stride).map(|record| position(fields, record));
            positions.filter(|place| place.iter().all(|value| value.is_finite())).map(|at| (1, at, at)).fold(none, join)
        };
        self.records.par_chunks(GRAIN * stride).map(of_block).reduce(|| none, join)
    }

    pub(crate) fn metres_per_unit(&self, axes: &Axes) -> Result<(f64, f64), Error> {
        let refuse = |cause| Err(Error::Unprojected { path: self.path.clone(), cause });
        // A given unit overrules "degrees" only where the numbers show that label to be wrong.
        let could_be_degrees = || self.positions().all(|[x, y, _]| x.abs().max(y.abs()) <= 360.0);
        match (self.units, axes.units) {
            (Stated::Degrees, unit) if unit.is_none() || could_be_degrees() => {
                refuse("x and y are degrees of longitude and latitude, which are not lengths")
            }
            (Stated::EarthCentred, None) => refuse("its coordinates are Earth-centred, so no axis points up"),
            (_, Some(unit)) => Ok((unit.metres(), unit.metres())),
            (Stated::Lengths { xy, z }, None) => Ok((xy, z)),
            (_, None) => Ok((1.0, 1.0)),
        }
    }

    /// Nearly every file has three floats or three scaled integers in a row, which need no look-up of types.
    fn cloud_of(&self, convert: impl Fn([f64; 3]) -> [f64; 3]) -> Result<Cloud, scanlore_geometry::Error> {
        let (records, stride) = (&*self.records, self.layout.stride);
        let fields = self.coordinate_fields();
        let start = fields[0].at;
        let is_packed =
            |scalar| (0..3).all(|axis| (fields[axis].scalar, fields[axis].at) == (scalar, start + 4 * axis));
        let bytes = move |index: usize| first::<12>(&records[index * stride + start..]);
        match fields.map(|field| field.coding) {
            [Plain, Plain, Plain] if is_packed(Scalar::F32) => Cloud::from_fn(self.len(), move |index| {
                let bytes = bytes(index);
                let load = |at| Scalar::F32.load(&bytes[at..]);
                convert([load(0), load(4), load(8)])
            }),
            [Scaled { scale: sx, offset: x }, Scaled { scale: sy, offset: y }, Scaled { scale: sz, offset: z }]
                if is_packed(Scalar::I32) =>
            {
                Cloud::from_fn(self.len(), move |index| {
                    let bytes = bytes(index);
                    let load = |at| Scalar::I32.load(&bytes[at..]);
                    convert([load(0) * sx + x, load(4) * sy + y, load(8) * sz + z])
                })
            }
            _ => Cloud::from_fn(self.len(), |index| convert(position(fields, &records[index * stride..]))),
        }
    }

    fn column(&self, field: &Field) -> Vec<f32> {
        match (field.scalar, field.coding) {
            (Scalar::F32, Plain) => self.rows().map(|record| f32::from_le_bytes(first(&record[field.at..]))).collect(),
            _ => self.rows().map(|record| field.value(record) as f32).collect(),
        }
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, u8> {
        self.records.chunks_exact(self.layout.stride)
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = [f64; 3]> {
        let fields = self.coordinate_fields();
        self.rows().map(move |record| position(fields, record))
    }

    pub(crate) fn coordinate_fields(&self) -> [&Field; 3] {
        self.xyz.map(|index| &self.layout.fields[index])
    }
}

type Bounds = (usize, [f64; 3], [f64; 3]);

#[inline]
pub(crate) fn position([x, y, z]: [&Field; 3], record: &[u8]) -> [f64; 3] {
    [x.value(record), y.value(record), z.value(record)]
}

impl std::fmt::Debug for CloudFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CloudFile").field("path", &self.path).field("points", &self.len()).finish_non_exhaustive()
    }
}
