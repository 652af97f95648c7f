"""Compares the energy drift of villin in water with GROMACS's, with all bonds constrained.

One case has real hydrogens and steps of 2 fs, and the other virtual hydrogens and steps of 5 fs.
GROMACS builds both systems, and runs with the settings that its manual gives for such runs.
"""

import argparse
import gzip
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from checks import Check, NotRun, run_checks
from runs import INPUTS, Array, make_parser, read_log, run_mdsim, run_program

CASES = {"all bonds at 2 fs": ("none", 0.002), "virtual hydrogens at 5 fs": ("hydrogens", 0.005)}
SHARED_SETTINGS = "coulombtype = PME\nrcoulomb = 0.9\nrvdw = 0.9\n"
CONSTRAINTS = "constraints = all-bonds\nlincs-order = 6\nlincs-iter = 2\n"
BATH = (
    "tcoupl = v-rescale\ntc-grps = System\ntau-t = 0.1\nref-t = 300\ngen-vel = yes\ngen-seed = 1\n"
)


def gmx(options: argparse.Namespace, folder: Path, words: str, answer: str = "") -> None:
    run_program([options.gmx, *words.split()], cwd=folder, input=answer)


def run_gromacs(options: argparse.Namespace, folder: Path, name: str, start: str, mdp: str) -> None:
    (folder / f"{name}.mdp").write_text(SHARED_SETTINGS + mdp)
    # Its one warning is of the protein's net charge.
    gmx(options, folder, f"grompp -f {name} -c {start} -o {name} -pp whole.top -maxwarn 1")
    gmx(options, folder, f"mdrun -deffnm {name} -nb cpu -ntmpi 1 -ntomp {options.threads}")


def build(options: argparse.Namespace, folder: Path, sites: str, timestep: float) -> None:
    """Leaves the system in whole.top, and at 300 K in warm.gro."""
    lines = gzip.decompress((INPUTS / "villin/villin.gro.gz").read_bytes()).decode().splitlines()
    protein = [line for line in lines[2:-1] if line[5:10].strip() not in ("WAT", "Na+", "Cl-")]
    (folder / "dry.gro").write_text("\n".join(["", str(len(protein)), *protein, lines[-1], ""]))
    gmx(options, folder, f"pdb2gmx -f dry.gro -ff amber99sb-ildn -water tip3p -ignh -vsite {sites}")
    gmx(options, folder, "editconf -f conf.gro -o boxed.gro -bt dodecahedron -d 0.6")
    gmx(options, folder, "solvate -cp boxed.gro -o wet.gro -p topol.top")
    run_gromacs(options, folder, "relaxed", "wet", "integrator = steep\nnsteps = 200\n")
    steps = round((1 if options.quick else 20) / timestep)
    dynamics = f"{CONSTRAINTS}{BATH}dt = {timestep}\nnsteps = {steps}\n"
    run_gromacs(options, folder, "warm", "relaxed", dynamics)


def slope(time: Array, energy: Array) -> float:
    return float(np.polyfit(time, energy, 1)[0])


def compare(options: argparse.Namespace, sites: str, timestep: float) -> list[Check]:
    if not shutil.which(options.gmx):
        return [NotRun("drift", "GROMACS is not installed")]
    steps = round((2 if options.quick else 100) / timestep)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build(options, folder, sites, timestep)
        # At its default buffer, missed pairs would be most of GROMACS's drift.
        isolated = "continuation = yes\nnstenergy = 100\nverlet-buffer-tolerance = 1e-4\n"
        dynamics = f"{CONSTRAINTS}{isolated}dt = {timestep}\nnsteps = {steps}\n"
        run_gromacs(options, folder, "nve", "warm", dynamics)
        gmx(options, folder, "energy -f nve -xvg none", "Total-Energy\n")
        theirs = slope(*np.loadtxt(folder / "energy.xvg").T)
        deck = {
            "system": {
                "topology": "whole.top",
                "coordinates": "warm.gro",
                "constraints": "all-bonds",
            },
            "forces": {"cutoff": "0.9 nm"},
            "stages": [{"name": "nve", "steps": steps, "timestep": f"{timestep} ps"}],
            "output": {"log": {"every": "100 steps"}},
        }
        run_mdsim(options, "run", deck, folder)
        log = read_log(folder, "nve")
        atoms = int((folder / "warm.gro").read_text().splitlines()[1])
    ours = slope(log["time"], log["total_energy"])
    name = f"drift in kJ/mol/ps per atom, where GROMACS has {theirs / atoms:.1e}"
    return [
        Check("temperature, K", float(log["temperature"].mean()), 300, 15),
        Check(name, ours / atoms, 0, 2 * abs(theirs) / atoms),
    ]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--gmx", default="gmx")
    parser.add_argument("--threads", type=int, default=2, help="for GROMACS")
    options = parser.parse_args()
    cases = {name: partial(compare, options, *case) for name, case in CASES.items()}
    return run_checks(cases, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
