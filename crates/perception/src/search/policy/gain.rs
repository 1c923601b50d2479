//! The default policy: the view with the highest expected gain for its cost.

use nalgebra::Vector2;
use rayon::prelude::*;
use scanlore_camera::{Point, Pose, Vector, Window};

use super::{Decision, Knowledge, SearchPolicy, View};
use crate::search::aim::Aim;
use crate::search::eyesight::SHARP;
use crate::search::leads::DECISIVE;
use crate::search::map::{CELL, missed_again};
use crate::search::{Lead, Place, Purpose, Site, VIEW_COST};

/// About how many places to stand at are tried, how many of the best are then moved about, and by what steps.
const PLACES: f32 = 1200.0;
const POLISHED: usize = 3;
const STEPS: [f32; 3] = [0.18, 0.1, 0.05];
/// A view from this near, in metres, to an earlier one shows nothing new.
const SAME_PLACE: f32 = 0.3;
/// The share of a hidden site's mass that is gained by seeing it at all, even from too far to recognise anything.
const UNVEILED: f32 = 0.5;
/// No view is worth taking for less mass.
const SPENT: f32 = 0.05;
/// The mass of the leads together, if each fits as well as the object would.
const LEADS: f32 = 10.0;
/// The log odds of the object itself are about the first, less the second over the sharpness.
const EXPECTED: [f32; 2] = [8.0, 90.0];
/// A lead is dropped below this weight, or after this many sharp looks.
const HOPELESS: f32 = 0.01;
const MAX_LOOKS: usize = 4;
/// No lead needs a sharper look than this.
const SHARPEST: f32 = 19.0;
/// The angle about an object from which a side counts as new.
const NEW_SIDE: f32 = 0.8;

/// Goes where it expects to gain the most belief for each metre and view.
#[derive(Clone, Copy, Debug, Default)]
pub struct GainPolicy;

/// A view, with what it should show.
#[derive(Clone, Copy)]
struct Offer {
    view: View,
    gain: f32,
    /// The gain for each metre of cost.
    merit: f32,
}

/// What there is to gain.
struct Stakes<'a> {
    knowledge: &'a Knowledge<'a>,
    sites: Vec<Site>,
    /// Each with its mass.
    leads: Vec<(&'a Lead, f32)>,
}

impl SearchPolicy for GainPolicy {
    fn decide(&mut self, knowledge: &Knowledge) -> Decision {
        let open = || knowledge.leads.iter().enumerate().filter(|(_, lead)| !lead.is_dismissed);
        let is_examined = |lead: &Lead| {
            let is_sharp = |eye: &&Point| knowledge.eyesight.sharpness((*eye - lead.centre).norm()) > 1.2 * SHARP;
            let most = if lead.log_odds > DECISIVE { 2 * MAX_LOOKS } else { MAX_LOOKS };
            lead.looks.iter().filter(is_sharp).count() >= most || lead.looks.len() >= 4 * MAX_LOOKS
        };
        if let Some((index, _)) = open().find(|(_, lead)| lead.is_sure() && (lead.is_sharp() || is_examined(lead))) {
            return Decision::Object(index);
        }
        if let Some((index, lead)) = open().find(|(_, lead)| weight(lead) < HOPELESS || is_examined(lead)) {
            // If it is the object, and only its pose stays unclear, there is nothing else to look for.
            return if lead.last_log_odds > DECISIVE { Decision::Spent } else { Decision::NotAnObject(index) };
        }
        let stakes = Stakes::new(knowledge);
        match stakes.best_offer() {
            Some(Offer { view, gain, .. }) => {
                let shown = stakes.leads.iter().filter(|(lead, _)| knowledge.shows(&view, &lead.centre));
                let of_leads: f32 = shown.map(|(lead, mass)| mass * settles(knowledge, &view.place, lead)).sum();
                Decision::Go(view, if of_leads > 0.5 * gain { Purpose::Confirm } else { Purpose::Search })
            }
            // A sure lead that the robot cannot get nearer to is as good as it gets.
            None => {
                open().find(|(_, lead)| lead.is_sure()).map_or(Decision::Spent, |(index, _)| Decision::Object(index))
            }
        }
    }
}

impl<'a> Stakes<'a> {
    fn new(knowledge: &'a Knowledge) -> Self {
        // Where much passes for the object, each lead is worth less.
        let crowd = 1.0 + knowledge.leads.iter().map(|lead| weight(lead).min(1.0)).sum::<f32>();
        let open = knowledge.leads.iter().filter(|lead| !lead.is_dismissed);
        let leads: Vec<_> = open.map(|lead| (lead, LEADS * weight(lead) / crowd)).collect();
        // Once the object is certain, only its pose is left to learn.
        let is_certain = leads.iter().any(|(lead, _)| lead.log_odds > DECISIVE);
        Self { knowledge, sites: if is_certain { Vec::new() } else { knowledge.belief() }, leads }
    }

    fn best_offer(&self) -> Option<Offer> {
        let Knowledge { map, .. } = self.knowledge;
        let whole = Window::whole(map.size());
        let lattice = whole.grid((whole.area() as f32 / PLACES).sqrt().ceil() as usize).map(|at| map.place(at));
        let all = [self.knowledge.view().place].into_iter().chain(lattice);
        let mut places: Vec<(Place, f32)> =
            all.filter_map(|place| Some((place, self.knowledge.cost(&place)?))).collect();
        places.sort_by(|a, b| a.1.total_cmp(&b.1));
        // The nearest come first, and set the bar for the others.
        let mut offers: Vec<Offer> = Vec::new();
        for batch in places.chunks(16) {
            let bar = offers.first().map_or(0.0, |best| 0.8 * best.merit);
            offers.par_extend(batch.par_iter().filter_map(|(place, _)| self.offer(place, bar)));
            offers.sort_by(|a, b| b.merit.total_cmp(&a.merit));
            offers.truncate(POLISHED);
        }
        let polish = |best: Offer, step: f32| {
            let around = (0..6).into_par_iter().map(|turn| (turn as f32 * std::f32::consts::FRAC_PI_3).sin_cos());
            let around: Vec<_> = around
                .filter_map(|(y, x)| self.offer(&(best.view.place + Vector2::new(x, y) * step), best.merit))
                .collect();
            around.into_iter().fold(best, |best, other| if other.merit > best.merit { other } else { best })
        };
        offers.into_iter().map(|offer| STEPS.into_iter().fold(offer, polish)).max_by(|a, b| a.merit.total_cmp(&b.merit))
    }

    /// The best view from a place, if it is worth taking and its merit is above the bar.
    fn offer(&self, place: &Place, bar: f32) -> Option<Offer> {
        let (knowledge, cost) = (self.knowledge, VIEW_COST + self.knowledge.cost(place)?);
        let (eye, diameter, least) = (knowledge.eye(place), knowledge.eyesight.diameter, SPENT.max(bar * cost));
        let gain = |site: &Site| {
            let chance = knowledge.eyesight.chance((site.point - eye).norm());
            site.mass
                * if site.is_hidden {
                    chance + (1.0 - chance) * UNVEILED
                } else {
                    1.0 - missed_again(site.miss, chance) / site.miss
                }
        };
        let of_leads: Vec<f32> = self.leads.iter().map(|(lead, mass)| mass * settles(knowledge, place, lead)).collect();
        if self.sites.iter().map(gain).chain(of_leads.iter().copied()).sum::<f32>() < least {
            return None;
        }
        let earlier =
            knowledge.views.iter().chain(knowledge.refused).filter(|view| (view.place - place).norm() < SAME_PLACE);
        let earlier: Vec<Pose> = earlier.map(|view| view.camera_from_start(eye.z)).collect();
        let mut aim = Aim::new(knowledge, place);
        for (site, gain) in
            self.sites.iter().map(|site| (site, gain(site))).filter(|(site, gain)| *gain > 0.1 * site.mass)
        {
            let is_new = !earlier.iter().any(|pose| knowledge.is_in_picture(pose, &site.point));
            if is_new && knowledge.is_visible(place, &site.point, if site.is_hidden { 0.5 * CELL } else { 1.5 * CELL })
            {
                aim.add(&site.point, 0.25 * diameter, gain);
            }
        }
        self.leads.iter().zip(of_leads).for_each(|((lead, _), gain)| aim.add(&lead.centre, 0.6 * diameter, gain));
        let (view, gain) = aim.best();
        (gain > least).then_some(Offer { view, gain, merit: gain / cost })
    }
}

/// A blurred sighting has low odds even when it is right, so its odds count against those that the object would have.
fn weight(lead: &Lead) -> f32 {
    let shortfall = (EXPECTED[0] - EXPECTED[1] / lead.sharpness - lead.log_odds).max(0.0);
    (-0.7 * shortfall).exp() * (1.0 + lead.log_odds.min(4.0).exp())
}

/// The chance that a look from this place settles a lead.
fn settles(knowledge: &Knowledge, place: &Place, lead: &Lead) -> f32 {
    let (eye, eyesight) = (knowledge.eye(place), knowledge.eyesight);
    let range = (lead.centre - eye).norm();
    if eyesight.sharpness(range) < 0.6 * SHARP {
        return 0.0;
    }
    // The odds grow as the blur shrinks, and should come near to decisive.
    let blur = (1.0 / lead.sharpness - (DECISIVE - 1.0 - lead.log_odds).max(0.5) / EXPECTED[1]).max(1.0 / SHARPEST);
    let sharp = 1.0 / (1.0 + ((1.0 / blur).max(1.08 * SHARP) / eyesight.sharpness(range)).powi(12));
    // What tells two poses apart is on a side that has not been seen.
    let sides = lead.looks.iter().map(|look| (look - lead.centre).xy().angle(&(eye - lead.centre).xy()));
    let needs_side = lead.log_odds > 2.0 && !lead.is_clear() && lead.sharpness > SHARPEST;
    let new_side = if needs_side { (sides.fold(NEW_SIDE, f32::min) / NEW_SIDE).powi(3).max(0.01) } else { 1.0 };
    let across = Vector::z().cross(&(lead.centre - eye)).try_normalize(0.0).unwrap_or_default();
    let parts = [-across, across, Vector::z()].map(|to| lead.centre + to * 0.25 * eyesight.diameter);
    let visible = parts.iter().filter(|part| knowledge.is_visible(place, part, 0.5 * eyesight.diameter + CELL)).count();
    eyesight.chance(range)
        * sharp
        * new_side
        * lead.novelty(&eye).powi(4)
        * (visible as f32 / parts.len() as f32).powi(2)
}
