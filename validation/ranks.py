"""Runs flows on one, two and three MPI ranks, and compares all that they write."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from fluid.launch import AtLeast, default_program, read_table
from runs import Array, Check, Deck, judge

# Open MPI's settings for a test on one machine, which may have fewer cores than ranks.
ONE_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,ofi,openib,uct",
}


def launcher(ranks: int) -> list[str]:
    settings = (f"{name}={os.environ.get(name, value)}" for name, value in ONE_MACHINE.items())
    return ["env", *settings, "mpirun", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []


def carrying(cells: list[int]) -> Deck:
    """A box of unit cells with heat, smoke, tracers, and every output that any solver has."""
    count = len(cells)
    return {
        "units": "none",
        "seed": 5,
        "fluid": {"viscosity": 0.05},
        "domain": {"min": [0] * count, "max": cells, "cells": cells},
        "temperature": {
            "diffusivity": 0.08,
            "initial": f"sin(2*pi*y/{cells[1]})",
            "buoyancy": {"gravity": [0, -0.01, 0][:count], "expansion": 0.1, "reference": 0},
        },
        "scalars": {"smoke": {"diffusivity": 0.9, "source": "0.01*exp(-((x-9)^2+(y-8)^2)/6)"}},
        "tracers": {"dust": {"count": 200, "response_time": 2, "gravity": [0.1] * count}},
        "output": {
            "log": {"every": "7 steps"},
            "fields": {
                "every": "19 steps",
                "write": ["vorticity", "mean_velocity", "temperature", "smoke"],
            },
            "views": {"coarse": {"every": "19 steps", "stride": 3}},
            "samples": {"line": {"line": {"from": [1] * count, "to": cells, "count": 9}}},
            "tracers": {"every": "19 steps"},
        },
    }


def swirl(cells: list[int]) -> list[str]:
    x, y, z = (f"2*pi*{name}/{count}" for name, count in zip("xyz", [*cells, 1], strict=False))
    return [f"0.5+0.2*sin({y})", f"0.3*cos({x}+{z})", f"0.4+0.2*sin({x}-{y})"][: len(cells)]


def lattice(collision: str, cells: list[int], faces: Deck) -> Deck:
    """Its ball lies across the cuts between two slabs and between three."""
    deck = carrying(cells)
    centre = [8.3, *(count * 0.43 for count in cells[1:])]
    spin = {"rate": 0.1, **({"axis": [1, 0, 1]} if len(cells) == 3 else {})}
    ball = {"name": "ball", "sphere": {"center": centre, "radius": 3.2}, "spin": spin}
    deck["output"]["surfaces"] = {"every": "19 steps"}
    steady = {"tolerance": 1e-9, "over": "10 steps"}
    return deck | {
        "solver": {"collision": collision, "mach": 0.1, "subgrid": "smagorinsky"},
        "reference": {"velocity": 1},
        "boundaries": faces,
        "bodies": [ball | {"temperature": 2}],
        "initial": {"velocity": swirl(cells)},
        "stages": [{"name": "run", "steps": 57, "until_steady": steady}],
    }


def spectral(cells: list[int]) -> Deck:
    deck = carrying(cells)
    deck["output"]["spectra"] = {}
    deck["output"]["means"] = {"every": "5 steps"}
    return deck | {
        "solver": {"type": "spectral"},
        "initial": {"spectrum": {"energy": 0.5, "peak": 0.5}},
        "forcing": {"power": 0.01, "wavenumbers": [0.2, 0.7]},
        "stages": [{"name": "run", "steps": 57, "timestep": 0.1}],
    }


def tunnel(count: int, axis: str) -> Deck:
    """It blows along this axis, between a slip face and a wall across each other one."""
    velocity = [0.5 * (name == axis) for name in "xyz"[:count]]
    faces: Deck = {name + "-": "wall" for name in "xyz"[:count]}
    faces |= {name + "+": "slip" for name in "xyz"[:count]}
    return faces | {axis + "-": {"type": "inlet", "velocity": velocity}, axis + "+": "outlet"}


CASES: dict[str, tuple[Deck, str]] = {
    "trt": (lattice("trt", [27, 14, 19], tunnel(3, "x")), "single"),
    "cumulant": (lattice("cumulant", [21, 14, 23], tunnel(3, "z")), "half"),
    "regularized": (lattice("regularized", [27, 14, 19], tunnel(3, "x")), "half"),
    "periodic": (lattice("regularized", [21, 14, 7], {}), "double"),
    "flat": (lattice("trt", [29, 23], {"x-": "wall", "x+": "wall"}), "half"),
    "flat-tunnel": (lattice("regularized", [29, 23], tunnel(2, "y")), "single"),
    "spectral": (spectral([18, 16, 19]), "double"),
    "spectral-flat": (spectral([32, 23]), "double"),
    "spectral-fused": (spectral([64, 64, 64]), "single"),
}


def results(folder: Path) -> dict[str, Array]:
    found: dict[str, Array] = {}
    for path in folder.rglob("*.csv"):
        table = read_table(path)
        # What is zero but for rounding has no digits to compare.
        found |= {f"{path.name}/{name}": table[name] for name in table if name != "divergence"}
    for path in folder.rglob("*.vtkhdf"):
        with h5py.File(path) as file:
            keys: list[str] = []
            file.visit(keys.append)
            found |= {f"{path.name}/{key}": file[key][...] for key in keys if key.endswith("value")}
    return found


def compare(program: str, device: str, name: str) -> list[Check]:
    deck, precision = CASES[name]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "deck.yaml").write_text(json.dumps(deck))

        def run(ranks: int, out: str, *more: str) -> dict[str, Array]:
            command = [*launcher(ranks), program, "run", "deck.yaml", f"--out={out}", *more]
            command += [f"--device={device}", f"--precision={precision}", "--threads=1"]
            done = subprocess.run(command, cwd=work, capture_output=True, text=True, timeout=300)
            if done.returncode != 0:
                raise RuntimeError(done.stderr)
            return results(work / out)

        first_part = "--set=stages.0.steps=21"
        run(1, "alone", first_part)
        run(3, "resumed", first_part)
        expected = run(1, "alone")
        run(2, "other", first_part)
        found = {"3 ranks, then 2": run(2, "resumed"), "2 ranks, then 3": run(3, "other")}

    rounding = 1e-9 if precision == "double" else 1e-4
    checks: list[Check] = [AtLeast(f"{name}: arrays compared", len(expected), 30, 0)]
    for label, arrays in found.items():
        errors = {
            key: np.abs(arrays[key] - values).max() / max(np.abs(values).max(), 1e-3)
            for key, values in expected.items()
        }
        fields = [error for key, error in errors.items() if not key.startswith("log")]
        if name.startswith("spectral"):
            # Fields are written in single precision, and tracers pass through it.
            checks.append(Check(f"{name}, {label}: fields", max(fields), 0, max(rounding, 3e-7)))
        else:
            checks.append(
                Check(f"{name}, {label}: fields that differ", sum(map(bool, fields)), 0, 0)
            )
        sums = max(error for key, error in errors.items() if key.startswith("log"))
        checks.append(Check(f"{name}, {label}: log", sums, 0, rounding))
    return checks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    work = partial(compare, default_program(), options.device)
    sys.exit(judge(work, options.cases, options.jobs))
