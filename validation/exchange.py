"""Compares averages under replica exchange with those of plain runs at each temperature.

They must agree within four standard errors, and within 10% however large those are.
"""

import argparse
import math
import sys
import tempfile
from functools import partial
from pathlib import Path

from checks import Check, run_checks
from runs import Deck, make_parser, read_log, run_mdsim
from support.timeseries import mean_and_error

TEMPERATURES = [1.3, 1.42, 1.55]
BAROSTAT = {"type": "c-rescale", "pressure": 3, "tau": 1, "compressibility": 0.05}


def make_deck(temperature: float, has_barostat: bool, steps: int) -> Deck:
    """Exchanges are frequent, so that the thermostat cannot hide a wrong acceptance rule."""
    stage: Deck = {"timestep": 0.005}
    stage["thermostat"] = {"type": "langevin", "temperature": temperature, "friction": 1}
    if has_barostat:
        stage["barostat"] = BAROSTAT
    return {
        "units": "lj",
        "seed": round(100 * temperature),
        "system": {
            "lattice": {"type": "fcc", "cells": [3, 3, 3], "density": 0.75},
            "types": {"A": {"mass": 1}},
        },
        "forces": {"pair": [{"type": "lennard-jones", "epsilon": 1, "sigma": 1, "cutoff": 2}]},
        "stages": [
            {"name": "melt", "steps": 3000, **stage},
            {"name": "sample", "steps": steps, **stage},
        ],
        "output": {"log": {"every": "20 steps"}},
    }


def compare(options: argparse.Namespace, has_barostat: bool) -> list[Check]:
    steps = 8_000 if options.quick else 150_000
    checks = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        deck = make_deck(TEMPERATURES[0], has_barostat, steps)
        deck["exchange"] = {"temperatures": TEMPERATURES, "every": "20 steps"}
        run_mdsim(options, "run", deck, folder)
        exchanged = read_log(folder, "sample")
        checks.append(Check("acceptance", exchanged["T0.acceptance"][-1], 0.5, 0.4))
        for index, temperature in enumerate(TEMPERATURES):
            run_mdsim(options, "run", make_deck(temperature, has_barostat, steps), folder)
            plain = read_log(folder, "sample")
            for name in ["potential_energy", "kinetic_energy", "volume"][: 2 + has_barostat]:
                found, error = mean_and_error(exchanged[f"T{index}.{name}"])
                expected, plain_error = mean_and_error(plain[name])
                label = f"{'NPT' if has_barostat else 'NVT'}, T {temperature}: {name}"
                tolerance = min(4 * math.hypot(error, plain_error), 0.1 * abs(expected))
                checks.append(Check(label, found, expected, tolerance, error))
    return checks


def main() -> int:
    options = make_parser(__doc__).parse_args()
    cases = {"NVT": partial(compare, options, False), "NPT": partial(compare, options, True)}
    return run_checks(cases, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
