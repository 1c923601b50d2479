//! One row for each object, as CSV and as a FlatGeobuf layer of points.

use std::io::{self, Write};

use flatgeobuf::geozero::{ColumnValue, FeatureProcessor, GeomProcessor, PropertyProcessor};
use flatgeobuf::{ColumnType, FgbCrs, FgbWriter, FgbWriterOptions, GeometryType};

use super::{csv_cell, rounded};

const COLUMNS: [(&str, ColumnType); 13] = [
    ("id", ColumnType::Long),
    ("class", ColumnType::String),
    ("x", ColumnType::Double),
    ("y", ColumnType::Double),
    ("z", ColumnType::Double),
    ("height", ColumnType::Double),
    ("length", ColumnType::Double),
    ("width", ColumnType::Double),
    ("heading", ColumnType::Double),
    ("points", ColumnType::Long),
    ("fit", ColumnType::Double),
    ("source", ColumnType::String),
    ("units", ColumnType::String),
];

/// One object, in the coordinates and units of its source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item<'a> {
    /// Its instance.
    pub id: u32,
    /// The name of its class.
    pub class: &'a str,
    /// Where it stands.
    pub foot: [f64; 3],
    /// Its length, width and height.
    pub size: [f64; 3],
    /// The degrees from x to its length, anticlockwise.
    pub heading: f64,
    /// The number of its points.
    pub points: usize,
    /// How well it fits its class, from 0 to 1.
    pub fit: f64,
    /// The file that it is from.
    pub source: &'a str,
    /// The name of the units.
    pub units: &'a str,
}

impl Item<'_> {
    fn values(&self) -> [ColumnValue<'_>; 13] {
        let number = |value| ColumnValue::Double(rounded(value));
        let ([x, y, z], [length, width, height]) = (self.foot.map(number), self.size.map(number));
        let [id, points] = [self.id.into(), self.points as i64].map(ColumnValue::Long);
        let [class, source, units] = [self.class, self.source, self.units].map(ColumnValue::String);
        [id, class, x, y, z, height, length, width, number(self.heading), points, number(self.fit), source, units]
    }
}

/// Writes UTF-8, parted by commas, under a header.
pub fn write_inventory_csv(out: &mut dyn Write, items: &[Item]) -> io::Result<()> {
    writeln!(out, "{}", COLUMNS.map(|(name, _)| name).join(","))?;
    let cell =
        |value: ColumnValue| if let ColumnValue::String(text) = value { csv_cell(text) } else { value.to_string() };
    items.iter().try_for_each(|item| writeln!(out, "{}", item.values().map(cell).join(",")))
}

/// Writes a layer named `inventory`, with a point at each foot.
pub fn write_inventory_layer(out: &mut dyn Write, items: &[Item], wkt: Option<&str>) -> io::Result<()> {
    let crs = FgbCrs { wkt, ..FgbCrs::default() };
    let options = FgbWriterOptions {
        crs,
        has_z: true,
        detect_type: false,
        promote_to_multi: false,
        write_index: !items.is_empty(),
        ..Default::default()
    };
    let mut layer =
        FgbWriter::create_with_options("inventory", GeometryType::Point, options).map_err(io::Error::other)?;
    COLUMNS.iter().for_each(|&(name, kind)| layer.add_column(name, kind, |_, _| {}));
    let mut add = |item: &Item| {
        let [x, y, z] = item.foot.map(rounded);
        layer.point_begin(0)?;
        layer.coordinate(x, y, Some(z), None, None, None, 0)?;
        layer.point_end(0)?;
        for (index, value) in item.values().iter().enumerate() {
            layer.property(index, COLUMNS[index].0, value)?;
        }
        layer.feature_end(0)
    };
    items.iter().try_for_each(&mut add).map_err(io::Error::other)?;
    layer.write(out).map_err(io::Error::other)
}
