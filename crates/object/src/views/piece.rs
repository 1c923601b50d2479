//! One view of the object, cropped and prepared for aligning and fusing.

use nalgebra::Vector4;
use scanlore_camera::{DepthNoise, Image, Intrinsics, Level, Palette, Pixel, Point, Pyramid, Rgb, Vector, Window};

use crate::Error;

/// About how many pixels across the object is at the working resolution, at least.
const PIXELS: f32 = 64.0;
const SAMPLES: usize = 768;
/// The radii, as shares of the object's size, of the blurs that give the coarse and the fine pattern, and the light.
const BLURS: [f32; 3] = [0.03, 0.008, 0.1];

/// One pixel at the working resolution.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    /// Of the object or of anything else, or 0.
    pub(super) depth: f32,
    /// Only the object has one.
    pub(super) normal: Option<Vector>,
    /// From 0 at the object's outline, where colour and depth are unreliable, to 1 well inside.
    pub(super) inside: f32,
    /// The colour against that around it, which the light leaves alone: coarse, then fine.
    pub(super) pattern: [Vector; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub(super) point: Point,
    pub(super) normal: Vector,
    pub(super) pattern: [Vector; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) camera: Intrinsics,
    pub(super) spots: Image<Spot>,
    /// The crop at the full resolution, if the frame has colours.
    pub(super) photo: Option<(Intrinsics, Image<Rgb>)>,
    /// Any number of the first are evenly spread.
    pub(super) samples: Vec<Sample>,
    /// The middle of what it shows, and the width of a ball about that which holds it.
    pub(super) centroid: Point,
    pub(super) size: f32,
    pub(super) noise: DepthNoise,
}

impl Piece {
    pub(super) fn new(view: &Pyramid, pixels: &[[usize; 2]]) -> Result<Self, Error> {
        let full = view.full();
        let points = || pixels.iter().filter_map(|&at| full.point(at));
        let centroid = Point::from(
            (points().map(|point| point.coords.cast::<f64>()).sum::<nalgebra::Vector3<f64>>() / pixels.len() as f64)
                .cast(),
        );
        let size = 2.0 * points().map(|point| (point - centroid).norm()).fold(0.0, f32::max);
        let index = view.index_for(size / PIXELS, centroid.z);
        let level = &view.levels()[index];
        let bounds = Window::around(pixels.iter().map(|&[x, y]| Pixel::new(x as f32, y as f32)), full.intrinsics.size);
        let window = bounds.halved(index).widened(PIXELS as usize / 3, level.intrinsics.size);
        let mut counts = Image::filled(level.intrinsics.size.map(|side| side + 1), 0);
        pixels.iter().for_each(|at| counts[at.map(|at| at >> index)] += 1);
        let source = |[x, y]: [usize; 2]| [window.x.start + x, window.y.start + y];
        let is_own = Image::from_fn(window.size(), |at| 2 * counts[source(at)] > 1 << (2 * index));

        let [coarse, fine, light] = BLURS.map(|share| {
            let own =
                |at| Vector::from(level.texels[source(at)].colour.map(f32::from)).push(1.0) * f32::from(is_own[at]);
            blurred(
                &Image::from_fn(window.size(), own),
                (share * size / level.intrinsics.footprint(centroid.z) + 0.5) as usize,
            )
        });
        let spot = |at| {
            let mean = |image: &Image<Vector4<f32>>| image[at].xyz() / image[at].w.max(1e-3);
            Spot {
                depth: level.texels[source(at)].depth,
                normal: normal(level, source(at)).filter(|_| is_own[at]),
                inside: (2.0 * coarse[at].w - 1.0).max(0.0),
                pattern: [&coarse, &fine].map(|near| (mean(near) - mean(&light)) / (mean(&light).mean() + 30.0)),
            }
        };
        let (camera, spots) = (level.intrinsics.cropped(&window), Image::from_fn(window.size(), spot));
        let sample = |index: usize| {
            // Roberts's sequence, which has no clumps at any length.
            let [x, y] = [0.754_877_666_2, 0.569_840_291].map(|step| (index as f64 * step).fract());
            let at = [(x * window.x.len() as f64) as usize, (y * window.y.len() as f64) as usize];
            let Spot { depth, normal, inside, pattern } = spots[at];
            Some(Sample { point: camera.lift(at, depth), normal: normal.filter(|_| inside > 0.0)?, pattern })
        };
        let samples: Vec<Sample> = (0..window.area()).filter_map(sample).take(SAMPLES).collect();
        if samples.len() < 32 {
            return Err(Error::Views("the object's depths are too few or too ragged to give a surface".into()));
        }
        let photo = (view.palette() != Palette::None).then(|| {
            let colour = |[x, y]: [usize; 2]| full.texels[[bounds.x.start + x, bounds.y.start + y]].colour;
            (full.intrinsics.cropped(&bounds), Image::from_fn(bounds.size(), colour))
        });
        Ok(Self { camera, spots, photo, samples, centroid, size, noise: view.noise() })
    }

    /// The pixel at which a point in the camera's frame appears.
    #[inline]
    pub(super) fn pixel(&self, point: &Point) -> Option<[usize; 2]> {
        self.spots.nearest(self.camera.project(point)).filter(|_| point.z > 0.0)
    }

    /// How far a point lies before the object's surface at its pixel, along that surface's normal, and the normal.
    #[inline]
    pub(super) fn height(&self, at: [usize; 2], point: &Point) -> Option<(f32, Vector)> {
        let normal = self.spots[at].normal?;
        Some((normal.dot(&(point - self.camera.lift(at, self.spots[at].depth))), normal))
    }

    /// How far from the surface a depth on it may lie.
    pub(super) fn tolerance(&self) -> f32 {
        (0.015 * self.size).hypot(self.noise.at(self.centroid.z))
    }
}

fn normal(level: &Level, at: [usize; 2]) -> Option<Vector> {
    level.normal(at, 2).or_else(|| level.normal(at, 1)).filter(|_| level.texels[at].depth > 0.0)
}

/// The mean of a square around each pixel, with nothing beyond the border.
fn blurred(image: &Image<Vector4<f32>>, radius: usize) -> Image<Vector4<f32>> {
    let pass = |image: &Image<Vector4<f32>>, [x, y]: [isize; 2]| {
        let steps = || -(radius as isize)..=radius as isize;
        let sum = |at| steps().filter_map(|step| image.beside(at, [x * step, y * step])).sum::<Vector4<f32>>();
        Image::from_fn(image.size(), |at| sum(at) / (2 * radius + 1) as f32)
    };
    pass(&pass(image, [1, 0]), [0, 1])
}
