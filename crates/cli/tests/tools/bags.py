"""Recordings, written by `rosbags`. Run as a program, it makes the small ones in `fixtures/`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START = 1_700_000_000
TYPES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}


class Bag:
    """Messages of ROS 1 or 2. Times are seconds from START."""

    def __init__(self, ros=2):
        self.ros, self.messages = ros, []
        self.store = get_typestore(Stores.ROS2_JAZZY if ros == 2 else Stores.ROS1_NOETIC)
        if ros == 1:
            tf = get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
            self.store.register(tf)

    def make(self, kind, *values):
        return self.store.types[kind.replace("/", "/msg/")](*values)

    def header(self, time, frame):
        stamp = self.make("builtin_interfaces/Time", *divmod(START * 10**9 + round(time * 1e9), 10**9))
        return self.make("std_msgs/Header", *([0] if self.ros == 1 else []), stamp, frame)

    def add(self, topic, time, kind, *values):
        self.messages.append((topic, START * 10**9 + round(time * 1e9), self.make(kind, *values)))

    def cloud(self, topic, time, frame, points, height=1, row_padding=0):
        fields = [
            self.make("sensor_msgs/PointField", name, at, TYPES[kind.str[1:]], 1)
            for name, (kind, at) in points.dtype.fields.items()
        ]
        rows = np.pad(np.frombuffer(points.tobytes(), "u1").reshape(height, -1), ((0, 0), (0, row_padding)))
        shape = (height, len(points) // height, fields, points.dtype["x"].str[0] == ">", points.itemsize, rows.shape[1])
        self.add(topic, time, "sensor_msgs/PointCloud2", self.header(time, frame), *shape, rows.ravel(), True)

    def image(self, topic, time, frame, pixels, encoding):
        data, (height, width) = np.frombuffer(pixels.tobytes(), "u1"), pixels.shape[:2]
        shape = (height, width, encoding, int(pixels.dtype.str[0] == ">"), len(data) // height)
        self.add(topic, time, "sensor_msgs/Image", self.header(time, frame), *shape, data)

    def compressed(self, topic, time, frame, form, data):
        self.add(topic, time, "sensor_msgs/CompressedImage", self.header(time, frame), form, np.frombuffer(data, "u1"))

    def camera(self, topic, frame, size, k, lens=(0, 0, 0, 0, 0)):
        k = np.array(k, float).reshape(3, 3)
        matrices = (np.array(lens, float), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel())
        region = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        self.add(
            topic, 0, "sensor_msgs/CameraInfo", self.header(0, frame), *size[::-1], "plumb_bob", *matrices, 0, 0, region
        )

    def tf(self, time, parent, child, shift, turn=(0.0, 0.0, 0.0, 1.0)):
        """A time of None is static."""
        parts = (self.make("geometry_msgs/Vector3", *shift), self.make("geometry_msgs/Quaternion", *turn))
        pose = self.make("geometry_msgs/Transform", *parts)
        link = self.make("geometry_msgs/TransformStamped", self.header(time or 0, parent), child, pose)
        self.add("/tf_static" if time is None else "/tf", time or 0, "tf2_msgs/TFMessage", [link])

    def save_folder(self, path, storage=StoragePlugin.MCAP, mode=CompressionMode.NONE):
        writer, connections = Writer(path, version=9, storage_plugin=storage), {}
        writer.set_compression(mode, CompressionFormat.ZSTD)
        with writer:
            for topic, time, message in self.messages:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=self.store)
                writer.write(connections[topic], time, self.store.serialize_cdr(message, message.__msgtype__))

    def save_file(self, path, compression=CompressionType.ZSTD, is_big_endian=False, **options):
        with open(path, "wb") as file:
            writer, channels = McapWriter(file, compression=compression, **options), {}
            writer.start(f"ros{self.ros}")
            for topic, time, message in self.messages:
                kind = message.__msgtype__
                if self.ros == 1:
                    name, encoding, data = kind.replace("/msg", ""), "ros1", self.store.serialize_ros1(message, kind)
                else:
                    name, encoding = kind, "cdr"
                    data = self.store.serialize_cdr(message, kind, little_endian=not is_big_endian)
                if topic not in channels:
                    schema = writer.register_schema(name, f"ros{self.ros}msg", b"")
                    channels[topic] = writer.register_channel(topic, encoding, schema)
                writer.add_message(channels[topic], time, bytes(data), time)
            writer.finish()


def small(ros):
    """One of each message: a cloud of four points, and a 4×2 frame whose depth camera is 5 cm to the side."""
    bag = Bag(ros)
    layout = {"names": ["ring", "x", "y", "z"], "formats": ["u2", "f4", "f4", "f4"], "offsets": [0, 4, 8, 12]}
    points = np.zeros(4, layout)
    points["ring"], points["x"], points["y"], points["z"] = 7, [1, 2, 3, 4], 5, 6
    bag.tf(None, "base", "colour", (0.0, 0.0, 1.0))
    bag.tf(None, "colour", "depth", (0.05, 0.0, 0.0))
    bag.tf(0.0, "odom", "base", (0.0, 0.0, 0.0))
    bag.tf(2.0, "odom", "base", (4.0, 0.0, 0.0))
    bag.cloud("/points", 0.5, "base", points, height=2)
    for name in ("colour", "depth"):
        bag.camera(f"/{name}/camera_info", name, (4, 2), [20, 0, 1.5, 0, 20, 0.5, 0, 0, 1])
    bag.image("/colour/image_raw", 1.005, "colour", np.full((2, 4, 3), (1, 2, 3), "u1"), "bgr8")
    bag.image("/depth/image_raw", 1.0, "depth", np.full((2, 4), 1000, "u2"), "16UC1")
    return bag


if __name__ == "__main__":
    fixtures = Path(sys.argv[1])
    small(1).save_file(fixtures / "ros1.mcap", use_chunking=False, enable_crcs=False)
    small(2).save_file(fixtures / "ros2-lz4.mcap", CompressionType.LZ4)
    with tempfile.TemporaryDirectory() as folder:
        small(2).save_folder(Path(folder) / "bag")
        (fixtures / "ros2.mcap").write_bytes(next(Path(folder).glob("bag/*.mcap")).read_bytes())
