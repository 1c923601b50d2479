//! The results that a report is made from.

use nalgebra::Point3;

use crate::Error;

/// What a discovery run found.
#[derive(Clone, Debug)]
pub struct DiscoveryReport<'a> {
    /// How the classes were found, such as "paper preset, strategy A".
    pub method: &'a str,
    /// Every cloud of the run. The totals count them all, and the first 12 are drawn.
    pub clouds: Vec<CloudView<'a>>,
    /// Every class, in order of rank. The totals count them all, and the first 100 are listed.
    pub classes: Vec<ClassRow>,
}

/// A labelled cloud.
#[derive(Clone, Copy, Debug)]
pub struct CloudView<'a> {
    /// What to call it, such as its file's name.
    pub name: &'a str,
    /// Positions in metres, with z up. Those that are not finite are not drawn.
    pub points: &'a [Point3<f32>],
    /// The rank of each point's class, or 0 for none.
    pub classes: &'a [u32],
    /// How many of the points the run could not use.
    pub skipped: usize,
}

impl CloudView<'_> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (points, classes) = (self.points.len(), self.classes.len());
        if points != classes {
            return Err(Error::Length { cloud: self.name.into(), points, classes });
        }
        Ok(())
    }
}

/// One class, over all clouds.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassRow {
    /// Its place in the ranking, from 1.
    pub rank: u32,
    /// The name that the user gave it.
    pub name: Option<String>,
    /// How many objects it has.
    pub instances: usize,
    /// How many points those objects have.
    pub points: usize,
    /// How strongly the evidence supports it.
    pub plausibility: f32,
    /// The typical length, width and height of an object, in metres.
    pub size: [f32; 3],
}
