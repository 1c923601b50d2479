//! What is known about each object and each point.

/// The sorts of thing in a street.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Road, kerbs, pavements, grass and the ditch.
    Ground,
    /// One building.
    Facade,
    /// A parked car or van.
    Car,
    /// A trunk with its crown.
    Tree,
    /// A lamp with its arm, or a sign post with its plate.
    Pole,
    /// A clipped hedge.
    Hedge,
    /// A standing or walking person.
    Person,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Self; 7] =
        [Self::Ground, Self::Facade, Self::Car, Self::Tree, Self::Pole, Self::Hedge, Self::Person];

    /// The kind's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Facade => "facade",
            Self::Car => "car",
            Self::Tree => "tree",
            Self::Pole => "pole",
            Self::Hedge => "hedge",
            Self::Person => "person",
        }
    }
}

/// One thing that stands on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// Never [`Kind::Ground`].
    pub kind: Kind,
    /// Its place in the street's list of objects, counted from 1.
    pub instance: u32,
    /// Where a trunk or post meets the ground; for other kinds, the centre of the footprint.
    pub foot: [f64; 3],
}

/// What a ray hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truth {
    /// The kind of the whole object.
    pub kind: Kind,
    /// The object's [`Object::instance`], or 0 for ground.
    pub instance: u32,
    /// SemanticKITTI's class id for the part that was hit: a trunk and its crown differ.
    pub semantic_kitti: u16,
}
