//! Discovery with an edge cost and a descriptor of one's own.
//!
//! `cargo run --release -p scanlore --example own_stages`

#![allow(clippy::print_stdout, reason = "an example shows its result")]

use scanlore::clustering::MeanShift;
use scanlore::features::{self, Descriptor, Features, box_size, describe_each};
use scanlore::geometry::{LowestSurface, Surface};
use scanlore::inference::LargestFirst;
use scanlore::segtree::{RegionGrowing, SegmentTree, Thresholds};
use scanlore::sim::{Scanner, Street, StreetSettings};
use scanlore::{Catalogue, Classifier, Cloud, Discovery, Error};

/// An edge cost is any function like this one: the distance between two points, seen from above.
fn plan_distance(surface: &Surface, i: usize, j: usize) -> f32 {
    (surface.points()[i] - surface.points()[j]).xy().norm()
}

/// The logarithms of a segment's length, width and height.
struct BoxSides;

impl Descriptor for BoxSides {
    fn name(&self) -> String {
        "box sides".into()
    }

    fn describe(&self, surface: &Surface, tree: &SegmentTree) -> Result<Features, features::Error> {
        Ok(describe_each(tree, 3, |node, features| {
            let points: Vec<_> = tree.members(node).iter().map(|&point| surface.points()[point as usize]).collect();
            features.copy_from_slice(&box_size(&points).map(|side| (side + 0.3).ln()));
        }))
    }
}

fn own_stages(preset: Discovery) -> Discovery {
    let thresholds = Thresholds::Fixed(vec![0.2, 0.4]);
    Discovery {
        ground: Some(Box::new(LowestSurface::default())),
        segmenter: Box::new(RegionGrowing { cost: plan_distance, thresholds, min_points: 50 }),
        descriptor: Box::new(BoxSides),
        clusterer: Box::new(MeanShift { diameter: 1.0 }),
        strategy: Box::new(LargestFirst::default()),
        ..preset
    }
}

fn discover_then_classify() -> Result<(Catalogue, usize), Error> {
    let survey = |seed| {
        let street = Street::generate(&StreetSettings { seed, ..StreetSettings::default() });
        Cloud::new(&street.survey(&Scanner::default(), 3).points)
    };
    let catalogue = own_stages(Discovery::default()).discover(&[survey(1)?])?.catalogue;
    let mut classifier = Classifier::with_stages(catalogue.clone(), own_stages)?;
    let instances = classifier.classify(&survey(2)?)?.instances.iter().max().copied().unwrap_or(0);
    Ok((catalogue, instances as usize))
}

fn main() -> Result<(), Error> {
    let (catalogue, instances) = discover_then_classify()?;
    for class in &catalogue.classes {
        println!("class {:2}: {:3} instances of {:?} m", class.rank, class.instances, class.size);
    }
    println!("{instances} instances of these in another street");
    Ok(())
}

#[test]
fn own_stages_find_the_cars_and_only_they_can_use_their_catalogue() -> Result<(), Error> {
    let (catalogue, instances) = discover_then_classify()?;
    let is_car_sized = |size: [f32; 3]| (3.5..5.5).contains(&size[0]) && (1.0..2.0).contains(&size[2]);
    assert!(catalogue.classes.iter().any(|class| class.instances >= 5 && is_car_sized(class.size)));
    assert!(instances >= 10);
    assert!(matches!(Classifier::new(catalogue), Err(Error::OtherDescriptor { .. })));
    Ok(())
}
