//! Results as text for people.

use std::io::{self, Write};

use scanlore::files::Outcome;
use scanlore::io::Summary;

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

pub(crate) fn summary(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    writeln!(out, "format  {}\npoints  {}\nfinite  {}", summary.format, summary.points, summary.finite)?;
    for (what, corner) in [("min", summary.min), ("max", summary.max)] {
        corner.iter().try_for_each(|[x, y, z]| writeln!(out, "{what:7} {x:.3} {y:.3} {z:.3}"))?;
    }
    writeln!(out, "fields  {}\nunits   {}", printable(&summary.fields.join(" ")), summary.units)
}

/// Text from a file must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
