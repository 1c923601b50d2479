"""Other readers: `read.py POINTS.bin FOLDER` writes the points in each format, with those libraries' own writers.

For each file and reader it prints the file's name, the reader's, and its least milliseconds, parted by tabs.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import laspy
import numpy as np
import open3d
import pye57
from numpy.typing import NDArray


def write(points: NDArray[np.float32], folder: Path) -> None:
    cloud = open3d.t.geometry.PointCloud(points[:, :3].copy())
    cloud.point["intensity"] = points[:, 3:].copy()
    for name in ("binary.pcd", "ascii.pcd", "compressed.pcd", "binary.ply", "ascii.ply"):
        open3d.t.io.write_point_cloud(
            str(folder / name), cloud, write_ascii="ascii" in name, compressed="compr" in name
        )
    open3d.io.write_point_cloud(str(folder / "text.xyz"), cloud.to_legacy())
    open3d.io.write_point_cloud(str(folder / "text.pts"), cloud.to_legacy())
    las = laspy.create(point_format=6)
    las.header.scales = np.full(3, 0.001)
    las.xyz, las.intensity, las.gps_time = points[:, :3], points[:, 3] * 65_535, np.arange(len(points)) * 1e-6
    for name in ("survey.las", "survey.laz"):
        las.write(folder / name)
    with pye57.E57(str(folder / "scan.e57"), mode="w") as e57:
        names = ("cartesianX", "cartesianY", "cartesianZ", "intensity")
        e57.write_scan_raw({name: column.astype(float) for name, column in zip(names, points.T, strict=True)})


def readers(path: Path) -> dict[str, Callable[[str], Any]]:
    if path.suffix in (".las", ".laz"):
        return {"laspy": laspy.read}
    if path.suffix == ".e57":
        return {"pye57": lambda name: pye57.E57(name).read_scan_raw(0)}
    return {"Open3D": open3d.io.read_point_cloud, "Open3D's tensor reader": open3d.t.io.read_point_cloud}


def milliseconds(read: Callable[[str], Any], path: Path) -> float:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        start = time.perf_counter()
        read(str(path))
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main(source: Path, folder: Path) -> None:
    write(np.fromfile(source, "<f4").reshape(-1, 4), folder)
    for path in sorted(folder.iterdir()):
        for name, read in readers(path).items():
            print(path.name, name, milliseconds(read, path), sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
