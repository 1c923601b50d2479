//! A structured-light camera, with its faults.
//!
//! Depth has noise that grows with its square and is shared by nearby pixels, fattened and missing
//! edges, the projector's shadows, and steps of a millimetre. Colour has blur and noise.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Canvas, Capture, Image, Intrinsics, Pixel, Pose, Rgb, Vector, Window};

use super::degrade::blurred;
use super::{Prop, Tabletop};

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

/// Smooth noise of unit variance, with features of one size.
struct Waves {
    knots: Image<f32>,
    spacing: usize,
}

impl Sensor {
    /// Takes a frame. Its noise depends on the scene's seed and the time.
    pub fn capture(&self, scene: &Tabletop, camera_from_world: &Pose, time: f64) -> Seen {
        let props: Vec<&Prop> = scene.objects.iter().chain(&scene.others).collect();
        let poses: Vec<Pose> = props.iter().map(|prop| camera_from_world * prop.world_from_object).collect();
        let mut canvas = Canvas::new(self.intrinsics);
        props.iter().zip(&poses).for_each(|(prop, pose)| canvas.draw(&prop.mesh, pose));
        let light = scene.light;
        let mut shown = vec![0; props.len()];
        let surface = Image::from_fn(self.intrinsics.size, |at| {
            let (owner, hit) = canvas.owner(at).and_then(|owner| Some((owner, canvas.hit(at, &props[owner].mesh)?)))?;
            shown[owner] += 1;
            let lit = (props[owner].world_from_object * hit.normal).dot(&light.lamp).max(0.0);
            let colour =
                Vector::from(hit.colour.unwrap_or(props[owner].colour).map(f32::from)).component_mul(&light.gains);
            let colour = colour * (light.ambient + (1.0 - light.ambient) * lit) / 170.0;
            let facing = -(poses[owner] * hit.normal).dot(&self.intrinsics.lift(at, 1.0).coords.normalize());
            Some((colour.map(|value| (170.0 * value.powf(light.contrast)) as u8).into(), facing))
        });
        let mut random = Pcg64Mcg::seed_from_u64(scene.seed ^ time.to_bits());
        let mut colour = blurred(&surface.map(|seen: &Option<(Rgb, f32)>| seen.map_or([90; 3], |seen| seen.0)), 0.7);
        add_noise(&mut colour, 1.0, self.colour_noise, &mut random);
        let depth =
            self.measure(canvas.depth(), &surface.map(|seen| seen.map_or(0.0, |seen| seen.1)), scene.seed, &mut random);
        let visible = (0..scene.objects.len())
            .map(|index| (shown[index] as f32 / self.area(props[index], &poses[index])).min(1.0))
            .collect();
        let (intrinsics, camera_from_world) = (self.intrinsics, Some(camera_from_world.cast()));
        let capture = Capture { intrinsics, colour: Some(colour), depth, time, camera_from_world };
        Seen { capture, poses: poses[..scene.objects.len()].to_vec(), visible }
    }

    /// The pixels that a prop would cover on its own, in an image three times as wide and high.
    fn area(&self, prop: &Prop, pose: &Pose) -> f32 {
        let Intrinsics { size, focal, centre } = self.intrinsics;
        let wide = Intrinsics {
            size: size.map(|side| 3 * side),
            focal,
            centre: [0, 1].map(|axis| centre[axis] + size[axis] as f32),
        };
        let (middle, radius) = prop.mesh.ball();
        let mut canvas = Canvas::new(wide.cropped(&wide.window_of(&(pose * middle), radius)));
        canvas.draw(&prop.mesh, pose);
        canvas.depth().pixels().iter().filter(|&&depth| depth > 0.0).count().max(1) as f32
    }

    fn measure(&self, exact: &Image<f32>, facing: &Image<f32>, seed: u64, random: &mut Pcg64Mcg) -> Image<f32> {
        let (size, focal) = (exact.size(), self.intrinsics.focal[0]);
        let speckle = self.window.max(1);
        let [across, down, ripple, dropout] = [(); 4].map(|()| Waves::new(size, speckle, random));
        // The wide warp is the same in every frame.
        let warp = Waves::new(size, 16 * speckle, &mut Pcg64Mcg::seed_from_u64(seed));
        let mut lit = exact.clone();
        for y in 0..size[1] {
            let mut reached = f32::MIN;
            for (x, depth) in lit.row_mut(y).iter_mut().enumerate().filter(|(_, depth)| **depth > 0.0) {
                let from_projector = x as f32 + focal * self.baseline / *depth;
                reached = reached.max(from_projector);
                *depth = if from_projector < reached - 0.5 { 0.0 } else { *depth };
            }
        }
        Image::from_fn(size, |at| {
            let position = Pixel::new(at[0] as f32 - self.misregistration, at[1] as f32)
                + Pixel::new(across.at(at), down.at(at)) * 0.2 * speckle as f32;
            let Some(source) = lit.nearest(position).filter(|&source| lit[source] > 0.0) else { return 0.0 };
            let (depth, reach) = (lit[source], speckle as isize / 2);
            let around = [[reach, 0], [-reach, 0], [0, reach], [0, -reach]]
                .map(|to| *exact.beside(source, to).unwrap_or(&depth));
            let is_edge = around.iter().any(|other| (other - depth).abs() > 0.03 * depth);
            if facing[source] < 0.2 + 0.05 * dropout.at(at) || (is_edge && dropout.at(at) > 0.0) {
                return 0.0;
            }
            let nearest = around.into_iter().filter(|&other| other > 0.0).fold(depth, f32::min);
            let smooth = if is_edge { nearest } else { (depth + around.iter().sum::<f32>()) / 5.0 };
            let error = self.depth_noise * depth * depth * (0.7 * ripple.at(at) + 0.7 * warp.at(at));
            ((smooth + error) * 1000.0).round() / 1000.0
        })
    }
}

impl Waves {
    fn new(size: [usize; 2], spacing: usize, random: &mut Pcg64Mcg) -> Self {
        // Blending four knots leaves two thirds of their standard deviation.
        let knots =
            Image::from_fn(size.map(|side| side / spacing + 2), |_| 1.5 * random.sample::<f32, _>(StandardNormal));
        Self { knots, spacing }
    }

    fn at(&self, at: [usize; 2]) -> f32 {
        let ([x, y], shares) =
            (at.map(|at| at / self.spacing), at.map(|at| (at % self.spacing) as f32 / self.spacing as f32));
        let weight = |axis: usize, side: usize| if side == 0 { 1.0 - shares[axis] } else { shares[axis] };
        Window::whole([2, 2]).grid(1).map(|[i, j]| self.knots[[x + i, y + j]] * weight(0, i) * weight(1, j)).sum()
    }
}

/// Scales each channel, and adds Gaussian noise.
pub(super) fn add_noise(image: &mut Image<Rgb>, gain: f32, deviation: f32, random: &mut Pcg64Mcg) {
    for value in image.pixels_mut().as_flattened_mut() {
        *value = (f32::from(*value) * gain + deviation * random.sample::<f32, _>(StandardNormal) + 0.5) as u8;
    }
}
