//! The RGB-D frames of a ROS recording: images paired by stamp, with their cameras and tf.

use std::path::Path;
use std::sync::Arc;

use nalgebra::Isometry3;

use super::camera_file::distortion;
use super::messages::{Messages, Rig, Source};
use super::plain::SAME_MOMENT;
use super::{Calibration, FrameFiles, Layout, Sequence};
use crate::error::{Parsed, quote};
use crate::poses::nearest;
use crate::ros::{Bag, COMPRESSED_IMAGE, Place, Stream};
use crate::{Error, Topics};

/// Slow cameras that are not synchronised pair within half their period, up to this many seconds.
const LOOSEST_PAIR: f64 = 0.05;

/// An image topic, with the topic of its camera.
#[derive(Clone, Copy)]
struct Camera<'a> {
    images: &'a Stream,
    info: Option<&'a Stream>,
}

pub(super) fn open(path: &Path, layout: &Layout) -> Result<Sequence, Error> {
    let bag = Bag::open(path)?;
    let given = layout.camera.as_deref().map(Calibration::read).transpose()?;
    let (depth, colour) = cameras(&bag, &layout.topics, given.is_some())?;
    let main = colour.unwrap_or(depth);
    let colour_times: Vec<f64> =
        colour.iter().flat_map(|colour| &colour.images.messages).map(|message| message.0).collect();
    let period = crate::plausible::quantile(colour_times.windows(2).map(|pair| pair[1] - pair[0]).collect(), 0.5);
    let tolerance = (period / 2.0).clamp(SAME_MOMENT, LOOSEST_PAIR);
    let (own, target) =
        (&*main.images.frame, layout.topics.frame.as_deref().map(|frame| frame.trim_start_matches('/')));

    let (mut frames, mut paired, mut rig) = (Vec::new(), 0, None);
    for (id, (depth_time, depth_place)) in (0..).zip(&depth.images.messages) {
        let partner = nearest(&colour_times, *depth_time, tolerance).map(|index| &main.images.messages[index]);
        if colour.is_some() && partner.is_none() {
            continue;
        }
        paired += 1;
        let time = *depth_time;
        let frame_from_camera = target.and_then(|target| bag.tf.between(target, own, time));
        if target.is_some() && frame_from_camera.is_none() {
            continue;
        }
        let calibration = given.map_or_else(|| main.calibration(time), Ok).map_err(Error::malformed(path))?;
        if colour.is_some() {
            let parts = registration(&bag, depth, main, time).map_err(Error::malformed(path))?;
            rig = parts.map(|(camera, pose)| Rig::reuse(rig.take(), camera, calibration, pose));
        }
        let odometry = bag.tf.between(own, bag.tf.world_of(own), time).filter(|relation| relation.moves);
        frames.push(FrameFiles {
            id,
            time,
            colour: partner.map(|(_, place)| place.path().into()),
            depth: depth_place.path().into(),
            // The rig undistorts both images.
            calibration: Calibration { distortion: calibration.distortion.filter(|_| rig.is_none()), ..calibration },
            stereo: None,
            camera_from_world: odometry.map(|relation| relation.target_from_source),
            frame_from_camera: frame_from_camera.map(|relation| relation.target_from_source),
            messages: Some(Messages {
                depth: depth.source(depth_place),
                colour: partner.map(|(_, place)| main.source(place)),
                rig: rig.as_ref().map(Arc::clone),
            }),
        });
    }
    if paired == 0 {
        let [depth, colour] = [depth, main].map(|camera| quote(&camera.images.name));
        let milliseconds = 1000.0 * tolerance;
        return Err(Error::malformed(path)(format!(
            "no stamp on {depth} is within {milliseconds:.0} ms of one on {colour}; --colour-topic none uses depth alone"
        )));
    }
    if frames.is_empty() {
        return Err(Error::malformed(path)(bag.tf.explain(target.unwrap_or_default(), own)));
    }
    Ok(Sequence { id: 0, dropped: depth.images.messages.len() - frames.len(), frames })
}

/// The depth camera, and the colour camera if there is one.
fn cameras<'a>(bag: &'a Bag, topics: &Topics, has_file: bool) -> Result<(Camera<'a>, Option<Camera<'a>>), Error> {
    let depth = bag.depth_topic(topics.depth.as_deref())?;
    let colour = bag.colour_topic(topics.colour.as_deref(), depth)?;
    let camera =
        |images, given: Option<&String>, option| match bag.info_topic(given.map(String::as_str), option, images) {
            Err(_) if has_file && given.is_none() => Ok(Camera { images, info: None }),
            info => Ok::<_, Error>(Camera { images, info: Some(info?) }),
        };
    let colour = colour.map(|images| camera(images, topics.info.as_ref(), "--info-topic")).transpose()?;
    let depth_info = topics.depth_info.as_ref().or(topics.info.as_ref().filter(|_| colour.is_none()));
    let mut depth = camera(depth, depth_info, "--depth-info-topic")?;
    // Depth that was moved into the colour camera is often sent beside the depth camera's own calibration.
    let is_foreign = |colour: &Camera| {
        let is_there = depth.images.frame == colour.images.frame && !depth.images.frame.is_empty();
        is_there && depth.info.is_some_and(|info| !info.frame.is_empty() && info.frame != depth.images.frame)
    };
    if let Some(colour) = colour.filter(|colour| depth_info.is_none() && is_foreign(colour)) {
        depth.info = colour.info;
    }
    Ok((depth, colour))
}

impl Camera<'_> {
    fn source(&self, place: &Place) -> Source {
        Source { place: place.clone(), is_compressed: self.images.kind == COMPRESSED_IMAGE }
    }

    fn calibration(&self, time: f64) -> Parsed<Calibration> {
        let stream = self.info.ok_or("it has no CameraInfo")?;
        let (info, is_rectified) = (stream.camera_at(time), self.images.is_rectified());
        let [fx, fy, cx, cy] = if is_rectified { info.rectified } else { info.raw }.map(|value| value as f32);
        if !(fx > 0.0 && fy > 0.0) {
            return Err(format!(
                "the camera on {} is not calibrated; give its calibration as --camera",
                quote(&stream.name)
            ));
        }
        let coefficients: Vec<f32> = info.coefficients.iter().map(|&value| value as f32).collect();
        let model = info.model.to_lowercase().replace("brown conrady", "plumb_bob");
        let distortion = if is_rectified { None } else { distortion(&model, &coefficients)? };
        let size = Some(info.size).filter(|size| size[0] > 0 && size[1] > 0);
        Ok(Calibration { focal: [fx, fy], centre: [cx, cy], size, distortion, depth_scale: None })
    }
}

/// The depth camera and `colour_from_depth`, unless the depth is already that of the colour image, pixel for pixel.
fn registration(bag: &Bag, depth: Camera, colour: Camera, time: f64) -> Parsed<Option<(Calibration, Isometry3<f64>)>> {
    let (Some(depth_info), Some(colour_info)) = (depth.info, colour.info) else { return Ok(None) };
    let (own, other) = (depth.calibration(time)?, colour.calibration(time)?);
    let [from, to] = [depth, colour].map(|camera| &*camera.images.frame);
    let is_alike = (own.focal, own.centre, own.size) == (other.focal, other.centre, other.size);
    let is_named = [depth_info, colour_info].iter().all(|info| !info.frame.is_empty());
    let by_tf =
        bag.tf.between(to, from, time).map(|relation| relation.target_from_source).filter(|_| from != to || is_named);
    let pose = match by_tf {
        _ if depth.images.is_registered() => Isometry3::identity(),
        Some(pose) if pose.translation.vector.norm() > 1e-4 && std::ptr::eq(depth_info, colour_info) => {
            return Err(format!(
                "its depth is in the frame {}, which has no CameraInfo to register it with",
                quote(from)
            ));
        }
        Some(pose) => pose,
        None if is_alike => Isometry3::identity(),
        None => {
            return Err(format!(
                "its depth is not registered to its colour, and tf does not say where the one camera ({}) is from the \
                 other ({}); record aligned depth or /tf_static, or give --colour-topic none for depth alone",
                quote(from),
                quote(to)
            ));
        }
    };
    let is_in_place = pose.translation.vector.norm() <= 1e-4 && pose.rotation.angle() <= 1e-4;
    // Drivers align depth to the raw colour image, and may leave the lens out of its CameraInfo.
    let has_same_lens =
        own.distortion == other.distortion || depth.images.is_rectified() == colour.images.is_rectified();
    Ok((!(is_in_place && is_alike && has_same_lens)).then_some((own, pose)))
}
