//! Filling in the page's template, which escapes every value.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;

use crate::colour::{DISTINCT, css_colour};
use crate::plan::Plan;
use crate::{ClassRow, CloudView, DiscoveryReport, Error};

const MAX_CLOUDS: usize = 12;
const MAX_CLASSES: usize = 100;

impl DiscoveryReport<'_> {
    /// The whole page, with its pictures and style inside it.
    ///
    /// # Errors
    /// If a cloud does not have one class for each point.
    pub fn to_html(&self) -> Result<String, Error> {
        self.clouds.iter().try_for_each(CloudView::check)?;
        let classes = &self.classes[..self.classes.len().min(MAX_CLASSES)];
        let figures = self.clouds.par_iter().take(MAX_CLOUDS).map(Figure::new);
        let page = Page {
            report: self,
            figures: figures.collect::<Result<_, _>>()?,
            classes,
            named: classes.iter().any(|class| class.name.is_some()),
            points: total(&self.clouds, |cloud| cloud.points.len()),
            skipped: total(&self.clouds, |cloud| cloud.skipped),
            labelled: total(&self.classes, |class| class.points),
        };
        page.render().map_err(|error| Error::Page { cause: error.to_string() })
    }
}

#[derive(Template)]
#[template(path = "discovery.html")]
struct Page<'a> {
    report: &'a DiscoveryReport<'a>,
    figures: Vec<Figure<'a>>,
    classes: &'a [ClassRow],
    named: bool,
    points: usize,
    skipped: usize,
    labelled: usize,
}

impl Page<'_> {
    /// A number of points as a percentage of those that were not skipped.
    fn share(&self, points: &usize) -> String {
        let usable = self.points.saturating_sub(self.skipped);
        match 100.0 * *points as f64 / usable as f64 {
            percent if !percent.is_finite() => "–".into(),
            percent if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
            percent => format!("{percent:.1}%"),
        }
    }

    fn count(&self, number: &usize) -> String {
        let mut digits = number.to_string();
        for place in (1..digits.len()).rev().skip(2).step_by(3) {
            digits.insert(place, ',');
        }
        digits
    }

    fn colour(&self, rank: &u32) -> String {
        css_colour(*rank)
    }

    fn distinct(&self) -> u32 {
        DISTINCT
    }
}

struct Figure<'a> {
    cloud: &'a CloudView<'a>,
    plan: Plan,
    base64: String,
    bar_metres: f32,
    /// The scale bar's share of the picture's width, which holds when the page shrinks.
    bar_percent: f32,
}

impl<'a> Figure<'a> {
    fn new(cloud: &'a CloudView<'a>) -> Result<Self, Error> {
        let plan = Plan::draw(cloud)?;
        let bar_metres = plan.frame.scale_bar() as f32;
        let bar_percent = bar_metres * plan.frame.pixels_per_metre / plan.frame.width as f32 * 100.0;
        Ok(Self { cloud, base64: BASE64_STANDARD.encode(&plan.png), plan, bar_metres, bar_percent })
    }
}

fn total<T>(items: &[T], count: impl Fn(&T) -> usize) -> usize {
    items.iter().map(count).fold(0, usize::saturating_add)
}
