//! A catalogue's classes as people know them: by name, merged, and with the ids that they ask for.

use rustc_hash::FxHashMap;
use scanlore_inference::Catalogue;

use crate::{Error, Labels, Object};

/// The largest id of a format, and what to call that format.
pub(super) type IdLimit = (u32, &'static str);
pub(super) const LABEL_IDS: IdLimit = (u16::MAX as u32, "a .label file");

pub(super) struct Naming {
    /// Each class that is neither hidden nor merged into another: its id in labelled clouds, and its name.
    pub(super) classes: Vec<(u32, String)>,
    /// For each rank that is not hidden, its place among those.
    places: FxHashMap<u32, usize>,
    /// Whether each is to be exported.
    pub(super) is_chosen: Vec<bool>,
}

/// The id to write for each rank that has one.
pub(super) struct Ids(FxHashMap<u32, u32>);

impl Naming {
    pub(super) fn new(catalogue: &Catalogue) -> Self {
        let (mut classes, mut places) = (Vec::new(), FxHashMap::default());
        for (entry, id) in catalogue.classes.iter().zip(catalogue.ids()).filter(|&(_, id)| id > 0) {
            places.insert(entry.rank, places.get(&id).copied().unwrap_or(classes.len()));
            let name = if entry.name.trim().is_empty() { format!("class {id}") } else { entry.name.trim().into() };
            classes.extend((entry.rank == id).then_some((id, name)));
        }
        Self { is_chosen: vec![true; classes.len()], classes, places }
    }

    /// Keeps only these classes, unless there are none. Each text is one class, or several parted by commas.
    pub(super) fn choose(&mut self, wanted: &[String]) -> Result<(), Error> {
        let mut is_chosen = vec![wanted.is_empty(); self.classes.len()];
        for text in wanted {
            let names: Vec<&str> = if self.find(text).is_ok() { vec![text] } else { text.split(',').collect() };
            names.into_iter().try_for_each(|name| self.find(name).map(|place| is_chosen[place] = true))?;
        }
        self.is_chosen = is_chosen;
        Ok(())
    }

    /// The place of the class with this name in any letter case, or with this rank.
    pub(super) fn find(&self, name: &str) -> Result<usize, Error> {
        let wanted = name.trim().to_lowercase();
        let by_rank = || self.places.get(&wanted.trim_start_matches("class").trim().parse().ok()?).copied();
        self.classes.iter().position(|(_, own)| own.to_lowercase() == wanted).or_else(by_rank).ok_or_else(|| {
            let known: Vec<_> = self.classes.iter().take(40).map(|(_, name)| format!("{name:?}")).collect();
            Error::Export(format!(
                "there is no class {:?}, or it is hidden; the classes are {}",
                name.trim(),
                known.join(", ")
            ))
        })
    }

    /// The `given` ids of the chosen classes, or their own if none is given.
    pub(super) fn ids(&self, given: &[(String, u32)], (most, format): IdLimit) -> Result<Ids, Error> {
        let mut ids: Vec<Option<u32>> = self.classes.iter().map(|(id, _)| given.is_empty().then_some(*id)).collect();
        for (name, id) in given {
            if ids[self.find(name)?].replace(*id).is_some_and(|earlier| earlier != *id) {
                return Err(Error::Export(format!("the class {name:?} is given two ids")));
            }
        }
        if let Some((id, (_, name))) =
            ids.iter().zip(&self.classes).find_map(|(id, class)| Some((id.filter(|&id| id > most)?, class)))
        {
            return Err(Error::Export(format!("{format} holds ids up to {most}, and not {id} for {name:?}")));
        }
        let chosen = self.places.iter().filter(|&(_, &place)| self.is_chosen[place]);
        Ok(Ids(chosen.filter_map(|(&rank, &place)| Some((rank, ids[place]?))).collect()))
    }

    /// The class that most of an object's points are in, and their fit. Nothing if that is hidden or not chosen.
    pub(super) fn class_of(&self, object: &Object) -> Option<(usize, f32)> {
        let place = |rank| self.places.get(&rank).copied();
        let share = |class: Option<usize>| object.parts.iter().filter(move |part| place(part.rank) == class);
        let points = |class| share(class).map(|part| part.points).sum::<usize>();
        let class = object.parts.iter().rev().map(|part| place(part.rank)).max_by_key(|&class| points(class))?;
        let fit = share(class).map(|part| part.fit * part.points as f32).sum::<f32>() / points(class).max(1) as f32;
        class.filter(|&place| self.is_chosen[place]).map(|place| (place, fit))
    }

    /// Fails if clouds that were labelled by `earlier` have lost a difference that this naming makes.
    pub(super) fn check_against(&self, earlier: &Catalogue) -> Result<(), Error> {
        for (entry, id) in earlier.classes.iter().zip(earlier.ids()) {
            if self.places.get(&entry.rank) != self.places.get(&id) {
                let fate = if id == 0 { "hidden".into() } else { format!("merged into class {id}") };
                let rank = entry.rank;
                return Err(Error::Export(format!(
                    "class {rank} was {fate} when these clouds were labelled; classify them again with this catalogue"
                )));
            }
        }
        Ok(())
    }
}

impl Ids {
    pub(super) fn of(&self, rank: u32) -> Option<u32> {
        self.0.get(&rank).copied()
    }

    /// A point without an id gets no class and no instance.
    pub(super) fn apply(&self, labels: &mut Labels) {
        for (class, instance) in labels.classes.iter_mut().zip(&mut labels.instances) {
            (*class, *instance) = self.of(*class).filter(|&id| id > 0).map_or((0, 0), |id| (id, *instance));
        }
    }
}
