//! The results that a report is made from.

use nalgebra::Point3;

use crate::Error;

/// What a discovery run found.
#[derive(Clone, Debug, Default)]
pub struct DiscoveryReport<'a> {
    /// How the classes were found, such as "paper preset, strategy A".
    pub method: &'a str,
    /// Every cloud of the run. The totals count them all, and tiles are drawn as one map. Of clouds that
    /// overlap, 12 are drawn.
    pub clouds: Vec<CloudView<'a>>,
    /// Every class, in order of rank. The totals count them all, and the first 300 get a card.
    pub classes: Vec<ClassRow>,
    /// What to say of an instance that is clicked.
    pub objects: Vec<ObjectRow>,
    /// The catalogue as JSON, into which the page puts the names. If it is empty, nothing can be saved.
    pub catalogue: &'a str,
}

/// A labelled cloud, which is best thinned evenly, as by voxels.
#[derive(Clone, Copy, Debug, Default)]
pub struct CloudView<'a> {
    /// What to call it, such as its file's name.
    pub name: &'a str,
    /// Positions in metres, with z up. Those that are not finite are not drawn.
    pub points: &'a [Point3<f32>],
    /// The rank of each point's class, or 0 for none.
    pub classes: &'a [u32],
    /// Each point's instance, or 0 for none. It may be empty.
    pub instances: &'a [u32],
    /// For each level of the tree from the finest, a number that tells a point's segment from those near it, or 0.
    pub levels: &'a [Vec<u8>],
    /// The position that the points are measured from.
    pub origin: [f64; 3],
    /// How many points the cloud had before it was thinned, or 0 if it was not.
    pub total: usize,
    /// How many of those the run could not use.
    pub skipped: usize,
}

impl CloudView<'_> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (points, instances) = (self.points.len(), Some(self.instances.len()).filter(|&count| count > 0));
        let mut lengths = [self.classes.len()].into_iter().chain(instances).chain(self.levels.iter().map(Vec::len));
        let odd = lengths.find(|&length| length != points);
        odd.map_or(Ok(()), |classes| Err(Error::Length { cloud: self.name.into(), points, classes }))
    }

    pub(crate) fn instance(&self, index: usize) -> u32 {
        self.instances.get(index).copied().unwrap_or(0)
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

/// One instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObjectRow {
    /// Its id.
    pub instance: u32,
    /// Where it stands, in metres.
    pub foot: [f64; 3],
    /// Its length, width and height, in metres.
    pub size: [f32; 3],
    /// How many points it has.
    pub points: usize,
    /// How well it fits its class, from 0 to 1.
    pub fit: f32,
}
