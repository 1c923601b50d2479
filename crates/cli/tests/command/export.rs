use std::collections::{BTreeMap, BTreeSet};

use scanlore::sim::{Kind, Scanner, Street, StreetSettings};
use serde_json::Value;

use crate::{Desk, scan};

/// Names each class of `out/catalogue.json` after most of its points.
fn name_by_truth(desk: &Desk, cloud: &str, names: impl Iterator<Item = &'static str>) {
    let mut votes: BTreeMap<u64, BTreeMap<&str, usize>> = BTreeMap::new();
    for ([class, _], name) in desk.labels(cloud).into_iter().zip(names) {
        *votes.entry(class.into()).or_default().entry(name).or_default() += 1;
    }
    edit(desk, "out/catalogue.json", |entry| {
        let winner =
            votes.get(&entry["rank"].as_u64().unwrap()).and_then(|votes| votes.iter().max_by_key(|vote| vote.1));
        entry["name"] = winner.map_or("", |vote| *vote.0).into();
    });
}

/// Writes the catalogue of `out`, with each class changed.
fn edit(desk: &Desk, to: &str, change: impl FnMut(&mut Value)) {
    let mut catalogue: Value = serde_json::from_slice(&desk.read("out/catalogue.json")).unwrap();
    catalogue["classes"].as_array_mut().unwrap().iter_mut().for_each(change);
    desk.write(to, catalogue.to_string());
}

fn rows(desk: &Desk, name: &str) -> Vec<BTreeMap<String, String>> {
    let text = String::from_utf8(desk.read(name)).unwrap();
    let cells = |line: &str| line.split(',').map(String::from).collect::<Vec<_>>();
    text.lines()
        .skip(1)
        .map(|line| cells(text.lines().next().unwrap()).into_iter().zip(cells(line)).collect())
        .collect()
}

fn number(row: &BTreeMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// A desk with one scan, discovered and named.
fn named() -> Desk {
    let (desk, scan) = (Desk::new(), scan(0, 30.0));
    desk.write_bin("a.bin", &scan);
    desk.text("discover a.bin --out out");
    name_by_truth(&desk, "out/clouds/a.ply", scan.truth.iter().map(|truth| truth.kind.name()));
    desk
}

#[test]
fn the_inventory_has_things_where_they_stand_in_the_inputs_own_axes() {
    let (desk, street) = (Desk::new(), Street::generate(&StreetSettings { length: 120.0, ..Default::default() }));
    let survey = street.survey(&Scanner { columns: 900, ..Default::default() }, 8);
    let odd: Vec<_> = survey.points.iter().map(|&[x, y, z]| [x + 5000.0, z, -y].map(|metres| metres * 100.0)).collect();
    desk.write_ply("a.ply", &odd, &survey.intensity);
    desk.text("discover a.ply --out out --units cm --up y");
    name_by_truth(
        &desk,
        "out/clouds/a.ply",
        survey.truth.iter().map(|truth| if truth.kind == Kind::Tree { "tree" } else { truth.kind.name() }),
    );
    desk.text("export out --out map --classes Tree,pole --classes car");
    let rows = rows(&desk, "map/inventory.csv");
    for (kind, name, reach) in [(Kind::Tree, "tree", 0.4), (Kind::Pole, "pole", 0.3), (Kind::Car, "car", 0.7)] {
        let real: Vec<_> = street.objects().iter().filter(|object| object.kind == kind).collect();
        let is_listed = |object: &&&scanlore::sim::Object| {
            rows.iter().filter(|row| row["class"] == name).any(|row| {
                let [x, y, z, height] = ["x", "y", "z", "height"].map(|column| number(row, column) / 100.0);
                let is_there = (x - 5000.0 - object.foot[0]).hypot(-z - object.foot[1]) < reach
                    && (y - object.foot[2]).abs() < 0.3;
                is_there && (kind != Kind::Car || (1.2..2.2).contains(&height))
            })
        };
        let listed = real.iter().filter(is_listed).count();
        assert!(real.len() >= 3 && listed * 10 >= real.len() * 7, "{name}: {listed} of {}", real.len());
    }
    let mut points: BTreeMap<u32, f64> = BTreeMap::new();
    desk.labels("out/clouds/a.ply").into_iter().for_each(|[_, instance]| *points.entry(instance).or_default() += 1.0);
    for row in &rows {
        assert_eq!(
            (points[&(number(row, "id") as u32)], &*row["source"], &*row["units"]),
            (number(row, "points"), "a.ply", "cm")
        );
        assert!((0.13..=1.0).contains(&number(row, "fit")) && number(row, "length") >= number(row, "width"));
    }
}

#[test]
fn labels_have_the_users_ids_and_instances_of_their_own_file() {
    let desk = named();
    desk.write("b.bin", desk.read("a.bin"));
    let classes = desk.json("classify --catalogue out/catalogue.json a.bin b.bin --out both")["classes"].clone();
    desk.text("export both --out pre --to labels --ids car=10,Ground=40");
    desk.text("classify --catalogue out/catalogue.json b.bin --out direct --format label --ids car=10 --ids ground=40");
    let bytes = desk.read("pre/labels/b.label");
    assert!(bytes == desk.read("pre/labels/a.label") && bytes == desk.read("direct/clouds/b.label"));

    let car =
        classes.as_array().unwrap().iter().find(|class| class["name"] == "car").unwrap()["rank"].as_u64().unwrap();
    let mut pairs = BTreeSet::new();
    for (word, [class, instance]) in bytes.chunks(4).zip(desk.labels("both/clouds/b.ply")) {
        assert_eq!([word[0], word[1]], [if class == 1 { 40 } else { 10 * u8::from(u64::from(class) == car) }, 0]);
        pairs.insert((u16::from_le_bytes([word[2], word[3]]), if word[0] == 10 { instance } else { 0 }));
    }
    assert!(pairs.len() > 3 && pairs.iter().map(|pair| usize::from(pair.0)).eq(0..pairs.len()));
    desk.text("export direct --out listed");
    desk.fails("export direct --out failed --to cuboids", &["b.label", "no points"]);
}

#[test]
fn examples_are_whole_instances_in_folders_that_names_cannot_escape() {
    let desk = named();
    desk.text("export out --out set --to examples,inventory --classes car");
    let (index, inventory) = (rows(&desk, "set/examples/index.csv"), rows(&desk, "set/inventory.csv"));
    assert!(index.len() > 2 && index.len() == inventory.len());
    for (row, listed) in index.iter().zip(&inventory) {
        let labels = desk.labels(&format!("set/examples/{}", row["file"]));
        assert!(row["file"].starts_with("car/") && labels.len().to_string() == listed["points"]);
        assert!(labels.iter().all(|label| label[1].to_string() == row["id"]));
    }

    let names = ["../../up", "=cmd()", "a/b", "A:B", "NUL", "."];
    edit(&desk, "odd.json", |entry| {
        entry["name"] = names[entry["rank"].as_u64().unwrap() as usize % names.len()].into()
    });
    desk.text("export out --out set --to examples,inventory --catalogue odd.json");
    let folders = std::fs::read_dir(desk.path("set/examples")).unwrap().map(|entry| entry.unwrap().path());
    let filled = folders.filter(|folder| folder.read_dir().is_ok_and(|mut files| files.next().is_some()));
    let filled: BTreeSet<_> = filled.map(|folder| folder.file_name().unwrap().to_string_lossy().into_owned()).collect();
    assert_eq!(Vec::from_iter(filled), ["A_B_3", "NUL_", "_", "______up", "_cmd__", "a_b"]);
    assert!(rows(&desk, "set/inventory.csv").iter().any(|row| row["class"] == "'=cmd()"));
}

#[test]
fn an_instance_of_a_drive_is_one_row_and_one_example() {
    let desk = Desk::new();
    let mut poses = String::new();
    for (index, scan) in [30.0, 34.0].map(|along| scan(4, along)).iter().enumerate() {
        desk.write_bin(&format!("scans/{index}.bin"), scan);
        let [x, y, z] = scan.sensor.unwrap();
        poses += &format!("{index} {} {y} {z} 0 0 0 1\n", x + 1000.0);
    }
    desk.write("poses.txt", poses);
    desk.text("discover scans --poses poses.txt --out out");
    desk.text("export out --out out --to examples,inventory");
    let (index, inventory) = (rows(&desk, "out/examples/index.csv"), rows(&desk, "out/inventory.csv"));
    assert!(index.iter().map(|row| &row["points"]).eq(inventory.iter().map(|row| &row["points"])));
    let summary = scanlore::io::read(&desk.path(&format!("out/examples/{}", index[0]["file"]))).unwrap().summary();
    assert!((summary.min.unwrap()[0] - 0.5..summary.max.unwrap()[0] + 0.5).contains(&number(&inventory[0], "x")));
}

#[test]
fn a_mistake_is_named_before_anything_is_written() {
    let desk = named();
    desk.write_bin("b.bin", &scan(1, 30.0));
    desk.text("discover b.bin --out other");
    desk.text("classify --catalogue out/catalogue.json a.bin --out merged");
    edit(&desk, "split.json", |entry| entry["name"] = "".into());
    for (line, words) in [
        ("out --catalogue other/catalogue.json", &["other/catalogue.json", "another run"][..]),
        ("out --classes car,unicorn", &["\"unicorn\"", "\"car\""]),
        ("out --to labels --ids unicorn=1", &["\"unicorn\""]),
        ("out --to inventory,labels --ids car=65536", &["65535", "\"car\""]),
        ("out --to las --ids car=256", &["255", "\"car\""]),
        ("out --to las", &["--ids"]),
        ("out --ids car=1", &["--to"]),
        ("out --to labels --ids car=-1", &["whole numbers"]),
        ("merged --catalogue split.json --to labels", &["was merged", "classify"]),
        ("out/clouds", &["run.json"]),
    ] {
        desk.fails(&format!("export {line} --out failed"), words);
    }
    desk.fails("classify --catalogue out/catalogue.json a.bin --out failed --format label --ids car=70000", &["65535"]);
}
