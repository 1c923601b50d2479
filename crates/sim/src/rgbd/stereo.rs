//! Two real lenses that are not quite parallel.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Distortion, Image, Intrinsics, Pixel, Point, Pose, Rgb, StereoRig, Vector};

use super::Tabletop;
use super::sensor::{Picture, add_noise};

/// How much wider the pinhole picture is, as a lens sees past the pinhole's corners.
const OVERSCAN: f32 = 1.12;
const COLOUR_NOISE: f32 = 2.5;
/// The right camera's exposure is a little off.
const GAINS: [f32; 2] = [1.0, 0.94];

/// A simulated stereo camera, which gives raw images.
#[derive(Clone, Debug)]
pub struct StereoSensor {
    rig: StereoRig,
    /// For each camera, a pinhole, and the place of each raw pixel in its picture.
    pinholes: [(Intrinsics, Image<Pixel>); 2],
}

impl StereoSensor {
    /// A camera with this calibration.
    pub fn new(rig: StereoRig) -> Self {
        let pinhole = |side: usize| {
            let raw = rig.cameras[side];
            let wide = Intrinsics::centred(raw.size.map(|side| (side as f32 * OVERSCAN) as usize), raw.focal[0]);
            let source = |at| {
                let bent = raw.lift(at, 1.0).xy().coords;
                let closer = |ideal: Pixel, lens: &Distortion| ideal + bent - lens.apply(ideal);
                let ideal = rig.lenses[side].iter().cycle().take(10).fold(bent, closer);
                wide.project(&Point::new(ideal.x, ideal.y, 1.0))
            };
            (wide, Image::par_from_fn(raw.size, source))
        };
        Self { rig, pinholes: [0, 1].map(pinhole) }
    }

    /// This left camera and one nearly like it, with barrel distortion and about a degree of misalignment.
    pub fn unrectified(left: Intrinsics, baseline: f32) -> Self {
        let right = Intrinsics {
            focal: left.focal.map(|focal| 1.01 * focal),
            centre: [left.centre[0] + 6.0, left.centre[1] - 4.0],
            ..left
        };
        let lens = |k1, k2, p1| Some(Distortion::Rational([k1, k2, p1, -0.0005, 0.0, 0.0, 0.0, 0.0]));
        Self::new(StereoRig {
            cameras: [left, right],
            lenses: [lens(-0.12, 0.05, 0.001), lens(-0.1, 0.03, -0.001)],
            right_from_left: Pose::new(Vector::new(-1.0, 0.012, -0.008) * baseline, Vector::new(0.008, 0.014, -0.01)),
        })
    }

    /// Its calibration.
    pub fn rig(&self) -> &StereoRig {
        &self.rig
    }

    /// The left and right images. Their noise depends on the scene's seed and the time.
    pub fn pair(&self, scene: &Tabletop, left_from_world: &Pose, time: f64) -> [Image<Rgb>; 2] {
        let mut random = Pcg64Mcg::seed_from_u64(scene.seed ^ time.to_bits());
        [0, 1].map(|side| {
            let (camera, sources) = &self.pinholes[side];
            let pose = [*left_from_world, self.rig.right_from_left * left_from_world][side];
            let picture = Picture::take(scene, *camera, &pose).colour;
            let mut raw = Image::par_from_fn(sources.size(), |at| picture.blend(sources[at]));
            add_noise(&mut raw, GAINS[side], COLOUR_NOISE, &mut random);
            raw
        })
    }
}
