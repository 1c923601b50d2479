//! The stored form of discovered classes, which people name and new scans are labelled from.

use serde::{Deserialize, Serialize};

use crate::{Error, Model};

/// The format that this version writes, and the newest that it reads.
pub const CATALOGUE_FORMAT: u32 = 2;

/// Classes, with all that is needed to find them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    /// The version of this layout.
    pub format: u32,
    /// The program that made it, with its version.
    pub maker: String,
    /// That program's settings.
    pub settings: serde_json::Value,
    /// The name of the descriptor that the models are in terms of.
    pub descriptor: String,
    /// Whether the models were learnt with intensity, and so cannot do without it.
    pub needs_intensity: bool,
    /// The classes, best first.
    pub classes: Vec<Entry>,
}

/// One class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Its place in the ranking, from 1, which is also its id in labelled clouds.
    pub rank: u32,
    /// What a person called it; empty until then. Classes with one name merge.
    pub name: String,
    /// Whether a person has set it aside. It is still recognised, but its points get no class. New in format 2.
    #[serde(default)]
    pub hidden: bool,
    /// How strongly the evidence supports it, from 0 to 1.
    pub plausibility: f32,
    /// The number of objects that have a part in it.
    pub instances: usize,
    /// The number of input points in it.
    pub points: usize,
    /// The median length, width and height of its members, in metres.
    pub size: [f32; 3],
    /// A few typical members.
    pub exemplars: Vec<Exemplar>,
    /// How to recognise it.
    pub model: Rule,
}

/// How a class is recognised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// By the ground stage.
    Ground,
    /// By its features.
    Features(Model),
}

/// Where to look at a member of a class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exemplar {
    /// The place of its cloud among the inputs, from 0.
    pub cloud: usize,
    /// Its instance in the labelled clouds.
    pub instance: u32,
    /// Its centroid, in metres with z up.
    pub position: [f64; 3],
    /// Its length, width and height, in metres.
    pub size: [f32; 3],
}

impl Catalogue {
    /// Reads a catalogue. Fails on one that is damaged or of a newer format.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| Error::DamagedCatalogue(error.to_string());
        let Header { format } = serde_json::from_str(text).map_err(damaged)?;
        if format > CATALOGUE_FORMAT {
            return Err(Error::NewerCatalogue { format });
        }
        let catalogue: Self = serde_json::from_str(text).map_err(damaged)?;
        catalogue.check()?;
        Ok(catalogue)
    }

    /// The catalogue as indented JSON.
    pub fn to_json(&self) -> Result<String, Error> {
        serde_json::to_string_pretty(self).map(|text| text + "\n").map_err(|error| Error::Other(error.into()))
    }

    /// Fails unless ranks rise from 1 or more, and all models are finite and of one length.
    pub fn check(&self) -> Result<(), Error> {
        let length = self.classes.iter().find_map(Entry::features).map(|model| model.centre.len());
        let mut last_rank = 0;
        for entry in &self.classes {
            let is_sound = |model: &Model| {
                let is_finite = model.centre.iter().chain([&model.spread, &model.reach]).all(|value| value.is_finite());
                is_finite && model.spread.min(model.reach) >= 0.0 && Some(model.centre.len()) == length
            };
            let fault = if entry.rank <= std::mem::replace(&mut last_rank, entry.rank) {
                "is out of order; ranks start at 1 and rise"
            } else if !entry.features().is_none_or(is_sound) {
                "has a model of another length than the first, or with a number out of range"
            } else {
                continue;
            };
            return Err(Error::DamagedCatalogue(format!("class {} {fault}", entry.rank)));
        }
        Ok(())
    }

    /// The id that each class's points get: the rank of the first class of its name, whatever the
    /// letter case and the spaces around it. That of a hidden class is 0.
    pub fn ids(&self) -> Vec<u32> {
        let mut first_ranks = rustc_hash::FxHashMap::default();
        let id = |entry: &Entry| match entry.name.trim() {
            _ if entry.hidden => 0,
            "" => entry.rank,
            name => *first_ranks.entry(name.to_lowercase()).or_insert(entry.rank),
        };
        self.classes.iter().map(id).collect()
    }
}

impl Entry {
    /// Its model, unless it is the ground.
    pub fn features(&self) -> Option<&Model> {
        match &self.model {
            Rule::Features(model) => Some(model),
            Rule::Ground => None,
        }
    }
}
