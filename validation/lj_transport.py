"""Drives the Lennard-Jones liquid near its triple point, for its viscosity and conductivity.

The viscosity comes from a steady shear. The thermal conductivity comes from a source and a sink of
a set power, and again from two thermostatted regions. Each must be within 10% of the value of
S. Viscardy, J. Servantie and P. Gaspard (arXiv:cond-mat/0701253 and cond-mat/0701254), who ran the
same state and cutoff at equilibrium and extrapolated to an infinite box.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from checks import Case, Check, run_checks
from runs import Deck, Table, make_parser, read_log, require_known, run_mdsim
from support.timeseries import mean_and_error

DENSITY, TEMPERATURE, CUTOFF, TIMESTEP = 0.8442, 0.722, 2.5, 0.005
VISCOSITY, CONDUCTIVITY = 3.291, 6.990
CELL = (4 / DENSITY) ** (1 / 3)
# Faster shear thins the liquid.
SHEAR_RATE = 0.03
# It gives the liquid about 0.07 more or less than its mean temperature at the source and the sink.
HEAT_FLUX = 0.05


def thermostat(temperature: float = TEMPERATURE) -> Deck:
    return {"type": "v-rescale", "temperature": temperature, "tau": 0.5}


def run_driven(options: argparse.Namespace, cells: list[int], driving: Deck, steps: int) -> Table:
    """Melts a crystal and cools it, drives it to a steady state, and returns the log after that."""

    def stage(name: str, length: int, keys: Deck) -> Deck:
        return {"name": name, "steps": length, "timestep": TIMESTEP} | keys

    pair = {"type": "lennard-jones", "epsilon": 1, "sigma": 1, "cutoff": CUTOFF}
    deck = {
        "units": "lj",
        "seed": 1,
        "system": {
            "lattice": {"type": "fcc", "cells": cells, "density": DENSITY},
            "types": {"A": {"mass": 1}},
        },
        "forces": {"pair": [pair]},
        "stages": [
            stage("melt", 2000, {"thermostat": thermostat(2.5)}),
            stage("cool", 3000, {"thermostat": thermostat()}),
            stage("settle", steps // 15, driving),
            stage("sample", steps, driving),
        ],
        "output": {"log": {"every": "50 steps"}},
    }
    with tempfile.TemporaryDirectory() as scratch:
        run_mdsim(options, "run", deck, Path(scratch))
        return read_log(Path(scratch), "sample")


def check_viscosity(options: argparse.Namespace) -> list[Check]:
    driving = {"thermostat": thermostat(), "strain": {"rates": {"xy": SHEAR_RATE}}}
    cells, steps = (7, 60_000) if options.quick else (10, 200_000)
    log = run_driven(options, [cells] * 3, driving, steps)
    viscosity, error = mean_and_error(log["stress_xy"] / SHEAR_RATE)
    return [Check("viscosity by shear", viscosity, VISCOSITY, 0.1 * VISCOSITY, error)]


def check_conductivity(options: argparse.Namespace, by_thermostats: bool) -> list[Check]:
    cells, steps = ([5, 5, 16], 100_000) if options.quick else ([8, 8, 24], 300_000)
    # Heat flows both ways round the periodic box.
    length, area = cells[2] * CELL, 2 * cells[0] * cells[1] * CELL**2

    def slab(name: str, centre: float, width: float) -> Deck:
        ends = [(centre - width / 2) * length, (centre + width / 2) * length]
        return {"name": name, "region": {"z": ends}}

    # With no power, these only log their temperatures. They keep clear of the source and the sink.
    centres = {"warm_1": 0.11, "warm_2": 0.89, "cool_1": 0.39, "cool_2": 0.61}
    driving = {"heat": [slab(name, at, 0.07) | {"power": 0} for name, at in centres.items()]}
    source, sink = slab("source", 0, 0.1), slab("sink", 0.5, 0.1)
    if by_thermostats:
        rise = HEAT_FLUX / CONDUCTIVITY * 0.225 * length
        hot, cold = thermostat(TEMPERATURE + rise), thermostat(TEMPERATURE - rise)
        driving["thermostats"] = [source | hot, sink | cold]
    else:
        driving["heat"] += [
            source | {"power": HEAT_FLUX * area},
            sink | {"power": -HEAT_FLUX * area},
        ]
    log = run_driven(options, cells, driving, steps)

    flux = np.polyfit(log["time"], log["source.energy"] - log["sink.energy"], 1)[0] / (2 * area)
    warm, cool = (
        (log[f"{side}_1.temperature"] + log[f"{side}_2.temperature"]) / 2
        for side in ("warm", "cool")
    )
    drop, error = mean_and_error(warm - cool)
    found = float(flux * (centres["cool_1"] - centres["warm_1"]) * length / drop)
    name = "conductivity by " + ("two thermostats" if by_thermostats else "source and sink")
    return [
        Check(name, found, CONDUCTIVITY, 0.1 * CONDUCTIVITY, found * error / drop),
        Check(f"{name}: mean T", float(log["temperature"].mean()), TEMPERATURE, 0.03),
    ]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("cases", nargs="*", help="by default all")
    options = parser.parse_args()
    cases: dict[str, Case] = {
        "shear": partial(check_viscosity, options),
        "heat": partial(check_conductivity, options, False),
        "thermostats": partial(check_conductivity, options, True),
    }
    require_known(parser, options.cases, cases)
    return run_checks({name: cases[name] for name in options.cases or cases}, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
