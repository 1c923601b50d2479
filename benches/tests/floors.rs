//! Quality floors, a little under the figures of docs/benchmarks.md.

use anyhow::Result;
use scanlore::geometry::{Ground, LowestSurface, Point, Surface, Voxels};
use scanlore::{Discovery, PaperSettings, Settings};
use scanlore_bench::change::Change;
use scanlore_bench::metrics::{Scores, is_ground};
use scanlore_bench::{Set, data_folder, feet};

/// The floors of s_assoc, named_miou and vehicle_f1; 0 where the truth gives no figure.
const REAL: [(&str, [f64; 3]); 4] = [
    ("kitti", [0.82, 0.50, 0.80]),
    ("street-map", [0.85, 0.62, 0.85]),
    ("oakland", [0.0, 0.58, 0.0]),
    ("pandaset", [0.80, 0.72, 0.85]),
];

fn real(name: &str) -> Result<Set> {
    Set::read(&data_folder()?.join("lidar").join(name))
}

fn figures(scores: &Scores) -> [f64; 3] {
    [scores.s_assoc, scores.named_miou, scores.vehicle_f1].map(|figure| figure.unwrap_or(0.0))
}

#[track_caller]
fn assert_above(name: &str, scores: &Scores, floors: [f64; 3]) {
    assert!(figures(scores).iter().zip(floors).all(|(&figure, floor)| figure >= floor), "{name}: {scores:?}");
}

#[test]
fn generated_maps_give_their_classes_trees_and_poles() -> Result<()> {
    let set = Set::generated_maps(20..23)?;
    let labels = Discovery::default().discover(&set.clouds())?.labels;
    assert_above(&set.name, &set.score_labels(&labels), [0.92, 0.85, 0.92]);
    for count in feet::trees_and_poles(&set, &labels) {
        assert!(count.f1() >= 0.85, "{count:?}");
    }
    Ok(())
}

#[test]
fn a_catalogue_carries_over_to_other_generated_scans() -> Result<()> {
    let scores = Set::generated_scans(20..26)?.score_transfer(&Set::generated_scans(26..30)?, |stages| stages)?;
    assert_above("transfer", &scores, [0.9, 0.72, 0.85]);
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn real_sets_hold_their_scores() -> Result<()> {
    for (name, floors) in REAL {
        assert_above(name, &real(name)?.score(&Discovery::default())?, floors);
    }
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn kitti_holds_under_every_change() -> Result<()> {
    let set = real("kitti")?;
    let plain = figures(&set.score(&Discovery::default())?);
    for change in Change::ALL {
        let floors = if matches!(change, Change::Halved | Change::Regridded) {
            [0.76, 0.42, 0.65]
        } else {
            plain.map(|figure| figure - 0.03)
        };
        assert_above(&format!("{change:?}"), &change.apply(&set, 1)?.score(&Discovery::default())?, floors);
    }
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn the_papers_method_names_the_papers_classes_on_oakland() -> Result<()> {
    let scores = real("oakland")?.score(&Discovery::new(Settings::Paper(PaperSettings::default())))?;
    for group in ["ground", "building", "vegetation", "vehicle"] {
        assert!(scores.iou.iter().any(|&(name, iou)| name == group && iou > 0.1), "{scores:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn normals_on_true_ground_point_up() -> Result<()> {
    for (name, _) in REAL {
        let (mut up, mut all) = (0, 0);
        for sample in real(name)?.samples {
            let voxels = Voxels::new(sample.cloud.points(), 0.15)?;
            let surface = Surface::new(voxels.centroids().to_vec(), 16, sample.cloud.sensor())?;
            let ground = voxels.of_points().zip(&sample.truth).filter(|(_, truth)| is_ground(**truth));
            for voxel in ground.filter_map(|(voxel, _)| voxel) {
                up += usize::from(surface.normal(voxel).z > 0.7);
                all += 1;
            }
        }
        assert!(up * 10 > all * 9, "{name}: {up} of {all}");
    }
    Ok(())
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn the_ground_holds_when_the_land_is_tilted() -> Result<()> {
    for sample in real("kitti")?.samples.iter().step_by(2) {
        let tilted = sample.cloud.points().iter().map(|point| Point::new(point.x, point.y, point.z + 0.3 * point.x));
        let voxels = Voxels::new(&tilted.collect::<Vec<_>>(), 0.1)?;
        let terrain = LowestSurface::default().find(voxels.centroids())?;
        let (mut both, mut either) = (0, 0);
        for (voxel, truth) in voxels.of_points().zip(&sample.truth).filter(|(_, truth)| *truth & 0xffff > 1) {
            let flags = [voxel.is_some_and(|voxel| terrain.is_ground[voxel]), is_ground(*truth)];
            both += usize::from(flags == [true; 2]);
            either += usize::from(flags.contains(&true));
        }
        assert!(both * 100 > either * 88, "{:?}: {both} of {either}", sample.file);
    }
    Ok(())
}
