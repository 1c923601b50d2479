//! Cluttered tables, rendered from the models' own meshes.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use scanlore::camera::{Capture, Intrinsics, Mesh, Paint, Pose};
use scanlore::object::Model;
use scanlore::perception::Wanted;
use scanlore::recognition::learn;
use scanlore::sim::rgbd::{Sensor, StereoSensor, Tabletop, things};
use scanlore::vision::StereoMatcher;

use super::{Gauge, PoseSet, TrueFrame};

/// In metres.
const BASELINE: f32 = 0.12;
const OBJECTS: usize = 5;
const CLUTTER: usize = 7;
/// An object counts if this share of it is in sight.
const LEAST_VISIBLE: f32 = 0.3;

impl PoseSet {
    /// One frame for each seed, of five of the objects among seven other things, by cameras of varied optics and faults.
    pub fn rendered(name: &str, models: Arc<[Model]>, gauges: Arc<[Gauge]>, seeds: Range<u32>) -> Self {
        let frames = Self::render(&models, seeds, |seen, _, _| Ok(seen));
        Self { name: name.into(), frames: frames.unwrap_or_default(), models, gauges }
    }

    /// The same tables from the same places, through an unrectified stereo camera. The set must be a rendered one.
    pub fn in_stereo(&self) -> Result<Self> {
        let seeds =
            self.frames.first().zip(self.frames.last()).map_or(0..0, |(first, last)| first.scene..last.scene + 1);
        let frames = Self::render(&self.models, seeds, |seen, table, viewpoint| {
            let sensor = StereoSensor::unrectified(seen.intrinsics, BASELINE);
            let [left, right] = &sensor.pair(table, viewpoint, 0.0);
            Ok(StereoMatcher::new(sensor.rig())?.capture(&left.into(), &right.into(), 0.0)?)
        })?;
        Ok(Self { name: format!("{}, stereo", self.name), frames, ..self.clone() })
    }

    fn render(
        models: &[Model],
        seeds: Range<u32>,
        retake: impl Fn(Capture, &Tabletop, &Pose) -> Result<Capture> + Sync,
    ) -> Result<Vec<TrueFrame>> {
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
            let capture = retake(seen.capture, &table, &viewpoint)?;
            Ok(TrueFrame { scene, capture, truth: objects.into_iter().zip(seen.poses).collect(), listed })
        };
        seeds.into_par_iter().map(frame).collect()
    }

    /// Tables of five printed objects that need no data set.
    pub fn printed(seeds: Range<u32>) -> Result<Self> {
        let meshes = [
            things::carton([0.12, 0.05, 0.17], 1),
            things::can(0.04, 0.11, 2),
            things::carton([0.09, 0.08, 0.1], 3),
            things::can(0.05, 0.07, 4),
            things::carton([0.16, 0.04, 0.09], 5),
        ];
        Self::of_meshes("printed", meshes.map(|mesh| ("printed", mesh)).into(), seeds)
    }

    /// Tables of eight varied objects that need no data set.
    pub fn generated(seeds: Range<u32>) -> Result<Self> {
        Self::of_meshes("generated", generated_meshes(), seeds)
    }

    /// The same, with a colour for each that has none. Such a mesh would be rendered in a new one on each table.
    pub fn coloured(seeds: Range<u32>) -> Result<Self> {
        let dye = |((name, mesh), index): ((&'static str, Mesh), u8)| {
            (
                name,
                if *mesh.paint() == Paint::None {
                    things::dyed(mesh, [20 * index, 170, 220 - 25 * index])
                } else {
                    mesh
                },
            )
        };
        Self::of_meshes("coloured", generated_meshes().into_iter().zip(0..).map(dye).collect(), seeds)
    }

    fn of_meshes(name: &str, meshes: Vec<(&str, Mesh)>, seeds: Range<u32>) -> Result<Self> {
        let models: Vec<Model> =
            meshes.into_par_iter().map(|(name, mesh)| learn(name, mesh)).collect::<Result<_, _>>()?;
        let gauges = models.iter().map(Gauge::from_model).collect();
        Ok(Self::rendered(name, models.into(), gauges, seeds))
    }
}

/// Two printed objects, two of one colour, and four of unknown colour.
fn generated_meshes() -> Vec<(&'static str, Mesh)> {
    vec![
        ("carton", things::carton([0.12, 0.05, 0.17], 1)),
        ("can", things::can(0.04, 0.11, 2)),
        ("mug", things::dyed(things::mug(0.09), [200, 45, 40])),
        ("bowl", things::dyed(things::bowl(0.075), [40, 90, 190])),
        ("bracket", things::bracket(0.1)),
        ("small bracket", things::bracket(0.06)),
        ("lump", things::lump(0.13, 3)),
        ("brick", Mesh::cuboid([0.11, 0.07, 0.045])),
    ]
}
