//! The monitor and the selection, against the paper's equations.

use approx::assert_abs_diff_eq;
use scanlore_camera::{Capture, Image, Intrinsics, Pyramid, Window};
use scanlore_perception::*;

const CAMERA: Intrinsics = Intrinsics { size: [80, 40], focal: [6000.0; 2], centre: [39.5, 19.5] };

#[test]
fn the_monitor_measures_a_region_or_the_whole_frame() {
    // Bright stripes at 1 m on the left, and a dim plain wall at 3 m, with holes, on the right.
    let colour =
        Image::from_fn(
            CAMERA.size,
            |[x, _]| if x >= 40 { [30, 60, 90] } else { [if x / 5 % 2 == 0 { 255 } else { 51 }; 3] },
        );
    let depth = Image::from_fn(CAMERA.size, |[x, y]| {
        if x < 40 {
            1.0
        } else if y < 20 {
            3.0
        } else {
            0.0
        }
    });
    let capture = Capture::new(CAMERA, Some(colour), depth, 0.0);
    let view = Pyramid::new(&capture.frame()).unwrap();
    let observe = |x, y| {
        let Conditions { texture, illumination, distance } = InSitu::default().observe(&view, &Window { x, y });
        [texture, illumination, distance.unwrap_or(-1.0)]
    };
    assert_abs_diff_eq!(observe(0..40, 0..40)[..], [7.0 * 38.0 / 1600.0, 0.6, 1.0], epsilon = 1e-3);
    assert_abs_diff_eq!(observe(40..80, 0..40)[..], [0.0, 60.0 / 255.0, 3.0], epsilon = 1e-3);
    assert_abs_diff_eq!(observe(0..80, 0..40)[2], 5.0 / 3.0, epsilon = 1e-3);
    assert_eq!(observe(40..80, 20..40)[2], -1.0);
}

#[test]
fn canny_keeps_a_weak_edge_only_if_it_joins_a_strong_one() {
    let step = |strong_rows: usize| {
        Image::from_fn([20, 20], |[x, y]| if x < 10 { 0 } else { (20 + 3 * strong_rows.saturating_sub(y)) as u8 })
    };
    let edges = |image| canny(&image, 60, 150).pixels().iter().filter(|&&is_edge| is_edge).count();
    assert_eq!((edges(step(0)), edges(step(10))), (0, 18));
    assert_eq!(edges(Image::filled([1, 7], 9)), 0);
}

#[test]
fn equation_1_is_bayes_rule() {
    assert_abs_diff_eq!(posterior(0.8, 0.2, 0.5), 0.8);
    assert_abs_diff_eq!(posterior(0.6, 0.1, 0.25), 0.6 * 0.25 / (0.6 * 0.25 + 0.1 * 0.75));
    assert_eq!(posterior(0.0, 0.0, 0.5), 0.0);
}

#[test]
fn equation_2_is_a_product_and_scales_with_apparent_size() {
    let curves = Curves {
        distance: Curve::Bell { peak: 0.6, below: 0.1, above: 0.3 },
        texture: Curve::Rising(0.2),
        illumination: Curve::Bell { peak: 0.5, below: 0.2, above: 0.2 },
    };
    let at = |distance| Conditions { texture: 0.05, illumination: 0.3, distance: Some(distance) };
    let expected = (-0.5f32).exp() * 0.25 * (-0.5f32).exp();
    assert_abs_diff_eq!(curves.likelihood(0, &at(0.9), &CAMERA), expected, epsilon = 1e-6);
    assert_abs_diff_eq!(curves.likelihood(0, &at(0.5), &CAMERA), expected, epsilon = 1e-6);

    // Half the size at ten times the focal length looks the same from five times as far.
    let fitted = ObjectCurves { curves, objects: vec![(0.1, 0.5), (0.1, 0.0)] };
    assert_abs_diff_eq!(fitted.likelihood(0, &at(4.5), &CAMERA), expected / 2.0, epsilon = 1e-6);
    assert_eq!(fitted.likelihood(1, &at(4.5), &CAMERA), 0.0);
}

#[test]
fn the_negative_term_rises_on_misses_and_returns_to_its_floor() {
    let mut selector = Selector::new(vec![0.1; 3]);
    selector.miss(0, 1.0);
    selector.miss(1, 0.5);
    selector.miss(2, 0.0);
    assert_abs_diff_eq!(selector.negatives(), &[0.37, 0.235, 0.1][..], epsilon = 1e-6);
    let probabilities = selector.probabilities(&[0.9, 0.6, 0.3]);
    assert!(probabilities[2] > probabilities[0], "a cue that fails gives way");

    (0..30).for_each(|_| selector.hit(0));
    assert_abs_diff_eq!(selector.negatives()[..2], [0.1, 0.235], epsilon = 1e-4);
    (0..200).for_each(|_| selector.forget());
    assert_abs_diff_eq!(selector.negatives(), &[0.1; 3][..], epsilon = 1e-4);
}

#[test]
fn the_best_m_cues_are_chosen_within_the_budget() {
    let (probabilities, costs) = ([0.5, 0.9, 0.0, 0.8, 0.2], [5.0, 20.0, 1.0, 50.0, 1.0]);
    let choose = |most, budget| Selection { most, budget, ..Selection::default() }.choose(&probabilities, &costs);
    assert_eq!(choose(2, f32::INFINITY), [1, 3]);
    assert_eq!(choose(9, f32::INFINITY), [1, 3, 0]);
    assert_eq!(choose(2, 30.0), [1, 0]);
    assert_eq!(choose(2, 2.0), [4]);
    assert_eq!(Selection::ALL.choose(&probabilities, &costs), [1, 3, 0, 4]);
}
