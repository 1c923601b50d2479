use rand::{RngExt, SeedableRng};
use scanlore_camera::{Image, Mesh, Paint, Point};
use scanlore_io::Unit;
use scanlore_io::rgbd::{read_mesh, write_mesh_ply};

use crate::{Folder, assert_fails};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const OBJ: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl print\nf 1/1 2/2 3/3\nusemtl red\nf -3 -2 -1\n";
const STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n";
const CORNERS: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// With a texture that is blue at the lower left, and white elsewhere.
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, scanlore_io::Error> {
    let folder = Folder::new();
    folder.write_png(
        "my maps/a.png",
        &Image::from_fn([8, 8], |[x, y]| if x < 4 && y >= 4 { [0, 0, 255] } else { [255; 3] }),
    );
    folder.write("a.mtl", "newmtl print\nKd 1 1 1\nmap_Kd my maps\\a.png\nnewmtl red\nKd 1 0 0\n");
    read_mesh(&folder.write(name, bytes), Unit::Metre)
}

fn colour(mesh: &Mesh, triangle: usize) -> Option<[u8; 3]> {
    assert_eq!(mesh.corners(triangle), CORNERS.map(Point::from));
    mesh.colour(triangle, &Point::new(0.25, 0.25, 0.0))
}

fn binary_ply() -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_big_endian 1.0\nelement vertex 3\n{XYZ}{FACE}property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    );
    let vertices = CORNERS.as_flattened().iter().flat_map(|value| value.to_be_bytes());
    header
        .bytes()
        .chain(vertices)
        .chain([3])
        .chain([0i32, 1, 2].into_iter().flat_map(i32::to_be_bytes))
        .chain([9, 8, 7])
        .collect()
}

#[test]
fn ply_colours_come_from_vertices_faces_or_textures() {
    let ply = |of_vertex: &str, [a, b, c]: [&str; 3], of_face: &str, row: &str| {
        let header = format!(
            "ply\nformat ascii 1.0\ncomment TextureFile my maps/a.png\nelement vertex 3\n{XYZ}{of_vertex}{FACE}{of_face}"
        );
        read(
            "a.PLY",
            format!("{header}end_header\n0 0 0 {a}\n1 0 0 {b}\n0 1 0 {c}\n3 0 1 2 {row}\n").replace('\n', "\r\n"),
        )
        .unwrap()
    };
    let floats = "property float red\nproperty float green\nproperty float blue\n";
    assert_eq!(colour(&ply(floats, ["1 0 0", "0 1 0", "0 1 0"], "", ""), 0), Some([128, 128, 0]));
    assert_eq!(
        colour(&ply("property float texture_u\nproperty float texture_v\n", ["0 0", "1 0", "0 1"], "", ""), 0),
        Some([0, 0, 255])
    );
    let by_corner = ply("", [""; 3], "property list uchar float texcoord\n", "6 0 0 1 0 0 1");
    assert_eq!(colour(&by_corner, 0), Some([0, 0, 255]));
    assert_eq!(colour(&ply("", [""; 3], "", ""), 0), None);
    assert_eq!(colour(&read("a.ply", binary_ply()).unwrap(), 0), Some([9, 8, 7]));

    for mesh in [by_corner, Mesh::cuboid([0.1; 3]).painted(Paint::Vertices(vec![[1, 2, 3]; 8])).unwrap()] {
        let mut text = Vec::new();
        write_mesh_ply(&mut text, &mesh, "my maps/a.png").unwrap();
        assert_eq!(read("a.ply", text).unwrap(), mesh);
    }
}

#[test]
fn obj_has_materials_and_stl_none() {
    let mesh = read("a.obj", OBJ).unwrap();
    assert_eq!([0, 1].map(|triangle| colour(&mesh, triangle)), [Some([0, 0, 255]), Some([255, 0, 0])]);
    assert_eq!(colour(&read("a.obj", OBJ.replace("a.mtl", "gone.mtl")).unwrap(), 0), None);
    assert_eq!(
        colour(&read("a.obj", "v 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nf 1 2 3").unwrap(), 0),
        Some([0, 255, 0])
    );

    let values = [0.0; 3].iter().chain(CORNERS.as_flattened()).flat_map(|value| value.to_le_bytes());
    let binary: Vec<u8> = [b' '; 80].into_iter().chain(1u32.to_le_bytes()).chain(values).chain([0, 0]).collect();
    // Some CAD programs start a binary file with the word that marks a text one.
    for bytes in [STL.into(), [b"solid part ", &binary[11..]].concat(), binary] {
        assert_eq!(colour(&read("a.stl", bytes).unwrap(), 0), None);
    }
    assert_eq!(read_mesh(&Folder::new().write("a.stl", STL), Unit::Millimetre).unwrap().corners(0)[1].x, 0.001);
}

#[test]
fn a_concave_face_keeps_its_hollow() {
    let mesh = read("a.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6").unwrap();
    let areas = (0..mesh.triangles().len())
        .map(|index| mesh.corners(index))
        .map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0);
    assert_eq!(areas.sum::<f32>(), 3.0);
}

#[test]
fn bad_meshes_name_their_cause() {
    let ply = format!("ply\nformat ascii 1.0\nelement vertex 1\n{XYZ}");
    assert_fails(read("a.STEP", "ISO-10303-21;"), "convert it to STL");
    assert_fails(read("a.ply", format!("{ply}end_header\n0 0 0\n")), "point cloud");
    assert_fails(read("a.ply", format!("{ply}{FACE}end_header\n0 0 0\n3 0 0 -1\n")), "does not exist");
    assert_fails(
        read("a.ply", format!("{ply}{FACE}end_header\n0 0 0\n").replace("face 1", "face 99999999999")),
        "cut off",
    );
    let textured = format!(
        "{ply}property float s\nproperty float t\ncomment TextureFile gone.png\n{FACE}end_header\n0 0 0 0 0\n3 0 0 0"
    );
    assert_fails(read("a.ply", textured), "gone.png");
    assert_fails(read("a.obj", "v 0 0 0\nf 1 2 3"), "OBJ");
    assert_fails(read("a.stl", &STL[..60]), "STL");
}

#[test]
fn damaged_meshes_never_panic() {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    for (name, whole) in [("a.ply", binary_ply()), ("a.obj", OBJ.into()), ("a.stl", STL.into())] {
        let is_refused = |_: &usize| {
            let mut bytes = whole.clone();
            bytes[random.random_range(0..whole.len())] = b"0123456789 -/\n\xff"[random.random_range(0..15)];
            read(name, bytes).is_err()
        };
        assert!((0..200).filter(is_refused).count() > 20, "{name}");
    }
}
