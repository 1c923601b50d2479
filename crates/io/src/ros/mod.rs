//! Recordings of ROS 1 and ROS 2: an MCAP file, or a rosbag2 folder of them.

pub(crate) mod camera;
mod choose;
pub(crate) mod cloud;
pub(crate) mod image;
mod mcap;
mod tf;
pub(crate) mod wire;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Parsed, quote};
use crate::table::{Layout, Scalar};
use crate::{CloudFile, Error, Topic, Topics, disk};
use camera::CameraInfo;
use image::RawImage;
pub(crate) use mcap::Place;
use mcap::{Channel, Message};
use tf::Tf;

const CLOUD: &str = "sensor_msgs/PointCloud2";
const IMAGE: &str = "sensor_msgs/Image";
pub(crate) const COMPRESSED_IMAGE: &str = "sensor_msgs/CompressedImage";
const CAMERA_INFO: &str = "sensor_msgs/CameraInfo";
const TF: [&str; 2] = ["tf2_msgs/TFMessage", "tf/tfMessage"];

/// What a recording holds, with the clouds and images left on disk.
pub(crate) struct Bag {
    pub(crate) path: PathBuf,
    pub(crate) streams: Vec<Stream>,
    pub(crate) tf: Tf,
}

/// One topic.
#[derive(Default)]
pub(crate) struct Stream {
    pub(crate) name: String,
    pub(crate) kind: String,
    count: usize,
    /// The tf frame of its first message.
    pub(crate) frame: String,
    /// The encoding or format of its first image, in lower case.
    format: String,
    /// Its clouds, images or cameras, in the order of their stamps.
    pub(crate) messages: Vec<(f64, Place)>,
    /// Each change of camera, with its stamp.
    cameras: Vec<(f64, CameraInfo)>,
}

/// Whether a path is a recording, even one that must be converted first.
pub(crate) fn is_recording(path: &Path) -> bool {
    let is_volume = |path: &Path| ["mcap", "bag", "db3"].contains(&&*disk::extension(path)) || is_packed(path);
    if !path.is_dir() {
        return is_volume(path);
    }
    path.join("metadata.yaml").is_file()
        && disk::entries(path).is_ok_and(|files| files.iter().any(|file| is_volume(file)))
}

/// rosbag2 can compress whole files.
fn is_packed(path: &Path) -> bool {
    disk::extension(path) == "zstd" && ["mcap", "db3"].contains(&&*disk::extension(&path.with_extension("")))
}

impl Bag {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let mut files = if path.is_dir() { disk::list(path)? } else { vec![path.into()] };
        let has_packed =
            files.iter().any(|file| is_packed(file) && disk::extension(&file.with_extension("")) == "mcap");
        files.retain(|file| disk::extension(file) == "mcap");
        if files.is_empty() {
            return Err(Error::malformed(path)(conversion(path, has_packed)));
        }
        let (mut streams, mut tf) = (BTreeMap::<(String, String), Stream>::new(), Tf::default());
        for file in &files {
            mcap::each_message(file, |channel, message| {
                let stream = streams.entry((channel.topic.clone(), channel.kind.clone())).or_default();
                stream.take(channel, message, &mut tf).map_err(|cause| format!("on {}, {cause}", quote(&channel.topic)))
            })?;
        }
        tf.finish();
        let finish = |((name, kind), mut stream): (_, Stream)| {
            stream.messages.sort_by(|a, b| a.0.total_cmp(&b.0));
            stream.cameras.sort_by(|a, b| a.0.total_cmp(&b.0));
            Stream { name, kind, ..stream }
        };
        Ok(Self { path: path.into(), streams: streams.into_iter().map(finish).collect(), tf })
    }

    /// The first depth image, as points in its camera's frame.
    fn first_depth(&self) -> Result<CloudFile, Error> {
        let stream = self.depth_topic(None)?;
        let (time, place) = &stream.messages[0];
        let camera = self.info_topic(None, "--depth-info-topic", stream)?.camera_at(*time);
        let [fx, fy, cx, cy] = if stream.is_rectified() { camera.rectified } else { camera.raw };
        place.load(|wire| {
            let image = RawImage::decode(wire)?;
            let [width, height] = image.size;
            let lift = |(at, z): (usize, f64)| {
                let point = [((at % width) as f64 - cx) * z / fx, ((at / width) as f64 - cy) * z / fy, z];
                if z > 0.0 { point } else { [f64::NAN; 3] }
            };
            let records: Vec<u8> =
                image.depths(None)?.into_iter().enumerate().flat_map(lift).flat_map(f64::to_le_bytes).collect();
            let layout = Layout::xyz(Scalar::F64);
            Ok(CloudFile { height, ..CloudFile::new("MCAP depth image", layout, records)? })
        })
    }
}

impl Stream {
    fn take(&mut self, channel: &Channel, message: Message, tf: &mut Tf) -> Parsed<()> {
        const SHORT: &str = "a message is cut off or damaged";
        self.count += 1;
        let (Some(place), kind) = (message.place, &*channel.kind) else { return Ok(()) };
        if TF.contains(&kind) {
            return place
                .decode(message.bytes, |wire| tf.add(wire, channel.topic.ends_with("tf_static")).ok_or(SHORT.into()));
        }
        if ![CLOUD, IMAGE, COMPRESSED_IMAGE, CAMERA_INFO].contains(&kind) {
            return Ok(());
        }
        let header = place.decode(message.bytes, |mut wire| wire.header().ok_or(SHORT.into()))?;
        // Some publishers leave the stamp out.
        let time = if header.stamp > 0.0 { header.stamp } else { message.logged };
        if kind == CAMERA_INFO {
            let camera = place.decode(message.bytes, |wire| CameraInfo::decode(wire).ok_or(SHORT.into()))?;
            self.cameras
                .extend(Some((time, camera)).filter(|new| self.cameras.last().is_none_or(|last| last.1 != new.1)));
        }
        if self.messages.is_empty() {
            self.frame = header.frame;
            self.format = match kind {
                IMAGE => place.decode(message.bytes, |wire| Ok(RawImage::decode(wire)?.encoding))?,
                COMPRESSED_IMAGE => place.decode(message.bytes, |wire| Ok(image::compressed(wire)?.0))?,
                _ => String::new(),
            };
        }
        self.messages.push((time, place));
        Ok(())
    }
}

/// The first cloud, or failing that the first depth image, with the list of topics.
///
/// Of several cloud topics it takes the first by name, unless one is given.
pub(crate) fn first_cloud(path: &Path, topics: &Topics) -> Result<CloudFile, Error> {
    let bag = Bag::open(path)?;
    let first = bag.streams.iter().find(|stream| stream.kind == CLOUD && !stream.messages.is_empty());
    let file = match topics.cloud.as_deref().or(first.map(|stream| &*stream.name)) {
        Some(name) => bag.cloud_topic(Some(name))?.messages[0].1.load(cloud::decode)?,
        None if bag.streams.is_empty() => return Err(Error::malformed(path)("it has no message")),
        // Other recordings still have their topics to show.
        None => match bag.depth_topic(None).is_ok_and(|stream| stream.kind == IMAGE)
            && bag.streams.iter().any(|stream| stream.kind == CAMERA_INFO)
        {
            true => bag.first_depth()?,
            false => CloudFile::new("MCAP", Layout::xyz(Scalar::F64), Vec::new()).map_err(Error::malformed(path))?,
        },
    };
    let topic =
        |stream: &Stream| Topic { name: stream.name.clone(), kind: stream.kind.clone(), messages: stream.count };
    Ok(CloudFile { path: path.into(), topics: bag.streams.iter().map(topic).collect(), ..file })
}

/// How to make a recording of another kind readable.
fn conversion(path: &Path, is_packed_mcap: bool) -> String {
    if is_packed_mcap {
        return "its files are compressed whole; unpack them first: zstd -d *.mcap.zstd".into();
    }
    let is_in_bag = disk::extension(path) != "bag" && path.with_file_name("metadata.yaml").is_file() && !path.is_dir();
    let source =
        if is_in_bag { path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref()) } else { path };
    let source = source.display().to_string().replace('\'', r"'\''");
    format!(
        "only MCAP recordings are read; convert it with `pip install rosbags`, then \
         `rosbags-convert --src '{source}' --dst converted --dst-storage mcap`"
    )
}
