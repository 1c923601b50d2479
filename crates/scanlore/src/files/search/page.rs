//! A run, as the report takes it.

use scanlore_camera::{Capture, Image, Rgb};
use scanlore_io::rgbd::write_jpeg;
use scanlore_perception::search::{CELL, Footing, PaperPolicy, Purpose, Search};
use scanlore_report::{Outline, SearchReport, SearchView, overlay};

use super::{SearchJob, Searched};
use crate::Error;
use crate::episode::{Episode, Policy, Run, Step};

const LEAD_COLOUR: Rgb = [220, 38, 38];
/// Later views get no picture, so that the page stays small.
const MAX_PICTURES: usize = 100;

/// The frame at half its size, with the best lead's outline, as JPEG.
pub(super) fn picture(episode: &Episode, capture: &Capture, search: &Search) -> Option<Vec<u8>> {
    let view = search.views().last().filter(|_| search.views().len() <= MAX_PICTURES)?;
    let outline = search.leads().iter().find(|lead| lead.is_seen).map(|lead| Outline {
        mesh: episode.model().outline_mesh(),
        camera_from_object: view.camera_from_start(episode.settings.robot.camera_height) * lead.start_from_object(),
        colour: LEAD_COLOUR,
        is_sure: lead.is_sure(),
    });
    let (whole, mut jpeg) = (overlay(capture, outline.as_slice()), Vec::new());
    let half =
        Image::from_fn(whole.size().map(|side| side / 2), |at| whole.blend(at.map(|at| 2.0 * at as f32 + 0.5).into()));
    write_jpeg(&mut jpeg, &half).ok().map(|()| jpeg)
}

pub(super) fn page(
    job: &SearchJob,
    episode: &Episode,
    run: &Run,
    searched: &Searched,
    cues: &[&str],
    pictures: Vec<Option<Vec<u8>>>,
) -> Result<String, Error> {
    let (map, sector) = (run.search.map(), &episode.settings.sector);
    let view = |(step, jpeg): (&Step, _)| SearchView {
        path: step.via.iter().chain([&step.stance.position]).map(|corner| corner.map(|value| value as f32)).collect(),
        yaw: (step.stance.heading + step.stance.pan) as f32,
        purpose: match step.purpose {
            Purpose::Search => "search",
            Purpose::Confirm => "evidence",
            Purpose::Way => "the way",
        },
        collects_evidence: step.purpose == Purpose::Confirm,
        lead: step.lead.map(|([x, y, _], probability)| ([x, y], probability)),
        cues: step.cues.iter().map(|cue| (cue.probability, cue.ran)).collect(),
        jpeg,
    };
    let is_free = |at| {
        Some(map.footing(at)).filter(|footing| *footing != Footing::Unseen).map(|footing| footing == Footing::Free)
    };
    let cells = PaperPolicy::cells(sector).into_iter().filter(|_| job.policy == Policy::Paper);
    let method = format!(
        "{}, seed {}, {:?} policy, {:?} camera",
        job.scenario.file_name().unwrap_or_default().display(),
        job.seed,
        job.policy,
        episode.camera
    );
    let report = SearchReport {
        object: &searched.object,
        method: &method.to_lowercase(),
        verdict: &searched.verdict(),
        path_length: searched.path_length as f32,
        collisions: searched.collisions,
        map: Image::from_fn(map.size(), is_free),
        origin: map.place([0, 0]).into(),
        cell: CELL,
        sector: [sector.range, sector.half_angle],
        grid: cells.map(|cell| (cell.into(), PaperPolicy::CELL)).collect(),
        truth: episode
            .room
            .objects
            .first()
            .map(|object| (object.world_from_object * episode.model().target().centre).xy().into()),
        cues,
        views: run.steps.iter().zip(pictures).map(view).collect(),
    };
    Ok(report.to_html()?)
}
