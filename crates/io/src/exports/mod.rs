//! Lists of objects for other tools: an inventory for a spreadsheet or a GIS, and cuboids for an annotation tool.

mod cuboids;
mod inventory;

pub use cuboids::{Cuboid, CuboidFrame, write_cuboids};
pub use inventory::{Item, write_inventory_csv, write_inventory_layer};

/// Text as a cell of CSV that a spreadsheet neither splits nor takes for a formula.
pub fn csv_cell(text: &str) -> String {
    crate::write::text::cell(text, b',')
}

/// To three decimals, which is a millimetre or less.
fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}
