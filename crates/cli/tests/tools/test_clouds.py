import os
import resource
import shutil
import signal
import subprocess
import time

import laspy
import numpy as np
import pye57
import pyproj
import pytest
from plyfile import PlyData, PlyElement
from surveys import UTM, survey


def assert_whole(before, after):
    old, new = (np.frombuffer(las.points.array.tobytes(), "u1").reshape(len(las), -1) for las in (before, after))
    assert np.array_equal(old, new[:, :-8])
    # laspy's name for bytes that it finds no description of.
    for name in set(before.point_format.dimension_names) - {"ExtraBytes"}:
        assert np.array_equal(before[name], after["input_class" if name == "class" else name]), name
    assert np.array_equal(before.xyz, after.xyz)
    assert before.header.parse_crs() == after.header.parse_crs()
    assert (before.header.version, before.point_format.id) == (after.header.version, after.point_format.id)
    assert all(after.point_format.dimension_by_name(name).description for name in ("class", "instance"))


@pytest.mark.parametrize("version, point_format", [("1.2", 3), ("1.4", 7), ("1.4", 10)])
def test_las_keeps_everything(desk, street, version, point_format):
    before = survey(street, version, point_format)
    before.write(desk / "tile.las")
    desk.json("discover tile.las --format ply --out ply")
    desk.json("discover tile.las --format laz --out laz")
    desk.json("discover tile.las --out las")
    for name in ("las", "laz"):
        after = laspy.read(desk / f"{name}/clouds/tile.{name}")
        assert_whole(before, after)
        assert after.header.vlrs.get_by_id("surveyor")[0].record_data == b"kept"
        for label in ("class", "instance"):
            assert after[label].any() and np.array_equal(after[label], desk.ply("ply/clouds/tile.ply")[label])


def test_real_surveys_keep_everything(desk, formats):
    files = [
        file
        for file in formats.glob("*.la[sz]")
        if not any(word in file.name for word in ("4326", "no-points", "1.2r0"))
    ]
    assert len(files) >= 10
    for file in files:
        shutil.copy(file, desk.folder)
    for cloud in desk.json("discover . --out out")["clouds"]:
        assert_whole(laspy.read(desk / cloud["input"]), laspy.read(desk / cloud["output"]))
    coarse = [
        laspy.CopcReader.open(desk / folder / "laspy_simple.copc.laz").query(level=1) for folder in (".", "out/clouds")
    ]
    assert 0 < len(coarse[0]) < 1065 and np.array_equal(coarse[0].x, coarse[1].x)


@pytest.mark.parametrize("middle", ["ply", "pcd", "csv", "xyz"])
def test_attributes_units_and_crs_pass_through_other_formats(desk, street, middle):
    before = survey(street, crs=2263, metres_per_unit=1200 / 3937)
    before.write(desk / "tile.laz")
    desk.json(f"discover tile.laz --format {middle} --out middle")
    assert desk.json(f"info middle/clouds/tile.{middle}")["units"] == "US survey ft"
    desk.json("discover middle/clouds --format las --out back")
    after = laspy.read(desk / "back/clouds/tile.las")
    assert after.header.parse_crs() == before.header.parse_crs()
    assert np.abs(after.xyz - before.xyz).max() < 1e-8
    for name in ("intensity", "classification", "return_number", "red"):
        assert np.array_equal(before[name], after[name])
    stamps = (
        (np.uint64(after["stamp_high"]) << np.uint64(32)) + after["stamp_low"] if middle == "ply" else after["stamp"]
    )
    assert np.array_equal(np.uint64(stamps), before["stamp"])
    assert np.array_equal(after["class"], after["input_class_2"])


def test_unit_keys_that_overrule_a_code_give_a_crs_in_that_unit(desk, formats):
    desk.json(f"discover {formats / 'pdal_mvk-thin.las'} --format csv --out out")
    crs = pyproj.CRS((desk / "out/clouds/pdal_mvk-thin.prj").read_text())
    metres = pyproj.Transformer.from_crs(crs, 26995).transform(2_045_001.76, 1_267_501.19)
    assert np.allclose(metres, np.array([2_045_001.76, 1_267_501.19]) * 1200 / 3937, rtol=0, atol=1e-3)


def test_floats_are_exact_in_las_and_text(desk, street):
    scan = street.astype("f4")
    scan[:3, :3] = [[np.nan, 1, 2], [1e30, 0, 0], [0, 0, 0]]
    scan.tofile(desk / "scan.bin")
    desk.json("discover scan.bin --format laz --out out")
    las = laspy.read(desk / "out/clouds/scan.laz")
    kept = np.column_stack([las[f"input_{name}"] for name in ("x", "y", "z", "intensity")])
    assert np.array_equal(kept, scan, equal_nan=True)
    assert np.abs(las.xyz[2:] - scan[2:, :3]).max() < 1e-6 and list(las.withheld[:4]) == [1, 1, 0, 0]
    desk.json("discover scan.bin --format csv --out out")
    text = np.genfromtxt(desk / "out/clouds/scan.csv", delimiter=",", names=True)
    assert np.array_equal(np.c_[text["x"], text["y"], text["z"], text["intensity"].astype("f4")], scan, equal_nan=True)
    assert np.array_equal(text["instance"], las["instance"])


def test_posed_scans_of_e57_are_one_cloud(desk, street):
    halves, turn = [street[::2], street[1::2]], np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    with pye57.E57(str(desk / "site.e57"), mode="w") as e57:
        for number, half in enumerate(halves):
            station = np.array([30.0 + 30 * number, 0, 2])
            local = np.ascontiguousarray(((half[:, :3] - station) @ turn).T)
            fields = {
                "cartesianX": local[0],
                "cartesianY": local[1],
                "cartesianZ": local[2],
                "intensity": half[:, 3].copy(),
            }
            fields |= {f"color{name}": np.full(len(half), 200 + number, "u1") for name in ("Red", "Green", "Blue")}
            e57.write_scan_raw(fields, rotation=np.array([0.5**0.5, 0, 0, 0.5**0.5]), translation=station + UTM)
    desk.json("discover site.e57 --out out")
    cloud, whole = desk.ply("out/clouds/site.ply"), np.concatenate(halves)
    assert np.abs(np.c_[cloud["x"], cloud["y"], cloud["z"]] - UTM - whole[:, :3]).max() < 1e-5
    assert np.array_equal(cloud["intensity"], whole[:, 3].astype("f4"))
    assert np.array_equal(cloud["red"], 200 + cloud["scan_index"]) and cloud["scan_index"].sum() == len(halves[1])


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_full_disk_or_a_kill_spoils_nothing(desk, demo, street):
    street.astype("f4").tofile(desk / "generated-street.bin")
    desk.json("discover generated-street.bin --format csv --out out")
    earlier, line = contents(desk / "out"), f"discover {demo / 'generated-street.ply'} --format csv --out out"

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, 10_000_000))

    desk.fails(line, "generated-street.csv", "too large", preexec_fn=fill_the_disk, restore_signals=False)
    assert contents(desk / "out") == earlier

    with subprocess.Popen(desk.command(line), cwd=desk.folder, stdout=subprocess.DEVNULL) as process:
        while not list((desk / "out").glob(".scanlore-*/0")) and process.poll() is None:
            time.sleep(0.001)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert {path: data for path, data in contents(desk / "out").items() if not str(path).startswith(".")} == earlier
    desk.json("discover generated-street.bin --format csv --out out")
    assert contents(desk / "out") == earlier


@pytest.mark.parametrize("name", ["a.las", "a.laz", "a.ply", "a.pcd", "a.pts"])
def test_a_header_that_claims_too_much_is_refused_in_little_memory(desk, street, name):
    claimed = 200_000_000
    if name.startswith("a.la"):
        survey(street[:100], "1.2", 3).write(desk / name)
        with open(desk / name, "r+b") as file:
            os.pwrite(file.fileno(), claimed.to_bytes(4, "little"), 107)
    else:
        axes = "".join(f"property float {axis}\n" for axis in "xyz")
        fields = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F"
        header = {
            "a.ply": f"ply\nformat binary_little_endian 1.0\nelement vertex {claimed}\n{axes}end_header",
            "a.pcd": f"VERSION .7\n{fields}\nWIDTH {claimed}\nHEIGHT 1\nPOINTS {claimed}\nDATA ascii",
            "a.pts": claimed,
        }
        (desk / name).write_text(f"{header[name]}\n1 2 3\n")
    cap = lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))  # noqa: E731
    desk.fails(f"info {name} --threads 2", f"claims {claimed} points", preexec_fn=cap)


@pytest.mark.slow
@pytest.mark.parametrize("kind, shift", [("f4", 0), ("f8", UTM)])
def test_open3d_and_pcl_read_what_is_written(desk, street, kind, shift):
    import open3d

    xyz = (street[:, :3] + shift).astype(kind)
    points = np.rec.fromarrays([*xyz.T, street[:, 3].astype("f4")], names="x,y,z,intensity")
    PlyData([PlyElement.describe(points, "vertex")]).write(desk / "a.ply")
    for name in ("ply", "pcd", "xyz"):
        desk.json(f"discover a.ply --format {name} --out out")
        assert np.array_equal(open3d.io.read_point_cloud(str(desk / f"out/clouds/a.{name}")).points, xyz)
    ours = desk.ply("out/clouds/a.ply")
    labels = open3d.t.io.read_point_cloud(str(desk / "out/clouds/a.pcd")).point["instance"]
    assert np.array_equal(labels.numpy().ravel(), ours["instance"])
    for tool in ("pcl_ply2pcd out/clouds/a.ply b.pcd", "pcl_pcd2ply b.pcd b.ply", "pcl_pcd2ply out/clouds/a.pcd c.ply"):
        subprocess.run(tool.split(), cwd=desk.folder, check=True, capture_output=True)
    for name in ("b.ply", "c.ply"):
        assert all(np.array_equal(desk.ply(name)[field], ours[field]) for field in ours.dtype.names)
