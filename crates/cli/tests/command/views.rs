use scanlore::camera::{Image, Paint, Pose, Rgb, Vector};
use scanlore::io::rgbd::write_png;
use scanlore::sim::rgbd::{Sensor, Tabletop, things};
use serde_json::{Value, json};

use crate::Desk;
use crate::recognise::{CAMERA, is_at};

impl Desk {
    fn write_image(&self, name: &str, image: &Image<Rgb>) {
        let mut bytes = Vec::new();
        write_png(&mut bytes, image).unwrap();
        self.write(name, bytes);
    }

    /// Locates a model in one frame of a table, and gives the row and the truth.
    fn locate_on(&self, table: &Tabletop, model: &str) -> (Vec<f32>, Pose) {
        let seen = Sensor::default().capture(table, &table.viewpoint(0.7, 0.8, 0.7), 0.0);
        self.write_frame("scene", 0, &seen.capture);
        self.write("scene/camera.yaml", CAMERA);
        self.text(&format!("locate scene --model {model} --out out"));
        let rows = self.rows("out/poses.csv");
        assert_eq!(rows.len(), 1);
        (rows[0].clone(), seen.poses[0])
    }
}

fn pose(rows: &Value) -> Pose {
    let rows: [[f32; 4]; 4] = serde_json::from_value(rows.clone()).unwrap();
    let axis = |column: usize| Vector::from_fn(|row, _| rows[row][column]);
    Pose::face_towards(&axis(3).into(), &(axis(3) + axis(2)).into(), &axis(1))
}

#[test]
fn an_object_that_is_turned_on_a_table_is_learnt_and_found_in_clutter() {
    let (desk, mesh) = (Desk::new(), [things::carton([0.12, 0.06, 0.16], 1).into()]);
    let mut table = Tabletop::arrange(&mesh, 0, 2);
    let truths: Vec<Pose> = Vec::from_iter((0..5).map(|id| {
        table.objects[0].world_from_object = Pose::rotation(Vector::z() * 0.5) * table.objects[0].world_from_object;
        let seen = Sensor::default().capture(&table, &table.viewpoint(2.0, 0.7, 0.6), id.into());
        desk.write_frame("carton", id, &seen.capture);
        seen.poses[0]
    }));
    desk.write("carton/camera.yaml", CAMERA);
    let learnt = desk.json("learn carton --out carton.model");
    assert!(learnt["name"] == "carton" && desk.path("carton.model.preview.png").is_file());
    let truth_from_own = truths[4].inv_mul(&pose(&learnt["views"][4]["pose"]));
    let (row, truth) = desk.locate_on(&Tabletop::arrange(&mesh, 4, 2), "carton.model");
    assert!(is_at(&row, &(truth * truth_from_own)), "{row:?}");

    assert!(desk.text("learn carton --crop 170,60,320,330 --out cropped.model").contains("views:     5\n"));
    desk.fails("learn carton --crop 1,1,9,9 --crop 1,1,9,9 --out failed/a.model", &["5 frames", "2 crops"]);
    desk.fails("learn carton --box 1,1,9,9 --out failed/a.model", &["--crop"]);
    desk.write_image("small.png", &Image::from_fn([9, 9], |at| [u8::from(at == [4, 4]); 3]));
    desk.fails("learn carton --masks small.png --out failed/a.model", &["small.png", "9×9"]);
}

#[test]
fn a_box_is_learnt_from_photographs_of_its_faces() {
    let desk = Desk::new();
    for (seed, (face, size)) in
        (1..).zip([("front", [120, 160]), ("back", [120, 160]), ("left", [60, 160]), ("top", [120, 60])])
    {
        let Paint::Textures { images, .. } = things::carton([1.0; 3], seed).paint().clone() else {
            panic!("a carton is printed")
        };
        desk.write_image(&format!("photos/{face}.png"), &Image::from_fn(size, |at| images[0][at]));
    }
    let learnt = desk.json("learn photos --box 120,160,60 --units mm --out box.model");
    assert_eq!(learnt["plain_faces"], json!(["right", "bottom"]));
    let model = scanlore::files::read_model(&desk.path("box.model"), scanlore::io::Unit::Metre).unwrap();
    let (row, truth) = desk.locate_on(&Tabletop::arrange(&[model.mesh().clone().into()], 4, 3), "box.model");
    assert!(is_at(&row, &truth), "{row:?}");
    desk.fails("learn photos --box 160,120,60 --units mm --out failed/a.model", &["photograph of the", "crop it"]);
    desk.fails("learn photos --box 120,160,60 --out failed/a.model", &["--units mm"]);
}

#[test]
#[cfg(feature = "vision")]
fn raw_stereo_pairs_are_learnt_from_and_tracked() {
    use scanlore::camera::{Distortion, Intrinsics};

    let (desk, mesh) = (Desk::new(), things::carton([0.12, 0.06, 0.16], 1));
    let sensor = scanlore::sim::rgbd::StereoSensor::unrectified(Sensor::default().intrinsics, 0.08);
    let mut table = Tabletop::arrange(&[mesh.into()], 0, 2);
    table.others[0].mesh = things::grained([1.6, 1.2, 0.04], [150; 3], 1).into();
    let viewpoints = [0.0, 0.03].map(|azimuth| table.viewpoint(azimuth, 0.8, 0.6));
    for (id, viewpoint) in viewpoints.iter().enumerate() {
        let pair = sensor.pair(&table, viewpoint, id as f64);
        ["left", "right"]
            .iter()
            .zip(&pair)
            .for_each(|(side, image)| desk.write_image(&format!("pairs/{side}/{id}.png"), image));
    }
    let camera = |side: usize| {
        let Intrinsics { focal: [fx, fy], centre: [cx, cy], .. } = sensor.rig().cameras[side];
        let Some(Distortion::Rational(lens)) = sensor.rig().lenses[side] else { panic!("it has lenses") };
        format!("M{0}: [{fx}, 0, {cx}, 0, {fy}, {cy}, 0, 0, 1]\nD{0}: {lens:?}\n", side + 1)
    };
    let Pose { rotation, translation } = sensor.rig().right_from_left;
    let (turn, millimetres) = (rotation.to_rotation_matrix().transpose().into_inner(), translation.vector * 1000.0);
    desk.write(
        "pairs/stereo.yml",
        format!("{}{}R: {:?}\nT: {:?}\n", camera(0), camera(1), turn.as_slice(), millimetres.as_slice()),
    );

    let learnt = desk.json("learn pairs --out own.model");
    assert!((0.16..0.26).contains(&learnt["diameter"].as_f64().unwrap()), "{learnt}");
    let truth = viewpoints[1] * table.objects[0].world_from_object;
    desk.write(
        "true.model",
        scanlore::recognition::learn("true", (*table.objects[0].mesh).clone()).unwrap().to_bytes().unwrap(),
    );
    for (model, pose) in [("true", truth), ("own", pose(&learnt["views"][1]["pose"]))] {
        desk.text(&format!("track pairs --model {model}.model --out out"));
        let rows = desk.rows("out/poses.csv");
        assert!(rows.len() == 2 && is_at(&rows[1], &pose), "{model}: {rows:?}");
    }
}
