//! Upright cuboids in Datumaro's own JSON, which CVAT imports as "Datumaro 3D".

use std::io::{self, Write};

use serde_json::json;

use super::rounded;

/// Datumaro's number for this kind of media.
const POINT_CLOUD: u8 = 6;

/// A box in a cloud, in metres with z up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    /// Its instance.
    pub id: u32,
    /// The place of its class among the labels.
    pub label: usize,
    /// Its middle.
    pub centre: [f64; 3],
    /// Its length, width and height.
    pub size: [f64; 3],
    /// The radians from x to its length.
    pub heading: f64,
}

/// The cuboids of one cloud.
#[derive(Clone, Debug, PartialEq)]
pub struct CuboidFrame {
    /// The cloud is `point_clouds/default/<name>.pcd`.
    pub name: String,
    /// What was taken off its coordinates, in metres.
    pub origin: [f64; 3],
    /// Its objects.
    pub cuboids: Vec<Cuboid>,
}

/// Writes what belongs in `annotations/default.json`.
pub fn write_cuboids(out: &mut dyn Write, labels: &[&str], frames: &[CuboidFrame]) -> io::Result<()> {
    let annotation = |cuboid: &Cuboid| {
        json!({
            "id": cuboid.id, "type": "cuboid_3d", "attributes": {"occluded": false}, "group": 0, "label_id": cuboid.label,
            "position": cuboid.centre.map(rounded), "rotation": [0.0, 0.0, rounded(cuboid.heading)], "scale": cuboid.size.map(rounded),
        })
    };
    let labels: Vec<_> = labels.iter().map(|name| json!({"name": name, "parent": "", "attributes": []})).collect();
    let categories = json!({"label": {"labels": labels, "attributes": ["occluded"]}});
    // A frame at a time, as a tree of JSON values takes many times the memory of its text.
    write!(
        out,
        r#"{{"dm_format_version":"1.0","media_type":{POINT_CLOUD},"infos":{{}},"categories":{categories},"items":["#
    )?;
    for (number, frame) in frames.iter().enumerate() {
        let item = json!({
            "id": frame.name, "attr": {"frame": number, "origin": frame.origin}, "point_cloud": {"path": format!("{}.pcd", frame.name)},
            "annotations": frame.cuboids.iter().map(annotation).collect::<Vec<_>>(),
        });
        write!(out, "{}\n{item}", if number > 0 { "," } else { "" })?;
    }
    writeln!(out, "]}}")
}
