"""Checks free energies: against an exact answer, and with --reference against published ones.

The reference folder has freesolv/ with freesolv.json and the files that it names, and the
topologies and coordinates of tyk2_complex and tyk2_ligand with tyk2_complex.reference.json.
All decks leave the states to Roil.
"""

import argparse
import json
import math
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from checks import Case, Check, run_checks
from runs import Deck, make_parser, read_table, require_known, run_mdsim, run_program

KCAL, BOLTZMANN, STOPPED = 4.184, 0.00831446261815324, 75
# The length and the force constant of a bond, in the states A and B.
SPRING_A, SPRING_B = (0.3, 2000), (0.4, 8000)
SPRING_TOPOLOGY = f"""\
[ defaults ]
1 2
[ atomtypes ]
X 6 12 0 A 0 0
[ moleculetype ]
PAIR 1
[ atoms ]
1 X 1 PAIR C1 1 0 12
2 X 1 PAIR C2 2 0 12
[ bonds ]
1 2 1 {SPRING_A[0]} {SPRING_A[1]} {SPRING_B[0]} {SPRING_B[1]}
[ system ]
spring
[ molecules ]
PAIR 1
"""
SPRING_COORDINATES = """\
spring
2
    1PAIR    C1    1   0.000   0.000   0.000
    1PAIR    C2    2   0.300   0.000   0.000
3 3 3
"""


def spring_free_energy(temperature: float = 300) -> float:
    kt, r = BOLTZMANN * temperature, np.linspace(0, 1, 10001)
    a, b = ((r**2 * np.exp(-k / 2 / kt * (r - r0) ** 2)).sum() for r0, k in (SPRING_A, SPRING_B))
    return -kt * math.log(b / a)


def spring_deck(folder: Path, steps: int) -> Deck:
    """Two atoms whose bond changes. Samples are correlated, being closer than the friction time."""
    (folder / "spring.top").write_text(SPRING_TOPOLOGY)
    (folder / "spring.gro").write_text(SPRING_COORDINATES)
    thermostat = {"type": "langevin", "temperature": "300 K", "friction": "5 /ps"}
    return {
        "seed": 1,
        "system": {"topology": "spring.top", "coordinates": "spring.gro", "box": "none"},
        "alchemy": {"states": 5, "every": "5 steps"},
        "stages": [{"name": "run", "steps": steps, "timestep": "10 fs", "thermostat": thermostat}],
    }


def check_coverage(options: argparse.Namespace) -> list[Check]:
    """Of 100 seeds, 90 to 99 must be within two of their standard errors of the exact value."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        deck = spring_deck(folder, 2000 if options.quick else 10_000)
        run_mdsim(options, "run", deck, folder, "--replicas", "100")
        summaries = [json.loads(path.read_text()) for path in folder.glob("out/*/summary.json")]
    values, errors = np.array(
        [[each["free_energy"][key] for each in summaries] for key in ("value", "error")]
    )
    exact, error = spring_free_energy(), float(values.std(ddof=1)) / 10
    covered = int((abs(values - exact) <= 2 * errors).sum())
    return [
        Check("spring: mean of 100 seeds, kJ/mol", float(values.mean()), exact, 4 * error, error),
        Check("spring: seeds within two errors", covered, 94.5, 4.5),
    ]


def solvated_deck(inputs: list[Path], cutoff: float, temperature: float, alchemy: Deck) -> Deck:
    coupling = {
        "thermostat": {"type": "langevin", "temperature": f"{temperature} K"},
        "barostat": {"type": "c-rescale", "pressure": "1.01325 bar", "tau": "2 ps"},
    }
    return {
        "seed": 1,
        "system": {
            "topology": str(inputs[0]),
            "coordinates": str(inputs[1]),
            "constraints": "h-bonds",
            "hydrogen_mass": "3.024 amu",
        },
        "forces": {
            "cutoff": f"{cutoff} nm",
            "lj_modifier": "switch",
            "switch_from": f"{cutoff - 0.1:.1f} nm",
            "dispersion_correction": True,
        },
        "alchemy": alchemy,
        "stages": [
            {"name": "minimize", "minimize": {"max_force": "1000 kJ/mol/nm", "max_steps": 500}},
            {"name": "settle", "duration": "10 ps", "timestep": "2 fs", **coupling},
            {"name": "sample", "duration": "5 ns", "timestep": "4 fs", **coupling},
        ],
        "output": {"log": {"every": "10 ps"}, "final": "none"},
    }


def run_leg(options: argparse.Namespace, name: str, deck: Deck, share: float = 1) -> Any:
    """Returns the `free_energy` of a run that is stopped after `share` of --seconds, if given."""
    if options.quick:
        deck["stages"][-1]["duration"] = "200 ps"
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch, "deck.yaml"), Path(scratch, "out")
        path.write_text(json.dumps(deck))
        line = [options.mdsim, "run", path, "--out", out, "--device", options.device, "--quiet"]
        line += [f"--set={each}" for each in options.set]
        line += ["--walltime", f"{share * options.seconds} s"] if options.seconds else []
        run_program(line, (0, STOPPED))
        found = json.loads(run_program([options.mdsim, "estimate", out]).stdout)
        found["sampled_ps"] = float(np.ptp(read_table(out / "samples.csv", "sample")["time"]))
        print(f"{name}: {json.dumps(found)}", flush=True)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{name}.json").write_text(json.dumps(found, indent=1))
            shutil.copy(out / "summary.json", options.keep / f"{name}.summary.json")
    return found["free_energy"]


def check_hydration(options: argparse.Namespace, molecule: dict[str, Any]) -> list[Check]:
    """Within three combined standard errors and 0.05 kcal/mol of FreeSolv's calculated value."""
    inputs = [options.reference / "freesolv" / name for name in molecule["inputs"]]
    deck = solvated_deck(inputs, 1.0, 298.15, {"decouple": "resname MOL"})
    found = run_leg(options, molecule["name"], deck)
    value, error = -found["value"] / KCAL, found["error"] / KCAL
    tolerance = 3 * math.hypot(error, molecule["calculated_uncertainty"]) + 0.05
    return [Check(f"{molecule['name']}, kcal/mol", value, molecule["calculated"], tolerance, error)]


def check_tyk2(options: argparse.Namespace) -> list[Check]:
    """The relative binding energy is a check of sign and size, to 4 kJ/mol."""
    soft_core = {"type": "beutler", "alpha": 0.3, "sigma": "0.25 nm", "coulomb": True}
    legs = []
    for name, ending, share in (("tyk2_ligand", "", 0.15), ("tyk2_complex", ".gz", 0.85)):
        inputs = [options.reference / f"{name}.{kind}{ending}" for kind in ("top", "gro")]
        deck = solvated_deck(inputs, 1.1, 298, {"soft_core": soft_core})
        legs.append(run_leg(options, name, deck, share))
    reference = json.loads((options.reference / "tyk2_complex.reference.json").read_text())
    published = reference["published_ddg"]["this_force_field"]
    free, bound = legs
    error = math.hypot(free["error"], bound["error"])
    return [Check("TYK2, kJ/mol", bound["value"] - free["value"], published, 4, error)]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("names", nargs="*", help="spring, tyk2, or a molecule; by default all")
    parser.add_argument("--reference", type=lambda text: Path(text).resolve())
    parser.add_argument("--seconds", type=float, help="the wall time for each published case")
    parser.add_argument("--set", action="append", default=[], help="a change to their decks")
    parser.add_argument("--keep", type=Path, help="a folder for their results")
    options = parser.parse_args()
    cases: dict[str, Case] = {"spring": partial(check_coverage, options)}
    if options.reference:
        freesolv = json.loads((options.reference / "freesolv/freesolv.json").read_text())
        for molecule in freesolv["molecules"]:
            cases[molecule["name"]] = partial(check_hydration, options, molecule)
        cases["tyk2"] = partial(check_tyk2, options)
    require_known(parser, options.names, cases)
    return run_checks({name: cases[name] for name in options.names or cases}, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
