import io
import json
import re
import struct

import numpy as np
import pytest
from bags import Bag, CompressionMode, CompressionType, StoragePlugin
from PIL import Image

FIELDS = ("x", "y", "z", "intensity")
# A quarter turn about z.
QUARTER = (0.0, 0.0, 0.5**0.5, 0.5**0.5)


def records(table, order="<"):
    points = np.zeros(
        len(table), {"names": FIELDS, "formats": [f"{order}f4"] * 4, "offsets": [0, 4, 8, 16], "itemsize": 32}
    )
    for name, column in zip(FIELDS, table.T, strict=True):
        points[name] = column
    return points


@pytest.mark.parametrize("way", ["folder", "each message packed", "ros1", "lz4 and big-endian", "split"])
def test_each_cloud_comes_back_whole(desk, street, way):
    scans, bag = [street[:6000], street[6000:9000]], Bag(1 if way == "ros1" else 2)
    for time, scan in enumerate(scans):
        bag.cloud("/lidar", time, "lidar", records(scan, ">" if "big" in way else "<"), height=3, row_padding=8)
    name = "drive" if way in ("folder", "each message packed", "split") else "drive.mcap"
    if name == "drive":
        bag.save_folder(desk / name, mode=CompressionMode.MESSAGE if "packed" in way else CompressionMode.NONE)
    else:
        bag.save_file(desk / name, CompressionType.LZ4 if "lz4" in way else CompressionType.ZSTD, "big" in way)
    if way == "split":
        next((desk / name).glob("*.mcap")).unlink()
        for number, message in zip((9, 10), list(bag.messages), strict=True):
            bag.messages = [message]
            bag.save_file(desk / f"drive/drive_{number}.mcap")
    assert desk.json(f"info {name}")["topics"] == [{"name": "/lidar", "kind": "sensor_msgs/PointCloud2", "messages": 2}]
    desk.json(f"discover {name} --out out")
    desk.json(f"classify --catalogue out/catalogue.json {name} --out again")
    for folder in ("out", "again"):
        for number, scan in enumerate(scans):
            cloud = desk.ply(f"{folder}/clouds/drive/{number:06}.ply")
            assert np.array_equal(np.column_stack([cloud[name] for name in FIELDS]), scan.astype("f4"))
            assert cloud["class"].any()


def test_tf_joins_the_scans_of_a_moving_sensor(desk, street):
    bag = Bag()
    bag.tf(None, "base", "lidar", (0.0, 0.0, 2.0), QUARTER)
    for time in (0.0, 4.0):
        bag.tf(time, "map", "base", (500_000 + 5 * time, 0.0, 0.0))
    for time in (-5, 1, 3):
        x, y, z, intensity = street.T
        bag.cloud("/lidar", time, "lidar", records(np.c_[y, 5 * time - x, z - 2, intensity]))
    bag.save_folder(desk / "drive")
    assert desk.json("discover drive --frame map --out map")["unplaced"] == 1
    first, second = (desk.ply(f"map/clouds/drive/{number:06}.ply")["instance"] for number in (1, 2))
    assert first.any() and np.mean(first == second) > 0.999

    # A frame that rides with the sensor turns the scans, and must not pile them up.
    desk.json("discover drive --frame base --out base")
    first, second = (desk.ply(f"base/clouds/drive/{number:06}.ply")["instance"] for number in (1, 2))
    assert set(first) & set(second) == {0}
    desk.fails("discover drive --frame mop --out failed", '"mop"', '"base", "lidar", "map"')


def test_other_recordings_get_a_way_forward(desk, street):
    bag = Bag()
    for topic in ("/front", "/rear"):
        bag.cloud(topic, 0, "lidar", records(street[:100]))
    bag.save_folder(desk / "two")
    bag.save_folder(desk / "old", StoragePlugin.SQLITE3)
    (desk / "older.bag").write_bytes(b"#ROSBAG V2.0\n")
    desk.fails("discover two --out failed", "--topic", "/front", "/rear")
    assert len(desk.json("discover two --topic rear --out out")["clouds"]) == 1
    desk.fails("locate two --out failed", "no depth topic", "/front")
    for name, source in [("old", "old"), ("old/old.db3", "old"), ("older.bag", "older.bag")]:
        for command in (f"info {name}", f"discover {name} --out failed", f"track {name} --out failed"):
            desk.fails(command, f"rosbags-convert --src '{source}'")


@pytest.fixture(scope="module")
def table(demo):
    """The first frames of the generated table, its camera, and the options that name one of its objects."""
    folder = demo / "generated-table"
    frames = [[np.array(Image.open(folder / kind / f"{n:06}.png")) for kind in ("rgb", "depth")] for n in range(3)]
    k = json.loads(re.search(r"\[.*\]", (folder / "camera.yaml").read_text())[0])
    demo.json("learn generated-table/meshes/carton.ply --out carton.model")
    return frames, k, f"--model {demo / 'carton.model'} --no-overlays"


def poses(desk, folder):
    lines = [json.loads(line) for line in (desk / folder / "frames.jsonl").read_text().splitlines()]
    return np.array([line["objects"][0]["instances"][0]["pose"] for line in lines])


@pytest.fixture(scope="module")
def expected(demo, table):
    demo.json(f"locate generated-table {table[2]} --out located")
    return poses(demo, "located")[:3]


def encoded(pixels, form):
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, form, quality=95)
    return out.getvalue()


def add_colour(bag, time, rgb, way):
    if way in ("JPEG", "PNG"):
        bag.compressed("/camera/color/image_raw/compressed", time, "colour", way.lower(), encoded(rgb, way))
        return
    if way == "bayer_grbg8":
        rows, columns = np.indices(rgb.shape[:2])
        pixels = rgb[rows, columns, np.array([[1, 0], [2, 1]])[rows % 2, columns % 2]]
    elif way == "yuv422":
        yuv = rgb @ np.array([[0.257, 0.504, 0.098], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]]).T + (
            16,
            128,
            128,
        )
        pixels = np.dstack([yuv[:, ::2, 1:].reshape(rgb.shape[:2]), yuv[..., 0]]).round().astype("u1")
    else:
        pixels = rgb[..., ::-1] if way == "bgr8" else rgb
    bag.image("/camera/color/image_raw", time, "colour", pixels, way)


def add_depth(bag, time, millimetres, way):
    topic, metres = "/camera/aligned_depth_to_color/image_raw", np.where(millimetres > 0, millimetres / 1000, np.nan)
    if way == "32FC1":
        bag.image(topic, time, "colour", metres.astype("f4"), way)
    elif way == "16UC1":
        bag.image(topic, time, "colour", millimetres.astype(">u2"), way)
    else:
        counts = np.nan_to_num(10_100 / metres - 1009).round() if way.startswith("32") else millimetres
        data = struct.pack("<iff", 0, 10_100, -1009) + encoded(counts.astype("u2"), "PNG")
        bag.compressed(f"{topic}/compressedDepth", time, "colour", way, data)


def filmed(table, ros=2, colour="rgb8", depth="16UC1"):
    (frames, k, _), bag = table, Bag(ros)
    bag.camera("/camera/color/camera_info", "colour", frames[0][1].shape[::-1], k)
    # A colour image with no partner, so that pairing in order would go wrong.
    add_colour(bag, -0.1, np.zeros_like(frames[0][0]), colour)
    for number, (rgb, millimetres) in enumerate(frames):
        add_depth(bag, number / 10, millimetres, depth)
        add_colour(bag, number / 10 + 0.004, rgb, colour)
    return bag


@pytest.mark.parametrize(
    "ros, colour, depth, slack",
    [
        (2, "rgb8", "16UC1", 1e-3),
        (1, "bgr8", "32FC1", 1e-3),
        (2, "PNG", "16UC1; compressedDepth png", 1e-3),
        (1, "JPEG", "32FC1; compressedDepth", 0.02),
        (2, "bayer_grbg8", "16UC1", 0.02),
        (2, "yuv422", "16UC1", 0.02),
    ],
)
def test_a_recording_gives_the_poses_of_its_images(desk, table, expected, ros, colour, depth, slack):
    filmed(table, ros, colour, depth).save_file(desk / "table.mcap")
    desk.json(f"locate table.mcap {table[2].replace('--no-overlays', '')} --out out")
    assert np.abs(poses(desk, "out") - expected).max() < slack
    picture = np.array(Image.open(desk / "out/overlays/000000/000000.jpg"), float)
    assert np.abs(picture - table[0][0][0]).mean() < 6


def test_poses_are_given_in_any_frame(desk, table, expected):
    bag = filmed(table)
    bag.tf(None, "base", "colour", (0.0, 0.0, 1.0), QUARTER)
    for time in (0.0, 1.0):
        bag.tf(time, "map", "base", (5_000_000 + time, 0.0, 0.0))
    bag.save_folder(desk / "table")
    for command, slack in [("locate", 1e-3), ("track --no-odometry", 0.03)]:
        desk.json(f"{command} table {table[2]} --frame map --out out")
        for number, (pose, own) in enumerate(zip(poses(desk, "out"), expected, strict=True)):
            map_from_camera = np.array([[0, -1, 0, 5_000_000 + number / 10], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]])
            assert np.abs(pose - map_from_camera @ own).max() < slack
    shift = (desk / "out/poses.csv").read_text().splitlines()[-1].split(",")[5]
    assert np.allclose(np.array(shift.split(), float), 1000 * pose[:3, 3], rtol=0, atol=0.01)
    desk.fails(f"locate table {table[2]} --frame world --out failed", '"world"', '"map"')


def test_depth_from_another_camera_is_registered_by_tf(desk, table, expected):
    (frames, k, model), bag = table, Bag()
    height, width = frames[0][1].shape
    # The depth camera is mounted upside down, and has half the pixels.
    turned = [k[0] / 2, 0, (width - 1 - k[2]) / 2, 0, k[4] / 2, (height - 1 - k[5]) / 2, 0, 0, 1]
    bag.camera("/camera/color/camera_info", "colour", (width, height), k)
    bag.camera("/camera/depth/camera_info", "depth", (width // 2, height // 2), turned)
    add_colour(bag, 0, frames[0][0], "rgb8")
    bag.image("/camera/depth/image_rect_raw", 0, "depth", frames[0][1][::-2, ::-2].astype("u2"), "16UC1")
    bag.save_file(desk / "apart.mcap")
    desk.fails(f"locate apart.mcap {model} --out failed", "not registered", "--colour-topic none")
    assert desk.json(f"locate apart.mcap {model} --colour-topic none --out alone")["frames"] == 1
    bag.tf(None, "colour", "depth", (0.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))
    bag.save_file(desk / "rig.mcap")
    desk.json(f"locate rig.mcap {model} --out out")
    assert np.abs(poses(desk, "out") - expected[:1]).max() < 0.02
