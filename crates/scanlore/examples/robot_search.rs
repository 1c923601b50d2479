//! Driving a search from a robot's own code. Put your drivers behind `Hardware`; here a simulator is behind it.

#![allow(clippy::print_stdout, reason = "it shows its result")]

use scanlore::Error;
use scanlore::camera::{Capture, Stance};
use scanlore::perception::search::{Action, Event, Motion, Robot, Search, SearchSettings, Verdict};
use scanlore::recognition::{Settings, learn};
use scanlore::sim::rgbd::{Base, Placement, RoomPlan, Sensor, Tabletop, things};

trait Hardware {
    /// Waits for a frame that is taken after the last motion has ended. Nothing on a timeout.
    fn frame(&mut self) -> Option<Capture>;
    /// The odometry, and the head's angles.
    fn stance(&self) -> Stance;
    /// Whether it got there.
    fn execute(&mut self, motion: &Motion) -> bool;
}

/// The search never waits, so these calls can as well be the callbacks of an event loop.
fn drive(search: &mut Search, robot: &mut impl Hardware) -> Result<Verdict, Error> {
    let mut action = Action::Look;
    loop {
        action = match action {
            Action::Stop(verdict) => return Ok(verdict),
            Action::Move(motion) if robot.execute(&motion) => Action::Look,
            Action::Move(_) => search.step(Event::MotionFailed)?,
            Action::Look => match robot.frame() {
                Some(capture) => search.step(Event::Frame { frame: &capture.frame(), stance: robot.stance() })?,
                None => search.step(Event::NoFrame)?,
            },
        };
    }
}

fn find_the_carton() -> Result<Verdict, Error> {
    let mesh = things::carton([0.14, 0.06, 0.19], 5);
    let engine = Settings::default().engine([learn("carton", mesh.clone())?])?;
    let robot = Robot { radius: 0.25, camera_height: 1.2, ..Robot::default() };
    let mut search = Search::new(engine, 0, SearchSettings { robot, ..SearchSettings::default() })?;

    let room = RoomPlan { placement: Placement::Hidden, eye_height: robot.camera_height, ..RoomPlan::new(mesh.into()) }
        .build(1)?;
    let base = Base::new(robot.radius, robot.camera_height, 1.0, 1);
    drive(&mut search, &mut Simulated { room, base, camera_height: robot.camera_height, clock: 0.0 })
}

struct Simulated {
    room: Tabletop,
    base: Base,
    camera_height: f32,
    clock: f64,
}

impl Hardware for Simulated {
    fn frame(&mut self) -> Option<Capture> {
        self.clock += 1.0;
        let truth = self.base.truth.camera_from_world(self.camera_height.into()).cast();
        Some(Capture { camera_from_world: None, ..Sensor::default().capture(&self.room, &truth, self.clock).capture })
    }

    fn stance(&self) -> Stance {
        self.base.odometry
    }

    fn execute(&mut self, motion: &Motion) -> bool {
        self.base.drive(&self.room, &motion.via, &motion.goal)
    }
}

fn main() -> Result<(), Error> {
    match find_the_carton()? {
        Verdict::Found { world_from_object, .. } => println!("found at {:.2?}", world_from_object.translation),
        Verdict::Absent { .. } => println!("absent"),
        Verdict::GaveUp(reason) => println!("gave up: {reason}"),
    }
    Ok(())
}

#[test]
fn the_hidden_carton_is_found() {
    let verdict = find_the_carton().unwrap();
    assert!(matches!(verdict, Verdict::Found { .. }), "{verdict:?}");
}
