//! The depth cue: point pairs vote for a pose (Drost et al., 2010).
//!
//! A point of the scene and its normal fix a pose but for the model's point and a turn about the
//! normal. Each pair with a neighbour votes for those two. The neighbours come from a pattern of
//! pixels, so that no search is needed, and planes too large to be the object are passed over.

mod pair;
mod relief;
mod table;

use std::sync::Arc;

use rayon::prelude::*;
use scanlore_camera::{Pixel, Pyramid, Window};
use scanlore_perception::{Cost, Cue, Curve, Curves, Error, Evidence, Interpretation, ObjectCurves};

use crate::Model;
use pair::Anchor;
use relief::Relief;
use table::{Ballot, Table};

/// Planes this many diameters across are not the object's.
const LARGE_PLANE: f32 = 1.3;
/// How far partners lie, in diameters. Near ones are more often on a half-hidden object, and far ones tell more.
const RADII: [f32; 2] = [0.45, 0.75];
const PATTERN: usize = 256;
const MAX_PARTNERS: usize = 80;
const MAX_REFERENCES: f32 = 4000.0;
/// An object fewer pixels across cannot be told from noise.
const FEWEST_PIXELS: f32 = 20.0;

/// Finds objects by their shape alone, so plain ones too, and in the dark.
pub struct DepthCue {
    models: Arc<[Model]>,
    tables: Vec<Table>,
    /// Offsets within the unit disc, denser at its middle. Any number of the first are evenly spread.
    pattern: Vec<Pixel>,
}

impl DepthCue {
    /// Lists each model's point pairs.
    pub fn new(models: Arc<[Model]>) -> Self {
        let offset = |index: usize| {
            // Roberts's sequence, which has no clumps at any length.
            let [radius, turn] = [0.754_877_7, 0.569_840_3].map(|step| (index as f32 * step).fract());
            let (sine, cosine) = (turn * std::f32::consts::TAU).sin_cos();
            Pixel::new(cosine, sine) * (0.1 + 0.9 * radius)
        };
        Self {
            tables: models.par_iter().map(Table::new).collect(),
            models,
            pattern: (0..PATTERN).map(offset).collect(),
        }
    }

    /// The cue with its likelihood, which needs no light or texture, and fades as the object shrinks.
    pub fn into_evidence(self) -> Evidence {
        let distance = Curve::Bell { peak: 1.0, below: 2.0, above: 3.0 };
        let curves = Curves { distance, texture: Curve::Flat, illumination: Curve::Flat };
        let objects = self.models.iter().map(|model| (model.target().diameter, 0.85)).collect();
        Evidence { cue: Box::new(self), model: Box::new(ObjectCurves { curves, objects }) }
    }

    fn search(&self, relief: &Relief, window: &Window, share: f32, object: usize) -> Vec<Interpretation> {
        let (table, diameter) = (&self.tables[object], self.models[object].target().diameter);
        let farthest = diameter * relief.full_focal() / FEWEST_PIXELS;
        let most = (MAX_REFERENCES * share) as usize + 1;
        let references = relief.references(window, 1.2 * table.spacing, LARGE_PLANE * diameter, farthest, most);
        let vote = |ballot: &mut Ballot, &(layer, at): &(usize, [usize; 2])| {
            let layer = relief.layer(layer);
            let anchor = Anchor::new(layer.facets[at].point, layer.facets[at].normal);
            let radius = RADII[(at[0] + at[1]) % 2] * diameter / layer.intrinsics.footprint(anchor.point.z);
            let middle = Pixel::new(at[0] as f32, at[1] as f32);
            let partners = self.pattern.iter().filter_map(|offset| layer.facets.at(middle + offset * radius));
            let partners = partners.filter(|facet| facet.plane < LARGE_PLANE * diameter);
            let pairs = partners.filter_map(|facet| anchor.pair(&facet.point, &facet.normal, table.spacing, diameter));
            // The votes are no evidence beyond the depths, which the check reads for itself.
            Some(Interpretation::rough(table.vote(ballot, &anchor, pairs.take(MAX_PARTNERS))?, diameter, 1.0))
        };
        references.par_iter().with_min_len(32).map_init(Ballot::default, vote).flatten_iter().collect()
    }
}

impl Cue for DepthCue {
    fn name(&self) -> &str {
        "depth"
    }

    fn cost(&self, window: &Window, size: [usize; 2]) -> Cost {
        let pixels = (size[0] * size[1]) as f32;
        let share = window.area() as f32 / pixels;
        Cost { shared: (pixels / 1.5e5).min(9.0), each: 25.0 * share + 32.0 * share.sqrt() }
    }

    fn interpret(&self, view: &Pyramid, window: &Window, objects: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error> {
        let (relief, share) = (Relief::new(view), window.area() as f32 / view.full().texels.pixels().len() as f32);
        Ok(objects.par_iter().map(|&object| self.search(&relief, window, share, object)).collect())
    }
}
