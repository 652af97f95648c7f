"""Compares the energy and pressure of the Lennard-Jones fluid with NIST's at twenty state points.

Liquids must agree within 0.005 in energy and 0.03 in pressure, and vapours within 1%, or else
within three of NIST's standard deviations.
"""

import argparse
import csv
import math
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from checks import Case, Check, run_checks
from runs import HERE, Deck, Table, make_parser, read_log, run_mdsim
from support.timeseries import mean_and_error

Point = dict[str, float]

MAX_STEPS_PER_RUN = 200_000


def is_vapour(point: Point) -> bool:
    return point["density"] < 0.1


def make_decks(point: Point, copies: int, quick: bool) -> list[Deck]:
    """Independent runs, of at most MAX_STEPS_PER_RUN steps each."""

    def stage(name: str, steps: float, temperature: float = point["temperature"]) -> Deck:
        thermostat = {"type": "langevin", "temperature": temperature, "friction": 1}
        return {"name": name, "steps": round(steps), "timestep": timestep, "thermostat": thermostat}

    if is_vapour(point):
        # The jump of the truncated potential at the cutoff affects Monte Carlo but not dynamics,
        # which would shift a vapour's energy by 0.6%. A narrow switch turns the jump into a force.
        forces = {"cutoff": 3.1, "lj_modifier": "switch", "switch_from": 2.9}
        # The energy comes from the few pairs in contact, so a thinner gas needs a longer run.
        timestep, every, steps = 0.015, 100, 4000 / point["density"] / copies**3
    else:
        forces = {"cutoff": 3, "lj_modifier": "none"}
        timestep, every, steps = 0.005, 40, 200_000
    steps = steps / 3 if quick else steps
    runs = math.ceil(steps / MAX_STEPS_PER_RUN)
    deck = {
        "units": "lj",
        "system": {
            "lattice": {"type": "fcc", "cells": [5 * copies] * 3, "density": point["density"]},
            "types": {"A": {"mass": 1}},
        },
        "forces": forces | {"pair": [{"type": "lennard-jones", "epsilon": 1, "sigma": 1}]},
        "stages": [
            stage("melt", 3000, 2.5) | {"velocities": {"temperature": 2.5}},
            stage("equilibrate", 4000),
            stage("sample", steps / runs),
        ],
        "output": {"log": {"every": f"{every} steps"}},
    }
    return [deck | {"seed": seed} for seed in range(1, runs + 1)]


def sample(options: argparse.Namespace, deck: Deck) -> Table:
    with tempfile.TemporaryDirectory() as scratch:
        run_mdsim(options, "run", deck, Path(scratch))
        return read_log(Path(scratch), "sample")


def check_point(point: Point, pending_logs: Iterable[Table]) -> list[Check]:
    logs = list(pending_logs)
    atoms = round(point["density"] * logs[0]["volume"][0])
    checks = []
    for name, column, count, tolerance in [
        ("energy", "potential_energy", atoms, 0.005),
        ("pressure", "pressure", 1, 0.03),
    ]:
        tolerance = 0.01 * abs(point[name]) if is_vapour(point) else tolerance
        label = f"T {point['temperature']}, density {point['density']}, {atoms} atoms: {name}"
        mean, error = mean_and_error(np.concatenate([log[column] for log in logs]) / count)
        checks.append(
            Check(label, mean, point[name], max(tolerance, 3 * point[f"{name}_deviation"]), error)
        )
    return checks


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--phase", choices=["liquid", "vapour"], help="run only this phase")
    parser.add_argument(
        "--vapour-copies",
        type=int,
        default=1,
        help="replicate the 500 atoms this often along each axis and run fewer steps, for a GPU",
    )
    options = parser.parse_args()
    lines = (HERE / "data/lj_state_points.csv").read_text().splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    points = [{name: float(value) for name, value in row.items()} for row in rows]
    if options.quick:
        points = [each for each in points if each["temperature"] == 0.9]
        points = [each for each in points if each["density"] in (0.009, 0.776)]
    if options.phase:
        points = [each for each in points if is_vapour(each) == (options.phase == "vapour")]
    with ThreadPoolExecutor(options.jobs) as pool:
        # The runs of all points share one pool. Each case only waits for its logs.
        cases: dict[str, Case] = {}
        for point in sorted(points, key=lambda each: -each["density"]):
            copies = options.vapour_copies if is_vapour(point) else 1
            decks = make_decks(point, copies, options.quick)
            name = f"T {point['temperature']}, density {point['density']}"
            cases[name] = partial(check_point, point, pool.map(partial(sample, options), decks))
        return run_checks(cases)


if __name__ == "__main__":
    sys.exit(main())
