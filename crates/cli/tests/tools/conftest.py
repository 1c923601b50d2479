"""The command beside other people's readers and writers. `cargo xtask test` runs these; SCANLORE names the program."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from plyfile import PlyData


class Desk:
    """A folder to run the command in."""

    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def command(self, line):
        return [os.environ["SCANLORE"], *line.split()]

    def run(self, line, **options):
        return subprocess.run(self.command(line), cwd=self.folder, capture_output=True, text=True, **options)

    def json(self, line):
        done = self.run(f"{line} --json")
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    def fails(self, line, *words, **options):
        done = self.run(line, **options)
        assert done.returncode == 1 and all(word in done.stderr for word in words), done.stderr
        assert not (self / "failed").exists()

    def ply(self, name):
        return PlyData.read(self / name)["vertex"].data


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs large programs, and runs with `cargo xtask test --all`")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("demo"))
    desk.json("demo --out .")
    return desk


@pytest.fixture(scope="session")
def street(demo):
    """Part of the generated street: x, y, z and intensity."""
    points = demo.ply("generated-street.ply")
    table = np.column_stack([points[name] for name in ("x", "y", "z", "intensity")])
    return table[(table[:, 0] > 20) & (table[:, 0] < 80)][::5]


@pytest.fixture
def formats():
    if "SCANLORE_DATA" not in os.environ:
        pytest.skip("needs SCANLORE_DATA")
    return Path(os.environ["SCANLORE_DATA"]) / "formats"
