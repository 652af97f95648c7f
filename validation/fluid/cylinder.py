"""The cylinder in a channel of Schäfer and Turek, Notes Numer. Fluid Mech. 52, 547 (1996).

The expected values are the later, converged ones of FeatFlow at TU Dortmund.
"""

from functools import partial

import numpy as np

from checks import Check, relative_check
from fluid.launch import Cases, Fluidsim
from runs import Deck

HEIGHT, DIAMETER = 0.41, 0.1
STEADY_DRAG = 5.57954


def parabola(axis: str) -> str:
    """A parabolic profile along `axis`, as an expression whose mean over the channel is 1."""
    return f"6*{axis}*({HEIGHT}-{axis})/{HEIGHT}^2"


def channel(size: list[float], across: int, speed: float, mach: float, duration: float) -> Deck:
    """The deck, with `across` cells across the cylinder and a mean inflow velocity of `speed`."""
    axes = "yz"[: len(size) - 1]
    inflow = "*".join([str(speed), *map(parabola, axes)])
    walls = {axis + side: "wall" for axis in axes for side in "-+"}
    inlet = {"type": "inlet", "velocity": [inflow, *[0] * len(axes)]}
    cells = [round(side / DIAMETER * across) for side in size]
    shape = (
        {"sphere": {"center": [0.2, 0.2], "radius": DIAMETER / 2}}
        if len(size) == 2
        else {"cylinder": {"from": [0.5, 0.2, -1], "to": [0.5, 0.2, 1], "radius": DIAMETER / 2}}
    )
    return {
        "units": "none",
        "solver": {"mach": mach},
        "fluid": {"viscosity": 0.001},
        "domain": {"min": [0] * len(size), "max": size, "cells": cells},
        "reference": {"velocity": speed, "length": DIAMETER},
        "boundaries": {"x-": inlet, "x+": "outlet", **walls},
        "bodies": [{"name": "cylinder", **shape}],
        "stages": [{"name": "flow", "duration": duration}],
        "output": {"log": {"every": "20 steps"}},
    }


def refined(deck: Deck) -> Deck:
    """Keeps the cells at the cylinder. They double in its near wake, and again elsewhere."""
    size = HEIGHT / deck["domain"]["cells"][1]
    wake = {"min": [0.1, 0], "max": [0.8, HEIGHT]}
    return deck | {
        "domain": {"min": [0, 0], "max": deck["domain"]["max"], "cell_size": 4 * size},
        "refine": [{"around": "cylinder", "cell_size": size}, {"box": wake, "cell_size": 2 * size}],
    }


def steady_channel(across: int) -> Deck:
    deck = channel([2.2, HEIGHT], across, 0.2, 0.05, 40)
    deck["output"] = {"samples": {"ends": {"points": [[0.15, 0.2], [0.25, 0.2]]}}}
    return deck


def check_steady(
    across: int, tolerances: tuple[float, float], fluidsim: Fluidsim, refines: bool = False
) -> list[Check]:
    deck = steady_channel(across)
    results = fluidsim.run(refined(deck) if refines else deck)
    name = f"2D-1, {across} cells" + ", refined" * refines
    drag = results.log["cylinder.drag_coefficient"][-1]
    front, back = results.samples["ends"]["pressure"]
    return [
        relative_check(f"{name}: drag", drag, STEADY_DRAG, tolerances[0]),
        relative_check(f"{name}: pressure drop", front - back, 0.117520, tolerances[1]),
    ]


def check_shedding(
    across: int, mach: float, tolerance: float, fluidsim: Fluidsim, refines: bool = False
) -> list[Check]:
    deck = channel([2.2, HEIGHT], across, 1, mach, 14)
    log = fluidsim.run(refined(deck) if refines else deck).log
    name = f"2D-2, {across} cells" + ", refined" * refines
    time, lift = log["time"], log["cylinder.lift_coefficient"]
    # The last five upward zero crossings of the lift span four shedding periods.
    rising = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))[-5:]
    zero_crossings = [np.interp(0, lift[k : k + 2], time[k : k + 2]) for k in rising]
    strouhal = DIAMETER / np.diff(zero_crossings).mean()
    peak = log["cylinder.drag_coefficient"][rising[0] :].max()
    return [
        relative_check(f"{name}: Strouhal number", strouhal, 0.30184, tolerance),
        relative_check(f"{name}: peak drag", peak, 3.22739, tolerance),
    ]


def check_duct(across: int, fluidsim: Fluidsim) -> list[Check]:
    deck = channel([2.5, HEIGHT, HEIGHT], across, 0.2, 0.1, 25)
    deck["output"] = {}
    drag = fluidsim.run(deck).log["cylinder.drag_coefficient"][-1]
    return [relative_check(f"3D-1Z, {across} cells: drag", drag, 6.18533, 0.02)]


FULL: Cases = {
    "2D-1": partial(check_steady, 40, (0.005, 0.015)),
    "2D-2": partial(check_shedding, 40, 0.05, 0.015),
    "3D-1Z": partial(check_duct, 20),
    "2D-1-refined": partial(check_steady, 40, (0.005, 0.015), refines=True),
    "2D-2-refined": partial(check_shedding, 40, 0.05, 0.015, refines=True),
}
COARSE: Cases = {
    "2D-1": partial(check_steady, 10, (0.03, 0.05)),
    "2D-2": partial(check_shedding, 10, 0.1, 0.15),
}
