use std::collections::{BTreeMap, BTreeSet};

use scanlore::sim::{Kind, Scan};

use crate::{Desk, scan};

#[test]
fn it_writes_clouds_a_catalogue_and_a_report_the_same_on_any_threads() {
    let desk = Desk::new();
    desk.write_bin("a/0.bin", &scan(0, 30.0));
    desk.write_bin("b/0.bin", &scan(1, 30.0));
    for method in ["--preset default", "--preset paper", "--strategy B"] {
        let result = desk.json(&format!("discover a/0.bin b --out one --threads 1 {method}"));
        assert_eq!(result["clouds"][1]["points"], scan(1, 30.0).points.len());
        assert!(result["classes"].as_array().unwrap().len() >= 5);
        assert!(
            ["read", "normals", "tree", "clustering", "write"].iter().all(|&stage| result["seconds"][stage].is_f64())
        );

        assert_eq!(desk.text(&format!("discover a/0.bin b --out three --threads 3 --format ply --quiet {method}")), "");
        for file in ["clouds/a/0.ply", "clouds/b/0.ply", "catalogue.json", "report.html", "run.json"] {
            assert!(desk.read(&format!("one/{file}")) == desk.read(&format!("three/{file}")), "{method}: {file}");
        }
    }
}

#[test]
fn the_demo_prints_the_table_and_info_reads_its_cloud() {
    let desk = Desk::new();
    assert!(desk.text("demo").starts_with("rank  instances  plausibility"));
    let info = desk.json("info scanlore-demo/clouds/generated-street.ply");
    assert_eq!(info["fields"], serde_json::json!(["x", "y", "z", "intensity", "class", "instance"]));
    assert_eq!(info["points"], info["finite"]);
}

#[test]
fn units_and_axes_give_the_labels_of_a_clean_file() {
    let (desk, scan) = (Desk::new(), scan(0, 30.0));
    desk.write_ply("clean.ply", &scan.points, &scan.intensity);
    let odd: Vec<_> = scan.points.iter().map(|&[x, y, z]| [x, z, -y].map(|metres| metres * 1000.0)).collect();
    desk.write_ply("odd.ply", &odd, &scan.intensity);
    desk.text("discover clean.ply --out out --sensor 30,-0,3.3");
    desk.fails("discover odd.ply --out failed", &["odd.ply", "probably in mm", "--units"]);
    desk.fails("discover odd.ply --out failed --units mm", &["odd.ply", "--up y"]);
    desk.text("discover odd.ply --out sideways --units mm --up z");
    desk.text("discover odd.ply --out out --units mm --up y --sensor 30000,3300,0");
    assert!(desk.labels("out/clouds/clean.ply") == desk.labels("out/clouds/odd.ply"));
}

#[test]
fn degrees_are_refused_even_where_no_file_says_so() {
    let (desk, scan) = (Desk::new(), scan(0, 30.0));
    let degrees: Vec<_> = scan.points.iter().map(|&[x, y, z]| [11.5 + x / 74e3, 48.1 + y / 111e3, z]).collect();
    desk.write_ply("globe.ply", &degrees, &scan.intensity);
    desk.fails("discover globe.ply --out failed", &["globe.ply", "degrees", "reproject"]);
}

#[test]
fn a_cloud_far_from_the_origin_gets_the_same_labels() {
    let (desk, scan) = (Desk::new(), scan(0, 30.0));
    for (name, [east, north]) in [("near", [0.0; 2]), ("far", [512_000.0, 5_412_352.0])] {
        let row = |&[x, y, z]: &[f64; 3]| format!("{:.3} {:.3} {z:.3}\n", x + east, y + north);
        desk.write(&format!("{name}.xyz"), scan.points.iter().map(row).collect::<String>());
        desk.text(&format!("discover {name}.xyz --out out --format ply"));
    }
    let [near, far] = ["near", "far"].map(|name| desk.labels(&format!("out/clouds/{name}.ply")));
    assert!(near.iter().zip(&far).filter(|(a, b)| a == b).count() > near.len() * 99 / 100);
}

#[test]
fn a_configuration_sets_the_classes_and_options_overrule_it() {
    let desk = Desk::new();
    desk.write_bin("a.bin", &scan(0, 30.0));
    desk.write(
        "few.toml",
        "\u{feff}# Few classes\r\npreset = \"Default\"\r\nclasses = 4\r\nseed = 1\r\ncohesion = 25\r\n",
    );
    assert_eq!(
        desk.json("discover a.bin --out out --config few.toml --seed 7")["classes"].as_array().unwrap().len(),
        4
    );
    assert!(String::from_utf8(desk.read("out/catalogue.json")).unwrap().contains("\"seed\": 7"));

    for (text, cause) in
        [("clases = 4", "clases"), ("classes = 1", "classes"), ("voxel_size = 0", "voxel size"), ("seed =", "line 1")]
    {
        desk.write("bad.toml", text);
        desk.fails("discover a.bin --out failed --config bad.toml", &[cause]);
    }
    desk.fails("discover a.bin --out failed --preset default --strategy a", &["paper"]);
}

/// For each car that every scan sees well, the number of instances that most of its points have in some scan.
fn instances_per_car(desk: &Desk, scans: &[Scan]) -> Vec<usize> {
    let mut votes: BTreeMap<u32, Vec<BTreeMap<u32, usize>>> = BTreeMap::new();
    for (index, scan) in scans.iter().enumerate() {
        let labels = desk.labels(&format!("out/clouds/{index:06}.ply"));
        for (truth, [_, instance]) in scan.truth.iter().zip(labels).filter(|(truth, _)| truth.kind == Kind::Car) {
            *votes.entry(truth.instance).or_insert(vec![BTreeMap::new(); scans.len()])[index]
                .entry(instance)
                .or_default() += 1;
        }
    }
    let well_seen = votes.values().filter(|scans| scans.iter().all(|votes| votes.values().sum::<usize>() > 100));
    let winner =
        |votes: &BTreeMap<u32, usize>| votes.iter().max_by_key(|(_, count)| **count).map(|(instance, _)| *instance);
    well_seen.map(|scans| scans.iter().map(winner).collect::<BTreeSet<_>>().len()).collect()
}

#[test]
fn poses_make_one_instance_of_a_car_seen_three_times() {
    let (desk, scans) = (Desk::new(), [30.0, 34.0, 38.0].map(|along| scan(4, along)));
    let (mut tum, mut camera) = (String::new(), String::new());
    for (index, scan) in scans.iter().enumerate() {
        desk.write_bin(&format!("00/velodyne/{index:06}.bin"), scan);
        let [x, y, z] = scan.sensor.unwrap();
        tum += &format!("{index} {x} {y} {z} 0 0 0 1\n");
        camera += &format!("1 0 0 {} 0 1 0 {} 0 0 1 {x}\n", -y, -z);
    }
    desk.write("drive.txt", tum);
    desk.write("00/poses.txt", camera);
    desk.write("00/calib.txt", "Tr: 0 -1 0 0 0 0 -1 0 1 0 0 0\n");
    for (inputs, expected) in [("00/velodyne", 3), ("00/velodyne --poses drive.txt", 1), ("00", 1)] {
        desk.text(&format!("discover {inputs} --out out"));
        let instances = instances_per_car(&desk, &scans);
        assert!(instances.len() >= 2 && instances.iter().all(|&count| count == expected), "{inputs}: {instances:?}");
    }
}
