"""What a practitioner scripts today: `discover.py OUT_DIR CLOUD...`.

Ground by Patchwork++ on KITTI scans and by a cloth filter on the rest, instances by HDBSCAN, size and
eigenvalue features, and 19 classes by k-means. For the n-th cloud it writes OUT_DIR/n, with a class and
an instance for each point as 32-bit integers. It prints its compute time in milliseconds.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import CSF
import hdbscan
import laspy
import numpy as np
import pgeof
import pypatchworkpp
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans

Array = NDArray[Any]


@dataclass
class Scan:
    is_ground: Array
    instances: Array
    features: list[list[float]]


def read_points(path: Path) -> Array:
    if path.suffix == ".bin":
        return np.fromfile(path, "<f4").reshape(-1, 4)[:, :3].astype(float)
    if path.suffix in (".las", ".laz"):
        return np.asarray(laspy.read(path).xyz)
    header, body = path.read_bytes().split(b"DATA binary\n", 1)
    if b"FIELDS x y z\n" not in header:
        raise SystemExit(f"{path}: the peer reads binary PCD with x, y and z alone")
    return np.frombuffer(body, "<f4").reshape(-1, 3).astype(float)


def find_ground(path: Path, points: Array) -> Array:
    is_ground = np.zeros(len(points), bool)
    if path.suffix == ".bin":
        patchwork = pypatchworkpp.patchworkpp(pypatchworkpp.Parameters())
        patchwork.estimateGround(np.fromfile(path, "<f4").reshape(-1, 4))
        is_ground[np.ravel(patchwork.getGroundIndices())] = True
    else:
        cloth, indices = CSF.CSF(), CSF.VecInt()
        cloth.params.cloth_resolution, cloth.params.class_threshold = 1.0, 0.25
        cloth.setPointCloud(points)
        cloth.do_filtering(indices, CSF.VecInt(), False)
        is_ground[list(indices)] = True
    return is_ground


def thin(points: Array, size: float) -> tuple[Array, Array]:
    """The voxels' centroids, and each point's voxel."""
    cells = ((points - points.min(0)) / size).astype(np.int64)
    _, voxel, counts = np.unique(cells @ [1 << 42, 1 << 21, 1], return_inverse=True, return_counts=True)
    return np.stack([np.bincount(voxel, axis) / counts for axis in points.T], 1), voxel


def describe(points: Array, heights: Array, shapes: Array) -> list[float]:
    plan = points[:, :2] - points[:, :2].mean(0)
    extent = np.ptp(plan @ np.linalg.eigh(plan.T @ plan)[1], axis=0) + 0.1
    top, bottom = max(heights.max(), 0.1), max(heights.min(), 0) + 0.5
    scatter, levelness = shapes[:, 2].mean(), abs(shapes[:, 6]).mean()
    return [*np.log(extent), 2 * np.log(top), 1.5 * np.log(bottom), 8 * scatter, 4 * levelness]


def segment(path: Path, points: Array) -> Scan:
    points = points - points.mean(0).round()
    is_ground = find_ground(path, points)
    floor, _ = thin(points[is_ground], 0.5)
    rest, voxel = thin(points[~is_ground], 0.1)
    heights = rest[:, 2] - floor[cKDTree(floor[:, :2]).query(rest[:, :2])[1], 2]
    segments = hdbscan.HDBSCAN(min_cluster_size=20, min_samples=1, core_dist_n_jobs=2).fit_predict(rest)
    near, _ = pgeof.knn_search(rest.astype("f4"), rest.astype("f4"), 16)
    shapes = pgeof.compute_features(rest.astype("f4"), near.ravel(), np.arange(0, near.size + 1, 16, dtype="u4"))
    order = np.argsort(segments, kind="stable")
    groups = np.split(order, np.searchsorted(segments[order], np.arange(segments.max() + 1)))[1:]
    instances = np.zeros(len(points), int)
    instances[~is_ground] = segments[voxel] + 1
    return Scan(is_ground, instances, [describe(rest[group], heights[group], shapes[group]) for group in groups])


def main(out: Path, paths: list[Path]) -> None:
    clouds = [read_points(path) for path in paths]
    start = time.perf_counter()
    scans = [segment(path, points) for path, points in zip(paths, clouds, strict=True)]
    kinds = KMeans(19, n_init=3, random_state=0).fit_predict([row for scan in scans for row in scan.features]) + 2
    seconds = time.perf_counter() - start
    for number, scan in enumerate(scans):
        own, kinds = kinds[: len(scan.features)], kinds[len(scan.features) :]
        classes = np.where(scan.is_ground, 1, np.r_[0, own][scan.instances])
        np.stack([classes, scan.instances], 1).astype("<u4").tofile(out / str(number))
    print(1000 * seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(path) for path in sys.argv[2:]])
