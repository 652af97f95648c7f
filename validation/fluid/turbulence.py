"""The Taylor-Green vortex at Re 1600, with the lattice Boltzmann solver.

The reference is the spectral run on 512^3 of the High-Order CFD Workshop's case C3.5.
"""

from functools import partial

import numpy as np

from checks import Check, Curve, relative_check
from fluid.launch import Cases, Fluidsim
from runs import Array

PEAK_DISSIPATION = 0.012858
ENERGY_AT_3 = 0.123024


def decay(cells: int, mirrored: bool, end: float, fluidsim: Fluidsim) -> tuple[Array, Array]:
    """Returns times and energies. `mirrored` runs an eighth of the box between symmetry planes."""
    faces = {axis + side: "slip" for axis in "xyz" for side in "-+" if mirrored}
    parts = 2 if mirrored else 1
    deck = {
        "units": "none",
        "solver": {"collision": "regularized", "mach": 0.1},
        "fluid": {"viscosity": 1 / 1600},
        "domain": {"min": [0] * 3, "max": [2 * np.pi / parts] * 3, "cells": [cells // parts] * 3},
        "reference": {"velocity": 1, "length": 1},
        "boundaries": faces,
        "initial": {"velocity": ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]},
        "stages": [{"name": "decay", "duration": end}],
        "output": {"log": {"every": 0.1}},
    }
    log = fluidsim.run(deck).log
    return log["time"], log["kinetic_energy"]


def check_peak(cells: int, mirrored: bool, fluidsim: Fluidsim) -> list[Check]:
    time, energy = decay(cells, mirrored, 12, fluidsim)
    dissipation = -np.diff(energy) / np.diff(time)
    peak_time = time[dissipation.argmax() :][:2].mean()
    name = f"Re 1600, {cells}^3{' mirrored' * mirrored}: -dE/dt at {peak_time:.2f}"
    check = relative_check(name, dissipation.max(), PEAK_DISSIPATION, 0.03)
    if not mirrored:
        midpoints = (time[1:] + time[:-1]) / 2
        check.curve = Curve.rounded(
            "taylor-green", f"lattice Boltzmann, {cells}³", midpoints, dissipation
        )
    return [check]


def check_early_decay(cells: int, fluidsim: Fluidsim) -> list[Check]:
    """Until t = 3 a coarse grid resolves the flow."""
    time, energy = decay(cells, True, 3.1, fluidsim)
    lost = energy[0] - np.interp(3, time, energy)
    return [
        relative_check(f"Re 1600, {cells}^3: energy lost by t = 3", lost, 0.125 - ENERGY_AT_3, 0.05)
    ]


FULL: Cases = {
    "periodic": partial(check_peak, 384, False),
    "mirrored": partial(check_peak, 384, True),
}
COARSE: Cases = {"early": partial(check_early_decay, 80)}
