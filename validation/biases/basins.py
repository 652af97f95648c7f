"""The free energy of the basin at phi > 0 above those at phi < 0, by each of Roil's methods."""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from biases import KT, make_deck
from checks import Check, NotRun
from runs import Array, Deck, read_table, run_mdsim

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


def from_surface(options: argparse.Namespace, deck: Deck, folder: Path) -> float:
    run_mdsim(options, "run", deck, folder)
    surface = read_table(folder / "out/surface_phi.csv")
    return between_basins(surface["phi"], -surface["free_energy"] / KT)


def by_bias(bias: Deck) -> Callable[[argparse.Namespace, Path, float], float]:
    def method(options: argparse.Namespace, folder: Path, nanoseconds: float) -> float:
        stage = {"duration": f"{nanoseconds} ns", "bias": {"variables": ["phi", "psi"], **bias}}
        return from_surface(options, make_deck(RELAX, stage), folder)

    return method


def by_plumed(options: argparse.Namespace, folder: Path, nanoseconds: float) -> float:
    (folder / "plumed.dat").write_text(PLUMED_INPUT)
    stage = {"duration": f"{nanoseconds} ns", "plumed": "plumed.dat"}
    run_mdsim(options, "run", make_deck(RELAX, stage), folder)
    rows = np.loadtxt(folder / "out/plumed_stage1/COLVAR")
    _, phi, bias = rows[len(rows) // 5 :].T
    return between_basins(np.degrees(phi), bias / KT)


METHODS = {
    "OPES": by_bias({"type": "opes", "barrier": "50 kJ/mol"}),
    "metadynamics": by_bias(
        {"type": "metadynamics", "height": "1.2 kJ/mol", "sigma": "0.35 rad", "bias_factor": 8}
    ),
    "PLUMED": by_plumed,
}


def compare(options: argparse.Namespace) -> list[Check]:
    def measure(name: str) -> float | None:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                length = options.nanoseconds / (4 if options.quick else 1)
                return METHODS[name](options, Path(scratch), length)
            except RuntimeError as error:
                if "PLUMED_KERNEL" not in str(error):
                    raise
                return None

    with ThreadPoolExecutor(options.jobs) as pool:
        results = dict(zip(METHODS, pool.map(measure, METHODS), strict=True))
    found = {name: value for name, value in results.items() if value is not None}
    checks = [
        Check(f"{first} against {second}, kJ/mol", found[first], found[second], 1)
        for first, second in itertools.combinations(found, 2)
    ]
    return checks + [NotRun(name, "it is not installed") for name in results.keys() - found.keys()]
