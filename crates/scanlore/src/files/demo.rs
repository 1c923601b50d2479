//! Discovery on a generated street.

use std::path::Path;

use scanlore_io::{CloudFile, OutputDir};
use scanlore_sim::{Scanner, Street, StreetSettings};

use super::{Job, Outcome, discover};
use crate::{Discovery, Error, Watch};

/// The scanner stops this many times along the street.
const STOPS: usize = 8;

/// Surveys the street of `seed` into `out/generated-street.ply`, and discovers its classes.
pub fn demo(out: &Path, seed: u64, stages: &Discovery, watch: &mut Watch) -> Result<Outcome, Error> {
    let name = Path::new("generated-street.ply");
    let street = Street::generate(&StreetSettings { seed, length: 120.0, ..StreetSettings::default() });
    let survey = street.survey(&Scanner::default(), STOPS);
    let (file, output) = (CloudFile::from_scan(&survey.points, &survey.intensity)?, OutputDir::stage(out, &[])?);
    output.write(name, |out| file.write_ply(out))?;
    output.commit()?;
    discover(&Job { inputs: vec![out.join(name)], out: out.into(), ..Job::default() }, None, stages, watch)
}
