//! What all pages share. Their templates escape every value that is not marked safe.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use crate::Error;

/// What a page's pictures and points may take, less its text, to stay under 25 MB.
pub(crate) const BUDGET: usize = 22_000_000;

pub(crate) fn render(page: &impl Template) -> Result<String, Error> {
    page.render().map_err(|error| Error::Page { cause: error.to_string() })
}

pub(crate) fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// JSON that cannot end the script element that it stands in.
pub(crate) fn json(value: &impl Serialize) -> Result<String, Error> {
    let text = serde_json::to_string(value).map_err(|error| Error::Page { cause: error.to_string() })?;
    Ok(for_script(&text))
}

/// The same for text that is JSON already.
pub(crate) fn for_script(json: &str) -> String {
    json.replace('<', "\\u003c")
}

/// With commas between the thousands.
pub(crate) fn count(number: &usize) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// The places of `wanted` among `all` things, spread evenly.
pub(crate) fn spread(all: usize, wanted: usize) -> impl Iterator<Item = usize> + Clone {
    let wanted = wanted.min(all);
    (0..wanted).map(move |index| (index as u64 * all as u64 / wanted as u64) as usize)
}
