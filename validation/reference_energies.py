"""Compares `mdsim energy` with other engines' energies, forces and virials, and with NIST's.

    MDSIM=build/default/bin/mdsim python validation/reference_energies.py tests/data

The folder and those below it hold a NAME.reference.json for each system, beside the files that it
names, and may hold NIST's lj_reference.json and spce_reference.json. A reference has a deck, or the
other engine's settings. An .mdp file goes through `mdsim import`, whose deck is used unedited. Roil
runs in double precision, at a PME tolerance of 1e-6 unless the import gives one. A
neuroevolution potential is compared in single precision too, and so are alchemical states.
"""

import argparse
import gzip
import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from checks import Case, Check, NotRun, run_checks
from runs import find_program, run_program
from support.reference_decks import (
    LAMBDAS,
    Json,
    alchemy_from_gromacs,
    from_calorine,
    from_gromacs,
    from_lammps,
    from_nist_lj,
    from_nist_spce,
    from_openmm,
    virial_pressure_of,
    with_absolute_paths,
)

# Engines split the energy differently, so these sums are compared. Each lists the terms, under
# Roil's names or the other engine's, that add to it.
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
    "bonds": ["bond", "Bond", "Harmonic Pot.", "FENE Bonds"]
    + ["g96_bond", "G96Bond", "Morse", "Cubic Bonds", "harmonic_potential"],
    "angles": ["angle", "urey_bradley", "Angle", "U-B", "G96Angle", "Restr. Angles"]
    + ["g96_angle", "restricted_angle", "angle_and_urey_bradley"],
    "periodic_torsion": ["Proper Dih.", "Per. Imp. Dih.", "periodic_improper"],
    "rb_torsion": ["Ryckaert-Bell.", "Fourier Dih.", "CBT Dih."],
    "restraint": ["Dih. Rest.", "Restraint Pot.", "dihedral_restraint", "position_restraint"],
    "harmonic_improper": ["Improper Dih."],
    "cmap": ["CMAP Dih."],
    "lj14": ["LJ-14"],
    "coulomb14": ["Coulomb-14"],
    "lj": ["LJ (SR)"],
    "coulomb": ["Coulomb (SR)", "Coul. recip."],
}
SUMS = {"OpenMM": OPENMM_SUMS, "LAMMPS": LAMMPS_SUMS, "GROMACS": GROMACS_SUMS}
DECKS = {"OpenMM": from_openmm, "LAMMPS": from_lammps, "calorine": from_calorine}
# For a neuroevolution potential, in each precision: the energy in eV per atom, and the forces and
# the virial as ratios.
NEP_TOLERANCES = {"double": (1e-8, 1e-7, 1e-5), "mixed": (1e-5, 1e-4, 1e-4)}
# For alchemical states, in each precision: dH/dlambda and differences between states, in kJ/mol and
# as a ratio that adds to it, and the forces as a ratio.
STATE_TOLERANCES = {"double": (0.01, 1e-6, 1e-5), "mixed": (0.05, 1e-4, 1e-4)}
JOULES_PER_KCAL_MOL = 4184 / 6.02214076e23


def difference(name: str, value: float, tolerance: float) -> Check:
    return Check(name, value, 0, tolerance)


def term_difference(name: str, found: float, expected: float) -> Check:
    """The tolerance is 1e-6 relative, or if that is larger 1e-5 in the reference's units.

    Generalised Born gets 1e-3, since the engines round its constants differently.
    """
    least = 1e-3 if name == "gb" else 1e-5
    return difference(name, abs(found - expected), max(1e-6 * abs(expected), least))


def energy_differences(found: Json, expected: Json, sums: dict[str, list[str]]) -> list[Check]:
    sum_of = {term: name for name, terms in sums.items() for term in terms}
    totals: dict[str, list[float]] = {}
    for side, terms in enumerate([found, expected]):
        for term, value in terms.items():
            totals.setdefault(sum_of.get(term, term), [0, 0])[side] += value
    return [term_difference(name, *pair) for name, pair in totals.items()]


def evaluate(
    program: Path,
    deck: Json | str,
    scratch: Path,
    options: Sequence[str],
    precision: str = "double",
) -> Json:
    """Runs `mdsim energy`, returns its JSON, and leaves the forces in scratch/forces.txt."""
    text = deck if isinstance(deck, str) else json.dumps(deck, ensure_ascii=False)
    (scratch / "deck.yaml").write_text(text)
    command = [str(program), "energy", str(scratch / "deck.yaml"), "--precision", precision]
    done = run_program([*command, "--json", "--forces", scratch / "forces.txt", *options])
    return dict(json.loads(done.stdout))


def force_difference(found: Path, expected: Path, tolerance: float) -> Check:
    ours, theirs = np.loadtxt(found), np.loadtxt(expected)
    # The forces of a perfect lattice are rounding errors, and can't be compared as a ratio.
    if np.abs(theirs).max() <= 1e-5:
        return difference("largest force", float(np.abs(ours).max()), 1e-5)
    ratio = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    return difference("forces", float(ratio), tolerance)


def virial_difference(found: Json, expected: Json, tolerance: float) -> Check:
    errors = [abs(found[name] - value) for name, value in expected.items()]
    return difference("virial", np.max(errors), tolerance * max(map(abs, expected.values())))


def compare_nep(
    program: Path, deck: Json, reference: Json, folder: Path, options: Sequence[str]
) -> Iterator[Check]:
    expected_forces = folder / reference["forces_file"]
    atoms = len(np.loadtxt(expected_forces))
    for precision, (for_energy, for_forces, for_virial) in NEP_TOLERANCES.items():
        with tempfile.TemporaryDirectory() as scratch:
            found = evaluate(program, deck, Path(scratch), options, precision)
            forces = force_difference(Path(scratch, "forces.txt"), expected_forces, for_forces)
        error = abs(found["total"] - sum(reference["energy"].values())) / atoms
        virial = virial_difference(
            found["virial_pressure"], reference["virial_pressure"], for_virial
        )
        for check in (difference("energy per atom", error, for_energy), forces, virial):
            check.name = f"{check.name}, {precision}"
            yield check


def imported_deck(program: Path, reference: Json, folder: Path) -> str | None:
    """What `mdsim import` makes of the reference's .mdp file, if it has one."""
    if "mdp_file" not in reference.get("settings", ()):
        return None
    mdp = reference["settings"]["mdp_file"]
    topology, coordinates = (folder / name for name in reference["inputs"])
    files = [folder / mdp, "--topology", topology, "--coordinates", coordinates]
    return run_program([program, "import", *files]).stdout


def state_differences(found: Json, reference: Json, precision: str) -> Iterator[Check]:
    """Compares the `states` of `mdsim energy`, and gives the worst check of each kind."""
    least, ratio, _ = STATE_TOLERANCES[precision]
    totals = [state["total"] for state in found["states"]]
    pairs: dict[str, list[tuple[float, float]]] = {"differences between states": []}
    for state in reference["states"]:
        index = state["state"]
        for theirs, ours in LAMBDAS.items():
            pair = found["states"][index]["dhdl"][ours], state["dhdl"][theirs]
            pairs.setdefault(f"dH/dlambda, {ours}", []).append(pair)
        others = {other["state"]: other["total"] - state["total"] for other in reference["states"]}
        others |= dict(enumerate(state.get("total_of_each_state_minus_this", [])))
        pairs["differences between states"] += [
            (totals[other] - totals[index], expected) for other, expected in others.items()
        ]
    for name, values in pairs.items():
        checks = [difference(name, abs(a - b), least + ratio * abs(b)) for a, b in values]
        yield max(checks, key=lambda check: (not check.passes, check.found / check.tolerance))
    # GROMACS leaves excluded pairs out of its mean C6, which moves the correction by up to 1%.
    for name, tail in reference.get("dispersion_correction", {}).items():
        ours = found["states"][int(name.removeprefix("state"))]["dispersion_correction"]
        yield difference(f"dispersion_correction, {name}", abs(ours - tail), 0.01 * abs(tail))


def keep_listed_particles(found: Path, expected: Path) -> None:
    """A reference with the forces on a few particles says which in its first line."""
    with gzip.open(expected, "rt") as file:
        listed = re.search(r"particles (\d+) to (\d+)", file.readline())
    if listed:
        np.savetxt(found, np.loadtxt(found)[int(listed[1]) - 1 : int(listed[2])])


def compare_states(
    program: Path, reference: Json, folder: Path, options: Sequence[str], precision: str
) -> Iterator[Check]:
    if "deck" in reference:
        deck = with_absolute_paths(reference["deck"], folder)
    else:
        deck = from_gromacs(reference, folder)
        deck["alchemy"] = alchemy_from_gromacs(reference, folder)
    found = None
    for state in reference["states"]:
        if found and precision != "double" and "forces_file" not in state:
            continue
        checks: list[Check] = []
        with tempfile.TemporaryDirectory() as scratch:
            chosen = [*options, "--state", str(state["state"])]
            found = evaluate(program, deck, Path(scratch), chosen, precision)
            if name := state.get("forces_file"):
                ours, tolerance = Path(scratch, "forces.txt"), STATE_TOLERANCES[precision][2]
                keep_listed_particles(ours, folder / name)
                checks.append(force_difference(ours, folder / name, tolerance))
        if precision == "double":
            checks += energy_differences(found["energy"], state["energy"], GROMACS_SUMS)
            if virial := virial_pressure_of(reference | state):
                checks.append(virial_difference(found["virial_pressure"], virial, 1e-5))
        for check in checks:
            check.name = f"{check.name}, state {state['state']}"
            yield check
    assert found
    yield from state_differences(found, reference, precision)


def compare_alchemy(
    program: Path, reference: Json, folder: Path, options: Sequence[str]
) -> Iterator[Check]:
    for precision in STATE_TOLERANCES:
        for check in compare_states(program, reference, folder, options, precision):
            check.name = f"{check.name}, {precision}"
            yield check


def compare(program: Path, path: Path, options: Sequence[str] = ()) -> list[Check]:
    """Evaluates the system of one reference file, with further options for mdsim."""
    reference, folder = json.loads(path.read_text()), path.parent.resolve()
    if "states" in reference:
        return list(compare_alchemy(program, reference, folder, options))
    engine = reference["engine"].split()[0]
    if "deck" in reference:
        deck = with_absolute_paths(reference["deck"], folder)
    elif engine == "GROMACS":
        deck = from_gromacs(reference, folder)
    else:
        deck = DECKS[engine](reference, folder)
    if engine == "calorine":
        return list(compare_nep(program, deck, reference, folder, options))
    with tempfile.TemporaryDirectory() as scratch:
        found = evaluate(
            program, imported_deck(program, reference, folder) or deck, Path(scratch), options
        )
        forces = force_difference(
            Path(scratch, "forces.txt"), folder / reference["forces_file"], 1e-5
        )
    sums = SUMS[engine] | reference.get("sums", {})
    differences = [*energy_differences(found["energy"], reference["energy"], sums), forces]
    # OpenMM counts the pairs of the tail correction a little differently, by about 0.1%.
    if tail := reference.get("dispersion_correction"):
        error = abs(found["dispersion_correction"] - tail)
        differences.append(difference("dispersion_correction", error, 3e-3 * abs(tail)))
    if virial := virial_pressure_of(reference):
        differences.append(virial_difference(found["virial_pressure"], virial, 1e-5))
    return differences


def compare_nist(
    program: Path, path: Path, case: Json, model: Json | None, options: Sequence[str]
) -> list[Check]:
    """`model` has the parameters of SPC/E water, or is None for Lennard-Jones atoms."""
    truncation = case.get("truncation", "plain")
    if truncation not in ("plain", "linear_force_shift"):
        return [NotRun("all terms", f"the truncation '{truncation}' is unknown")]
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


def find_cases(program: Path, folder: Path, options: Sequence[str]) -> Iterator[tuple[str, Case]]:
    """Yields each case with a name that is unique within the folder."""
    for path in sorted(folder.rglob("*.reference.json")):
        name = str(path.relative_to(folder)).removesuffix(".reference.json")
        yield name, partial(compare, program, path, options)
    for path in sorted(folder.rglob("*_reference.json")):
        reference = json.loads(path.read_text())
        for number, case in enumerate(reference["cases"], 1):
            name = f"{path.relative_to(folder)} {number}, {case['file']}, cutoff {case['cutoff']}"
            yield name, partial(compare_nist, program, path, case, reference.get("model"), options)


def run_with_prefix(name: str, case: Case) -> Sequence[Check]:
    checks = case()
    for check in checks:
        check.name = f"{name}: {check.name}"
    return checks


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Compare mdsim with reference energies.",
        epilog="Other options, such as --device and --threads, go to mdsim.",
    )
    parser.add_argument("folder", type=Path, help="holds NAME.reference.json files")
    parser.add_argument("--mdsim", type=Path, default=find_program("mdsim"))
    arguments, options = parser.parse_known_args()
    cases = list(find_cases(arguments.mdsim, arguments.folder, options))
    if not cases:
        parser.error(f"{arguments.folder} holds no NAME.reference.json")
    return run_checks({name: partial(run_with_prefix, name, case) for name, case in cases})


if __name__ == "__main__":
    sys.exit(main())
