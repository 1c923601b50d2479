//! A structured-light camera, with its faults.
//!
//! Depth has noise that grows with its square and is shared by nearby pixels, fattened and missing
//! edges, the projector's shadows, and steps of a millimetre. Colour has blur and noise.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Canvas, Capture, Image, Intrinsics, Pixel, Point, Pose, Rgb, Vector, Window};

use super::degrade::blurred;
use super::{Prop, Tabletop};

/// The entries of the tone curve for each level of light.
const TONE_STEPS: f32 = 16.0;

/// A simulated RGB-D camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// The camera.
    pub intrinsics: Intrinsics,
    /// The standard deviation of a depth of one metre.
    pub depth_noise: f32,
    /// The metres from the camera to its projector.
    pub baseline: f32,
    /// The width in pixels of the window in which depth is matched, which rounds edges and fattens objects.
    pub window: usize,
    /// The pixels by which depth lies to the right of colour.
    pub misregistration: f32,
    /// The standard deviation of a colour channel.
    pub colour_noise: f32,
}

impl Default for Sensor {
    fn default() -> Self {
        Self {
            intrinsics: Intrinsics::centred([640, 480], 600.0),
            depth_noise: 0.002,
            baseline: 0.05,
            window: 4,
            misregistration: 0.0,
            colour_noise: 2.5,
        }
    }
}

/// A frame with its truth.
#[derive(Clone, Debug)]
pub struct Seen {
    /// The frame, with exact odometry.
    pub capture: Capture,
    /// `camera_from_object` of each object.
    pub poses: Vec<Pose>,
    /// The share of each object's picture that is in the image and behind nothing.
    pub visible: Vec<f32>,
}

/// A scene through a perfect pinhole camera.
pub(super) struct Picture {
    canvas: Canvas,
    pub(super) colour: Image<Rgb>,
    /// The cosine between each surface and its line of sight.
    facing: Image<f32>,
}

impl Picture {
    pub(super) fn take(scene: &Tabletop, camera: Intrinsics, camera_from_world: &Pose) -> Self {
        let props: Vec<&Prop> = scene.objects.iter().chain(&scene.others).collect();
        let mut canvas = Canvas::new(camera);
        props.iter().for_each(|prop| canvas.draw(&prop.mesh, &(camera_from_world * prop.world_from_object)));
        let (light, eye) = (scene.light, camera_from_world.inverse_transform_point(&Point::origin()));
        let in_own_frame = |prop: &&Prop| {
            (
                prop.world_from_object.inverse_transform_vector(&light.lamp),
                prop.world_from_object.inverse_transform_point(&eye),
            )
        };
        let lamps_and_eyes: Vec<(Vector, Point)> = props.iter().map(in_own_frame).collect();
        let tone = |step: usize| (170.0 * ((step as f32 + 0.5) / TONE_STEPS / 170.0).powf(light.contrast)) as u8;
        let tones: Vec<u8> = (0..400 * TONE_STEPS as usize).map(tone).collect();
        let surface = Image::par_from_fn(camera.size, |at| {
            let owner = canvas.owner(at)?;
            let (hit, (lamp, eye)) = (canvas.hit(at, &props[owner].mesh)?, &lamps_and_eyes[owner]);
            let lit = light.ambient + (1.0 - light.ambient) * hit.normal.dot(lamp).max(0.0);
            let colour =
                Vector::from(hit.colour.unwrap_or(props[owner].colour).map(f32::from)).component_mul(&light.gains);
            let colour =
                colour.map(|value| tones.get((value * lit * TONE_STEPS) as u32 as usize).copied().unwrap_or(255));
            Some((colour.into(), hit.normal.dot(&(eye - hit.point).normalize())))
        });
        let colour = surface.map(|seen: &Option<(Rgb, f32)>| seen.map_or([90; 3], |seen| seen.0));
        Self { canvas, colour, facing: surface.map(|seen| seen.map_or(0.0, |seen| seen.1)) }
    }
}

impl Sensor {
    /// Takes a frame. Its noise depends on the scene's seed and the time.
    pub fn capture(&self, scene: &Tabletop, camera_from_world: &Pose, time: f64) -> Seen {
        let picture = Picture::take(scene, self.intrinsics, camera_from_world);
        let mut random = Pcg64Mcg::seed_from_u64(scene.seed ^ time.to_bits());
        let mut colour = blurred(&picture.colour, 0.7);
        add_noise(&mut colour, 1.0, self.colour_noise, &mut random);
        let depth = self.measure(picture.canvas.depth(), &picture.facing, scene.seed, &mut random);
        let share = |(index, object): (usize, &Prop)| {
            let others = scene.objects[..index].iter().chain(&scene.objects[index + 1..]).chain(&scene.others);
            self.share_in_view(object, others, camera_from_world)
        };
        let capture = Capture::new(self.intrinsics, Some(colour), depth, time);
        Seen {
            capture: Capture { camera_from_world: Some(camera_from_world.cast()), ..capture },
            poses: scene.objects.iter().map(|prop| camera_from_world * prop.world_from_object).collect(),
            visible: scene.objects.iter().enumerate().map(share).collect(),
        }
    }

    /// The share of an object's picture that is in the image and behind none of the others.
    pub(super) fn share_in_view<'a>(
        &self,
        object: &Prop,
        others: impl Iterator<Item = &'a Prop>,
        camera_from_world: &Pose,
    ) -> f32 {
        let (Intrinsics { size, focal, centre }, (middle, radius)) = (self.intrinsics, object.mesh.ball());
        let pose = camera_from_world * object.world_from_object;
        let alone = |camera: Intrinsics| {
            let mut canvas = Canvas::new(camera.cropped(&camera.window_of(&(pose * middle), radius)));
            canvas.draw(&object.mesh, &pose);
            canvas
        };
        let pixels = |canvas: &Canvas| {
            Window::whole(canvas.depth().size()).grid(1).filter(|&at| canvas.owner(at) == Some(0)).count()
        };
        let wide = Intrinsics {
            size: size.map(|side| 3 * side),
            focal,
            centre: [0, 1].map(|axis| centre[axis] + size[axis] as f32),
        };
        let mut canvas = alone(self.intrinsics);
        others.for_each(|prop| canvas.draw(&prop.mesh, &(camera_from_world * prop.world_from_object)));
        (pixels(&canvas) as f32 / pixels(&alone(wide)).max(1) as f32).min(1.0)
    }

    fn measure(&self, exact: &Image<f32>, facing: &Image<f32>, seed: u64, random: &mut Pcg64Mcg) -> Image<f32> {
        let (size, focal) = (exact.size(), self.intrinsics.focal[0]);
        let speckle = self.window.max(1);
        let [across, down, ripple, dropout] = [(); 4].map(|()| waves(size, speckle, random));
        // The wide warp is the same in every frame.
        let warp = waves(size, 16 * speckle, &mut Pcg64Mcg::seed_from_u64(seed));
        let mut lit = exact.clone();
        for y in 0..size[1] {
            let mut reached = f32::MIN;
            for (x, depth) in lit.row_mut(y).iter_mut().enumerate().filter(|(_, depth)| **depth > 0.0) {
                let from_projector = x as f32 + focal * self.baseline / *depth;
                reached = reached.max(from_projector);
                *depth = if from_projector < reached - 0.5 { 0.0 } else { *depth };
            }
        }
        Image::par_from_fn(size, |at| {
            let position = Pixel::new(at[0] as f32 - self.misregistration, at[1] as f32)
                + Pixel::new(across[at], down[at]) * 0.2 * speckle as f32;
            let Some(source) = lit.nearest(position).filter(|&source| lit[source] > 0.0) else { return 0.0 };
            let (depth, reach) = (lit[source], speckle as isize / 2);
            let around = [[reach, 0], [-reach, 0], [0, reach], [0, -reach]]
                .map(|to| *exact.beside(source, to).unwrap_or(&depth));
            let is_edge = around.iter().any(|other| (other - depth).abs() > 0.03 * depth);
            if facing[source] < 0.2 + 0.05 * dropout[at] || (is_edge && dropout[at] > 0.0) {
                return 0.0;
            }
            let nearest = around.into_iter().filter(|&other| other > 0.0).fold(depth, f32::min);
            let smooth = if is_edge { nearest } else { (depth + around.iter().sum::<f32>()) / 5.0 };
            let error = self.depth_noise * depth * depth * (0.7 * ripple[at] + 0.7 * warp[at]);
            ((smooth + error) * 1000.0).round() / 1000.0
        })
    }
}

/// Smooth noise of unit variance, with features of one size.
pub(super) fn waves(size: [usize; 2], spacing: usize, random: &mut Pcg64Mcg) -> Image<f32> {
    // Blending four knots leaves two thirds of their standard deviation.
    let knots = Image::from_fn(size.map(|side| side / spacing + 2), |_| 1.5 * random.sample::<f32, _>(StandardNormal));
    let places: Vec<_> =
        (0..size[0].max(size[1])).map(|at| (at / spacing, (at % spacing) as f32 / spacing as f32)).collect();
    let rows = Image::from_fn([size[0], knots.size()[1]], |[x, y]| {
        let (knot, share) = places[x];
        knots[[knot, y]] * (1.0 - share) + knots[[knot + 1, y]] * share
    });
    Image::from_fn(size, |[x, y]| {
        rows[[x, places[y].0]] * (1.0 - places[y].1) + rows[[x, places[y].0 + 1]] * places[y].1
    })
}

/// Scales each channel, and adds Gaussian noise.
pub(super) fn add_noise(image: &mut Image<Rgb>, gain: f32, deviation: f32, random: &mut Pcg64Mcg) {
    for value in image.pixels_mut().as_flattened_mut() {
        *value = (f32::from(*value) * gain + deviation * random.sample::<f32, _>(StandardNormal) + 0.5) as u8;
    }
}
