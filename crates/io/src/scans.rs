//! The clouds of a run: one for each file, and one for each message of a recording.

use std::path::{Path, PathBuf};

use nalgebra::Isometry3;

use crate::{CloudFile, Error, Inputs, output_stems};

/// What to take from a recording. A topic that is not named is chosen, if only one fits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Topics {
    /// The `PointCloud2` topic.
    pub cloud: Option<String>,
    /// The topic of colour images, or `none` for depth alone.
    pub colour: Option<String>,
    /// The topic of depth images.
    pub depth: Option<String>,
    /// The `CameraInfo` topic of the colour images, or of the depth images if there are no others.
    pub info: Option<String>,
    /// The `CameraInfo` topic of the depth images.
    pub depth_info: Option<String>,
    /// The tf frame that clouds are placed in, or that poses are given in.
    pub frame: Option<String>,
}

impl Topics {
    /// Fails if anything is named, because `path` is not a recording.
    pub(crate) fn expect_none(&self, path: &Path) -> Result<(), Error> {
        let cause = "topics and --frame are for MCAP recordings, and this is none";
        if *self == Self::default() { Ok(()) } else { Err(Error::malformed(path)(cause)) }
    }
}

/// One cloud, not yet read.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// Its file or recording.
    pub path: PathBuf,
    /// A relative path for its results, without an extension, which no other scan of the run has.
    pub stem: PathBuf,
    /// Its stamp in seconds, if it is from a recording.
    pub time: Option<f64>,
    /// Its pose in the frame that was asked for.
    pub frame_from_scan: Option<Isometry3<f64>>,
    /// Neighbouring scans that have the same number here are views of one map.
    pub map: Option<usize>,
    #[cfg(feature = "mcap")]
    message: Option<crate::ros::Place>,
}

impl Scan {
    /// Reads it, as [`read`](crate::read) does a file.
    pub fn read(&self) -> Result<CloudFile, Error> {
        #[cfg(feature = "mcap")]
        if let Some(message) = &self.message {
            return Ok(CloudFile { path: self.path.clone(), ..message.load(crate::ros::cloud::decode)? });
        }
        crate::read(&self.path)
    }

    /// The bytes that it takes where it is stored.
    pub fn size(&self) -> u64 {
        #[cfg(feature = "mcap")]
        if let Some(message) = &self.message {
            return message.size();
        }
        self.path.metadata().map_or(0, |data| data.len())
    }
}

impl Inputs {
    /// Every cloud in order, and the number of messages that were passed over because tf has no pose for them.
    pub fn scans(&self, topics: &Topics) -> Result<(Vec<Scan>, usize), Error> {
        let (mut scans, mut unplaced) = (Vec::new(), 0);
        for (path, stem) in self.files.iter().zip(output_stems(&self.files)?) {
            let whole = Scan {
                path: path.clone(),
                stem,
                time: None,
                frame_from_scan: None,
                map: None,
                #[cfg(feature = "mcap")]
                message: None,
            };
            match messages(&whole, topics, scans.len())? {
                Some((own, missing)) => {
                    scans.extend(own);
                    unplaced += missing;
                }
                None => scans.push(whole),
            }
        }
        match scans.first() {
            Some(first) if scans.iter().all(|scan| scan.time.is_none()) => topics.expect_none(&first.path)?,
            _ => {}
        }
        Ok((scans, unplaced))
    }
}

/// The scans of a recording, and the number that have no pose. If the sensor moves in the frame, they make a map.
#[cfg(feature = "mcap")]
fn messages(whole: &Scan, topics: &Topics, map: usize) -> Result<Option<(Vec<Scan>, usize)>, Error> {
    if !crate::ros::is_recording(&whole.path) {
        return Ok(None);
    }
    let bag = crate::ros::Bag::open(&whole.path)?;
    let stream = bag.cloud_topic(topics.cloud.as_deref())?;
    let frame = topics.frame.as_deref().map(|frame| frame.trim_start_matches('/'));
    let scan = |(index, (time, place)): (usize, &(f64, crate::ros::Place))| {
        let relation = frame.map_or(Some(None), |frame| bag.tf.between(frame, &stream.frame, *time).map(Some))?;
        Some(Scan {
            path: whole.path.clone(),
            stem: if stream.messages.len() == 1 { whole.stem.clone() } else { whole.stem.join(format!("{index:06}")) },
            time: Some(*time),
            frame_from_scan: relation.map(|relation| relation.target_from_source),
            map: relation.is_some_and(|relation| relation.moves).then_some(map),
            message: Some(place.clone()),
        })
    };
    let scans: Vec<Scan> = stream.messages.iter().enumerate().filter_map(scan).collect();
    if scans.is_empty() {
        return Err(Error::malformed(&whole.path)(bag.tf.explain(frame.unwrap_or_default(), &stream.frame)));
    }
    let missing = stream.messages.len() - scans.len();
    Ok(Some((scans, missing)))
}

#[cfg(not(feature = "mcap"))]
fn messages(_: &Scan, _: &Topics, _: usize) -> Result<Option<(Vec<Scan>, usize)>, Error> {
    Ok(None)
}
