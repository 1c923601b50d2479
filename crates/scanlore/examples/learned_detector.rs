//! A cue of your own: boxes from a learned 2D detector, turned into poses for the engine to refine and check.
//!
//! `cargo run --release -p scanlore --example learned_detector`

#![allow(clippy::print_stdout, reason = "it shows its result")]

use std::f32::consts::TAU;

use scanlore::camera::{Level, Pixel, Point, Pose, Pyramid, Vector, Window, look_at, sphere_directions};
use scanlore::perception::{Cost, Cue, Curve, Curves, Error, Evidence, Interpretation, Target};
use scanlore::recognition::{Settings, learn};
use scanlore::sim::rgbd::{Sensor, Tabletop, things};

/// Wraps any function from an image and an object's index to boxes with their confidence.
struct Detector<F> {
    detect: F,
    targets: Vec<Target>,
}

impl<F: Fn(&Level, usize) -> Vec<(Window, f32)> + Send + Sync> Cue for Detector<F> {
    fn name(&self) -> &str {
        "detector"
    }

    fn cost(&self, _: &Window, _: [usize; 2]) -> Cost {
        Cost { shared: 10.0, each: 15.0 }
    }

    fn interpret(&self, view: &Pyramid, _: &Window, objects: &[usize]) -> Result<Vec<Vec<Interpretation>>, Error> {
        let poses_of = |&object: &usize| {
            let boxes = (self.detect)(view.full(), object);
            boxes
                .iter()
                .flat_map(|(found, confidence)| poses_in(view.full(), found, &self.targets[object], *confidence))
                .collect()
        };
        Ok(objects.iter().map(poses_of).collect())
    }
}

/// A box gives a place and no rotation, so this offers rotations from all around.
fn poses_in(image: &Level, found: &Window, target: &Target, confidence: f32) -> Vec<Interpretation> {
    let mut depths: Vec<f32> = found.grid(2).filter_map(|at| Some(image.point(at)?.z)).collect();
    depths.sort_by(f32::total_cmp);
    let Some(depth) = depths.get(depths.len() / 3) else { return Vec::new() };
    let middle = Pixel::new((found.x.start + found.x.end) as f32, (found.y.start + found.y.end) as f32) / 2.0;
    let centre = image.intrinsics.ray(middle) * (depth + 0.1 * target.diameter);
    let views = sphere_directions(120).map(|direction| look_at(&Point::from(direction), &Point::origin()).rotation);
    let rotations = views.flat_map(|view| {
        (0..16).map(move |step| Pose::rotation(Vector::z() * TAU * step as f32 / 16.0).rotation * view)
    });
    let poses = rotations.map(|rotation| Pose::from_parts((centre - rotation * target.centre.coords).into(), rotation));
    poses.map(|pose| Interpretation::rough(pose, target.diameter, confidence / (1.0 - confidence))).collect()
}

/// Stands where your network would: a box around all that is bright green.
fn network(image: &Level, _object: usize) -> Vec<(Window, f32)> {
    let is_green = |&at: &[usize; 2]| {
        let [red, green, blue] = image.texels[at].colour;
        green > 80 && green / 12 > red.max(blue)
    };
    let green = Window::whole(image.intrinsics.size).grid(1).filter(is_green);
    vec![(Window::around(green.map(|[x, y]| Pixel::new(x as f32, y as f32)), image.intrinsics.size), 0.8)]
}

fn main() -> Result<(), scanlore::Error> {
    let mesh = things::dyed(things::bracket(0.1), [0, 220, 0]);
    let mut engine = Settings::default().engine([learn("bracket", mesh.clone())?])?;

    // Push it beside the other cues, and the selection weighs it against them. Here it is the only one.
    let light = Curve::Bell { peak: 0.5, below: 0.2, above: 0.4 };
    engine.evidence = vec![Evidence {
        cue: Box::new(Detector { detect: network, targets: engine.targets.clone() }),
        model: Box::new(Curves { distance: Curve::Flat, texture: Curve::Flat, illumination: light }),
    }];

    let table = Tabletop::arrange(&[mesh.into()], 4, 1);
    let seen = Sensor::default().capture(&table, &table.viewpoint(0.0, 1.0, 0.6), 0.0);
    let report = engine.locate(&seen.capture.frame(), &engine.everything())?;
    let errors: Vec<f32> = report
        .found()
        .map(|(_, found)| engine.targets[0].separation(&found.camera_from_object, &seen.poses[0]))
        .collect();
    println!("errors, in diameters: {errors:?}");
    assert!(errors.len() == 1 && errors[0] < 0.05);
    Ok(())
}

#[test]
fn the_detector_leads_to_the_true_pose() -> Result<(), scanlore::Error> {
    main()
}
