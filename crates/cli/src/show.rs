//! Results as text for people.

use std::io::{self, Write};

use scanlore::files::{Exported, Learnt, Outcome, Recognised, Searched};
use scanlore::io::{Summary, Topic};

/// The paper's preset can find hundreds of classes.
const MAX_ROWS: usize = 30;

/// The paper's Table 1, with each class's points and size.
pub(crate) fn outcome(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    writeln!(out, "rank  instances  plausibility     points  length  width  height")?;
    for class in outcome.classes.iter().take(MAX_ROWS) {
        let [length, width, height] =
            class.size.map(|side| if class.size != [0.0; 3] { format!("{side:.1}") } else { "-".into() });
        let row = format!(
            "{:4}  {:9}  {:12.3}  {:9}  {length:>6}  {width:>5}  {height:>6}  {}",
            class.rank,
            class.instances,
            class.plausibility,
            class.points,
            printable(&class.name)
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    if outcome.classes.len() > MAX_ROWS {
        writeln!(out, "and {} more classes", outcome.classes.len() - MAX_ROWS)?;
    }
    let (points, labelled) = outcome
        .clouds
        .iter()
        .fold((0, 0), |(points, labelled), cloud| (points + cloud.points, labelled + cloud.labelled));
    writeln!(out, "\n{labelled} of {points} points have a class")?;
    for cloud in outcome.clouds.iter().filter(|cloud| cloud.skipped.total() > 0) {
        let causes = [
            (cloud.skipped.non_finite, "not finite"),
            (cloud.skipped.no_return, "at (0, 0, 0)"),
            (cloud.skipped.far, "far astray"),
        ];
        let counts: Vec<_> =
            causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}")).collect();
        writeln!(out, "{}: kept without a class: {}", printable(&cloud.input), counts.join(", "))?;
    }
    for file in &outcome.unused.passed_over {
        writeln!(out, "{}: passed over, as it holds no cloud", printable(file))?;
    }
    if outcome.unused.unplaced > 0 {
        writeln!(out, "{} clouds were passed over, as tf has no pose for them", outcome.unused.unplaced)?;
    }
    match &outcome.clouds[..] {
        [] => {}
        [only] => writeln!(out, "cloud:     {}", printable(&only.output))?,
        [first, rest @ ..] => writeln!(out, "clouds:    {} and {} more", printable(&first.output), rest.len())?,
    }
    for (what, path) in [("catalogue:", &outcome.catalogue), ("report:", &outcome.report)] {
        path.iter().try_for_each(|path| writeln!(out, "{what:10} {}", path.display()))?;
    }
    Ok(())
}

pub(crate) fn exported(out: &mut dyn Write, exported: &Exported) -> io::Result<()> {
    writeln!(out, "instances  class")?;
    exported.classes.iter().try_for_each(|(name, count)| writeln!(out, "{count:9}  {}", printable(name)))?;
    writeln!(out)?;
    exported.written.iter().try_for_each(|path| writeln!(out, "written:   {}", path.display()))
}

pub(crate) fn learnt(out: &mut dyn Write, learnt: &Learnt) -> io::Result<()> {
    let Learnt { name, diameter, triangles, symmetry, .. } = learnt;
    let colours = if learnt.has_colour { "with" } else { "without" };
    writeln!(out, "{}: {:.0} mm across, {triangles} triangles, {colours} colours", printable(name), diameter * 1000.0)?;
    writeln!(out, "symmetry:  {symmetry}\nsections:  {}", learnt.sections.join(", "))?;
    if !learnt.views.is_empty() {
        let unfit: Vec<_> =
            learnt.views.iter().filter(|view| view.pose.is_none()).map(|view| view.frame.to_string()).collect();
        let rest = if unfit.is_empty() {
            "".into()
        } else {
            format!("; left out, as they fit no other: {}", unfit.join(", "))
        };
        writeln!(out, "views:     {}{rest}", learnt.views.len() - unfit.len())?;
    }
    if !learnt.plain_faces.is_empty() {
        writeln!(out, "plain:     {}, which have no photograph", learnt.plain_faces.join(", "))?;
    }
    writeln!(out, "model:     {}\npreview:   {}", learnt.model.display(), learnt.preview.display())?;
    missing_cues(out)
}

/// In how many frames each object was in each state.
pub(crate) fn recognised(out: &mut dyn Write, run: &Recognised) -> io::Result<()> {
    writeln!(out, "  id   found  tentative  absent  name")?;
    for object in &run.objects {
        let (absent, name) = (object.wanted - object.found - object.tentative, printable(&object.name));
        writeln!(out, "{:4}  {:6}  {:9}  {absent:6}  {name}", object.id, object.found, object.tentative)?;
    }
    let dropped = if run.dropped > 0 {
        format!(", and {} passed over for a missing image or pose", run.dropped)
    } else {
        "".into()
    };
    writeln!(out, "\nframes:    {}{dropped}\ncues:      {}", run.frames, run.cues.join(", "))?;
    writeln!(out, "poses:     {}\nlog:       {}", run.poses.display(), run.log.display())?;
    run.overlays.iter().try_for_each(|folder| writeln!(out, "overlays:  {}", folder.display()))?;
    writeln!(out, "report:    {}", run.report.display())?;
    missing_cues(out)
}

pub(crate) fn searched(out: &mut dyn Write, run: &Searched) -> io::Result<()> {
    writeln!(out, "{}: {}", printable(&run.object), run.verdict())?;
    writeln!(out, "views:     {}\npath:      {:.1} m, with {} collisions", run.views, run.path_length, run.collisions)?;
    writeln!(out, "report:    {}\nlog:       {}", run.report.display(), run.log.display())
}

fn missing_cues(out: &mut dyn Write) -> io::Result<()> {
    if cfg!(feature = "vision") {
        return Ok(());
    }
    writeln!(
        out,
        "This build has no OpenCV, so it has the depth cue only. A model's other sections are kept but unused."
    )
}

pub(crate) fn summary(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    writeln!(out, "format  {}\npoints  {}\nfinite  {}", summary.format, summary.points, summary.finite)?;
    for (what, corner) in [("min", summary.min), ("max", summary.max)] {
        corner.iter().try_for_each(|[x, y, z]| writeln!(out, "{what:7} {x:.3} {y:.3} {z:.3}"))?;
    }
    writeln!(out, "fields  {}\nunits   {}", printable(&summary.fields.join(" ")), summary.units)?;
    summary
        .crs
        .iter()
        .try_for_each(|crs| writeln!(out, "crs     {}", printable(crs.split('"').nth(1).unwrap_or(crs))))?;
    let topic = |topic: &Topic| {
        writeln!(out, "topic   {}: {} of {}", printable(&topic.name), topic.messages, printable(&topic.kind))
    };
    summary.topics.iter().try_for_each(topic)
}

/// Text from a file must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
