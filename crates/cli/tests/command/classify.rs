use serde_json::{Value, json};

use crate::{Desk, scan};

/// A desk with a scan, and the catalogue that was discovered on it.
fn discovered() -> (Desk, Value) {
    let desk = Desk::new();
    desk.write_bin("a.bin", &scan(0, 30.0));
    desk.text("discover a.bin --out out");
    let catalogue = serde_json::from_slice(&desk.read("out/catalogue.json")).unwrap();
    (desk, catalogue)
}

#[test]
fn classes_keep_their_ids_and_one_name_merges_them() {
    let (desk, mut catalogue) = discovered();
    catalogue["classes"][1]["name"] = "Wall".into();
    catalogue["classes"][3]["name"] = " wall".into();
    desk.write("out/catalogue.json", format!("\u{feff}{catalogue}"));
    let result = desk.json("classify --catalogue out/catalogue.json a.bin --out again");

    let merged =
        desk.labels("out/clouds/a.ply").into_iter().map(|[class, id]| [if class == 4 { 2 } else { class }, id]);
    assert!(merged.eq(desk.labels("again/clouds/a.ply")));
    let points = |index: usize| catalogue["classes"][index]["points"].as_u64().unwrap();
    assert_eq!(
        (&result["classes"][1]["name"], &result["classes"][1]["points"]),
        (&json!("Wall"), &json!(points(1) + points(3)))
    );
    assert_eq!(result["classes"][3]["rank"], 5);

    desk.fails("discover a.bin --out out", &["catalogue.json", "names"]);
}

#[test]
fn a_hidden_class_loses_its_points_and_gives_them_to_no_other() {
    let (desk, mut catalogue) = discovered();
    catalogue["classes"][1]["hidden"] = true.into();
    desk.write("out/catalogue.json", catalogue.to_string());
    assert_eq!(desk.json("classify --catalogue out/catalogue.json a.bin --out again")["classes"][1]["rank"], 3);
    let expected = desk.labels("out/clouds/a.ply").into_iter().map(|label| if label[0] == 2 { [0, 0] } else { label });
    assert!(expected.eq(desk.labels("again/clouds/a.ply")));
    desk.fails("discover a.bin --out out", &["catalogue.json", "hidden"]);
}

#[test]
fn a_bad_catalogue_says_what_is_wrong() {
    let (desk, catalogue) = discovered();
    let cases = [
        ("/format", json!(3), "newer"),
        ("/descriptor", json!("learnt"), "descriptor"),
        ("/settings/preset", json!("other"), "damaged"),
        ("/classes/2/rank", json!(1), "out of order"),
        ("/classes/2/name", json!(5), "damaged"),
        ("/classes/2/model/features/centre", json!([1.0]), "class 3"),
        ("/classes/2/model/features/reach", json!(1e300), "class 3"),
    ];
    for (place, value, cause) in cases {
        let mut changed = catalogue.clone();
        *changed.pointer_mut(place).unwrap() = value;
        desk.write("bad.json", changed.to_string());
        desk.fails("classify --catalogue bad.json a.bin --out failed", &["bad.json", cause]);
    }
    desk.write("bad.json", &desk.read("out/catalogue.json")[..900]);
    desk.fails("classify --catalogue bad.json a.bin --out failed", &["bad.json", "damaged"]);
}

#[test]
fn a_catalogue_with_intensity_refuses_a_cloud_without() {
    let ((desk, _), other) = (discovered(), scan(1, 30.0));
    desk.write_ply("plain.ply", &other.points, &vec![0.0; other.points.len()]);
    desk.fails("classify --catalogue out/catalogue.json a.bin plain.ply --out failed", &["plain.ply", "intensity"]);
    for inputs in ["a.bin --no-intensity", "a.bin plain.ply"] {
        desk.text(&format!("discover {inputs} --out out"));
        desk.text("classify --catalogue out/catalogue.json a.bin plain.ply --out again");
    }
}

/// Users keep their catalogues, so each released format has one in `fixtures/`, which is never rewritten.
#[test]
fn a_catalogue_of_each_format_still_finds_its_classes() {
    finds_its_classes(include_str!("../../../../fixtures/catalogue-format-1.json"));
    finds_its_classes(include_str!("../../../../fixtures/catalogue-format-2.json"));
}

fn finds_its_classes(catalogue: &str) {
    let (desk, scan) = (Desk::new(), scan(9, 30.0));
    desk.write("kept.json", catalogue);
    desk.write_bin("a.bin", &scan);
    let classes = desk.json("classify --catalogue kept.json a.bin --out out")["classes"].clone();
    let name = |class: u32| classes.as_array().unwrap().iter().find(|row| row["rank"] == class).map(|row| &row["name"]);
    let labels = desk.labels("out/clouds/a.ply");
    for kind in ["ground", "car", "facade"] {
        let own: Vec<_> = scan.truth.iter().zip(&labels).filter(|(truth, _)| truth.kind.name() == kind).collect();
        let right = own.iter().filter(|(_, label)| name(label[0]).is_some_and(|name| name == kind)).count();
        assert!(right * 10 > own.len() * 8, "{kind}: {right} of {}", own.len());
    }
}
