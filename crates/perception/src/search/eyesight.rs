//! What a view of the object is worth at each range, with this camera in this light.

use scanlore_camera::{DepthNoise, Intrinsics};

use crate::{Conditions, Engine};

/// The metres between the entries of the table, and their number.
const STEP: f32 = 0.05;
const STEPS: usize = 200;
/// The sharpness at which the check lets half of the objects in view through as leads.
pub(super) const NOTICED: f32 = 9.5;
/// The sharpness from which a pose is good to a tenth of the diameter.
pub(super) const SHARP: f32 = 12.0;
/// The cues' likelihoods allow for a crowded view. For a lead, which may be faint, a miss is rarer by this power.
const MODESTY: f32 = 1.5;
/// Depth cameras see nothing nearer, in metres.
const NEAREST: f32 = 0.45;

/// The cues' chances over range.
#[derive(Clone, Debug)]
pub struct Eyesight {
    pub(super) camera: Intrinsics,
    pub(super) diameter: f32,
    noise: DepthNoise,
    chances: Vec<f32>,
}

impl Eyesight {
    pub(super) fn new(
        engine: &Engine,
        object: usize,
        conditions: Conditions,
        camera: Intrinsics,
        noise: DepthNoise,
    ) -> Self {
        let mut own = Self { camera, diameter: engine.targets[object].diameter, noise, chances: Vec::new() };
        // The object must fit in the image.
        let nearest = NEAREST.max(0.8 * own.diameter / own.half_field()[1].tan());
        let chance = |step: usize| {
            let range = STEP * step as f32;
            let conditions = Conditions { distance: Some(range), ..conditions };
            let misses = engine.evidence.iter().map(|cue| 1.0 - cue.model.likelihood(object, &conditions, &camera));
            let passes = 1.0 / (1.0 + (NOTICED / own.sharpness(range)).powi(4));
            if range < nearest {
                0.0
            } else {
                ((1.0 - misses.product::<f32>().powf(MODESTY)) * passes).clamp(0.0, 0.97)
            }
        };
        own.chances = (0..STEPS).map(chance).collect();
        own
    }

    /// The probability that the object, in full view at this range, gives a lead.
    #[inline]
    pub fn chance(&self, range: f32) -> f32 {
        self.chances.get((range / STEP) as u32 as usize).copied().unwrap_or(0.0)
    }

    /// The object's diameter, in units of what noise and pixels blur at this range.
    pub fn sharpness(&self, range: f32) -> f32 {
        self.diameter / (self.noise.at(range) + self.camera.footprint(range))
    }

    /// The angles from the camera's axis to the nearer side of its image, across and down.
    pub fn half_field(&self) -> [f32; 2] {
        let Intrinsics { size, focal, centre } = self.camera;
        [0, 1].map(|axis| (centre[axis].min(size[axis] as f32 - centre[axis]) / focal[axis]).atan().max(0.05))
    }
}
