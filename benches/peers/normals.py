"""small_gicp's normals from 16 neighbours: `normals.py SCAN.bin THREADS` prints the median milliseconds."""

import statistics
import sys
import time

import numpy as np
import small_gicp


def main(scan: str, threads: int) -> None:
    points = np.fromfile(scan, "<f4").reshape(-1, 4)[:, :3].astype(float)
    times = []
    for _ in range(9):
        cloud = small_gicp.PointCloud(points)
        start = time.perf_counter()
        tree = small_gicp.KdTree(cloud, num_threads=threads)
        small_gicp.estimate_normals(cloud, tree, num_neighbors=16, num_threads=threads)
        times.append(time.perf_counter() - start)
    print(1000 * statistics.median(times))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
