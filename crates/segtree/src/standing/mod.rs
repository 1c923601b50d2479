//! The default hierarchy, for the things that stand on the ground.

mod loads;
mod patches;
mod regions;
mod stems;

use scanlore_geometry::{Surface, Voxels};

use crate::{Error, Form, SegmentTree, Segmenter};
use regions::{Partition, Region};
use stems::Stems;

/// Spacings above this, in metres, are those of strays, and loosen no threshold further.
const MAX_SPACING: f32 = 0.8;
/// A compact thing is no longer and no higher than this, in metres.
const COMPACT_LENGTH: f32 = 8.0;
const COMPACT_HEIGHT: f32 = 3.5;
/// Cores and groups are cut at this factor below and above [`StandingObjects::cohesion`].
const LEVEL_STEP: f32 = 4.0;
/// A core has at least this many points.
const MIN_CORE: f32 = 40.0;

/// Segments things by how firmly they hold together, on a surface without its ground and with heights.
///
/// Two regions merge when their contact is strong for the size of the smaller. So a roof seen
/// through a window joins its car across a metre, while two cars part at a hand's width. Stems
/// take what hangs above them, and share a canopy out between them.
///
/// | Level | Segments |
/// |---|---|
/// | 0 | Parts: the stems and the stretches of even texture in an object that is not compact |
/// | 1 | Cores: where an object might be several |
/// | 2 | Objects |
/// | 3 | Groups: where several compact objects might be one |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StandingObjects {
    /// How many points one unit of contact holds together. Higher values give fewer objects.
    pub cohesion: f32,
    /// How much difference in texture one unit of contact outweighs. Higher values give fewer parts.
    pub part_cohesion: f32,
    /// Whether to look for stems.
    pub stems: bool,
}

impl StandingObjects {
    /// The level of the tree that holds the objects.
    pub const OBJECT_LEVEL: usize = 2;
}

impl Default for StandingObjects {
    fn default() -> Self {
        Self { cohesion: 30.0, part_cohesion: 4.0, stems: true }
    }
}

impl Segmenter for StandingObjects {
    fn segment(&self, surface: &Surface) -> Result<SegmentTree, Error> {
        if ![self.cohesion, self.part_cohesion].iter().all(|value| *value > 0.0 && value.is_finite()) {
            return Err(Error::Setting("a cohesion must be finite and above 0"));
        }
        let find_stems = || if self.stems { Stems::find(surface) } else { Ok(Stems::none(surface)) };
        let stems = rayon::join(find_stems, || surface.textures()).0?;
        let (mut patches, patch_of_point) = patches::find(surface, &stems)?;
        let mut stem_of_patch = vec![None; patches.regions.len()];
        patch_of_point.iter().zip(&stems.of_point).for_each(|(&patch, &stem)| stem_of_patch[patch as usize] = stem);

        let stemless = patches.fenced(|ends| ends.iter().all(|&patch| stem_of_patch[patch].is_none()));
        let tight = stemless.clone().merged(self.cohesion / LEVEL_STEP, 5, smaller_size);
        let bodies = tight.clone().merged(self.cohesion, 2, smaller_size);
        let carriers = loads::carriers(&patches, &bodies, &stems.list, &stem_of_patch);
        for (patch, _) in patches.regions.iter_mut().zip(&carriers).filter(|(_, carrier)| carrier.is_some()) {
            patch.load = patch.size();
        }
        let owner = |patch: usize| carriers[patch].or(stem_of_patch[patch]).ok_or(bodies.labels[patch]);
        let objects = patches.grouped(owner).merged(self.cohesion, 3, unless_free_standing);
        let groups = objects.clone().merged(self.cohesion * LEVEL_STEP, 2, while_compact);
        let cores = cores(&patches, &tight, &objects);

        let has_parts = |patch: usize| form_of(objects.region_of(patch)) == Form::Assembly;
        // A narrow strip that has merged into a wall is no stem after all.
        let is_stem = |patch: usize| stem_of_patch[patch].is_some() && stands_on_stems(objects.region_of(patch));
        let in_one_core =
            patches.fenced(|[a, b]| cores.labels[a] == cores.labels[b] && has_parts(a) && !is_stem(a) && !is_stem(b));
        let parts = in_one_core.merged(self.part_cohesion, 4, texture_step);

        let form = |level: usize, point: usize| {
            let patch = patch_of_point[point] as usize;
            let (core, object) = (cores.region_of(patch), objects.region_of(patch));
            match level {
                0 if !has_parts(patch) => None,
                0 => Some(if is_stem(patch) { Form::Stem } else { Form::Stretch }),
                1 => Some(form_of(core)).filter(|&form| form != Form::Assembly && core.size() < object.size()),
                2 => Some(form_of(object)),
                _ => Some(form_of(groups.region_of(patch))),
            }
        };
        let [parts, cores, objects, groups] = [&parts, &cores, &objects, &groups]
            .map(|level| patch_of_point.iter().map(|&patch| level.labels[patch as usize]).collect::<Vec<u32>>());
        Ok(SegmentTree::from_labels(&[&parts, &cores, &objects, &groups], form))
    }
}

/// Splits each object that carries nothing into the sizeable pieces that hold together more firmly.
fn cores(patches: &Partition, tight: &Partition, objects: &Partition) -> Partition {
    let is_core = |region: &Region| region.size() >= MIN_CORE && region.bottom < 0.5;
    let within_objects = patches.fenced(|[a, b]| objects.labels[a] == objects.labels[b]);
    let piece = |patch: usize| (objects.region_of(patch).load < MIN_CORE).then_some(tight.labels[patch]);
    let crumbs_only =
        |a: &Region, b: &Region| if is_core(a) && is_core(b) { f32::INFINITY } else { smaller_size(a, b) };
    let pieces = within_objects.grouped(|patch| (objects.labels[patch], piece(patch))).merged(1e4, 10, crumbs_only);
    let stands_alone = |region: &Region| is_core(region) && form_of(region) != Form::Assembly;
    let core = |patch: usize| stands_alone(pieces.region_of(patch)).then_some(pieces.labels[patch]);
    patches.fenced(|_| false).grouped(|patch| (objects.labels[patch], core(patch)))
}

fn form_of(region: &Region) -> Form {
    let is_compact = region.top < COMPACT_HEIGHT && region.plan.length() < COMPACT_LENGTH;
    if region.stem > 0.4 * region.size() {
        Form::Stem
    } else if is_compact && region.load == 0.0 {
        Form::Compact
    } else {
        Form::Assembly
    }
}

fn stands_on_stems(region: &Region) -> bool {
    region.stem > 0.3 * (region.size() - region.load)
}

fn smaller_size(a: &Region, b: &Region) -> f32 {
    a.size().min(b.size())
}

/// A stem that carries a load, or towers over its neighbour, takes in nothing but crumbs.
fn unless_free_standing(a: &Region, b: &Region) -> f32 {
    let stands_free = |own: &Region, other: &Region| {
        let towers = own.top > other.top + 0.4 && own.top - own.bottom > 1.2;
        stands_on_stems(own) && other.size() > 0.3 * own.stem && (towers || own.load > own.stem)
    };
    if stands_free(a, b) || stands_free(b, a) { f32::INFINITY } else { smaller_size(a, b) }
}

fn while_compact(a: &Region, b: &Region) -> f32 {
    let is_compact = [a, b].iter().all(|one| form_of(one) != Form::Assembly) && form_of(&(*a + *b)) == Form::Compact;
    if is_compact { unless_free_standing(a, b) } else { f32::INFINITY }
}

/// Ward's cost: how much a merge adds to the spread of texture within regions.
fn texture_step(a: &Region, b: &Region) -> f32 {
    let (one, other) = (a.texture(), b.texture());
    let steps = [
        3.0 * (one.levelness - other.levelness),
        4.0 * (one.scatter - other.scatter),
        2.0 * (one.log_thickness - other.log_thickness),
        2.0 * (one.intensity - other.intensity),
    ];
    a.size() * b.size() / (a.size() + b.size()) * (0.05 + steps.iter().map(|step| step * step).sum::<f32>())
}

fn cell_of_each(cells: &Voxels) -> Result<Vec<usize>, Error> {
    cells.of_points().collect::<Option<_>>().ok_or(Error::Setting("points must lie within 100 km of the origin"))
}
