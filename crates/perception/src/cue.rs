//! What the engine asks of cues, and of whatever checks their poses.
//!
//! An object is named by its index in [`Engine::targets`](crate::Engine::targets).

use scanlore_camera::{Intrinsics, Point, Pose, Pyramid, Window};

use crate::{Covariance, Error, Symmetry, spread};

/// All that the engine knows of an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Its middle, in its own frame: the pivot of every twist and covariance.
    pub centre: Point,
    /// The width of a ball about the centre that holds it, in metres.
    pub diameter: f32,
    /// The poses that cannot be told apart.
    pub symmetry: Symmetry,
}

impl Target {
    /// About how far, in diameters, a point of the object moves between two poses, modulo symmetry.
    pub fn separation(&self, a: &Pose, b: &Pose) -> f32 {
        let a = self.symmetry.nearest(a, b);
        let half_turn_sine = (1.0 - a.rotation.dot(&b.rotation).powi(2)).max(0.0).sqrt();
        self.gap(&a, b) + half_turn_sine
    }

    /// How far apart, in diameters, two poses put the object's centre.
    pub fn gap(&self, a: &Pose, b: &Pose) -> f32 {
        (a * self.centre - b * self.centre).norm() / self.diameter
    }

    /// The region of interest: the part of the image in which the object may appear at any of these poses.
    pub fn window<'a>(&self, poses: impl IntoIterator<Item = &'a Pose>, camera: &Intrinsics) -> Option<Window> {
        let windows = poses.into_iter().map(|pose| camera.window_of(&(pose * self.centre), self.diameter / 2.0));
        let join = |a: Window, b: Window| Window {
            x: a.x.start.min(b.x.start)..a.x.end.max(b.x.end),
            y: a.y.start.min(b.y.start)..a.y.end.max(b.y.end),
        };
        windows.filter(|window| window.area() > 0).reduce(join)
    }
}

/// A pose that an object may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interpretation {
    /// `camera_from_object`.
    pub pose: Pose,
    /// Its uncertainty, about the object's centre.
    pub covariance: Covariance,
    /// From a [`Verifier`], the odds that the pose is right. From a [`Cue`], 1 for a mere guess, and more by the factor
    /// by which the cue's own evidence should raise those odds.
    pub weight: f32,
}

impl Interpretation {
    /// A pose that is good to about a tenth of the object's diameter, as most cues' are.
    pub fn rough(pose: Pose, diameter: f32, weight: f32) -> Self {
        Self { pose, covariance: spread(0.1 * diameter, 0.2), weight }
    }
}

/// Modelled milliseconds, for a crowded view on two cores of a desktop. They do not come from a clock, so runs repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// The work on the frame, which all objects share.
    pub shared: f32,
    /// The work for each object, with the checking of its poses.
    pub each: f32,
}

impl Cost {
    pub(crate) fn of(&self, objects: usize) -> f32 {
        self.shared + self.each * objects as f32
    }
}

/// A source of poses.
pub trait Cue: Send + Sync {
    /// Its name in reports.
    fn name(&self) -> &str;

    /// The cost of searching a window of an image of `size`.
    fn cost(&self, window: &Window, size: [usize; 2]) -> Cost;

    /// Rough poses of each of `objects`, from evidence in a window. They may be many, and mostly wrong.
    fn interpret(&self, view: &Pyramid, window: &Window, objects: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error>;
}

/// How much a [`Verifier`] should spend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// The poses are predictions for one instance, so one of them is probably close.
    Follow,
    /// The poses come from a cue.
    Search {
        /// The share of the frame that it searched.
        share: f32,
        /// How many instances there may be, if that is known.
        instances: Option<usize>,
    },
}

/// A checked pose of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The object.
    pub object: usize,
    /// The pose, with its odds.
    pub interpretation: Interpretation,
}

/// Judges poses against a frame.
pub trait Verifier: Send + Sync {
    /// The best distinct poses near `guesses`, refined, best first. Their weights are odds that compare between objects.
    fn check(&self, view: &Pyramid, object: usize, guesses: &[Interpretation], effort: Effort) -> Vec<Interpretation>;

    /// The odds of each candidate when no two may claim the same pixels.
    fn settle(&self, view: &Pyramid, candidates: &[Candidate]) -> Vec<f32>;

    /// The share of an object at this pose that the camera would see: in the image, and behind nothing.
    fn exposure(&self, view: &Pyramid, object: usize, pose: &Pose) -> f32;
}
