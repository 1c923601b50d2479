"""Poses from OpenCV and Open3D: `pose.py sift|ppf SET` on a BOP folder.

It prints a line for each target: frame index, object index, milliseconds, and a 3x4 pose in metres if it has one.
The time runs from the decoded images, and leaves out the preparing of models.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open3d as o3d
import trimesh

Array = np.ndarray[Any, Any]
Cloud = Any
Mesh = Any
Proposer = Callable[[Array, Array, Cloud], list[Array]]
REGISTRATION = o3d.pipelines.registration
OPENCV: Any = cv2
SIFT = OPENCV.SIFT_create()
SIDE = 360


def as_cloud(points: Array) -> Cloud:
    return o3d.geometry.PointCloud(o3d.utility.Vector3dVector(np.asarray(points, float)))


def with_normals(cloud: Cloud, spacing: float) -> Array:
    thinned = cloud.voxel_down_sample(spacing).normalize_normals()
    thinned = thinned.random_down_sample(min(1.0, 6000 / len(thinned.points)))
    return np.hstack([thinned.points, thinned.normals], dtype=np.float32)


def features(grey: Array, points: Array, mask: Array) -> tuple[Array, Array]:
    """Descriptors, and the 3D point of each."""
    keypoints, descriptors = SIFT.detectAndCompute(grey, mask.astype(np.uint8))
    return descriptors, np.array([points[round(key.pt[1]), round(key.pt[0])] for key in keypoints])


def sift_proposer(mesh: Mesh, size: float) -> Proposer:
    """Matches each of 42 rendered views, and fits one pose to all the matches by RANSAC."""
    is_textured = mesh.visual.kind == "texture"
    texture = np.array(mesh.visual.material.image.convert("L").resize((1024, 1024))) if is_textured else np.zeros(0)
    paint = mesh.visual.uv if is_textured else mesh.visual.vertex_colors[:, :3]
    scene, views = o3d.t.geometry.RaycastingScene(), []
    scene.add_triangles(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32))
    for direction in trimesh.creation.icosphere(1).vertices:
        rays = scene.create_rays_pinhole(20, [0, 0, 0], list(3 * size * direction), [0.2, 0.1, 1], SIDE, SIDE)
        cast = scene.cast_rays(rays)
        covered = np.isfinite(cast["t_hit"].numpy())
        corners = mesh.faces[np.where(covered, cast["primitive_ids"].numpy(), 0)]
        shares = cast["primitive_uvs"].numpy()
        shares = np.dstack([1 - shares.sum(2), shares])
        values, points = (np.einsum("yxc,yxcv->yxv", shares, table[corners]) for table in (paint, mesh.vertices))
        place = (values.clip(0, 1) * 1023).astype(int)
        grey = texture[1023 - place[..., 1], place[..., 0]] if is_textured else values.mean(2)
        inside = OPENCV.erode(covered.astype(np.uint8), np.ones((5, 5)))
        views.append(features((grey * covered).astype(np.uint8), points, inside))

    def propose(grey: Array, points: Array, _: Cloud) -> list[Array]:
        descriptors, seen = features(grey, points, points[..., 2] > 0)
        ours, theirs = [], []
        for own_descriptors, own in views:
            matches = OPENCV.BFMatcher().knnMatch(own_descriptors, descriptors, 2) if len(own) and len(seen) > 1 else []
            for best, second in matches:
                if best.distance < 0.8 * second.distance:
                    ours.append(own[best.queryIdx])
                    theirs.append(seen[best.trainIdx])
        if len(ours) < 3:
            return []
        pairs = o3d.utility.Vector2iVector([[index, index] for index in range(len(ours))])
        checks = [REGISTRATION.CorrespondenceCheckerBasedOnEdgeLength(0.9)]
        clouds = as_cloud(np.array(ours)), as_cloud(np.array(theirs))
        return [
            REGISTRATION.registration_ransac_based_on_correspondence(*clouds, pairs, 10, checkers=checks).transformation
        ]

    return propose


def ppf_proposer(surface: Cloud, size: float) -> Proposer:
    """OpenCV's point pairs, on the scene without its largest plane."""
    detector = OPENCV.ppf_match_3d_PPF3DDetector(0.07, 0.05)
    detector.trainModel(with_normals(surface, size / 40))

    def propose(_grey: Array, _points: Array, scene: Cloud) -> list[Array]:
        _, on_plane = scene.segment_plane(8, 3, 200)
        rest = with_normals(scene.select_by_index(on_plane, invert=True), 0.07 * size)
        return [found.pose for found in detector.match(rest, 0.2, 0.01)[:30]]

    return propose


@cache
def prepare(method: str, path: Path, size: float) -> tuple[Cloud, Proposer]:
    mesh: Mesh = trimesh.load(path, process=False)
    samples, faces = trimesh.sample.sample_surface(mesh, 20_000, seed=0)[:2]
    surface = as_cloud(samples)
    surface.normals = o3d.utility.Vector3dVector(mesh.face_normals[faces].copy())
    surface = surface.voxel_down_sample(size / 40).normalize_normals()
    return surface, sift_proposer(mesh, size) if method == "sift" else ppf_proposer(surface, size)


def fit(surface: Cloud, scene: Cloud, pose: Array) -> tuple[float, Array]:
    """Point-to-plane ICP of the side that faces the camera, coarse and then fine."""
    placed = o3d.geometry.PointCloud(surface).transform(pose)
    front = surface.select_by_index(np.flatnonzero(np.einsum("ij,ij->i", placed.points, placed.normals) < 0))
    around, fitness = scene.crop(o3d.geometry.AxisAlignedBoundingBox(pose[:3, 3] - 200, pose[:3, 3] + 200)), 0.0
    for millimetres in [12, 5] if front.has_points() and around.has_points() else []:
        method = REGISTRATION.TransformationEstimationPointToPlane()
        result = REGISTRATION.registration_icp(front, around, millimetres, pose, method)
        pose, fitness = result.transformation, result.fitness
    return fitness, pose


def locate(surface: Cloud, propose: Proposer, grey: Array, depth: Array, camera: list[float]) -> Array | None:
    rows, columns = np.indices(depth.shape)
    points = np.dstack([(columns - camera[2]) / camera[0] * depth, (rows - camera[5]) / camera[4] * depth, depth])
    scene = as_cloud(points[(depth > 0) & (depth < 1500)]).voxel_down_sample(4)
    scene.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(24))
    scene.orient_normals_towards_camera_location()
    fits = [fit(surface, scene, pose) for pose in propose(grey, points, scene)]
    return max(fits, key=lambda scored: scored[0])[1] if fits else None


def main(method: str, root: Path) -> None:
    o3d.utility.random.seed(0)
    targets = json.loads((root / "test_targets_bop19.json").read_text())
    infos = json.loads((root / "models/models_info.json").read_text())
    frames, objects = sorted({(row["scene_id"], row["im_id"]) for row in targets}), sorted(map(int, infos))
    for row in targets:
        scene, frame, object_id = root / f"test/{row['scene_id']:06}", row["im_id"], row["obj_id"]
        camera = json.loads((scene / "scene_camera.json").read_text())[str(frame)]
        grey = OPENCV.imread(str(scene / f"rgb/{frame:06}.png"), cv2.IMREAD_GRAYSCALE)
        depth = OPENCV.imread(str(scene / f"depth/{frame:06}.png"), cv2.IMREAD_UNCHANGED) * camera["depth_scale"]
        model = prepare(method, root / f"models/obj_{object_id:06}.ply", infos[str(object_id)]["diameter"])
        start = time.perf_counter()
        pose = locate(*model, grey, depth, camera["cam_K"])
        milliseconds = (time.perf_counter() - start) * 1000
        values = np.zeros(0) if pose is None else (pose[:3] / [1, 1, 1, 1000]).ravel()
        print(frames.index((row["scene_id"], frame)), objects.index(object_id), milliseconds, *values)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
