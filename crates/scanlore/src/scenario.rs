//! The scenarios that come with Scanlore, and the objects in them.

use std::sync::Arc;

use scanlore_camera::Mesh;
use scanlore_object::Model;
use scanlore_perception::Engine;
use scanlore_perception::search::SearchSettings;
use scanlore_sim::rgbd::{Furniture, Placement, RoomPlan, things};

use crate::Error;
use crate::episode::{CameraKind, Episode};
use crate::recognition::{Settings, learn};

/// The table of the paper's experiments, in front of the robot.
const TABLE: Furniture = Furniture { position: [2.7, 0.0], heading: 0.0, size: [0.9, 1.6, 0.7], is_table: true };
const DIM: f32 = 0.1;

/// A kind of room. The first three are the paper's experiments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// A printed carton among clutter on a table straight ahead.
    Ahead,
    /// The same, behind a box.
    Occluded,
    /// The same in the open, on a table at 35° to the left.
    Diagonal,
    /// The same as the first, in a tenth of the light.
    Dark,
    /// The same as the last, without the object.
    Absent,
    /// One of four objects anywhere in a furnished sector, and hidden from the start for odd seeds.
    Random,
}

/// An object with its look-alikes, ready to be searched for in many rooms.
#[derive(Clone)]
pub struct Quarry {
    model: Arc<[Model]>,
    engine: Arc<Engine>,
    decoys: Vec<Arc<Mesh>>,
}

impl Scenario {
    /// Each, with its name.
    pub const ALL: [(&str, Self); 6] = [
        ("ahead", Self::Ahead),
        ("occluded", Self::Occluded),
        ("diagonal", Self::Diagonal),
        ("dark", Self::Dark),
        ("absent", Self::Absent),
        ("random", Self::Random),
    ];

    /// The [`Quarry::generated`] of a seed.
    pub fn quarry(self, seed: u64) -> usize {
        if matches!(self, Self::Absent | Self::Random) { (seed / 2 % Quarry::KINDS as u64) as usize } else { 0 }
    }

    /// The episode of a seed.
    pub fn episode(self, quarry: &Quarry, seed: u64) -> Result<Episode, Error> {
        let on = |table: Furniture, is_hidden| {
            let placement = Placement::At { position: table.position, is_hidden };
            RoomPlan { furniture: vec![table], placement, ..quarry.plan() }
        };
        let placement = if seed % 2 == 1 { Placement::Hidden } else { Placement::Visible };
        let plan = match self {
            Self::Ahead => on(TABLE, false),
            Self::Occluded => on(TABLE, true),
            Self::Diagonal => on(Furniture { position: [2.2, 1.55], heading: 0.6, ..TABLE }, false),
            Self::Dark => RoomPlan { light: DIM, ..on(TABLE, false) },
            Self::Absent | Self::Random => RoomPlan { placement, is_absent: self == Self::Absent, ..quarry.plan() },
        };
        quarry.episode(&plan, SearchSettings::default(), seed)
    }
}

impl Quarry {
    /// The number of generated objects.
    pub const KINDS: usize = 4;

    /// A model, and things that are to pass for it.
    pub fn new(model: Model, decoys: Vec<Mesh>, settings: &Settings) -> Result<Self, Error> {
        let model: Arc<[Model]> = [model].into();
        Ok(Self {
            engine: settings.engine(model.clone())?.into(),
            model,
            decoys: decoys.into_iter().map(Arc::new).collect(),
        })
    }

    /// A printed carton, a printed can, a red jug or a bracket of unknown colour. Each has two decoys that share its shape or its looks.
    pub fn generated(kind: usize, settings: &Settings) -> Result<Self, Error> {
        const SIDES: [f32; 3] = [0.14, 0.06, 0.19];
        const RED: [u8; 3] = [200, 45, 40];
        let (name, mesh, decoys) = match kind % Self::KINDS {
            0 => ("carton", things::carton(SIDES, 1), [things::carton(SIDES, 11), things::carton([0.1, 0.1, 0.13], 1)]),
            1 => ("can", things::can(0.05, 0.15, 2), [things::can(0.05, 0.15, 12), things::can(0.065, 0.08, 2)]),
            2 => (
                "jug",
                things::dyed(things::mug(0.12), RED),
                [things::dyed(things::mug(0.12), [40, 90, 190]), things::dyed(things::lump(0.16, 3), RED)],
            ),
            _ => ("bracket", things::bracket(0.17), [things::bracket(0.125), things::bracket(0.23)]),
        };
        Self::new(learn(name, mesh)?, decoys.into(), settings)
    }

    /// The plainest room for it.
    pub fn plan(&self) -> RoomPlan {
        RoomPlan { decoys: self.decoys.clone(), ..RoomPlan::new(self.model[0].mesh().clone().into()) }
    }

    /// A search for it in the room of a plan and a seed, with a depth camera.
    pub fn episode(&self, plan: &RoomPlan, settings: SearchSettings, seed: u64) -> Result<Episode, Error> {
        settings.check()?;
        let SearchSettings { sector, robot, .. } = settings;
        let plan = RoomPlan {
            range: sector.range,
            half_angle: sector.half_angle,
            eye_height: robot.camera_height,
            ..plan.clone()
        };
        let (models, engine) = (self.model.clone(), self.engine.clone());
        Ok(Episode { room: plan.build(seed)?, models, engine, settings, camera: CameraKind::Rgbd, drift: 1.0 })
    }
}
