"""Runs flows on one, two and three MPI ranks, and compares all that they write."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from checks import AtLeast, Check, NotRun, run_checks
from runs import Array, Deck, find_program, read_table, require_known, run_program

# Open MPI's settings for a test on one machine, which may have fewer cores than ranks.
ONE_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,ofi,openib,uct",
}
REQUIRED_OUTPUTS = [
    "log.csv",
    "samples/line.csv",
    "fields.vtkhdf",
    "views/coarse.vtkhdf",
]


def launcher(ranks: int) -> list[str]:
    """The words to put before a command to run it on this many ranks."""
    settings = (f"{name}={os.environ.get(name, value)}" for name, value in ONE_MACHINE.items())
    return ["env", *settings, "mpirun", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []


def common_deck(cells: list[int]) -> Deck:
    """A box of unit cells with heat, smoke, tracers, and every output that both solvers have."""
    dimensions = len(cells)
    return {
        "units": "none",
        "seed": 5,
        "fluid": {"viscosity": 0.05},
        "domain": {"min": [0] * dimensions, "max": cells, "cells": cells},
        "temperature": {
            "diffusivity": 0.08,
            "initial": f"sin(2*pi*y/{cells[1]})",
            "buoyancy": {"gravity": [0, -0.01, 0][:dimensions], "expansion": 0.1, "reference": 0},
        },
        "scalars": {"smoke": {"diffusivity": 0.9, "source": "0.01*exp(-((x-9)^2+(y-8)^2)/6)"}},
        "tracers": {"dust": {"count": 200, "response_time": 2, "gravity": [0.1] * dimensions}},
        "output": {
            "log": {"every": "7 steps"},
            "fields": {
                "every": "19 steps",
                "write": ["vorticity", "mean_velocity", "temperature", "smoke"],
            },
            "views": {"coarse": {"every": "19 steps", "stride": 3}},
            "samples": {"line": {"line": {"from": [1] * dimensions, "to": cells, "count": 9}}},
            "tracers": {"every": "19 steps"},
        },
    }


def initial_velocity(cells: list[int]) -> list[str]:
    x, y, z = (f"2*pi*{name}/{count}" for name, count in zip("xyz", [*cells, 1], strict=False))
    return [f"0.5+0.2*sin({y})", f"0.3*cos({x}+{z})", f"0.4+0.2*sin({x}-{y})"][: len(cells)]


def lattice_deck(collision: str, cells: list[int], faces: Deck) -> Deck:
    """The sphere straddles a boundary between ranks, both for two ranks and for three."""
    deck = common_deck(cells)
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
        "initial": {"velocity": initial_velocity(cells)},
        "stages": [{"name": "run", "steps": 57, "until_steady": steady}],
    }


def refined_deck(collision: str, cells: list[int], faces: Deck) -> Deck:
    """Two finer levels, which each take a part of the sphere. Tracers would need a single rank."""
    deck = lattice_deck(collision, cells, faces)
    del deck["tracers"], deck["output"]["tracers"]
    deck["scalars"]["smoke"]["diffusivity"] = 0.5
    box = {"min": [7, 0, 9][: len(cells)], "max": [10, 6, 11][: len(cells)]}
    return deck | {"refine": [{"box": box, "cell_size": 0.25}]}


def spectral_deck(cells: list[int]) -> Deck:
    deck = common_deck(cells)
    deck["output"]["spectra"] = {}
    deck["output"]["means"] = {"every": "5 steps"}
    return deck | {
        "solver": {"type": "spectral"},
        "initial": {"spectrum": {"energy": 0.5, "peak": 0.5}},
        "forcing": {"power": 0.01, "wavenumbers": [0.2, 0.7]},
        "stages": [{"name": "run", "steps": 57, "timestep": 0.1}],
    }


def tunnel_faces(dimensions: int, axis: str) -> Deck:
    """An inlet and an outlet along `axis`. Each other axis has a wall and a slip face."""
    velocity = [0.5 * (name == axis) for name in "xyz"[:dimensions]]
    faces: Deck = {name + "-": "wall" for name in "xyz"[:dimensions]}
    faces |= {name + "+": "slip" for name in "xyz"[:dimensions]}
    return faces | {axis + "-": {"type": "inlet", "velocity": velocity}, axis + "+": "outlet"}


CASES: dict[str, tuple[Deck, str]] = {
    "trt": (lattice_deck("trt", [27, 14, 19], tunnel_faces(3, "x")), "single"),
    "cumulant": (lattice_deck("cumulant", [21, 14, 23], tunnel_faces(3, "z")), "half"),
    "regularized": (lattice_deck("regularized", [27, 14, 19], tunnel_faces(3, "x")), "half"),
    "periodic": (lattice_deck("regularized", [21, 14, 7], {}), "double"),
    "flat": (lattice_deck("trt", [29, 23], {"x-": "wall", "x+": "wall"}), "half"),
    "flat-tunnel": (lattice_deck("regularized", [29, 23], tunnel_faces(2, "y")), "single"),
    "refined": (refined_deck("cumulant", [21, 14, 19], tunnel_faces(3, "x")), "single"),
    "refined-flat": (refined_deck("trt", [29, 23], {"x-": "wall", "x+": "wall"}), "half"),
    "spectral": (spectral_deck([18, 16, 19]), "double"),
    "spectral-flat": (spectral_deck([32, 23]), "double"),
    "spectral-fused": (spectral_deck([64, 64, 64]), "single"),
}


def read_results(folder: Path, deck: Deck) -> dict[str, Array]:
    """Every column of the CSV files, and every array of the HDF5 files."""
    required = REQUIRED_OUTPUTS + ["tracers.vtkhdf"] * ("tracers" in deck)
    if missing := [name for name in required if not (folder / name).is_file()]:
        raise RuntimeError(f"the run did not write {', '.join(missing)}")
    found: dict[str, Array] = {}
    for path in folder.rglob("*.csv"):
        table = read_table(path)
        # The divergence is only rounding error, so it has no digits to compare.
        found |= {f"{path.name}/{name}": table[name] for name in table if name != "divergence"}
    for path in folder.rglob("*.vtkhdf"):
        with h5py.File(path) as file:
            keys: list[str] = []
            file.visit(keys.append)
            found |= {f"{path.name}/{key}": file[key][...] for key in keys if key.endswith("value")}
    return found


def relative_difference(found: Array, expected: Array) -> float:
    """The largest difference over the largest value. It is infinite if the shapes differ."""
    if found.shape != expected.shape:
        return np.inf
    return float(np.abs(found - expected).max() / max(np.abs(expected).max(), 1e-3))


def compare(program: str, device: str, name: str) -> list[Check]:
    if not shutil.which("mpirun"):
        return [NotRun(name, "needs mpirun")]
    deck, precision = CASES[name]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "deck.yaml").write_text(json.dumps(deck))

        def run(ranks: int, out: str, *arguments: str) -> dict[str, Array]:
            command = [*launcher(ranks), program, "run", str(work / "deck.yaml"), *arguments]
            command += [f"--out={work / out}", f"--device={device}", f"--precision={precision}"]
            run_program([*command, "--threads=1"], timeout=300)
            return read_results(work / out, deck)

        def run_and_resume(first_ranks: int, second_ranks: int) -> dict[str, Array]:
            out = f"{first_ranks}-then-{second_ranks}"
            run(first_ranks, out, "--set=stages.0.steps=21")
            return run(second_ranks, out)

        expected = run_and_resume(1, 1)
        found = {"3 ranks, then 2": run_and_resume(3, 2), "2 ranks, then 3": run_and_resume(2, 3)}

    rounding = 1e-9 if precision == "double" else 1e-4
    checks: list[Check] = [AtLeast(f"{name}: arrays compared", len(expected), 30, 0)]
    for label, arrays in found.items():
        errors = {key: relative_difference(arrays[key], expected[key]) for key in expected | arrays}
        # NumPy's max passes a NaN on, while Python's may drop it.
        field_errors = np.array([errors[key] for key in errors if not key.startswith("log")])
        log_errors = np.array([errors[key] for key in errors if key.startswith("log")])
        if name.startswith("spectral"):
            # Fields are written in single precision, and tracers use a single-precision velocity.
            tolerance = max(rounding, 3e-7)
            checks.append(Check(f"{name}, {label}: fields", field_errors.max(), 0, tolerance))
        else:
            differing = int(np.count_nonzero(field_errors))
            checks.append(Check(f"{name}, {label}: fields that differ", differing, 0, 0))
        checks.append(Check(f"{name}, {label}: log", log_errors.max(), 0, rounding))
    return checks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    require_known(parser, options.cases, CASES)
    program = find_program("fluidsim")
    cases = {name: partial(compare, program, options.device, name) for name in options.cases}
    return run_checks(cases, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
