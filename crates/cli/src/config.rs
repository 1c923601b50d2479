//! Settings from a file, overruled by the command line.

use std::path::Path;

use anyhow::{Context, Result};
use scanlore::{Settings, recognition};
use toml::{Table, Value};

use crate::args::{Cues, Method};

pub(crate) fn settings(method: &Method) -> Result<Settings> {
    let (mut table, source) = read(method.config.as_deref())?;
    for (key, value) in [("preset", &method.preset), ("strategy", &method.strategy)] {
        table.extend(value.as_ref().map(|value| (key.into(), Value::from(value.as_str()))));
    }
    let keys = serde_json::from_value(serde_json::to_value(table)?)?;
    let mut settings = Settings::from_keys(keys).context(source)?;
    if let Settings::Default(settings) = &mut settings {
        settings.seed = method.seed.map_or(settings.seed, u64::from);
        settings.intensity &= !method.no_intensity;
    }
    Ok(settings)
}

pub(crate) fn recognition(cues: &Cues, frame_budget: Option<f32>) -> Result<recognition::Settings> {
    let (mut table, source) = read(cues.config.as_deref())?;
    table.extend(cues.preset.clone().map(|preset| ("preset".into(), preset.into())));
    table.extend((!cues.cues.is_empty()).then(|| ("cues".into(), cues.cues.clone().into())));
    table.iter_mut().for_each(|(_, value)| lower_case(value));
    let read: recognition::Settings = table.try_into().context(source)?;
    Ok(recognition::Settings {
        all_cues: read.all_cues || cues.all_cues,
        seed: cues.seed.map_or(read.seed, u64::from),
        frame_budget: frame_budget.or(read.frame_budget),
        ..read
    })
}

/// The file's table, and what to call it in a message.
fn read(file: Option<&Path>) -> Result<(Table, String)> {
    let source = file.map_or("the options".into(), |path| path.display().to_string());
    let text = file.map(std::fs::read_to_string).transpose().context(source.clone())?;
    Ok((text.unwrap_or_default().parse().context(source.clone())?, source))
}

fn lower_case(value: &mut Value) {
    match value {
        Value::String(name) => name.make_ascii_lowercase(),
        Value::Array(values) => values.iter_mut().for_each(lower_case),
        _ => {}
    }
}
