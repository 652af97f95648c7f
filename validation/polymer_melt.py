"""Compares the pressure and bond length of a Kremer-Grest melt with LAMMPS's, within 1%.

The melt has 40 chains of 50 beads at a density of 0.85 and a temperature of 1. LAMMPS starts from
coordinates that mdsim wrote, and equilibrates under its own forces before it samples.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from checks import Check, run_checks
from runs import HERE, Deck, make_parser, read_log, run_lammps, run_mdsim
from support.timeseries import mean_and_error

LAMMPS_RESULTS = HERE / "data/polymer_melt.lammps.json"
CHAINS, BEADS = 40, 50

LAMMPS_SCRIPT = """
units lj
atom_style molecular
special_bonds fene
bond_style fene
read_data out/final.data nocoeff
bond_coeff 1 30 1.5 1 1
pair_style lj/cut $(2^(1/6))
pair_coeff 1 1 1 1
neighbor 0.4 bin
neigh_modify every 1 delay 0
comm_modify cutoff 2
timestep 0.005
fix move all nve
fix thermostat all langevin 1 1 2 1
compute lengths all bond/local dist
compute length all reduce ave c_lengths inputs local
thermo_style custom step press c_length
run 20000
run 200000 post no every 100 "print 'RESULT $(press) $(c_length)'"
"""


def make_deck(steps: int) -> Deck:
    common = {
        "timestep": 0.005,
        "thermostat": {"type": "langevin", "temperature": 1, "friction": 0.5},
    }
    push_off = {
        "velocities": {"temperature": 1},
        "pair": [{"type": "soft", "a": 100, "cutoff": 1.122}],
        "pair_scale": [0.01, 1],
    }
    return {
        "units": "lj",
        "seed": 1,
        "system": {
            "chains": {"count": CHAINS, "length": BEADS, "density": 0.85},
            "types": {"A": {"mass": 1}},
        },
        "forces": {
            "pair": [{"type": "wca", "epsilon": 1, "sigma": 1}],
            "bond": {"type": "fene", "k": 30, "max_length": 1.5},
        },
        "stages": [
            {"name": "push_off", "steps": 3000, "max_move": 0.05} | common | push_off,
            {"name": "settle", "steps": 7000, "max_move": 0.05} | common,
            {"name": "sample", "steps": steps} | common,
        ],
        "output": {
            "log": {"every": "50 steps"},
            "trajectory": {"every": "1000 steps", "format": "xyz"},
            "final": "lammps",
        },
    }


def measure(options: argparse.Namespace, folder: Path) -> dict[str, tuple[float, float]]:
    steps = 20_000 if options.quick else 100_000
    run_mdsim(options, "run", make_deck(steps), folder)
    lines = np.array((folder / "out/trajectory.xyz").read_text().splitlines())
    frames = lines.reshape(-1, CHAINS * BEADS + 2)[-steps // 1000 :, 2:]
    positions = np.loadtxt(frames.flat, usecols=(1, 2, 3)).reshape(-1, CHAINS, BEADS, 3)
    lengths = np.linalg.norm(np.diff(positions, axis=2), axis=3).mean(axis=(1, 2))
    pressures = read_log(folder, "sample")["pressure"]
    return {"pressure": mean_and_error(pressures), "bond length": mean_and_error(lengths)}


def record_lammps(options: argparse.Namespace, folder: Path) -> None:
    run_mdsim(options, "run", make_deck(1000), folder)
    version, rows = run_lammps(options.lammps, LAMMPS_SCRIPT, folder)
    figures = {
        name: dict(zip(["mean", "error"], mean_and_error(series), strict=True))
        for name, series in zip(["pressure", "bond length"], np.array(rows).T, strict=True)
    }
    LAMMPS_RESULTS.write_text(json.dumps({"engine": version, "figures": figures}, indent=2) + "\n")


def compare(options: argparse.Namespace) -> list[Check]:
    with tempfile.TemporaryDirectory() as scratch:
        if options.lammps:
            record_lammps(options, Path(scratch))
        found = measure(options, Path(scratch))
    lammps = json.loads(LAMMPS_RESULTS.read_text())["figures"]
    return [
        Check(name, mean, lammps[name]["mean"], 0.01 * lammps[name]["mean"], error)
        for name, (mean, error) in found.items()
    ]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--lammps", help=f"run this LAMMPS first, to renew {LAMMPS_RESULTS.name}")
    options = parser.parse_args()
    return run_checks({"polymer melt": lambda: compare(options)})


if __name__ == "__main__":
    sys.exit(main())
