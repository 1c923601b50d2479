//! Cluttered tables, rendered from the models' own meshes.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use scanlore::camera::{Intrinsics, Mesh};
use scanlore::object::Model;
use scanlore::perception::Wanted;
use scanlore::recognition::learn;
use scanlore::sim::rgbd::{Sensor, Tabletop, things};

use super::{Gauge, PoseSet, TrueFrame};

const OBJECTS: usize = 5;
const CLUTTER: usize = 7;
/// An object counts if this share of it is in sight.
const LEAST_VISIBLE: f32 = 0.3;

impl PoseSet {
    /// One frame for each seed, of five of the objects among seven other things, by cameras of varied optics and faults.
    pub fn rendered(name: &str, models: Arc<[Model]>, gauges: Arc<[Gauge]>, seeds: Range<u32>) -> Self {
        let meshes: Vec<Arc<Mesh>> = models.iter().map(|model| model.mesh().clone().into()).collect();
        let frame = |scene: u32| {
            let mut random = Pcg64Mcg::seed_from_u64(scene.into());
            let objects = rand::seq::index::sample(&mut random, meshes.len(), OBJECTS.min(meshes.len())).into_vec();
            let table = Tabletop::arrange(
                &Vec::from_iter(objects.iter().map(|&object| meshes[object].clone())),
                CLUTTER,
                scene.into(),
            );
            let focal = random.random_range(520.0..1000.0);
            let sensor = Sensor {
                intrinsics: Intrinsics::centred([640, 480], focal),
                depth_noise: random.random_range(0.001..0.003),
                window: (focal * random.random_range(0.005..0.012)) as usize,
                misregistration: focal * random.random_range(-0.004..0.004),
                ..Sensor::default()
            };
            let distance = random.random_range(0.6..1.0) * (focal / 520.0).sqrt();
            let viewpoint = table.viewpoint(random.random_range(0.0..6.3), random.random_range(0.4..1.1), distance);
            let seen = sensor.capture(&table, &viewpoint, 0.0);
            let visible = objects.iter().zip(seen.visible).filter(|(_, share)| *share >= LEAST_VISIBLE);
            let listed = visible.map(|(&object, _)| Wanted { object, instances: Some(1) }).collect();
            TrueFrame { scene, capture: seen.capture, truth: objects.into_iter().zip(seen.poses).collect(), listed }
        };
        Self { name: name.into(), frames: seeds.into_par_iter().map(frame).collect(), models, gauges }
    }

    /// The same, of objects that need no data set.
    pub fn generated(seeds: Range<u32>) -> Result<Self> {
        let models = generated_models()?;
        Ok(Self::rendered("generated", models.clone(), models.iter().map(Gauge::from_model).collect(), seeds))
    }
}

/// Two printed objects, two of one colour, and four of unknown colour.
fn generated_models() -> Result<Arc<[Model]>> {
    let meshes = [
        ("carton", things::carton([0.12, 0.05, 0.17], 1)),
        ("can", things::can(0.04, 0.11, 2)),
        ("mug", things::dyed(things::mug(0.09), [200, 45, 40])),
        ("bowl", things::dyed(things::bowl(0.075), [40, 90, 190])),
        ("bracket", things::bracket(0.1)),
        ("small bracket", things::bracket(0.06)),
        ("lump", things::lump(0.13, 3)),
        ("brick", Mesh::cuboid([0.11, 0.07, 0.045])),
    ];
    Ok(meshes.into_par_iter().map(|(name, mesh)| learn(name, mesh)).collect::<Result<Vec<_>, _>>()?.into())
}
