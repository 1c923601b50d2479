//! The page of a robot's search: its path over its map, and its cues over time, as in figures 16 to 18 of Kim, Lee and Lee.

use askama::Template;
use scanlore_camera::Image;

use crate::Error;
use crate::page::{base64, render};
use crate::plot::{CUES, Plot};

/// A search. Places are x and y in metres; the robot starts at the origin, facing along x, which is up on the page.
#[derive(Clone, Debug)]
pub struct SearchReport<'a> {
    /// What was looked for.
    pub object: &'a str,
    /// How, in a few words.
    pub method: &'a str,
    /// How it ended, in a few words.
    pub verdict: &'a str,
    /// The metres driven.
    pub path_length: f32,
    /// The times that the robot ran into something.
    pub collisions: usize,
    /// Whether each cell is free, if it was seen.
    pub map: Image<Option<bool>>,
    /// The middle of its first cell.
    pub origin: [f32; 2],
    /// The side of a cell.
    pub cell: f32,
    /// The range and the half angle of the sector.
    pub sector: [f32; 2],
    /// The middle and the side of each square of a policy's grid.
    pub grid: Vec<([f32; 2], f32)>,
    /// Where the object is, if that is known.
    pub truth: Option<[f32; 2]>,
    /// The names of the cues.
    pub cues: &'a [&'a str],
    /// The views, in order.
    pub views: Vec<SearchView<'a>>,
}

/// One view of a [`SearchReport`].
#[derive(Clone, Debug)]
pub struct SearchView<'a> {
    /// The corners of the way to it, and then its own place.
    pub path: Vec<[f32; 2]>,
    /// The angle from x to the camera's axis.
    pub yaw: f32,
    /// Why it was taken, in a word or two.
    pub purpose: &'a str,
    /// Whether that was to collect evidence, and not to search.
    pub collects_evidence: bool,
    /// The place and the probability of the best interpretation.
    pub lead: Option<([f32; 2], f32)>,
    /// Each cue's probability, and whether it ran.
    pub cues: Vec<(f32, bool)>,
    /// The frame.
    pub jpeg: Option<Vec<u8>>,
}

impl SearchReport<'_> {
    /// The whole page, with its pictures and style inside it.
    pub fn to_html(&self) -> Result<String, Error> {
        render(&Page { report: self })
    }
}

#[derive(Template)]
#[template(path = "search.html")]
struct Page<'a> {
    report: &'a SearchReport<'a>,
}

/// A view on the map.
struct Mark {
    way: String,
    colour: &'static str,
    at: [f32; 2],
    degrees: f32,
    /// The numbers of the views from this place, if it is the first of them.
    label: Option<String>,
}

impl Page<'_> {
    /// From the floor to the drawing, in centimetres.
    fn drawn(&self, [x, y]: &[f32; 2]) -> [f32; 2] {
        [(-100.0 * y).round(), (-100.0 * x).round()]
    }

    fn view_box(&self) -> [f32; 4] {
        let SearchReport { map, origin, cell, .. } = self.report;
        let [length, width] = map.size().map(|side| side as f32 * cell);
        let [left, top] = self.drawn(&[origin[0] + length - cell / 2.0, origin[1] + width - cell / 2.0]);
        [left, top, 100.0 * width, 100.0 * length]
    }

    /// The cells of one kind, as strokes along the rows, in units of a cell.
    fn cells(&self, is_free: bool) -> String {
        let (map, [length, width]) = (&self.report.map, self.report.map.size());
        let mut strokes = String::new();
        for y in 0..width {
            let mut x = length;
            for run in map.row(y).chunk_by(|a, b| a == b) {
                x -= run.len();
                strokes.extend((run[0] == Some(is_free)).then(|| format!("M{}.5 {x}v{}", width - 1 - y, run.len())));
            }
        }
        strokes
    }

    fn points(&self, places: impl Iterator<Item = [f32; 2]>) -> String {
        places.map(|place| self.drawn(&place)).map(|[x, y]| format!("{x},{y} ")).collect()
    }

    fn sector(&self) -> String {
        let [range, half_angle] = self.report.sector;
        let rim =
            (-24..=24).map(|step| (half_angle * step as f32 / 24.0).sin_cos()).map(|(y, x)| [range * x, range * y]);
        self.points(rim.chain([[0.0; 2]]))
    }

    fn marks(&self) -> Vec<Mark> {
        let places: Vec<[f32; 2]> =
            self.report.views.iter().map(|view| view.path.last().copied().unwrap_or_default()).collect();
        let is_same = |a: &[f32; 2], b: &[f32; 2]| (a[0] - b[0]).hypot(a[1] - b[1]) < 0.01;
        let mark = |(index, view): (usize, &SearchView)| {
            let (before, place) = (places[index.saturating_sub(1)], &places[index]);
            let label = match places[index..].iter().take_while(|other| is_same(other, place)).count() {
                _ if index > 0 && is_same(&before, place) => None,
                1 => Some(format!("{}", index + 1)),
                count => Some(format!("{}–{}", index + 1, index + count)),
            };
            Mark {
                way: self.points([before].into_iter().chain(view.path.iter().copied())),
                colour: if view.collects_evidence { "#e0a800" } else { "#239a3b" },
                at: self.drawn(place),
                degrees: -view.yaw.to_degrees().round(),
                label,
            }
        };
        self.report.views.iter().enumerate().map(mark).collect()
    }

    fn plots(&self) -> [Plot<'_>; 2] {
        let views = &self.report.views;
        let plot = |caption| Plot::new(caption, "view", (1..=views.len()).map(|number| number.to_string()).collect());
        let cues =
            plot(CUES).with_cues(self.report.cues.iter().copied(), |view, cue| views[view].cues.get(cue).copied());
        let best = plot("The probability that the best interpretation is the object.");
        let lead = |view: usize| Some(views[view].lead.map_or((0.0, false), |lead| (lead.1, true)));
        [cues, best.with_line("best interpretation", 4, lead)]
    }
}
