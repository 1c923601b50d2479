//! The page of locating or tracking: a slider over the frames, and each object's state, cues and conditions.

use askama::Template;

use crate::Error;
use crate::colour::{css_colour, object_rank};
use crate::page::{base64, count, render, spread};
use crate::plot::{CUES, Plot};

/// What the pictures may take, in bytes of JPEG. The plots have the rest of 25 MB.
const PICTURE_BYTES: usize = 11_000_000;
/// More sightings than this get lines without dots, which take little room.
const MAX_DOTTED: usize = 3000;
/// In the order of [`Standing`].
const STANDINGS: [(&str, &str); 4] =
    [("found", "#b9e4c2"), ("tentative", "#fbe7a1"), ("lost", "#f6c3bf"), ("searching", "#e9ebee")];

/// A run over frames.
#[derive(Clone, Debug)]
pub struct RecognitionReport<'a> {
    /// What the frames are from.
    pub input: &'a str,
    /// How they were taken, in a few words.
    pub method: &'a str,
    /// The number of all frames.
    pub frames: usize,
    /// The names of the cues.
    pub cues: &'a [String],
    /// What was looked for.
    pub objects: Vec<WatchedObject<'a>>,
    /// The frames to show, in order. With up to 12,000 sightings in all, the page is under 25 MB.
    pub moments: Vec<Moment>,
}

/// One object, over all frames.
#[derive(Clone, Copy, Debug)]
pub struct WatchedObject<'a> {
    /// Its name.
    pub name: &'a str,
    /// The frames in which it was looked for.
    pub wanted: usize,
    /// Those in which it was found.
    pub found: usize,
}

/// One frame.
#[derive(Clone, Debug)]
pub struct Moment {
    /// Its sequence.
    pub scene: u32,
    /// Its id.
    pub frame: u32,
    /// The objects that were looked for.
    pub sightings: Vec<Sighting>,
    /// Its picture.
    pub jpeg: Option<Vec<u8>>,
}

/// One object in one frame.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// Its place among the objects.
    pub object: usize,
    /// The state of its best instance.
    pub standing: Standing,
    /// The probability of that.
    pub probability: f32,
    /// The texture, the illumination, and the distance in metres, which is NaN if it is not known.
    pub conditions: [f32; 3],
    /// Each cue's probability, and whether it ran.
    pub cues: Vec<(f32, bool)>,
}

/// How an object stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Standing {
    Found,
    Tentative,
    Lost,
    Searching,
}

impl RecognitionReport<'_> {
    /// The whole page, with its pictures, style and script inside it.
    pub fn to_html(&self) -> Result<String, Error> {
        let pictured: Vec<usize> = (0..self.moments.len()).filter(|&step| self.moments[step].jpeg.is_some()).collect();
        let bytes = |wanted| {
            spread(pictured.len(), wanted)
                .map(|at| self.moments[pictured[at]].jpeg.as_ref().map_or(0, Vec::len))
                .sum::<usize>()
        };
        let stops = match (1..=pictured.len()).rev().find(|&wanted| bytes(wanted) <= PICTURE_BYTES) {
            Some(wanted) => spread(pictured.len(), wanted)
                .map(|at| (pictured[at], self.moments[pictured[at]].jpeg.as_deref()))
                .collect(),
            None => (0..self.moments.len()).map(|step| (step, None)).collect(),
        };
        render(&Page { report: self, stops })
    }
}

#[derive(Template)]
#[template(path = "recognition.html")]
struct Page<'a> {
    report: &'a RecognitionReport<'a>,
    /// The moments that the slider stops at, with their pictures.
    stops: Vec<(usize, Option<&'a [u8]>)>,
}

impl Page<'_> {
    fn step_name(&self, moment: &Moment) -> String {
        let has_scenes =
            self.report.moments.first().map(|first| first.scene) != self.report.moments.last().map(|last| last.scene);
        if has_scenes { format!("{}/{}", moment.scene, moment.frame) } else { moment.frame.to_string() }
    }

    /// The name and the colour of a state.
    fn standing(&self, sighting: &Sighting) -> (&str, &str) {
        STANDINGS[sighting.standing as usize]
    }

    fn name(&self, sighting: &Sighting) -> &str {
        self.report.objects.get(sighting.object).map_or("", |object| object.name)
    }

    /// The colour of an object's outline.
    fn colour(&self, object: usize) -> String {
        css_colour(object_rank(object))
    }

    fn plots(&self, object: usize) -> [Plot<'_>; 4] {
        let moments = &self.report.moments;
        let has_dots = moments.len() * self.report.objects.len() <= MAX_DOTTED;
        let at = |step: usize| moments[step].sightings.iter().find(|sighting| sighting.object == object);
        let plot = |caption| {
            Plot::new(caption, "frame", moments.iter().map(|moment| self.step_name(moment)).collect())
                .with_dots(has_dots)
        };
        let condition = |index: usize| move |step| at(step).map(|sighting| (sighting.conditions[index], true));
        [
            plot("The state, and the probability of the best instance.")
                .with_bands(&STANDINGS, |step| at(step).map(|sighting| sighting.standing as usize))
                .with_line("probability", 10, |step| at(step).map(|sighting| (sighting.probability, true))),
            plot(CUES)
                .with_cues(self.report.cues.iter().map(String::as_str), |step, cue| at(step)?.cues.get(cue).copied()),
            plot("The conditions that the cues are chosen by.").with_line("texture", 13, condition(0)).with_line(
                "illumination",
                6,
                condition(1),
            ),
            plot("The distance, in metres.").with_line("distance", 12, condition(2)),
        ]
    }
}
