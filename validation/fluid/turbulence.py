"""The Taylor-Green vortex at Re 1600.

The reference is the spectral run on 512^3 of the High-Order CFD Workshop's case C3.5.
"""

from functools import partial

import numpy as np

from fluid.launch import Cases, Fluidsim, within
from runs import Array, Check, Curve

PEAK = 0.012858
ENERGY_AT_3 = 0.123024


def decay(cells: int, mirrored: bool, end: float, fluidsim: Fluidsim) -> tuple[Array, Array]:
    """Times and energies. The flow mirrors itself in the faces of an eighth of the box."""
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


def peak(cells: int, mirrored: bool, fluidsim: Fluidsim) -> list[Check]:
    time, energy = decay(cells, mirrored, 12, fluidsim)
    loss = -np.diff(energy) / np.diff(time)
    when = time[loss.argmax() :][:2].mean()
    name = f"Re 1600, {cells}^3{' mirrored' * mirrored}: -dE/dt at {when:.2f}"
    check = within(0.03, name, loss.max(), PEAK)
    if not mirrored:
        middles = (time[1:] + time[:-1]) / 2
        check.curve = Curve.of("taylor-green", f"lattice Boltzmann, {cells}³", middles, loss)
    return [check]


def early_loss(cells: int, fluidsim: Fluidsim) -> list[Check]:
    """Until t = 3 a coarse grid resolves the flow."""
    time, energy = decay(cells, True, 3.1, fluidsim)
    lost = energy[0] - np.interp(3, time, energy)
    return [within(0.05, f"Re 1600, {cells}^3: energy lost by t = 3", lost, 0.125 - ENERGY_AT_3)]


FULL: Cases = {"periodic": partial(peak, 384, False), "mirrored": partial(peak, 384, True)}
COARSE: Cases = {"early": partial(early_loss, 80)}
