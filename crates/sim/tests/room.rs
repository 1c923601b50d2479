//! Rooms keep their plans, and the robot's truth is honest.

use scanlore_camera::{Point, Stance, look_at};
use scanlore_sim::rgbd::{Base, Furniture, Placement, RoomPlan, Sensor, things};

fn plan() -> RoomPlan {
    RoomPlan::new(things::can(0.05, 0.15, 2).into())
}

#[test]
fn the_object_is_in_the_sector_and_hidden_or_not_as_planned() {
    for seed in 0..12 {
        let plan = RoomPlan { placement: [Placement::Visible, Placement::Hidden][seed % 2], ..plan() };
        let room = plan.build(seed as u64).unwrap();
        let centre = room.objects[0].world_from_object * Point::origin();
        assert!(centre.xy().coords.norm() <= 4.0 && centre.x >= centre.y.abs(), "{centre}");
        let visible = Sensor::default().capture(&room, &look_at(&Point::new(0.0, 0.0, 1.1), &centre), 0.0).visible[0];
        assert!(if seed % 2 == 0 { visible > 0.65 } else { visible < 0.03 }, "seed {seed}: {visible}");

        let empty = RoomPlan { is_absent: true, ..plan }.build(seed as u64).unwrap();
        assert!(empty.objects.is_empty() && empty.others.len() == room.others.len());
    }
}

#[test]
fn a_plan_that_cannot_be_met_is_refused() {
    let on_the_robot = Furniture { position: [0.5, 0.0], heading: 0.0, size: [1.0; 3], is_table: true };
    for plan in [
        RoomPlan { furniture: vec![on_the_robot], ..plan() },
        RoomPlan { placement: Placement::At { position: [f32::NAN; 2], is_hidden: false }, ..plan() },
        RoomPlan { clutter: 200, range: 1.5, ..plan() },
        RoomPlan { light: -1.0, ..plan() },
    ] {
        assert!(plan.build(0).is_err());
    }
}

#[test]
fn the_base_stops_at_a_table_and_its_odometry_drifts() {
    let table = Furniture { position: [2.5, 0.0], heading: 0.0, size: [1.0, 2.0, 0.7], is_table: true };
    let placement = Placement::At { position: table.position, is_hidden: false };
    let room = RoomPlan { furniture: vec![table], placement, clutter: 0, ..plan() }.build(0).unwrap();
    let to = |x, y| Stance { position: [x, y], ..Stance::default() };

    let mut exact = Base::new(0.2, 1.1, 0.0, 0);
    assert!(!exact.drive(&room, &[], &to(3.0, 0.0)));
    assert!(exact.collisions == 1 && (1.77..=1.81).contains(&exact.truth.position[0]), "{exact:?}");

    let error = |seed| {
        let mut base = Base::new(0.2, 1.1, 1.0, seed);
        assert!(base.drive(&room, &[[0.0, 2.0], [0.0, -2.0]], &to(0.0, 0.0)) && base.odometry == to(0.0, 0.0));
        base.truth.position[0].hypot(base.truth.position[1])
    };
    assert!((0.02..0.15).contains(&((0..10).map(error).sum::<f64>() / 10.0)));
}
