//! PCD, with arrays, the rows of an organised cloud and the viewpoint as they were read.

use std::io::{self, Write};

use super::columns::{columns, in_ascii};
use super::{Label, binary, text};
use crate::CloudFile;
use crate::comments::VIEWPOINT;
use crate::table::{Field, Scalar};

pub(super) fn write(file: &CloudFile, out: &mut dyn Write, labels: &[Label]) -> io::Result<()> {
    // PCL's point types need floats, and Open3D reads binary doubles as zeros.
    let fits_floats =
        |position: [f64; 3]| position.iter().all(|&value| value.is_nan() || f64::from(value as f32) == value);
    let is_binary =
        file.coordinate_fields().iter().all(|field| field.scalar == Scalar::F32) || file.positions().all(fits_floats);
    let adapt = |field: Field| vec![in_ascii(if is_binary { field } else { text::unpunned(field) })];
    let columns = columns(file, labels, adapt);
    let mut typed = binary::typed(&columns);
    typed[..3].iter_mut().for_each(|(_, scalar)| *scalar = if is_binary { Scalar::F32 } else { Scalar::F64 });

    let follows = |a: &Field, b: &Field| a.element.is_some_and(|place| b.element == Some(place + 1));
    let mut fields = Vec::new();
    for run in typed.chunk_by(|a, b| follows(a.0, b.0) && a.1 == b.1) {
        match run[0].0.name.strip_suffix("_0").filter(|name| run.len() > 1 && !is_taken(name, &columns, labels)) {
            Some(name) => fields.push((name, run[0].1, run.len())),
            None => fields.extend(run.iter().map(|(column, scalar)| (column.name.as_str(), *scalar, 1))),
        }
    }
    fields.extend(labels.iter().map(|label| (label.name, Scalar::U32, 1)));

    let (viewpoints, comments): (Vec<_>, Vec<_>) =
        file.comment_lines(&columns).into_iter().partition(|line| is_viewpoint(line));
    let row = |word: fn(&(&str, Scalar, usize)) -> String| fields.iter().map(word).collect::<Vec<_>>().join(" ");
    writeln!(out, "# .PCD v0.7 - Point Cloud Data file format")?;
    comments.iter().try_for_each(|line| writeln!(out, "# {line}"))?;
    writeln!(out, "VERSION 0.7\nFIELDS {}", row(|field| field.0.into()))?;
    writeln!(out, "SIZE {}\nTYPE {}", row(|field| field.1.size().to_string()), row(|field| letter(field.1).into()))?;
    writeln!(
        out,
        "COUNT {}\nWIDTH {}\nHEIGHT {}",
        row(|field| field.2.to_string()),
        file.len() / file.height,
        file.height
    )?;
    writeln!(out, "VIEWPOINT {}", viewpoints.last().map_or("0 0 0 1 0 0 0", |line| &line[VIEWPOINT.len()..]))?;
    writeln!(out, "POINTS {}\nDATA {}", file.len(), if is_binary { "binary" } else { "ascii" })?;
    if is_binary {
        binary::write(file, out, &typed, labels)
    } else {
        text::rows(file, out, &typed, labels, b' ', false)
    }
}

fn is_taken(name: &str, columns: &[Field], labels: &[Label]) -> bool {
    columns.iter().any(|column| column.name == name) || labels.iter().any(|label| label.name == name)
}

fn is_viewpoint(line: &str) -> bool {
    let numbers = line.strip_prefix(VIEWPOINT).and_then(|pose| pose.split(' ').map(|word| word.parse().ok()).collect());
    numbers.is_some_and(|numbers: Vec<f64>| numbers.len() == 7)
}

fn letter(scalar: Scalar) -> char {
    match scalar {
        _ if scalar.is_float() => 'F',
        _ if scalar.is_signed() => 'I',
        _ => 'U',
    }
}
