"""Tests the distributions that each thermostat and barostat gives to 256 Lennard-Jones atoms.

The kinetic energy must have the mean and width of its gamma distribution. For the potential energy
and the volume, two runs at nearby temperatures or pressures must give distributions whose
logarithmic ratio has the slope that the ensemble prescribes (M. R. Shirts, J. Chem. Theory
Comput. 9, 909). Each value must be within four standard errors of the exact one. That tolerance is
capped, so that a noisy run cannot pass.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from checks import Check, run_checks
from runs import Array, Deck, Table, make_parser, read_log, run_mdsim
from support.timeseries import mean_and_error, statistical_inefficiency

THERMOSTATS: dict[str, Deck] = {
    "langevin": {"friction": 5},
    "v-rescale": {"tau": 0.1},
    "nose-hoover": {"tau": 0.3},
    "dpd": {"friction": 10, "cutoff": 1.5},
    "brownian": {"friction": 100},
}
COUPLINGS = ["isotropic", "semi-isotropic", "per-axis"]
TIMESTEP = 0.004
# A Brownian step need only be short compared with the time in which an atom relaxes in its cage.
# DPD's error is proportional to the friction times the time step.
THERMOSTAT_TIMESTEPS = {"brownian": 0.01, "dpd": 0.002}


def sample(options: argparse.Namespace, density: float, states: list[Deck]) -> list[Table]:
    """Runs each state, a thermostat with any barostat, and returns its log after equilibration."""
    steps = 15_000 if options.quick else 120_000
    stages: list[Deck] = []
    for index, state in enumerate(states):
        start = {"velocities": {"temperature": state["thermostat"]["temperature"]}}
        stages.append(
            {"name": f"equilibrate{index}", "steps": 3000, "timestep": TIMESTEP} | state | start
        )
        stages.append({"name": f"sample{index}", "steps": steps, "timestep": TIMESTEP} | state)
    deck = {
        "units": "lj",
        "seed": 1,
        "system": {
            "lattice": {"type": "fcc", "cells": [4, 4, 4], "density": density},
            "types": {"A": {"mass": 1}},
        },
        "forces": {
            "pair": [{"type": "lennard-jones", "epsilon": 1, "sigma": 1, "cutoff": 2}],
            "lj_modifier": "force-switch",
            "switch_from": 1.6,
            "dispersion_correction": False,
        },
        "stages": stages,
        "output": {"log": {"every": "40 steps"}},
    }
    with tempfile.TemporaryDirectory() as scratch:
        run_mdsim(options, "run", deck, Path(scratch))
        return [read_log(Path(scratch), f"sample{index}") for index in range(len(states))]


def log_ratio_slope(first: Array, second: Array) -> tuple[float, float]:
    """The slope of log(P2 / P1) and its error, by logistic regression."""
    values = np.concatenate([first, second])
    design = np.stack([np.ones_like(values), values - values.mean()], axis=1)
    is_second = np.arange(len(values)) >= len(first)
    fit = np.zeros(2)
    for _ in range(30):  # Newton's method on the log-likelihood
        probability = 1 / (1 + np.exp(-design @ fit))
        hessian = design.T @ (design * (probability * (1 - probability))[:, None])
        fit += np.linalg.solve(hessian, design.T @ (is_second - probability))
    variance = (
        np.linalg.inv(hessian)[1, 1]
        * (statistical_inefficiency(first) + statistical_inefficiency(second))
        / 2
    )
    return float(fit[1]), float(np.sqrt(variance))


def ratio_check(
    name: str, found: tuple[float, float], expected: float, max_tolerance: float
) -> Check:
    """Checks that a value, given with its standard error, over the expected value is 1."""
    error = abs(found[1] / expected)
    return Check(name, found[0] / expected, 1, min(4 * error, max_tolerance), error)


def check_thermostat(options: argparse.Namespace, name: str) -> list[Check]:
    temperatures, slack = (1.5, 1.65), 2.5 if options.quick else 1
    keys = {"type": name} | THERMOSTATS[name]
    step = {"timestep": THERMOSTAT_TIMESTEPS.get(name, TIMESTEP)}
    logs = sample(
        options, 0.7, [{"thermostat": keys | {"temperature": t}} | step for t in temperatures]
    )
    slope = log_ratio_slope(*(log["potential_energy"] for log in logs))
    expected = 1 / temperatures[0] - 1 / temperatures[1]
    checks = [ratio_check(f"{name}: slope of the potential energy", slope, expected, 0.3 * slack)]
    if name == "brownian":
        return checks
    for temperature, log in zip(temperatures, logs, strict=True):
        kinetic = log["kinetic_energy"]
        # The shape parameter of the gamma distribution is half the degrees of freedom.
        shape = round(2 * kinetic[0] / log["temperature"][0]) / 2
        for what, series, expected, max_tolerance in [
            ("mean", kinetic, shape * temperature, 0.01),
            ("variance", (kinetic - kinetic.mean()) ** 2, shape * temperature**2, 0.2),
        ]:
            label = f"{name}: {what} of kinetic energy at {temperature}"
            checks.append(
                ratio_check(label, mean_and_error(series), expected, max_tolerance * slack)
            )
    return checks


def check_barostat(options: argparse.Namespace, coupling: str) -> list[Check]:
    """A liquid doesn't hold its box in shape, so the anisotropic couplings run a crystal."""
    temperature, density, compressibility, pressures = (
        (1.5, 0.7, 0.1, (3.0, 3.3)) if coupling == "isotropic" else (0.6, 1.0, 0.02, (4.0, 4.45))
    )
    thermostat = {"type": "v-rescale", "temperature": temperature, "tau": 0.1}
    keys = {
        "type": "c-rescale",
        "coupling": coupling,
        "tau": 0.5,
        "compressibility": compressibility,
    }
    states = [{"thermostat": thermostat, "barostat": keys | {"pressure": p}} for p in pressures]
    logs = sample(options, density, states)
    slope, slack = log_ratio_slope(*(log["volume"] for log in logs)), 2.5 if options.quick else 1
    expected = (pressures[0] - pressures[1]) / temperature
    checks = [ratio_check(f"{coupling}: slope of the volume", slope, expected, 0.3 * slack)]
    for axis in ("xx", "zz"):
        found = mean_and_error(-logs[0][f"stress_{axis}"])
        checks.append(
            ratio_check(f"{coupling}: pressure {axis}", found, pressures[0], 0.02 * slack)
        )
    return checks


def check(options: argparse.Namespace, name: str) -> list[Check]:
    return check_thermostat(options, name) if name in THERMOSTATS else check_barostat(options, name)


def main() -> int:
    parser = make_parser(__doc__)
    names = [*THERMOSTATS, *COUPLINGS]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    return run_checks({name: partial(check, options, name) for name in options.only}, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
