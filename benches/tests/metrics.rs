//! The metrics on a case that is worked out by hand.

use scanlore_bench::metrics::{Labelled, Names, score};

#[test]
fn a_split_car_a_found_car_and_a_false_one() {
    let car = |instance: u32| 10 | instance << 16;
    // Truth, class, instance and the number of such points.
    let runs = [
        (40, 1, 0, 900),
        (40, 2, 9, 100),
        (car(1), 2, 1, 400),
        (car(2), 2, 2, 100),
        (car(2), 2, 3, 100),
        (0, 2, 1, 5000),
    ];
    let column = |pick: fn(&(u32, u32, u32, usize)) -> u32| {
        runs.iter().flat_map(|run| vec![pick(run); run.3]).collect::<Vec<_>>()
    };
    let (truth, classes, instances) = (column(|run| run.0), column(|run| run.1), column(|run| run.2));
    let clouds = [Labelled { truth: &truth, classes: &classes, instances: &instances }];

    let scores = score(&clouds, &Names::by_majority(&clouds));
    assert_eq!(scores.s_assoc, Some((1.0 + 0.5) / 2.0));
    assert_eq!(scores.iou, [("ground", 0.9), ("vehicle", 6.0 / 7.0)]);
    assert_eq!(scores.vehicle_f1, Some(2.0 * 1.0 / (2.0 + 4.0)));
}
