use scanlore::camera::{Capture, Image, Mesh, Pose};
use scanlore::io::rgbd::{write_depth_png, write_mesh_ply, write_png};
use scanlore::sim::rgbd::{Sensor, Tabletop, things};
use serde_json::{Value, json};

use crate::Desk;

pub(crate) const CAMERA: &str = "fx: 600\nfy: 600\ncx: 319.5\ncy: 239.5\n";

impl Desk {
    pub(crate) fn write_mesh_in_mm(&self, name: &str, mesh: Mesh) {
        let mut text = Vec::new();
        write_mesh_ply(&mut text, &mesh.mapped(|vertex| vertex * 1000.0).unwrap(), "").unwrap();
        self.write(name, text);
    }

    pub(crate) fn write_frame(&self, folder: &str, id: u32, capture: &Capture) {
        let (mut colour, mut depth) = (Vec::new(), Vec::new());
        write_png(&mut colour, capture.colour.as_ref().unwrap()).unwrap();
        write_depth_png(&mut depth, &capture.depth).unwrap();
        self.write(&format!("{folder}/rgb/{id:06}.png"), colour);
        self.write(&format!("{folder}/depth/{id:06}.png"), depth);
    }

    /// Films two brackets, and gives their poses in the last frame.
    fn film(&self, folder: &str, ids: &[u32]) -> Vec<Pose> {
        let table = Tabletop::arrange(&vec![things::bracket(0.1).into(); 2], 2, 1);
        let film = |&id: &u32| {
            let seen = Sensor::default().capture(&table, &table.viewpoint(0.02 * id as f32, 1.0, 0.65), id.into());
            self.write_frame(folder, id, &seen.capture);
            seen.poses
        };
        ids.iter().map(film).reduce(|_, last| last).unwrap()
    }

    /// The scene, frame, object and score of each row, then R and t.
    pub(crate) fn rows(&self, name: &str) -> Vec<Vec<f32>> {
        let text = String::from_utf8(self.read(name)).unwrap();
        assert!(text.starts_with("scene_id,im_id,obj_id,score,R,t,time\n"));
        text.lines().skip(1).map(|line| line.split([',', ' ']).map(|value| value.parse().unwrap()).collect()).collect()
    }

    fn log(&self, name: &str) -> Vec<Value> {
        serde_json::Deserializer::from_slice(&self.read(name)).into_iter().map(Result::unwrap).collect()
    }
}

pub(crate) fn is_at(row: &[f32], pose: &Pose) -> bool {
    let rotation = pose.rotation.to_rotation_matrix().transpose();
    let turned = row[4..13].iter().zip(rotation.matrix().iter()).all(|(ours, truth)| (ours - truth).abs() < 0.05);
    turned && row[13..16].iter().zip(&pose.translation.vector).all(|(ours, truth)| (ours - truth * 1000.0).abs() < 4.0)
}

#[test]
fn a_learnt_model_is_tracked_through_a_plain_folder() {
    let desk = Desk::new();
    desk.write_mesh_in_mm("bracket.ply", things::bracket(0.1));
    desk.write_mesh_in_mm("bowl.ply", things::bowl(0.08));
    assert!(desk.text("learn bowl.ply --units mm --out models/bowl.model").contains("any turn about ("));
    let learnt = desk.json("learn bracket.ply --units mm --out models/bracket.model");
    assert_eq!((&learnt["symmetry"], &learnt["preview"]), (&json!("none"), &json!("models/bracket.model.preview.png")));
    assert!(desk.read("models/bracket.model.preview.png").starts_with(b"\x89PNG"));

    let truth = desk.film("in", &[0, 1, 2, 5]);
    std::fs::remove_file(desk.path("in/rgb/000001.png")).unwrap();
    desk.write("in/camera.yaml", CAMERA);
    let run = desk.json("track in --model models/bracket.model --model models/bowl.model --out out");
    assert_eq!(
        [&run["frames"], &run["dropped"], &run["objects"][0]["found"], &run["objects"][1]["found"]],
        [3, 1, 3, 0]
    );
    let rows = desk.rows("out/poses.csv");
    assert_eq!(rows.len(), 6);
    assert!(truth.iter().all(|pose| rows.iter().any(|row| row[..3] == [0.0, 5.0, 1.0] && is_at(row, pose))));

    let last = &desk.log("out/frames.jsonl")[2];
    let (bracket, bowl) = (&last["objects"][0], &last["objects"][1]);
    assert_eq!([&bracket["state"], &bowl["state"]], ["found", "searching"]);
    assert_eq!([&bracket["cues"]["depth"]["ran"], &bowl["cues"]["depth"]["ran"]], [false, true]);
    assert!((bracket["conditions"]["distance"].as_f64().unwrap() - 0.7).abs() < 0.15);
    assert!((bracket["instances"][0]["pose"][2][3].as_f64().unwrap() * 1000.0 - f64::from(rows[4][15])).abs() < 1e-3);
    assert!(bracket["instances"][0]["covariance"][5][5].as_f64().unwrap() > 0.0);
    assert!(desk.read("out/overlays/000000/000005.jpg").len() > 5000);
}

#[test]
fn a_bop_folder_is_searched_for_its_targets_or_for_every_model() {
    let desk = Desk::new();
    desk.write_mesh_in_mm("set/models/obj_000004.ply", things::bracket(0.1));
    desk.write_mesh_in_mm("set/models/obj_000009.ply", things::dyed(things::mug(0.09), [200, 30, 30]));
    let truth = desk.film("set/test/000002", &[0, 3]);
    let camera = json!({"cam_K": [600, 0, 319.5, 0, 600, 239.5, 0, 0, 1], "depth_scale": 1.0});
    desk.write("set/test/000002/scene_camera.json", json!({"0": camera, "3": camera}).to_string());
    let keys = |line: &str| {
        desk.text(&format!("{line} --out out --no-overlays"));
        let rows = desk.rows("out/poses.csv");
        assert!(rows.iter().filter(|row| row[1] == 3.0).all(|row| truth.iter().any(|pose| is_at(row, pose))));
        rows.iter().map(|row| [row[0], row[1], row[2]].map(|id| id as u32)).collect::<Vec<_>>()
    };
    assert_eq!(keys("locate set"), [[2, 0, 4], [2, 0, 4], [2, 3, 4], [2, 3, 4]]);
    for (command, count) in [("locate", 1), ("track", 2)] {
        let target = |id| json!({"scene_id": 2, "im_id": 3, "obj_id": id, "inst_count": count});
        desk.write("targets.json", json!([target(4), target(9)]).to_string());
        assert_eq!(keys(&format!("{command} set --targets targets.json")), vec![[2, 3, 4]; count]);
    }
    assert!(!desk.path("out/overlays").exists());

    desk.write("targets.json", r#"[{"scene_id": 2, "im_id": 3, "obj_id": 5}]"#);
    desk.fails("locate set --targets targets.json --out failed", &["targets.json", "object 5"]);
    desk.write("targets.json", r#"[{"scene_id": 1, "im_id": 3, "obj_id": 4}]"#);
    desk.fails("locate set --targets targets.json --out failed", &["none of its scenes"]);
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let desk = Desk::new();
    desk.write_mesh_in_mm("part.ply", things::bracket(0.1));
    desk.write("part.step", "ISO-10303-21;");
    desk.write("notes.txt", "mine");
    desk.fails("learn part.ply --out failed/a.model", &["part.ply", "--units mm"]);
    desk.fails("learn part.step --out failed/a.model", &["convert it to STL"]);
    desk.fails("learn part.ply --units mm --out notes.txt", &["not replaced"]);
    desk.fails("learn part.ply --units mm --out part.ply", &["--out"]);

    desk.film("in", &[0]);
    let locate = "locate in --model part.ply --units mm --out failed";
    desk.fails(locate, &["intrinsics are missing"]);
    desk.write("in/camera.yaml", format!("{CAMERA}image_width: 1280\nimage_height: 720\n"));
    desk.fails(locate, &["640×480", "1280×720"]);
    desk.write("in/camera.yaml", CAMERA);
    desk.fails("locate in --out failed", &["--model"]);
    desk.fails("locate in --model notes.txt --out failed", &["not an object model"]);
    for scale in ["1", "0.000001"] {
        desk.fails(&format!("{locate} --depth-scale {scale}"), &["000000.png", "depth scale"]);
    }
    desk.write("bad.toml", "most_cue = 1");
    desk.fails(&format!("{locate} --config bad.toml"), &["bad.toml", "most_cue"]);
    desk.fails("track in --model part.ply --units mm --budget 0 --out failed", &["budget"]);

    let (intrinsics, colour) = (Sensor::default().intrinsics, Some(Image::filled([320, 240], [0; 3])));
    desk.write_frame("in", 1, &Capture::new(intrinsics, colour, Image::filled([640, 480], 1.0), 0.0));
    desk.fails(locate, &["000001.png", "320×240"]);
}

#[test]
#[cfg(feature = "vision")]
fn the_demos_table_is_tracked_and_the_papers_cues_find_its_carton() {
    let desk = Desk::new();
    let demo = desk.json("demo --out demo");
    assert!(demo["search"]["outcome"] == "found" && desk.path("demo/search/report.html").is_file());
    let table = &demo["table"];
    assert!(table["objects"].as_array().unwrap().iter().all(|object| object["found"] == table["frames"]), "{table}");
    let run =
        desk.json("track demo/generated-table --model demo/generated-table/meshes/carton.ply --preset paper --out out");
    assert_eq!((&run["cues"], &run["objects"][0]["found"]), (&json!(["sift", "lines", "colour"]), &table["frames"]));
}
