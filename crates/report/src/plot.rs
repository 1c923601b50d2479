//! Values over a run's frames or views, as `plot.html` draws them.

use crate::colour::css_colour;

pub(crate) const CUES: &str = "The probability of each cue. A dot is filled where the cue ran.";

/// The plot's width and height, within its margins.
const SIZE: [f32; 2] = [800.0, 160.0];
/// Longer lines have no dots.
const MAX_DOTS: usize = 100;

pub(crate) struct Plot<'a> {
    pub(crate) caption: &'a str,
    /// What the steps are, and the name of each.
    pub(crate) axis: &'a str,
    steps: Vec<String>,
    has_dots: bool,
    /// The value at the top.
    pub(crate) top: f32,
    pub(crate) lines: Vec<Line<'a>>,
    /// The x, width and colour of stretches behind the lines.
    pub(crate) bands: Vec<(f32, f32, &'static str)>,
    /// The name and colour of each kind of stretch.
    pub(crate) keys: &'a [(&'static str, &'static str)],
}

pub(crate) struct Line<'a> {
    pub(crate) name: &'a str,
    pub(crate) colour: String,
    /// The value of each step that has one, and whether its dot is filled.
    values: Vec<Option<(f32, bool)>>,
}

pub(crate) struct Dot<'a> {
    pub(crate) at: [f32; 2],
    pub(crate) step: &'a str,
    pub(crate) value: f32,
    pub(crate) is_filled: bool,
}

impl<'a> Plot<'a> {
    pub(crate) fn new(caption: &'a str, axis: &'a str, steps: Vec<String>) -> Self {
        Self {
            caption,
            axis,
            has_dots: steps.len() <= MAX_DOTS,
            steps,
            top: 1.0,
            lines: Vec::new(),
            bands: Vec::new(),
            keys: &[],
        }
    }

    pub(crate) fn with_dots(self, has_room: bool) -> Self {
        Self { has_dots: self.has_dots && has_room, ..self }
    }

    /// Adds a line in the colour of a rank. The top rises to hold it.
    pub(crate) fn with_line(mut self, name: &'a str, rank: u32, value: impl Fn(usize) -> Option<(f32, bool)>) -> Self {
        let values: Vec<_> =
            (0..self.steps.len()).map(|step| value(step).filter(|(value, _)| value.is_finite())).collect();
        self.top = values.iter().flatten().map(|(value, _)| value.ceil()).fold(self.top, f32::max);
        self.lines.push(Line { name, colour: css_colour(rank), values });
        self
    }

    /// Adds a line for each cue, from its value by step and cue.
    pub(crate) fn with_cues(
        self,
        names: impl Iterator<Item = &'a str>,
        value: impl Fn(usize, usize) -> Option<(f32, bool)>,
    ) -> Self {
        // Green, yellow and red stand for states.
        let ranks = [1, 2, 5, 7, 8, 9].into_iter().cycle();
        names
            .zip(ranks)
            .enumerate()
            .fold(self, |plot, (cue, (name, rank))| plot.with_line(name, rank, |step| value(step, cue)))
    }

    /// Tints each step by the place of its kind among the `keys`.
    pub(crate) fn with_bands(
        mut self,
        keys: &'a [(&'static str, &'static str)],
        kind: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        let (kinds, mut start): (Vec<_>, _) = ((0..self.steps.len()).map(kind).collect(), 0.0);
        for run in kinds.chunk_by(|a, b| a == b) {
            let width = SIZE[0] * run.len() as f32 / kinds.len() as f32;
            self.bands.extend(run[0].map(|kind| (start, width, keys[kind].1)));
            start += width;
        }
        Self { keys, ..self }
    }

    /// A line in one piece for each run of steps that have a value.
    pub(crate) fn path(&self, line: &Line) -> String {
        let part = |(step, value): (usize, &Option<(f32, bool)>)| {
            let [x, y] = self.place(step, (*value)?.0);
            Some(format!("{}{x},{y}", if step > 0 && line.values[step - 1].is_some() { ' ' } else { 'M' }))
        };
        line.values.iter().enumerate().filter_map(part).collect()
    }

    pub(crate) fn dots(&self, line: &Line) -> Vec<Dot<'_>> {
        let dot = |(step, value): (usize, &Option<(f32, bool)>)| {
            value.map(|(value, is_filled)| Dot {
                at: self.place(step, value),
                step: &self.steps[step],
                value,
                is_filled,
            })
        };
        line.values.iter().enumerate().filter(|_| self.has_dots).filter_map(dot).collect()
    }

    /// The names under the plot, with their x.
    pub(crate) fn ticks(&self) -> Vec<(&str, f32)> {
        let room = 100 / (self.steps.iter().map(String::len).max().unwrap_or(0) + 3);
        let steps = self.steps.iter().enumerate().step_by(self.steps.len().div_ceil(room.max(1)).max(1));
        steps.map(|(step, name)| (name.as_str(), self.place(step, 0.0)[0])).collect()
    }

    fn place(&self, step: usize, value: f32) -> [f32; 2] {
        [
            (SIZE[0] * (step as f32 + 0.5) / self.steps.len() as f32).round(),
            (SIZE[1] * (1.0 - value / self.top)).round(),
        ]
    }
}
