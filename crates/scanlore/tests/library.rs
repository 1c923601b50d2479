//! Discovery and classification through the library, on generated streets.

#![cfg(feature = "sim")]

use std::ops::ControlFlow;

use scanlore::features::{self, Descriptor, Features, MetricFeatures};
use scanlore::geometry::Surface;
use scanlore::segtree::SegmentTree;
use scanlore::sim::{Scan, Scanner, Street, StreetSettings};
use scanlore::{Catalogue, Classifier, Cloud, Discovery, Error, PaperSettings, PaperStrategy, Settings, Stage, Watch};

fn scan(seed: u64) -> Scan {
    Street::generate(&StreetSettings { seed, ..Default::default() })
        .scan(&Scanner { columns: 900, ..Default::default() }, 40.0)
}

fn cloud(scan: &Scan) -> Cloud {
    Cloud::new(&scan.points).and_then(|cloud| cloud.with_intensity(scan.intensity.clone())).expect("a cloud")
}

fn paper(strategy: PaperStrategy) -> Discovery {
    Discovery::new(Settings::Paper(PaperSettings { strategy, ..Default::default() }))
}

#[test]
fn a_stored_catalogue_labels_its_own_clouds_as_discovery_did() {
    let clouds = [cloud(&scan(0)), cloud(&scan(1))];
    for (stages, least) in [(Discovery::default(), 1.0), (paper(PaperStrategy::A), 0.8), (paper(PaperStrategy::B), 0.8)]
    {
        let found = stages.discover(&clouds).unwrap();
        let stored = Catalogue::from_json(&found.catalogue.to_json().unwrap()).unwrap();
        assert_eq!(stored, found.catalogue);
        let mut classifier = Classifier::new(stored).unwrap();
        for (cloud, expected) in clouds.iter().zip(&found.labels).rev() {
            let classes = &classifier.classify(cloud).unwrap().classes;
            let same = classes.iter().zip(&expected.classes).filter(|(a, b)| a == b).count();
            assert!(same as f32 >= least * cloud.len() as f32, "{}: {same} of {}", stages.settings, cloud.len());
        }
    }
}

#[test]
fn the_order_of_points_changes_no_label() {
    let mut scan = scan(2);
    let forwards = Discovery::default().discover(&[cloud(&scan)]).unwrap();
    scan.points.reverse();
    scan.intensity.reverse();
    let backwards = Discovery::default().discover(&[cloud(&scan)]).unwrap();
    assert_eq!(forwards.catalogue, backwards.catalogue);
    assert!(forwards.labels[0].instances.iter().eq(backwards.labels[0].instances.iter().rev()));
}

#[test]
fn a_turn_and_a_shift_change_next_to_nothing() {
    let mut scan = scan(2);
    let here = Discovery::default().discover(&[cloud(&scan)]).unwrap();
    let moved = |[x, y, z]: [f64; 3]| [0.6 * x - 0.8 * y + 500_000.37, 0.8 * x + 0.6 * y + 5_400_000.11, z + 300.04];
    scan.points.iter_mut().for_each(|point| *point = moved(*point));
    let mut classifier = Classifier::new(here.catalogue.clone()).unwrap();
    let classes = &classifier.classify(&cloud(&scan)).unwrap().classes;
    assert!(classes.iter().zip(&here.labels[0].classes).filter(|(a, b)| a != b).count() < classes.len() / 200);

    let there = Discovery::default().discover(&[cloud(&scan)]).unwrap();
    let exemplar = &here.catalogue.classes[1].exemplars[0];
    let is_it = |position: [f64; 3]| position.iter().zip(moved(exemplar.position)).all(|(a, b)| (a - b).abs() < 0.05);
    assert!(there.catalogue.classes[1].exemplars.iter().any(|one| is_it(one.position)));
}

#[test]
fn the_catalogue_counts_what_the_labels_hold() {
    let found = Discovery::default().discover(&[cloud(&scan(0)), cloud(&scan(1))]).unwrap();
    let labels = || found.labels.iter().flat_map(|labels| labels.classes.iter().zip(&labels.instances));
    for entry in &found.catalogue.classes {
        let own = || labels().filter(|(class, _)| **class == entry.rank).map(|(_, instance)| *instance);
        let instances: std::collections::BTreeSet<u32> = own().filter(|&instance| instance > 0).collect();
        assert_eq!((entry.points, entry.instances), (own().count(), instances.len()));
        assert!(entry.exemplars.iter().all(|one| found.labels[one.cloud].instances.contains(&one.instance)));
    }
    let second = found.labels[1].instances.iter().filter(|&&instance| instance > 0);
    assert!(second.take(2000).all(|instance| !found.labels[0].instances.contains(instance)));
}

#[test]
fn what_fits_no_class_is_left_alone() {
    let mut scan = scan(3);
    let mut classifier = Classifier::new(Discovery::default().discover(&[cloud(&scan)]).unwrap().catalogue).unwrap();
    let street = scan.points.len();
    // A level platform, 25 m up.
    scan.points.extend((0..2500).map(|i| [40.0 + f64::from(i % 50) * 0.1, f64::from(i / 50) * 0.1, 27.0]));
    scan.intensity.resize(scan.points.len(), 0.5);
    let labels = classifier.classify(&cloud(&scan)).unwrap();
    assert!(labels.classes[street..].iter().chain(&labels.instances[street..]).all(|&label| label == 0));
    assert!(labels.classes[..street].iter().filter(|&&class| class == 0).count() < street / 100);
}

/// The default features, `times` over.
struct Repeated {
    times: usize,
    value: f32,
}

impl Descriptor for Repeated {
    fn name(&self) -> String {
        format!("repeated {}", self.times)
    }

    fn describe(&self, surface: &Surface, tree: &SegmentTree) -> Result<Features, features::Error> {
        let once = MetricFeatures.describe(surface, tree)?;
        Ok(Features::from_fn(once.nrows() * self.times, tree.len(), |row, node| {
            self.value * once[(row % once.nrows(), node)]
        }))
    }
}

#[test]
fn a_descriptor_of_any_length_and_scale_works_and_is_recorded() {
    let with = |times, value| move |stages| Discovery { descriptor: Box::new(Repeated { times, value }), ..stages };
    let clouds = [cloud(&scan(0))];
    let found = with(16, 1024.0)(Discovery::default()).discover(&clouds).unwrap();
    assert!(found.labels == with(16, 1.0)(Discovery::default()).discover(&clouds).unwrap().labels);
    let mut classifier = Classifier::with_stages(found.catalogue.clone(), with(16, 1024.0)).unwrap();
    assert_eq!(classifier.classify(&clouds[0]).unwrap(), &found.labels[0]);

    assert!(matches!(
        Classifier::with_stages(found.catalogue.clone(), with(2, 1.0)),
        Err(Error::OtherDescriptor { .. })
    ));
    assert!(Classifier::with_stages(found.catalogue, with(16, f32::NAN)).unwrap().classify(&clouds[0]).is_err());
    assert!(with(1, f32::NAN)(Discovery::default()).discover(&clouds).is_err());
}

#[test]
fn a_run_can_be_cancelled_at_every_stage() {
    let clouds = [cloud(&scan(0))];
    for last in [Stage::Voxels, Stage::Tree, Stage::Clustering, Stage::Inference] {
        let listener = |stage, _| if stage == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let mut watch = Watch::new(&listener);
        assert!(matches!(Discovery::default().discover_watched(&clouds, &mut watch), Err(Error::Cancelled)));
        assert_eq!(watch.times().keys().last(), Some(&last));
    }
}
