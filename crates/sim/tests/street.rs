//! Scans of whole streets, against what the documentation promises.

use std::collections::{BTreeSet, HashMap};

use scanlore_sim::{Kind, Scanner, Street, StreetSettings};

fn street(seed: u64) -> Street {
    Street::generate(&StreetSettings { seed, ..StreetSettings::default() })
}

fn coarse() -> Scanner {
    Scanner { columns: 450, range_noise: 0.0, ..Scanner::default() }
}

#[test]
fn ground_lies_on_the_slope() {
    let street = Street::generate(&StreetSettings { slope: -0.125, ..StreetSettings::default() });
    let scan = street.scan(&coarse(), 32.0);
    assert_eq!(scan.sensor, Some([32.0, 0.0, f64::from(1.8_f32) - 4.0]));
    let mut lowest = 0.0_f64;
    for ([x, _, z], truth) in scan.points.iter().zip(&scan.truth) {
        let height = z + 0.125 * x;
        match truth.semantic_kitti {
            40 => assert!(height.abs() < 1e-9),
            48 => assert!((-1e-9..0.131).contains(&height)),
            72 => lowest = lowest.min(height),
            _ => assert!(height > -1e-9),
        }
    }
    assert!((-0.5..-0.01).contains(&lowest), "the ditch is seen down to {lowest}");
}

#[test]
fn range_noise_has_the_stated_deviation() {
    let street = street(0);
    let exact = street.scan(&coarse(), 40.0);
    let noisy = street.scan(&Scanner { range_noise: 0.02, ..coarse() }, 40.0);
    assert_eq!(exact.truth, noisy.truth);
    let pairs = exact.points.as_flattened().iter().zip(noisy.points.as_flattened());
    let variance = pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>() / exact.points.len() as f64;
    assert!((variance.sqrt() - 0.02).abs() < 0.001);
}

#[test]
fn a_survey_sees_every_kind_and_agrees_with_the_objects() {
    for seed in 0..8 {
        let street = street(seed);
        let survey = street.survey(&coarse(), 4);
        assert_eq!(survey.sensor, None);
        assert_eq!(survey.intensity.len(), survey.points.len());
        assert!(survey.intensity.iter().all(|value| (0.0..=1.0).contains(value)));
        let kinds: BTreeSet<_> = survey.truth.iter().map(|truth| truth.kind).collect();
        assert_eq!(kinds, Kind::ALL.into());
        let ids: BTreeSet<_> = survey.truth.iter().map(|truth| truth.semantic_kitti).collect();
        assert_eq!(ids, [10, 30, 40, 48, 50, 70, 71, 72, 80, 81].into());

        for (point, truth) in survey.points.iter().zip(&survey.truth) {
            assert_eq!(truth.instance == 0, truth.kind == Kind::Ground);
            let Some(index) = truth.instance.checked_sub(1) else { continue };
            let object = street.objects()[index as usize];
            assert_eq!((object.kind, object.instance), (truth.kind, truth.instance));
            if truth.semantic_kitti == 71 {
                assert!((point[0] - object.foot[0]).hypot(point[1] - object.foot[1]) < 0.3);
                assert!(point[2] > object.foot[2] - 0.02);
            }
        }
    }
}

#[test]
fn only_the_stated_kinds_touch() {
    let mut touching = BTreeSet::new();
    for seed in 0..12 {
        let survey = street(seed).survey(&coarse(), 8);
        let mut cells = HashMap::new();
        for (point, truth) in survey.points.iter().zip(&survey.truth) {
            if truth.kind != Kind::Ground {
                let first = cells.entry(point.map(|v| (v / 0.15).floor() as i32)).or_insert(truth);
                if first.instance != truth.instance {
                    touching.insert((first.kind.min(truth.kind), first.kind.max(truth.kind)));
                }
            }
        }
    }
    let stated = [(Kind::Facade, Kind::Hedge), (Kind::Tree, Kind::Tree), (Kind::Tree, Kind::Pole)];
    assert_eq!(touching, stated.into());
}

#[test]
fn poles_keep_clear_of_trunks() {
    for street in (0..100).map(street) {
        let feet = |kind| street.objects().iter().filter(move |o| o.kind == kind).map(|o| o.foot);
        let nearest = feet(Kind::Pole)
            .flat_map(|p| feet(Kind::Tree).map(move |t| (p[0] - t[0]).hypot(p[1] - t[1])))
            .fold(f64::INFINITY, f64::min);
        assert!((1.4..2.5).contains(&nearest), "{nearest}");
    }
}

#[test]
fn the_seed_alone_decides_a_scan() {
    let scan = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| street(seed).scan(&Scanner::default(), 30.0))
    };
    assert!(scan(1, 1) == scan(1, 3));
    assert!(scan(1, 1) != scan(2, 1));
}

#[test]
fn odd_settings_give_finite_points_or_none() {
    let small = Scanner { beams: 4, columns: 16, ..Scanner::default() };
    let usual = street(0);
    for odd in [0.0, -1.0, 6.5, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
        let scans = [
            Street::generate(&StreetSettings { seed: 0, length: odd, slope: odd }).survey(&small, 2),
            usual.scan(&small, odd),
            usual.scan(&Scanner { min_elevation: odd, ..small }, 9.0),
            usual.scan(&Scanner { max_range: odd, ..small }, 9.0),
            usual.scan(&Scanner { range_noise: odd, ..small }, 9.0),
            usual.scan(&Scanner { height: odd, ..small }, 9.0),
        ];
        assert!(scans.iter().flat_map(|scan| scan.points.as_flattened()).all(|v| v.is_finite()));
    }
    assert!(usual.scan(&Scanner { beams: 0, ..small }, 9.0).points.is_empty());
    assert!(usual.scan(&Scanner { columns: 0, ..small }, 9.0).points.is_empty());
    assert!(usual.survey(&small, 0).points.is_empty());
    assert_eq!(usual.scan(&Scanner { beams: 1, ..small }, 9.0).points.len(), 16);
}
