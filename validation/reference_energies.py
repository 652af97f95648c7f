"""Compares `mdsim energy` with other engines' energies, forces and virials, and with NIST's.

    MDSIM=build/default/bin/mdsim python validation/reference_energies.py tests/data

The folder and those below it hold a NAME.reference.json for each system, beside the files that it
names, and may hold NIST's lj_reference.json and spce_reference.json. A reference has a deck, or the
other engine's settings. Roil runs in double precision at a PME tolerance of 1e-6.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from reference_decks import (
    Json,
    from_lammps,
    from_nist_lj,
    from_nist_spce,
    from_openmm,
    with_whole_paths,
)
from runs import Check, judge

# The sums that are compared, each with the terms that Roil or a reference has for it.
OPENMM_SUMS = {"bond": ["bond_water"], "angle": ["angle_water"]}
LAMMPS_SUMS = {
    "evdwl": ["lj", "lj14", "manybody"],
    "ecoul": ["elong", "coulomb", "coulomb14"],
    "ebond": ["bond"],
    "eangle": ["angle", "urey_bradley"],
    "edihed": ["periodic_torsion", "rb_torsion"],
    "eimp": ["harmonic_improper"],
}
GROMACS_SUMS = {
    "bonds": ["bond", "Bond", "Harmonic Pot.", "FENE Bonds"],
    "angles": ["angle", "urey_bradley", "Angle", "U-B"],
    "periodic_torsion": ["Proper Dih.", "Per. Imp. Dih."],
    "rb_torsion": ["Ryckaert-Bell.", "Fourier Dih."],
    "harmonic_improper": ["Improper Dih."],
    "cmap": ["CMAP Dih."],
    "lj14": ["LJ-14"],
    "coulomb14": ["Coulomb-14"],
    "lj": ["LJ (SR)"],
    "coulomb": ["Coulomb (SR)", "Coul. recip."],
}
SUMS = {"OpenMM": OPENMM_SUMS, "LAMMPS": LAMMPS_SUMS, "GROMACS": GROMACS_SUMS}
JOULES_PER_KCAL_MOL = 4184 / 6.02214076e23


def difference(name: str, value: float, limit: float) -> Check:
    return Check(name, value, 0, limit)


def term_difference(name: str, found: float, expected: float) -> Check:
    """A term agrees to 1e-6 of itself, or to 1e-5 in the reference's units."""
    return difference(name, abs(found - expected), max(1e-6 * abs(expected), 1e-5))


def energy_differences(found: Json, expected: Json, sums: dict[str, list[str]]) -> list[Check]:
    sum_of = {term: name for name, terms in sums.items() for term in terms}
    totals: dict[str, list[float]] = {}
    for side, terms in enumerate([found, expected]):
        for term, value in terms.items():
            totals.setdefault(sum_of.get(term, term), [0, 0])[side] += value
    return [term_difference(name, *pair) for name, pair in totals.items()]


def evaluate(program: Path, deck: Json, scratch: Path, options: Sequence[str]) -> Json:
    """Leaves the forces in forces.txt. Raises RuntimeError if mdsim fails."""
    (scratch / "deck.yaml").write_text(json.dumps(deck, ensure_ascii=False))
    command = [str(program), "energy", str(scratch / "deck.yaml"), "--precision", "double"]
    done = subprocess.run(
        [*command, "--json", "--forces", str(scratch / "forces.txt"), *options],
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise RuntimeError(f"status {done.returncode}\n{done.stderr}")
    return dict(json.loads(done.stdout))


def compare(program: Path, path: Path, options: Sequence[str] = ()) -> list[Check]:
    """Evaluates the system of one reference file, with further options for mdsim."""
    reference, folder = json.loads(path.read_text()), path.parent.resolve()
    engine = reference["engine"].split()[0]
    if "deck" in reference:
        deck = with_whole_paths(reference["deck"], folder)
    else:
        deck = (from_lammps if engine == "LAMMPS" else from_openmm)(reference, folder)
    with tempfile.TemporaryDirectory() as scratch:
        found = evaluate(program, deck, Path(scratch), options)
        forces = np.loadtxt(Path(scratch, "forces.txt"))
    sums = SUMS[engine] | reference.get("sums", {})
    differences = energy_differences(found["energy"], reference["energy"], sums)
    # OpenMM counts the pairs of the tail a little differently, by about 0.1%.
    if tail := reference.get("dispersion_correction"):
        error = abs(found["dispersion_correction"] - tail)
        differences.append(difference("dispersion_correction", error, 3e-3 * abs(tail)))
    # The forces of a perfect lattice are rounding errors, and can't be compared as a ratio.
    expected = np.loadtxt(folder / reference["forces_file"])
    if np.abs(expected).max() > 1e-5:
        ratio = np.linalg.norm(forces - expected) / np.linalg.norm(expected)
        differences.append(difference("forces", float(ratio), 1e-5))
    else:
        differences.append(difference("largest force", float(np.abs(forces).max()), 1e-5))
    if virial := reference.get("virial_pressure"):
        error = max(abs(found["virial_pressure"][name] - value) for name, value in virial.items())
        differences.append(difference("virial", error, 1e-5 * max(map(abs, virial.values()))))
    return differences


def compare_nist(
    program: Path, path: Path, case: Json, model: Json | None, options: Sequence[str]
) -> list[Check]:
    """`model` is that of water, or none for Lennard-Jones atoms."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if model:
            deck = from_nist_spce(case, model, path.parent, scratch)
        else:
            deck = from_nist_lj(case, path.parent, scratch)
        found = evaluate(program, deck, scratch, options)
    energy, tail = found["energy"], found["dispersion_correction"]
    if model:
        terms = {"E_disp": energy["lj"], "E_lrc": tail, "coulomb_converged": energy["coulomb"]}
        terms = {term: value * JOULES_PER_KCAL_MOL / model["kB"] for term, value in terms.items()}
    else:
        trace = sum(found["virial_pressure"][name] for name in ("xx", "yy", "zz"))
        virial = trace * np.linalg.det(case["box_vectors"])
        terms = {"U_pair": energy["lj"], "U_lrc": tail, "W_pair": virial}
    expected = case | case["recomputed"]
    return [term_difference(term, value, expected[term]) for term, value in terms.items()]


def find_cases(
    program: Path, folder: Path, options: Sequence[str]
) -> Iterator[tuple[str, Callable[[], list[Check]]]]:
    for path in sorted(folder.rglob("*.reference.json")):
        yield path.name.removesuffix(".reference.json"), partial(compare, program, path, options)
    for path in sorted(folder.rglob("*_reference.json")):
        reference = json.loads(path.read_text())
        for case in reference["cases"]:
            if case.get("truncation", "plain") == "plain":
                comparison = partial(
                    compare_nist, program, path, case, reference.get("model"), options
                )
                yield f"{case['file']}, cutoff {case['cutoff']}", comparison


def named_checks(case: tuple[str, Callable[[], list[Check]]]) -> list[Check]:
    name, comparison = case
    try:
        return [replace(each, name=f"{name}: {each.name}") for each in comparison()]
    except RuntimeError as error:
        return [Check(f"{name}: refusals: {error}", 1, 0, 0)]


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Compare mdsim with reference energies.",
        epilog="Other options, such as --device and --threads, go to mdsim.",
    )
    parser.add_argument("folder", type=Path, help="holds NAME.reference.json files")
    parser.add_argument("--mdsim", type=Path, default=os.environ.get("MDSIM", "mdsim"))
    arguments, options = parser.parse_known_args()
    cases = list(find_cases(arguments.mdsim, arguments.folder, options))
    if not cases:
        parser.error(f"{arguments.folder} holds no NAME.reference.json")
    return judge(named_checks, cases)


if __name__ == "__main__":
    sys.exit(main())
