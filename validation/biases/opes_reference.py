"""OPES against three of PLUMED's regression tests, which apply it to the frames of alanine.xtc."""

import argparse
import gzip
import tempfile
from pathlib import Path

import numpy as np

from biases import KT, make_deck
from checks import Check
from runs import Array, Deck, Table, read_table, run_mdsim

ATOMS = 22
ONE_KERNEL_ROWS = slice(6 * ATOMS, 11 * ATOMS)
COMMON = {"variables": ["phi", "psi"], "barrier": "20 kJ/mol", "pace": "5 steps"}
FIXED = COMMON | {
    "sigma": "0.15 rad",
    "shrink_sigma": False,
    "normalize": False,
    "merge_recursively": False,
    "epsilon": 0.001,
    "kernel_cutoff": 6,
}
CASES: dict[str, Deck] = {
    "opes_fixed": FIXED | {"type": "opes", "bias_factor": "inf"},
    "opes_explore": FIXED | {"type": "opes-explore", "bias_factor": 100},
    "opes_excluded": COMMON | {"type": "opes", "sigma": "0.2 rad", "exclude": "chi"},
}


def rerun(options: argparse.Namespace, stage: Deck) -> tuple[Table, Array]:
    """The log, and the forces on each atom of each frame."""
    deck = make_deck({"steps": 1, **stage})
    deck["variables"]["chi"] = {"type": "expression", "formula": "step(phi + 2) - step(phi)"}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        frames, forces = str(options.reference / "alanine.xtc"), str(folder / "forces.txt")
        run_mdsim(options, "rerun", deck, folder, frames, "--precision=double", "--forces", forces)
        return read_table(folder / "out/log.csv"), np.loadtxt(forces)


def read_colvar(path: Path) -> Table:
    names = path.read_text().split("\n")[0].split()[2:]
    return dict(zip(names, np.loadtxt(path).T, strict=True))


def as_plumed_has_one_kernel(log: Table, forces: Array) -> Array:
    """Roil's force is the slope of the bias. PLUMED's is smaller near a kernel's cutoff.

    A kernel is a Gaussian less its value at the cutoff, which by default is epsilon. PLUMED's
    forces have that difference where the slope has the Gaussian. With one kernel, the bias tells
    the ratio.
    """
    prefactor = KT * (1 - KT / 20)
    epsilon = np.exp(-20 / prefactor)
    kernel = (np.exp(log["bias"] / prefactor) - epsilon) * (1 - epsilon)
    ratios = np.repeat(kernel / (kernel + epsilon), ATOMS)[:, None]
    return np.asarray(forces * ratios)[ONE_KERNEL_ROWS]


def compare(options: argparse.Namespace, name: str) -> list[Check]:
    log, forces = rerun(options, {"bias": CASES[name]})
    forces -= rerun(options, {})[1]
    colvar = read_colvar(options.reference / f"{name}.colvar.txt")
    with gzip.open(options.reference / f"{name}.forces.xyz.gz", "rt") as file:
        expected = np.array([line.split()[1:] for line in file if line.startswith("X")], float)

    def largest(part: str, found: Array, printed: Array, tolerance: float) -> Check:
        """What is left of the largest difference beyond the rounding of six printed digits."""
        rounding = 0.5 * 10 ** (np.floor(np.log10(np.abs(printed) + 1e-30)) - 5)
        excess = np.max(np.abs(found - printed) - rounding)
        return Check(f"{name}: {part}", float(np.maximum(excess, 0)), 0, tolerance)

    checks = [largest("bias, kJ/mol", log["bias"][::5], colvar["opes.bias"], 1e-3)]
    checks += [largest(k, np.radians(log[k][::5]), colvar[k], 1e-5) for k in ("phi", "psi")]
    # PLUMED prints these after a step's update, which Roil's log shows from the next step on.
    for own, theirs in [("kernels", "nker"), ("effective_samples", "neff"), ("offset", "rct")]:
        if f"opes.{theirs}" in colvar:
            found = log[f"bias.{own}"][1::5]
            checks.append(largest(own, found, colvar[f"opes.{theirs}"][:-1], 1e-4))
    if name == "opes_excluded":
        forces, expected = as_plumed_has_one_kernel(log, forces), expected[ONE_KERNEL_ROWS]
    error = np.linalg.norm(forces - expected) / np.linalg.norm(expected)
    return [*checks, Check(f"{name}: forces, relative RMS", float(error), 0, 1e-3)]
