import ast
import multiprocessing
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
import scanlore

UTM = np.array([512_000.0, 5_412_352.0, 320.0])


def grid(*axes):
    return np.stack(np.meshgrid(*axes), -1).reshape(-1, 3)


def yard(seed):
    """A floor with three posts and three sheds, and for each point 1, 2 or 3 for those kinds."""
    random, sheet = np.random.default_rng(seed), np.arange(0.0, 2.05, 0.08)
    angles, heights = (axis.ravel() for axis in np.meshgrid(np.arange(8) * np.pi / 4, np.arange(0, 4, 0.08)))
    post = np.c_[0.12 * np.cos(angles), 0.12 * np.sin(angles), heights]
    shed = np.concatenate([grid(sheet, [0, 2], sheet), grid([0, 2], sheet, sheet), grid(sheet, sheet, [2])])
    parts = [grid(np.arange(0, 24, 0.2), np.arange(0, 12, 0.2), [0])]
    parts += [
        thing + (3 + 7 * index + random.random(), y, 0) for thing, y in ((post, 2), (shed, 7)) for index in range(3)
    ]
    kinds = np.repeat([1, 2, 2, 2, 3, 3, 3], [len(part) for part in parts])
    return np.concatenate(parts) + random.normal(0, 0.005, (len(kinds), 3)), kinds


def agreement(classes, kinds):
    return sum(np.bincount(kinds[classes == own]).max() for own in np.unique(classes)) / len(kinds)


def test_normals_match_a_plain_reference_in_any_layout():
    points = (yard(0)[0][::17] * 1024).round() / 1024
    nearest = np.argsort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)[:, :10]
    offsets = points[nearest] - points[nearest].mean(1, keepdims=True)
    expected = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1][..., 0]
    normals = scanlore.normals(points, k=10)
    assert normals.shape == points.shape and np.mean(np.abs((normals * expected).sum(1)) > 0.9999) > 0.99

    packed = np.zeros(len(points), [("ring", "u1"), ("xyz", "f4", 3)])
    packed["xyz"] = points
    wide = np.c_[points, points].astype("f4")
    layouts = [
        np.asfortranarray(points),
        wide[:, 3:],
        packed["xyz"],
        points.astype(">f8"),
        points.tolist(),
        points + UTM,
    ]
    assert all(np.array_equal(scanlore.normals(layout, 10), normals) for layout in layouts)
    assert np.array_equal(scanlore.normals(points[::-1].copy()[::-1], 10), normals)
    assert np.isnan(scanlore.normals(np.r_[points, [[np.inf, 0, 0]]])[-1]).all()
    assert scanlore.normals(np.zeros((0, 3))).shape == (0, 3)


def test_the_tree_nests_and_has_features():
    points, kinds = yard(0)
    tree = scanlore.tree(points, intensity=kinds)
    assert len(tree) >= 6 and scanlore.features(tree).shape[0] == len(tree)
    assert np.mean(tree.places[kinds == 1] == -1) > 0.95 and tree.counts.sum() == (tree.places >= 0).sum()
    assert np.abs(tree.heights[tree.places] - points[:, 2])[tree.places >= 0].max() < 0.15
    for segment, (parent, (start, end)) in enumerate(zip(tree.parents, tree.spans, strict=True)):
        assert np.array_equal(tree.members(segment), tree.order[start:end])
        assert parent == -1 or set(tree.members(segment)) <= set(tree.members(parent))


def test_classes_are_found_named_stored_and_found_again(tmp_path):
    (first, kinds), (second, other_kinds) = yard(0), yard(1)
    found = scanlore.discover([first + UTM, second.astype("f4")], classes=3)
    assert agreement(found.labels[0].classes, kinds) > 0.95
    assert sum(own["cloud"] == 1 for own in found.objects) == 6

    post, shed = (found.labels[0].classes[(kinds == kind) & (first[:, 2] > 1)][0] for kind in (2, 3))
    found.catalogue.name(post, "post")
    found.catalogue.hide(shed)
    found.catalogue.save(tmp_path / "yard.json")
    catalogue = pickle.loads(pickle.dumps(scanlore.Catalogue.load(tmp_path / "yard.json")))
    assert catalogue.classes[post - 1]["name"] == "post"
    labels = scanlore.classify(catalogue, second)
    assert set(labels.classes[second[:, 2] > 1]) == {0, post} and agreement(labels.classes, other_kinds) > 0.95


def sizes(tree):
    points = tree.points
    return [np.ptp(points[tree.members(segment)], axis=0)[2:] for segment in range(len(tree))]


def test_a_descriptor_in_python_decides_the_classes():
    points, kinds = yard(0)
    found = scanlore.discover(points, descriptor=sizes, classes=3)
    assert agreement(found.labels[0].classes, kinds) > 0.95
    again = scanlore.Classifier(found.catalogue, descriptor=sizes).classify(points)
    assert np.array_equal(again.classes, found.labels[0].classes)
    with pytest.raises(ValueError, match="python:sizes"):
        scanlore.Classifier(found.catalogue)
    ours, wrapped = (scanlore.discover(points, descriptor=own).labels[0].classes for own in (None, scanlore.features))
    assert np.array_equal(ours, wrapped)


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda points: scanlore.normals(points[:, :2]), ValueError, r"\(N, 3\)"),
        (lambda points: scanlore.normals(points, k=0), ValueError, "0"),
        (lambda points: scanlore.discover(points, clases=3), ValueError, "clases"),
        (lambda points: scanlore.discover(points, intensity=[1.0]), ValueError, "intensities"),
        (lambda points: scanlore.discover([points], intensity=[]), ValueError, "each"),
        (lambda points: scanlore.discover(points, descriptor=lambda tree: 1 / 0), ZeroDivisionError, "zero"),
        (lambda points: scanlore.discover(points, descriptor=lambda tree: [[1.0]]), ValueError, "segments"),
        (
            lambda points: scanlore.discover(points, descriptor=lambda tree: np.full((len(tree), 2), np.nan)),
            ValueError,
            "finite",
        ),
        (lambda points: scanlore.tree(points).members(10**6), IndexError, "segment"),
        (lambda points: scanlore.Catalogue.load("absent.json"), FileNotFoundError, "absent.json"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(call, error, words):
    with pytest.raises(error, match=words):
        call(yard(0)[0])


def test_ctrl_c_and_other_threads_get_through_a_running_call():
    """The descriptor holds the call open, so that no timing decides the outcome."""
    is_running, may_end, has_ended = (threading.Event() for _ in range(3))

    def held(tree):
        is_running.set()
        may_end.wait(60)
        has_ended.set()
        return sizes(tree)

    sender = threading.Thread(target=lambda: is_running.wait(60) and signal.raise_signal(signal.SIGINT))
    sender.start()
    with pytest.raises(KeyboardInterrupt):
        scanlore.discover(yard(0)[0], descriptor=held)
    assert not has_ended.is_set()
    may_end.set()
    sender.join()


def test_threads_and_forks_change_nothing():
    points = yard(0)[0]
    expected = scanlore.discover(points).labels[0].instances
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(scanlore.normals, (points,)).get(60), scanlore.normals(points))
    for count in (1, 3, 0):
        scanlore.set_threads(count)
        assert np.array_equal(scanlore.discover(points).labels[0].instances, expected)


def test_the_stubs_name_what_the_module_has():
    stubs = ast.parse(Path(scanlore.__file__).with_name("_native.pyi").read_text()).body
    public = lambda names: {name for name in names if not name.startswith("_")}  # noqa: E731
    assert public(node.name for node in stubs if hasattr(node, "name")) == public(scanlore.__all__) - {"CUES"}
    for node in (node for node in stubs if isinstance(node, ast.ClassDef)):
        assert public(member.name for member in node.body) == public(dir(getattr(scanlore, node.name)))
