//! A row for each instance, in its source's own coordinates.

use std::path::PathBuf;

use scanlore_io::Up;
use scanlore_io::exports::{Item, write_inventory_csv, write_inventory_layer};

use super::Context;
use crate::files::run::RunScene;
use crate::{Error, Object};

/// A layer has one CRS, so inputs in several get one each.
pub(super) fn write(context: &Context) -> Result<Vec<PathBuf>, Error> {
    let Context { run, output, .. } = context;
    let sources: Vec<String> = run.scenes.iter().map(RunScene::source).collect();
    let rows = run
        .objects
        .iter()
        .filter_map(|object| Some((run.scenes[object.cloud].system, item(context, object, &sources)?)));
    let (systems, items): (Vec<usize>, Vec<Item>) = rows.unzip();
    let mut written = vec![PathBuf::from("inventory.csv")];
    output.write(&written[0], |out| write_inventory_csv(out, &items))?;
    for (index, system) in run.systems.iter().enumerate() {
        let name = layer_name(index);
        let own: Vec<Item> =
            items.iter().zip(&systems).filter(|(_, system)| **system == index).map(|(item, _)| *item).collect();
        output.write(&name, |out| write_inventory_layer(out, &own, system.wkt.as_deref()))?;
        written.push(name);
    }
    let mut earlier = (run.systems.len()..).map(layer_name).take_while(|name| context.job.out.join(name).is_file());
    earlier.try_for_each(|name| output.remove(&name))?;
    Ok(written)
}

fn layer_name(system: usize) -> PathBuf {
    if system == 0 { "inventory.fgb".into() } else { format!("inventory-{}.fgb", system + 1).into() }
}

fn item<'a>(context: &'a Context, object: &Object, sources: &'a [String]) -> Option<Item<'a>> {
    let (&(class, fit), scene) = (context.chosen.get(&object.instance)?, &context.run.scenes[object.cloud]);
    let system = &context.run.systems[scene.system];
    // A map that was joined by poses has z up, whatever its scans had.
    let up = if scene.clouds[0].pose.is_some() { Up::Z } else { context.axes.up };
    let (foot, [level, _, upright]) = (up.restore(object.foot), system.metres_per_unit);
    let [length, width, height] = object.size.map(f64::from);
    Some(Item {
        id: object.instance,
        class: &context.naming.classes[class].1,
        foot: std::array::from_fn(|axis| foot[axis] / system.metres_per_unit[axis]),
        size: [length / level, width / level, height / upright],
        heading: object.heading.to_degrees().into(),
        points: object.parts.iter().map(|part| part.points).sum(),
        fit: fit.into(),
        source: &sources[object.cloud],
        units: &system.units,
    })
}
