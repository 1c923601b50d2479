//! Choosing the next view, or the verdict.

mod gain;
mod paper;
mod random;

pub use gain::GainPolicy;
pub use paper::PaperPolicy;
pub use random::RandomWalk;
use scanlore_camera::{Point, Pose, Stance};

use super::eyesight::NOTICED;
use super::routes::Routes;
use super::{Eyesight, Lead, Map, Place, Purpose, SearchSettings, Site, belief};

/// Where the camera stands and looks, in the start's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The place of the base.
    pub place: Place,
    /// The angle from the start's x to the camera's axis, anticlockwise.
    pub yaw: f32,
    /// The angle of the camera's axis above the horizon.
    pub tilt: f32,
}

impl View {
    /// The pose of its camera at this height.
    pub fn camera_from_start(&self, height: f32) -> Pose {
        let stance =
            Stance { position: self.place.cast().into(), heading: self.yaw.into(), pan: 0.0, tilt: self.tilt.into() };
        stance.camera_from_world(height.into()).cast()
    }
}

/// What a policy wants. A lead is named by its index in [`Knowledge::leads`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// Take this view. If the way there is unseen, the search looks at that first, and asks again.
    Go(View, Purpose),
    /// The verdict "object".
    Object(usize),
    /// The verdict "not an object". The search asks again.
    NotAnObject(usize),
    /// No view is left that is worth taking.
    Spent,
}

/// Decides what a robot does next.
pub trait SearchPolicy: Send {
    /// It may be asked several times between two frames.
    fn decide(&mut self, knowledge: &Knowledge) -> Decision;
}

/// All that the search knows.
pub struct Knowledge<'a> {
    /// The robot and the sector.
    pub settings: &'a SearchSettings,
    /// The room.
    pub map: &'a Map,
    /// What may be the object: open leads first, and the most probable first.
    pub leads: &'a [Lead],
    /// The cues' chances.
    pub eyesight: &'a Eyesight,
    /// The views so far. The last is the present one.
    pub views: &'a [View],
    /// The views that the robot failed to reach.
    pub(super) refused: &'a [View],
    pub(super) routes: Routes,
}

impl Knowledge<'_> {
    /// The present view.
    pub fn view(&self) -> &View {
        &self.views[self.views.len() - 1]
    }

    /// The cost in metres of getting to a place, with the looks that the way needs. Nothing if it is out of reach.
    pub fn cost(&self, place: &Place) -> Option<f32> {
        let is_refused = |view: &View| (view.place - place).norm() < 0.3 && (self.view().place - place).norm() > 0.05;
        self.routes.cost(self.map.column(place)?).filter(|_| !self.refused.iter().any(is_refused))
    }

    /// The place within `radius` that is in reach and nearest to `centre`.
    pub fn reachable_near(&self, centre: &Place, radius: f32) -> Option<Place> {
        let places = self.map.around(centre, radius).into_iter().map(|at| self.map.place(at));
        places
            .filter(|place| self.cost(place).is_some())
            .min_by(|a, b| (a - centre).norm().total_cmp(&(b - centre).norm()))
    }

    /// Samples of where the object can still be, apart from the leads.
    pub fn belief(&self) -> Vec<Site> {
        belief::sites(self.map, &self.settings.sector, self.eyesight.diameter)
    }

    /// Whether nothing that was seen hides a ball of this radius from the camera at a place.
    pub fn is_visible(&self, from: &Place, point: &Point, radius: f32) -> bool {
        self.routes.is_visible(self.map, &self.eye(from), point, radius)
    }

    /// The camera of a robot at a place.
    pub fn eye(&self, place: &Place) -> Point {
        Point::new(place.x, place.y, self.settings.robot.camera_height)
    }

    /// The view from a place that has a point in its middle, as far as the head tilts.
    pub fn towards(&self, place: &Place, point: &Point) -> View {
        let (way, [lowest, highest]) = (point - self.eye(place), self.settings.robot.tilt);
        View { place: *place, yaw: way.y.atan2(way.x), tilt: way.z.atan2(way.xy().norm()).clamp(lowest, highest) }
    }

    /// The lowest tilt that still shows the horizon.
    pub fn level_tilt(&self) -> f32 {
        let [lowest, highest] = self.settings.robot.tilt;
        (-0.92 * self.eyesight.half_field()[1]).clamp(lowest, highest)
    }

    /// Whether a point is well within a view's picture.
    pub fn shows(&self, view: &View, point: &Point) -> bool {
        self.is_in_picture(&view.camera_from_start(self.settings.robot.camera_height), point)
    }

    /// The share of the sector that is too far from any place in reach for the object to be noticed there.
    pub(super) fn out_of_reach(&self) -> f32 {
        let gaps = self.map.distances(|at| self.routes.cost(at).map(|_| 0.0));
        let inside = self.map.within(&self.settings.sector);
        let are_far: Vec<bool> = inside.map(|at| self.eyesight.sharpness(gaps[at]) < NOTICED).collect();
        are_far.iter().filter(|&&is_far| is_far).count() as f32 / are_far.len() as f32
    }

    pub(super) fn is_in_picture(&self, camera_from_start: &Pose, point: &Point) -> bool {
        let (seen, camera) = (camera_from_start * point, &self.eyesight.camera);
        let position = camera.project(&seen);
        seen.z > 0.0 && (0..2).all(|axis| (0.02..0.98).contains(&(position[axis] / camera.size[axis] as f32)))
    }
}
