//! Settings from a file, overruled by the command line.

use anyhow::{Context, Result, bail};
use scanlore::Settings;
use toml::{Table, Value};

use crate::args::Method;

pub(crate) fn settings(method: &Method) -> Result<Settings> {
    let source = || method.config.as_ref().map_or("the options".into(), |path| path.display().to_string());
    let text = method.config.as_ref().map(std::fs::read_to_string).transpose().with_context(source)?;
    let mut table: Table = text.unwrap_or_default().parse().with_context(source)?;
    for (key, value) in [("preset", &method.preset), ("strategy", &method.strategy)] {
        table.extend(value.as_ref().map(|value| (key.into(), Value::from(value.as_str()))));
    }
    let has_strategy = table.contains_key("strategy");
    let preset = table.entry("preset").or_insert(if has_strategy { "paper" } else { "default" }.into());
    if let Value::String(name) = preset {
        name.make_ascii_lowercase();
    }
    if has_strategy && preset.as_str() == Some("default") {
        bail!("a strategy can only be chosen with the preset \"paper\"");
    }
    let mut settings: Settings = table.try_into().with_context(source)?;
    if let Settings::Default(settings) = &mut settings {
        settings.seed = method.seed.map_or(settings.seed, u64::from);
        settings.intensity &= !method.no_intensity;
    }
    Ok(settings)
}
