//! The page on which people name classes.

use askama::Template;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::colour::{DISTINCT, css_colour};
use crate::page::{BUDGET, base64, count, for_script, json, render};
use crate::stage::{View, views};
use crate::thumbnails::{Thumbnail, thumbnails};
use crate::{ClassRow, CloudView, DiscoveryReport, Error, ObjectRow, plan_png};

const MAX_CLASSES: usize = 300;
/// The most instances that have figures to show, and the bytes that each may take.
const MAX_OBJECTS: usize = 30_000;
const OBJECT_BYTES: usize = 100;
/// A larger catalogue is left out, and so cannot be saved from the page.
const MAX_CATALOGUE: usize = 12_000_000;

impl DiscoveryReport<'_> {
    /// The whole page, with its points, style and script inside it. It is under 25 MB.
    ///
    /// # Errors
    /// If a cloud does not have one label for each point.
    pub fn to_html(&self) -> Result<String, Error> {
        self.clouds.iter().try_for_each(CloudView::check)?;
        let classes = &self.classes[..self.classes.len().min(MAX_CLASSES)];
        let catalogue = Some(for_script(self.catalogue)).filter(|text| text.len() <= MAX_CATALOGUE).unwrap_or_default();
        let first = || self.clouds.first().map(|cloud| plan_png(cloud).map(|png| base64(&png))).transpose();
        let (thumbnails, plan) = rayon::join(|| thumbnails(&self.clouds, classes), first);
        let plan = plan?;
        let others = catalogue.len()
            + json(&thumbnails)?.len()
            + plan.as_ref().map_or(0, String::len)
            + OBJECT_BYTES * self.objects.len().min(MAX_OBJECTS);
        let mut views = views(&self.clouds, BUDGET.saturating_sub(others));
        for view in &mut views {
            view.thumbnails = thumbnails
                .iter()
                .map(|own| own.instance)
                .filter(|instance| view.instances.contains(instance))
                .collect();
        }
        let data = Data {
            colours: (0..=DISTINCT + 1).map(css_colour).collect(),
            objects: self.objects_in(&views, &thumbnails),
            views: &views,
            thumbnails,
        };
        render(&Page {
            report: self,
            classes,
            data: json(&data)?,
            catalogue,
            plan,
            views: &views,
            points: total(&self.clouds, |cloud| cloud.total.max(cloud.points.len())),
            skipped: total(&self.clouds, |cloud| cloud.skipped),
            labelled: total(&self.classes, |class| class.points),
        })
    }

    /// The largest of those that can be clicked: the instance, foot, size, points and fit of each.
    fn objects_in(&self, views: &[View], thumbnails: &[Thumbnail]) -> Vec<[f64; 9]> {
        let pictured: FxHashSet<u32> = thumbnails.iter().map(|own| own.instance).collect();
        let sets = || views.iter().map(|view| &view.instances).chain([&pictured]);
        let is_shown = |object: &&ObjectRow| sets().any(|set| set.contains(&object.instance));
        let mut shown: Vec<&ObjectRow> = self.objects.iter().filter(is_shown).collect();
        shown.sort_by_key(|object| std::cmp::Reverse(object.points));
        let row = |&ObjectRow { instance, foot: [x, y, z], size, points, fit }| {
            let [length, width, height] = size.map(f64::from);
            [instance.into(), x, y, z, length, width, height, points as f64, fit.into()]
                .map(|value| (value * 100.0).round() / 100.0)
        };
        shown.into_iter().take(MAX_OBJECTS).map(row).collect()
    }
}

/// What the script reads, but for the points and the catalogue.
#[derive(Serialize)]
struct Data<'a> {
    colours: Vec<String>,
    views: &'a [View],
    thumbnails: Vec<Thumbnail>,
    objects: Vec<[f64; 9]>,
}

#[derive(Template)]
#[template(path = "discovery.html")]
struct Page<'a> {
    report: &'a DiscoveryReport<'a>,
    classes: &'a [ClassRow],
    views: &'a [View],
    data: String,
    catalogue: String,
    /// The first cloud from above, for a reader that runs no script.
    plan: Option<String>,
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

    fn colour(&self, rank: &u32) -> String {
        css_colour(*rank)
    }
}

fn total<T>(items: &[T], count: impl Fn(&T) -> usize) -> usize {
    items.iter().map(count).fold(0, usize::saturating_add)
}
