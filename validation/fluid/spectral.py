"""The spectral solver: exact decay, the order of its schemes, and turbulence."""

from functools import partial

import numpy as np

from checks import Check, Curve, relative_check
from fluid.launch import Cases, Fluidsim, Results
from fluid.turbulence import PEAK_DISSIPATION
from runs import INPUTS, Deck
from support.timeseries import mean_and_error

# The energy and the dissipation of the Taylor-Green vortex at Re 1600, by time: the spectral run on
# 512^3 of the High-Order CFD Workshop's case C3.5.
PUBLISHED = {
    1: (0.124515, 0.000519),
    2: (0.123917, 0.000708),
    3: (0.123024, 0.001127),
    4: (0.121508, 0.002066),
    5: (0.118436, 0.004127),
    6: (0.113581, 0.005531),
    7: (0.107025, 0.007365),
    8: (0.098290, 0.010373),
    9: (0.086404, 0.012855),
    10: (0.074479, 0.011272),
    11: (0.063665, 0.010098),
    12: (0.054442, 0.008361),
}
POINTS = [[0.3, 1.1, 2.9], [5, 11.7, 0.2], [3.3, 7, 1.5]]


def anisotropic_box(scheme: str, viscosity: float, initial: Deck, timestep: float) -> Deck:
    """A deck in which neither the box nor its cells are cubes."""
    return {
        "units": "none",
        "seed": 1,
        "solver": {"type": "spectral", "scheme": scheme},
        "fluid": {"viscosity": viscosity},
        "domain": {"min": [0, 0, 0], "max": ["2*pi", "4*pi", "pi"], "cells": [15, 25, 10]},
        "initial": initial,
        "stages": [{"name": "run", "duration": 1, "timestep": timestep}],
        "output": {"log": {"every": 0.2}, "samples": {"points": {"points": POINTS}}},
    }


def check_beltrami(fluidsim: Fluidsim) -> list[Check]:
    """This flow's vorticity is twice its velocity, so u x w = 0 and it decays exponentially."""
    velocity = ["sin(2*z)+0.5*cos(2*y)", "0.7*sin(2*x)+cos(2*z)", "0.5*sin(2*y)+0.7*cos(2*x)"]
    results = fluidsim.run(
        anisotropic_box("rk4", 0.05, {"velocity": velocity}, 0.05), "--precision=double"
    )
    found = results.samples["points"]
    exact = (np.sin(2 * found["z"]) + 0.5 * np.cos(2 * found["y"])) * np.exp(-0.2)
    return [
        Check("Beltrami: error", np.abs(found["velocity_x"] - exact).max(), 0, 1e-10),
        Check("Beltrami: divergence", results.log["divergence"].max(), 0, 1e-14),
    ]


def check_orders(scheme: str, fluidsim: Fluidsim) -> list[Check]:
    def run(viscosity: float, timestep: float) -> Results:
        deck = anisotropic_box(
            scheme, viscosity, {"spectrum": {"energy": 0.5, "peak": 2}}, timestep
        )
        return fluidsim.run(deck, "--precision=double")

    order = int(scheme[-1])
    viscous = [run(0.05, step) for step in (0.01, 0.005, 0.0025)]
    changes = np.diff([each.samples["points"]["velocity_x"] for each in viscous], axis=0)
    found = np.log2(np.linalg.norm(changes[0]) / np.linalg.norm(changes[1]))
    # Without viscosity the discretisation in space conserves energy, so the energy's error comes
    # from the time step alone, and has at least the scheme's order.
    errors = [abs(run(0, step).log["kinetic_energy"][-1] - 0.5) for step in (0.02, 0.01)]
    return [
        Check(f"{scheme}: order in time", found, order, 0.2),
        Check(
            f"{scheme}: order of an inviscid energy",
            np.log2(errors[0] / errors[1]),
            order + 0.5,
            0.7,
        ),
        Check(f"{scheme}: divergence", viscous[-1].log["divergence"].max(), 0, 1e-14),
    ]


def check_taylor_green(cells: int, end: int, fluidsim: Fluidsim) -> list[Check]:
    overrides = [
        f"domain.cells={[cells] * 3}",
        f"stages.0={{name: decay, duration: {end}, cfl: 1}}",
    ]
    overrides.append("output={log: {every: 0.1}}")
    deck = INPUTS / "taylor-green/taylor-green.yaml"
    log = fluidsim.run(deck, *(f"--set={each}" for each in overrides)).log
    energy, dissipation = np.transpose([PUBLISHED[time] for time in range(1, end + 1)])
    name = f"Re 1600, {cells}^3, to t = {end}: largest error of"
    return [
        Check(f"{name} energy", np.abs(log["kinetic_energy"][10::10] / energy - 1).max(), 0, 0.001),
        Check(
            f"{name} dissipation, over its peak",
            np.abs(log["dissipation"][10::10] - dissipation).max() / PEAK_DISSIPATION,
            0,
            0.005,
            curve=Curve.rounded(
                "taylor-green", f"spectral, {cells}³", log["time"], log["dissipation"]
            ),
        ),
    ]


def check_forced(cells: int, viscosity: float, duration: float, fluidsim: Fluidsim) -> list[Check]:
    overrides = [f"domain.cells={[cells] * 3}", f"fluid.viscosity={viscosity}"]
    overrides += [f"stages.measure.duration={duration}", "stages.0.cfl=1", "stages.1.cfl=1"]
    overrides.append("output={log: {every: 0.1}}")
    deck = INPUTS / "turbulence/turbulence.yaml"
    log = fluidsim.run(deck, *(f"--set={each}" for each in overrides)).log
    steady = {name: values[log["time"] >= 10] for name, values in log.items()}
    name = f"forced, {cells}^3, Taylor Re {steady['taylor_reynolds'].mean():.0f}"
    skewness, error = mean_and_error(steady["skewness"])
    return [
        relative_check(
            f"{name}: dissipation", steady["dissipation"].mean(), steady["injection"].mean(), 0.02
        ),
        Check(f"{name}: skewness", skewness, -0.505, 0.055, error),
    ]


EXACT: Cases = {
    "beltrami": check_beltrami,
    **{name: partial(check_orders, name) for name in ("rk3", "rk4")},
}
FULL: Cases = {
    **EXACT,
    "taylor-green": partial(check_taylor_green, 512, 12),
    "forced-64": partial(check_forced, 64, 0.008, 60),
    "forced-256": partial(check_forced, 256, 0.0013, 60),
}
COARSE: Cases = {**EXACT, "taylor-green": partial(check_taylor_green, 48, 2)}
