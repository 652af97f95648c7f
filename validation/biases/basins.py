"""The free energy of the basin at phi > 0 above those at phi < 0, by each of Roil's methods."""

import argparse
import itertools
import math
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from biases import KT, make_deck
from checks import Check, NotRun
from runs import Array, Deck, read_table, run_mdsim

WINDOWS = 24
RELAX: Deck = {"minimize": {}}
PLUMED_INPUT = """\
phi: TORSION ATOMS=5,7,9,15
psi: TORSION ATOMS=7,9,15,17
METAD ...
  LABEL=hills ARG=phi,psi PACE=500 HEIGHT=1.2 SIGMA=0.35,0.35 BIASFACTOR=8
  GRID_MIN=-pi,-pi GRID_MAX=pi,pi GRID_BIN=100,100 CALC_RCT
... METAD
PRINT ARG=phi,hills.rbias STRIDE=100 FILE=COLVAR
"""


def between_basins(degrees: Array, log_weights: Array) -> float:
    """The barriers around the upper basin are near 0 and 132 degrees."""
    weights = np.exp(log_weights - log_weights.max())
    is_upper = (degrees > 0) & (degrees < 132)
    return float(-KT * np.log(weights[is_upper].sum() / weights[~is_upper].sum()))


def biased_deck(bias: Deck, nanoseconds: float) -> Deck:
    stage = {"duration": f"{nanoseconds} ns", "bias": {"variables": ["phi", "psi"], **bias}}
    return make_deck(RELAX, stage)


def umbrella_deck(nanoseconds: float) -> Deck:
    picoseconds = round(1000 * nanoseconds / WINDOWS)
    deck = make_deck(RELAX, {"duration": "20 ps"}, {"duration": f"{picoseconds} ps"})
    spring = {"variable": "phi", "k": "200 kJ/mol/rad^2", "every": "100 steps"}
    return deck | {"umbrella": spring | {"windows": WINDOWS}}


def plumed_deck(nanoseconds: float) -> Deck:
    return make_deck(RELAX, {"duration": f"{nanoseconds} ns", "plumed": "plumed.dat"})


HILLS = {"type": "metadynamics", "height": "1.2 kJ/mol", "sigma": "0.35 rad", "bias_factor": 8}
METHODS: dict[str, Callable[[float], Deck]] = {
    "umbrellas": umbrella_deck,
    "OPES": partial(biased_deck, {"type": "opes", "barrier": "50 kJ/mol"}),
    "metadynamics": partial(biased_deck, HILLS),
    "PLUMED": plumed_deck,
}


def measure(options: argparse.Namespace, method: str, seed: int) -> float | None:
    """None if the method needs PLUMED, and there is none."""
    deck = METHODS[method](options.nanoseconds) | {"seed": seed}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "plumed.dat").write_text(PLUMED_INPUT)
        try:
            run_mdsim(options, "run", deck, folder)
        except RuntimeError as error:
            if "PLUMED_KERNEL" not in str(error):
                raise
            return None
        if method != "PLUMED":
            surface = read_table(folder / "out/surface_phi.csv")
            return between_basins(surface["phi"], -surface["free_energy"] / KT)
        rows = np.loadtxt(folder / "out/plumed_stage1/COLVAR")
    _, phi, bias = rows[len(rows) // 5 :].T
    return between_basins(np.degrees(phi), bias / KT)


def compare(options: argparse.Namespace) -> list[Check]:
    """Each method's value is the mean of several runs."""
    seeds = range(1, 3 if options.quick else 5)
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = {name: pool.map(partial(measure, options, name), seeds) for name in METHODS}
        values = {name: [k for k in each if k is not None] for name, each in runs.items()}
    checks: list[Check] = []
    for pair in itertools.combinations([name for name in METHODS if values[name]], 2):
        first, second = (float(np.mean(values[name])) for name in pair)
        error = math.sqrt(sum(np.var(values[name], ddof=1) for name in pair) / len(seeds))
        checks.append(Check(f"{pair[0]} against {pair[1]}, kJ/mol", first, second, 1, error))
    return checks + [NotRun(name, "it is not installed") for name in METHODS if not values[name]]
