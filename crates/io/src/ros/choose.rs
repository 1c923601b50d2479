//! Which of a recording's topics to use. Where several would do equally, the user must say.

use super::camera::CameraInfo;
use super::image::depth_type;
use super::{Bag, CAMERA_INFO, CLOUD, COMPRESSED_IMAGE, IMAGE, Stream};
use crate::Error;
use crate::error::quote;

/// Something that makes one topic better than another. Earlier ones count for more.
type Merit<'a> = &'a dyn Fn(&Stream) -> bool;

impl Stream {
    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.name.to_lowercase().contains(word))
    }

    fn is_image(&self) -> bool {
        [IMAGE, COMPRESSED_IMAGE].contains(&&*self.kind)
    }

    fn is_depth(&self) -> bool {
        let is_named = self.kind == COMPRESSED_IMAGE && self.format.contains("png") && self.mentions(&["depth"]);
        self.is_image() && (depth_type(&self.format).is_some() || is_named)
    }

    /// Whether its name says that this depth is in the colour camera.
    pub(crate) fn is_registered(&self) -> bool {
        self.mentions(&["aligned", "registered", "to_rgb", "to_color"])
    }

    /// By ROS's convention, such an image has no distortion and the intrinsics of `P`.
    pub(crate) fn is_rectified(&self) -> bool {
        self.name.to_lowercase().split(['/', '_']).any(|word| word == "rect" || word == "rectified")
    }

    /// The camera that held at `time`, or else the first.
    pub(crate) fn camera_at(&self, time: f64) -> &CameraInfo {
        &self.cameras[self.cameras.partition_point(|(since, _)| *since <= time).saturating_sub(1)].1
    }
}

impl Bag {
    pub(crate) fn cloud_topic(&self, given: Option<&str>) -> Result<&Stream, Error> {
        self.choose(("PointCloud2", "--topic"), given, &|stream| stream.kind == CLOUD, &[])
    }

    pub(crate) fn depth_topic(&self, given: Option<&str>) -> Result<&Stream, Error> {
        let merits: [Merit; 3] =
            [&|stream| stream.mentions(&["depth"]), &Stream::is_registered, &|stream| stream.kind == IMAGE];
        self.choose(
            ("depth", "--depth-topic"),
            given,
            &|stream| stream.is_depth() || (given.is_some() && stream.is_image()),
            &merits,
        )
    }

    /// Nothing if the recording has no colour or grey images, or the user wants none.
    #[cfg(feature = "rgbd")]
    pub(crate) fn colour_topic(&self, given: Option<&str>, depth: &Stream) -> Result<Option<&Stream>, Error> {
        let fits = |stream: &Stream| stream.is_image() && (given.is_some() || !stream.is_depth());
        if given.is_some_and(|name| name.eq_ignore_ascii_case("none"))
            || (given.is_none() && !self.streams.iter().any(fits))
        {
            return Ok(None);
        }
        let merits: [Merit; 4] = [
            &|stream| !(stream.format.starts_with("mono") || stream.format.starts_with("8uc1")),
            &|stream| stream.frame == depth.frame,
            &|stream| stream.is_rectified() == depth.is_rectified(),
            &|stream| stream.kind == IMAGE,
        ];
        self.choose(("colour", "--colour-topic"), given, &fits, &merits).map(Some)
    }

    /// The camera of an image topic: the one whose name shares most of its path.
    pub(crate) fn info_topic(&self, given: Option<&str>, option: &str, image: &Stream) -> Result<&Stream, Error> {
        let shared =
            |stream: &Stream| stream.name.split('/').zip(image.name.split('/')).take_while(|(a, b)| a == b).count();
        let fits = |stream: &Stream| stream.kind == CAMERA_INFO;
        let most = self.streams.iter().filter(|stream| fits(stream)).map(shared).max();
        let merits: [Merit; 3] =
            [&|stream| Some(shared(stream)) == most, &|stream| stream.frame == image.frame, &|stream| {
                stream.mentions(&["depth"]) == image.mentions(&["depth"])
            }];
        self.choose(("CameraInfo", option), given, &fits, &merits)
    }

    fn choose(
        &self,
        (what, option): (&str, &str),
        given: Option<&str>,
        fits: Merit,
        merits: &[Merit],
    ) -> Result<&Stream, Error> {
        let list = |streams: &[&Stream]| {
            let names: Vec<_> = streams.iter().take(30).map(|stream| quote(&stream.name)).collect();
            if names.is_empty() { "none".into() } else { names.join(", ") }
        };
        let all: Vec<&Stream> =
            self.streams.iter().filter(|stream| !stream.messages.is_empty() && fits(stream)).collect();
        let mut best = all.clone();
        best.retain(|stream| {
            given.is_none_or(|name| name.trim_start_matches('/') == stream.name.trim_start_matches('/'))
        });
        for merit in merits {
            if best.iter().any(|stream| merit(stream)) {
                best.retain(|stream| merit(stream));
            }
        }
        let cause = match (&best[..], given) {
            (&[only], _) => return Ok(only),
            ([], Some(name)) => {
                format!("it has no {what} topic {}; those that it has are: {}", quote(name), list(&all))
            }
            ([], None) => format!(
                "it has no {what} topic of ROS 1 or 2; its topics are: {}",
                list(&Vec::from_iter(&self.streams))
            ),
            _ => format!("it has several {what} topics; choose one with {option}: {}", list(&best)),
        };
        Err(Error::malformed(&self.path)(cause))
    }
}
