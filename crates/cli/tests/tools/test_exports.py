import csv
import json
import subprocess

import laspy
import numpy as np
import pytest
from surveys import UTM, survey

FOOT = 1200 / 3937


def name_classes(desk, names):
    catalogue = json.loads((desk / "out/catalogue.json").read_text())
    for entry, name in zip(catalogue["classes"], names, strict=False):
        entry["name"] = name
    (desk / "out/catalogue.json").write_text(json.dumps(catalogue))


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_layer_is_in_the_inputs_crs_and_units(desk, street):
    survey(street, crs=2263, metres_per_unit=FOOT).write(desk / "tile.laz")
    desk.json("discover tile.laz --out out")
    name_classes(desk, ["ground", 'Straße, "breit"'])
    desk.json("export out --out map")
    rows = list(csv.DictReader((desk / "map/inventory.csv").open(encoding="utf-8")))
    summary = output("ogrinfo", "-so", desk / "map/inventory.fgb", "inventory")
    assert all(text in summary for text in ("3D Point", 'ID["EPSG",2263]', f"Feature Count: {len(rows)}\n"))

    layer = json.loads(output("ogr2ogr", "-f", "GeoJSON", "/vsistdout/", desk / "map/inventory.fgb"))["features"]
    by_id, las = {feature["properties"]["id"]: feature for feature in layer}, laspy.read(desk / "out/clouds/tile.laz")
    assert 'Straße, "breit"' in {row["class"] for row in rows}
    for row in rows:
        feature, points = by_id[int(row["id"])], las.xyz[las["instance"] == int(row["id"])]
        foot = np.array([float(row[axis]) for axis in "xyz"])
        assert feature["properties"]["class"] == row["class"] and np.allclose(feature["geometry"]["coordinates"], foot)
        assert abs(foot[2] + float(row["height"]) - points[:, 2].max()) < 0.01
        heading = np.radians(float(row["heading"]))
        assert abs(np.ptp(points[:, :2] @ [np.cos(heading), np.sin(heading)]) - float(row["length"])) < 0.02

    desk.json("export out --out none --classes ground")
    assert "Feature Count: 0" in output("ogrinfo", "-so", desk / "none/inventory.fgb", "inventory")


def test_the_standard_classification_is_set_on_request_alone(desk, street):
    before = survey(street, "1.2", 3)
    before.write(desk / "tile.las")
    desk.json("discover tile.las --out out")
    name_classes(desk, ["ground", "a", "b", "A"])
    desk.fails("export out --out failed --to las --ids a=64", "tile.las", "up to 31")
    desk.json("export out --out pre --to las --ids ground=2,a=6")
    after = laspy.read(desk / "pre/las/tile.las")
    expected = np.select(
        [after["class"] == 1, np.isin(after["class"], [2, 4])], [2, 6], np.array(before.classification, int)
    )
    assert np.array_equal(after.classification, expected) and np.array_equal(after.xyz, before.xyz)


@pytest.mark.slow
def test_datumaro_reads_cuboids_that_hold_their_instances(desk, street):
    import datumaro
    import open3d

    survey(street).write(desk / "tile.laz")
    desk.json("discover tile.laz --out out")
    name_classes(desk, ["ground", "wall", "<thing>", "other"])
    desk.json("export out --out pre --to cuboids --ids <thing>=0,wall=1")
    dataset = datumaro.Dataset.import_from(str(desk / "pre/cuboids"), "datumaro")
    assert [label.name for label in dataset.categories()[datumaro.AnnotationType.label]] == ["<thing>", "wall"]
    (item,) = dataset
    las, points = laspy.read(desk / "out/clouds/tile.laz"), np.array(open3d.io.read_point_cloud(item.media.path).points)
    assert np.abs(points + item.attributes["origin"] - las.xyz).max() < 1e-4 and np.abs(points).max() < UTM[2]
    assert len(item.annotations) > 2
    for cuboid in item.annotations:
        cosine, sine = np.cos(cuboid.rotation[2]), np.sin(cuboid.rotation[2])
        local = (points[las["instance"] == cuboid.id] - cuboid.position) @ [
            [cosine, -sine, 0],
            [sine, cosine, 0],
            [0, 0, 1],
        ]
        # Datumaro rounds every number to two decimals, the angle too.
        assert np.allclose(np.abs(local).max(0), np.array(cuboid.scale) / 2, atol=0.03 + 0.005 * cuboid.scale[0])
    dataset.export(str(desk / "kitti"), "kitti_raw", allow_attrs=False, reindex=True)
