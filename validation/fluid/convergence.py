"""The order of convergence to exact flows, and the conservation of mass."""

from collections.abc import Callable
from functools import partial

import numpy as np

from checks import AtLeast, Check
from fluid.launch import COLLISIONS, Cases, Fluidsim, cell_centres, unit_box
from runs import Array

ErrorOnGrid = Callable[[Fluidsim, str, int], float]


def relative_error(found: Array, exact: Array) -> float:
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


def vortex_error(fluidsim: Fluidsim, collision: str, cells: int) -> float:
    """The L2 error of the 2D Taylor-Green vortex, once it has decayed to half of its speed."""
    viscosity = 0.01
    rate = 8 * np.pi**2 * viscosity
    deck = {
        "units": "none",
        "solver": {"collision": collision, "relaxation_time": 0.55},
        "fluid": {"viscosity": viscosity},
        "domain": unit_box(cells, cells),
        "reference": {"velocity": 1},
        "initial": {"velocity": ["sin(2*pi*x)*cos(2*pi*y)", "-cos(2*pi*x)*sin(2*pi*y)"]},
        "stages": [{"name": "decay", "duration": np.log(2) / rate}],
        "output": {"samples": {"cells": {"points": cell_centres(cells).tolist()}}},
    }
    found = fluidsim.run(deck, "--precision", "double").samples["cells"]
    initial = np.sin(2 * np.pi * found["x"]) * np.cos(2 * np.pi * found["y"])
    return relative_error(found["velocity_x"], initial * np.exp(-rate * found["time"]))


def pipe_error(fluidsim: Fluidsim, collision: str, cells: int) -> float:
    """The L2 error of Hagen-Poiseuille flow, in a pipe whose axis is off the grid lines."""
    axis, radius = [0.507, 0.489], 0.43
    points = [
        [*p, 0.5 / cells] for p in cell_centres(cells) if np.hypot(*(p - axis)) < radius - 1e-4
    ]
    pipe = {"from": [*axis, -1], "to": [*axis, 2], "radius": radius}
    deck = {
        "units": "none",
        "solver": {"collision": collision, "relaxation_time": 0.8},
        "fluid": {"viscosity": 1, "acceleration": [0, 0, 4 / radius**2]},
        "domain": unit_box(cells, cells, 1),
        "reference": {"velocity": 1},
        "bodies": [{"name": "pipe", "cylinder": pipe, "hollow": True, "reference_area": 1}],
        # The slowest mode decays as exp(-5.78 t / radius^2).
        "stages": [{"name": "settle", "duration": 2 * radius**2}],
        "output": {"samples": {"cells": {"points": points}}},
    }
    found = fluidsim.run(deck, "--precision", "double").samples["cells"]
    exact = 1 - ((found["x"] - axis[0]) ** 2 + (found["y"] - axis[1]) ** 2) / radius**2
    return relative_error(found["velocity_z"], exact)


def check_orders(
    flow: str, error: ErrorOnGrid, grids: list[int], fluidsim: Fluidsim
) -> list[Check]:
    checks: list[Check] = []
    for collision in COLLISIONS:
        errors = [error(fluidsim, collision, cells) for cells in grids]
        order = -np.polyfit(np.log(grids), np.log(errors), 1)[0]
        checks.append(AtLeast(f"{flow}, {collision}: order, to {errors[-1]:.1e}", order, 2, 0.2))
    return checks


def check_mass(steps: int, fluidsim: Fluidsim) -> list[Check]:
    """The drift of the total mass in a closed, lid-driven box."""
    checks = []
    walls = dict.fromkeys(["x-", "x+", "y-", "z-", "z+"], "wall")
    for collision in COLLISIONS:
        deck = {
            "units": "none",
            "solver": {"collision": collision},
            "fluid": {"viscosity": 0.01},
            "domain": unit_box(19, 16, 13),
            "reference": {"velocity": 1},
            "boundaries": {**walls, "y+": {"type": "wall", "velocity": [0.8, 0, 0.6]}},
            "stages": [{"name": "stir", "steps": steps}],
            "output": {"log": {"every": "100 steps"}},
        }
        for precision, rounding in (("double", 1e-13), ("single", 1e-6)):
            found = fluidsim.run(deck, "--precision", precision).log["mass"]
            drift = np.abs(found / found[0] - 1).max()
            checks.append(Check(f"closed box, {collision}, {precision}: mass", drift, 0, rounding))
    return checks


FULL: Cases = {
    "vortex": partial(check_orders, "vortex", vortex_error, [32, 64, 128]),
    "pipe": partial(check_orders, "pipe", pipe_error, [16, 24, 32, 48, 64]),
    "mass": partial(check_mass, 20000),
}
COARSE: Cases = {
    "vortex": partial(check_orders, "vortex", vortex_error, [40, 64]),
    "pipe": partial(check_orders, "pipe", pipe_error, [16, 32]),
    "mass": partial(check_mass, 200),
}
