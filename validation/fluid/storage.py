"""The error of each collision operator in each precision."""

from collections.abc import Callable
from functools import partial

import numpy as np

from checks import Check, relative_check
from fluid.cylinder import STEADY_DRAG, steady_channel
from fluid.launch import COLLISIONS, Cases, Fluidsim, unit_box

# Returns a computed value over the exact or published one, for a collision and a precision.
Ratio = Callable[[Fluidsim, str, str], float]


def shear_wave(fluidsim: Fluidsim, collision: str, precision: str) -> float:
    """The rate of decay, for a wave of 64 cells at a lattice viscosity of 0.001."""
    viscosity = 0.001 / 64 / 0.05
    deck = {
        "units": "none",
        "solver": {"collision": collision, "relaxation_time": 0.503},
        "fluid": {"viscosity": viscosity},
        "domain": unit_box(32, 64, 2),
        "reference": {"velocity": 1},
        "initial": {"velocity": ["sin(2*pi*y)", 0, 0]},
        "stages": [{"name": "decay", "steps": 20000}],
    }
    log = fluidsim.run(deck, "--precision", precision).log
    rate = -np.polyfit(log["time"], np.log(log["kinetic_energy"]), 1)[0] / 2
    return float(rate / (viscosity * 4 * np.pi**2))


def forced_channel(fluidsim: Fluidsim, collision: str, precision: str) -> float:
    """The RMS speed of Poiseuille flow, 32 cells wide. A step adds 1/12,800 of the top speed."""
    deck = {
        "units": "none",
        "solver": {"collision": collision, "relaxation_time": 0.53},
        "fluid": {"viscosity": 1 / 160, "acceleration": [8 / 160, 0, 0]},
        "domain": unit_box(32, 32, 2),
        "reference": {"velocity": 1},
        "boundaries": {"y-": "wall", "y+": "wall"},
        "initial": {"velocity": ["4*y*(1-y)", 0, 0]},
        "stages": [{"name": "settle", "steps": 60000}],
    }
    log = fluidsim.run(deck, "--precision", precision).log
    return float(np.sqrt(log["kinetic_energy"][-10:].mean() / (4 / 15)))


def cylinder_drag(fluidsim: Fluidsim, collision: str, precision: str) -> float:
    """The drag in Schäfer and Turek's case 2D-1, with 20 cells across the cylinder."""
    deck = steady_channel(20)
    deck["solver"]["collision"] = collision
    log = fluidsim.run(deck, "--precision", precision).log
    return float(log["cylinder.drag_coefficient"][-5:].mean() / STEADY_DRAG)


def compare(
    ratio: Ratio, tolerance: float, collisions: list[str], precisions: list[str], fluidsim: Fluidsim
) -> list[Check]:
    flow = ratio.__name__.replace("_", " ")
    return [
        relative_check(
            f"{flow}, {collision}, {precision}", ratio(fluidsim, collision, precision), 1, tolerance
        )
        for collision in collisions
        for precision in precisions
    ]


ALL = [*COLLISIONS], ["double", "single", "half"]
FULL: Cases = {
    "wave": partial(compare, shear_wave, 0.01, *ALL),
    "channel": partial(compare, forced_channel, 0.01, *ALL),
    "drag": partial(compare, cylinder_drag, 0.02, *ALL),
}
COARSE: Cases = {
    "wave": partial(compare, shear_wave, 0.01, ["trt", "regularized"], ["half"]),
    "channel": partial(compare, forced_channel, 0.01, ["regularized"], ["half"]),
}
