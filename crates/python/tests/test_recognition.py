import itertools

import numpy as np
import pytest
import scanlore

K = np.array([[300.0, 0, 160], [0, 300, 120], [0, 0, 1]])
HALF, EYE_HEIGHT = np.array([0.1, 0.06, 0.075]), 0.6
TRIANGLES = [0, 1, 3, 0, 3, 2, 4, 7, 5, 4, 6, 7, 0, 5, 1, 0, 4, 5, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 7, 3, 1, 5, 7]
WORLD_FROM_BOX = np.array([[0.8, -0.6, 0, 1.0], [0.6, 0.8, 0, 0.3], [0, 0, 1, HALF[2]], [0, 0, 0, 1]])


def world_from_camera(x, y, heading, pan, tilt):
    yaw = heading + pan
    right = np.array([np.sin(yaw), -np.cos(yaw), 0])
    forward = np.array([np.cos(yaw) * np.cos(tilt), np.sin(yaw) * np.cos(tilt), np.sin(tilt)])
    return np.r_[np.c_[right, np.cross(forward, right), forward, [x, y, EYE_HEIGHT]], [[0, 0, 0, 1]]]


def view(stance, seed=0):
    """The depth in metres of a box in a bare room, and a colour image."""
    rays = np.dstack([*np.meshgrid(np.arange(320), np.arange(240)), np.ones((240, 320))]) @ np.linalg.inv(K).T

    def crossing(pose, low, high):
        ends = (np.array([low, high]) - pose[:3, 3])[:, None, None] / (rays @ pose[:3, :3].T + 1e-12)
        return ends.min(0).max(-1), ends.max(0).min(-1)

    walls = crossing(world_from_camera(*stance), (-2, -2.5, 0), (3, 2.5, 2.5))[1]
    near, far = crossing(np.linalg.inv(WORLD_FROM_BOX) @ world_from_camera(*stance), -HALF, HALF)
    is_box = (0 < near) & (near < far)
    depth = np.where(is_box, near, walls) + np.random.default_rng(seed).normal(0, 0.0005, walls.shape)
    return depth, np.where(is_box[..., None], (200, 40, 30), (120, 120, 120)).astype("u1")


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    corners, path = (
        np.array(list(itertools.product((-1, 1), repeat=3))) * HALF,
        tmp_path_factory.mktemp("box") / "a.model",
    )
    colours = np.tile(np.uint8([200, 40, 30]), (8, 1))
    scanlore.Model(corners, np.reshape(TRIANGLES, (-1, 3)), colours=colours, name="box").save(path)
    return scanlore.Model.load(path)


def test_a_box_is_tracked_in_any_kind_of_image(box):
    tracker = scanlore.Tracker([box], particles=64)
    for step in range(4):
        stance = (0.3 + 0.01 * step, 0, 0.3, 0, -0.6)
        (depth, colour), pose = view(stance, step), np.linalg.inv(world_from_camera(*stance))
        if step % 2:
            depth, colour = np.asfortranarray((depth * 5000).round().astype("u2")), colour[..., ::-1]
        options = {"bgr": True, "depth_scale": 0.0002} if step % 2 else {}
        frame = scanlore.Frame(depth, K, colour, time=step / 30, camera_from_world=pose, **options)
        for best, *_ in (tracker.track(frame), tracker.locate(frame)):
            assert (best.object, best.id, best.state, best.covariance.shape) == (0, 1, "found", (6, 6))
            assert np.abs(best.camera_from_object[:3, 3] - (pose @ WORLD_FROM_BOX)[:3, 3]).max() < 0.005
    assert box.name == "box" and box.diameter == pytest.approx(2 * np.linalg.norm(HALF), rel=0.01)


def test_a_search_finds_the_box(box):
    search = scanlore.Search(box, robot={"camera_height": EYE_HEIGHT}, sector={"range": 2, "height": 0.3})
    stance = (0, 0, 0, -1.2, 0)
    for number in range(60):
        depth, colour = view(stance, number)
        action = search.step(scanlore.Frame(depth, K, colour, time=number), stance)
        if action.order != "move":
            break
        stance = action.goal
    assert number > 0 and action.order == "found", action.reason
    assert np.abs(action.world_from_object[:3, 3] - WORLD_FROM_BOX[:3, 3]).max() < 0.02

    stalled = scanlore.Search(box)
    assert [stalled.no_frame().order for _ in range(3)] == ["look", "look", "gave_up"]


def test_frames_that_cannot_be_used_say_why(box):
    depth, colour = view((0, 0, 0, 0, 0))
    for arguments, options, words in [
        ((depth.astype("i4"), K), {}, "uint16"),
        ((depth, K.T), {}, "camera_matrix"),
        ((depth, K, colour[1:]), {}, "shape"),
        ((depth, K, colour / 255), {}, "uint8"),
        ((depth, K), {"camera_from_world": WORLD_FROM_BOX.T}, "row by row"),
        ((depth * 1000, K), {}, "depth"),
    ]:
        with pytest.raises(ValueError, match=words):
            scanlore.Tracker([box]).track(scanlore.Frame(*arguments, **options))


@pytest.mark.skipif("sift" not in scanlore.CUES, reason="needs the build with OpenCV")
def test_the_image_cues_work_beside_cv2(box):
    import cv2

    depth, colour = view((0.3, 0, 0.3, 0, -0.6))
    frame = scanlore.Frame(depth, K, cv2.cvtColor(colour, cv2.COLOR_RGB2BGR), bgr=True)
    assert scanlore.Tracker([box], all_cues=True).locate(frame)[0].state == "found"
    assert cv2.Canny(colour, 20, 60).any()
