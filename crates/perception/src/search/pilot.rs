//! Getting to a view without entering unseen space.

use scanlore_camera::Point;

use super::aim::Aim;
use super::belief::bits;
use super::map::CELL;
use super::routes::Routes;
use super::watchdog::turn;
use super::{Knowledge, Place, View};

/// The columns of a route, past the safe ones, that a look should open, and those of them that stop the robot at once.
const AHEAD: usize = 30;
const NEXT: usize = 2;
/// Those that are so near that a look which leaves them unseen has failed.
const SURELY: usize = 12;
/// The columns before the unseen part from which it may be looked at. From afar, one view shows floor and top.
const STOPS: [usize; 4] = [0, 8, 16, 24];

/// The next leg of the way to a view.
pub(super) enum Leg {
    /// These corners lead all the way.
    Whole(Vec<Place>),
    /// They lead to a look at the unseen space ahead, which should show these voxels.
    Look(Vec<Place>, View, Vec<Voxel>),
    /// These voxels are in the way, and cannot be seen from it.
    Blind(Vec<Voxel>),
}

/// A column and a layer.
pub(super) type Voxel = ([usize; 2], usize);

/// Nothing if there is no route.
pub(super) fn next_leg(knowledge: &Knowledge, goal: &Place) -> Option<Leg> {
    let Knowledge { map, routes, settings, .. } = knowledge;
    let (route, safe) = routes.to(map.column(goal).filter(|&at| routes.cost(at).is_some())?);
    if safe == route.len() {
        return Some(Leg::Whole(routes.straightened(map, &route)));
    }
    // A little more than is needed, so that the next route need not be the very same.
    let reach = Routes::corridor(&settings.robot) / 0.92;
    let mut is_listed = map.columns.map(|_| false);
    let mut unseen: Vec<(Voxel, usize)> = Vec::new();
    for (step, &column) in route[safe..].iter().take(AHEAD).enumerate() {
        for at in map.around(&map.place(column), if step < NEXT { reach } else { reach + CELL }) {
            let layers = if std::mem::replace(&mut is_listed[at], true) {
                0
            } else {
                map.body & !(map.columns[at].fresh | map.columns[at].solid | map.columns[at].tried)
            };
            unseen.extend(
                bits(layers)
                    .filter(|layer| step < NEXT || (at[0] + 2 * at[1] + layer) % 5 == 0)
                    .map(|layer| ((at, layer), step)),
            );
        }
    }
    let within = |steps| unseen.iter().filter(move |(_, step)| *step < steps).map(|(voxel, _)| *voxel);
    let (point, urgent) = (|(at, layer): Voxel| map.voxel(at, layer), within(NEXT).count() as f32);
    let look_from = |stop: usize| {
        let place = if stop == 0 { knowledge.view().place } else { map.place(route[stop]) };
        let (mut aim, eye) = (Aim::new(knowledge, &place), knowledge.eye(&place));
        let is_visible = |point: &Point| routes.is_visible(map, &eye, point, CELL);
        for &(voxel, step) in unseen.iter().filter(|(voxel, _)| is_visible(&point(*voxel))) {
            aim.add(&point(voxel), 0.0, if step < NEXT { 2.0 / urgent } else { 1.0 / unseen.len() as f32 });
        }
        let (view, gain) = aim.best();
        // What a look has just left unseen, the same look will leave unseen again.
        let mut from_here = knowledge.views.iter().rev().take_while(|old| (old.place - place).norm() < CELL);
        if from_here.any(|old| turn(old.yaw, view.yaw).abs() + (old.tilt - view.tilt).abs() < 0.02) {
            return None;
        }
        let is_shown = |voxel: &Voxel| is_visible(&point(*voxel)) && knowledge.shows(&view, &point(*voxel));
        let shown: Vec<Voxel> = within(SURELY).filter(is_shown).collect();
        // Each step on the way is one that need not be driven blind later, but may be in vain.
        within(NEXT).any(|voxel| is_shown(&voxel)).then_some((gain - 0.002 * stop as f32, stop, view, shown))
    };
    let looks = STOPS.into_iter().filter_map(|back| look_from((safe - 1).saturating_sub(back)));
    Some(match looks.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, stop, view, shown)) => Leg::Look(routes.straightened(map, &route[..=stop]), view, shown),
        None => Leg::Blind(within(NEXT).collect()),
    })
}
