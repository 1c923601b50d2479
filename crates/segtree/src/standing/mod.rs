//! The default hierarchy, for the things that stand on the ground.

mod costs;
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
/// Cores and groups are cut at this factor below and above [`StandingObjects::cohesion`].
const LEVEL_STEP: f32 = 4.0;
/// A limit that any contact meets, and the doublings in which it is reached so that firm ones go first.
const UNLIMITED: f32 = 1e5;
const UNLIMITED_STEPS: i32 = 16;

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
        Self { cohesion: 30.0, part_cohesion: 7.0, stems: true }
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
        let tight = stemless.merged(self.cohesion / LEVEL_STEP, 5, costs::smaller_size);
        let bodies = tight.clone().merged(self.cohesion, 2, costs::smaller_size);
        let carriers = loads::carriers(&patches, &bodies, &stems.list, &stem_of_patch);
        for (patch, _) in patches.regions.iter_mut().zip(&carriers).filter(|(_, carrier)| carrier.is_some()) {
            patch.load = patch.size();
        }
        let owner = |patch: usize| carriers[patch].or(stem_of_patch[patch]).ok_or(bodies.labels[patch]);
        let wholes = patches.grouped(owner).merged(self.cohesion, 3, costs::unless_free_standing);

        // A narrow strip that has merged into a wall is no stem after all.
        let is_stem = |patch: usize| stem_of_patch[patch].is_some() && wholes.region_of(patch).stands_on_stems();
        let is_mixed = |patch: usize| wholes.region_of(patch).form() == Form::Assembly && !is_stem(patch);
        let mixed = patches.fenced(|[a, b]| wholes.labels[a] == wholes.labels[b] && is_mixed(a) && is_mixed(b));
        let parts = mixed.merged(self.part_cohesion, 4, costs::texture_step);
        let objects = smooth_from_rough(&patches, &wholes, &parts);
        let groups = objects.clone().merged(self.cohesion * LEVEL_STEP, 2, costs::while_compact);
        let cores = cores(&patches, &tight, &objects);

        let form = |level: usize, point: usize| {
            let patch = patch_of_point[point] as usize;
            let (core, object) = (cores.region_of(patch), objects.region_of(patch));
            match level {
                0 if object.form() != Form::Assembly => None,
                0 => Some(if is_stem(patch) { Form::Stem } else { Form::Stretch }),
                1 => Some(core.form()).filter(|&form| form != Form::Assembly && core.size() < object.size()),
                2 => Some(object.form()),
                _ => Some(groups.region_of(patch).form()),
            }
        };
        let [parts, cores, objects, groups] = [&parts, &cores, &objects, &groups]
            .map(|level| patch_of_point.iter().map(|&patch| level.labels[patch as usize]).collect::<Vec<u32>>());
        Ok(SegmentTree::from_labels(&[&parts, &cores, &objects, &groups], form))
    }
}

/// Rebuilds each large thing without a stem from its parts, keeping smooth and rough ones apart
/// where both stand on the ground: so a hedge leaves its wall.
fn smooth_from_rough(patches: &Partition, wholes: &Partition, parts: &Partition) -> Partition {
    let is_rebuilt = |whole: &Region| whole.form() == Form::Assembly && !whole.stands_on_stems();
    let piece =
        |patch: usize| (wholes.labels[patch], is_rebuilt(wholes.region_of(patch)).then_some(parts.labels[patch]));
    let within_wholes = patches.fenced(|[a, b]| wholes.labels[a] == wholes.labels[b]);
    let rebuilt = within_wholes.grouped(piece).merged(UNLIMITED, UNLIMITED_STEPS, costs::unless_unlike);
    patches.grouped(|patch| rebuilt.labels[patch])
}

/// Splits each object that carries nothing into the sizeable pieces that hold together more firmly.
fn cores(patches: &Partition, tight: &Partition, objects: &Partition) -> Partition {
    let within_objects = patches.fenced(|[a, b]| objects.labels[a] == objects.labels[b]);
    let piece =
        |patch: usize| (objects.labels[patch], (objects.region_of(patch).load == 0.0).then_some(tight.labels[patch]));
    let pieces = within_objects.grouped(piece).merged(UNLIMITED, UNLIMITED_STEPS, costs::crumbs_only);
    let stands_alone = |piece: &Region| piece.could_stand_alone() && piece.form() != Form::Assembly;
    let core = |patch: usize| stands_alone(pieces.region_of(patch)).then_some(pieces.labels[patch]);
    patches.fenced(|_| false).grouped(|patch| (objects.labels[patch], core(patch)))
}

fn cell_of_each(cells: &Voxels) -> Result<Vec<usize>, Error> {
    cells.of_points().collect::<Option<_>>().ok_or(Error::Setting("points must lie within 100 km of the origin"))
}
