//! What it costs to merge two regions. The strength of their contact divides each cost.

use super::regions::Region;
use crate::Form;

/// Regions of unlike roughness stay apart from this many points each.
const SIZEABLE: f32 = 150.0;

pub(super) fn smaller_size(a: &Region, b: &Region) -> f32 {
    a.size().min(b.size())
}

fn unless(is_barred: bool, a: &Region, b: &Region) -> f32 {
    if is_barred { f32::INFINITY } else { smaller_size(a, b) }
}

/// A stem that carries a load, or towers over its neighbour, takes in nothing but crumbs.
pub(super) fn unless_free_standing(a: &Region, b: &Region) -> f32 {
    let stands_free = |own: &Region, other: &Region| {
        let towers = own.top > other.top + 0.4 && own.top - own.bottom > 1.2;
        own.stands_on_stems() && other.size() > 0.3 * own.stem && (towers || own.load > own.stem)
    };
    unless(stands_free(a, b) || stands_free(b, a), a, b)
}

pub(super) fn unless_unlike(a: &Region, b: &Region) -> f32 {
    let are_sizeable = [a, b].iter().all(|one| one.could_stand_alone() && one.size() >= SIZEABLE);
    unless(are_sizeable && !a.is_as_rough_as(b), a, b)
}

pub(super) fn crumbs_only(a: &Region, b: &Region) -> f32 {
    unless(a.could_stand_alone() && b.could_stand_alone(), a, b)
}

pub(super) fn while_compact(a: &Region, b: &Region) -> f32 {
    let is_compact = a.form() != Form::Assembly && b.form() != Form::Assembly && (*a + *b).form() == Form::Compact;
    if is_compact { unless_free_standing(a, b) } else { f32::INFINITY }
}

/// Ward's cost: how much a merge adds to the spread of texture within regions.
pub(super) fn texture_step(a: &Region, b: &Region) -> f32 {
    let (one, other) = (a.texture(), b.texture());
    let steps = [
        3.0 * (one.levelness - other.levelness),
        4.0 * (one.scatter - other.scatter),
        2.0 * (one.log_thickness - other.log_thickness),
        2.0 * (one.intensity - other.intensity),
    ];
    // The constant keeps a thin bridge from joining two large regions that happen to be alike.
    a.size() * b.size() / (a.size() + b.size()) * (0.05 + steps.iter().map(|step| step * step).sum::<f32>())
}
