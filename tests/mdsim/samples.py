"""Copies of the systems in tests/data that a test may edit."""

import gzip
import json
import shutil

import numpy as np

from program import DATA


class Sample:
    """The files of a reference such as "gromacs/rule_2", unpacked in the program's folder."""

    def __init__(self, mdsim, name):
        self.mdsim, self.folder = mdsim, mdsim.folder
        engine, _, case = name.rpartition("/")
        (path,) = (DATA / engine).rglob(f"{case}.reference.json")
        shutil.copytree(path.parent, self.folder, dirs_exist_ok=True)
        for packed in self.folder.glob("*.gz"):
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        reference = json.loads(path.read_text().replace('.gz"', '"'))
        self.deck, self.total = reference["deck"], sum(reference["energy"].values())
        self.forces = np.loadtxt(self.folder / reference["forces_file"])

    def read(self, file):
        return (self.folder / file).read_text()

    def write(self, file, text):
        (self.folder / file).write_bytes(text.encode())

    def edit(self, file, old, new):
        """Replaces the first `old`, and returns the number of the line on which it starts."""
        before, found, after = self.read(file).partition(old)
        assert found
        self.write(file, before + new + after)
        return before.count("\n") + 1

    def energy(self, *sets):
        options = ("--precision", "double", "--forces", "forces.txt")
        return self.mdsim.json("energy", json.dumps(self.deck), *options, sets=sets)

    def check(self, *sets):
        return self.mdsim.call("check", json.dumps(self.deck), sets=sets).stdout

    def refusal(self, *sets):
        return self.mdsim.call("check", json.dumps(self.deck), sets=sets, status=2).stderr

    def run(self, *sets):
        stage = {"name": "a", "steps": 4, "timestep": "0.5 fs"}
        stage["velocities"] = {"temperature": "300 K"}
        deck = json.dumps(self.deck | {"seed": 1, "stages": [stage]})
        self.mdsim.call("run", deck, "--precision", "double", sets=sets)
        return self.mdsim.log()
