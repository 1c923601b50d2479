//! The search and the evidence collection of Kim, Lee and Lee (section IV).

use scanlore_camera::Window;

use super::{Decision, Knowledge, SearchPolicy, View};
use crate::Curve;
use crate::search::{Lead, Place, Purpose, Sector};

/// The first motion value: for each metre from the start, for a pan to the side, and for the lower tilt.
const FIRST_VALUES: [f32; 3] = [0.5, 0.2, 0.3];
/// What a view without a result adds to its motion value.
const MISS: f32 = 20.0;
/// `P(E|O)` over distance, for an object of 0.2 m at a focal length of 600 pixels. Its peak is that of lines and colour.
const LIKELIHOOD: Curve = Curve::Bell { peak: 1.0, below: 0.4, above: 0.7 };
/// The uncertainty under which a verdict is given.
const CERTAIN: f32 = 0.15;
/// The interpretations of Eq. 3, the least probability of one, and the metres of a step along their sum.
const INTERPRETATIONS: usize = 3;
const LEAST: f32 = 0.05;
const STEP: f32 = 0.5;

/// Looks six ways from each cell of a grid, and steps towards what it has seen until that is certain.
#[derive(Clone, Debug, Default)]
pub struct PaperPolicy {
    directions: Vec<Direction>,
    /// The direction that was asked for last, and its view.
    asked: Option<(usize, View)>,
}

/// One view direction of one cell.
#[derive(Clone, Copy, Debug)]
struct Direction {
    view: View,
    motion_value: f32,
}

impl SearchPolicy for PaperPolicy {
    fn decide(&mut self, knowledge: &Knowledge) -> Decision {
        if self.directions.is_empty() {
            self.directions = directions(knowledge);
            self.asked = Some((0, self.directions[0].view));
        }
        let present = knowledge.view();
        let is_taken = |(_, view): &(usize, View)| {
            (view.place - present.place).norm() < 0.2
                && (view.yaw - present.yaw).cos() > 0.98
                && (view.tilt - present.tilt).abs() < 0.15
        };
        if let Some((index, _)) = self.asked.take().filter(is_taken) {
            self.directions[index].motion_value += MISS;
        }
        collect_evidence(knowledge).unwrap_or_else(|| self.search(knowledge))
    }
}

impl PaperPolicy {
    /// The side of a cell of its grid map, in metres.
    pub const CELL: f32 = 1.0;

    /// The middle of each cell, in the start's frame.
    pub fn cells(sector: &Sector) -> Vec<Place> {
        let reach = (sector.range / Self::CELL) as usize;
        let all = Window::whole([2 * reach + 1; 2])
            .grid(1)
            .map(|at| Place::from(at.map(|at| (at as f32 - reach as f32) * Self::CELL)));
        let mut cells: Vec<Place> = all.filter(|cell| sector.gap(cell) < 0.01).collect();
        cells.sort_by(|a, b| a.coords.norm().total_cmp(&b.coords.norm()));
        cells
    }

    /// The direction of the lowest motion value, with the way there added. It ends when each has been looked at.
    fn search(&mut self, knowledge: &Knowledge) -> Decision {
        let mut best: Option<(f32, usize, View)> = None;
        for (cell, directions) in self.directions.chunks(6).enumerate() {
            let (centre, present) = (directions[0].view.place, knowledge.view().place);
            let is_here = (present - centre).abs().max() < Self::CELL / 2.0;
            let place = if is_here && directions.iter().any(|to| to.motion_value >= MISS) {
                Some(present)
            } else {
                knowledge.reachable_near(&centre, 0.45 * Self::CELL)
            };
            let Some((place, cost)) = place.and_then(|place| Some((place, knowledge.cost(&place)?))) else { continue };
            for (index, direction) in (6 * cell..).zip(directions).filter(|(_, to)| to.motion_value < MISS) {
                if best.is_none_or(|(least, ..)| direction.motion_value + cost < least) {
                    best = Some((direction.motion_value + cost, index, View { place, ..direction.view }));
                }
            }
        }
        self.asked = best.map(|(_, index, view)| (index, view));
        self.asked.map_or(Decision::Spent, |(_, view)| Decision::Go(view, Purpose::Search))
    }
}

/// Three pans by two tilts for each cell, about the direction away from the start.
fn directions(knowledge: &Knowledge) -> Vec<Direction> {
    let ([across, down], [lowest, _]) = (knowledge.eyesight.half_field(), knowledge.settings.robot.tilt);
    let of_cell = |place: Place| {
        [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[pan, low]: [f32; 2]| {
            Direction {
                view: View {
                    place,
                    yaw: place.y.atan2(place.x) + 1.7 * across * pan,
                    tilt: (knowledge.level_tilt() - 1.3 * down * low).max(lowest),
                },
                motion_value: FIRST_VALUES[0] * place.coords.norm()
                    + FIRST_VALUES[1] * pan.abs()
                    + FIRST_VALUES[2] * low,
            }
        })
    };
    PaperPolicy::cells(&knowledge.settings.sector).into_iter().flat_map(of_cell).collect()
}

/// Eq. 3, and the verdicts. Nothing if there is no interpretation.
fn collect_evidence(knowledge: &Knowledge) -> Option<Decision> {
    let is_open = |lead: &&Lead| !lead.is_dismissed && lead.probability() >= LEAST;
    let leads: Vec<&Lead> = knowledge.leads.iter().take_while(is_open).take(INTERPRETATIONS).collect();
    let (first, present) = (*leads.first()?, knowledge.view().place);
    let scale = 0.2 * 600.0 / (knowledge.eyesight.diameter * knowledge.eyesight.camera.focal[0]);
    let distance = |place: &Place, lead: &Lead| scale * (lead.centre - knowledge.eye(place)).norm();
    let uncertainty = |distance: f32| 1.0 - LIKELIHOOD.at(distance);
    let pull = |lead: &&Lead| {
        // Signed, so that a robot that is too near backs off. Far away the curve is flat, but still leads nearer.
        let gradient =
            (uncertainty(distance(&present, lead) + 0.05) - uncertainty(distance(&present, lead) - 0.05)) / 0.1;
        let weight = if gradient.abs() < 1e-3 { 1e-3 } else { gradient };
        (lead.centre.xy() - present).try_normalize(1e-6).unwrap_or_default() * lead.probability() * weight
    };
    let way = leads.iter().map(pull).sum::<nalgebra::Vector2<f32>>().try_normalize(0.0).unwrap_or_default();
    // The step is to the nearest place that the robot can stand at, and must bring the interpretation nearer to its peak.
    let off_peak = |place: &Place| (distance(place, first) - 1.0).abs();
    let straight = (first.centre.xy() - present).try_normalize(1e-6).unwrap_or_default();
    let steps = [way, straight, 2.0 * straight]
        .into_iter()
        .filter_map(|way| knowledge.reachable_near(&(present + way * STEP), STEP));
    let next = steps.into_iter().find(|place| off_peak(place) < off_peak(&present) - 0.1);
    Some(match next.filter(|_| uncertainty(distance(&present, first)) > CERTAIN) {
        Some(place) => Decision::Go(knowledge.towards(&place, &first.centre), Purpose::Confirm),
        None if first.is_sure() => Decision::Object(0),
        None if first.novelty(&knowledge.eye(&present)) > 0.1 => {
            Decision::Go(knowledge.towards(&present, &first.centre), Purpose::Confirm)
        }
        None if first.is_seen && first.probability() >= 0.9 => Decision::Object(0),
        None => Decision::NotAnObject(0),
    })
}
