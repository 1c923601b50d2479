//! Depth from a pair of images, by OpenCV's rectification and semi-global matching.

use nalgebra::Matrix3;
use opencv::calib3d::{self, StereoSGBM};
use opencv::core::{self, Mat, Scalar, Size};
use opencv::imgproc;
use opencv::prelude::*;
use scanlore_camera::{Capture, Colour, Distortion, Image, Intrinsics, Point, Rgb, StereoRig, Undistorter, Vector};

use crate::glue::as_mat;

/// The side of the window that is matched, and the penalties for a step of one pixel and of more, for each of its pixels.
const BLOCK: i32 = 5;
const PENALTIES: [i32; 2] = [8, 32];
/// The percentage by which a match must beat the next best.
const UNIQUENESS: i32 = 10;
/// Patches under this share of the image are mismatches.
const SPECKLE: f64 = 4e-4;
/// The side of the window in which a match must correlate, and how well.
const SUPPORT: i32 = 17;
const CORRELATION: f32 = 0.35;
/// The pixels to each side over which the slopes are taken. Fewer would drown a soft texture in noise.
const SLOPE: usize = 3;
/// The width at which the range of the disparities is found.
const COARSE_WIDTH: f64 = 200.0;
/// Both images are brought to this mean, so that dim ones and unequal exposures match as well as any.
const MEAN_GREY: f64 = 110.0;

/// Why a pair could not be matched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum StereoError {
    #[error(transparent)]
    Camera(#[from] scanlore_camera::Error),
    #[error("stereo matching failed: {}", .0.message)]
    OpenCv(#[from] opencv::Error),
}

/// Turns raw stereo pairs into RGB-D frames of the left camera, without its distortion.
#[derive(Clone, Debug)]
pub struct StereoMatcher {
    rig: StereoRig,
    eyes: [Eye; 2],
    undistorter: Option<Undistorter>,
}

/// One camera, turned so that rows match.
#[derive(Clone, Debug)]
struct Eye {
    rectified_from_raw: Matrix3<f32>,
    rectified: Intrinsics,
    /// The x and the y in the raw image of each rectified pixel.
    sources: [Image<f32>; 2],
}

impl StereoMatcher {
    /// Works out the rectification, once.
    pub fn new(rig: &StereoRig) -> Result<Self, StereoError> {
        rig.check()?;
        let turns = rectifying_turns(rig)?;
        // Each keeps its own view in the middle, so a pair that is rectified already stays as it is.
        let shift = |side: usize| turns[side].column(2) / turns[side].m33;
        let Intrinsics { size, focal, centre } = rig.cameras[0];
        let row = centre[1] - focal[1] * shift(0).y;
        let eye = |side: usize| {
            let centre = [rig.cameras[side].centre[0] - focal[0] * shift(side).x, row];
            Eye::new(&rig.cameras[side], rig.lenses[side], turns[side], Intrinsics { size, focal, centre })
        };
        let undistorter = rig.lenses[0].map(|lens| Undistorter::new(rig.cameras[0], lens)).transpose()?;
        Ok(Self { rig: *rig, eyes: [eye(0)?, eye(1)?], undistorter })
    }

    /// The rig that it was made for.
    pub fn rig(&self) -> &StereoRig {
        &self.rig
    }

    /// The frame of a pair that was taken at `time`. Pixels without a sure match are holes.
    pub fn capture(&self, left: &Colour, right: &Colour, time: f64) -> Result<Capture, StereoError> {
        let [left, right] = [left.to_image()?, right.to_image()?];
        let intrinsics = self.rig.cameras[0];
        intrinsics.check_size("left image", left.size())?;
        intrinsics.check_size("right image", right.size())?;
        let disparities = self.disparities(&self.eyes[0].rectify(&left)?, &self.eyes[1].rectify(&right)?)?;
        let colour = self.undistorter.as_ref().map(|lens| lens.colour(&left)).unwrap_or(left);
        let (depth, noise) = (self.depths(&disparities), self.rig.noise());
        Ok(Capture { intrinsics, colour: Some(colour), depth, time, camera_from_world: None, noise })
    }

    /// The disparity of a point at infinity.
    fn horizon(&self) -> f32 {
        self.eyes[0].rectified.centre[0] - self.eyes[1].rectified.centre[0]
    }

    /// A small copy is searched over half its width, and the whole pair only over the range found there.
    fn disparities(&self, left: &Mat, right: &Mat) -> opencv::Result<Image<f32>> {
        let scale = (COARSE_WIDTH / f64::from(left.cols())).min(1.0);
        let shrunk = |image: &Mat| {
            let mut small = Mat::default();
            imgproc::resize(image, &mut small, Size::default(), scale, scale, imgproc::INTER_AREA).map(|()| small)
        };
        let (scale, horizon) = (scale as f32, self.horizon());
        let widest = [horizon, horizon + left.cols() as f32 / 2.0];
        let coarse = match_rows(&shrunk(left)?, &shrunk(right)?, widest.map(|end| end * scale), 3)?;
        let found = || coarse.pixels().iter().copied().filter(|disparity| disparity.is_finite());
        let range = found().reduce(f32::min).zip(found().reduce(f32::max));
        let range = range.map_or(widest, |(least, most)| [((least - 1.5) / scale).max(horizon), (most + 1.5) / scale]);
        borne_out(left, right, &match_rows(left, right, range, BLOCK)?)
    }

    /// Takes the depths back from the rectified camera to the left one.
    fn depths(&self, disparities: &Image<f32>) -> Image<f32> {
        let (camera, Eye { rectified_from_raw, rectified, .. }) = (&self.rig.cameras[0], &self.eyes[0]);
        let (product, horizon) = (rectified.focal[0] * self.rig.baseline(), self.horizon());
        Image::par_from_fn(camera.size, |at| {
            let ray: Point = rectified_from_raw * camera.lift(at, 1.0);
            let parallax = disparities.at(rectified.project(&ray)).map(|disparity| disparity - horizon);
            // Under a pixel of parallax, a depth is mostly noise.
            parallax.filter(|&parallax| parallax >= 1.0).map_or(0.0, |parallax| product / parallax / ray.z)
        })
    }
}

impl Eye {
    fn new(
        raw: &Intrinsics,
        lens: Option<Distortion>,
        turn: Matrix3<f32>,
        rectified: Intrinsics,
    ) -> opencv::Result<Self> {
        let (own, rotation, new) = (camera_matrix(raw)?, matrix(&turn)?, camera_matrix(&rectified)?);
        let (size, mut x, mut y) = (size_of(raw), Mat::default(), Mat::default());
        match lens.unwrap_or(Distortion::Rational([0.0; 8])) {
            Distortion::Rational(terms) => {
                let terms = Mat::from_slice(&terms)?;
                calib3d::init_undistort_rectify_map(&own, &terms, &rotation, &new, size, core::CV_32F, &mut x, &mut y)
            }
            Distortion::Fisheye(terms) => {
                let (terms, kind) = (Mat::from_slice(&terms)?, core::CV_32F);
                calib3d::fisheye_init_undistort_rectify_map(&own, &terms, &rotation, &new, size, kind, &mut x, &mut y)
            }
        }?;
        let image =
            |map: &Mat| map.data_typed().map(|values| Image::from_fn(raw.size, |[x, y]| values[y * raw.size[0] + x]));
        Ok(Self { rectified_from_raw: turn, rectified, sources: [image(&x)?, image(&y)?] })
    }

    fn rectify(&self, image: &Image<Rgb>) -> opencv::Result<Mat> {
        let sums = image.map(|colour| colour.iter().copied().map(u16::from).sum::<u16>());
        let (sums, mut grey, mut rectified) = (as_mat(&sums)?, Mat::default(), Mat::default());
        sums.convert_to(&mut grey, core::CV_8U, MEAN_GREY / core::mean_def(&sums)?[0].max(1.0), 0.0)?;
        let (x, y) = (as_mat(&self.sources[0])?, as_mat(&self.sources[1])?);
        imgproc::remap(
            &grey,
            &mut rectified,
            &x,
            &y,
            imgproc::INTER_LINEAR,
            core::BORDER_REPLICATE,
            Scalar::default(),
        )?;
        Ok(rectified)
    }
}

/// The disparity of each pixel of the left image, or NaN.
fn match_rows(left: &Mat, right: &Mat, [least, most]: [f32; 2], block: i32) -> opencv::Result<Image<f32>> {
    let first = least.floor() as i32;
    let count = (((most - first as f32).max(1.0) / 16.0).ceil() as i32) * 16;
    // OpenCV gives nothing for the columns in which any disparity of the range would leave the image.
    let (before, after) = ((first + count).max(0), (-first).max(0));
    let padded = |image: &Mat| {
        let mut wide = Mat::default();
        core::copy_make_border_def(image, &mut wide, 0, 0, before, after, core::BORDER_REPLICATE).map(|()| wide)
    };
    let [small, large] = PENALTIES.map(|penalty| penalty * block * block);
    let (speckle, mode) = (((left.total() as f64 * SPECKLE) as i32).max(30), calib3d::StereoSGBM_MODE_SGBM_3WAY);
    let mut sixteenths = Mat::default();
    StereoSGBM::create(first, count, block, small, large, 1, 31, UNIQUENESS, speckle, 1, mode)?.compute(
        &padded(left)?,
        &padded(right)?,
        &mut sixteenths,
    )?;
    let (values, stride) = (sixteenths.data_typed::<i16>()?, sixteenths.cols() as usize);
    Ok(Image::from_fn([left.cols() as usize, left.rows() as usize], |[x, y]| {
        let disparity = f32::from(values[y * stride + before as usize + x]) / 16.0;
        if disparity >= first as f32 && x as f32 >= disparity { disparity } else { f32::NAN }
    }))
}

/// Without the disparities that no texture bears out. On a blank wall, the matcher fits the noise.
fn borne_out(left: &Mat, right: &Mat, disparities: &Image<f32>) -> opencv::Result<Image<f32>> {
    let (left, right, size) = (left.data_typed::<u8>()?, right.data_typed::<u8>()?, disparities.size());
    let slope = |image: &[u8], x: usize, y: usize| {
        let row = &image[y * size[0]..][..size[0]];
        f32::from(row[(x + SLOPE).min(size[0] - 1)]) - f32::from(row[x.saturating_sub(SLOPE).min(size[0] - 1)])
    };
    // The mean of this is positive where the slopes of the two images correlate well enough.
    let agreement = Image::par_from_fn(size, |[x, y]| {
        let (own, other) = (slope(left, x, y), slope(right, (x as f32 - disparities[[x, y]] + 0.5) as usize, y));
        if disparities[[x, y]].is_nan() { 0.0 } else { 2.0 * own * other - CORRELATION * (own * own + other * other) }
    });
    let mut means = Mat::default();
    imgproc::blur_def(&as_mat(&agreement)?, &mut means, Size::new(SUPPORT, SUPPORT))?;
    let means = means.data_typed::<f32>()?;
    Ok(Image::from_fn(size, |[x, y]| if means[y * size[0] + x] > 0.0 { disparities[[x, y]] } else { f32::NAN }))
}

/// They depend on the cameras' poses alone.
fn rectifying_turns(rig: &StereoRig) -> opencv::Result<[Matrix3<f32>; 2]> {
    let (camera, no_lens) = (camera_matrix(&rig.cameras[0])?, Mat::from_slice_2d(&[[0.0f64; 5]])?);
    let rotation = matrix(rig.right_from_left.rotation.to_rotation_matrix().matrix())?;
    let shift: Vector = rig.right_from_left.translation.vector;
    let shift = Mat::from_slice_2d(&[shift.x, shift.y, shift.z].map(|value| [f64::from(value)]))?;
    let [mut left, mut right, mut a, mut b, mut c] = [(); 5].map(|()| Mat::default());
    let size = size_of(&rig.cameras[0]);
    calib3d::stereo_rectify_def(
        &camera, &no_lens, &camera, &no_lens, size, &rotation, &shift, &mut left, &mut right, &mut a, &mut b, &mut c,
    )?;
    let turn = |turn: &Mat| turn.data_typed::<f64>().map(|values| Matrix3::from_row_slice(values).cast());
    Ok([turn(&left)?, turn(&right)?])
}

fn camera_matrix(&Intrinsics { focal: [fx, fy], centre: [cx, cy], .. }: &Intrinsics) -> opencv::Result<Mat> {
    matrix(&Matrix3::new(fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0))
}

fn matrix(values: &Matrix3<f32>) -> opencv::Result<Mat> {
    Mat::from_slice_2d(&values.cast::<f64>().transpose().data.0)
}

fn size_of(camera: &Intrinsics) -> Size {
    Size::new(camera.size[0] as i32, camera.size[1] as i32)
}
