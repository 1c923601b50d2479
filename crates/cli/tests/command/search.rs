use scanlore::sim::rgbd::things;
use serde_json::{Value, json};

use crate::Desk;

#[test]
fn a_named_scenario_gives_its_outcome_a_log_and_a_report() {
    let desk = Desk::new();
    let run = desk.json("search --scenario Occluded --seed 1 --out out");
    assert_eq!((&run["outcome"], &run["collisions"]), (&json!("found"), &json!(0)));
    assert!(run["pose_error"].as_f64().unwrap() < 0.1 && run["path_length"].as_f64().unwrap() > 1.0);
    let log: Value = serde_json::from_slice(&desk.read("out/search.json")).unwrap();
    let page = String::from_utf8(desk.read("out/report.html")).unwrap();
    assert_eq!(
        [json!(log["steps"].as_array().unwrap().len()), json!(page.matches("<img").count())],
        [(); 2].map(|()| run["views"].clone())
    );

    let short = desk.json("search --scenario absent --policy paper --max-views 2");
    assert_eq!(
        [&short["outcome"], &short["reason"], &short["pose_error"]],
        [&json!("gave_up"), &json!("out_of_views"), &Value::Null]
    );
    assert!(desk.path("scanlore-search/report.html").is_file());
    desk.fails("search --scenario ahaed --out failed", &["ahaed", "ahead, occluded"]);
}

#[test]
fn a_scenario_file_takes_the_users_meshes() {
    let desk = Desk::new();
    desk.write_mesh_in_mm("room/part.ply", things::bracket(0.2));
    desk.write_mesh_in_mm("room/bowl.ply", things::bowl(0.1));
    let text = "object = 'part.ply'\ndecoys = ['bowl.ply']\nunits = 'MM'\nplacement = 'Visible'\nposition = [2, 0.3]\nclutter = 3\n\
        [[tables]]\nposition = [2, 0]\nsize = [0.8, 1.4, 0.6]\n[robot]\ncamera_height = 1.3\n[sector]\nrange = 3\n";
    desk.write("room/a.toml", text);
    let run = desk.json("search --scenario room/a.toml --out out");
    assert_eq!((&run["object"], &run["outcome"]), (&json!("part"), &json!("found")));
    assert!(run["pose_error"].as_f64().unwrap() < 0.1);
    for (old, new, cause) in [
        ("clutter", "cluter", "cluter"),
        ("'MM'", "'m'", "m across"),
        ("Visible", "somewhere", "visible, hidden or absent"),
        ("range = 3", "half_angle = 45", "half angle"),
        ("[2, 0]", "[0.5, 0]", "from the start"),
        ("bowl.ply", "cup.ply", "cup.ply"),
    ] {
        desk.write("room/b.toml", text.replace(old, new));
        desk.fails("search --scenario room/b.toml --out failed", &["b.toml", cause]);
    }
}
